"""The bundled behaviour models: real driving, labelled by a rule that compares it with itself."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from drivestyle.behaviour import layout
from drivestyle.behaviour.verdicts import FEWEST_TRIP_WORDS

from ..model.behaviour import BehaviourModel
from ..model.behaviour_runs import Scenes, words_of
from ..model.behaviour_score import MINUTE_WORDS, Ranking
from ..model.behaviour_words import DEFAULT_ENCODING, STEADY_MM_S2, Integers, features_of
from ..model.lexicon import Table
from .behaviour import fit_table, ranking_of
from .behaviour_evidence import FEWEST_WORDS, above_crawling, band_middles
from .behaviour_scale import (
    FREE_CORNERING_MM_S2,
    FREE_SPEED,
    harshest_cut,
    scaled,
    whole,
    with_cuts,
    with_rules,
)
from .labels import LEVELS

_CARS = "real cars of the Vehicle Energy Dataset, with rule-made labels"
_RULES = "close following, very high speed, cornering and weaving count by rule"
ORIGINS = {
    "car": f"{_CARS}; {_RULES}",
    "electric": f"{_CARS}; {_RULES}",
    "heavy": f"{_CARS}, scaled to one real lorry; {_RULES}",
}

CUT_PERCENTILES = (23, 85)  # careful below the first, and aggressive from the second on
_OUTWARD_MM_S2 = (150, 300, 450, 600, 800, 1000, 1250, 1500, 1850, 2300, 3000)
ENCODING = replace(
    DEFAULT_ENCODING,
    speed_edges=(2000, 3000, 4000, 5000, 6000, 8000, 10500),
    acceleration_edges=(*(-edge for edge in reversed(_OUTWARD_MM_S2)), *_OUTWARD_MM_S2),
    headway_edges=(500, 750, 900, 1100, 1400, 2200),
    slope_ticks=30,  # over 3 s, acceleration is nearly the same however often and finely speed is read
)
MEMORY_WORDS = 350
BELIEVED_PCT = 43
COASTING_MM_S2 = 800  # drag and the engine slow a car by up to this much, without the brake
LEAST_ROAD_PART = 0.7  # of the usual evidence, that ordinary driving gives at any speed

# The labelling rule: what exceeds this many times the fleet's root mean square at the same speed.
ORDINARY_SPREADS, WILDEST_SPREADS = 2.5, 8
BRAKING_WEIGHT = 0.3  # traffic forces braking more often than it forces speeding up

# The fleet has no radar. For each band of headway, in units of the aggressive cut: about one in twenty real
# followers is under 0.85 s, and half are under 1.7 s. The last is also a clear road's.
FRONT_EVIDENCE = (7.0, 5.3, 1.6, 0.5, 0.05, -0.08, -0.08)


def _middles(edges: Sequence[int]) -> Table:
    padded = np.array([2 * edges[0] - edges[1], *edges, 2 * edges[-1] - edges[-2]])
    return np.asarray((padded[1:] + padded[:-1]) / 2)


def _tally(words: Integers) -> Table:
    """Speed bands x bands of acceleration, without crawling."""
    features, shape = features_of(words[above_crawling(ENCODING, words)]), ENCODING.value_counts[:2]
    places = np.ravel_multi_index(features[:2], shape)
    return np.bincount(places, minlength=np.prod(shape)).reshape(shape).astype(float)


def _spreads(tally: Table) -> Table:
    """For each entry of `tally`: the root mean square of acceleration of that sign, at that speed."""
    middles = _middles(ENCODING.acceleration_edges)
    chances = (tally + 1e-9) / (tally + 1e-9).sum(axis=1, keepdims=True)
    rising, falling = (
        np.sqrt(chances @ part**2)[:, None] for part in (middles.clip(0), middles.clip(None, 0))
    )
    return np.asarray(np.where(middles > 0, rising, falling))


def label_minutes(minutes: Sequence[Integers]) -> list[tuple[str]]:
    """By how far each minute's acceleration exceeds what the same speeds bring out in all of them."""
    tallies = np.array([_tally(words) for words in minutes])
    everyone, middles = tallies.sum(axis=0), _middles(ENCODING.acceleration_edges)
    excess = (np.abs(middles) / _spreads(everyone)).clip(ORDINARY_SPREADS, WILDEST_SPREADS)
    excess = (excess - ORDINARY_SPREADS) * np.where(middles > 0, 1, BRAKING_WEIGHT)
    excess -= np.average(excess, axis=1, weights=everyone + 1e-9)[:, None]
    means = np.tensordot(tallies, excess) / tallies.sum(axis=(1, 2))
    return [(LEVELS[rank],) for rank in np.searchsorted(np.percentile(means, CUT_PERCENTILES), means)]


