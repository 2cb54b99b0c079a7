"""Who drives what, where and how: a plan of trips, and the drive that each of them gives."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from random import Random

import numpy as np

from .habits import draw_habits, draw_quirks
from .roads import plan_road
from .sensors import Drive, sense
from .traffic import drive
from .vehicles import draw_vehicle

CRUISE_USERS = 0.2


@dataclass(frozen=True)
class Trip:
    seed: int
    driver: int
    vehicle_class: str
    kinds: tuple[str, ...]  # of driving, one after the other
    roads: tuple[str, ...]  # kinds of road, one after the other
    duration_s: float

    @property
    def driver_name(self) -> str:
        return f"s{self.seed}-d{self.driver:02}"

    @property
    def name(self) -> str:
        return "_".join([self.vehicle_class, self.driver_name, "-".join(self.roads), "-".join(self.kinds)])


def plan_trips(
    seed: int,
    drivers: int,
    vehicle_class: str,
    kinds: Sequence[tuple[str, ...]],
    roads: Sequence[tuple[str, ...]],
    duration_s: float,
) -> list[Trip]:
    """Every driver drives every road in every manner, so that neither gives the label away."""
    return [
        Trip(seed, driver, vehicle_class, kind, road, duration_s)
        for driver, road, kind in product(range(1, drivers + 1), roads, kinds)
    ]


def simulate(trip: Trip) -> Drive:
    """A driver keeps the same vehicle and quirks on all trips. Nothing depends on other trips."""
    person = Random(trip.driver_name)
    quirks = draw_quirks(person)
    likes_cruise = person.random() < CRUISE_USERS
    vehicle = draw_vehicle(trip.vehicle_class, person)
    day = Random(trip.name)
    phases = [draw_habits(kind, quirks, day) for kind in trip.kinds]
    road = plan_road(trip.roads, trip.duration_s, day)
    motion = drive(road, vehicle, phases, likes_cruise, trip.duration_s, day)
    return sense(motion, road, vehicle, phases, np.random.default_rng(day.getrandbits(64)))
