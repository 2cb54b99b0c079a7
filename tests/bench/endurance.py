"""10,000 hours of made-up driving in each arithmetic: both models through ordeals, and one drive's totals.

`python -m tests.bench.endurance 10000` lengthens that drive, which runs the whole pipeline, to 10,000 hours.
"""

import sys
import time
from dataclasses import dataclass
from itertools import cycle, islice

import numpy as np

from drivestyle.coaching.layout import TRIP_ESTIMATE
from drivestyle.style.layout import STYLE
from drivestyle_tools.linker.native import kernel
from drivestyle_tools.logs.batches import Readings
from drivestyle_tools.model.file import bundled_model
from drivestyle_tools.model.fuel import FuelModel, coach_buffer
from drivestyle_tools.model.style_run import step_through
from drivestyle_tools.replay.session import Session
from drivestyle_tools.vehicles.columns import Columns
from drivestyle_tools.vehicles.vehicle import load_vehicle
from tests.edge.coach_drives import Coach, used_by, varied_speeds
from tests.edge.style_drives import (
    FUEL,
    GEAR,
    GEARS,
    PEDAL,
    SPEED,
    activity,
    drive,
    name_fits,
    trained,
    with_field,
)

HOURS = 10_000
HOUR = 3600
DRIVE_HOURS = 300
CHECK_HOURS = 2  # of ordinary driving, straight after each ordeal
RECOVERY_HOURS = 24
OTHER_VEHICLE = {"thirst": 2.5, "pedal_gain": 0.5, "shifts_kph": (0, 12, 25, 40, 60)}


@dataclass
class Check:
    ordeal: str
    least_activity: float
    most_activity: float
    least_fit: float
    agreement: float


def ordeals():
    usual = drive(12 * HOUR, 1)
    return {
        "ordinary driving": usual,
        "idling": np.tile(np.int32([700, 0, 0, 0, 0, 0]), (HOUR, 1)),
        "constant signals": np.tile(np.int32([4000, 6500, 1500, 4, 0, 0]), (HOUR, 1)),
        "pedal stuck at 100 %": with_field(usual, PEDAL, 10000),
        "fuel stuck at its limit": with_field(usual, FUEL, 2_000_000),
        "gear stuck in third": with_field(usual, GEAR, 3),
        "another vehicle": drive(12 * HOUR, 2, **OTHER_VEHICLE),
    }


def endure(hours, ordeal_hours):
    """Yield a check after each ordeal. What was learnt must still pass the checks of a model file."""
    model, seed = trained(), 1000
    buffers = {fixed: model.buffers(GEARS, fixed) for fixed in (False, True)}
    for name, samples in islice(cycle(ordeals().items()), -(-hours // (ordeal_hours + CHECK_HOURS))):
        ordeal = np.resize(samples, (ordeal_hours * HOUR, samples.shape[1]))
        afterwards = drive(CHECK_HOURS * HOUR, seed := seed + 1)
        outputs = []
        for fixed, (styling, mixture) in buffers.items():
            step_through(ordeal, styling, mixture)
            model.with_learnt(mixture, GEARS, fixed)
            outputs.append(step_through(afterwards, styling, mixture))
        shares = np.array([activity(model, own) for own in outputs])
        fit = min(min(name_fits(model, afterwards, own).values()) for own in outputs)
        yield Check(
            name, shares.min(), shares.max(), fit, np.mean(outputs[0][:, STYLE] == outputs[1][:, STYLE])
        )


def fuel_ordeals():
    """Speed, engine speed and fuel, in the core's units."""
    kph = varied_speeds(12 * HOUR, 1)
    speed, rpm, fuel = 100 * kph, 800 + 15 * kph, 1000 * used_by(kph)
    return {
        "ordinary driving": (speed, rpm, fuel),
        "idling": (0, 800, 900),
        "constant signals": (6500, 1800, 4000),
        "fuel stuck at its limit": (speed, rpm, 1_000_000),
        "another vehicle": (speed, rpm, 2.5 * fuel),
    }


def endure_fuel(hours, ordeal_hours):
    """Yield each ordeal with the error of a trip's estimated fuel after a day of ordinary driving."""
    coach = coach_buffer("car")
    learn_trip = kernel("drivestyle_tools.training.fuel_kernel", "learn_trip", fixed=True)
    ordeals, trip = fuel_ordeals(), varied_speeds(1500, 2)
    for name in islice(cycle(ordeals), -(-hours // (ordeal_hours + RECOVERY_HOURS))):
        for signals, seconds in (
            (ordeals[name], ordeal_hours * HOUR),
            (ordeals["ordinary driving"], RECOVERY_HOURS * HOUR),
        ):
            learn_trip(coach, seconds, *(np.resize(each, seconds).astype(np.int32) for each in signals))
            model = FuelModel.from_json(FuelModel.of(coach).to_json())
        estimate = Coach("car", model).drive(trip, rpm=800 + 15 * trip)[TRIP_ESTIMATE]
        yield name, estimate / (used_by(trip).sum() / 3.6) - 1


def errors_of_totals(hours, fixed):
    """How far the totals of one unbroken drive are off, as shares. The core cuts it into trips."""
    hour = drive(HOUR, 3)
    values = {"speed": hour[:, SPEED] / 100, "fuel": hour[:, FUEL] / 1000}
    vehicle = load_vehicle("table")
    columns = Columns(
        [next(each for each in vehicle.profile.bindings if each.name == name) for name in values]
    )
    session = Session(vehicle, bundled_model("car"), fixed=fixed)
    summaries = []
    for start_s in range(0, hours * HOUR, HOUR):
        pieces = session.readings(Readings((start_s + np.arange(HOUR)) * 1_000_000, values), columns)
        summaries += [piece.summary for piece in pieces if piece.summary]
    summaries += [piece.summary for piece in session.finish() if piece.summary]
    hourly = {"duration_s": HOUR, "distance_km": values["speed"].mean(), "fuel_l": values["fuel"].mean()}
    return {
        total: sum(own[total] for own in summaries) / (hours * each) - 1 for total, each in hourly.items()
    }


def main():
    started = time.process_time()
    checks = list(endure(HOURS, ordeal_hours=96))
    print(f"{HOURS:,} made-up hours in each arithmetic, {time.process_time() - started:.0f} s. The worst of")
    print(f"the {CHECK_HOURS} h after four days of   least active  most active  name fits  arithmetics agree")
    for name in dict.fromkeys(check.ordeal for check in checks):
        own = np.array([list(vars(check).values())[1:] for check in checks if check.ordeal == name])
        least, _, fit, agreement = own.min(axis=0)
        print(f"{name:28}{least:14.1%}{own[:, 1].max():13.1%}{fit:11.1%}{agreement:19.1%}")
    print(f"The fuel model's worst error, {RECOVERY_HOURS} h after four days of")
    errors = list(endure_fuel(HOURS, ordeal_hours=96))
    for name in dict(errors):
        print(f"{name:28}{max((error for each, error in errors if each == name), key=abs):+14.1%}")
    hours = int(sys.argv[1]) if sys.argv[1:] else DRIVE_HOURS
    for fixed in (False, True):
        errors = ", ".join(f"{total} {error:+.4%}" for total, error in errors_of_totals(hours, fixed).items())
        print(f"one drive of {hours:,} h in {'fixed' if fixed else 'floating'} point is off by: {errors}")


if __name__ == "__main__":
    main()
