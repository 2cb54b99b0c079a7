"""The drives that the bundled models are trained on, and judged by."""

import tempfile
from collections.abc import Iterator
from itertools import product
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from drivestyle.sensing.layout import TICKS_PER_SECOND

from ..model.behaviour_runs import Scenes
from ..replay.recording import Recording, record
from ..simulation.canlog import write_log
from ..simulation.habits import TEMPERS
from ..simulation.roads import TYPICAL_SPEED_MPS
from ..simulation.trips import Trip, plan_trips, simulate
from ..tables.layout import Layout
from ..tables.reader import Table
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


def simulated_drives(
    vehicle_class: str, seed: int, drivers: int, trip_s: int = TRIP_S
) -> list[tuple[Trip, Recording]]:
    """Each driver on each kind of road in each manner."""
    kinds, roads = (list(product(names)) for names in (TEMPERS, TYPICAL_SPEED_MPS))
    return [(trip, recorded(trip)) for trip in plan_trips(seed, drivers, vehicle_class, kinds, roads, trip_s)]


def is_held_out(vehicle_id: int) -> bool:
    """Two of every five cars of the fleet teach the models nothing, and are kept to judge them."""
    return vehicle_id % 5 < 2


def fleet_files(data: Path, *, held_out: bool) -> dict[int, Path]:
    paths = {int(path.name.partition(".")[0]): path for path in sorted(data.glob("fleet/[0-9]*.csv.gz"))}
    return {car: path for car, path in paths.items() if is_held_out(car) == held_out}


def fleet_drives(data: Path, *, held_out: bool) -> Iterator[tuple[int, Scenes]]:
    """Each trip, with its car."""
    for car, path in fleet_files(data, held_out=held_out).items():
        for trip in record(path):
            yield car, trip.scenes


def lorry_drive(data: Path) -> Scenes:
    return np.concatenate([trip.scenes for trip in record(data / "tables/long-haul-truck.csv.gz")])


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
        rows = np.concatenate([rows.values["aggressive"] for rows in Table(path, _MAFALDA_LABELS).batches()])
        # The trip begins with the first speed, and ends on the first tick of the last row.
        yield trip.scenes, np.repeat(rows == 1, TICKS_PER_SECOND)[: 1 - TICKS_PER_SECOND][-len(trip.scenes) :]
