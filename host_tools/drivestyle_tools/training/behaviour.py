"""Train the behaviour half of a model on labelled trips."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace

import numpy as np

from drivestyle.behaviour.layout import MAX_LABELS, WORD_BYTES

from ..errors import UserError
from ..model.behaviour import BehaviourModel
from ..model.behaviour_runs import Scenes, words_of
from ..model.behaviour_score import Ranking
from ..model.behaviour_words import DEFAULT_ENCODING, PAPER_ENCODING, Encoding, Integers
from ..model.lexicon import Table, WordTable
from .behaviour_evidence import fit_evidence
from .behaviour_scale import cuts_between_labels, scaled, unscaled_ranking, with_cuts, with_rules
from .behaviour_table import fit_codebook, fit_factors, list_words
from .gibbs import ALPHA_SUM, Topics, fit_topics

# In trips' worth of words. With a weak prior, topics drift from their labels to the kinds of road.
ALPHA_TRIPS = 1.5
PRIOR_WORDS, MEMORY_WORDS = 10, 250
# Below 1, driving that is a little unlike any label is not explained as a blend of two opposites.
SHARPNESS = 0.55
LISTED_BYTES = 7200

Progress = Callable[[int, int], None] | None


def _topics(
    trips: Sequence[Integers],
    labels: Sequence[Collection[str]],
    names: Sequence[str],
    paper: bool,
    seed: int,
    progress: Progress,
) -> Topics:
    for name in names:
        if not any(len(words) and name in own for words, own in zip(trips, labels, strict=True)):
            raise UserError(
                f"No trip labelled {name!r} has anything to score: that takes driving without cruise"
                " control, with speed read at least every 2 s. Add such a trip, or drop the label."
            )
    numbered = [[names.index(name) for name in own] for own in labels]
    alpha = None if paper else ALPHA_TRIPS * sum(map(len, trips)) / len(trips)
    return fit_topics(trips, numbered, len(names), seed, progress=progress, alpha=alpha)


def ranking_of(
    model: BehaviourModel,
    topics: Topics,
    trips: Sequence[Integers],
    order: Sequence[str],
    coasting_mm_s2: int = 0,
) -> Ranking | None:
    """One that weighs words, but has no scale yet. None if nothing in the trips gets harsher in `order`."""
    ranked = [model.labels.index(name) for name in order]
    ranks = _shares(topics)[:, ranked] @ np.arange(len(order))
    evidence = fit_evidence(
        model.encoding, topics.words, topics.word_counts[:, ranked], trips, ranks, coasting_mm_s2
    )
    return unscaled_ranking(order, evidence) if evidence else None


def _shares(topics: Topics) -> Table:
    return np.asarray(topics.trip_counts / topics.trip_counts.sum(axis=1, keepdims=True).clip(1))


def fit_table(
    encoding: Encoding,
    trips: Sequence[Integers],
    labels: Sequence[Collection[str]],
    *,
    paper: bool = False,
    seed: int = 0,
    progress: Progress = None,
) -> tuple[BehaviourModel, Topics]:
    """Labeled LDA on the words of `trips`. The model has no ranking."""
    names = sorted({name for own in labels for name in own})
    if not 2 <= len(names) <= MAX_LABELS:
        raise UserError(
            f"Behaviour needs 2 to {MAX_LABELS} label names, and the labelled trips have {len(names)}"
            f" ({', '.join(names) or 'none'}). Give logs of each kind of driving, and label them."
        )
    topics = _topics(trips, labels, names, paper, seed, progress)
    words, counts = topics.words, topics.word_counts
    listed = list_words(words, counts, LISTED_BYTES // (WORD_BYTES + len(names)) if paper else 0)
    table = WordTable(fit_factors(encoding, words, counts, paper), *listed, 1.0 if paper else SHARPNESS)
    codebook = fit_codebook(table, words, counts.sum(axis=1), seed)
    prior_words = round(ALPHA_SUM / len(names)) if paper else PRIOR_WORDS
    return BehaviourModel(tuple(names), encoding, prior_words, MEMORY_WORDS, table, codebook), topics


def train_behaviour(
    scenes: Sequence[Scenes],
    labels: Sequence[Collection[str]],
    *,
    order: Sequence[str] = (),
    paper: bool = False,
    heavy: bool = False,
    seed: int = 0,
    progress: Progress = None,
) -> tuple[BehaviourModel, list[tuple[int, float]]]:
    """`labels` holds each trip's names, and `order`, if they have one, all the names from the calmest on.

    The model has no ranking if the trips do not bear the order out, nor with the `paper`'s settings.
    The trace is the sweep, and log P(words, topics) for each word.
    """
    ordered = bool(order) and not paper
    encoding = PAPER_ENCODING if paper else DEFAULT_ENCODING
    trips = [words_of(encoding, trip, ordered) for trip in scenes]
    model, topics = fit_table(encoding, trips, labels, paper=paper, seed=seed, progress=progress)
    if not ordered:
        return model, topics.trace
    order = [name for name in order if name in model.labels]
    ranking = ranking_of(model, topics, trips, order)
    if not ranking:
        return train_behaviour(scenes, labels, seed=seed)
    shares = _shares(topics)[:, [model.labels.index(name) for name in order]]
    for last in False, True:  # the rules go by the cuts, and then move them
        ranking, means = scaled(replace(model, ranking=ranking), scenes)
        ranking = with_cuts(ranking, cuts_between_labels(means, shares))
        ranking = ranking if last else with_rules(ranking, heavy)
    return replace(model, ranking=ranking), topics.trace
