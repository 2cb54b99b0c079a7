"""How a trip is recognised when it is added again, and whose it is."""

import hashlib
import json
from collections.abc import Mapping
from pathlib import PurePath
from typing import Any, NamedTuple

import numpy as np

# Stored hashes rest on these two, so neither may change.
SIGNALS = ("speed_kph", "fuel_lph", "power_kw", "pedal_pct", "engine_rpm", "lead_distance_m")
OPENING_ROWS = 120
LIVE = "live-"  # begins the opening of a live trip, which is random, since the trip is saved as it grows


class Identity(NamedTuple):
    """Two hashes. Neither can be turned back into the driving."""

    fingerprint: str  # of all the trip's signals: the same under any file name and any model
    opening: str  # of the log's name and the first speeds: the same when the log grows or its profile changes


class Names(NamedTuple):
    """For trips whose log does not name them."""

    driver: str | None = None
    vehicle_id: str | None = None

    def given_to(self, summary: Mapping[str, Any]) -> dict[str, Any]:
        return {**summary, **{key: summary.get(key) or name for key, name in self._asdict().items()}}


def digest(*parts: object) -> str:
    return hashlib.blake2b(json.dumps(parts).encode(), digest_size=12).hexdigest()


class Fingerprinter:
    """Takes the rows of one log in pieces of any size, and gives each of its trips an identity."""

    def __init__(self) -> None:
        self._seen: dict[str, int] = {}
        self._begin_trip()

    def add(self, rows: Mapping[str, Any]) -> None:
        speed = np.asarray(rows["speed_kph"], float)
        values = np.column_stack([np.asarray(rows.get(name, speed * np.nan), float) for name in SIGNALS])
        tenths = np.rint(10 * np.nan_to_num(values, nan=-1, posinf=-2)).astype("<i4")
        self._signals.update(tenths.tobytes())
        speeds = tenths[:, 0]
        self._first_speeds += speeds[: OPENING_ROWS - len(self._first_speeds)].tolist()
        if not self._first_moving_speeds:
            speeds = speeds[np.logical_or.accumulate(speeds > 0)]
        self._first_moving_speeds += speeds[: OPENING_ROWS - len(self._first_moving_speeds)].tolist()

    def so_far(self, summary: Mapping[str, Any]) -> Identity:
        """`summary` holds only the names that the log itself gives."""
        driver, name = summary.get("driver"), PurePath(summary["source"]).name.removesuffix(".gz")
        fingerprint = digest(self._signals.hexdigest(), driver, summary.get("vehicle_id"))
        # One standstill is like any other, so without a time of day it cannot tell which trip this is.
        distinct = max(self._first_speeds, default=0) > 0 or "T" in (summary["started"] or "")
        beginning = self._first_speeds if distinct else self._first_moving_speeds or fingerprint
        return Identity(fingerprint, digest(name, summary["trip"], beginning, driver))

    def end_trip(self, summary: Mapping[str, Any]) -> Identity:
        """Trips of one log are never taken for each other, however alike they are."""
        fingerprint, opening = self.so_far(summary)
        alike = digest(fingerprint, summary["started"])
        repeats = self._seen[alike] = self._seen.get(alike, -1) + 1
        self._begin_trip()
        return Identity(digest(fingerprint, repeats), opening)

    def _begin_trip(self) -> None:
        self._signals = hashlib.blake2b()
        self._first_speeds: list[int] = []
        self._first_moving_speeds: list[int] = []  # from the first movement on


def identity_of_totals(summary: Mapping[str, Any]) -> Identity:
    """For a trip that a unit kept, which has a number and totals but no rows."""
    fingerprint = digest(
        *(summary.get(key) for key in ("trip", "duration_s", "distance_km", "fuel_l", "energy_kwh"))
    )
    return Identity(fingerprint, fingerprint)
