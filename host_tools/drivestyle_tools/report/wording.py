"""Numbers and names as the report prints them. What is unknown is a dash, never 0."""

from collections.abc import Callable
from typing import Any

UNKNOWN = "\N{EN DASH}"


def number(value: float | None, decimals: int = 1) -> str:
    return UNKNOWN if value is None else f"{value:z,.{decimals}f}"


def percent(share: float | None) -> str:
    return UNKNOWN if share is None else f"{share:z.0%}"


def clock(seconds: float | None) -> str:
    if seconds is None:
        return UNKNOWN
    minutes, second = divmod(round(seconds), 60)
    return f"{minutes // 60}:{minutes % 60:02}:{second:02}"


def span(seconds: float | None) -> list[tuple[str, str]]:
    """A length of time as at most two amounts, each with its unit."""
    if seconds is None:
        return [(UNKNOWN, "")]
    minutes, second = divmod(round(seconds), 60)
    if minutes >= 60:
        return [(str(minutes // 60), "h"), (str(minutes % 60), "min")]
    return [(str(minutes), "min"), (str(second), "s")] if minutes else [(str(second), "s")]


def date(started: str | None) -> str:
    """An ISO date and time to the minute, with UTC named."""
    if not started:
        return UNKNOWN
    return started[:16].replace("T", " ") + (" UTC" if started.endswith(("Z", "+00:00")) else "")


FILTERS: dict[str, Callable[..., Any]] = {f.__name__: f for f in (number, percent, clock, span, date)}
