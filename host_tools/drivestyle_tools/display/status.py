"""The current status: written by whatever hears the vehicle, read by the server."""

import time
from collections.abc import Mapping, Sequence
from typing import Any

from .tones import tones

# Long enough for data that comes once a second, short enough to say "no data" within two.
FRESH_S = 1.6
STANDING_KPH = 1.0
PARKED_AFTER_S = 5.0
TRIP_FIELDS = (
    "duration_s",
    "distance_km",
    "fuel_l",
    "energy_kwh",
    "idle_s",
    "behaviour",
    "behaviour_share",
)


class Status:
    """One thread writes and another reads; an update replaces the whole dictionary, so needs no lock."""

    def __init__(self, labels: Sequence[str]) -> None:
        self.name_labels(labels)
        self._shown: dict[str, Any] = {}
        self._heard_s = -FRESH_S
        self._moved_s: float | None = None

    def name_labels(self, labels: Sequence[str]) -> None:
        self._labels = [{"name": name, "tone": tone} for name, tone in tones(labels).items()]

    def heard(self) -> None:
        """Note that the vehicle is still talking. Rows alone do not show it: they go on when it is quiet."""
        self._heard_s = time.monotonic()

    def show(self, row: Mapping[str, Any], trip: Mapping[str, Any]) -> None:
        """Take a row, with None for what is unknown, and the summary of the trip so far."""
        trip_so_far = {name: trip[name] for name in TRIP_FIELDS if name in trip}
        self._shown = {**row, "state": self._state(row), "trip_so_far": trip_so_far}

    def blank(self) -> None:
        """No data, until the next row."""
        self._shown = {**dict.fromkeys(self._shown), "state": "no_data"}

    def current(self) -> dict[str, Any]:
        """What `GET /status` answers. Once the data is stale, no reading or verdict is left in it."""
        shown = self._shown
        fresh_for_s = self._heard_s + FRESH_S - time.monotonic()
        if fresh_for_s <= 0 or not shown:
            shown, fresh_for_s = {**dict.fromkeys(shown), "state": "no_data"}, 0
        return {**shown, "fresh_for_s": round(fresh_for_s, 3), "labels": self._labels}

    def _state(self, row: Mapping[str, Any]) -> str:
        if row["speed_kph"] is None:
            return "unknown"
        if abs(row["speed_kph"]) >= STANDING_KPH:
            self._moved_s = row["time_s"]
        just_stopped = self._moved_s is not None and 0 <= row["time_s"] - self._moved_s < PARKED_AFTER_S
        return "moving" if just_stopped else "parked"
