"""Find signals that are still sent, but no longer measured.

A signal is stuck if it stays exactly the same while another shows that it must have changed. It is then
unknown until it does change.
"""

from ..arithmetic.port import Ints
from .layout import (
    ACCELERATION_SENSOR,
    CRUISE,
    EARLIER_CHANGES,
    EARLIER_ENGINE_SPEED,
    EARLIER_SPEED,
    ENGINE_JITTER_S,
    ENGINE_SPEED,
    FALL,
    FROZEN_SINCE,
    FUEL,
    HIGHEST_ENGINE_SPEED,
    HIGHEST_FUEL,
    HIGHEST_PEDAL,
    IDLED_AT_THIS_SPEED,
    LANE_OFFSET,
    LEAD,
    LEFT_LINE,
    ONE_METRE_PER_SECOND,
    PEDAL,
    RIGHT_LINE,
    RISE,
    SAMPLE_ACCELERATION,
    SAMPLE_ENGINE_SPEED,
    SPEED,
    SPEED_IS_FINE,
    SPEED_JUMPED,
    TRIP_DISTANCE_TICKS,
)
from .record import changes_of, last_reading, reading_before, trusted
from .sampled import CLEAR, SAMPLE_PEDAL, SAMPLE_SPEED, UNKNOWN
from .signals import SPIKE, STUCK_SWING, distrust, is_stuck
from .totals import STANDING, confirm_distance, is_standing, take_back_distance

LIVELY_CHANGES = 10  # a signal that has never varied is a constant, not a stuck sensor

# Smaller changes in a second may be noise, or a slope.
SPEED_STEP = 150
ENGINE_SPEED_STEP = 150
ACCELERATION_STEP = 1000

TOUCHED_PEDAL = 100
LOWEST_IDLE_RPM, HIGHEST_IDLE_RPM = 400, 900
DRIVING_RPM = 1000
FINE_SPEED_STEP = 50  # a speed that is told in finer steps than this wavers even under cruise control
FASTEST_WITHOUT_ENGINE = 16_000  # for a hybrid
FROZEN_TICKS = 450
LEAST_JITTER_S = 15


def restart_stuck_checks(state: Ints) -> None:
    state[EARLIER_SPEED] = state[EARLIER_ENGINE_SPEED] = UNKNOWN


def _call_stuck(state: Ints, signal: int) -> None:
    """Distrust a signal, unless it is unknown already or says 0."""
    if trusted(state, signal) == UNKNOWN or trusted(state, signal) == 0:
        return
    distrust(state, signal)
    if signal == SPEED:
        take_back_distance(state)


def _add_swing(state: Ints, signal: int, step: int) -> None:
    """Note that another signal moved by `step`. Once it has swung both up and down, this one is stuck.

    Zero and a clear road are exempt: they are what a sound sensor reports for long stretches.
    """
    if trusted(state, signal) == CLEAR or changes_of(state, signal) < LIVELY_CHANGES:
        return
    if trusted(state, signal) != UNKNOWN and trusted(state, signal) != 0:
        swing = signal + (RISE if step > 0 else FALL)
        state[swing] = min(state[swing] + abs(step), STUCK_SWING)
        if is_stuck(state, signal):
            _call_stuck(state, signal)


def _watch_effort(state: Ints, signal: int, highest: int, speed_step: int) -> None:
    """For a signal of the engine's effort, whose greatest value so far is kept at `state[highest]`.

    Effort does stay the same while a vehicle rolls down a hill, and while it climbs one at full load.
    """
    value = trusted(state, signal)
    state[highest] = max(state[highest], value)
    pressed = state[SAMPLE_PEDAL] > TOUCHED_PEDAL
    let_go = not pressed and state[SAMPLE_PEDAL] != UNKNOWN and trusted(state, CRUISE) != 1
    if speed_step > 0:
        if pressed or not (let_go or UNKNOWN < state[SAMPLE_ENGINE_SPEED] < DRIVING_RPM):
            _add_swing(state, signal, speed_step)
    elif let_go or value < state[highest] - state[highest] // 10:
        _add_swing(state, signal, speed_step)
    elif speed_step and is_standing(state):
        _add_swing(state, signal, -STUCK_SWING)


