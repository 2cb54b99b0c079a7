"""The behaviour score of groups of trips, how sure it is, and whether it is changing.

A group's score is that of its trips' evidence added up. Evidence of different models cannot be added, so each
group is scored by one model, and its other trips are left out of its score.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..history.schema import SCORE_CAUSES
from ..model.behaviour_score import mean_evidence, score_of
from ..output.wording import whole_percents
from .trips import Groups, Indices, Numbers, Trips, grouped, plain, ratio

RANGE_ERRORS = 1.645  # nine times in ten, the long-run score lies within so many standard errors
CLEAR_ERRORS = 2.576  # chance alone makes one change in a hundred this large
POOLED_TRIPS = 5  # how many trips' worth a borrowed variance counts for
FEWEST_FOR_TREND = 6  # scored trips with a date

_NO_SCORE: dict[str, Any] = {
    **dict.fromkeys(("behaviour_score", "behaviour_score_range", "score_by_cause")),
    "scored_trips": 0,
    "behaviour_model": None,
}
_NO_TREND: dict[str, Any] = {"score_change": None, "trend": None}


@dataclass(frozen=True)
class _Means:
    """The groups' evidence for each word."""

    words: Numbers
    evidence: Numbers
    blind_words: Numbers
    trips: Numbers
    error: Numbers  # the standard error of the mean

    @property
    def mean(self) -> Numbers:
        return ratio(self.evidence, self.words)


