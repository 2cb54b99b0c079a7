"""What a column's header says that it holds, by the names in `apps.toml` and in our own signal table."""

import re
import tomllib
import unicodedata
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from ..tables.header import Column, Header, key
from .quantities import QUANTITIES, quantity_of
from .vehicle import load_vehicle

OWN_NAME = -1  # the rank of a name of the signal table
_BRACKETS = re.compile(r"[\[(]([^\[\]()]*)[\])]\s*(\*\w+)?$")  # as in "Speed (mph) *OBD"
_MODULE = re.compile(r"^(\[[^\]]+\] ?|\d{3}_|(\w+(::|\.))+(?=[A-Z]))")  # as in "[BMS] Battery current"
_WORD_END = re.compile(r"(?: in)?[ _,./-]+|(?<=[a-z])(?=[A-Z])")
_LONGEST_NAME = 120


@dataclass(frozen=True)
class Candidate:
    """A column that is named like a quantity, the time or an odometer."""

    column: Column
    quantity: str
    rank: int  # the lower, the better its name
    unit: str
    has_unit: bool  # whether `unit` is known for the quantity, or none is needed
    keys: Mapping[str, Any] = field(default_factory=dict, hash=False)  # for the profile, beside the unit

    def source(self) -> dict[str, Any]:
        """As a profile's [signals] section gives it."""
        return {"signal": self.column.name, **({"unit": self.unit} if self.unit else {}), **self.keys}


@cache
def known() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name("apps.toml").read_text("utf-8"))


def app_of(header: Header) -> str | None:
    titles = {column.title for column in header.columns}
    return next((name for name, app in known()["apps"].items() if titles.issuperset(app["marks"])), None)


def candidates(header: Header) -> list[Candidate]:
    """The best names first."""
    app = known()["apps"].get(app_of(header), {})
    found = [
        replace(candidate, column=column)
        for column in header.columns
        if column.title not in app.get("ignore", ()) and len(column.title) <= _LONGEST_NAME
        if (candidate := _meaning(column.title, column.unit or app.get("units", {}).get(column.title, "")))
    ]
    return sorted(found, key=lambda candidate: candidate.rank)


@cache
def _own_names() -> dict[str, tuple[str, str]]:
    bindings = [each for name in ("table", "table-electric") for each in load_vehicle(name).profile.bindings]
    return {key(each.signal): (each.name, each.unit or "") for each in bindings} | {"times": ("time", "s")}


@cache
def _patterns() -> list[tuple[str, int, re.Pattern[str], dict[str, Any]]]:
    """The time's come last, since the loosest of them fits many other names."""
    lists = {name: entries for name, entries in known().items() if isinstance(entries, list)}
    return [
        (quantity, rank, re.compile(entry["name"], re.VERBOSE), entry)
        for quantity in sorted(lists, key="time".__eq__)
        for rank, entry in enumerate(lists[quantity])
    ]


@lru_cache(4096)
def _meaning(title: str, unit: str) -> Candidate | None:
    column = Column(title, 0)
    if own := _own_names().get(key(title)):
        return Candidate(column, own[0], OWN_NAME, own[1], True)
    found = []
    for name, stated, is_surely_unit in _names_and_units(unicodedata.normalize("NFKC", title), unit):
        for quantity, rank, pattern, entry in _patterns():
            if pattern.fullmatch(key(name)):
                keys = {each: value for each, value in entry.items() if each not in ("name", "unit")}
                usable = _usable_unit(quantity, stated or entry.get("unit", ""), keys.get("kind", "rate"))
                if usable is not None or is_surely_unit:
                    taken = stated if usable is None else usable
                    found.append(Candidate(column, quantity, rank, taken, usable is not None, keys))
    return min(found, key=lambda each: (not each.has_unit, each.rank), default=None)


def _names_and_units(title: str, unit: str) -> Iterator[tuple[str, str, bool]]:
    """Each way to take a header as a name and a unit, and whether that is sure to be a unit."""
    title = _MODULE.sub("", title)
    yield title, unit, True
    if brackets := _BRACKETS.search(title):
        yield title[: brackets.start()], brackets[1].strip() or unit, True
    else:
        for end in _WORD_END.finditer(title):
            yield title[: end.start()], re.sub("_(per_)?", "/", title[end.end() :]), False


def _usable_unit(quantity: str, unit: str, kind: str) -> str | None:
    if quantity == "time":
        units = known()["time_units"].items()
        return next((name for name, pattern in units if re.fullmatch(pattern, key(unit), re.VERBOSE)), None)
    if quantity == "odometer":
        return unit.lower() if unit.lower() in known()["distance_units_km"] else None
    if not QUANTITIES[quantity].units:
        return None if unit.strip("-") else ""
    return unit if quantity_of(quantity, kind, None, 1).factor(unit) else None
