"""The scene that words are made from, ten times a second."""

from ..arithmetic.port import Ints, hot
from .layout import (
    ACCELERATION_SENSOR,
    CRUISE,
    CURRENT,
    HEARD,
    LANE_OFFSET,
    LANE_WIDTH,
    LATERAL_ACCELERATION,
    LEAD,
    LEFT_LAMP,
    LEFT_LINE,
    LEFT_LIT_MS,
    PERIOD_MS,
    RADAR_BLOCKS,
    RIGHT_LAMP,
    RIGHT_LINE,
    RIGHT_LIT_MS,
    SOURCE,
    SPEED,
    TICK_MS,
    TURN_SIGNAL,
    YAW_RATE,
)
from .radar import RADAR_SOURCE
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

HAZARD_LIGHTS = TURN_LEFT + TURN_RIGHT
FLASH_MS = 900  # longer than a flashing lamp stays dark
NARROWEST_LANE_MM = 1500
WIDEST_LANE_MM = 10_000
MAX_ACCELERATION = 20_000  # mm/s²
ONE_METRE_PER_SECOND = 360  # in 0.01 km/h


@hot
def _signalling(state: Ints, side: int, lamp: int, lit_ms: int) -> int:
    lit = TURN_SIGNAL if state[TURN_SIGNAL + CURRENT] == side else lamp if state[lamp + CURRENT] == 1 else 0
    if lit and state[lit + HEARD]:
        state[lit_ms] = FLASH_MS
    elif state[lit_ms]:
        state[lit_ms] -= TICK_MS
    return side if lit | state[lit_ms] else NO_TURN


def _lateral_acceleration(state: Ints) -> int:
    """The sensor's reading or, without one, yaw rate times speed."""
    sensed = state[LATERAL_ACCELERATION + CURRENT]
    yaw_rate, speed = state[YAW_RATE + CURRENT], state[SPEED + CURRENT]
    if sensed != UNKNOWN or yaw_rate == UNKNOWN or speed == UNKNOWN:
        return sensed
    return min(max(yaw_rate * speed // ONE_METRE_PER_SECOND, -MAX_ACCELERATION), MAX_ACCELERATION)


@hot
def set_scene(state: Ints) -> None:
    state[SCENE_SPEED] = state[SPEED + CURRENT]
    state[SCENE_SPEED_PERIOD] = state[SPEED + PERIOD_MS] if state[SPEED + PERIOD_MS] else UNKNOWN
    state[SCENE_ACCELERATION] = state[ACCELERATION_SENSOR + CURRENT]
    state[SCENE_LATERAL_ACCELERATION] = _lateral_acceleration(state)
    state[SCENE_CRUISE] = state[CRUISE + CURRENT]

    turn = _signalling(state, TURN_LEFT, LEFT_LAMP, LEFT_LIT_MS)
    turn += _signalling(state, TURN_RIGHT, RIGHT_LAMP, RIGHT_LIT_MS)
    if state[TURN_SIGNAL + CURRENT] < 0 and state[LEFT_LAMP + CURRENT] + state[RIGHT_LAMP + CURRENT] < 0:
        turn = UNKNOWN
    state[SCENE_TURN] = NO_TURN if turn == HAZARD_LIGHTS else turn

    state[SCENE_LEAD] = state[LEAD + CURRENT]
    state[SCENE_OBSTACLES] = UNKNOWN
    if state[LEAD + CURRENT] != UNKNOWN and state[LEAD + SOURCE] == RADAR_SOURCE:
        state[SCENE_OBSTACLES] = state[RADAR_BLOCKS]

    offset, width = state[LANE_OFFSET + CURRENT], state[LANE_WIDTH + CURRENT]
    lines = state[LEFT_LINE + CURRENT] + state[RIGHT_LINE + CURRENT]
    if offset == UNKNOWN and lines >= NARROWEST_LANE_MM and lines <= WIDEST_LANE_MM:
        offset, width = (lines >> 1) - state[LEFT_LINE + CURRENT], lines
    state[SCENE_LANE_OFFSET] = offset
    state[SCENE_LANE_WIDTH] = width
