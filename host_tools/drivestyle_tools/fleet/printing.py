"""A fleet in the terminal."""

from collections.abc import Mapping
from typing import Any

from ..output.terminal import print_table, say
from ..output.wording import CAUSES, UNKNOWN, amount, count_of, date, number
from .sentences import avoidable_text, supplies, trend_sentence

Entry = Mapping[str, Any]
LEAST_CALM, CALMEST, MOST_WASTEFUL, LAST_WEEKS = 15, 5, 10, 8
BEHAVIOUR_TITLES = ("Trips", "km", "Score", "Harsh/100 km")


def print_fleet(fleet: Entry) -> None:
    total, drivers, weeks = fleet["total"], fleet["drivers"], fleet["weeks"]
    days = f", from {total['first_day']} to {total['last_day']}" if total["first_day"] else ""
    say(
        f"{count_of(total['trips'], 'trip')} by {count_of(total['drivers'], 'driver')}{days}: "
        f"{number(total['distance_km'])} km.",
        f"Used {supplies(total)}. Avoidable: {avoidable_text(total)}. Idling: {_idling(total)}.",
        f"Score {_score(total)}; 100 is the calmest. {trend_sentence(total)}",
        *(advice["text"] for advice in total["advice"] or ()),
    )
    lines = [_ranking_line(driver, mixed=len(fleet["models"]) > 1) for driver in drivers]
    if (left_out := len(lines) - LEAST_CALM - CALMEST) > 1:
        lines[LEAST_CALM:-CALMEST] = [["", f"{left_out:,} more"]]
    _print_part(["Rank", "Driver", *BEHAVIOUR_TITLES, "Advice", "Trend"], lines)
    by_waste = sorted(
        (driver for driver in drivers if driver["advice"]),
        key=lambda each: (-(each["avoidable_fuel_l"] or 0), -(each["avoidable_share"] or 0)),
    )
    _print_part(
        ["Most to save", "Used", "Idling", "Avoidable", "Mainly"],
        [
            [
                driver["driver"],
                supplies(driver),
                _idling(driver),
                avoidable_text(driver),
                CAUSES[driver["advice"][0]["cause"]],
            ]
            for driver in by_waste[:MOST_WASTEFUL]
        ],
    )
    _print_part(
        ["Week of", *BEHAVIOUR_TITLES, "Used"],
        [[week["first_day"], *_behaviour(week), supplies(week)] for week in weeks[-LAST_WEEKS:]],
    )
    _print_part(
        ["Worth a look", "Driver", "Started", "Log"],
        [
            [trip["why"], trip["driver"], date(trip["started"]), f"{trip['source']}, trip {trip['trip']}"]
            for trip in fleet["notable_trips"]
        ],
    )
    if fleet["notes"]:
        say("", *fleet["notes"])


def _print_part(titles: list[str], lines: list[list[str]]) -> None:
    if lines:
        say("")
        print_table(titles, lines)


def _idling(entry: Entry) -> str:
    if entry["idle_s"] is None:
        return UNKNOWN
    litres = "" if entry["idle_fuel_l"] is None else f" ({amount(entry['idle_fuel_l'])} L)"
    return f"{number(entry['idle_s'] / 3600)} h{litres}"


def _score(entry: Entry) -> str:
    if entry["behaviour_score"] is None:
        return UNKNOWN
    return "{} ({} to {})".format(entry["behaviour_score"], *entry["behaviour_score_range"])


def _behaviour(entry: Entry) -> list[str]:
    harsh = number(entry["all_harsh_events_per_100km"])
    return [number(entry["trips"], 0), number(entry["distance_km"], 0), _score(entry), harsh]


def _ranking_line(driver: Entry, mixed: bool) -> list[str]:
    model = f" by {driver['behaviour_model']}" if mixed and driver["rank"] else ""
    trend = "" if driver["trend"] in (None, "unclear") else driver["trend"]
    return [
        number(driver["rank"], 0) + model,
        driver["driver"],
        *_behaviour(driver),
        driver["behaviour_advice"] or "",
        trend,
    ]
