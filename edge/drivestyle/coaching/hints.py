"""Hints that a driver can act on at once: one at a time, safety first, and seldom."""

from ..arithmetic.port import Ints
from ..sensing.sampled import (
    CLEAR,
    NO_TURN,
    SAMPLE_CRUISE,
    SAMPLE_FUEL,
    SAMPLE_PEDAL,
    SCENE_LEAD,
    SCENE_SPEED,
    SCENE_TURN,
    UNKNOWN,
)
from .layout import (
    CLOSING_S,
    COUNTDOWNS,
    COUNTDOWNS_END,
    DRIVER_SHIFTS,
    EASE_OFF,
    ECONOMY_REST_S,
    HAS_ENGINE,
    HINT,
    HINT_SPEED,
    IDLED_S,
    LAST_HINT,
    LAST_LEAD,
    LEAVE_ROOM,
    LIFT_OFF,
    NO_HINT,
    REPEATS,
    ROOM_REST_S,
    SHIFT_UP,
    SHOWN_S,
    SLOW_DOWN,
    SMOOTH_ACCELERATION,
    SPARE_RPM,
    SWITCH_OFF,
    WANTED,
    WANTED_S,
    WHEEL_POWER,
)
from .waste import usual_acceleration

FOLLOWING_SPEED = 3000  # queues are slower
DANGER_MS, TOO_CLOSE_MS, ENOUGH_ROOM_MS = 600, 900, 1100
SLOWEST_CLOSING, REACHED_IN_S = 1500, 8  # mm/s, and the time until there would be no gap
RESTING_PEDAL = 300
HARD_MARGIN = 600  # above the usual acceleration
STEADY = 500  # an automatic gearbox holds a gear while the vehicle gains more than this
SHIFT_RPM = 600  # spare: about what one gear makes
SWITCH_OFF_S = 120

URGENT_S, BRIEF_S, SETTLED_S = 2, 3, 10
READING_S, LONGEST_S = 4, 10  # how long a hint is shown
REST_S = 300
MOST_REPEATS = 3  # each doubles the rest, since a driver who ignores a hint has decided


def watch_lead(state: Ints, coach: Ints) -> None:
    """Count the seconds for which the driver has kept the power on while the gap runs out."""
    lead = state[SCENE_LEAD]
    closing = coach[LAST_LEAD] - lead
    coach[LAST_LEAD] = lead if lead < CLEAR else UNKNOWN
    pedal = state[SAMPLE_PEDAL]
    powered = coach[WHEEL_POWER] > 0 and (pedal == UNKNOWN or pedal > RESTING_PEDAL)
    # A gap that shrinks faster than the vehicle moves is a different vehicle's, which has cut in.
    runs_out = SLOWEST_CLOSING <= closing <= 3 * state[SCENE_SPEED] and 0 <= lead < closing * REACHED_IN_S
    in_charge = state[SCENE_SPEED] >= FOLLOWING_SPEED and state[SAMPLE_CRUISE] != 1
    overtakes = state[SCENE_TURN] > NO_TURN
    coach[CLOSING_S] = coach[CLOSING_S] + 1 if powered and runs_out and in_charge and not overtakes else 0


def _headway_ms(state: Ints) -> int:
    """CLEAR where there is none to judge."""
    if 0 <= state[SCENE_LEAD] < CLEAR and state[SCENE_SPEED] >= FOLLOWING_SPEED and state[SAMPLE_CRUISE] != 1:
        return state[SCENE_LEAD] * 360 // state[SCENE_SPEED]
    return CLEAR


def _called_for(state: Ints, coach: Ints, headway_ms: int, idling: int) -> int:
    """The most urgent hint whose cause is present."""
    speed, acceleration = state[SCENE_SPEED], coach[SMOOTH_ACCELERATION]
    if headway_ms < (ENOUGH_ROOM_MS if coach[HINT] == LEAVE_ROOM else TOO_CLOSE_MS):
        return LEAVE_ROOM
    if coach[CLOSING_S]:
        return LIFT_OFF
    if idling:
        return SWITCH_OFF if coach[IDLED_S] >= SWITCH_OFF_S and coach[HAS_ENGINE] else NO_HINT
    if state[SCENE_TURN] > NO_TURN or acceleration < -STEADY:  # merging, overtaking or braking
        return NO_HINT
    if acceleration >= usual_acceleration(coach, speed) + HARD_MARGIN and state[SAMPLE_CRUISE] != 1:
        return EASE_OFF
    if speed >= coach[HINT_SPEED]:
        return SLOW_DOWN
    if state[SAMPLE_FUEL] == UNKNOWN and state[SAMPLE_PEDAL] == UNKNOWN:
        return NO_HINT  # a low gear may be holding the vehicle back on a hill
    chosen = coach[DRIVER_SHIFTS] or acceleration < STEADY
    return SHIFT_UP if chosen and coach[SPARE_RPM] >= SHIFT_RPM else NO_HINT


def _patience_s(coach: Ints, hint: int) -> int:
    """How long the cause must last."""
    if hint == SLOW_DOWN or (hint == SHIFT_UP and not coach[DRIVER_SHIFTS]):
        return SETTLED_S
    return URGENT_S if hint == LIFT_OFF else BRIEF_S


def update_hint(state: Ints, coach: Ints, can_judge: bool, idling: int) -> None:
    """Once a second. A hint waits until its cause has lasted, and stays long enough to be read."""
    headway_ms = _headway_ms(state)
    wanted = _called_for(state, coach, headway_ms, idling) if can_judge or idling else NO_HINT
    coach[WANTED_S] = coach[WANTED_S] + 1 if wanted == coach[WANTED] else 1
    coach[WANTED] = wanted
    lasted = coach[WANTED_S] >= _patience_s(coach, wanted)
    for clock in range(COUNTDOWNS, COUNTDOWNS_END):
        if coach[clock]:
            coach[clock] -= 1

    if wanted == LEAVE_ROOM:
        due = lasted and (not coach[ROOM_REST_S] or headway_ms < DANGER_MS)
        if due or coach[HINT] == LEAVE_ROOM:
            coach[HINT] = LEAVE_ROOM
            coach[SHOWN_S] = READING_S + 1
            coach[ROOM_REST_S] = REST_S
            coach[ECONOMY_REST_S] = max(coach[ECONOMY_REST_S], REST_S)
        else:
            coach[SHOWN_S] = 0
    elif wanted and not coach[ECONOMY_REST_S] and lasted:
        coach[REPEATS] = min(coach[REPEATS] + 1, MOST_REPEATS) if wanted == coach[LAST_HINT] else 0
        coach[HINT] = coach[LAST_HINT] = wanted
        coach[SHOWN_S] = LONGEST_S
        coach[ECONOMY_REST_S] = REST_S << coach[REPEATS]
    elif wanted != coach[HINT] and coach[HINT] != LEAVE_ROOM and coach[SHOWN_S] <= LONGEST_S - READING_S:
        coach[SHOWN_S] = 0  # it has been read, and followed
    if not coach[SHOWN_S] or not (can_judge or idling):
        coach[HINT] = NO_HINT
