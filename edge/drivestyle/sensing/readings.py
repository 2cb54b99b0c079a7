"""Readings that were decoded elsewhere, such as the cells of a table."""

from ..arithmetic.port import Ints
from .layout import AMOUNT, BUS_HEARD, COUNTER, PLAIN
from .meter import offer_amount
from .sampled import UNKNOWN
from .signals import count_problem, fault_in, offer


def on_reading(table: Ints, state: Ints, kind: int, signal: int, value: int, late_ms: int) -> None:
    """Take a reading in the core's unit, `late_ms` after the last tick. `kind` is one of those in `layout`.

    A `value` of UNKNOWN is no reading, and one made by `faulty` counts its problem.
    """
    if value < UNKNOWN:
        count_problem(state, fault_in(value))
    elif value > UNKNOWN:
        state[BUS_HEARD] = 1
        if kind == PLAIN:
            offer(state, signal, value, 0)
        else:  # like the step of a counter, an amount covers all the time since the last row
            offer_amount(state, COUNTER if kind == AMOUNT else kind, value, 0, late_ms)
