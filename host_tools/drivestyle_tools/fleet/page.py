"""Writes the fleet page. All of it is plain HTML; its script only sorts and searches the drivers."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from ..output.wording import CAUSES, UNKNOWN
from ..report.templates import write_page
from .sentences import avoidable_text, signed, trend_sentence

Entry = Mapping[str, Any]
MOST_DRIVERS = 5000  # keeps the page under 10 MB. Those in the middle of the ranking are left out.
DRIVERS_AT_FIRST = 25
CHARTS = (
    ("behaviour_score", "Score", 0),
    ("all_harsh_events_per_100km", "Harsh events per 100 km", 1),
    ("fuel_l_per_100km", "Fuel, L/100 km", 1),
    ("energy_kwh_per_100km", "Energy, kWh/100 km", 1),
    ("distance_km", "Distance, km", 0),
)


def write_fleet_page(path: Path, fleet: Entry) -> None:
    drivers, weeks = fleet["drivers"], fleet["weeks"]
    if len(drivers) > MOST_DRIVERS:
        drivers = drivers[: MOST_DRIVERS // 2] + drivers[-MOST_DRIVERS // 2 :]
    charts = [
        _chart(weeks, *chart) for chart in CHARTS if sum(week[chart[0]] is not None for week in weeks) > 1
    ]
    write_page(
        path,
        "fleet.html",
        fleet=fleet,
        drivers=drivers,
        drivers_at_first=DRIVERS_AT_FIRST,
        charts=charts,
        signed=signed,
        main_losses=_main_losses,
        trend=trend_sentence(fleet["total"]),
        avoidable=avoidable_text(fleet["total"]),
    )


def _main_losses(driver: Entry) -> str:
    """The two causes that cost most points, each on a line."""
    gravest = sorted((driver["score_by_cause"] or {}).items(), key=lambda pair: -pair[1])[:2]
    return "\n".join(f"{CAUSES[cause]} {points}" for cause, points in gravest if points) or UNKNOWN


def _chart(weeks: Sequence[Entry], key: str, title: str, decimals: int) -> dict[str, Any]:
    """A column for each week that has trips. Heights are percentages of `top`."""
    is_score = key == "behaviour_score"
    top = 100 if is_score else max(week[key] or 0 for week in weeks) or 1
    columns = []
    for week in weeks:
        value = week[key]
        low, high = (
            (week["behaviour_score_range"] or (0, 0)) if is_score else (0, 100 * max(value or 0, 0) / top)
        )
        columns.append({"week": week, "value": value, "low": round(low), "high": round(high)})
    return {"title": title, "top": top, "decimals": decimals, "is_score": is_score, "columns": columns}
