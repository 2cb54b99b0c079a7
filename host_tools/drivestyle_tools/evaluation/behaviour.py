"""The second paper's evaluation: how well each method names the labels of trips that it has not seen."""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from joblib import Parallel, delayed
from scipy.special import logsumexp

from ..errors import UserError
from ..model.behaviour_runs import Scenes, converged_shares, score_trip, words_of
from ..model.behaviour_words import DEFAULT_ENCODING
from ..replay.recording import Recording
from ..training.behaviour import train_behaviour
from ..training.labels import TripLabels
from . import PRESETS
from .baselines import baselines
from .holdout import Groups, deal, group_trips
from .scores import UNKNOWN, Score, chance_level, score


@dataclass(frozen=True)
class BehaviourResult:
    measure: str  # "accuracy", or "agreement" for labels that a rule made from the same signals
    trips: int
    labels: list[str]
    held_out: str
    groups: int
    folds: int
    chance: float
    commonest: float  # of always naming the commonest label
    scores: dict[str, Score]
    log_perplexity: dict[str, float | None]


@dataclass
class _Verdicts:
    """Of one method, as the folds fill them in."""

    labels: list[int]
    log_probability: float = 0
    words: int = 0


@dataclass(frozen=True)
class _Trips:
    scenes: list[Scenes]
    labels: list[list[int]]
    names: list[str]
    order: Sequence[str]
    groups: Groups
    heavy: bool


def _usable(
    labelled: Sequence[tuple[Recording, TripLabels]], notes: list[str]
) -> list[tuple[Recording, TripLabels]]:
    kept = [pair for pair in labelled if not pair[1].rule_made] or list(labelled)
    if ruled := len(labelled) - len(kept):
        notes.append(f"Trips with rule-made labels, which prove nothing, were left out: {ruled}.")
    scored = [pair for pair in kept if len(words_of(DEFAULT_ENCODING, pair[0].scenes))]
    if silent := len(kept) - len(scored):
        notes.append(
            f"Trips with nothing to score (parked, under cruise control, or with speed read too seldom) "
            f"were left out for all methods: {silent}."
        )
    return scored


def _topics(trips: _Trips, train: list[int], test: list[int], paper: bool, seed: int) -> _Verdicts:
    """The verdicts are the device's. Perplexity is under each trip's converged shares."""
    labels = [[trips.names[label] for label in trips.labels[index]] for index in train]
    scenes = [trips.scenes[index] for index in train]
    model, _ = train_behaviour(scenes, labels, order=trips.order, paper=paper, heavy=trips.heavy, seed=seed)
    found = _Verdicts([])
    for index in test:
        result = score_trip(model, trips.scenes[index])
        found.labels.append(trips.names.index(result.verdict) if result.verdict else UNKNOWN)
        if len(result.words):
            words, counts = np.unique_counts(result.words)
            shares = converged_shares(model, result.words)
            found.log_probability += float(counts @ logsumexp(model.log_likelihoods(words), axis=1, b=shares))
            found.words += len(result.words)
    return found


def _cross_validate(
    trips: _Trips, folds: list[int], seed: int, progress: Callable[[float], None]
) -> dict[str, _Verdicts]:
    methods = baselines(len(trips.names), seed)
    described = {
        describe: np.array([describe(scenes) for scenes in trips.scenes])
        for describe in {method.describe for method in methods.values()}
    }

    def attempt(name: str, fold: int) -> tuple[str, list[int], _Verdicts]:
        train, test = (
            [at for at, own in enumerate(folds) if (own == fold) == side] for side in (False, True)
        )
        labels = [trips.labels[index] for index in train]
        if len(seen := {label for own in labels for label in own}) == 1:
            return name, test, _Verdicts([*seen] * len(test))
        if name in PRESETS:
            return name, test, _topics(trips, train, test, PRESETS[name], seed)
        points, groups = described[methods[name].describe], [trips.groups.members[index] for index in train]
        return name, test, _Verdicts(methods[name].verdicts(points[train], labels, groups, points[test]))

    totals = {name: _Verdicts([UNKNOWN] * len(folds)) for name in (*PRESETS, *methods)}
    jobs = [delayed(attempt)(name, fold) for fold in sorted(set(folds)) for name in totals]
    with warnings.catch_warnings(action="ignore"):  # of settings that a small fold cannot try
        results = Parallel(n_jobs=-1, prefer="threads", return_as="generator")(jobs)
        for done, (name, test, found) in enumerate(results, 1):
            for index, label in zip(test, found.labels, strict=True):
                totals[name].labels[index] = label
            totals[name].log_probability += found.log_probability
            totals[name].words += found.words
            progress(done / len(jobs))
    return totals


def evaluate_behaviour(
    labelled: Sequence[tuple[Recording, TripLabels]],
    order: Sequence[str],
    most_folds: int,
    seed: int,
    notes: list[str],
    progress: Callable[[float], None],
) -> BehaviourResult:
    usable = _usable(labelled, notes)
    entries = [entry for _, entry in usable]
    names = sorted({name for entry in entries for name in entry.labels})
    groups = group_trips([trip.source for trip, _ in usable], [entry.driver for entry in entries])
    if len(names) < 2 or groups.count < 2:
        raise UserError(
            f"Behaviour is evaluated on at least two logs and two labels, but the labelled trips that can be "
            f"scored have {groups.count} and {len(names)}. Add logs, or leave out --labels."
        )
    if groups.kind != "drivers":
        notes.append(
            "Whole trips were held out, for want of several drivers and a driver for every trip. A method "
            "may have learnt from the driver that it is tested on, so expect less on a new one."
        )
    for name in names:
        if (
            len({group for group, entry in zip(groups.members, entries, strict=True) if name in entry.labels})
            < 2
        ):
            notes.append(
                f"Only one of the {groups.kind} has the label {name}, so no method can get it right."
            )
    labels = [[names.index(name) for name in entry.labels] for entry in entries]
    folds = deal(groups, [entry.labels for entry in entries], most_folds, seed)
    heavy = usable[0][0].vehicle.profile.vehicle_class == "heavy"
    trips = _Trips([trip.scenes for trip, _ in usable], labels, names, order, groups, heavy)
    found = _cross_validate(trips, folds, seed, progress)
    return BehaviourResult(
        measure="agreement" if entries[0].rule_made else "accuracy",
        trips=len(usable),
        labels=names,
        held_out=groups.kind,
        groups=groups.count,
        folds=len(set(folds)),
        chance=chance_level(labels, len(names)),
        commonest=float(np.bincount(np.concatenate(labels)).max() / len(labels)),
        scores={name: score(labels, each.labels, len(names)) for name, each in found.items()},
        log_perplexity={
            name: -found[name].log_probability / found[name].words if found[name].words else None
            for name in PRESETS
        },
    )
