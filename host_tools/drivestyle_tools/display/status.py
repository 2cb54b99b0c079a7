"""The current status: written by whatever hears the vehicle, read by the server."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from drivestyle.sensing.sampled import SLOW_MS

from ..output.wording import whole_percents
from .freshness import Freshness
from .tones import tones

STANDING_KPH = 1.0
STIRRING_KPH, STIRRING_PEDAL_PCT = 0.3, 5.0  # the first signs of pulling away
PARKED_AFTER_S = 45.0  # five in six stops in real town traffic are shorter
# A vehicle that falls silent may have stopped since its last reading, if that was slow enough.
WALKING_KPH, BRAKING_KPH_PER_S, FASTEST_STOPPING_KPH = 8.0, 4.0, 35.0
LONGEST_UNJUDGED_S = 60.0  # a source that gives no verdict in this much driving is too slow for one
TRIP_FIELDS = (
    "duration_s",
    "distance_km",
    "fuel_l",
    "energy_kwh",
    "idle_s",
    "behaviour",
    "behaviour_share",
    "behaviour_score",
    "behaviour_uncertain",
    "score_by_cause",
    "harsh_events",
    "advice",
    "avoidable_is_estimate",
)


class SpeedReading(NamedTuple):
    """The latest reading of speed, which may be newer or much older than a row's mean."""

    kph: float
    age_s: float = 0
    period_s: float = 0  # 0 if it is not known


class Status:
    """One thread writes and another reads; an update replaces a whole dictionary, so needs no lock."""

    def __init__(self, labels: Sequence[str], order: Sequence[str] = ()) -> None:
        self.name_labels(labels, order)
        self._freshness = Freshness()
        self._shown: dict[str, Any] = {}
        self._trip: dict[str, Any] | None = None  # the latest one that covered any distance
        self._may_be_over = False
        self._moved_s: float | None = None  # None while parked
        self._row_s = self._unjudged_s = 0.0

    def name_labels(self, labels: Sequence[str], order: Sequence[str] = ()) -> None:
        self._labels = [{"name": name, "tone": tone} for name, tone in tones(labels, order).items()]

    def heard(self, trusted_s: float = 0) -> None:
        """Note that the vehicle is still talking. Rows alone do not show it: they go on when it is quiet."""
        if self._may_be_over and not self._freshness.remaining_s():
            self._moved_s = None  # the trip's summary is up, and stays until the vehicle moves
        self._freshness.heard(trusted_s)

    def show(
        self, row: Mapping[str, Any], trip: Mapping[str, Any], speed: SpeedReading | None = None
    ) -> None:
        """Take a row, with None for what is unknown, and the summary of the trip so far."""
        trip_so_far = self._keep(trip)
        if row["speed_kph"] is None:
            state, too_slow = "unknown", False
            if self._may_be_over:
                self._moved_s = None
        else:
            speed = speed or SpeedReading(row["speed_kph"])
            state, too_slow = self._motion(row, speed), self._is_too_slow(row, speed)
            stopping_kph = min(WALKING_KPH + BRAKING_KPH_PER_S * speed.period_s, FASTEST_STOPPING_KPH)
            self._may_be_over = abs(speed.kph) < stopping_kph
        self._shown = {**row, "state": state, "too_slow_to_judge": too_slow, "trip_so_far": trip_so_far}

    def finish(self, trip: Mapping[str, Any]) -> None:
        """The trip has ended with this summary, which stays until the vehicle moves again."""
        self._keep(trip)
        self._may_be_over, self._moved_s = True, None
        self._shown = self._blank()

    def current(self) -> dict[str, Any]:
        """What `GET /status` answers. Once the data is stale, no reading or live verdict is left in it."""
        fresh_for_s = self._freshness.remaining_s() if self._shown else 0
        return {
            **(self._shown if fresh_for_s else self._blank()),
            "last_trip": self._trip if self._may_be_over else None,
            "fresh_for_s": round(fresh_for_s, 3),
            "labels": self._labels,
        }

    def _blank(self) -> dict[str, Any]:
        return {**dict.fromkeys(self._shown), "state": "no_data"}

    def _keep(self, trip: Mapping[str, Any]) -> dict[str, Any]:
        """The part of a trip's summary that the page shows."""
        shown = {name: trip[name] for name in TRIP_FIELDS if name in trip}
        if shares := shown.get("behaviour_share"):
            shown["behaviour_percent"] = whole_percents(shares)
        if shown.get("distance_km"):
            self._trip = shown | {"labels": self._labels}
        return shown

    def _motion(self, row: Mapping[str, Any], speed: SpeedReading) -> str:
        time_s, fastest_kph = row["time_s"], max(abs(row["speed_kph"]), abs(speed.kph))
        stirring = fastest_kph >= STIRRING_KPH or (row.get("pedal_pct") or 0) >= STIRRING_PEDAL_PCT
        if fastest_kph >= STANDING_KPH:
            self._moved_s = time_s
        elif self._moved_s is not None and not stirring:
            stood_s = time_s - speed.age_s - self._moved_s  # as far as readings have shown
            if stood_s >= PARKED_AFTER_S or time_s < self._moved_s:
                self._moved_s = None
        return "parked" if self._moved_s is None else "moving"

    def _is_too_slow(self, row: Mapping[str, Any], speed: SpeedReading) -> bool:
        """Whether waiting will bring no verdict. A board does not tell its period, so there time decides."""
        if speed.period_s:
            return speed.period_s > SLOW_MS / 1000
        step_s, self._row_s = min(max(row["time_s"] - self._row_s, 0), 1), row["time_s"]
        if row.get("behaviour"):
            self._unjudged_s = 0
        elif abs(speed.kph) >= WALKING_KPH and not row.get("cruise_active"):
            self._unjudged_s += step_s
        return self._unjudged_s > LONGEST_UNJUDGED_S
