"""The sample that the style is estimated from, once a second."""

from ..arithmetic.port import Ints
from .gears import gear_from_ratio
from .layout import (
    ACCELERATION_SENSOR,
    CRUISE,
    EARLIER_PEDAL,
    ENGINE_SPEED,
    FUEL,
    GEAR,
    LEARNS_GEARS,
    LEARNT_PEDAL_TRAVEL,
    PEDAL,
    PEDAL_REST,
    SAMPLE_ACCELERATION,
    SAMPLE_ENGINE_SPEED,
    SPEED,
)
from .record import known_ticks_of, period_ms_of, trusted
from .sampled import (
    SAMPLE_CRUISE,
    SAMPLE_END,
    SAMPLE_FUEL,
    SAMPLE_GEAR,
    SAMPLE_PEDAL,
    SAMPLE_SLOW,
    SAMPLE_SPEED,
    SLOW_MS,
    UNKNOWN,
)
from .signals import begin_mean, take_mean
from .totals import is_standing

FULL_PEDAL = 10_000  # pedal positions are in 0.01 %
MAX_PEDAL_REST = 2500
PEDAL_REST_STEP = 50  # in a second


def restart_sample(state: Ints) -> None:
    """Until the first tick of a trip, nothing in the scene or the sample is known."""
    for field in range(SAMPLE_END):
        state[field] = UNKNOWN
    state[SAMPLE_ACCELERATION] = state[SAMPLE_ENGINE_SPEED] = state[EARLIER_PEDAL] = UNKNOWN
    begin_mean(state, FUEL)
    begin_mean(state, SPEED)
    begin_mean(state, PEDAL)
    begin_mean(state, ACCELERATION_SENSOR)
    begin_mean(state, ENGINE_SPEED)


def _pedal_rest(state: Ints, pedal: int) -> int:
    """Learn where the pedal rests, and give that position.

    It falls to any lower reading at once, and creeps up while the pedal is still at a standstill.
    """
    rest = MAX_PEDAL_REST - state[LEARNT_PEDAL_TRAVEL]
    if pedal == state[EARLIER_PEDAL] and is_standing(state):
        rest += PEDAL_REST_STEP
    rest = min(min(rest, pedal), MAX_PEDAL_REST)
    state[LEARNT_PEDAL_TRAVEL] = MAX_PEDAL_REST - rest
    state[EARLIER_PEDAL] = pedal
    return rest


def _pedal_travel(table: Ints, state: Ints) -> int:
    """This second's mean position of the pedal, from 0 at rest to FULL_PEDAL."""
    pedal, rest = take_mean(state, PEDAL), table[PEDAL_REST]
    if pedal == UNKNOWN:
        return UNKNOWN
    if rest == UNKNOWN:
        rest = _pedal_rest(state, pedal)
    return max(pedal - rest, 0) * FULL_PEDAL // (FULL_PEDAL - rest)


def take_sample(table: Ints, state: Ints) -> None:
    """Once a second: fill the SAMPLE fields of `state`."""
    state[SAMPLE_FUEL] = take_mean(state, FUEL)
    state[SAMPLE_SPEED] = take_mean(state, SPEED)
    state[SAMPLE_PEDAL] = _pedal_travel(table, state)
    state[SAMPLE_ACCELERATION] = take_mean(state, ACCELERATION_SENSOR)
    state[SAMPLE_ENGINE_SPEED] = take_mean(state, ENGINE_SPEED)
    state[SAMPLE_CRUISE] = trusted(state, CRUISE)
    state[SAMPLE_SLOW] = 1 if period_ms_of(state, SPEED) > SLOW_MS else 0
    state[SAMPLE_GEAR] = trusted(state, GEAR)
    slowest_ms = max(period_ms_of(state, SPEED), period_ms_of(state, ENGINE_SPEED))
    if table[LEARNS_GEARS] and known_ticks_of(state, GEAR) == 0 and 0 < slowest_ms <= SLOW_MS:
        state[SAMPLE_GEAR] = gear_from_ratio(table, state)
