"""Acceleration from speed: the mean of the last second, less the mean of a second SLOPE_TICKS earlier.

Means over whole seconds give the same slope for speed that is read once a second as for a fast sensor.
"""

from ..arithmetic.port import Ints
from ..sensing.sampled import UNKNOWN
from .layout import LAST_SPEED, SLOPE_TICKS, SPEED_SUMS, SPEEDS_HELD, SUM_HEAD, SUM_RING

MEAN_TICKS = 10
MAX_SLOPE_TICKS = SUM_RING - 1 - MEAN_TICKS
FEWEST_TICKS = 6
SUM_MASK = (1 << 24) - 1  # running sums wrap, and their differences stay right
# In 0.01 km/h. No vehicle gains or loses more between two readings: the recording has a break.
GREATEST_RISE, GREATEST_FALL = 2500, 4000


def speed_sum(behaviour: Ints, age: int, ticks: int) -> int:
    """The sum of the speeds over the `ticks` that ended `age` ticks ago."""
    end = behaviour[SUM_HEAD] - age
    later = behaviour[SPEED_SUMS + (end & (SUM_RING - 1))]
    return (later - behaviour[SPEED_SUMS + ((end - ticks) & (SUM_RING - 1))]) & SUM_MASK


def speed_slope(behaviour: Ints, speed: int, period_ms: int) -> int:
    """Take in this tick's speed. Gives mm/s², over a shorter span while the history is short."""
    step = speed - behaviour[LAST_SPEED]
    held = behaviour[SPEEDS_HELD]
    if speed == UNKNOWN:
        behaviour[SPEEDS_HELD] = 0
        return UNKNOWN
    if step > GREATEST_RISE or step < -GREATEST_FALL:
        held = 0
    lag = behaviour[SLOPE_TICKS]
    if held < lag + MEAN_TICKS:
        held += 1
    total = behaviour[SPEED_SUMS + behaviour[SUM_HEAD]] + speed
    behaviour[SUM_HEAD] = (behaviour[SUM_HEAD] + 1) & (SUM_RING - 1)
    behaviour[SPEED_SUMS + behaviour[SUM_HEAD]] = total & SUM_MASK
    behaviour[LAST_SPEED] = speed
    behaviour[SPEEDS_HELD] = held
    ticks = MEAN_TICKS
    if held < lag + MEAN_TICKS:
        if held < FEWEST_TICKS or held * 50 < period_ms:
            return UNKNOWN
        if held < 2 * MEAN_TICKS:
            ticks = held >> 1
        lag = held - ticks
    # 0.01 km/h a tick is 250/9 mm/s².
    divisor = 9 * ticks * lag
    return (
        (speed_sum(behaviour, 0, ticks) - speed_sum(behaviour, lag, ticks)) * 250 + (divisor >> 1)
    ) // divisor
