"""Fuel rate from whatever the vehicle reports in its place: amounts, air flow, or battery current."""

from ..arithmetic.port import Ints, hot
from .layout import (
    BURNS_PETROL,
    CURRENT,
    FUEL,
    LIMIT_MS,
    MAX_FUEL,
    METER_AGE_MS,
    METER_AMOUNT,
    METER_COUNT,
    METER_HEARD,
    METER_LATE_MS,
    METER_SOURCE,
    METERED,
    OUT_OF_RANGE,
    PERIOD_MS,
    PETROL,
    TICK_MS,
    TRIP_FUEL_ESTIMATED,
    TRIP_GAP_TICKS,
    VALUE,
    VOLTAGE,
)
from .sampled import UNKNOWN
from .signals import count_problem, offer

# What a reading is. The first is simply its signal's value; the last two belong to `radar`.
PLAIN, AMOUNT, COUNTER, AIR_FLOW, BATTERY_CURRENT, OBJECT_DISTANCE, OBJECT_SIDE = range(7)

MAX_AMOUNT = 1 << 28  # 7.4 L
SHORTEST_METERING_MS = 50


@hot
def offer_fuel(table: Ints, state: Ints, kind: int, value: int, source: int, late_ms: int) -> None:
    if kind == AIR_FLOW:  # already scaled to the petrol that this much air burns
        petrol = state[PETROL + VALUE] if table[BURNS_PETROL] == UNKNOWN else table[BURNS_PETROL]
        if petrol and offer(state, FUEL, value, source):
            state[TRIP_FUEL_ESTIMATED] = 1
    elif kind == BATTERY_CURRENT:  # 0.1 A
        if state[VOLTAGE + CURRENT] != UNKNOWN:
            _offer_rate(state, value * state[VOLTAGE + VALUE] // 100, source)
    elif state[METER_SOURCE] == UNKNOWN:  # the first amount covers an unknown time
        state[METER_SOURCE] = source
        state[METER_AMOUNT] = 0
        state[METER_AGE_MS] = -late_ms
    elif state[METER_SOURCE] == source and -MAX_AMOUNT <= state[METER_AMOUNT] <= MAX_AMOUNT:
        state[METER_AMOUNT] += value
        state[METER_HEARD] = 1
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


@hot
def _offer_rate(state: Ints, rate: int, source: int) -> int:
    if -MAX_FUEL <= rate <= MAX_FUEL:
        return offer(state, FUEL, rate, source)
    count_problem(state, OUT_OF_RANGE)
    return 0


def read_meter(state: Ints) -> None:
    """Once a tick: turn the amounts that have come since the last rate into a rate."""
    state[METERED] = UNKNOWN
    if state[METER_SOURCE] == UNKNOWN:
        return
    amount, elapsed_ms = state[METER_AMOUNT], state[METER_AGE_MS] + state[METER_LATE_MS]
    if state[METER_HEARD] and elapsed_ms >= SHORTEST_METERING_MS:
        whole = min(max(amount // elapsed_ms, -MAX_FUEL), MAX_FUEL)
        rate = whole * TICK_MS + (amount % elapsed_ms * TICK_MS + elapsed_ms // 2) // elapsed_ms
        if _offer_rate(state, rate, state[METER_SOURCE]):
            state[METERED] = amount
        state[METER_AMOUNT] = 0
        state[METER_AGE_MS] = -state[METER_LATE_MS]
    state[METER_HEARD] = 0
    state[METER_AGE_MS] += TICK_MS
    if state[METER_AGE_MS] > (
        state[FUEL + LIMIT_MS] if state[FUEL + PERIOD_MS] else TRIP_GAP_TICKS * TICK_MS
    ):
        state[METER_SOURCE] = state[METER_COUNT] = UNKNOWN
