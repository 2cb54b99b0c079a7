"""The gear of a vehicle that does not report it, from peaks in a histogram of rpm over speed."""

from ..arithmetic.port import Ints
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
LEAST_PEAK = 8
LEAST_SHARE = 96  # a gear has at least this fraction of the commonest gear's seconds
SHIFT_S = 2

# A car's first gear lies above this bin, and its next gears about this far apart. They number the
# gears while the lowest ones have not been seen yet.
FIRST_GEAR_BIN = 50
SECOND_GEAR_BINS = 12
GEAR_BINS = 8
MISSING_GEAR_BINS = 18


def _bin_of(engine_speed: int, speed: int) -> int:
    ratio = engine_speed * 6400 // speed * 16
    edge, index = LONGEST_RATIO, 0
    while edge < ratio and index < RATIO_BINS - 1:
        edge = edge * BIN_STEP >> 10
        index += 1
    return index


def _height(state: Ints, index: int) -> int:
    at = LEARNT_RATIOS + index
    return state[at - 1] + 2 * state[at] + state[at + 1]


def _reach(index: int) -> int:
    return 4 if index >= LOW_GEAR_BIN else 2


def _is_peak(state: Ints, index: int, least: int) -> bool:
    height = _height(state, index)
    if height < least:
        return False
    for step in range(1, _reach(index) + 1):
        if _height(state, index - step) > height or _height(state, index + step) >= height:
            return False
    return True


def _gear_at(state: Ints, ratio_bin: int) -> int:
    commonest = 0
    for index in range(RATIO_BINS):
        commonest = max(commonest, state[LEARNT_RATIOS + index])
    least = max(LEAST_PEAK, 2 * commonest // LEAST_SHARE)
    gear = previous = 0
    for index in range(RATIO_BINS - MARGIN - 1, MARGIN - 1, -1):
        if index + _reach(index) <= ratio_bin:
            break
        if _is_peak(state, index, least):
            if gear:
                gear += 2 if previous - index > MISSING_GEAR_BINS else 1
            elif index >= FIRST_GEAR_BIN:
                gear = 1
            else:
                gear = max(2, 3 + (FIRST_GEAR_BIN - SECOND_GEAR_BINS - 1 - index) // GEAR_BINS)
            previous = index
            if index - _reach(index) < ratio_bin:
                return gear
    return UNKNOWN


def _learn_ratio(state: Ints, index: int) -> None:
    state[LEARNT_RATIOS + index] += 1
    if state[LEARNT_RATIOS + index] >= MAX_SECONDS:
        for each in range(RATIO_BINS):
            state[LEARNT_RATIOS + each] >>= 1


def gear_from_ratio(table: Ints, state: Ints) -> int:
    """Once a second. Through a shift, it keeps the gear that is being left."""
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
        elif state[RATIO_DOUBT_S] < SHIFT_S and state[RATIO_GEAR] > 0:
            state[RATIO_DOUBT_S] += 1
            gear = state[RATIO_GEAR]
        else:
            gear = 0 if engine_speed < IDLE_RPM else UNKNOWN
    state[RATIO_GEAR] = gear
    return gear
