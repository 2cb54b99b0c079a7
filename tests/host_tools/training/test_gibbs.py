from collections import Counter
from itertools import combinations, product
from math import exp, lgamma

import numpy as np
import pytest

from drivestyle_tools.linker import native
from drivestyle_tools.training import gibbs
from drivestyle_tools.training.gibbs import Sampler, fit_topics
from tests.host_tools.training.corpora import planted, tomotopy_model, tomotopy_table


def distance(one, other):
    """Total variation between two tables, averaged over the topics."""
    return np.abs(one - other).sum(axis=0).mean() / 2


@pytest.mark.parametrize(("topics", "labels_a_trip"), [(2, [1, 2]), (3, [2]), (8, [1, 2, 3, 8])])
def test_planted_topics_are_recovered(topics, labels_a_trip):
    corpus, labels, truth = planted(topics, labels_a_trip, trips=80, length=1500, vocabulary=80)
    fitted = fit_topics(corpus, labels, topics)
    start = Sampler(corpus, labels, topics, seed=0).word_counts
    assert distance(fitted.probabilities, truth[fitted.words]) < 0.04
    assert distance(start / start.sum(axis=0), truth[fitted.words]) > 0.15
    assert fitted.trace[-1][1] > fitted.trace[0][1] + 0.1


def test_table_agrees_with_tomotopy_within_the_spread_between_seeds():
    corpus, labels, _ = planted(3, [1, 2, 2, 3], trips=40, length=500, vocabulary=60)
    ours, theirs = [], []
    for seed in range(5):
        sampler = Sampler(corpus, labels, 3, seed)
        for _ in range(300):
            sampler.sweep()
        smoothed = sampler.word_counts + gibbs.BETA
        ours.append(smoothed / smoothed.sum(axis=0))
        model = tomotopy_model(corpus, labels, 3, seed)
        model.train(300, workers=1)
        theirs.append(tomotopy_table(model))
    between_seeds = [distance(*pair) for pair in combinations(theirs, 2)]
    assert np.mean([distance(*pair) for pair in product(ours, theirs)]) <= max(between_seeds)
    assert distance(fit_topics(corpus, labels, 3).probabilities, np.mean(theirs, axis=0)) < min(between_seeds)


def test_the_chain_visits_states_as_the_exact_posterior_says(monkeypatch):
    monkeypatch.setattr(gibbs, "_runs", lambda indices, counts, _: (indices, counts))  # the loosest bounds
    monkeypatch.setattr(gibbs, "BETA", 0.4)
    monkeypatch.setattr(gibbs, "ALPHA_SUM", 2.1)
    corpus, labels = [np.array([0, 0, 1]), np.array([1, 1]), np.array([0])], [{0, 1, 2}, {0, 2}, {1}]
    tokens = [(trip, word) for trip, words in enumerate(corpus) for word in words]
    exact = Counter()
    for assignment in product(*(labels[trip] for trip, _ in tokens)):
        by_word, by_trip = np.zeros((2, 3)), np.zeros((3, 3))
        for (trip, word), topic in zip(tokens, assignment, strict=True):
            by_word[word, topic] += 1
            by_trip[trip, topic] += 1
        exact[by_word.tobytes()] += exp(
            sum(map(lgamma, by_word.flat + np.array(0.4)))
            + sum(map(lgamma, by_trip.flat + np.array(0.7)))
            - sum(map(lgamma, by_word.sum(axis=0) + 0.8))
        )
    sampler, visits = Sampler(corpus, labels, 3, seed=1), Counter()
    for _ in range(30_000):
        sampler.sweep()
        visits[sampler.word_counts.tobytes()] += 1
    assert sum(abs(visits[s] / visits.total() - exact[s] / exact.total()) for s in exact | visits) / 2 < 0.025


def test_words_stay_within_their_trips_labels():
    corpus, labels, _ = planted(5, [1, 2, 3], trips=12, length=200, vocabulary=30)
    fitted = fit_topics(corpus, labels, 5, sweeps=10)
    assert [set(np.flatnonzero(counts)) for counts in fitted.trip_counts] == labels
    assert fitted.word_counts.sum(axis=1) == pytest.approx(np.bincount(np.concatenate(corpus))[fitted.words])


def test_single_labels_are_counted_and_empty_trips_are_harmless():
    fitted = fit_topics([np.array([7, 7, 900]), np.array([], int), np.array([900])], [{0}, {0, 1}, {1}], 2)
    assert fitted.words.tolist() == [7, 900]
    assert fitted.word_counts.tolist() == [[2, 0], [1, 1]]


def test_a_seed_fixes_the_result_with_or_without_numba(monkeypatch):
    corpus, labels, _ = planted(3, [2, 3], trips=4, length=100, vocabulary=20)
    reports = []
    first = fit_topics(corpus, labels, 3, seed=5, sweeps=12, progress=lambda *report: reports.append(report))
    assert reports == [(done, 12) for done in range(1, 13)]
    assert [sweep for sweep, _ in first.trace] == [0, 10, 12]
    assert not np.array_equal(first.word_counts, fit_topics(corpus, labels, 3, seed=6, sweeps=12).word_counts)
    monkeypatch.setenv("NUMBA_DISABLE_JIT", "1")
    monkeypatch.setattr(gibbs, "kernel", native.cache(native.kernel.__wrapped__))
    assert np.array_equal(first.word_counts, fit_topics(corpus, labels, 3, seed=5, sweeps=12).word_counts)


@pytest.mark.parametrize(("labels", "topics"), [([set()], 2), ([{2}], 2), ([{0}], 1), ([{0}], 9)])
def test_impossible_labels_are_refused(labels, topics):
    with pytest.raises(ValueError, match="needs labels"):
        fit_topics([np.array([1])], labels, topics)
