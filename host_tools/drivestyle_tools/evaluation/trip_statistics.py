"""What the baselines know of a trip: statistics of the same signals, at the same ticks, as words have."""

import numpy as np
from numpy.typing import NDArray

from drivestyle.sensing import sampled
from drivestyle.sensing.layout import TICKS_PER_SECOND

from ..model.behaviour_runs import Scenes

Floats = NDArray[np.float64]

MOVING_MPS = 1
QUANTILES = (0.05, 0.5, 0.95)
SHORT_HEADWAYS_S = (1, 2)
LONGEST_HEADWAY_S = 6
HARSH_MPS2 = (1.5, 2, 2.5, 3, 3.5)


def _field(scenes: Scenes, offset: int, per_unit: float = 1) -> Floats:
    return np.where(scenes[:, offset] == sampled.UNKNOWN, np.nan, scenes[:, offset] / per_unit)


def _change_in_a_second(values: Floats) -> Floats:
    return values - np.append(np.full(TICKS_PER_SECOND, np.nan), values)[: len(values)]


def _motion(scenes: Scenes) -> tuple[Floats, Floats]:
    """Speed and acceleration, NaN while standing or under cruise control."""
    speed = _field(scenes, sampled.SCENE_SPEED, 360)
    sensed = _field(scenes, sampled.SCENE_ACCELERATION, 1000)
    acceleration = np.where(np.isnan(sensed), _change_in_a_second(speed), sensed)
    driven = (speed > MOVING_MPS) & (scenes[:, sampled.SCENE_CRUISE] != 1)
    return np.where(driven, speed, np.nan), np.where(driven, acceleration, np.nan)


def _spread(values: Floats) -> list[float]:
    known = values[np.isfinite(values)]
    return [known.mean(), known.std(), *np.quantile(known, QUANTILES)] if len(known) else [np.nan] * 5


def _share(holds: NDArray[np.bool_], values: Floats) -> float:
    known = np.isfinite(values)
    return float(holds[known].mean()) if known.any() else np.nan


def trip_statistics(scenes: Scenes) -> list[float]:
    """NaN for a signal that the trip lacks."""
    speed, acceleration = _motion(scenes)
    headway = np.minimum(_field(scenes, sampled.SCENE_LEAD, 1000) / speed, LONGEST_HEADWAY_S)
    offset, turn, obstacles = (
        _field(scenes, *each) + 0 * speed
        for each in ((sampled.SCENE_LANE_OFFSET, 1000), (sampled.SCENE_TURN,), (sampled.SCENE_OBSTACLES,))
    )
    blocks = (sampled.CLOSE_LEFT, sampled.CLOSE_FRONT, sampled.CLOSE_RIGHT)
    return [
        *_spread(speed),
        *_spread(acceleration),
        *_spread(np.abs(acceleration)),
        *_spread(np.abs(_change_in_a_second(acceleration))),
        *_spread(headway),
        *(_share(headway < short_s, headway) for short_s in SHORT_HEADWAYS_S),
        *_spread(np.abs(offset))[:2],
        _share(turn > 0, turn),
        *(_share(scenes[:, sampled.SCENE_OBSTACLES] & block > 0, obstacles) for block in blocks),
    ]


def harsh_events(scenes: Scenes) -> list[float]:
    """For each threshold, the logarithm of how often in an hour's driving acceleration passed it."""
    speed, acceleration = _motion(scenes)
    hours = max(np.isfinite(speed).sum(), 1) / TICKS_PER_SECOND / 3600
    # By the second, so that a noisy sensor does not make many events of one.
    peaks = np.fmax.reduceat(np.abs(acceleration), np.arange(0, len(scenes), TICKS_PER_SECOND))
    counts = [
        np.count_nonzero(np.diff(peaks > harsh, prepend=False) & (peaks > harsh)) for harsh in HARSH_MPS2
    ]
    return [float(np.log1p(count / hours)) for count in counts]
