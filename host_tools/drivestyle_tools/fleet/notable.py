"""The trips most worth a look."""

from collections import Counter
from typing import Any

import numpy as np

from ..history.schema import FUEL_CAUSES
from ..output.wording import CAUSES, amount, count_of
from .totals import harsh_counts
from .trips import Numbers, Trips, plain, ratio

OF_A_KIND = 5
FEWEST_WORDS = 1800  # three minutes of driving; a shorter trip is easily extreme
LEAST_WASTE_L = 0.1
TEXTS = ("driver", "vehicle_id", "source", "started", "reason")
NUMBERS = {"trip": 0, "distance_km": 3, "duration_s": 1, "behaviour_score": 0, "reason_time_s": 1}


def notable_trips(trips: Trips, model: str | None) -> list[dict[str, Any]]:
    """The least calm, those with most harsh events, and those that wasted most. `why` says which.

    Only the scores that `model` gave are compared and shown.
    """
    score = np.where(
        [each == model for each in trips.texts["model"]], trips.numbers["behaviour_score"], np.nan
    )
    numbers, events = trips.numbers | {"behaviour_score": score}, harsh_counts(trips)
    wasted_l = numbers["avoidable_fuel_l"]
    wasted_l = np.where(wasted_l >= LEAST_WASTE_L, wasted_l, np.nan)
    harshness = ratio(numbers["evidence"], numbers["words"])
    lost = np.where((numbers["words"] >= FEWEST_WORDS) & (score < 50), 100 - score, np.nan)
    chosen: dict[int, str] = {}
    for at in _greatest(trips, lost, harshness, chosen):
        chosen[at] = "Among the least calm"
    for at in _greatest(trips, events, harshness, chosen):
        chosen[at] = count_of(int(events[at]), "harsh event")
    reasons = {}  # in place of the gravest event
    for at in _greatest(trips, wasted_l, wasted_l, chosen):
        cause = max(FUEL_CAUSES, key=lambda cause: numbers[f"avoidable_{cause}"][at])
        reasons[at] = {"reason": f"Mainly {CAUSES[cause].lower()}", "reason_time_s": None}
        chosen[at] = f"{amount(wasted_l[at])} L avoidable, of {amount(numbers['fuel_l'][at])} L"
    return [
        {
            "why": why,
            **{name: trips.texts[name][at] for name in TEXTS},
            **{name: plain(numbers[name][at : at + 1], decimals)[0] for name, decimals in NUMBERS.items()},
            **reasons.get(at, {}),
        }
        for at, why in chosen.items()
    ]


def _greatest(trips: Trips, values: Numbers, ties: Numbers, taken: dict[int, str]) -> list[int]:
    """The trips with the greatest values above 0. In a fleet, no driver fills the list alone."""
    drivers = trips.texts["driver"]
    allowed = -(-OF_A_KIND // len(set(drivers)))
    candidates = np.flatnonzero(values > 0)
    found: list[int] = []
    listed: Counter[str] = Counter()
    for at in candidates[np.lexsort((-ties[candidates], -values[candidates]))].tolist():
        if at not in taken and listed[drivers[at]] < allowed:
            listed[drivers[at]] += 1
            found.append(at)
            if len(found) == OF_A_KIND:
                break
    return found
