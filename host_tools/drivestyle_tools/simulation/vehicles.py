"""The three classes of vehicle."""

from dataclasses import dataclass, replace
from random import Random
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

Series = NDArray[np.float64]
Quantity = TypeVar("Quantity", float, Series)

GRAVITY_MPS2 = 9.81
AIR_KG_M3 = 1.2


@dataclass(frozen=True)
class Engine:
    top_gear_rpm_per_mps: float
    gear_spread: float  # the first gear's ratio over the top gear's
    gears: int
    idle_rpm: float
    rated_rpm: float
    lowest_rpm: float  # that the gearbox lets the engine pull at
    idle_lph: float
    litres_per_kwh: float  # of work, the engine's own friction included

    @property
    def rpm_per_mps(self) -> list[float]:
        """For each gear from the first. The steps narrow towards the top, as in real gearboxes."""
        steps = np.linspace(1, 0, self.gears) ** 1.35
        return [float(ratio) for ratio in self.top_gear_rpm_per_mps * self.gear_spread**steps]


@dataclass(frozen=True)
class Vehicle:
    mass_kg: float
    power_w: float
    drag_area_m2: float
    rolling: float
    length_m: float
    top_speed_mps: float
    agility: float  # scales the accelerations that its drivers choose
    engine: Engine | None  # None is electric

    def resistance_n(self, speed_mps: Quantity, grade: Quantity) -> Quantity:
        air_n = 0.5 * AIR_KG_M3 * self.drag_area_m2 * speed_mps * speed_mps
        return air_n + self.mass_kg * GRAVITY_MPS2 * (self.rolling + grade)

    def greatest_acceleration(self, speed_mps: float, grade: float) -> float:
        pull_n = 0.8 * self.power_w / max(speed_mps, 1.0)
        return (pull_n - self.resistance_n(speed_mps, grade)) / self.mass_kg


CLASSES = {
    "car": Vehicle(1400, 95e3, 0.68, 0.011, 4.4, 52, 1.0, Engine(75, 5.6, 6, 780, 5000, 1200, 0.7, 0.27)),
    "heavy": Vehicle(28e3, 340e3, 5.8, 0.006, 16, 24.7, 0.55, Engine(51, 14, 12, 600, 1800, 950, 2.4, 0.21)),
    "electric": Vehicle(1850, 150e3, 0.6, 0.01, 4.6, 44, 1.0, None),
}


def draw_vehicle(vehicle_class: str, random: Random) -> Vehicle:
    """One vehicle of a class, with its own load, power and gearing."""
    typical = CLASSES[vehicle_class]
    size = random.uniform(0.82, 1.22)
    engine = typical.engine and replace(
        typical.engine,
        top_gear_rpm_per_mps=typical.engine.top_gear_rpm_per_mps * random.uniform(0.92, 1.08),
        idle_lph=typical.engine.idle_lph * size,
    )
    power_w = typical.power_w * size * random.uniform(0.85, 1.2)
    return replace(typical, mass_kg=typical.mass_kg * size, power_w=power_w, engine=engine)
