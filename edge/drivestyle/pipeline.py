"""The whole estimator. Call `begin_trip`, then `on_frame` for each frame and `tick` every 100 ms.

`table` and `lexicon` are only read. `Estimator` holds the buffers and makes these calls for its user.
"""

from .arithmetic.fixed import Reals
from .arithmetic.port import Bytes, Ints, hot
from .behaviour.verdicts import behaviour_tick, restart_behaviour, settle_behaviour
from .coaching.step import coach_step, restart_coach
from .sensing.fuel import work_out_fuel
from .sensing.gears import restart_gears
from .sensing.layout import (
    BUS_HEARD,
    ELAPSED_TICKS,
    FUEL,
    MAX_TRIP_TICKS,
    PHASE,
    POWER_TAKE_OFF,
    QUIET_TICKS,
    TICKS_PER_SECOND,
    TRIP_END,
    TRIP_GAP_TICKS,
    TRIP_TICKS,
)
from .sensing.meter import read_meter, restart_meter
from .sensing.radar import restart_radar, scan_radar
from .sensing.record import trusted
from .sensing.sample import restart_sample, take_sample
from .sensing.sampled import UNKNOWN
from .sensing.scene import set_scene
from .sensing.signals import age_signals, close_tick, restart_signals
from .sensing.stuck import look_for_stuck_signals, restart_stuck_checks, watch_speed
from .sensing.totals import add_to_totals, is_standing
from .style.step import restart_style, style_step

# What `tick` returns, as bits.
IN_TRIP = 1
ROW_READY = 2
TRIP_OVER = 4  # read the trip's totals, then call `begin_trip`

CHARGING_W = 1000


def clear_trip(state: Ints) -> None:
    """Empty all of `state` but what is kept from trip to trip."""
    for field in range(TRIP_END):
        state[field] = 0
    restart_sample(state)
    restart_signals(state)
    restart_radar(state)
    restart_meter(state)
    restart_gears(state)
    restart_stuck_checks(state)


def begin_trip(state: Ints, style: Ints, mixture: Reals, behaviour: Ints, coach: Ints) -> None:
    """Forget all but what was learnt. The trip itself starts with the next frame."""
    clear_trip(state)
    restart_style(style, mixture)
    restart_behaviour(behaviour)
    restart_coach(coach)


def end_trip(lexicon: Bytes, behaviour: Ints) -> None:
    """For a trip that is cut short. `tick` does this itself when it returns TRIP_OVER."""
    settle_behaviour(lexicon, behaviour)


@hot
def sense(table: Ints, state: Ints) -> int:
    """The half of a tick that needs no model: up to the scene, the sample and the totals."""
    phase = state[PHASE]
    state[PHASE] = (phase + 1) % TICKS_PER_SECOND
    if state[BUS_HEARD]:
        state[QUIET_TICKS] = 0
        state[TRIP_TICKS] = state[ELAPSED_TICKS]
    elif state[ELAPSED_TICKS]:
        state[QUIET_TICKS] += 1
    else:
        return 0
    state[ELAPSED_TICKS] += 1

    read_meter(state)
    work_out_fuel(table, state)
    scan_radar(table, state)
    age_signals(table, state)
    watch_speed(state)
    add_to_totals(state)
    set_scene(state)
    close_tick(state)
    state[BUS_HEARD] = 0

    flags = IN_TRIP
    if phase == 0:
        take_sample(table, state)
        look_for_stuck_signals(state)
        flags |= ROW_READY
    if state[QUIET_TICKS] >= TRIP_GAP_TICKS or state[ELAPSED_TICKS] >= MAX_TRIP_TICKS:
        flags |= TRIP_OVER
    return flags


def is_at_work(state: Ints) -> int:
    """Standing for a power take-off or a charger, which is not a way of driving."""
    if trusted(state, POWER_TAKE_OFF) == 1 or UNKNOWN < trusted(state, FUEL) < -CHARGING_W:
        return is_standing(state)
    return 0


def tick(
    table: Ints, state: Ints, style: Ints, mixture: Reals, lexicon: Bytes, behaviour: Ints, coach: Ints
) -> int:
    flags = sense(table, state)
    if flags & IN_TRIP:
        behaviour_tick(state, lexicon, behaviour)
    if flags & ROW_READY:
        at_work = is_at_work(state)
        if at_work:
            restart_style(style, mixture)
        else:
            style_step(state, style, mixture)
        coach_step(state, coach, at_work)
    if flags & TRIP_OVER:
        end_trip(lexicon, behaviour)
    return flags
