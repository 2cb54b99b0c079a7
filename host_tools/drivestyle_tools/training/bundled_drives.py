"""The drives that the bundled models are trained on, and judged by."""

import tempfile
from collections.abc import Iterator
from itertools import product
from pathlib import Path

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from drivestyle.sensing.layout import TICKS_PER_SECOND
from drivestyle.sensing.sampled import (
    CLEAR,
    SCENE_CRUISE,
    SCENE_LANE_OFFSET,
    SCENE_LEAD,
    SCENE_SPEED,
    SCENE_SPEED_PERIOD,
    SCENE_TURN,
    UNKNOWN,
)

from ..model.behaviour_runs import Scenes
from ..replay.recording import Recording, record
from ..simulation.canlog import write_log
from ..simulation.habits import TEMPERS
from ..simulation.roads import TYPICAL_SPEED_MPS
from ..simulation.trips import Trip, plan_trips, simulate
from ..tables.layout import Layout
from ..tables.reader import open_table
from ..vehicles.vehicle import load_vehicle

PROFILES = {"car": "demo", "heavy": "demo-heavy", "electric": "demo-electric"}
TRIP_S = 600

_MAFALDA_LABELS = Layout(
    {"aggressive": ("drivingStyle",)},
    words={"aggressive": {"AggressiveStyle": 1, "EvenPaceStyle": 0}},
    rate_hz=1,
)


def recorded(trip: Trip) -> Recording:
    """Through a CAN log, as a user's drive would come."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, f"{trip.name}.log.gz")
        with path.open("wb") as stream:
            write_log(simulate(trip), stream)
        (recording,) = record(path, load_vehicle(PROFILES[trip.vehicle_class]))
    return recording


def simulated_drives(vehicle_class: str, seed: int, drivers: int) -> list[tuple[Trip, Recording]]:
    """Each driver on each kind of road in each manner."""
    kinds, roads = (list(product(names)) for names in (TEMPERS, TYPICAL_SPEED_MPS))
    return [(trip, recorded(trip)) for trip in plan_trips(seed, drivers, vehicle_class, kinds, roads, TRIP_S)]


def read_once_a_second(scenes: Scenes, step_kph: float, noise_kph: float, random: Generator) -> Scenes:
    """With speed as OBD-II or a satellite receiver would give it, and no cruise control signal."""
    speed = scenes[::TICKS_PER_SECOND, SCENE_SPEED]
    noisy_kph = (speed / 100 + random.normal(0, noise_kph, len(speed))).clip(0)
    read = np.where(speed > 0, np.rint(noisy_kph / step_kph) * round(100 * step_kph), speed)
    slow = scenes.copy()
    slow[:, SCENE_SPEED] = np.repeat(read, TICKS_PER_SECOND)[: len(scenes)]
    slow[:, SCENE_SPEED_PERIOD] = 1000
    slow[:, SCENE_CRUISE] = UNKNOWN
    return slow


def through_other_sensors(scenes: Scenes, random: Generator) -> Iterator[Scenes]:
    """The drive three times over, so that no label can lean on the simulator's flawless sensors."""
    for seen in (
        scenes.copy(),
        read_once_a_second(scenes, 1, 0, random),
        read_once_a_second(scenes, 0.1, random.uniform(0.1, 0.5), random),
    ):
        lead = seen[:, SCENE_LEAD]
        # Cameras misjudge distance and lose sight early, and the usual gap differs from country to country.
        judged = lead * random.lognormal(0, 0.25)
        in_sight = (lead != CLEAR) & (judged < random.uniform(70_000, 200_000))
        lead[:] = np.where(lead == UNKNOWN, UNKNOWN, np.where(in_sight, judged, CLEAR))
        # Nothing real was at hand to check the simulated habits of lane keeping and signalling against.
        seen[:, [SCENE_LANE_OFFSET, SCENE_TURN]] = UNKNOWN
        yield seen


def kit_drives(tables: Path) -> dict[str, Scenes]:
    vehicle = load_vehicle("kit")
    return {
        path.name: np.concatenate([trip.scenes for trip in record(path, vehicle)])
        for path in sorted(tables.glob("kit/*.csv*"))
    }


def mafalda_drives(tables: Path, car: str) -> Iterator[tuple[Scenes, NDArray[np.bool_]]]:
    """Each file's scenes, and whether the data set's authors label each tick aggressive."""
    for path in sorted(tables.glob(f"mafalda/{car}*.csv*")):
        (trip,) = record(path, load_vehicle("mafalda"))
        rows = np.concatenate(
            [rows.values["aggressive"] for rows in open_table(path, _MAFALDA_LABELS).batches()]
        )
        # The trip begins with the first speed, and ends on the first tick of the last row.
        yield trip.scenes, np.repeat(rows == 1, TICKS_PER_SECOND)[: 1 - TICKS_PER_SECOND][-len(trip.scenes) :]
