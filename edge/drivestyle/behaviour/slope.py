"""Acceleration from speed: the mean of one second, less the mean of a second some ticks earlier.

A logger holds a speed until it next reads one, for a tenth of a second or for ten seconds. So a step in the
speed is spread over the time for which the old value stood, and the slope is taken up to the latest step.
"""

from ..arithmetic.port import Ints, inline
from ..sensing.sampled import SLOW_MS, UNKNOWN
from .layout import LAST_SPEED, SPEED_SUMS, SPEEDS_HELD, STEP_TICKS, STILL_TICKS, SUM_HEAD, SUM_RING

MEAN_TICKS = 10
MAX_SLOPE_TICKS = SUM_RING - 1 - MEAN_TICKS
FEWEST_TICKS = 6
LONGEST_STILL_TICKS = 600
LONGEST_WAIT_TICKS = 20  # for the next step; after that, the speed is taken to be steady
SUM_MASK = (1 << 24) - 1  # running sums wrap, and their differences stay right
# In 0.01 km/h. No vehicle gains or loses more in a second: the recording has a break.
GREATEST_RISE, GREATEST_FALL = 2500, 4000
FIRST_RISE = 72  # a tick, which is 2 m/s²: the most that is believed of the first step from rest


@inline
def sum_at(behaviour: Ints, age: int) -> int:
    """The place of the running sum of `age` ticks ago."""
    return SPEED_SUMS + ((behaviour[SUM_HEAD] - age) & (SUM_RING - 1))


def speed_sum(behaviour: Ints, age: int, ticks: int) -> int:
    """The sum of the speeds over the `ticks` that ended `age` ticks ago."""
    return (behaviour[sum_at(behaviour, age)] - behaviour[sum_at(behaviour, age + ticks)]) & SUM_MASK


def take_speed(behaviour: Ints, speed: int, period_ms: int) -> None:
    """Add this tick's speed to the history. UNKNOWN, or a break in the recording, starts it anew."""
    if speed == UNKNOWN:
        behaviour[SPEEDS_HELD] = 0
        return
    step = speed - behaviour[LAST_SPEED]
    still = min(behaviour[STILL_TICKS] + 1, LONGEST_STILL_TICKS)
    ticks = 1  # over which the step is spread
    if step:
        apart_ms = min(max(period_ms, 100 * min(still, behaviour[STEP_TICKS]), 1000), SLOW_MS)
        if step * 1000 > GREATEST_RISE * apart_ms or step * -1000 > GREATEST_FALL * apart_ms:
            behaviour[SPEEDS_HELD] = 0
        ticks = still
        if behaviour[LAST_SPEED] == 0:  # standing is no held value
            ticks = min(still, max(behaviour[STEP_TICKS], step // FIRST_RISE, 1))
        behaviour[STEP_TICKS] = ticks
        still = 0
    if behaviour[SPEEDS_HELD] == 0:
        ticks = 1
        still = 0
        behaviour[STEP_TICKS] = 0
    behaviour[STILL_TICKS] = still
    behaviour[LAST_SPEED] = speed
    behaviour[SPEEDS_HELD] = min(behaviour[SPEEDS_HELD] + 1, SUM_RING - 1)
    behaviour[SUM_HEAD] = (behaviour[SUM_HEAD] + 1) & (SUM_RING - 1)
    for age in range(min(ticks, SUM_RING - 1) - 1, -1, -1):
        total = behaviour[sum_at(behaviour, age + 1)] + speed - step * age // ticks
        behaviour[sum_at(behaviour, age)] = total & SUM_MASK


def speed_slope(behaviour: Ints, lag: int, period_ms: int) -> int:
    """In mm/s², between two seconds `lag` ticks apart, or over a shorter span while the history is short."""
    age = min(behaviour[STILL_TICKS], behaviour[STEP_TICKS], LONGEST_WAIT_TICKS, MAX_SLOPE_TICKS - lag)
    held = behaviour[SPEEDS_HELD] - age
    ticks = MEAN_TICKS
    if held < lag + MEAN_TICKS:
        if held < FEWEST_TICKS or (held * 50 < period_ms and held < 2 * MEAN_TICKS):
            return UNKNOWN
        if held < 2 * MEAN_TICKS:
            ticks = held >> 1
        lag = held - ticks
    # 0.01 km/h a tick is 250/9 mm/s².
    divisor = 9 * ticks * lag
    rise = speed_sum(behaviour, age, ticks) - speed_sum(behaviour, age + lag, ticks)
    return (rise * 250 + (divisor >> 1)) // divisor
