"""Labeled LDA by collapsed Gibbs sampling: a trip is a document, and a label is a topic."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import gammaln

from ..linker.native import kernel
from . import gibbs_kernel
from .gibbs_kernel import LONGEST_RUN, MOST_TOPICS

BETA = 0.01
ALPHA_SUM = 50.0
SWEEPS = 200
TRACE_EVERY = 10
SHORTEST_RUN = 4  # fewer words are drawn faster one by one

Words = NDArray[np.integer]
Table = NDArray[np.float64]


@dataclass(frozen=True)
class Topics:
    """Counts are means over the second half of the sweeps."""

    words: NDArray[np.int64]  # those that occur, ascending
    word_counts: Table  # words x topics
    trip_counts: Table  # trips x topics
    trace: list[tuple[int, float]]  # the sweep, and log P(words, topics) for each word

    @property
    def probabilities(self) -> Table:
        """P(word | topic), words x topics."""
        smoothed = self.word_counts + BETA
        table: Table = smoothed / smoothed.sum(axis=0)
        return table


def _runs(indices: Words, counts: Words, backing: Words) -> tuple[Words, Words]:
    """Cut each word's repeats into runs, short beside the counts `backing` them, to keep bounds tight."""
    longest = np.clip(np.sqrt(backing) * 0.45, 1, LONGEST_RUN).astype(np.int64)
    longest[np.minimum(longest, counts) < SHORTEST_RUN] = 1
    pieces = -(-counts // longest)
    lengths = np.repeat(longest, pieces)
    lengths[np.cumsum(pieces) - 1] -= pieces * longest - counts
    order = np.argsort(lengths, kind="stable")  # which lets the processor foresee where each run ends
    return np.repeat(indices, pieces)[order], lengths[order]


class Sampler:
    """The state of the chain. Words of a trip with one label have no choice, and are only counted."""

    def __init__(
        self,
        trips: Sequence[Words],
        labels: Sequence[Collection[int]],
        topics: int,
        seed: int,
        alpha: float | None = None,
    ) -> None:
        if not 2 <= topics <= MOST_TOPICS or not all(
            own and set(own) <= set(range(topics)) for own in labels
        ):
            raise ValueError(f"each trip needs labels from among 2 to {MOST_TOPICS} topics")
        random = np.random.default_rng(seed % 2**64)
        self.topics = topics
        self.alpha = alpha or ALPHA_SUM / topics
        bags = [np.unique(trip, return_counts=True) for trip in trips]
        self.words = np.unique(np.concatenate([words for words, _ in bags])).astype(np.int64)
        bags = [(np.searchsorted(self.words, words), counts) for words, counts in bags]
        totals = np.bincount(*map(np.concatenate, zip(*bags, strict=True)))
        self._allowed = np.array([[j in own for j in range(MOST_TOPICS)] for own in labels], np.uint8)
        self._word_counts = np.zeros((len(self.words), MOST_TOPICS))
        self._trip_counts = np.zeros((len(trips), MOST_TOPICS))
        run_rows, run_lengths, choices = [], [], []
        for n, (indices, counts) in enumerate(bags):
            own = np.flatnonzero(self._allowed[n])
            if len(own) == 1:
                self._word_counts[indices, own] += counts
                self._trip_counts[n, own] = counts.sum()
                indices, counts = indices[:0], counts[:0]
            indices, lengths = _runs(indices, counts, np.minimum(totals[indices], counts.sum()))
            run_rows.append((indices * MOST_TOPICS).astype(np.int32))
            run_lengths.append(lengths.astype(np.uint8))
            choices.append(random.integers(len(own), size=lengths.sum(), dtype=np.uint8))
            np.add.at(self._word_counts, (np.repeat(indices, lengths), own[choices[n]]), 1.0)
            self._trip_counts[n, own] += np.bincount(choices[n], minlength=len(own))
        first_runs = np.cumsum([0, *map(len, run_rows)], dtype=np.int64)
        self.free_words = sum(map(len, choices))
        self._state = int(random.integers(1, 1 << 60))
        self._arguments = (
            *(np.concatenate(run_rows), np.concatenate(run_lengths), first_runs, np.concatenate(choices)),
            *(len(trips), self._allowed),
            *(self._word_counts, self._trip_counts, self._trip_counts.sum(axis=0)),
            *(np.zeros(MOST_TOPICS, np.uint8), *np.zeros((4, MOST_TOPICS))),
            *(self.alpha, BETA, BETA * len(self.words)),
        )

    @property
    def word_counts(self) -> Table:
        return self._word_counts[:, : self.topics]

    @property
    def trip_counts(self) -> Table:
        return self._trip_counts[:, : self.topics]

    def sweep(self) -> None:
        self._state = kernel(gibbs_kernel.__name__, "sweep")(*self._arguments, self._state)

    def log_probability(self) -> float:
        """log P(words, topics), for each word."""
        betas, alphas = BETA * len(self.words), self.alpha * self._allowed.sum(axis=1)
        used = self.word_counts[self.word_counts > 0]
        total = (
            (gammaln(used + BETA) - gammaln(BETA)).sum()
            - (gammaln(self.trip_counts.sum(axis=0) + betas) - gammaln(betas)).sum()
            + (gammaln(self.trip_counts + self.alpha) - gammaln(self.alpha)).sum()
            - (gammaln(self.trip_counts.sum(axis=1) + alphas) - gammaln(alphas)).sum()
        )
        return float(total / max(used.sum(), 1))


def fit_topics(
    trips: Sequence[Words],
    labels: Sequence[Collection[int]],
    topics: int,
    seed: int = 0,
    sweeps: int = SWEEPS,
    progress: Callable[[int, int], None] | None = None,
    alpha: float | None = None,
) -> Topics:
    """`labels` holds each trip's topic numbers. `progress` is told the sweeps done and the sweeps in all.

    Without `alpha`, the paper's is taken.
    """
    sampler = Sampler(trips, labels, topics, seed, alpha)
    trace = [(0, sampler.log_probability())]
    if not sampler.free_words:
        return Topics(sampler.words, sampler.word_counts.copy(), sampler.trip_counts.copy(), trace)
    word_counts, trip_counts = np.zeros_like(sampler.word_counts), np.zeros_like(sampler.trip_counts)
    burn_in = sweeps // 2
    for done in range(1, sweeps + 1):
        sampler.sweep()
        if done > burn_in:
            word_counts += sampler.word_counts
            trip_counts += sampler.trip_counts
        if done % TRACE_EVERY == 0 or done == sweeps:
            trace.append((done, sampler.log_probability()))
        if progress:
            progress(done, sweeps)
    return Topics(sampler.words, word_counts / (sweeps - burn_in), trip_counts / (sweeps - burn_in), trace)
