"""Why a trip got its verdict: its gravest episodes, and its commonest words."""

import heapq
from collections import Counter
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from drivestyle.behaviour import layout
from drivestyle.sensing.sampled import UNKNOWN

from ..model.behaviour import BehaviourModel
from ..model.behaviour_words import features_of, remarkable_part
from ..vehicles.harsh_limits import HarshLimits
from .episodes import Episode, Finder, Seconds, seconds_of

MOST_OF_A_KIND, MINOR_OF_A_KIND = 30, 3
FREQUENT_WORDS = 10
SEARCHED_ROWS = 4 * 3600  # at a time, so that memory does not grow with the trip
MANY_POINTS = 20  # a cause that lost a trip this many must have a reason
CLEAR_ODDS = 1.1  # by which an episode's words must favour a label that has no order

CAUSE_OF_KIND = {
    "hard_acceleration": "acceleration",
    "hard_braking": "braking",
    "close_following": "close_following",
    "high_speed": "speed",
    "hard_cornering": "cornering",
    "weaving": "weaving",
}
# The feature of the words by which each kind speaks for a label that has no order, and its first row.
_FEATURE_OF_KIND = {
    **dict.fromkeys(
        ("hard_acceleration", "hard_braking", "steady_pace"), ("acceleration", layout.ACCELERATION_ROW)
    ),
    **dict.fromkeys(("close_following", "roomy_following"), ("front", layout.FRONT_ROW)),
    "lane_change": ("signal", layout.SIGNAL_ROW),
}


class Reasons:
    """One for each trip. It keeps the gravest episodes of each kind."""

    def __init__(self, model: BehaviourModel, limits: HarshLimits) -> None:
        self._model, self._limits = model, limits
        self._free_kph = model.ranking.free_speed / 100 if model.ranking else np.inf
        self._first_time_s: float | None = None
        self._waiting: list[Seconds] = []
        self._episodes: list[Episode] = []
        self._words: Counter[int] = Counter()

    def add(self, time_s: NDArray[np.float64], rows: NDArray[np.int32], traces: NDArray[np.int32]) -> None:
        """Take the next rows as the core recorded them, with their times, and the trace of each tick."""
        if not len(traces):
            return
        words = traces[:, layout.WORD]
        distinct, counts = np.unique(words[words != UNKNOWN], return_counts=True)
        for word, count in zip(remarkable_part(distinct).tolist(), counts.tolist(), strict=True):
            self._words[word] += count
        if len(rows):
            if self._first_time_s is None:
                self._first_time_s = round(float(time_s[0]), 3)
            self._waiting.append(seconds_of(time_s, rows))
        while (count := sum(len(part.speed) for part in self._waiting)) > SEARCHED_ROWS:
            waiting = self._joined()
            kept = self._with_episodes_of(waiting.part(0, SEARCHED_ROWS))
            self._episodes = [replace(episode, seconds=episode.seconds.copy()) for episode in kept]
            self._waiting = [waiting.part(SEARCHED_ROWS, count)]

    def _joined(self) -> Seconds:
        return Seconds(*map(np.concatenate, zip(*self._waiting, strict=True)))

    def _with_episodes_of(self, rows: Seconds) -> list[Episode]:
        """The gravest of those found so far and those of `rows`, gravest first."""
        found = (
            Finder(rows, self._limits, self._free_kph, MOST_OF_A_KIND, MINOR_OF_A_KIND).episodes()
            if len(rows.speed)
            else ()
        )
        kept = []
        counts: Counter[tuple[str, bool]] = Counter()
        for episode in sorted([*self._episodes, *found], key=lambda episode: -episode.gravity):
            counts[episode.kind, episode.notable] += 1
            if counts[episode.kind, episode.notable] <= (
                MOST_OF_A_KIND if episode.notable else MINOR_OF_A_KIND
            ):
                kept.append(episode)
        return kept

    def _label(self, episode: Episode) -> str | None:
        """The label that the episode spoke for, if the model draws anything from it."""
        if ranking := self._model.ranking:
            if episode.kind == "lane_change":
                return None
            return ranking.order[-1 if episode.kind in CAUSE_OF_KIND else 0]
        if episode.kind not in _FEATURE_OF_KIND:
            return None
        name, first = _FEATURE_OF_KIND[episode.kind]
        words = episode.seconds.word
        features = features_of(words[~np.isnan(words)].astype(int))
        factors = self._model.table.factors[features.speed, first + getattr(features, name)].mean(axis=0)
        second, best = np.sort(factors)[-2:]
        return self._model.labels[factors.argmax()] if best - second >= np.log(CLEAR_ODDS) else None

    def events(self, totals: dict[str, Any]) -> list[dict[str, Any]]:
        """The gravest first. `totals` holds the trip's verdict and score, which they must account for."""
        episodes = self._with_episodes_of(self._joined()) if self._waiting else []
        labelled = [(episode, label) for episode in episodes if (label := self._label(episode))]
        verdict, lost = totals["behaviour"], totals["score_by_cause"] or {}
        ranking = self._model.ranking
        told = {
            episode.kind for episode, label in labelled if episode.notable and (ranking or label == verdict)
        }
        if ranking:
            wanted = {
                kind for kind, cause in CAUSE_OF_KIND.items() if lost.get(cause, 0) >= MANY_POINTS
            } - told
            if verdict == ranking.order[0]:
                wanted = set()
            if verdict == ranking.order[-1] and not told & CAUSE_OF_KIND.keys():
                wanted |= {max(CAUSE_OF_KIND, key=lambda kind: lost.get(CAUSE_OF_KIND[kind], 0))}
        else:
            wanted = set() if told else {episode.kind for episode, label in labelled if label == verdict}
        events = [
            {
                "time_s": round(float(episode.seconds.time_s[0]), 3),
                "duration_s": float(len(episode.seconds.time_s)),
                "kind": episode.kind,
                "label": label if episode.notable else verdict,
                "text": episode.text,
            }
            for episode, label in labelled
            if episode.notable or (episode.kind in wanted and (ranking or label == verdict))
        ]
        if ranking and verdict == ranking.order[-1] and all(event["label"] != verdict for event in events):
            cause = max(lost, key=lambda cause: lost[cause]).replace("_", " ")
            text = f"No moment stands out; over the whole trip, {cause} lost most points"
            whole = {"time_s": self._first_time_s, "duration_s": totals["duration_s"], "kind": "whole_trip"}
            events.insert(0, {**whole, "label": verdict, "text": text})
        return events

    def frequent_words(self) -> list[dict[str, Any]]:
        total, describe = self._words.total(), self._model.encoding.describe
        frequent = heapq.nsmallest(FREQUENT_WORDS, ((-count, word) for word, count in self._words.items()))
        return [{"text": describe(word), "share": round(-count / total, 4)} for count, word in frequent]
