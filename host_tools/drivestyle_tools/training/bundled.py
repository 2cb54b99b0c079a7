"""Rebuild the bundled models: `make models`."""

import argparse
from pathlib import Path

import numpy as np

from drivestyle.sensing.sampled import SCENE_CRUISE

from ..locations import DATA
from ..model.behaviour import BehaviourModel
from ..model.behaviour_runs import Scenes
from ..model.file import Model, save_model
from ..replay.recording import Recording
from ..simulation.trips import Trip
from .behaviour import train_behaviour
from .bundled_drives import kit_drives, mafalda_drives, simulated_drives, through_other_sensors
from .style import train_style

SEED = 100
DRIVERS = {"car": 24, "heavy": 24, "electric": 6}
CALIBRATION_CAR = "opel"
AGGRESSIVE_WEIGHT = 6  # its 36 minutes are the only real aggressive driving, beside 36 simulated hours
SIMULATED = "simulated drives"
WITH_REAL = f"{SIMULATED}; behaviour also on real speeds from the KIT and mafalda data sets"

Labelled = list[tuple[Scenes, tuple[str, ...]]]


def real_drives(tables: Path) -> Labelled:
    """KIT's everyday driving has no labels, and is taken as moderate."""
    kit = list(kit_drives(tables).values())
    labelled: Labelled = [(scenes, ("moderate",)) for scenes in kit[::2]]
    for scenes, aggressive in mafalda_drives(tables, CALIBRATION_CAR):
        for label, rows, times in (
            ("aggressive", aggressive, AGGRESSIVE_WEIGHT),
            ("moderate", ~aggressive, 1),
        ):
            # Marked as cruise control, the other rows form no words but still lead up to these.
            own = scenes.copy()
            own[~rows, SCENE_CRUISE] = 1
            labelled += [(own, (label,))] * times
    return labelled


def behaviour_from(
    drives: list[tuple[Trip, Recording]], real: Labelled, *, heavy: bool = False
) -> BehaviourModel:
    random = np.random.default_rng(SEED)
    seen = [
        (scenes, trip.kinds) for trip, made in drives for scenes in through_other_sensors(made.scenes, random)
    ]
    scenes, labels = zip(*seen, *real, strict=True)
    return train_behaviour(scenes, labels, heavy=heavy, seed=SEED)[0]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--tables", type=Path, default=Path("../shared/data/tables"), help="holds kit/ and mafalda/"
    )
    tables = parser.parse_args().tables
    if not all(any(tables.glob(f"{name}*.csv*")) for name in ("kit/", f"mafalda/{CALIBRATION_CAR}")):
        parser.error(
            f"{tables} lacks the KIT or mafalda tables. docs/behaviour.md says where they come from."
        )
    drives = {name: simulated_drives(name, SEED, drivers) for name, drivers in DRIVERS.items()}
    of_cars = behaviour_from(drives["car"], real_drives(tables))
    for name, own in drives.items():
        style, _ = train_style([made.samples for _, made in own], seed=SEED, electric=name == "electric")
        behaviour, origin = (
            (behaviour_from(own, [], heavy=True), SIMULATED) if name == "heavy" else (of_cars, WITH_REAL)
        )
        save_model(DATA / f"{name}.model", Model(style, behaviour, name, origin))
        print(f"Wrote {DATA / name}.model")


if __name__ == "__main__":
    main()
