"""Words and scores of a recorded trip: as the device finds them, and by converged inference."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from drivestyle.behaviour import layout
from drivestyle.sensing.sampled import SCENE_END, UNKNOWN, WHOLE_SHARE

from ..linker.native import kernel
from . import behaviour_kernel
from .behaviour import BehaviourModel
from .behaviour_words import Encoding, Integers
from .lexicon import Table

Scenes = NDArray[np.int32]  # ticks x SCENE_END

CONVERGED = 1e-9


@dataclass(frozen=True)
class TripScore:
    verdict: str | None
    shares: Table | None  # in the order of the model's labels
    moving_ticks: int
    traces: NDArray[np.int32]  # ticks x TRACE_END

    @property
    def words(self) -> Integers:
        """Those that were scored."""
        words = self.traces[:, layout.WORD]
        return np.extract(words != UNKNOWN, words)


def _inputs(scenes: Scenes) -> tuple[Scenes, int, NDArray[np.int32]]:
    if scenes.shape[1:] != (SCENE_END,):
        raise ValueError(f"scenes need {SCENE_END} columns")
    return np.ascontiguousarray(scenes), len(scenes), np.zeros(SCENE_END, np.int32)


def words_of(encoding: Encoding, scenes: Scenes) -> Integers:
    """The words of the ticks that are scored."""
    words = np.zeros(len(scenes), np.int32)
    kernel(behaviour_kernel.__name__, "form_words")(*_inputs(scenes), encoding.settings(), words)
    return np.extract(words != UNKNOWN, words)


def score_trip(model: BehaviourModel, scenes: Scenes) -> TripScore:
    lexicon, scoring = model.buffers()
    traces = np.zeros((len(scenes), layout.TRACE_END), np.int32)
    kernel(behaviour_kernel.__name__, "score_scenes")(*_inputs(scenes), lexicon, scoring, traces)
    verdict, moving_ticks = scoring[[layout.TRIP_VERDICT, layout.MOVING_TICKS]].tolist()
    if verdict == UNKNOWN:
        return TripScore(None, None, moving_ticks, traces)
    shares = scoring[layout.TRIP_SHARES :][: len(model.labels)] / WHOLE_SHARE
    return TripScore(model.labels[verdict], shares, moving_ticks, traces)


def converged_shares(model: BehaviourModel, words: Integers) -> Table:
    """Expectation-maximisation to its end, in floats, on the table as it was before packing."""
    distinct, counts = np.unique(words, return_counts=True)
    likelihoods = np.exp(model.table.evidence(distinct))
    shares: Table = np.full(len(model.labels), 1 / len(model.labels))
    while True:
        totals: Table = shares * (counts / (likelihoods @ shares) @ likelihoods) + model.prior_words
        before, shares = shares, totals / totals.sum()
        if np.abs(shares - before).max() < CONVERGED:
            return np.asarray(shares)
