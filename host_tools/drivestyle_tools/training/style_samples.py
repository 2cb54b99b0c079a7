"""Recorded samples as the style estimator sees them, all trips in one table."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from drivestyle.sensing import sampled
from drivestyle.style import layout
from drivestyle.style.forecast import MOST_FUEL

from ..model.style import Floats
from ..model.style_run import Samples

Members = NDArray[np.intp]
Mask = NDArray[np.bool_]

SIGNAL_NAMES = ("speed", "acceleration", "fuel rate", "pedal")
CHANGES = {
    layout.Y_SPEED: layout.Y_ACCELERATION,
    layout.Y_FUEL: layout.Y_FUEL_CHANGE,
    layout.Y_PEDAL: layout.Y_PEDAL_CHANGE,
}
# So that a short, dull log leaves room for livelier driving: 20 km/h, 1 km/h a second, 0.2 L/h, 5 %.
LEAST_SCALES = (2000, 100, 200, 500, 100, 200)
LARGEST_USUAL_VALUE = 4  # in standard units, which end at 8


@dataclass(frozen=True)
class Observations:
    """One row for each second."""

    values: Floats  # SPEED to PEDAL_CHANGE in the units of a sample; NaN where absent
    slots: Members
    follows: Mask  # whether the row before is the second before, and both can be learnt from

    @property
    def gears(self) -> int:
        return max(int(self.slots.max()) - layout.NEUTRAL_SLOT, 0)


@dataclass(frozen=True)
class Prior:
    """The observations, with their known styles."""

    seen: Observations
    scales: list[int]
    values: Floats  # in standard units
    signals: list[int]  # those that the logs offer
    members: Members  # -1 for a second that lacks one of them

    @property
    def styles(self) -> int:
        return int(self.members.max()) + 1


def field(samples: Samples, offset: int) -> NDArray[np.int32]:
    return samples[:, offset - sampled.SAMPLE_FUEL]


def observe(trips: Sequence[Samples]) -> Observations:
    samples = np.concatenate(trips)
    usable = (field(samples, sampled.SAMPLE_SPEED) != sampled.UNKNOWN) & (
        field(samples, sampled.SAMPLE_SLOW) != 1
    )
    follows = usable & np.roll(usable, 1)
    follows[np.cumsum([0, *map(len, trips[:-1])])] = False
    values = np.empty((len(samples), layout.Y_EXTENDED_SIZE))
    offsets = (sampled.SAMPLE_SPEED, sampled.SAMPLE_FUEL, sampled.SAMPLE_PEDAL)
    for (signal, change), offset in zip(CHANGES.items(), offsets, strict=True):
        readings = np.where(field(samples, offset) == sampled.UNKNOWN, np.nan, field(samples, offset))
        if signal == layout.Y_PEDAL:
            readings[field(samples, sampled.SAMPLE_CRUISE) == 1] = np.nan
        values[:, signal] = readings
        values[:, change] = np.where(follows, readings - np.roll(readings, 1), np.nan)
    gears = field(samples, sampled.SAMPLE_GEAR).astype(np.intp)
    slots = np.where(
        (gears >= -1) & (gears <= sampled.MAX_GEAR), gears + layout.NEUTRAL_SLOT, layout.POOLED_SLOT
    )
    return Observations(values, slots, follows)


def stretch_walking(values: Floats) -> Floats:
    stretched = values.copy()
    below = np.maximum(layout.WALKING_SPEED - values[:, layout.Y_SPEED], 0)
    stretched[:, layout.Y_SPEED] -= (layout.WALKING_STRETCH - 1) * below
    return stretched


def offered_signals(values: Floats, fewest_rows: int) -> tuple[list[int], Mask]:
    """The signals that enough seconds have together, and those seconds."""
    known = np.isfinite(values[:, : layout.Y_SIZE])
    enough = max(fewest_rows, known[:, layout.Y_SPEED].sum() // 10)
    signals = [layout.Y_SPEED]
    for signal in np.argsort(-known.sum(axis=0), kind="stable").tolist():
        if signal not in signals and known[:, [*signals, signal]].all(axis=1).sum() >= enough:
            signals.append(signal)
    return sorted(signals), np.asarray(known[:, signals].all(axis=1))


def standard_units(values: Floats) -> list[int]:
    """Each value's standard deviation, or more where that would cut off its usual peaks."""
    scales = list(LEAST_SCALES)
    for index, column in enumerate(values.T):
        if len(known := column[np.isfinite(column)]):
            peak = np.quantile(np.abs(known), 0.99)
            spread = np.clip(known, -peak, peak).std()
            scales[index] = round(min(max(scales[index], spread, peak / LARGEST_USUAL_VALUE), MOST_FUEL))
    return scales
