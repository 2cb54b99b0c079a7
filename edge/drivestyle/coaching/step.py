"""The coach's second."""

from ..arithmetic.port import Ints
from ..sensing.layout import ENGINE_SPEED, SAMPLE_ENGINE_SPEED, SPEED
from ..sensing.record import age_ms_of, period_ms_of
from ..sensing.sampled import SAMPLE_FUEL, SCENE_SPEED, UNKNOWN
from ..sensing.totals import is_idling
from .causes import limit_sums, share_out
from .fuel_model import LEARNT_BLOCKS, estimate_fuel, learn_vehicle
from .hints import update_hint, watch_lead
from .layout import (
    ECONOMY,
    ESTIMATE_PARTS,
    FOLLOWS,
    FUEL_TERM,
    FUEL_UNIT,
    HAS_ENGINE,
    HINT,
    JUMPS,
    MOTION_TERMS,
    NO_HINT,
    OF_MOTION,
    STOOD_S,
    SUMS_END,
    TERM_SUMS,
    TRIP_AVOIDABLE,
    TRIP_ESTIMATE,
    TRIP_JUDGED_S,
    TRIP_MEASURED_S,
    TURN,
    USED,
)
from .motion import HELD_JUMPS, follow_speed, set_terms
from .symbols import blocks_learnt, term
from .waste import GOOD_IDLE_S, weigh_waste

FRESH_MS = 3000  # older readings say nothing about this moment
USABLE_MS = 12_000  # older readings of speed miss whole stops
RENEWAL_S = 4  # between renewals of the shares, which are the dearest part for a board


def restart_coach(coach: Ints) -> None:
    """Forget the trip, and keep what was learnt."""
    for at in range(SUMS_END):
        coach[at] = UNKNOWN if at <= TRIP_ESTIMATE else 0
    coach[HINT] = NO_HINT
    if coach[blocks_learnt(OF_MOTION)] >= LEARNT_BLOCKS:
        coach[TRIP_ESTIMATE] = 0


def _age_ms(state: Ints, signal: int) -> int:
    """How old the signal's reading is, or gets before the next. Too old, until that is known."""
    period_ms = period_ms_of(state, signal)
    return max(age_ms_of(state, signal), period_ms) if period_ms else USABLE_MS + 1


def _stand_in_for_fuel(coach: Ints, rpm: int) -> None:
    """For a second without a fuel reading."""
    estimate = estimate_fuel(coach, rpm)
    coach[term(FUEL_TERM)] = estimate // coach[FUEL_UNIT]
    if coach[TRIP_ESTIMATE] != UNKNOWN:
        parts = coach[ESTIMATE_PARTS] + estimate
        coach[TRIP_ESTIMATE] = max(coach[TRIP_ESTIMATE] + parts // 3600, UNKNOWN + 1)
        coach[ESTIMATE_PARTS] = parts % 3600


def _add_to_trip(coach: Ints, rpm: int, fuel: int) -> None:
    if fuel == UNKNOWN:
        _stand_in_for_fuel(coach, rpm)
    else:
        coach[TRIP_MEASURED_S] += 1
    coach[TRIP_JUDGED_S] += 1
    coach[USED] += coach[term(FUEL_TERM)]
    for i in range(MOTION_TERMS):
        coach[TERM_SUMS + i] += coach[term(i)]


def coach_step(state: Ints, coach: Ints, at_work: int) -> None:
    """Call after each sample. `at_work` is 1 while the vehicle stands for a power take-off or a charger."""
    speed, fuel = state[SCENE_SPEED], state[SAMPLE_FUEL]
    rpm = state[SAMPLE_ENGINE_SPEED] if coach[HAS_ENGINE] else UNKNOWN
    age_ms = _age_ms(state, SPEED)
    can_judge, idling = False, 0
    if speed == UNKNOWN or age_ms > USABLE_MS or at_work:
        coach[FOLLOWS] = 0
        coach[USED] += max(fuel, 0) // coach[FUEL_UNIT]
        if at_work or period_ms_of(state, SPEED) > USABLE_MS:  # an estimate would miss this part of the trip
            coach[TRIP_ESTIMATE] = UNKNOWN
    else:
        follow_speed(coach, speed)
        set_terms(coach, rpm)
        learn_vehicle(coach, rpm, fuel)
        _add_to_trip(coach, rpm, fuel)
        watch_lead(state, coach)
        idling = is_idling(state)
        fresh = age_ms <= FRESH_MS
        weigh_waste(
            state, coach, rpm if fresh and _age_ms(state, ENGINE_SPEED) <= FRESH_MS else UNKNOWN, idling
        )
        may_be_idling = coach[STOOD_S] > GOOD_IDLE_S and rpm == UNKNOWN and fuel == UNKNOWN
        can_judge = fresh and coach[JUMPS] < HELD_JUMPS and not may_be_idling
    coach[TURN] = (coach[TURN] + 1) % RENEWAL_S
    if coach[TRIP_JUDGED_S] and (coach[TURN] == 0 or coach[TRIP_AVOIDABLE] == UNKNOWN):
        share_out(coach)
    elif coach[TURN] == 1:
        limit_sums(coach)
    if not can_judge:
        coach[ECONOMY] = UNKNOWN
    update_hint(state, coach, can_judge, idling)
