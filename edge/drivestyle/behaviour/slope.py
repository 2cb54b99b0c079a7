"""Acceleration from speed: the mean of one second, less the mean of a second some ticks earlier.

A logger holds a speed until it next reads one, for a tenth of a second or for ten seconds. So a step in the
speed is spread over the time for which the old value stood, and the slope is taken up to the latest step.
"""

from ..arithmetic.port import Ints, inline
from ..sensing.sampled import SLOW_MS, UNKNOWN
from .layout import (
    LAST_SPEED,
    LAST_STEP,
    SPEED_SUMS,
    SPEEDS_HELD,
    STEP_TICKS,
    STILL_TICKS,
    SUM_HEAD,
    SUM_RING,
)

MEAN_TICKS = 10
MAX_SLOPE_TICKS = SUM_RING - 1 - MEAN_TICKS
FEWEST_TICKS = 6
LONGEST_STILL_TICKS = 600
LONGEST_WAIT_TICKS = 20  # for the next step; after that, the speed is taken to be steady
SUM_MASK = (1 << 24) - 1  # running sums wrap, and their differences stay right
# In 0.01 km/h. No vehicle gains or loses more in a second: the recording has a break.
GREATEST_RISE, GREATEST_FALL = 2500, 4000
SELDOM_MS = 1500  # readings this far apart can hold a whole emergency stop between them
FIRST_RISE = 72  # a tick, which is 2 m/s²: the most that is believed of the first step from rest


@inline
def sum_at(behaviour: Ints, age: int) -> int:
    """The place of the running sum of `age` ticks ago."""
    return SPEED_SUMS + ((behaviour[SUM_HEAD] - age) & (SUM_RING - 1))


def speed_sum(behaviour: Ints, age: int, ticks: int) -> int:
    """The sum of the speeds over the `ticks` that ended `age` ticks ago."""
    return (behaviour[sum_at(behaviour, age)] - behaviour[sum_at(behaviour, age + ticks)]) & SUM_MASK


def earlier_step_ticks(behaviour: Ints, step: int, ticks: int, stops: bool) -> int:
    """Over how many ticks to spread the step before this one, now that this one has followed it.

    A quick step after a long wait shows that the logger was awake, and that the speed had been steady. The
    earlier step may then be as steep as this one. Braking may be twice as steep, or steeper if it `stops`.
    """
    earlier, was = behaviour[LAST_STEP], behaviour[STEP_TICKS]
    if was <= max(2 * ticks, LONGEST_WAIT_TICKS) or (earlier > 0) != (step > 0):
        return was
    return ticks if stops else min(max(ticks * earlier // (step if step > 0 else 2 * step), ticks), was)


def spread_step(behaviour: Ints, speed: int, period_ms: int) -> None:
    """Redraw the history for a change of speed, or empty it if no vehicle could have made that change."""
    step = speed - behaviour[LAST_SPEED]
    ticks = behaviour[STILL_TICKS]
    apart_ms = min(max(period_ms, 100 * min(ticks, behaviour[STEP_TICKS]), 1000), SLOW_MS)
    if step * 1000 > GREATEST_RISE * apart_ms or step * -1000 > GREATEST_FALL * apart_ms:
        behaviour[SPEEDS_HELD] = 0
        return
    stops = speed == 0 and period_ms >= SELDOM_MS
    if stops:
        ticks = min(ticks, period_ms // 100)
    elif behaviour[LAST_SPEED] == 0:  # standing is no held value
        ticks = min(ticks, max(behaviour[STEP_TICKS], step // FIRST_RISE, 1))
    # The earlier step is drawn again only if it gets steeper.
    earlier_ticks = earlier_step_ticks(behaviour, step, behaviour[STILL_TICKS], stops)
    redrawn = (
        behaviour[STILL_TICKS] + behaviour[STEP_TICKS] if earlier_ticks < behaviour[STEP_TICKS] else ticks
    )
    for age in range(min(redrawn, SUM_RING - 1) - 1, -1, -1):
        drawn = speed - (step * age // ticks if age < ticks else step)
        if age > behaviour[STILL_TICKS]:
            drawn -= behaviour[LAST_STEP] * min(age - behaviour[STILL_TICKS], earlier_ticks) // earlier_ticks
        behaviour[sum_at(behaviour, age)] = (behaviour[sum_at(behaviour, age + 1)] + drawn) & SUM_MASK
    behaviour[LAST_STEP] = step
    behaviour[STEP_TICKS] = ticks
    behaviour[STILL_TICKS] = 0


def take_speed(behaviour: Ints, speed: int, period_ms: int) -> None:
    """Add this tick's speed to the history. UNKNOWN, or a break in the recording, starts it anew."""
    if speed == UNKNOWN:
        behaviour[SPEEDS_HELD] = 0
        return
    behaviour[SUM_HEAD] = (behaviour[SUM_HEAD] + 1) & (SUM_RING - 1)
    behaviour[sum_at(behaviour, 0)] = (behaviour[sum_at(behaviour, 1)] + speed) & SUM_MASK
    if behaviour[STILL_TICKS] < LONGEST_STILL_TICKS:
        behaviour[STILL_TICKS] += 1
    if speed != behaviour[LAST_SPEED] and behaviour[SPEEDS_HELD]:
        spread_step(behaviour, speed, period_ms)
    if behaviour[SPEEDS_HELD] == 0:
        behaviour[STILL_TICKS] = LONGEST_STILL_TICKS  # nobody knows how old a first reading is
        behaviour[STEP_TICKS] = 0
    behaviour[LAST_SPEED] = speed
    if behaviour[SPEEDS_HELD] < SUM_RING - 1:
        behaviour[SPEEDS_HELD] += 1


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
