"""All that `drivestyle fleet` tells, as its JSON has it."""

from collections import Counter
from collections.abc import Iterator
from datetime import date, datetime, timedelta
from typing import Any

import numpy as np

from ..errors import UserError
from ..output.wording import count_of, percent
from .notable import notable_trips
from .scores import Scorer
from .sentences import behaviour_advice
from .totals import group_totals
from .trips import Groups, Numbers, Trips, grouped

Entry = dict[str, Any]
NOTED_SHARE = 0.01
OVERLAP_S = 10  # less is the jitter of clocks


def fleet_summary(trips: Trips, only_model: str | None = None) -> Entry:
    """`only_model` is the start of the id of the one model whose scores are to count."""
    scorer = Scorer(trips, only_model and _full_id(only_model, trips))
    everything = Groups(np.zeros(len(trips), np.intp), 1)
    (fleet_model,) = scorer.main_models(everything).tolist()

    def by_fleet_model(groups: Groups) -> list[Entry]:
        scores = scorer.scores(groups, np.full(groups.count, fleet_model))
        return [totals | score for totals, score in zip(group_totals(trips, groups), scores, strict=True)]

    names, by_driver = grouped(trips.texts["driver"])
    models = scorer.main_models(by_driver)
    trends, fleet_trend = scorer.trends(by_driver, models, fleet_model)
    drivers = [
        {"driver": name, "rank": None} | totals | score | trend
        for name, totals, score, trend in zip(
            names, group_totals(trips, by_driver), scorer.scores(by_driver, models), trends, strict=True
        )
    ]
    days = [started and started[:10] for started in trips.texts["started"]]
    monday_of = {day: day and _monday(day) for day in set(days)}
    mondays, by_week = grouped([monday_of[day] for day in days])
    weeks = [
        {"week": monday.strftime("%G-W%V"), "first_day": str(monday)} | entry
        for monday, entry in zip(mondays, by_fleet_model(by_week), strict=True)
    ]
    dated = [day for day in days if day]
    span = {"first_day": min(dated, default=None), "last_day": max(dated, default=None)}
    total = {"drivers": len(drivers), **span, **by_fleet_model(everything)[0], **fleet_trend}
    total["undated_trips"] = len(days) - len(dated)
    for driver in drivers:
        driver["behaviour_advice"] = behaviour_advice(driver, total)
    used_models = [
        {"id": model, "trained_on": trips.models[model]["trained_on"], "trips": count}
        for model, count in Counter(filter(None, trips.texts["model"])).most_common()
    ]
    return {
        "total": total,
        "notes": list(_notes(trips, total, used_models, only_model)),
        "models": used_models,
        "drivers": _ranked(drivers, scorer.harshness(by_driver, models), total["behaviour_model"]),
        "weeks": weeks,
        "notable_trips": notable_trips(trips, total["behaviour_model"]),
    }


def _full_id(start: str, trips: Trips) -> str:
    matches = [model for model in trips.models if model.startswith(start)]
    if len(matches) != 1:
        raise UserError(
            f"--scored-by {start} does not name one model. These scored: {', '.join(trips.models) or 'none'}."
        )
    return matches[0]


def _monday(day: str) -> date:
    return (parsed := date.fromisoformat(day)) - timedelta(days=parsed.weekday())


def _ranked(drivers: list[Entry], harshness: Numbers, fleet_model: str | None) -> list[Entry]:
    """The least calm first, model by model, and last those without a score. Rank 1 is a model's calmest."""

    def place(at: int) -> tuple[Any, ...]:
        model = drivers[at]["behaviour_model"]
        return (
            (1,)
            if not model
            else (0, model != fleet_model, model, drivers[at]["behaviour_score"], -harshness[at])
        )

    ordered = [drivers[at] for at in sorted(range(len(drivers)), key=place)]
    ranked: Counter[str] = Counter()
    ranks: dict[tuple[str, int], int] = {}
    for driver in reversed(ordered):
        if model := driver["behaviour_model"]:
            ranked[model] += 1
            driver["rank"] = ranks.setdefault((model, driver["behaviour_score"]), ranked[model])
    return ordered


def _overlapping(trips: Trips) -> int:
    """How many trips began while their vehicle's trip before them was still going on."""
    count, ends_s = 0, dict[str, float]()
    columns = (trips.texts["named"], trips.texts["started"], trips.numbers["duration_s"].tolist())
    for name, started, duration_s in zip(*columns, strict=True):
        if name and started and "T" in started:
            start_s, end_s = datetime.fromisoformat(started).timestamp(), ends_s.get(name, 0)
            count += start_s < end_s - OVERLAP_S
            ends_s[name] = max(end_s, start_s + duration_s)
    return count


def _notes(trips: Trips, total: Entry, models: list[Entry], only_model: str | None) -> Iterator[str]:
    """What limits the figures."""
    if len(models) > 1:
        listed = "; ".join(f"{each['id']}, {count_of(each['trips'], 'trip')}" for each in models)
        rule = (
            "A driver is ranked among those of the model that judged most of their driving. The fleet, "
            f"its weeks and its trips go by {total['behaviour_model']}. Choose one with --scored-by."
        )
        yield (
            f"Different models scored these trips ({listed}), and their scores are not comparable. "
            + ("Only the chosen one counts here." if only_model else rule)
        )
    numbers = trips.numbers
    for amount, known in (("distance", "distance_km"), ("fuel", "fuel_l"), ("energy", "energy_kwh")):
        missed_s = np.nansum(numbers[f"{amount}_missed_s"][counted := ~np.isnan(numbers[known])])
        if missed_s > NOTED_SHARE * (time_s := numbers["duration_s"][counted].sum()):
            share = percent(missed_s / time_s)
            yield f"The {amount} total leaves out {share} of the time, for which its signal was missing."
    for count, sentence in (
        (
            np.isnan(numbers["behaviour_score"]).sum(),
            "without a score: too short, too seldom sampled, or judged by a model without ordered labels",
        ),
        (
            (np.isnan(numbers["fuel_l"]) & np.isnan(numbers["energy_kwh"])).sum(),
            "without fuel or energy: left out of litres and kWh",
        ),
        (np.nansum(numbers["fuel_is_estimate"]), "whose fuel is an estimate"),
        (_overlapping(trips), "began during another of the same vehicle: some driving may count twice"),
        (total["undated_trips"], "without a date: in the totals, but in no week"),
        (
            trips.texts["named"].count(None),
            "without --driver or --vehicle-id: listed under the vehicle's profile",
        ),
    ):
        if count:
            yield f"{count_of(int(count), 'trip')} {sentence}."
