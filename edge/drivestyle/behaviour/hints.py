"""Advice for the driver. It waits until its cause has lasted, and stays long enough to be read."""

from ..arithmetic.port import Ints
from ..sensing.sampled import SCENE_SPEED, UNKNOWN
from .layout import (
    ACCELERATION,
    CLOSE_TICKS,
    EASE_OFF,
    HARD_TICKS,
    HINT,
    HINT_TICKS,
    LEAVE_ROOM,
    NO_HINT,
)
from .words import headway_ms

FOLLOWING_SPEED = 3000  # 0.01 km/h; queues are slower
TOO_CLOSE_MS, ENOUGH_ROOM_MS = 900, 1100
CLOSE_FOR_TICKS, HARD_FOR_TICKS, SHOWN_TICKS = 30, 10, 40
# What counts as hard, in mm/s², falls with speed.
HARD_FROM_REST, HARD_AT_SPEED = 2800, 1200
SPEED_A_STEP = 7


def counted_up(ticks: int, most: int) -> int:
    return ticks + 1 if ticks < most else most


def update_hint(state: Ints, scoring: Ints) -> None:
    """For a tick on which the driver is in charge."""
    speed, shown = state[SCENE_SPEED], scoring[HINT]
    headway = headway_ms(state) if speed >= FOLLOWING_SPEED else UNKNOWN
    close = 0 <= headway < (ENOUGH_ROOM_MS if shown == LEAVE_ROOM else TOO_CLOSE_MS)
    acceleration = scoring[ACCELERATION]
    hard = acceleration >= HARD_AT_SPEED and acceleration >= HARD_FROM_REST - speed // SPEED_A_STEP
    scoring[CLOSE_TICKS] = counted_up(scoring[CLOSE_TICKS], CLOSE_FOR_TICKS) if close else 0
    scoring[HARD_TICKS] = counted_up(scoring[HARD_TICKS], HARD_FOR_TICKS) if hard else 0
    wanted = NO_HINT
    if scoring[CLOSE_TICKS] == CLOSE_FOR_TICKS or (close and shown == LEAVE_ROOM):
        wanted = LEAVE_ROOM
    elif scoring[HARD_TICKS] == HARD_FOR_TICKS:
        wanted = EASE_OFF
    if wanted == shown or shown == NO_HINT or scoring[HINT_TICKS] == 0:
        scoring[HINT] = wanted
        scoring[HINT_TICKS] = SHOWN_TICKS
    else:
        scoring[HINT_TICKS] -= 1


def drop_hint(scoring: Ints) -> None:
    scoring[HINT] = NO_HINT
    scoring[CLOSE_TICKS] = 0
    scoring[HARD_TICKS] = 0
