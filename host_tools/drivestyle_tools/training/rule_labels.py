"""The paper's rule for labelling trips, for users who have no labels.

Mean and greatest speed and acceleration are each cut into three levels. Each level is a vote for a label,
and a trip gets the two labels with most votes. The paper does not give its cuts; ours are the thirds of
the trips at hand.
"""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray
from scipy.stats import rankdata

from ..errors import UserError
from .labels import LEVELS, TripLabels

MOVING_MPS = 1.5
GREATEST_REAL_MPS2 = 10.0  # more is a break in the recording
LEAST_MOVING_S = 30


def moving_seconds(speed_kph: NDArray[np.float64]) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Speed in m/s and acceleration while moving, from one speed a second. NaN is no reading."""
    speed = speed_kph / 3.6
    acceleration = np.diff(speed, prepend=np.nan)
    moving = (speed > MOVING_MPS) & (np.abs(acceleration) < GREATEST_REAL_MPS2)
    return speed[moving], acceleration[moving]


def label_by_rule(speeds_kph: Mapping[str, NDArray[np.float64]]) -> dict[str, TripLabels]:
    """`speeds_kph` holds each trip's speed once a second. Trips that barely move get no label."""
    statistics = {}
    for trip, speed_kph in speeds_kph.items():
        speed, acceleration = moving_seconds(speed_kph)
        if len(speed) >= LEAST_MOVING_S:
            effort = np.abs(acceleration)
            statistics[trip] = speed.mean(), speed.max(), effort.mean(), effort.max()
    if len(statistics) < len(LEVELS):
        raise UserError(
            f"The labelling rule ranks trips against each other, and needs {len(LEVELS)} that move for "
            f"{LEAST_MOVING_S} s; {len(statistics)} do. Give more logs, or write the labels yourself."
        )
    positions = (rankdata(list(statistics.values()), axis=0) - 0.5) / len(statistics) * len(LEVELS)
    labels = {}
    for trip, position in zip(statistics, positions, strict=True):
        votes = np.bincount(position.astype(int), minlength=len(LEVELS))
        remoteness = np.abs(np.arange(len(LEVELS)) + 0.5 - position.mean())
        first, second = np.lexsort((remoteness, -votes))[:2]
        labels[trip] = TripLabels((LEVELS[first], LEVELS[second]), rule_made=True)
    return labels
