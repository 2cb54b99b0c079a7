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
    score: int | None
    traces: NDArray[np.int32]  # ticks x TRACE_END
    behaviour: NDArray[np.int32]  # the core's buffer at the end

    @property
    def moving_ticks(self) -> int:
        return int(self.behaviour[layout.MOVING_TICKS])

    @property
    def evidence(self) -> Integers:
        """Of each word that was weighed."""
        evidence = self.traces[:, layout.EVIDENCE]
        return np.extract(evidence != UNKNOWN, evidence)

    @property
    def words(self) -> Integers:
        """Those that were scored."""
        words = self.traces[:, layout.WORD]
        return np.extract(words != UNKNOWN, words)


def _inputs(scenes: Scenes) -> tuple[Scenes, int, NDArray[np.int32]]:
    if scenes.shape[1:] != (SCENE_END,):
        raise ValueError(f"scenes need {SCENE_END} columns")
    return np.ascontiguousarray(scenes), len(scenes), np.zeros(SCENE_END, np.int32)


def words_of(encoding: Encoding, scenes: Scenes, ordered: bool = False) -> Integers:
    """The words of the ticks that are scored."""
    words = np.zeros(len(scenes), np.int32)
    kernel(behaviour_kernel.__name__, "form_words")(*_inputs(scenes), encoding.settings(ordered), words)
    return np.extract(words != UNKNOWN, words)


def score_trip(model: BehaviourModel, scenes: Scenes) -> TripScore:
    lexicon, behaviour = model.buffers()
    traces = np.zeros((len(scenes), layout.TRACE_END), np.int32)
    kernel(behaviour_kernel.__name__, "score_scenes")(*_inputs(scenes), lexicon, behaviour, traces)
    verdict, score = behaviour[[layout.TRIP_VERDICT, layout.TRIP_SCORE]].tolist()
    if verdict == UNKNOWN:
        return TripScore(None, None, None, traces, behaviour)
    shares = behaviour[layout.TRIP_SHARES :][: len(model.labels)] / WHOLE_SHARE
    return TripScore(model.labels[verdict], shares, None if score == UNKNOWN else score, traces, behaviour)


def converged_shares(model: BehaviourModel, words: Integers) -> Table:
    """Expectation-maximisation to its end, in floats, on the table as it was before packing."""
    distinct, counts = np.unique(words, return_counts=True)
    likelihoods = np.exp(model.table.relative_log_likelihoods(distinct))
    shares: Table = np.full(len(model.labels), 1 / len(model.labels))
    while True:
        totals: Table = shares * (counts / (likelihoods @ shares) @ likelihoods) + model.prior_words
        before, shares = shares, totals / totals.sum()
        if np.abs(shares - before).max() < CONVERGED:
            return np.asarray(shares)
