"""The scene that words are made from, ten times a second."""

from ..arithmetic.port import Ints, hot
from .layout import (
    ACCELERATION_SENSOR,
    CRUISE,
    LANE_OFFSET,
    LANE_WIDTH,
    LATERAL_ACCELERATION,
    LEAD,
    LEFT_LAMP,
    LEFT_LINE,
    LEFT_LIT_MS,
    ONE_METRE_PER_SECOND,
    RADAR_BLOCKS,
    RIGHT_LAMP,
    RIGHT_LINE,
    RIGHT_LIT_MS,
    SPEED,
    TICK_MS,
    TURN_SIGNAL,
    YAW_RATE,
)
from .record import just_heard, period_ms_of, source_of, trusted
from .sampled import (
    NO_TURN,
    SCENE_ACCELERATION,
    SCENE_CRUISE,
    SCENE_LANE_OFFSET,
    SCENE_LANE_WIDTH,
    SCENE_LATERAL_ACCELERATION,
    SCENE_LEAD,
    SCENE_OBSTACLES,
    SCENE_SPEED,
    SCENE_SPEED_PERIOD,
    SCENE_TURN,
    TURN_LEFT,
    TURN_RIGHT,
    UNKNOWN,
)
from .sources import RADAR_SOURCE

FLASH_MS = 900  # longer than a flashing lamp stays dark
NARROWEST_LANE_MM = 1500
WIDEST_LANE_MM = 10_000
MAX_ACCELERATION = 20_000  # mm/s²


@hot
def _signalling(state: Ints, side: int, lamp: int, lit_ms: int) -> int:
    """1 if the driver is signalling to this side, by the switch or by that side's `lamp`.

    `state[lit_ms]` counts down the dark part of a flash.
    """
    lit = heard = 0
    if trusted(state, TURN_SIGNAL) == side:
        lit, heard = 1, just_heard(state, TURN_SIGNAL)
    elif trusted(state, lamp) == 1:
        lit, heard = 1, just_heard(state, lamp)
    if heard:
        state[lit_ms] = FLASH_MS
    elif state[lit_ms]:
        state[lit_ms] -= TICK_MS
    return 1 if lit | state[lit_ms] else 0


@hot
def _turn_signal(state: Ints) -> int:
    """Both sides at once are the hazard lights. Without the switch, it takes both lamps to tell."""
    left = _signalling(state, TURN_LEFT, LEFT_LAMP, LEFT_LIT_MS)
    right = _signalling(state, TURN_RIGHT, RIGHT_LAMP, RIGHT_LIT_MS)
    lacks_a_lamp = trusted(state, LEFT_LAMP) == UNKNOWN or trusted(state, RIGHT_LAMP) == UNKNOWN
    if trusted(state, TURN_SIGNAL) == UNKNOWN and lacks_a_lamp:
        return UNKNOWN
    return NO_TURN if left == right else TURN_LEFT if left else TURN_RIGHT


def _lane_from_lines(state: Ints) -> None:
    """Set the scene's lane from the distances to its two lines, if they make a lane."""
    left = abs(trusted(state, LEFT_LINE))
    width = left + abs(trusted(state, RIGHT_LINE))
    if NARROWEST_LANE_MM <= width <= WIDEST_LANE_MM:
        state[SCENE_LANE_OFFSET] = (width >> 1) - left
        state[SCENE_LANE_WIDTH] = width


def _lateral_acceleration(state: Ints) -> int:
    """The sensor's reading or, without one, yaw rate times speed."""
    sensed = trusted(state, LATERAL_ACCELERATION)
    yaw_rate, speed = trusted(state, YAW_RATE), trusted(state, SPEED)
    if sensed != UNKNOWN or yaw_rate == UNKNOWN or speed == UNKNOWN:
        return sensed
    return min(max(yaw_rate * speed // ONE_METRE_PER_SECOND, -MAX_ACCELERATION), MAX_ACCELERATION)


@hot
def set_scene(state: Ints) -> None:
    """Once a tick: fill the SCENE fields of `state` from the signals that can be trusted."""
    state[SCENE_SPEED] = trusted(state, SPEED)
    state[SCENE_SPEED_PERIOD] = period_ms_of(state, SPEED) if period_ms_of(state, SPEED) else UNKNOWN
    state[SCENE_ACCELERATION] = trusted(state, ACCELERATION_SENSOR)
    state[SCENE_LATERAL_ACCELERATION] = _lateral_acceleration(state)
    state[SCENE_CRUISE] = trusted(state, CRUISE)
    state[SCENE_TURN] = _turn_signal(state)

    state[SCENE_LEAD] = trusted(state, LEAD)
    state[SCENE_OBSTACLES] = UNKNOWN
    if trusted(state, LEAD) != UNKNOWN and source_of(state, LEAD) == RADAR_SOURCE:
        state[SCENE_OBSTACLES] = state[RADAR_BLOCKS]

    state[SCENE_LANE_OFFSET] = trusted(state, LANE_OFFSET)
    state[SCENE_LANE_WIDTH] = trusted(state, LANE_WIDTH)
    has_lines = trusted(state, LEFT_LINE) != UNKNOWN and trusted(state, RIGHT_LINE) != UNKNOWN
    if trusted(state, LANE_OFFSET) == UNKNOWN and has_lines:
        _lane_from_lines(state)
