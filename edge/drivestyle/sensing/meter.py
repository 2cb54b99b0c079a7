"""Fuel or energy that is reported in amounts or by a counter, turned into a rate."""

from ..arithmetic.port import Ints, hot
from .layout import (
    AMOUNT,
    FUEL,
    MAX_FUEL,
    METER_AGE_MS,
    METER_AMOUNT,
    METER_COUNT,
    METER_FRAME_MS,
    METER_FRAMES,
    METER_KIND,
    METER_LAST_FRAME_MS,
    METER_LATE_MS,
    METER_SOURCE,
    METERED,
    METERED_TICKS,
    OUT_OF_RANGE,
    TICK_MS,
    TRIP_GAP_TICKS,
)
from .record import period_ms_of, stale_after_ms
from .sampled import UNKNOWN
from .signals import count_problem, offer

MAX_AMOUNT = 1 << 28  # 7.4 L
SHORTEST_METERING_MS = 50  # a shorter time tells no rate


def restart_meter(state: Ints) -> None:
    state[METER_SOURCE] = state[METER_COUNT] = state[METER_LATE_MS] = state[METERED] = UNKNOWN


@hot
def offer_amount(state: Ints, kind: int, amount: int, source: int, late_ms: int) -> None:
    """Take what was used since the source's last reading. The first source that is heard is followed."""
    if state[METER_SOURCE] == UNKNOWN:  # the first amount covers an unknown time
        state[METER_SOURCE] = source
        state[METER_KIND] = kind
        state[METER_AMOUNT] = state[METER_FRAMES] = 0
        state[METER_AGE_MS] = -late_ms
    elif state[METER_SOURCE] == source and -MAX_AMOUNT <= state[METER_AMOUNT] <= MAX_AMOUNT:
        state[METER_AMOUNT] += amount
        state[METER_FRAMES] += 1
        state[METER_LATE_MS] = late_ms


@hot
def counter_step(state: Ints, count: int, wraps_at: int, source: int) -> int:
    """How far a wrapping counter has moved since its last reading."""
    step = 0
    if state[METER_SOURCE] == source:
        step = (count - state[METER_COUNT]) % wraps_at
    elif state[METER_SOURCE] != UNKNOWN:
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

    Frames count as lost only where the sender has kept a regular beat, and then missed it.
    """
    frames = state[METER_FRAMES]
    frame_ms = elapsed_ms // frames
    if 4 * abs(frame_ms - state[METER_LAST_FRAME_MS]) < frame_ms:
        state[METER_FRAME_MS] = (frame_ms + state[METER_LAST_FRAME_MS]) // 2
    state[METER_LAST_FRAME_MS] = frame_ms
    beat_ms = state[METER_FRAME_MS]
    if beat_ms and 2 * frame_ms > 3 * beat_ms and 2 * elapsed_ms > 3 * period_ms_of(state, FUEL):
        return frames * beat_ms
    return elapsed_ms


def read_meter(state: Ints) -> None:
    """Once a tick: turn the amounts that have come since the last rate into a rate."""
    state[METERED] = UNKNOWN
    if state[METER_SOURCE] == UNKNOWN:
        return
    amount, elapsed_ms = state[METER_AMOUNT], state[METER_AGE_MS] + state[METER_LATE_MS]
    if state[METER_FRAMES] and elapsed_ms >= SHORTEST_METERING_MS and state[METER_LATE_MS] != UNKNOWN:
        if state[METER_KIND] == AMOUNT:
            elapsed_ms = _covered_ms(state, elapsed_ms)
        # amount * TICK_MS / elapsed_ms, rounded, in two steps that stay within 31 bits
        whole = min(max(amount // elapsed_ms, -MAX_FUEL), MAX_FUEL)
        rate = whole * TICK_MS + (amount % elapsed_ms * TICK_MS + elapsed_ms // 2) // elapsed_ms
        if offer_rate(state, rate, state[METER_SOURCE]):
            state[METERED] = amount
            state[METERED_TICKS] = (elapsed_ms + TICK_MS // 2) // TICK_MS
        state[METER_AMOUNT] = state[METER_FRAMES] = 0
        state[METER_AGE_MS] = -state[METER_LATE_MS]
    state[METER_LATE_MS] = UNKNOWN
    state[METER_AGE_MS] += TICK_MS
    patience_ms = stale_after_ms(state, FUEL) if period_ms_of(state, FUEL) else TRIP_GAP_TICKS * TICK_MS
    if state[METER_AGE_MS] > patience_ms:  # a silent meter starts anew, and any other may take its place
        state[METER_SOURCE] = state[METER_COUNT] = UNKNOWN
