"""Harsh events: spells beyond the vehicle's limits, counted once each. They need no model."""

from ..arithmetic.port import Ints, hot
from ..sensing.sampled import SCENE_LATERAL_ACCELERATION, SCENE_LEAD, SCENE_SPEED, UNKNOWN
from .layout import (
    ACCELERATION,
    HARSH_ACCELERATION,
    HARSH_BRAKING,
    HARSH_CORNERING,
    HARSH_EVENTS,
    HARSH_FOLLOWING,
    HARSH_LIMITS,
    HARSH_TICKS,
    LATERAL,
)
from .words import can_be_judged, headway_ms

# How long a spell must last to be an event.
PEDAL_TICKS, CORNERING_TICKS, FOLLOWING_TICKS = 3, 5, 100
# An event is over once the measure has been a quarter of the limit on its safe side for this long.
OVER_TICKS = 20
CORNERING_SPEED, CLOSE_FOLLOWING_SPEED = 1000, 5000  # 0.01 km/h; slower than this, neither counts


@hot
def follow_spell(behaviour: Ints, kind: int, excess: int, needed_ticks: int) -> None:
    """`excess` is by how much this tick's measure is worse than the kind's limit."""
    if behaviour[HARSH_EVENTS + kind] == UNKNOWN:
        behaviour[HARSH_EVENTS + kind] = 0
    ticks = behaviour[HARSH_TICKS + kind]
    if ticks < 0:
        ticks = ticks + 1 if -excess >= behaviour[HARSH_LIMITS + kind] >> 2 else -OVER_TICKS
    elif excess < 0:
        ticks = ticks - 1 if ticks else 0  # a moment's relief does not undo a long spell
    elif ticks + 1 < needed_ticks:
        ticks += 1
    else:
        behaviour[HARSH_EVENTS + kind] += 1
        ticks = -OVER_TICKS
    behaviour[HARSH_TICKS + kind] = ticks


def count_harsh_events(state: Ints, behaviour: Ints) -> None:
    """For each kind that the scene can tell, while the driver is in charge."""
    if not can_be_judged(state):
        return
    speed, acceleration = state[SCENE_SPEED], behaviour[ACCELERATION]
    if acceleration != UNKNOWN:
        excess = acceleration - behaviour[HARSH_LIMITS + HARSH_ACCELERATION]
        follow_spell(behaviour, HARSH_ACCELERATION, excess, PEDAL_TICKS)
        excess = -acceleration - behaviour[HARSH_LIMITS + HARSH_BRAKING]
        follow_spell(behaviour, HARSH_BRAKING, excess, PEDAL_TICKS)
    if state[SCENE_LATERAL_ACCELERATION] != UNKNOWN:
        lateral = behaviour[LATERAL] if speed >= CORNERING_SPEED else 0
        excess = lateral - behaviour[HARSH_LIMITS + HARSH_CORNERING]
        follow_spell(behaviour, HARSH_CORNERING, excess, CORNERING_TICKS)
    if state[SCENE_LEAD] != UNKNOWN:
        limit = behaviour[HARSH_LIMITS + HARSH_FOLLOWING]
        excess = limit - headway_ms(state) if speed >= CLOSE_FOLLOWING_SPEED else -limit
        follow_spell(behaviour, HARSH_FOLLOWING, excess, FOLLOWING_TICKS)
