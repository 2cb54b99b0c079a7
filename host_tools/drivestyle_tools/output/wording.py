"""Numbers and names as messages and the report print them. What is unknown is a dash, never 0."""

import difflib
import math
import unicodedata
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

UNKNOWN = "\N{EN DASH}"
SHORTEST_AVERAGE_KM = 0.1
# The causes of a score, of harsh events and of fuel use.
CAUSES = {
    "acceleration": "Acceleration",
    "braking": "Braking",
    "close_following": "Close following",
    "cornering": "Cornering",
    "weaving": "Weaving",
    "speed": "Speed",
    "other": "Too little seen",
    "idling": "Idling",
    "revs": "High revs",
    "needed": "Covering the distance",
}


class Supply(NamedTuple):
    """What the vehicle runs on, and how much of it a trip took."""

    name: str
    unit: str
    used: float | None
    idle: float | None
    per_100_km: float | None
    by_style: Mapping[str, float]
    by_cause: Mapping[str, float]
    avoidable: float | None
    estimated: float | None  # where `used` was not measured


def supply_of(trip: Mapping[str, Any]) -> Supply:
    name, unit = ("Energy", "kWh") if "energy_kwh" in trip else ("Fuel", "L")
    stem, ending = name.lower(), unit.lower()
    used, distance_km = trip[f"{stem}_{ending}"], trip["distance_km"]
    average = 100 * used / distance_km if used is not None and distance_km >= SHORTEST_AVERAGE_KM else None
    by_style = trip[f"{stem}_by_style_{ending}"] or {}
    by_cause = trip.get(f"{stem}_by_cause_{ending}") or {}
    avoidable, estimated = (trip.get(f"{kind}_{stem}_{ending}") for kind in ("avoidable", "estimated"))
    return Supply(
        name, unit, used, trip[f"idle_{stem}_{ending}"], average, by_style, by_cause, avoidable, estimated
    )


def number(value: float | None, decimals: int = 1) -> str:
    return UNKNOWN if value is None else f"{value:z,.{decimals}f}"


def amount(value: float | None) -> str:
    """Litres, kWh or km, with more decimals the less there is."""
    return number(value, 3 if abs(value or 0) < 1 else 2 if abs(value or 0) < 10 else 1)


def count_of(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def percent(share: float | None, decimals: int = 0) -> str:
    return UNKNOWN if share is None else f"{share:z.{decimals}%}"


def whole_percents(shares: Mapping[str, float | None], whole: int = 100) -> dict[str, int]:
    """Parts of one whole as whole numbers that add up to it. The largest remainders are rounded up."""
    known = {name: share for name, share in shares.items() if share is not None}
    total = sum(known.values())
    exact = {name: whole * share / total if total else 0 for name, share in known.items()}
    percents = {name: math.floor(value) for name, value in exact.items()}
    missing = whole - sum(percents.values()) if total else 0
    for name in sorted(exact, key=lambda name: percents[name] - exact[name])[:missing]:
        percents[name] += 1
    return percents


def is_legible(text: str) -> bool:
    """Printable, but for the zero-width joiners, which Persian and Indic words are spelt with."""
    return text.replace("\u200c", "").replace("\u200d", "").isprintable()


def tidy_name(name: str) -> str:
    """One spelling for names that look the same. One from the command line need not be valid Unicode."""
    return unicodedata.normalize("NFC", name.encode(errors="replace").decode()).strip()


def clock(seconds: float | None) -> str:
    if seconds is None:
        return UNKNOWN
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes // 60}:{minutes % 60:02}:{rest:02}" if minutes >= 60 else f"{minutes}:{rest:02}"


def span(seconds: float | None) -> list[tuple[str, str]]:
    """A length of time as at most two amounts, each with its unit."""
    if seconds is None:
        return [(UNKNOWN, "")]
    minutes, second = divmod(round(seconds), 60)
    if minutes >= 60:
        return [(str(minutes // 60), "h"), (str(minutes % 60), "min")]
    return [(str(minutes), "min"), (str(second), "s")] if minutes else [(str(second), "s")]


def date(started: str | None) -> str:
    """To the minute, and without a zone, which most logs do not name."""
    return started[:16].replace("T", " ") if started else UNKNOWN


def did_you_mean(name: str, names: Iterable[str]) -> str | None:
    spelled = {each.casefold(): each for each in names}
    near = difflib.get_close_matches(name.casefold(), spelled)
    return f"Did you mean {' or '.join(spelled[each] for each in near)}?" if near else None


def counted(problems: Mapping[str, int]) -> list[str]:
    return [f"{name.replace('_', ' ')} {count:,}" for name, count in problems.items() if count]
