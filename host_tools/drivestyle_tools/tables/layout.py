"""What to look for in a signal table, and how tables are commonly written."""

import tomllib
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

DECIMAL_MARKS = (".", ",")
DATE_ORDERS = ("dmy", "mdy", "ymd")
TRIP_COLUMNS: dict[str, tuple[str, ...]] = {
    "vehicle_id": ("vehicle_id", "VehId", "vehicle", "vehicle_name"),  # no result may hold the VIN
    "driver": ("driver", "driver_id", "driver_name"),
    "trip": ("trip", "trip_id"),
}


@dataclass(frozen=True)
class Layout:
    columns: dict[str, tuple[str, ...]]  # quantity: the headers it may stand under, best first
    optional: frozenset[str] = frozenset()  # quantities whose column may be absent
    words: dict[str, dict[str, float]] = field(default_factory=dict)  # quantity: cell text to number
    suffixes: dict[str, str] = field(default_factory=dict)  # quantity: the unit that its cells may end in
    time: tuple[str, ...] = ("time_s",)
    time_unit_s: float = 1.0  # of times that are plain numbers
    rate_hz: float | None = None  # in place of a time column
    trip_columns: dict[str, tuple[str, ...]] = field(default_factory=TRIP_COLUMNS.copy)
    # The user's answers, for files that leave these open.
    decimal: str | None = None
    date_order: str | None = None


@cache
def conventions() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name("conventions.toml").read_text("utf-8"))
