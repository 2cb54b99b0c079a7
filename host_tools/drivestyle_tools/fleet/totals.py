"""Distance, fuel, harsh events and advice for groups of trips."""

from typing import Any

import numpy as np

from ..coaching.summary import advice_for
from ..history.schema import FUEL_CAUSES, HARSH_KINDS
from ..output.wording import SHORTEST_AVERAGE_KM
from .trips import Groups, Numbers, Trips, plain, ratio

SUMMED = (
    *("distance_km", "duration_s", "fuel_l", "energy_kwh", "idle_s", "idle_fuel_l"),
    *("avoidable_fuel_l", "avoidable_energy_kwh"),
)
# What a trip's avoidable share can be a share of. Without fuel or energy, its distance stands in.
BASES = ("fuel_l", "energy_kwh", "distance_km")
BY_FUEL, BY_ENERGY, BY_DISTANCE = range(3)


def group_totals(trips: Trips, groups: Groups) -> list[dict[str, Any]]:
    """An amount leaves out the trips that do not know it, and so does the distance under a rate."""
    numbers = trips.numbers

    def per_100km(values: Numbers) -> list[float | None]:
        distance_km = groups.sums(numbers["distance_km"] * ~np.isnan(values))
        distance_km[distance_km < SHORTEST_AVERAGE_KM] = 0
        return plain(100 * ratio(groups.known_sums(values), distance_km), 3)

    harsh = {kind: numbers[f"harsh_{kind}"] for kind in HARSH_KINDS}
    columns = {
        "trips": plain(groups.sums(np.ones(len(trips))), 0),
        **{name: plain(groups.known_sums(numbers[name]), 6) for name in SUMMED},
        "fuel_l_per_100km": per_100km(numbers["fuel_l"]),
        "energy_kwh_per_100km": per_100km(numbers["energy_kwh"]),
        "harsh_events": _by_row(
            {kind: plain(groups.known_sums(counts), 0) for kind, counts in harsh.items()}
        ),
        "harsh_events_per_100km": _by_row({kind: per_100km(counts) for kind, counts in harsh.items()}),
        "all_harsh_events_per_100km": per_100km(harsh_counts(trips)),
        **_avoidable(trips, groups),
    }
    return _by_row(columns)


def harsh_counts(trips: Trips) -> Numbers:
    """Each trip's events of all the kinds that its vehicle can tell."""
    counts = np.array([trips.numbers[f"harsh_{kind}"] for kind in HARSH_KINDS])
    return np.where(np.isnan(counts).all(axis=0), np.nan, np.nansum(counts, axis=0))


def _by_row(columns: dict[str, list[Any]]) -> list[dict[str, Any]]:
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def _avoidable(trips: Trips, groups: Groups) -> dict[str, list[Any]]:
    """Each group goes by the basis that most of its judged distance has."""
    numbers = trips.numbers
    judged = ~np.isnan(numbers["avoidable_share"])
    bases = np.select([~np.isnan(numbers[name]) for name in BASES], range(len(BASES)))
    covered_km = [
        groups.sums((numbers["distance_km"] + 1e-6) * (judged & (bases == at))) for at in range(len(BASES))
    ]
    basis = np.argmax(covered_km, axis=0)
    counted = judged & (groups.spread(basis, -1) == bases)
    weights = np.where(counted, np.maximum(np.choose(bases, [numbers[name] for name in BASES]), 0), 0)
    used = groups.sums(weights)
    share, estimated, *causes = (
        plain(ratio(groups.sums(weights * numbers[f"avoidable_{name}"]), used), 4)
        for name in ("share", "is_estimate", *FUEL_CAUSES)
    )
    by_cause = _by_row(dict(zip(FUEL_CAUSES, causes, strict=True)))
    return {
        "avoidable_share": share,
        "avoidable_is_estimate": [None if part is None else part > 0.5 for part in estimated],
        "avoidable_by_cause": [
            shares if amount else None for shares, amount in zip(by_cause, used, strict=True)
        ],
        "advice": [
            advice_for(shares, None if kind == BY_DISTANCE else amount, kind == BY_ENERGY) if amount else None
            for shares, amount, kind in zip(by_cause, used.tolist(), basis.tolist(), strict=True)
        ],
    }
