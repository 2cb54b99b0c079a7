"""The scene that words are made from, ten times a second."""

from .layout import (
    ACCELERATION_SENSOR,
    CRUISE,
    CURRENT,
    HEARD,
    LANE_OFFSET,
    LANE_WIDTH,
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
)
from .port import Ints
from .radar import RADAR_SOURCE
from .sampled import (
    NO_TURN,
    SCENE_ACCELERATION,
    SCENE_CRUISE,
    SCENE_LANE_OFFSET,
    SCENE_LANE_WIDTH,
    SCENE_LEAD,
    SCENE_OBSTACLES,
    SCENE_SPEED,
    SCENE_SPEED_PERIOD,
    SCENE_TURN,
    TURN_LEFT,
    TURN_RIGHT,
    UNKNOWN,
)

FLASH_MS = 900  # longer than a flashing lamp stays dark
NARROWEST_LANE_MM = 1500
WIDEST_LANE_MM = 10_000


def _signalling(state: Ints, side: int, lamp: int, lit_ms: int) -> int:
    by_switch, by_lamp = state[TURN_SIGNAL + CURRENT] == side, state[lamp + CURRENT] == 1
    if (by_switch and state[TURN_SIGNAL + HEARD]) or (by_lamp and state[lamp + HEARD]):
        state[lit_ms] = FLASH_MS
    elif state[lit_ms]:
        state[lit_ms] -= TICK_MS
    return side if by_switch or by_lamp or state[lit_ms] else NO_TURN


def _turn(state: Ints) -> int:
    if (
        state[TURN_SIGNAL + CURRENT] == UNKNOWN
        and state[LEFT_LAMP + CURRENT] + state[RIGHT_LAMP + CURRENT] < 0
    ):
        state[LEFT_LIT_MS] = state[RIGHT_LIT_MS] = 0
        return UNKNOWN
    left = _signalling(state, TURN_LEFT, LEFT_LAMP, LEFT_LIT_MS)
    right = _signalling(state, TURN_RIGHT, RIGHT_LAMP, RIGHT_LIT_MS)
    return NO_TURN if left and right else left + right  # both are the hazard lights


def set_scene(state: Ints) -> None:
    state[SCENE_SPEED] = state[SPEED + CURRENT]
    state[SCENE_SPEED_PERIOD] = state[SPEED + PERIOD_MS] or UNKNOWN
    state[SCENE_ACCELERATION] = state[ACCELERATION_SENSOR + CURRENT]
    state[SCENE_CRUISE] = state[CRUISE + CURRENT]
    state[SCENE_TURN] = _turn(state)

    lead = state[SCENE_LEAD] = state[LEAD + CURRENT]
    by_radar = lead != UNKNOWN and state[LEAD + SOURCE] == RADAR_SOURCE
    state[SCENE_OBSTACLES] = state[RADAR_BLOCKS] if by_radar else UNKNOWN

    offset, width = state[LANE_OFFSET + CURRENT], state[LANE_WIDTH + CURRENT]
    left, right = state[LEFT_LINE + CURRENT], state[RIGHT_LINE + CURRENT]
    if offset == UNKNOWN and NARROWEST_LANE_MM <= left + right <= WIDEST_LANE_MM:
        offset, width = (right - left) // 2, left + right
    state[SCENE_LANE_OFFSET] = offset
    state[SCENE_LANE_WIDTH] = width
