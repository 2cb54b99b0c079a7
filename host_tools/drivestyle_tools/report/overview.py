"""The figures of the report's table of trips: one line for each trip, and their totals."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from ..model.behaviour_score import combined_score
from ..output.wording import SHORTEST_AVERAGE_KM

Summary = Mapping[str, Any]
SUMMED = ("duration_s", "distance_km", "fuel_l", "energy_kwh", "idle_s", "harsh_events")
RATES = {"fuel_per_100km": "fuel_l", "energy_per_100km": "energy_kwh"}


def overview(trips: Sequence[Summary]) -> dict[str, Any]:
    """A total leaves out the trips that do not know its amount, and so does the distance under a rate."""
    lines = [_line(trip) for trip in trips]
    total = {name: _sum(line[name] for line in lines) for name in SUMMED}
    for rate, name in RATES.items():
        total[rate] = _per_100km(
            total[name], sum(line["distance_km"] for line in lines if line[name] is not None)
        )
    evidence = [trip["behaviour_evidence"] for trip in trips if trip["behaviour_evidence"]]
    one_model = len({each["model"] for each in evidence}) < 2
    total["behaviour_score"] = combined_score(evidence) if one_model else None
    total["avoidable_share"] = _avoidable_share(trips)
    return {"lines": lines, "total": total, "one_model": one_model}


def _avoidable_share(trips: Sequence[Summary]) -> float | None:
    """Of the measured litres or, if there are none, of the measured kWh."""
    for name in RATES.values():
        known = [trip for trip in trips if trip.get(f"avoidable_{name}") is not None]
        if (used := sum(trip[name] for trip in known)) > 0:
            return float(sum(trip[f"avoidable_{name}"] for trip in known) / used)
    return None


def _line(trip: Summary) -> dict[str, Any]:
    line = {name: trip.get(name) for name in (*SUMMED, "behaviour_score", "avoidable_share")}
    line["harsh_events"] = _sum((line["harsh_events"] or {}).values())
    return line | {rate: _per_100km(line[name], line["distance_km"]) for rate, name in RATES.items()}


def _sum(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return sum(known) if known else None


def _per_100km(used: float | None, distance_km: Any) -> float | None:
    return 100 * used / distance_km if used is not None and distance_km >= SHORTEST_AVERAGE_KM else None
