"""Why a trip got its verdict: the stretches whose words spoke most clearly, in plain language."""

import heapq
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from drivestyle.behaviour.layout import ACCELERATION, FRONT_ROW, LEFT_CHANGE, RIGHT_CHANGE, SIGNAL_ROW, WORD
from drivestyle.sensing.layout import TICKS_PER_SECOND
from drivestyle.sensing.sampled import CLEAR, SCENE_ACCELERATION, SCENE_LEAD, SCENE_SPEED, UNKNOWN

from ..model.behaviour import BehaviourModel
from ..model.behaviour_words import STEADY_MM_S2, Integers, features_of, remarkable_part

MOST_OF_A_KIND = 30
FREQUENT_WORDS = 10
BRIDGED_TICKS = 10  # a shorter break does not end an event
FOLLOWING_SPEED = 2000  # 0.01 km/h; headway means little in a queue
CLOSE_MS, ROOMY_MS = 1400, (2000, 4500)
HARD_MM_S2 = ((0, 10_000), (1800, 500))  # speeds, and what counts as hard at each
STEADY_SPEED = 3000
MILLINATS = 1000


@dataclass(frozen=True)
class _Stretch:
    """Sums are whole numbers, so that joining stretches gives the same in any order."""

    first: int
    last: int
    ticks: int
    evidence: int  # millinats
    speed_sum: int
    measure_sum: int
    least_measure: int

    def followed_by(self, later: "_Stretch") -> "_Stretch":
        return _Stretch(
            self.first,
            later.last,
            self.ticks + later.ticks,
            self.evidence + later.evidence,
            self.speed_sum + later.speed_sum,
            self.measure_sum + later.measure_sum,
            min(self.least_measure, later.least_measure),
        )

    @property
    def duration_s(self) -> float:
        return (self.last - self.first + 1) / TICKS_PER_SECOND

    @property
    def mean(self) -> float:
        return self.measure_sum / self.ticks / 1000

    @property
    def peak(self) -> float:
        return -self.least_measure / 1000

    @property
    def setting(self) -> str:
        seconds = round(self.duration_s)
        duration = f"{seconds} s" if seconds < 120 else f"{seconds / 60:.0f} min"
        return f"for {duration} at {self.speed_sum / self.ticks / 100:.0f} km/h"


_Event = tuple[int, int, str, int, _Stretch]  # evidence, first tick, kind and label, by which events rank


@dataclass(frozen=True)
class _Kind:
    fewest_ticks: int
    odds: float  # by which each word's feature must favour the kind's label over every other
    text: Callable[[_Stretch], str]


def _behind(stretch: _Stretch) -> str:
    return f"{stretch.mean:.1f} s behind the car ahead {stretch.setting}"


KINDS = {
    "close_following": _Kind(30, 1.5, _behind),
    "hard_acceleration": _Kind(15, 2.0, lambda run: f"Sped up at up to {run.peak:.1f} m/s² {run.setting}"),
    "hard_braking": _Kind(10, 2.0, lambda run: f"Braked at up to {run.peak:.1f} m/s² {run.setting}"),
    "lane_change": _Kind(10, 1.5, lambda run: f"Signalled a lane change {run.setting}"),
    "roomy_following": _Kind(200, 1.1, _behind),
    "steady_pace": _Kind(300, 1.0, lambda run: f"Kept a steady pace {run.setting}"),
}


def _stretches(ticks: Integers, evidence: Integers, speed: Integers, measure: Integers) -> Iterator[_Stretch]:
    firsts = np.flatnonzero(np.diff(ticks, prepend=ticks[0] - BRIDGED_TICKS - 1) > BRIDGED_TICKS)
    ends = np.append(firsts[1:], len(ticks))
    sums = (np.add.reduceat(values, firsts, dtype=np.int64) for values in (evidence, speed, measure))
    columns = (ticks[firsts], ticks[ends - 1], ends - firsts, *sums, np.minimum.reduceat(measure, firsts))
    return map(_Stretch, *(column.tolist() for column in columns))


