"""From each label's counts of words to a table that scores any word, and the codebook for it."""

from itertools import combinations

import numpy as np

from drivestyle.behaviour import layout

from ..model.behaviour_words import (
    ROW_SPANS,
    Encoding,
    Features,
    Integers,
    features_of,
    without,
)
from ..model.lexicon import Table, WordTable, on_byte_scale
from .gibbs import BETA

OPTIONAL = Features._fields[2:]
PRIOR_TICKS = 300.0  # how firmly a label's habits at one speed are drawn towards its habits at all speeds
RAREST_TICKS = 0.5
LEAST_OVERLAP = 0.3
LEAST_PART_TOLD = 0.05  # of what the most telling feature tells

DECIMALS = 3
FEW_POINTS, FEW_CODES = 1000, 160  # each code costs a board 11 bytes or more


def _tally(shape: tuple[int, ...], places: tuple[Integers, ...], counts: Table) -> Table:
    tally = np.zeros((*shape, counts.shape[1]))
    np.add.at(tally, places, counts)
    return tally


def given_speed(tally: Table) -> Table:
    """P(value | speed, label) from counts by speed, value and label."""
    pooled = tally.sum(axis=2, keepdims=True) + RAREST_TICKS
    pooled /= pooled.sum(axis=1, keepdims=True)
    expected = (pooled * tally.sum(axis=1, keepdims=True)).sum(axis=0)
    slack = PRIOR_TICKS / tally.shape[1]
    prior = pooled * (tally.sum(axis=0) + slack) / (expected + slack)
    smoothed = tally + PRIOR_TICKS * prior / prior.sum(axis=1, keepdims=True)
    return np.asarray(smoothed / smoothed.sum(axis=1, keepdims=True))


def _sets_labels_apart(tally: Table) -> bool:
    """Whether two labels were so seldom in the same situation that nothing else could tell them apart."""
    seen = tally[:, tally.any(axis=0)]
    shares = seen / seen.sum(axis=0)
    return bool((np.minimum(shares[:, :, None], shares[:, None]).sum(axis=0) < LEAST_OVERLAP).any())


def _with_neutral_clear_road(tally: Table, chances: Table) -> Table:
    """How often the road ahead is empty is the traffic's doing. The gap kept to a vehicle is the driver's."""
    if _sets_labels_apart(np.array([tally[:, :-1].sum(axis=(0, 1)), tally[:, -1].sum(axis=0)])):
        return chances
    clear = chances[:, -1:].mean(axis=2, keepdims=True)
    following = chances[:, :-1] / chances[:, :-1].sum(axis=1, keepdims=True)
    return np.hstack([following * (1 - clear), np.broadcast_to(clear, chances[:, -1:].shape)])


def _information(tally: Table, chances: Table) -> float:
    """What a feature tells of the label, in nats, added up over the words."""
    by_label = (chances * np.log(chances / chances.mean(axis=2, keepdims=True))).sum(axis=1)
    return float(by_label.mean(axis=1) @ tally.sum(axis=(1, 2)))


def _without_context(tallies: dict[str, Table], chances: dict[str, Table]) -> dict[str, Table]:
    """Make all labels alike in what the traffic decides, and in what tells too little to trust."""
    chances = chances | {"front": _with_neutral_clear_road(tallies["front"], chances["front"])}
    told = {name: _information(tallies[name], chances[name]) for name in chances}
    neutral = {name for name in ("signal", "lane") if told[name] < LEAST_PART_TOLD * max(told.values())}
    if not _sets_labels_apart(tallies["sides"].sum(axis=0)):
        neutral.add("sides")
    return chances | {name: chances[name].mean(axis=2, keepdims=True) for name in neutral}


def tallies_of(encoding: Encoding, words: Integers, counts: Table) -> dict[str, Table]:
    """For each feature but speed: its counts by speed, known value and label."""
    speed, *others = features_of(words)
    bands, *sizes = encoding.value_counts
    tallies = {}
    for name, values, size in zip(Features._fields[1:], others, sizes, strict=True):
        first = name in OPTIONAL
        tallies[name] = _tally((bands, first + size), (speed, values), counts)[:, first:]
    return tallies


