"""The sample that the style is estimated from, once a second."""

from ..arithmetic.port import Ints
from .gears import IDLE_RPM, gear_from_ratio
from .layout import (
    ACCELERATION_SENSOR,
    CRUISE,
    CURRENT,
    EARLIER_ENGINE_SPEED,
    EARLIER_PEDAL,
    EARLIER_SPEED,
    ENGINE_SPEED,
    FUEL,
    GEAR,
    KNOWN_TICKS,
    LANE_OFFSET,
    LEAD,
    LEARNS_GEARS,
    LEARNT_PEDAL_TRAVEL,
    LEFT_LINE,
    PEDAL,
    PEDAL_REST,
    PERIOD_MS,
    RIGHT_LINE,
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
from .signals import take_mean, witness
from .totals import is_standing

FULL_PEDAL = 10_000
RESTING_PEDAL = 100
MAX_PEDAL_REST = 2500
PEDAL_REST_STEP = 50

# Smaller changes in a second may be noise, or a slope.
SPEED_STEP = 150
ENGINE_SPEED_STEP = 150
ACCELERATION_STEP = 1000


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


def _step(state: Ints, now: int, earlier: int, least: int) -> int:
    step = 0 if now == UNKNOWN or state[earlier] == UNKNOWN else now - state[earlier]
    state[earlier] = now
    return step if abs(step) >= least else 0


def _look_for_stuck_signals(state: Ints) -> None:
    """Speed is the witness of the others; the engine and the accelerometer are its witnesses."""
    step = _step(state, state[SAMPLE_SPEED], EARLIER_SPEED, SPEED_STEP)
    if step:
        witness(state, FUEL, step)
        if state[SAMPLE_PEDAL] > RESTING_PEDAL:
            witness(state, PEDAL, step)
        witness(state, ACCELERATION_SENSOR, step)
        witness(state, ENGINE_SPEED, step)
        witness(state, LEAD, step)
        witness(state, LANE_OFFSET, step)
        witness(state, LEFT_LINE, step)
        witness(state, RIGHT_LINE, step)
    step = state[SAMPLE_ENGINE_SPEED]  # a hybrid's engine starts and stops at a steady speed
    step = _step(state, step if step >= IDLE_RPM else UNKNOWN, EARLIER_ENGINE_SPEED, ENGINE_SPEED_STEP)
    acceleration = state[SAMPLE_ACCELERATION]
    if acceleration != UNKNOWN and abs(acceleration) >= ACCELERATION_STEP:
        step = acceleration * 36 // 100
    if step:
        witness(state, SPEED, step)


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
    _look_for_stuck_signals(state)
