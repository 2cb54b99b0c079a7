"""Readings that were decoded elsewhere, such as the cells of a table."""

from ..arithmetic.port import Ints
from .layout import BUS_HEARD
from .meter import COUNTER, PLAIN, offer_amount
from .sampled import UNKNOWN
from .signals import count_problem, offer


def on_reading(table: Ints, state: Ints, kind: int, signal: int, value: int, late_ms: int) -> None:
    """`value` is in the core's unit. UNKNOWN is no reading, and UNKNOWN less a counter counts a problem."""
    if value < UNKNOWN:
        count_problem(state, UNKNOWN - value)
    elif value > UNKNOWN:
        state[BUS_HEARD] = 1
        if kind == PLAIN:
            offer(state, signal, value, 0)
        else:  # like the step of a counter, an amount covers all the time since the last row
            offer_amount(state, COUNTER, value, 0, late_ms)