class Scorer:
    def __init__(self, trips: Trips, only_model: str | None) -> None:
        """With `only_model`, trips that another model judged count as not scored."""
        self._trips = trips
        models = [model if only_model in (None, model) else None for model in trips.texts["model"]]
        self.models, self._by_model = grouped(models)
        scales = [trips.models[model]["scale"]["percentiles"] for model in self.models]
        self._ordinary_variance = np.array([_variance(scale) for scale in scales])
        self._words = np.nan_to_num(trips.numbers["words"])
        self._dated = np.array([started is not None for started in trips.texts["started"]], bool)

    def main_models(self, groups: Groups) -> Indices:
        """For each group, the place in `models` of the one that judged most of its driving."""
        width = len(self.models) + 1
        words = np.bincount(
            groups.index * width + self._by_model.index, self._words, (groups.count + 1) * width
        )
        words = words.reshape(-1, width)[:-1]
        words[:, -1] = 0.5  # wins only where nothing was scored
        return np.asarray(words.argmax(axis=1))

    def scores(self, groups: Groups, models: Indices) -> list[dict[str, Any]]:
        """The keys on behaviour of each group, as judged by its entry in `models`."""
        own = self._judged_by(groups, models)
        means = self._means(own, models)
        numbers, words = self._trips.numbers, self._words
        lost = [plain(own.known_sums(numbers[f"lost_to_{cause}"] * words), 0) for cause in SCORE_CAUSES]
        entries = []
        for at, (model, *points) in enumerate(zip(models.tolist(), *lost, strict=True)):
            entry = _NO_SCORE
            if means.words[at]:
                score = self._score(means, at, model)
                entry = {
                    "behaviour_score": score,
                    "behaviour_score_range": self._range(means, at, model),
                    "score_by_cause": whole_percents(
                        dict(zip(SCORE_CAUSES, points, strict=True)), 100 - score
                    ),
                    "scored_trips": int(means.trips[at]),
                    "behaviour_model": self.models[model],
                }
            entries.append(entry)
        return entries

    def harshness(self, groups: Groups, models: Indices) -> Numbers:
        """Orders groups whose whole scores are equal."""
        return self._means(self._judged_by(groups, models), models).mean

    def trends(
        self, drivers: Groups, models: Indices, fleet_model: int
    ) -> tuple[list[dict[str, Any]], dict[str, Any]]:
        """The later half of each driver's trips against the earlier half, and the same for the fleet.

        The fleet's change is the mean of its drivers' changes, so it does not depend on who drove when.
        """
        own = self._judged_by(drivers, models)
        halves = self._means(
            _halves(Groups(np.where(self._dated, own.index, own.count), own.count)), models.repeat(2)
        )
        change = halves.mean[1::2] - halves.mean[::2]
        error = np.hypot(halves.error[1::2], halves.error[::2])
        enough = (halves.trips[::2] + halves.trips[1::2] >= FEWEST_FOR_TREND) & np.isfinite(error)
        points = np.zeros(drivers.count)
        for at in np.flatnonzero(enough).tolist():
            points[at] = self._score(halves, 2 * at + 1, models[at]) - self._score(halves, 2 * at, models[at])
        each = [
            _trend(*values) if known else _NO_TREND
            for known, *values in zip(enough, points, change, error, strict=True)
        ]
        counted = enough & (models == fleet_model)
        if not (count := int(counted.sum())):
            return each, _NO_TREND
        fleet_error = max(
            np.sqrt((error[counted] ** 2).sum()) / count, change[counted].std() / np.sqrt(count)
        )
        return each, _trend(points[counted].mean(), change[counted].mean(), fleet_error)

    def _judged_by(self, groups: Groups, models: Indices) -> Groups:
        own = (groups.spread(models, -1) == self._by_model.index) & (self._by_model.index < len(self.models))
        return Groups(np.where(own, groups.index, groups.count), groups.count)

    def _means(self, groups: Groups, models: Indices) -> _Means:
        """A mean's error comes from how the trips differ. Few trips borrow that from the model's other
        groups, and few groups from the ordinary trips of its scale.
        """
        numbers, words = self._trips.numbers, self._words
        total, evidence = groups.sums(words), groups.sums(numbers["evidence"])
        trip_means = ratio(numbers["evidence"], words)
        equal_trips = ratio(total**2, groups.sums(words**2))  # so many of one length would tell as much
        departures = groups.sums(words * (trip_means - groups.spread(ratio(evidence, total))) ** 2)
        squares, freedom = equal_trips * ratio(departures, total), equal_trips - 1
        by_model = Groups(models, len(self.models))
        pooled = by_model.spread(
            (by_model.sums(squares) + POOLED_TRIPS * self._ordinary_variance)
            / (by_model.sums(freedom) + POOLED_TRIPS)
        )
        error = np.sqrt((squares + POOLED_TRIPS * pooled) / (freedom + POOLED_TRIPS) / equal_trips)
        return _Means(total, evidence, groups.sums(numbers["blind_words"]), groups.sums(words > 0), error)

    def _score(self, means: _Means, at: int, model: int, shift: float = 0) -> int:
        """With `shift` added to the evidence of each word."""
        scale, words = self._trips.models[self.models[model]]["scale"], int(means.words[at])
        as_one_trip = {
            "scale": scale,
            "words": words,
            "blind_words": int(means.blind_words[at]),
            "by_cause": {"all": int(means.evidence[at] + shift * words)},
        }
        return score_of(scale["percentiles"], mean_evidence([as_one_trip]))

    def _range(self, means: _Means, at: int, model: int) -> list[int]:
        reach = RANGE_ERRORS * means.error[at]
        return [self._score(means, at, model, shift) for shift in (reach, -reach)]


def _variance(percentiles: list[int]) -> float:
    """Of a normal distribution that has the same quartiles."""
    low, high = np.interp([0.25, 0.75], np.linspace(0, 1, len(percentiles)), percentiles)
    return float(((high - low) / 1.349) ** 2)


def _trend(points: float, evidence_change: float, error: float) -> dict[str, Any]:
    clear = abs(evidence_change) > CLEAR_ERRORS * error and round(points) * evidence_change < 0
    return {
        "score_change": round(points),
        "trend": ("calmer" if points > 0 else "less calm") if clear else "unclear",
    }


def _halves(groups: Groups) -> Groups:
    """Group g's earlier trips become group 2g, and its later ones 2g + 1."""
    order = np.argsort(groups.index, kind="stable")
    sizes = np.bincount(groups.index, minlength=groups.count + 1)
    place = np.empty_like(order)
    place[order] = np.arange(len(order)) - np.repeat(sizes.cumsum() - sizes, sizes)
    later = 2 * place >= sizes[groups.index]
    return Groups(np.minimum(2 * groups.index + later, 2 * groups.count), 2 * groups.count)
