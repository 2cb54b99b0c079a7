"""Made-up drives as samples, and measures of what the style estimator made of any drive."""

from functools import cache
from random import Random

import numpy as np

from drivestyle.sensing.sampled import UNKNOWN
from drivestyle.style import layout
from drivestyle_tools.training.style import train_style

FUEL, SPEED, PEDAL, GEAR, CRUISE, SLOW = range(6)
GEARS = 6
CAR_SHIFTS_KPH = (0, 18, 35, 52, 70, 90)


def drive(seconds, seed, *, thirst=1.0, pedal_gain=1.0, shifts_kph=CAR_SHIFTS_KPH, electric=False):
    """A point mass that heads for one speed after another, with stops. It is no model of any real car."""
    random = Random(seed)
    speed = acceleration = hill = 0.0
    rows = []
    while len(rows) < seconds:
        target = random.choice([0, 0, 30, 50, 50, 70, 100, 120]) / 3.6
        push, brake = random.choice([0.5, 0.6, 1.5]), random.choice([0.35, 0.4, 1.4])
        for _ in range(random.randrange(25, 80)):
            wanted = min(max((target - speed) / 2, -brake), push) + random.gauss(0, 0.08) * (speed > 1)
            acceleration = max(acceleration + 0.6 * (wanted - acceleration), -speed)
            speed += acceleration
            hill = 0.95 * hill + random.gauss(0, 0.02)
            force = acceleration + (0.12 + hill + 0.0003 * speed**2) * (speed > 0.3)
            burnt = 700 * (speed < 5) + 400 * max(force, 0) * (speed + 3)
            fuel = thirst * (500 + 1500 * force * speed if electric else burnt)
            pedal = min(pedal_gain * max(force, 0) * (1500 + 80 * speed), 10000)
            gear = sum(3.6 * speed > shift + 2 + 4 * acceleration for shift in shifts_kph)
            rows.append((fuel, 360 * speed, pedal, UNKNOWN if electric else gear, 0, 0))
    return np.rint(rows[:seconds]).astype(np.int32)


@cache
def trained(paper=False):
    return train_style([drive(1500, seed) for seed in range(100, 104)], paper=paper)[0]


def with_field(trip, fields, value):
    trip = trip.copy()
    trip[:, fields] = value
    return trip


def forecast_ratio(trips, outputs, field):
    """The forecast's RMSE, or its wrong gears, over that of repeating the last value."""
    triples = [
        np.column_stack([trip[1:, field], trip[:-1, field], own[:-1, layout.NEXT_FUEL + field]])
        for trip, own in zip(trips, outputs, strict=True)
    ]
    rows = np.concatenate(triples).astype(float)
    came, last, forecast = rows[(rows != UNKNOWN).all(axis=1)].T
    if field == GEAR:
        return np.sum(forecast != came) / np.sum(last != came)
    return np.linalg.norm(forecast - came) / np.linalg.norm(last - came)


def activity(model, outputs):
    styles = outputs[:, layout.STYLE]
    return np.bincount(styles[styles != UNKNOWN], minlength=len(model.names)) / np.sum(styles != UNKNOWN)


def name_fits(model, trip, outputs):
    """For each style, the share of its seconds in which the vehicle did what its name says."""
    kph = np.where(trip[:, SPEED] == UNKNOWN, np.nan, trip[:, SPEED] / 100)
    mps2 = np.diff(kph, prepend=np.nan) / 3.6
    meanings = {
        "standing": kph < 6,
        "hard acceleration": mps2 > 0.5,
        "accelerating": mps2 > 0.1,
        "braking": mps2 < -0.35,
        "coasting": mps2 < 0,
        "crawling": (abs(mps2) < 0.4) & (kph < 45),
        "slow cruising": (abs(mps2) < 0.4) & (kph > 1) & (kph < 85),
        "cruising": (abs(mps2) < 0.4) & (kph > 40),
        "fast cruising": (abs(mps2) < 0.4) & (kph > 65),
    }
    fits = {}
    for style, name in enumerate(model.names):
        meaning = next(seconds for words, seconds in meanings.items() if name.startswith(words))
        own = (outputs[:, layout.STYLE] == style) & np.isfinite(mps2)
        fits[name] = meaning[own].sum() / max(own.sum(), 1)
    return fits
