"""10,000 hours of made-up driving through one mixture in each arithmetic, with the ordeals of a long life."""

import time
from dataclasses import dataclass
from itertools import cycle, islice

import numpy as np

from drivestyle.style_layout import STYLE
from drivestyle_tools.model.style_run import step_through
from tests.edge.style_drives import FUEL, GEAR, GEARS, PEDAL, activity, drive, name_fits, trained, with_field

HOURS = 10_000
HOUR = 3600
CHECK_HOURS = 2  # of ordinary driving, straight after each ordeal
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


def main():
    started = time.process_time()
    checks = list(endure(HOURS, ordeal_hours=96))
    print(f"{HOURS:,} made-up hours in each arithmetic, {time.process_time() - started:.0f} s. The worst of")
    print(f"the {CHECK_HOURS} h after four days of   least active  most active  name fits  arithmetics agree")
    for name in dict.fromkeys(check.ordeal for check in checks):
        own = np.array([list(vars(check).values())[1:] for check in checks if check.ordeal == name])
        least, _, fit, agreement = own.min(axis=0)
        print(f"{name:28}{least:14.1%}{own[:, 1].max():13.1%}{fit:11.1%}{agreement:19.1%}")


if __name__ == "__main__":
    main()
