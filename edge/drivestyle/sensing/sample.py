"""The sample that the style is estimated from, once a second."""

from ..arithmetic.port import Ints
from .gears import gear_from_ratio
from .layout import (
    ACCELERATION_SENSOR,
    CRUISE,
    CURRENT,
    EARLIER_PEDAL,
    ENGINE_SPEED,
    FUEL,
    GEAR,
    KNOWN_TICKS,
    LEARNS_GEARS,
    LEARNT_PEDAL_TRAVEL,
    PEDAL,
    PEDAL_REST,
    PERIOD_MS,
    SAMPLE_ACCELERATION,
    SAMPLE_ENGINE_SPEED,
    SPEED,
)
from .sampled import (
    SAMPLE_CRUISE,
    SAMPLE_FUEL,
    SAMPLE_GEAR,
    SAMPLE_PEDAL,
    SAMPLE_SLOW,
    SAMPLE_SPEED,
    SLOW_MS,
    UNKNOWN,
)
from .signals import take_mean
from .totals import is_standing

FULL_PEDAL = 10_000
MAX_PEDAL_REST = 2500
PEDAL_REST_STEP = 50


def _pedal_rest(state: Ints, pedal: int) -> int:
    """The rest falls to any lower reading at once, and creeps up while the pedal is still at a standstill."""
    rest = MAX_PEDAL_REST - state[LEARNT_PEDAL_TRAVEL]
    if pedal == state[EARLIER_PEDAL] and is_standing(state):
        rest += PEDAL_REST_STEP
    rest = min(min(rest, pedal), MAX_PEDAL_REST)
    state[LEARNT_PEDAL_TRAVEL] = MAX_PEDAL_REST - rest
    state[EARLIER_PEDAL] = pedal
    return rest


def _pedal_travel(table: Ints, state: Ints) -> int:
    pedal, rest = take_mean(state, PEDAL), table[PEDAL_REST]
    if pedal == UNKNOWN:
        return UNKNOWN
    if rest == UNKNOWN:
        rest = _pedal_rest(state, pedal)
    return max(pedal - rest, 0) * FULL_PEDAL // (FULL_PEDAL - rest)


def take_sample(table: Ints, state: Ints) -> None:
    state[SAMPLE_FUEL] = take_mean(state, FUEL)
    state[SAMPLE_SPEED] = take_mean(state, SPEED)
    state[SAMPLE_PEDAL] = _pedal_travel(table, state)
    state[SAMPLE_ACCELERATION] = take_mean(state, ACCELERATION_SENSOR)
    state[SAMPLE_ENGINE_SPEED] = take_mean(state, ENGINE_SPEED)
    state[SAMPLE_CRUISE] = state[CRUISE + CURRENT]
    state[SAMPLE_SLOW] = 1 if state[SPEED + PERIOD_MS] > SLOW_MS else 0
    state[SAMPLE_GEAR] = state[GEAR + CURRENT]
    slowest_ms = max(state[SPEED + PERIOD_MS], state[ENGINE_SPEED + PERIOD_MS])
    if table[LEARNS_GEARS] and state[GEAR + KNOWN_TICKS] == 0 and 0 < slowest_ms <= SLOW_MS:
        state[SAMPLE_GEAR] = gear_from_ratio(table, state)