def fit_factors(encoding: Encoding, words: Integers, counts: Table, paper: bool) -> Table:
    """Each feature given the speed and the label. Only for the `paper` does context favour a label."""
    speed, bands = features_of(words).speed, encoding.value_counts[0]
    tallies = tallies_of(encoding, words, counts)
    chances = {name: given_speed(tally) for name, tally in tallies.items()}
    speeds = _tally((bands,), (speed,), counts) + RAREST_TICKS
    if not paper:
        chances = _without_context(tallies, chances)
        speeds = speeds if _sets_labels_apart(speeds) else speeds.sum(axis=1, keepdims=True)
    factors = np.zeros((bands, layout.FACTOR_ROWS, counts.shape[1]))
    for (name, own), rows in zip(chances.items(), ROW_SPANS, strict=True):
        factors[:, rows][:, name in OPTIONAL :][:, : own.shape[1]] = np.log(own)
    factors[:, ROW_SPANS[0]] += np.log(speeds / speeds.sum(axis=0))[:, None]
    return factors.round(DECIMALS)


def _unknowns(words: Integers) -> Integers:
    """Which optional features each word lacks, as bits."""
    return np.asarray(sum((values == 0) << bit for bit, values in enumerate(features_of(words)[2:])))


def list_words(words: Integers, counts: Table, most: int) -> tuple[Integers, Table]:
    """The most frequent words with the paper's estimate, (n + beta) / (N + V beta), for each label.

    Each set of sensors in the corpus gets words of its own, as does speed alone. They count every word
    that has those features, whatever else it has: that is what sums the others out.
    """
    unknowns = _unknowns(words)
    found, tables, frequencies = [], [], []
    for lacking in sorted({*unknowns.tolist(), (1 << len(OPTIONAL)) - 1}):
        able = unknowns & ~lacking == 0
        names = [name for bit, name in enumerate(OPTIONAL) if lacking >> bit & 1]
        distinct, places = np.unique(without(words[able], *names), return_inverse=True)
        tally = _tally((len(distinct),), (places,), counts[able])
        if tally.sum(axis=0).all():
            found.append(distinct)
            tables.append(np.log((tally + BETA) / (tally + BETA).sum(axis=0)))
            frequencies.append(tally.sum(axis=1) * counts[unknowns == lacking].sum().clip(1) / tally.sum())
            if len(names) == len(OPTIONAL):
                frequencies[-1] = tally.sum(axis=1)
    kept = np.argsort(-np.concatenate(frequencies), kind="stable")[:most]
    kept = kept[np.argsort(np.concatenate(found)[kept])]
    return np.concatenate(found)[kept], np.concatenate(tables)[kept].round(DECIMALS)


def fit_codebook(table: WordTable, words: Integers, frequencies: Table, seed: int) -> Integers:
    """k-means over the words' likelihoods, as vehicles with any choice of the sensors would form them."""
    from sklearn.cluster import KMeans

    choices = [names for size in range(len(OPTIONAL) + 1) for names in combinations(OPTIONAL, size)]
    forms, places = np.unique(
        np.concatenate([without(words, *names) for names in choices]), return_inverse=True
    )
    weights = np.bincount(places, np.tile(frequencies, len(choices)))
    points, places = np.unique(
        on_byte_scale(table.relative_log_likelihoods(forms)), axis=0, return_inverse=True
    )
    codes = FEW_CODES if len(points) <= FEW_POINTS else layout.MAX_CODES
    if len(points) > codes:
        clusters = KMeans(codes, n_init=1, max_iter=30, random_state=seed % 2**32)
        points = clusters.fit(points, sample_weight=np.bincount(places.ravel(), weights)).cluster_centers_
    points = np.rint(points * layout.BEST_PHI / points.max(axis=1, keepdims=True))
    return np.unique(points.astype(np.int64), axis=0)
