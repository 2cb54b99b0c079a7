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
    ENGINE_TREND_S,
    FALL,
    FINE_SPEED_CHANGES,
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
    SPEED_CHANGED_AT,
    SPEED_JUMPED,
    STUCK_SIGNALS,
    TICK_MS,
    TICKS_PER_SECOND,
    TRIP_DISTANCE_TICKS,
    WITHHELD_SINCE,
)
from .record import (
    age_ms_of,
    changes_of,
    interval_ticks_of,
    joined_ticks,
    last_reading,
    reading_before,
    trusted,
)
from .sampled import CLEAR, SAMPLE_PEDAL, SAMPLE_SPEED, UNKNOWN
from .signals import SPIKE, STUCK_SWING, count_problem, distrust, is_stuck, trust_again
from .sources import LIVELY_CHANGES
from .totals import STANDING, correct_distance, is_standing

# Smaller changes in a second may be noise, or a slope.
SPEED_STEP = 150
ENGINE_SPEED_STEP = 150
ACCELERATION_STEP = 1000

TOUCHED_PEDAL = 100
LOWEST_IDLE_RPM, HIGHEST_IDLE_RPM = 400, 900
DRIVING_RPM = 1000
FINE_SPEED_STEP = 50  # a speed that is told in finer steps than this wavers even under cruise control
FASTEST_WITHOUT_ENGINE = 16_000  # for a hybrid
FASTEST_AT_ONCE = 24_500  # below the 248 and 255 km/h that apps log for a lost adapter
FROZEN_TICKS = 600
SMOOTH_SPEED_STEP = 300
RAMP_S = 3  # longer than a shift takes
RAMP_STEP = 50
LEAST_JITTER_S = 15


def restart_stuck_checks(state: Ints) -> None:
    state[EARLIER_SPEED] = state[EARLIER_ENGINE_SPEED] = state[WITHHELD_SINCE] = UNKNOWN


def _call_stuck(state: Ints, signal: int) -> None:
    """Distrust a signal. The distance that a stuck speed has added since it last changed was made up."""
    distrust(state, signal)
    count_problem(state, STUCK_SIGNALS)
    if signal == SPEED:
        correct_distance(
            state, last_reading(state, SPEED), min(state[SPEED_CHANGED_AT] - state[TRIP_DISTANCE_TICKS], 0)
        )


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


def _is_ramp(state: Ints, engine_step: int) -> bool:
    """Whether engine speed has been moving one way for longer than a shift takes."""
    if age_ms_of(state, ENGINE_SPEED) < TICKS_PER_SECOND * TICK_MS:
        trend = state[ENGINE_TREND_S]
        if engine_step >= RAMP_STEP:
            state[ENGINE_TREND_S] = max(trend, 0) + 1
        else:
            state[ENGINE_TREND_S] = min(trend, 0) - 1 if engine_step <= -RAMP_STEP else 0
    return abs(state[ENGINE_TREND_S]) >= RAMP_S


def _check_speed(state: Ints, engine_step: int) -> None:
    """Compare speed with the accelerometer, or else with the engine.

    A sound speed in whole km/h can stay the same while the engine jumps with each shift, or ramps with a
    variable gearbox. Against such a speed, the engine must both ramp and have idled, which holds no speed.
    """
    acceleration, engine_speed = state[SAMPLE_ACCELERATION], state[SAMPLE_ENGINE_SPEED]
    if LOWEST_IDLE_RPM <= engine_speed < HIGHEST_IDLE_RPM:
        state[IDLED_AT_THIS_SPEED] = 1
    is_driving = min(engine_speed, engine_speed - engine_step) >= DRIVING_RPM  # and not starting or stopping
    engine_tells = _is_ramp(state, engine_step) and state[IDLED_AT_THIS_SPEED] == 1
    if state[FINE_SPEED_CHANGES] >= LIVELY_CHANGES:
        engine_tells = abs(engine_step) >= ENGINE_SPEED_STEP
    if acceleration != UNKNOWN and abs(acceleration) >= ACCELERATION_STEP:
        _add_swing(state, SPEED, acceleration * ONE_METRE_PER_SECOND // 1000)
    elif engine_tells and is_driving:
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
    ticks = state[TRIP_DISTANCE_TICKS] - state[FROZEN_SINCE]
    if ticks >= FROZEN_TICKS and (engine_speed == 0 or state[ENGINE_JITTER_S] >= LEAST_JITTER_S):
        state[SPEED_CHANGED_AT] = state[FROZEN_SINCE]
        state[WITHHELD_SINCE] = interval_ticks_of(state, SPEED) - ticks
        _call_stuck(state, SPEED)
        if engine_speed:
            distrust(state, ENGINE_SPEED)
        if trusted(state, FUEL) != UNKNOWN and trusted(state, FUEL):
            distrust(state, FUEL)


def _watch_for_thaw(state: Ints, speed_change: int) -> None:
    """If the values go on smoothly from where they stood, it was steady driving after all, and it counts."""
    engine_change = abs(last_reading(state, ENGINE_SPEED) - reading_before(state, ENGINE_SPEED))
    if 0 < speed_change <= SMOOTH_SPEED_STEP or (speed_change == 0 and 0 < engine_change < RAMP_STEP):
        ticks = interval_ticks_of(state, SPEED) - state[WITHHELD_SINCE]
        correct_distance(state, reading_before(state, SPEED), ticks)
        trust_again(state, SPEED)
        state[STUCK_SIGNALS] -= 1
        state[WITHHELD_SINCE] = UNKNOWN
    elif speed_change:
        state[WITHHELD_SINCE] = UNKNOWN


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


def _check_leap(state: Ints, rise: int) -> None:
    """Speed's last change was a leap, by `rise` if in this tick. Without the engine, that cannot be."""
    speed, engine_speed = trusted(state, SPEED), trusted(state, ENGINE_SPEED)
    seconds = joined_ticks(state, SPEED) // TICKS_PER_SECOND
    too_quick = joined_ticks(state, SPEED) > 0 and rise > SPIKE * max(seconds, 1)
    if engine_speed == 0:
        if speed > FASTEST_WITHOUT_ENGINE or (too_quick and speed != UNKNOWN):
            _call_stuck(state, SPEED)
    elif engine_speed == UNKNOWN and speed >= FASTEST_AT_ONCE:
        _call_stuck(state, SPEED)


def watch_speed(state: Ints) -> None:
    """Once a tick, before the totals: follow each change of speed."""
    rise = last_reading(state, SPEED) - reading_before(state, SPEED)
    change = abs(rise)
    if state[WITHHELD_SINCE] != UNKNOWN:
        _watch_for_thaw(state, change)
    if change:
        state[SPEED_CHANGED_AT] = state[TRIP_DISTANCE_TICKS] + joined_ticks(state, SPEED)
        state[IDLED_AT_THIS_SPEED] = 0
        state[SPEED_JUMPED] = 1 if change > SPIKE else 0
        if change < FINE_SPEED_STEP:
            state[FINE_SPEED_CHANGES] += 1
    if state[SPEED_JUMPED]:
        _check_leap(state, rise)