class Reasons:
    """One for each trip. It keeps the strongest events of each kind."""

    def __init__(self, model: BehaviourModel) -> None:
        self._model = model
        ranked = np.sort(model.table.factors, axis=2)
        # For each speed band and factor row: the label that it speaks for, and how clearly.
        self._favourite = model.table.factors.argmax(axis=2)
        self._evidence = np.rint((ranked[..., -1] - ranked[..., -2]) * MILLINATS).astype(np.int64)
        self._origin_s: float | None = None
        self._open: dict[tuple[str, int], _Stretch] = {}
        self._strongest: dict[str, list[_Event]] = {kind: [] for kind in KINDS}
        self._words: Counter[int] = Counter()

    def add(self, first_time_s: float, scenes: NDArray[np.int32], traces: NDArray[np.int32]) -> None:
        if self._origin_s is None:
            self._origin_s = first_time_s
        scored = np.flatnonzero(traces[:, WORD] != UNKNOWN)
        ticks = scored + round((first_time_s - self._origin_s) * TICKS_PER_SECOND)
        words, speed = traces[scored, WORD], scenes[scored, SCENE_SPEED]
        distinct, counts = np.unique(words, return_counts=True)
        for word, count in zip(remarkable_part(distinct).tolist(), counts.tolist(), strict=True):
            self._words[word] += count
        acceleration = traces[scored, ACCELERATION]
        if self._model.encoding.trusts_sensor:
            sensed = scenes[scored, SCENE_ACCELERATION]
            acceleration = np.where(sensed == UNKNOWN, acceleration, sensed)
        lead = scenes[scored, SCENE_LEAD]
        following = (lead != UNKNOWN) & (lead != CLEAR) & (speed >= FOLLOWING_SPEED)
        headway_ms = np.where(following, lead, 0) * 360 // speed
        features = features_of(words)
        front, pace = FRONT_ROW + features.front, features.acceleration
        hard = np.interp(speed, *HARD_MM_S2)
        changing = (features.signal == LEFT_CHANGE) | (features.signal == RIGHT_CHANGE)
        for kind, seen, rows, measure in (
            ("close_following", following & (headway_ms < CLOSE_MS), front, headway_ms),
            ("hard_acceleration", acceleration >= hard, pace, -acceleration),
            ("hard_braking", acceleration <= -hard, pace, acceleration),
            ("lane_change", changing, SIGNAL_ROW + features.signal, speed),
            ("roomy_following", (headway_ms >= ROOMY_MS[0]) & (headway_ms < ROOMY_MS[1]), front, headway_ms),
            ("steady_pace", (np.abs(acceleration) < STEADY_MM_S2) & (speed >= STEADY_SPEED), pace, speed),
        ):
            at = np.flatnonzero(seen)
            factor = features.speed[at], rows[at]
            evidence, favourite = self._evidence[factor], self._favourite[factor]
            telling = evidence > np.log(KINDS[kind].odds) * MILLINATS
            for label in np.flatnonzero(np.bincount(favourite[telling])).tolist():
                chosen = telling & (favourite == label)
                own = at[chosen]
                self._extend(kind, label, _stretches(ticks[own], evidence[chosen], speed[own], measure[own]))

    def _extend(self, kind: str, label: int, stretches: Iterator[_Stretch]) -> None:
        for stretch in stretches:
            earlier = self._open.get((kind, label))
            if earlier and stretch.first - earlier.last <= BRIDGED_TICKS:
                stretch = earlier.followed_by(stretch)
            elif earlier:
                _keep(self._strongest[kind], kind, label, earlier)
            self._open[kind, label] = stretch

    def events(self) -> list[dict[str, Any]]:
        """In order of time. `label` is the one that the event spoke for."""
        strongest = {kind: events.copy() for kind, events in self._strongest.items()}
        for (kind, label), stretch in self._open.items():
            _keep(strongest[kind], kind, label, stretch)
        return [
            {
                "time_s": round((self._origin_s or 0) + first / TICKS_PER_SECOND, 3),
                "duration_s": stretch.duration_s,
                "kind": kind,
                "label": self._model.labels[label],
                "text": KINDS[kind].text(stretch),
            }
            for _, first, kind, label, stretch in sorted(
                chain(*strongest.values()), key=lambda event: event[1:4]
            )
        ]

    def frequent_words(self) -> list[dict[str, Any]]:
        total, describe = self._words.total(), self._model.encoding.describe
        frequent = heapq.nsmallest(FREQUENT_WORDS, ((-count, word) for word, count in self._words.items()))
        return [{"text": describe(word), "share": round(-count / total, 4)} for count, word in frequent]


def _keep(strongest: list[_Event], kind: str, label: int, stretch: _Stretch) -> None:
    if stretch.ticks >= KINDS[kind].fewest_ticks:
        push = heapq.heappush if len(strongest) < MOST_OF_A_KIND else heapq.heappushpop
        push(strongest, (stretch.evidence, stretch.first, kind, label, stretch))