def _with_roads_alike(ranking: Ranking, tally: Table) -> Ranking:
    """Raise the evidence of speeding up at those speeds at which ordinary driving gives little.

    Otherwise a motorway would be calm whoever drove on it.
    """
    rising = np.array(ENCODING.acceleration_edges) > 0
    sums = (ranking.acceleration * rising @ band_middles(ENCODING) * tally).sum(axis=1)
    words = tally.sum(axis=1)
    wanted = LEAST_ROAD_PART * sums.sum() / words.sum() * words / sums.clip(1)
    factors = np.maximum.accumulate(np.where(words >= FEWEST_WORDS, wanted, 0).clip(1))
    return replace(ranking, acceleration=whole(ranking.acceleration * np.where(rising, factors[:, None], 1)))


def behaviour_of_cars(trips: Sequence[Scenes], seed: int) -> BehaviourModel:
    """A minute is a document, since its label then says more of each of its words than a trip's would."""
    words = [words_of(ENCODING, scenes, ordered=True) for scenes in trips]
    words = [own[above_crawling(ENCODING, own)] for own in words]
    judged = [scenes for scenes, own in zip(trips, words, strict=True) if len(own) >= FEWEST_TRIP_WORDS]
    minutes = [
        own[end - MINUTE_WORDS : end]
        for own in words
        for end in range(MINUTE_WORDS, len(own) + 1, MINUTE_WORDS)
    ]
    model, topics = fit_table(ENCODING, minutes, label_minutes(minutes), seed=seed)
    ranking = ranking_of(model, topics, minutes, LEVELS, COASTING_MM_S2)
    assert ranking
    ranking = _with_roads_alike(ranking, np.sum([_tally(own) for own in minutes], axis=0))
    model = replace(model, codebook=model.codebook[:0], memory_words=MEMORY_WORDS)
    for last in False, True:  # the rules go by the cuts, and then move them
        ranking, means = scaled(replace(model, ranking=ranking), judged)
        ranking = with_cuts(ranking, np.nanpercentile(means, CUT_PERCENTILES))
        ranking = ranking if last else with_rules(ranking, heavy=False)
    front = whole(harshest_cut(ranking) * np.array([layout.ABSENT, *FRONT_EVIDENCE]))
    # A minute is only partly believed, so the outer labels must reach their whole share sooner.
    ramps = ranking.ramps.copy()
    ramps[0, 0] = ranking.usual * (100 - BELIEVED_PCT) // 100
    ramps[-1, -1] = (ramps[-1, -1] + ramps[-1, -2]) // 2
    return replace(model, ranking=replace(ranking, front=front, believed_pct=BELIEVED_PCT, ramps=ramps))


def behaviour_of_lorries(of_cars: BehaviourModel, cars: Sequence[Scenes], lorry: Scenes) -> BehaviourModel:
    """The cars' model, with speeding up measured against a real lorry's at the same speeds.

    A lorry's speed is smooth whoever drives it. So without a view ahead, it is never called careful.
    """
    ranking = of_cars.ranking
    assert ranking
    tallies = [
        np.sum([_tally(words_of(ENCODING, scenes, ordered=True)) for scenes in own], axis=0)
        for own in ([lorry], cars)
    ]
    driven = tallies[0].sum(axis=1) >= FEWEST_TRIP_WORDS
    ratio = (_spreads(tallies[0]) / _spreads(tallies[1]))[driven, -1].mean()
    _, cut, end = ranking.ramps[0].tolist()
    blind = cut + (end - cut) // 8  # where moderate leads careful clearly
    edges = tuple(
        edge if edge <= STEADY_MM_S2 else STEADY_MM_S2 + round(ratio * (edge - STEADY_MM_S2))
        for edge in ENCODING.acceleration_edges
    )
    ranking = replace(
        ranking,
        blind=blind,
        free_speed=FREE_SPEED[True],
        free_cornering=FREE_CORNERING_MM_S2[True],
    )
    return replace(of_cars, encoding=replace(ENCODING, acceleration_edges=edges), ranking=ranking)
