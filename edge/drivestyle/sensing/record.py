"""Read a signal's record. Each function takes the `state` buffer and a signal of `layout`, such as SPEED."""

from ..arithmetic.port import Ints, inline
from .layout import (
    AGE_MS,
    CHANGES,
    CURRENT,
    HEARD,
    INTERVAL_TICKS,
    KNOWN_TICKS,
    LIMIT_MS,
    PERIOD_MS,
    PREVIOUS,
    SOURCE,
    SPAN_TICKS,
    VALUE,
)


@inline
def trusted(state: Ints, signal: int) -> int:
    """Its value as of the last tick; UNKNOWN if it is absent, stale or stuck. Most code wants this one."""
    return state[signal + CURRENT]


@inline
def last_reading(state: Ints, signal: int) -> int:
    """Its latest reading, however old; 0 before the first."""
    return state[signal + VALUE]


@inline
def reading_before(state: Ints, signal: int) -> int:
    """What `last_reading` was when the previous tick ended."""
    return state[signal + PREVIOUS]


@inline
def just_heard(state: Ints, signal: int) -> int:
    """1 if a reading has come since the previous tick."""
    return state[signal + HEARD]


@inline
def ever_heard(state: Ints, signal: int) -> bool:
    """Whether a reading came before an earlier tick of this trip."""
    return state[signal + LIMIT_MS] != 0


@inline
def age_ms_of(state: Ints, signal: int) -> int:
    """The time from the tick of its latest reading to the last tick."""
    return state[signal + AGE_MS]


@inline
def period_ms_of(state: Ints, signal: int) -> int:
    """The usual time between its recent readings; 0 until there have been two."""
    return state[signal + PERIOD_MS]


@inline
def stale_after_ms(state: Ints, signal: int) -> int:
    """The age at which its reading is no longer trusted."""
    return state[signal + LIMIT_MS]


@inline
def source_of(state: Ints, signal: int) -> int:
    """Where its latest reading came from, as `sources` numbers them."""
    return state[signal + SOURCE]


@inline
def changes_of(state: Ints, signal: int) -> int:
    """In how many ticks of this trip its value has changed."""
    return state[signal + CHANGES]


@inline
def known_ticks_of(state: Ints, signal: int) -> int:
    """For how many ticks of this trip it has been trusted."""
    return state[signal + KNOWN_TICKS]


@inline
def interval_ticks_of(state: Ints, signal: int) -> int:
    """For how many ticks of this trip its readings have come without a gap, trusted or not."""
    return state[signal + INTERVAL_TICKS]


@inline
def joined_ticks(state: Ints, signal: int) -> int:
    """The ticks between this tick's reading and the one before. 0 without a reading, or after a long gap."""
    return state[signal + SPAN_TICKS]
