"""The gear of a vehicle that does not report it, from peaks in a histogram of rpm over speed."""

from ..arithmetic.port import Ints, inline
from .layout import (
    LEARNT_RATIOS,
    RATIO_BIN,
    RATIO_BINS,
    RATIO_DOUBT_S,
    RATIO_GEAR,
    SAMPLE_ENGINE_SPEED,
    TOP_GEAR,
)
from .sampled import SAMPLE_SPEED, UNKNOWN

# Bins are 1/16 of an octave wide. Ratios are in 1/1024 rpm per km/h.
LONGEST_RATIO = 10 * 1024
BIN_STEP = 1069  # / 1024
MARGIN = 5  # bins at each end that only serve as neighbours
LOW_GEAR_BIN = 36  # from here up, whole km/h blur a gear over more bins

SLOWEST = 500  # 5 km/h
IDLE_RPM = 1000  # below this the engine may be idling with the clutch open
MAX_SECONDS = 4096  # in one bin; then all are halved
SHIFT_S = 2  # for how long a gear is kept while the ratio matches none

# A peak is a gear if its height reaches a least value, and a fraction of the commonest gear's. The low gears
# are only passed through, and so need less.
LEAST_PEAK, LEAST_LOW_PEAK = 8, 6
LEAST_SHARE, LEAST_LOW_SHARE = 96, 512

# Gears are counted from the first, which in a car lies at this bin or above. A step of more bins than
# these may hide a gear that has not been seen yet.
FIRST_GEAR_BIN = 50
WIDEST_FIRST_STEP = 16
WIDEST_SECOND_STEP = 12
WIDEST_THIRD_STEP = 10
WIDEST_HIGH_STEP = 8
NARROWEST_FIRST_STEP = 7  # a peak closer above the first gear is its slipping clutch
NARROWEST_FIRST_TO_THIRD, WIDEST_FIRST_TO_THIRD = 18, 27
UNCOUNTED = -2  # a gear whose number is not certain yet


def restart_gears(state: Ints) -> None:
    state[RATIO_BIN] = state[RATIO_GEAR] = UNKNOWN


def _bin_of(engine_speed: int, speed: int) -> int:
    """The histogram's bin for this ratio of rpm to speed. Lower gears have higher bins."""
    ratio = engine_speed * 6400 // speed * 16  # 102,400 in two steps, to stay within 31 bits
    edge, index = LONGEST_RATIO, 0
    while edge < ratio and index < RATIO_BINS - 1:
        edge = edge * BIN_STEP >> 10
        index += 1
    return index


@inline
def _seconds_in(state: Ints, index: int) -> int:
    return state[LEARNT_RATIOS + index]


def _height(state: Ints, index: int) -> int:
    """The histogram at this bin, smoothed with its neighbours."""
    return _seconds_in(state, index - 1) + 2 * _seconds_in(state, index) + _seconds_in(state, index + 1)


def _reach(index: int) -> int:
    """A gear covers the bins that are nearer than this to its peak."""
    return 4 if index >= LOW_GEAR_BIN else 2


def _is_peak(state: Ints, index: int, least: int) -> bool:
    """Whether the height here is at least `least`, and the greatest within reach."""
    height = _height(state, index)
    if height < least:
        return False
    for step in range(1, _reach(index) + 1):
        if _height(state, index - step) > height or _height(state, index + step) >= height:
            return False
    return True


def _gear_after(gear: int, step: int) -> int:
    """The number of the peak that lies `step` bins below that of `gear`."""
    if gear == 1:
        if step <= WIDEST_FIRST_STEP:
            return 1 if step < NARROWEST_FIRST_STEP else 2
        return 3 if NARROWEST_FIRST_TO_THIRD <= step <= WIDEST_FIRST_TO_THIRD else UNCOUNTED
    widest = WIDEST_SECOND_STEP if gear == 2 else WIDEST_THIRD_STEP if gear == 3 else WIDEST_HIGH_STEP
    return gear + 1 if gear != UNCOUNTED and step <= widest else UNCOUNTED


def _gear_at(state: Ints, ratio_bin: int) -> int:
    """The gear whose peak is at this bin, or UNCOUNTED. UNKNOWN if there is no peak."""
    commonest = 0
    for index in range(RATIO_BINS):
        commonest = max(commonest, _seconds_in(state, index))
    least = max(LEAST_PEAK, 2 * commonest // LEAST_SHARE)
    least_low = max(LEAST_LOW_PEAK, 2 * commonest // LEAST_LOW_SHARE)
    gear = previous = 0
    for index in range(RATIO_BINS - MARGIN - 1, MARGIN - 1, -1):
        if index + _reach(index) <= ratio_bin:
            break
        if _is_peak(state, index, least_low if index >= LOW_GEAR_BIN else least):
            if previous:
                gear = _gear_after(gear, previous - index)
            else:
                gear = 1 if index >= FIRST_GEAR_BIN else UNCOUNTED
            previous = index
            if index - _reach(index) < ratio_bin:
                return gear
    return UNKNOWN


def _learn_ratio(state: Ints, index: int) -> None:
    """Count a steady second in this bin. Old seconds fade by being halved."""
    state[LEARNT_RATIOS + index] += 1
    if state[LEARNT_RATIOS + index] >= MAX_SECONDS:
        for each in range(RATIO_BINS):
            state[LEARNT_RATIOS + each] >>= 1


def gear_from_ratio(table: Ints, state: Ints) -> int:
    """Once a second: learn from the sample, and give its gear, 0 for neutral, or UNKNOWN.

    Through a shift, it keeps the gear that is being left.
    """
    speed, engine_speed = state[SAMPLE_SPEED], state[SAMPLE_ENGINE_SPEED]
    earlier_bin = state[RATIO_BIN]
    state[RATIO_BIN] = UNKNOWN
    if speed == UNKNOWN or engine_speed == UNKNOWN:
        gear = UNKNOWN
    elif speed < SLOWEST:
        gear = 0
    else:
        index = state[RATIO_BIN] = _bin_of(engine_speed, speed)
        if engine_speed >= IDLE_RPM and abs(index - earlier_bin) <= _reach(index) // 2:
            _learn_ratio(state, index)
        gear = _gear_at(state, index)
        if 0 < gear <= table[TOP_GEAR]:
            state[RATIO_DOUBT_S] = 0
        elif gear == UNCOUNTED:
            gear = UNKNOWN
        elif state[RATIO_DOUBT_S] < SHIFT_S and state[RATIO_GEAR] > 0:
            state[RATIO_DOUBT_S] += 1
            gear = state[RATIO_GEAR]
        else:
            gear = 0 if engine_speed < IDLE_RPM else UNKNOWN
    state[RATIO_GEAR] = gear
    return gear