def _compare_with_speed(state: Ints, step: int) -> None:
    """Check the other signals against speed, which has changed by `step` in this second."""
    _watch_effort(state, FUEL, HIGHEST_FUEL, step)
    _watch_effort(state, ENGINE_SPEED, HIGHEST_ENGINE_SPEED, step)
    if state[SAMPLE_PEDAL] > TOUCHED_PEDAL:
        _watch_effort(state, PEDAL, HIGHEST_PEDAL, step)
    if step:
        _add_swing(state, ACCELERATION_SENSOR, step)
        _add_swing(state, LEAD, step)
        _add_swing(state, LANE_OFFSET, step)
        _add_swing(state, LEFT_LINE, step)
        _add_swing(state, RIGHT_LINE, step)


def _check_speed(state: Ints, engine_step: int) -> None:
    """Compare speed with the accelerometer, or else with the engine.

    At a steady speed the engine still swings, with each shift or with a variable gearbox. So it tells against
    a speed in whole km/h only once it has also idled, which cannot hold a speed.
    """
    acceleration = state[SAMPLE_ACCELERATION]
    engine_speed = state[SAMPLE_ENGINE_SPEED]
    if (
        min(engine_speed, engine_speed - engine_step) < DRIVING_RPM
    ):  # a hybrid's starts and stops at any speed
        engine_step = 0
    if LOWEST_IDLE_RPM <= engine_speed < HIGHEST_IDLE_RPM:
        state[IDLED_AT_THIS_SPEED] = 1
    if acceleration != UNKNOWN and abs(acceleration) >= ACCELERATION_STEP:
        _add_swing(state, SPEED, acceleration * ONE_METRE_PER_SECOND // 1000)
    elif abs(engine_step) >= ENGINE_SPEED_STEP and (state[SPEED_IS_FINE] or state[IDLED_AT_THIS_SPEED]):
        _add_swing(state, SPEED, engine_step)


def _check_for_freeze(state: Ints) -> None:
    """A logger that has lost its adapter repeats its last values, all of them.

    With the engine running, that is told from steady driving only if engine speed has been seen to waver.
    """
    changes = changes_of(state, SPEED) + changes_of(state, ENGINE_SPEED) + changes_of(state, FUEL)
    engine_speed = trusted(state, ENGINE_SPEED)
    if changes != state[EARLIER_CHANGES] or trusted(state, SPEED) < STANDING or engine_speed == UNKNOWN:
        state[EARLIER_CHANGES] = changes
        state[FROZEN_SINCE] = state[TRIP_DISTANCE_TICKS]
    frozen = state[TRIP_DISTANCE_TICKS] - state[FROZEN_SINCE] >= FROZEN_TICKS
    if frozen and (engine_speed == 0 or state[ENGINE_JITTER_S] >= LEAST_JITTER_S):
        _call_stuck(state, SPEED)
        _call_stuck(state, ENGINE_SPEED)
        _call_stuck(state, FUEL)


def _change(state: Ints, now: int, earlier: int) -> int:
    """Since a second ago, whose value is kept at `state[earlier]`. 0 if either is unknown."""
    change = 0 if now == UNKNOWN or state[earlier] == UNKNOWN else now - state[earlier]
    state[earlier] = now
    return change


def look_for_stuck_signals(state: Ints) -> None:
    """Once a second, after the sample."""
    speed_step = _change(state, state[SAMPLE_SPEED], EARLIER_SPEED)
    engine_step = _change(state, state[SAMPLE_ENGINE_SPEED], EARLIER_ENGINE_SPEED)
    if speed_step == 0 and 0 < abs(engine_step) < ENGINE_SPEED_STEP:
        state[ENGINE_JITTER_S] += 1
    _compare_with_speed(state, speed_step if abs(speed_step) >= SPEED_STEP else 0)
    if trusted(state, CRUISE) != 1:
        _check_speed(state, engine_step)
        _check_for_freeze(state)


def watch_speed(state: Ints) -> None:
    """Once a tick, before the totals. With the engine off, a leap to a high speed is no reading."""
    change = abs(last_reading(state, SPEED) - reading_before(state, SPEED))
    if change:
        confirm_distance(state)
        state[IDLED_AT_THIS_SPEED] = 0
        state[SPEED_JUMPED] = 1 if change > SPIKE else 0
        if change < FINE_SPEED_STEP:
            state[SPEED_IS_FINE] = 1
    if (
        state[SPEED_JUMPED]
        and trusted(state, ENGINE_SPEED) == 0
        and last_reading(state, SPEED) > FASTEST_WITHOUT_ENGINE
    ):
        _call_stuck(state, SPEED)
