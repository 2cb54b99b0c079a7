"""The fleet's answers in words, for the terminal and the page alike."""

from collections.abc import Mapping
from typing import Any

from ..output.wording import UNKNOWN, amount, percent

Entry = Mapping[str, Any]
ADVISED_BELOW_SCORE = 50
REMEDIES = {
    "acceleration": "Speed up gently",
    "braking": "Brake gently",
    "close_following": "Leave more room",
    "speed": "Slow down",
    "cornering": "Slow for bends",
    "weaving": "Hold the lane",
}


def behaviour_advice(driver: Entry, total: Entry) -> str | None:
    """For a driver less calm than most: the remedy for the cause in which they lose most beyond the fleet."""
    if driver["behaviour_score"] is None or driver["behaviour_score"] >= ADVISED_BELOW_SCORE:
        return None
    usual = total["score_by_cause"] if total["behaviour_model"] == driver["behaviour_model"] else {}
    lost = {
        cause: points for cause, points in driver["score_by_cause"].items() if points and cause in REMEDIES
    }
    excess = {cause: (max(points - usual.get(cause, 0), 0), points) for cause, points in lost.items()}
    return REMEDIES[max(excess, key=excess.__getitem__)] if excess else None


def trend_sentence(total: Entry) -> str:
    if total["trend"] is None:
        return "Too few dated trips to tell whether driving is changing."
    change = signed(total["score_change"])
    points = f"{change} points on average, from the earlier half of each driver's trips to the later"
    verdict = {
        "unclear": "No clear change",
        "calmer": "Driving is getting calmer",
        "less calm": "Driving is getting less calm",
    }
    return f"{verdict[total['trend']]}: {points}."


def signed(points: int) -> str:
    return f"{points:+d}" if points else "0"


def avoidable_text(entry: Entry) -> str:
    """Such as "12.3 L (7%)"."""
    if entry["avoidable_share"] is None:
        return UNKNOWN
    if entry["avoidable_is_estimate"]:
        return f"{percent(entry['avoidable_share'])}, estimated"
    return f"{supplies(entry, 'avoidable_')} ({percent(entry['avoidable_share'])})"


def supplies(entry: Entry, prefix: str = "") -> str:
    """Litres, kWh, or both."""
    amounts = ((entry[f"{prefix}fuel_l"], "L"), (entry[f"{prefix}energy_kwh"], "kWh"))
    return " and ".join(f"{amount(value)} {unit}" for value, unit in amounts if value is not None) or UNKNOWN
