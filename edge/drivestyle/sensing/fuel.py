"""Fuel rate or power, worked out from what the vehicle reports in its place."""

from ..arithmetic.port import Ints
from .layout import (
    AGE_MS,
    AIR_FLOW,
    BATTERY_CURRENT,
    BURNS_PETROL,
    CURRENT,
    HEARD,
    LIMIT_MS,
    PERIOD_MS,
    PETROL,
    SOURCE,
    VALUE,
    VOLTAGE,
)
from .meter import offer_rate
from .sampled import UNKNOWN
from .signals import FIRST_WAIT_MS, MAX_SOURCES, RANK_SHIFT, SENDER_MASK

# As sources of the fuel signal, these rank below any that the profile lists.
BATTERY_SOURCE = MAX_SOURCES << RANK_SHIFT
AIR_FLOW_SOURCE = MAX_SOURCES + 1 << RANK_SHIFT


def _is_recent(state: Ints, signal: int) -> bool:
    """Whether its latest reading can go with one of this tick, even if it has had only one so far."""
    if state[signal + HEARD] or state[signal + CURRENT] != UNKNOWN:
        return True
    has_one_reading = state[signal + LIMIT_MS] > 0 and state[signal + PERIOD_MS] == 0
    return has_one_reading and state[signal + AGE_MS] < FIRST_WAIT_MS


def _burns_petrol(table: Ints, state: Ints, air_signal: int) -> bool:
    """By the profile, or else by the bus.

    Controllers that know nothing of the engine answer "spark ignition" by default. Their addresses come after
    that of the engine's, which is the one that measures the air.
    """
    if table[BURNS_PETROL] != UNKNOWN:
        return table[BURNS_PETROL] == 1
    from_engine = state[PETROL + SOURCE] & SENDER_MASK <= state[air_signal + SOURCE] & SENDER_MASK
    return from_engine and state[PETROL + VALUE] == 1


def work_out_fuel(table: Ints, state: Ints) -> None:
    """Once a tick, so that the order of readings within a row or a frame does not matter."""
    if state[BATTERY_CURRENT + HEARD] and _is_recent(state, VOLTAGE):
        offer_rate(state, state[BATTERY_CURRENT + VALUE] * state[VOLTAGE + VALUE] // 100, BATTERY_SOURCE)
    if state[AIR_FLOW + HEARD] and _burns_petrol(table, state, AIR_FLOW):
        offer_rate(state, state[AIR_FLOW + VALUE], AIR_FLOW_SOURCE)
