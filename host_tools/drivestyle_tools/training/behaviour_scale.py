"""For ordered labels: the scale that ranks a trip's evidence, the verdicts' cuts, and what rules add."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike

from drivestyle.behaviour import layout

from ..model.behaviour import BehaviourModel
from ..model.behaviour_runs import Scenes, score_trip
from ..model.behaviour_score import MINUTE_WORDS, MOST_WEIGHT, Ranking
from ..model.behaviour_words import Integers
from ..model.lexicon import Table
from .behaviour_evidence import EVIDENCE_SPAN, Evidence

RAMP_REACH = 0.7  # of the way to the next cut, on each side of a cut

# No training set holds enough of these, so rules give them. Evidence is in units of the harshest label's
# cut: 1 is what makes a trip aggressive if it goes on throughout.
SPEED_EVIDENCE, CORNERING_EVIDENCE = 0.6, 3.0  # for each 10 km/h and each m/s² beyond what is free
WEAVING_EVIDENCE = 6.0  # for each m/s
FREE_SPEED, FREE_CORNERING_MM_S2 = {False: 13_500, True: 11_200}, {False: 3200, True: 2400}  # by being heavy


def whole(evidence: ArrayLike) -> Integers:
    """Rounded, and within what the lexicon can hold."""
    return np.asarray(np.rint(evidence).clip(-layout.ENTRY_ZERO, layout.MOST_EVIDENCE), np.int64)


def unscaled_ranking(order: Sequence[str], evidence: Evidence) -> Ranking:
    """One that can weigh words, but not yet score them."""
    return Ranking(
        order=tuple(order),
        acceleration=whole(evidence.acceleration),
        front=whole(evidence.front),
        free_speed=0,
        speed_weight=0,
        free_cornering=0,
        cornering_weight=0,
        weaving_weight=0,
        usual=0,
        blind=-layout.ENTRY_ZERO,
        spread=0,
        believed_pct=100,
        scale=np.zeros(layout.SCALE_KNOTS, np.int64),
        ramps=np.zeros((len(order) - 1, layout.RAMP_KNOTS), np.int64),
    )


def scaled(model: BehaviourModel, trips: Iterable[Scenes]) -> tuple[Ranking, Table]:
    """The model's ranking on the scale of these trips, and each one's mean evidence, or NaN without any."""
    model = replace(model, codebook=model.codebook[:0])  # inference would only take time
    assert model.ranking
    sums, counts, departures = [], [], [np.zeros(1)]
    for scenes in trips:
        evidence = score_trip(model, scenes).evidence
        sums.append(evidence.sum(dtype=np.int64))
        counts.append(len(evidence))
        if (minutes := len(evidence) // MINUTE_WORDS) > 1:
            means = evidence[: minutes * MINUTE_WORDS].reshape(minutes, -1).mean(axis=1)
            departures.append((means - means.mean()) * np.sqrt(minutes / (minutes - 1)))
    usual = round(sum(sums) / sum(counts))
    means = (np.array(sums) + usual * layout.USUAL_WORDS) / (np.array(counts) + layout.USUAL_WORDS)
    means[np.array(counts) == 0] = np.nan
    spread, between = np.concatenate(departures).std(), np.nanstd(means)
    ranking = replace(
        model.ranking,
        usual=usual,
        spread=min(round(spread), MOST_WEIGHT),
        believed_pct=max(round(100 * (between + 1) / np.hypot(between + 1, spread)), 1),
        scale=whole(np.nanpercentile(means, np.linspace(0.2, 99.8, layout.SCALE_KNOTS))),
    )
    return ranking, means


def cuts_between_labels(means: Table, shares: Table) -> Table:
    """Between each two neighbouring labels, where both are equally many of their own spreads away.

    `shares` is trips x labels, calmest first. Few trips tell a spread badly, so it is drawn to their mean.
    """
    known = ~np.isnan(means)
    means, shares = means[known], shares[known] + 1e-9
    centres = means @ shares / shares.sum(axis=0)
    spreads = np.sqrt((shares * (means[:, None] - centres) ** 2).sum(axis=0) / shares.sum(axis=0))
    spreads += 0.25 * spreads.mean() + 1
    cuts = [
        (centres[low] * spreads[high] + centres[high] * spreads[low]) / (spreads[low] + spreads[high])
        for low, high in pairwise(range(len(centres)))
    ]
    return np.maximum.accumulate(cuts)


def with_cuts(ranking: Ranking, cuts: Table) -> Ranking:
    """Each label's share falls through one half at its cuts, so that the verdict's is the greatest."""
    cuts = np.ceil(cuts)
    gaps = np.diff(cuts) if len(cuts) > 1 else np.array([EVIDENCE_SPAN / 2])
    below, above = np.append(gaps[0], gaps)[: len(cuts)], np.append(gaps, gaps[-1])[: len(cuts)]
    ramps = np.column_stack([cuts - RAMP_REACH * below, cuts, cuts + RAMP_REACH * above])
    return replace(ranking, ramps=whole(ramps))


def harshest_cut(ranking: Ranking) -> int:
    """The evidence that steady driving on a clear road must gain to get the harshest label."""
    return max(int(ranking.ramps[-1, 1] - ranking.front.min()), 1)


def with_rules(ranking: Ranking, heavy: bool) -> Ranking:
    """With speed far above any usual limit, hard cornering and weaving counting against the driver."""
    unit = harshest_cut(ranking)
    return replace(
        ranking,
        free_speed=FREE_SPEED[heavy],
        speed_weight=min(round(unit * SPEED_EVIDENCE), MOST_WEIGHT),
        free_cornering=FREE_CORNERING_MM_S2[heavy],
        cornering_weight=min(round(unit * CORNERING_EVIDENCE), MOST_WEIGHT),
        weaving_weight=min(round(unit * WEAVING_EVIDENCE), MOST_WEIGHT),
    )
