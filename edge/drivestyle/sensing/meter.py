"""Fuel or energy that is reported in amounts or by a counter, turned into a rate."""

from ..arithmetic.port import Ints, hot, inline
from .layout import (
    AMOUNT,
    COARSE_COUNTER,
    FUEL,
    LEAST_COARSE_STEP,
    MAX_FUEL,
    METER_AGE_MS,
    METER_AMOUNT,
    METER_COUNT,
    METER_DROPOUT,
    METER_FRAME_MS,
    METER_FRAMES,
    METER_KIND,
    METER_LAST_FRAME_MS,
    METER_LATE_MS,
    METER_SOURCE,
    METERED,
    METERED_TICKS,
    OUT_OF_RANGE,
    PARTS,
    SPEED,
    TICK_MS,
    TRIP_GAP_TICKS,
)
from .record import age_ms_of, period_ms_of, stale_after_ms
from .sampled import UNKNOWN
from .signals import count_problem, offer
from .totals import add_coarse_fuel

MAX_AMOUNT = 1 << 28  # 7.4 L
LARGEST_STEP = 1000 * PARTS  # of a coarse counter: 1 L or 1 kWh
SHORTEST_METERING_MS = 50  # a shorter time tells no rate
DROPOUT_PERIODS = 2  # between two readings of speed. No more, as regular dropouts stretch that period too.


def restart_meter(state: Ints) -> None:
    state[METER_SOURCE] = state[METER_COUNT] = state[METER_LATE_MS] = state[METERED] = UNKNOWN


@inline
def _is_new(state: Ints, source: int) -> bool:
    """Whether this source is to be followed from now on, in place of a worse one or none."""
    return state[METER_SOURCE] == UNKNOWN or source < state[METER_SOURCE]


@hot
def offer_amount(state: Ints, kind: int, amount: int, source: int, late_ms: int) -> None:
    """Take what was used since the source's last reading. The best source that is heard is followed."""
    if _is_new(state, source):  # its first amount covers an unknown time
        state[METER_SOURCE] = source
        state[METER_AMOUNT] = state[METER_FRAMES] = 0
        state[METER_AGE_MS] = -late_ms
    elif state[METER_SOURCE] == source and -MAX_AMOUNT <= state[METER_AMOUNT] <= MAX_AMOUNT:
        state[METER_KIND] = kind
        state[METER_AMOUNT] += amount
        state[METER_FRAMES] += 1
        state[METER_LATE_MS] = late_ms


@hot
def counter_step(state: Ints, count: int, wraps_at: int, source: int) -> int:
    """How far a wrapping counter has moved since its last reading."""
    step = 0
    if state[METER_SOURCE] == source:
        step = (count - state[METER_COUNT]) % wraps_at
    elif not _is_new(state, source):
        return 0
    state[METER_COUNT] = count
    return step


def offer_rate(state: Ints, rate: int, source: int) -> int:
    """Offer a fuel rate that was worked out, unless it is impossible. 1 if it was taken."""
    if -MAX_FUEL <= rate <= MAX_FUEL:
        return offer(state, FUEL, rate, source)
    count_problem(state, OUT_OF_RANGE)
    return 0


def _covered_ms(state: Ints, elapsed_ms: int) -> int:
    """How much of the elapsed time the amounts account for. A lost frame takes its amount with it.

    Frames count as lost where the sender has missed its beat, and that is either rare or came with a gap in
    speed as well. 0 if there was such a gap before any beat was known.
    """
    frames = state[METER_FRAMES]
    frame_ms = elapsed_ms // frames
    if state[METER_DROPOUT]:
        beat_ms = state[METER_FRAME_MS] if state[METER_FRAME_MS] else state[METER_LAST_FRAME_MS]
        return frames * beat_ms if 2 * frame_ms > 3 * beat_ms else elapsed_ms
    if 4 * abs(frame_ms - state[METER_LAST_FRAME_MS]) < frame_ms:
        state[METER_FRAME_MS] = (frame_ms + state[METER_LAST_FRAME_MS]) // 2
    state[METER_LAST_FRAME_MS] = frame_ms
    beat_ms = state[METER_FRAME_MS]
    if beat_ms and 2 * frame_ms > 3 * beat_ms and 2 * elapsed_ms > 3 * period_ms_of(state, FUEL):
        return frames * beat_ms
    return elapsed_ms


def _offer_metered(state: Ints, amount: int, covered_ms: int) -> None:
    # amount * TICK_MS / covered_ms, rounded, in two steps that stay within 31 bits
    whole = min(max(amount // covered_ms, -MAX_FUEL), MAX_FUEL)
    rate = whole * TICK_MS + (amount % covered_ms * TICK_MS + covered_ms // 2) // covered_ms
    if offer_rate(state, rate, state[METER_SOURCE]):
        state[METERED] = amount
        state[METERED_TICKS] = (covered_ms + TICK_MS // 2) // TICK_MS


def _count_coarse(state: Ints, amount: int, ticks: int) -> None:
    """A coarse counter goes straight to the total. More than one step beyond the possible is a reset."""
    if (abs(amount) - LARGEST_STEP) // MAX_FUEL > ticks:
        count_problem(state, OUT_OF_RANGE)
        return
    add_coarse_fuel(state, amount, ticks)
    if amount > 0 and not 0 < state[LEAST_COARSE_STEP] < amount:
        state[LEAST_COARSE_STEP] = amount


def read_meter(state: Ints) -> None:
    """Once a tick: turn the amounts that have come since the last rate into a rate."""
    state[METERED] = UNKNOWN
    if state[METER_SOURCE] == UNKNOWN:
        return
    if 0 < DROPOUT_PERIODS * period_ms_of(state, SPEED) < age_ms_of(state, SPEED) + TICK_MS:
        state[METER_DROPOUT] = 1
    elapsed_ms = state[METER_AGE_MS] + state[METER_LATE_MS]
    if state[METER_FRAMES] and state[METER_LATE_MS] != UNKNOWN and elapsed_ms >= SHORTEST_METERING_MS:
        covered_ms = _covered_ms(state, elapsed_ms) if state[METER_KIND] == AMOUNT else elapsed_ms
        if state[METER_KIND] == COARSE_COUNTER:
            _count_coarse(state, state[METER_AMOUNT], (covered_ms + TICK_MS // 2) // TICK_MS)
        elif covered_ms:
            _offer_metered(state, state[METER_AMOUNT], covered_ms)
        state[METER_AMOUNT] = state[METER_FRAMES] = state[METER_DROPOUT] = 0
        state[METER_AGE_MS] = -state[METER_LATE_MS]
    state[METER_LATE_MS] = UNKNOWN
    state[METER_AGE_MS] += TICK_MS
    has_period = period_ms_of(state, FUEL) > 0 and state[METER_KIND] != COARSE_COUNTER
    patience_ms = stale_after_ms(state, FUEL) if has_period else TRIP_GAP_TICKS * TICK_MS
    if state[METER_AGE_MS] > patience_ms:  # a silent meter starts anew, and any other may take its place
        state[METER_SOURCE] = state[METER_COUNT] = UNKNOWN
