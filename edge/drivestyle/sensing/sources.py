"""Choose between several sources of one signal.

A source is a number: the rank of its binding in the profile, then the address of the controller that sent it.
A lower number is a better source.
"""

from ..arithmetic.port import Ints, inline
from .layout import (
    DOUBTED_SPEED,
    ENGINE_SPEED,
    FUEL,
    LIMIT_MS,
    MAX_READINGS,
    PETROL,
    POWER_TAKE_OFF,
    ROOM,
    SPEED,
    SPEED_JUMPED,
    SUM,
)
from .record import (
    age_ms_of,
    changes_of,
    ever_heard,
    just_heard,
    last_reading,
    period_ms_of,
    source_of,
    stale_after_ms,
)

RANK_SHIFT = 8
SENDER_MASK = 0xFF
MAX_SOURCES = 8  # that a profile lists for one signal

# Sources that the core works out. The radar is better than any distance that the bus states, and a fuel rate
# that the vehicle states is better than one from something else.
RADAR_SOURCE = -1
BATTERY_SOURCE = MAX_SOURCES << RANK_SHIFT
AIR_FLOW_SOURCE = MAX_SOURCES + 1 << RANK_SHIFT  # this and any worse source give only an estimate
MANIFOLD_SOURCE = MAX_SOURCES + 2 << RANK_SHIFT

FIRST_WAIT_MS = 15_000  # for a source's second reading, while its period is not yet known
LIVELY_CHANGES = 10  # a signal that has changed less often may be a constant
SURELY_MOVING = 300  # 3 km/h; sound senders differ in the least speed that they show
NO_SPEED = 25_000  # from 250 km/h up, a sender means that it has no speed to tell


@inline
def rank_of(source: int) -> int:
    return source >> RANK_SHIFT


@inline
def sender_of(source: int) -> int:
    return source & SENDER_MASK


def takes_over(state: Ints, signal: int, value: int, source: int) -> int:
    """1 if `value`, which comes from another source than the signal's present one, is to be taken.

    A better source takes over at once, and a worse one when the better has gone stale. But some controllers
    say 0 for what they do not measure: such a source never wins over one that has shown something else.
    """
    if not (ever_heard(state, signal) or just_heard(state, signal)):
        return 1
    is_better = source < source_of(state, signal)
    same_rank = rank_of(source) == rank_of(source_of(state, signal))
    if signal == PETROL:  # it never goes stale, and its empty answer is "yes"
        if same_rank and value != last_reading(state, PETROL):
            return 0 if value else 1
        return 1 if is_better else 0

    is_motion = signal == SPEED or signal == FUEL or signal == ENGINE_SPEED  # compared across messages too
    if is_motion or (same_rank and signal != POWER_TAKE_OFF):
        if value == 0:
            if last_reading(state, signal) or changes_of(state, signal):
                return 0
        elif _is_idle(state, signal) and (signal != SPEED or SURELY_MOVING <= value < NO_SPEED):
            _forget_zeros(state, signal, value)
            return 1

    patience_ms = stale_after_ms(state, signal)
    if ever_heard(state, signal) and period_ms_of(state, signal) == 0:
        patience_ms = FIRST_WAIT_MS
    if is_better:
        _restart_period(state, signal)
        return 1
    return 0 if just_heard(state, signal) or age_ms_of(state, signal) < patience_ms else 1


def _is_idle(state: Ints, signal: int) -> bool:
    """Whether the present source says 0, and has hardly varied or else has dropped to it in one leap."""
    has_failed = signal == SPEED and state[SPEED_JUMPED] == 1
    return last_reading(state, signal) == 0 and (changes_of(state, signal) < LIVELY_CHANGES or has_failed)


def _forget_zeros(state: Ints, signal: int, value: int) -> None:
    """Keep an idle sender's zeros out of this second's mean, and let the step to `value` be no spike."""
    if state[signal + ROOM]:
        state[signal + SUM], state[signal + ROOM] = 0, MAX_READINGS
    if signal == SPEED:
        state[DOUBTED_SPEED] = value
    _restart_period(state, signal)


def _restart_period(state: Ints, signal: int) -> None:
    """The time between two sources' first readings is no period."""
    if period_ms_of(state, signal) == 0:
        state[signal + LIMIT_MS] = 0
