"""For ordered labels: from the LLDA table to evidence that only ever grows with harshness.

Between two neighbouring labels, a feature's value has the evidence log P(value | speed, harsher) less
log P(value | speed, calmer). Counts are noisy, and say odd things of what is rare, so each such table is
replaced by the nearest one in which worse never counts less. The tables are then weighed by how well they
rank the trips, since a product of features counts twice what two of them both tell.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy.optimize import nnls

from drivestyle.behaviour import layout
from drivestyle.behaviour.evidence import CRAWLING_SPEED

from ..model.behaviour_words import Encoding, Integers, features_of
from ..model.lexicon import Table
from .behaviour_table import given_speed, tallies_of

EVIDENCE_SPAN = 600  # between the calmest label's trips and the harshest's
RIDGE = 0.02  # keeps the weights of tables that say the same from being chosen by chance
FEWEST_WORDS = 20_000  # that the bands from some speed on need to be told from the slower ones


@dataclass(frozen=True)
class Evidence:
    """As in `Ranking`, but not yet whole numbers."""

    acceleration: Table
    front: Table

    def of_words(self, encoding: Encoding, words: Integers) -> Table:
        """Each word's evidence, at the middle of its band of acceleration."""
        features = features_of(words)
        evidence = (self.acceleration @ band_middles(encoding))[features.speed, features.acceleration]
        return np.asarray(evidence + self.front[features.front])


def band_middles(encoding: Encoding) -> Table:
    """Edges x bands: what turns values at the edges into values at the bands' middles."""
    edges = len(encoding.acceleration_edges)
    middles = (np.eye(edges, edges + 1) + np.eye(edges, edges + 1, 1)) / 2
    middles[:2, 0], middles[-2:, -1] = (1.5, -0.5), (-0.5, 1.5)
    return middles


def _nearest(shapes: Table, wanted: Table, weights: Table) -> Table:
    """The amounts of `shapes`, none negative, whose sum is nearest to `wanted`."""
    root = np.sqrt(weights.ravel())
    design = shapes.reshape(len(shapes), -1).T * root[:, None]
    return np.asarray(nnls(design, wanted.ravel() * root, maxiter=100 * len(shapes))[0])


def _odds(tally: Table, calmer: int, harsher: int) -> tuple[Table, Table]:
    """Speed bands x values: the log odds for the harsher label, and how sure each is."""
    chances = given_speed(tally)
    sureness = 1 / (1 / (tally[..., calmer] + 1) + 1 / (tally[..., harsher] + 1))
    return np.log(chances[..., harsher] / chances[..., calmer]), sureness


def _pedal_tables(encoding: Encoding, tally: Table, pair: tuple[int, int], coasting: int) -> Iterator[Table]:
    """Tables that are 0 at a steady speed, rise ever faster with the pedal, and never fall with speed.

    If they rose more slowly, a harder manoeuvre would count less in all, since it is over sooner.
    """
    edges = np.array(encoding.acceleration_edges)
    odds, sureness = _odds(tally, *pair)
    steady = odds[:, np.searchsorted(edges, 0), None]
    words = tally.sum(axis=(1, 2))
    bands = np.arange(len(tally))[:, None]
    starts = [0, *(np.flatnonzero(np.cumsum(words[::-1])[::-1][2:] >= FEWEST_WORDS) + 2)]
    for sign, free in (1, 0), (-1, coasting):
        bends = [bend for bend in sign * edges if free <= bend < max(sign * edges) and bend > 0]
        shapes = np.array(
            [(bands >= start) * (sign * edges - bend).clip(0) / 1000 for start in starts for bend in bends]
        )
        # Either all that exceeds a steady speed counts, or only what speaks for the harsher label.
        for wanted in odds - steady, odds.clip(0):
            yield np.tensordot(_nearest(shapes @ band_middles(encoding), wanted, sureness), shapes, 1)


def _front_table(tally: Table, pair: tuple[int, int]) -> Table:
    """A shorter gap never counts less. A clear road is the longest, and an absent front is the mean."""
    odds, sureness = (part[:, :-1] for part in _odds(tally, *pair))
    weights = sureness.sum(axis=0)
    steps = np.vstack([np.tri(len(weights)), -np.ones(len(weights))])
    gaps = _nearest(steps, (odds * sureness).sum(axis=0) / weights, weights) @ steps
    known = np.append(gaps, gaps[-1])
    known -= np.average(known, weights=tally.sum(axis=(0, 2)))
    return np.pad(known, (1, layout.FRONT_VALUES - 1 - len(known)))


def _candidates(encoding: Encoding, words: Integers, counts: Table, coasting: int) -> Iterator[Evidence]:
    tallies = tallies_of(encoding, words, counts)
    no_pedal = np.zeros((encoding.value_counts[0], len(encoding.acceleration_edges)))
    for pair in pairwise(range(counts.shape[1])):
        for table in _pedal_tables(encoding, tallies["acceleration"], pair, coasting):
            yield Evidence(table, np.zeros(layout.FRONT_VALUES))
        if tallies["front"][..., pair].sum(axis=(0, 1)).all():
            yield Evidence(no_pedal, _front_table(tallies["front"], pair))


def above_crawling(encoding: Encoding, words: Integers) -> Integers:
    """Which of the words the core weighs."""
    return np.asarray(
        features_of(words).speed >= np.searchsorted(encoding.speed_edges, CRAWLING_SPEED, "right")
    )


def fit_evidence(
    encoding: Encoding,
    words: Integers,
    counts: Table,
    trips: Sequence[Integers],
    ranks: Table,
    coasting: int = 0,
) -> Evidence | None:
    """`counts` is words x labels, calmest first, and `ranks` is each trip's place in that order.

    Slowing by up to `coasting` mm/s² counts for nothing. None if nothing in the words grows with the order.
    """
    weighed = above_crawling(encoding, words)
    candidates = list(_candidates(encoding, words[weighed], counts[weighed], coasting))
    by_word = np.array([each.of_words(encoding, words) * weighed for each in candidates] + [weighed]).T
    sums = np.array([by_word[np.searchsorted(words, trip)].sum(axis=0) for trip in trips])
    kept = sums[:, -1] > 0
    if not kept.any():
        return None
    means, ranks = sums[kept, :-1] / sums[kept, -1:], ranks[kept]
    spreads = means.std(axis=0) + 1e-3
    design = np.vstack(
        [(means - means.mean(axis=0)) / spreads, np.sqrt(RIDGE * len(means)) * np.eye(len(spreads))]
    )
    weights = nnls(design, np.pad(ranks - ranks.mean(), (0, len(spreads))))[0] / spreads
    rise = np.cov(means @ weights, ranks, bias=True)[0, 1] / max(ranks.var(), 1e-9) * (counts.shape[1] - 1)
    if rise < 1e-3:
        return None
    weights *= EVIDENCE_SPAN / rise
    return Evidence(
        np.tensordot(weights, [each.acceleration for each in candidates], 1),
        weights @ [each.front for each in candidates],
    )
