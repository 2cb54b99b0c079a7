"""The fleet's answers in words, for the terminal and the page alike."""

from collections.abc import Mapping
from typing import Any

from ..output.wording import UNKNOWN, amount, percent

Entry = Mapping[str, Any]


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
