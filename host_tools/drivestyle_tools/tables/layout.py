"""What to look for in a signal table."""

from dataclasses import dataclass, field

DECIMAL_MARKS = (".", ",")
DATE_ORDERS = ("dmy", "mdy", "ymd")


@dataclass(frozen=True)
class Layout:
    columns: dict[str, tuple[str, ...]]  # quantity: the headers it may stand under, best first
    optional: frozenset[str] = frozenset()  # quantities whose column may be absent
    words: dict[str, dict[str, float]] = field(default_factory=dict)  # quantity: cell text to number
    time: tuple[str, ...] = ("time_s",)
    time_unit_s: float = 1.0  # of times that are plain numbers
    rate_hz: float | None = None  # in place of a time column
    # The user's answers, for files that leave these open.
    decimal: str | None = None
    date_order: str | None = None
