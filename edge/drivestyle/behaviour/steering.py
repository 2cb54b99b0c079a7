"""Cornering, from lateral acceleration, and weaving, from the offset in the lane."""

from ..arithmetic.port import Ints, inline
from ..sensing.sampled import NO_TURN, SCENE_LANE_OFFSET, SCENE_LATERAL_ACCELERATION, SCENE_TURN, UNKNOWN
from .layout import (
    LAST_OFFSET,
    LATERAL,
    LEFT_TRAVEL,
    NEW_LANE_TICKS,
    RIGHT_TRAVEL,
    SMOOTH_LATERAL,
    SMOOTH_OFFSET,
    TRAILING_OFFSET,
)

SMOOTHING_TICKS = 3  # against a sensor's noise
PLAY_MM = 120  # a smaller movement in the lane is no swing
NEW_LANE_MM = 2400  # a jump in the offset as large as this means that it is now measured from another lane
# Unless jumps follow one another this far apart: that is a slalom, read seldom.
SHORTEST_SWING_TICKS, LONGEST_SWING_TICKS = 8, 60
TRAVEL_TICKS = 100  # over this many, the travel to each side fades to 1/e


@inline
def weaving_mm_s(behaviour: Ints) -> int:
    """The mean speed of going to and fro. A lane change goes only one way, and gives none."""
    return min(behaviour[LEFT_TRAVEL], behaviour[RIGHT_TRAVEL]) * 20 // TRAVEL_TICKS


def follow_steering(state: Ints, behaviour: Ints) -> None:
    """Renew LATERAL and the travel to each side."""
    lateral = state[SCENE_LATERAL_ACCELERATION]
    if lateral == UNKNOWN:
        behaviour[SMOOTH_LATERAL] = 0
    else:
        behaviour[SMOOTH_LATERAL] += (lateral - behaviour[SMOOTH_LATERAL]) // SMOOTHING_TICKS
    behaviour[LATERAL] = abs(behaviour[SMOOTH_LATERAL])

    offset = state[SCENE_LANE_OFFSET]
    if behaviour[LEFT_TRAVEL] | behaviour[RIGHT_TRAVEL]:
        behaviour[LEFT_TRAVEL] = behaviour[LEFT_TRAVEL] * (TRAVEL_TICKS - 1) // TRAVEL_TICKS
        behaviour[RIGHT_TRAVEL] = behaviour[RIGHT_TRAVEL] * (TRAVEL_TICKS - 1) // TRAVEL_TICKS
    if offset == UNKNOWN:
        return
    jumps = abs(offset - behaviour[LAST_OFFSET]) >= NEW_LANE_MM
    behaviour[LAST_OFFSET] = offset
    swings = 0 < behaviour[NEW_LANE_TICKS] <= LONGEST_SWING_TICKS - SHORTEST_SWING_TICKS
    behaviour[NEW_LANE_TICKS] = LONGEST_SWING_TICKS if jumps else max(behaviour[NEW_LANE_TICKS] - 1, 0)
    if (jumps and not swings) or state[SCENE_TURN] > NO_TURN:
        behaviour[SMOOTH_OFFSET] = offset
        behaviour[TRAILING_OFFSET] = offset
    behaviour[SMOOTH_OFFSET] += (offset - behaviour[SMOOTH_OFFSET]) // SMOOTHING_TICKS
    ahead = behaviour[SMOOTH_OFFSET] - behaviour[TRAILING_OFFSET]
    moved = ahead - PLAY_MM if ahead > PLAY_MM else ahead + PLAY_MM if ahead < -PLAY_MM else 0
    behaviour[TRAILING_OFFSET] += moved
    behaviour[LEFT_TRAVEL if moved > 0 else RIGHT_TRAVEL] += abs(moved)
