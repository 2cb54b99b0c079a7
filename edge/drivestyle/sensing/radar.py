"""From radar objects to the six obstacle blocks and the distance to the vehicle ahead."""

from ..arithmetic.port import Ints, hot
from .layout import (
    FAILED_TO_READ_ONE,
    LEAD,
    MAX_OBJECTS,
    OBJECT_AGE_TICKS,
    OBJECT_AHEAD,
    OBJECT_LEFT,
    OBJECT_SIZE,
    OBJECTS,
    RADAR_BLOCKS,
    RADAR_EXPIRY_TICKS,
    RADAR_HEARD,
    RADAR_POLAR,
    RADAR_SLOTS,
)
from .sampled import CLEAR, CLOSE_FRONT, CLOSE_LEFT, CLOSE_RIGHT, FAR_SHIFT, UNKNOWN
from .signals import offer
from .sources import RADAR_SOURCE

HALF_LANE_MM = 1800
FAR_SIDE_MM = 3 * HALF_LANE_MM  # of the next lane
CLOSE_MM = 30_000
FAR_MM = 100_000
FARTHEST_LEAD_MM = 500_000


def cosine(angle_mrad: int) -> int:
    """In thousandths, by its Taylor series, for angles within a right angle of straight ahead."""
    square = angle_mrad * angle_mrad // 1000
    return 1000 - square * (1000 - square * (1000 - square // 30) // 12_000) // 2000


def sine(angle_mrad: int) -> int:
    """In thousandths, as `cosine`."""
    square = angle_mrad * angle_mrad // 1000
    return (
        angle_mrad * (1000 - square * (1000 - square * (1000 - square // 42) // 20_000) // 6000) + 500
    ) // 1000


def restart_radar(state: Ints) -> None:
    for number in range(MAX_OBJECTS):
        slot = OBJECTS + number * OBJECT_SIZE
        state[slot + OBJECT_AHEAD] = state[slot + OBJECT_LEFT] = UNKNOWN


@hot
def scan_radar(table: Ints, state: Ints) -> None:
    """Once a tick: sort the objects into blocks, and offer the nearest one in our lane as the lead.

    Objects age only while the radar talks, so silence never looks like a clear road.
    """
    if state[RADAR_HEARD] == 0:
        return
    lead = CLEAR
    blocks = 0
    slot = OBJECTS
    for _ in range(table[RADAR_SLOTS]):
        ahead = state[slot + OBJECT_AHEAD]
        left = state[slot + OBJECT_LEFT]
        if ahead > 0 and left > UNKNOWN and state[slot + OBJECT_AGE_TICKS] < table[RADAR_EXPIRY_TICKS]:
            state[slot + OBJECT_AGE_TICKS] += 1
            if table[RADAR_POLAR]:
                distance = ahead
                ahead = distance * cosine(left) // 1000
                left = distance * sine(left) // 1000
            block = CLOSE_FRONT
            if left > HALF_LANE_MM:
                block = CLOSE_LEFT
            elif left < -HALF_LANE_MM:
                block = CLOSE_RIGHT
                left = -left
            elif ahead > 0 and ahead < lead and ahead <= FARTHEST_LEAD_MM:
                lead = ahead
            if left <= FAR_SIDE_MM and ahead <= FAR_MM:
                blocks |= block if ahead <= CLOSE_MM else block << FAR_SHIFT
        slot += OBJECT_SIZE
    if lead == CLEAR and state[RADAR_HEARD] & FAILED_TO_READ_ONE:
        lead = UNKNOWN  # the unreadable object may be the one ahead
    state[RADAR_BLOCKS] = blocks
    offer(state, LEAD, lead, RADAR_SOURCE)
    state[RADAR_HEARD] = 0
