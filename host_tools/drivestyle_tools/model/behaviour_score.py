"""The part of a model that scores ordered labels, and the score of several trips together."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from drivestyle.behaviour import layout

from .behaviour_words import Encoding, Integers, check_whole
from .checks import checked_numbers, checked_parts

MINUTE_WORDS = 600
MOST_WEIGHT = 15_000
WIDEST_EDGE_MM_S2 = 6000


@dataclass(frozen=True, eq=False)
class Ranking:
    """Evidence is a whole number for each word: the higher, the more it speaks for the harsh end."""

    order: tuple[str, ...]  # the labels, calmest first
    acceleration: Integers  # the evidence at each edge of acceleration, for each band of speed
    front: Integers  # for each value; 0 for an absent one
    free_speed: int  # 0.01 km/h
    speed_weight: int  # the evidence for each further 10 km/h
    free_cornering: int  # mm/s²
    cornering_weight: int  # the evidence for each further m/s²
    weaving_weight: int  # for each m/s
    usual: int  # the mean evidence of ordinary driving
    blind: int  # the least mean evidence that is given without a view ahead
    spread: int  # the standard deviation of a minute's mean evidence within a trip
    believed_pct: int  # of the last minute's departure from the usual
    scale: Integers  # the percentiles 0, 5, ... 100 of ordinary trips' mean evidence
    ramps: Integers  # for each label but the harshest: where the harsher ones hold none, half and all

    def pack(self, labels: Sequence[str], behaviour: NDArray[np.int32]) -> NDArray[np.uint8]:
        """The lexicon. The settings go into `behaviour`."""
        behaviour[layout.LABEL_COUNT] = len(labels)
        behaviour[layout.FREE_SPEED] = self.free_speed
        behaviour[layout.SPEED_WEIGHT] = self.speed_weight
        behaviour[layout.FREE_CORNERING] = self.free_cornering
        behaviour[layout.CORNERING_WEIGHT] = self.cornering_weight
        behaviour[layout.WEAVING_WEIGHT] = self.weaving_weight
        behaviour[layout.USUAL_EVIDENCE] = self.usual
        behaviour[layout.BLIND_EVIDENCE] = self.blind
        behaviour[layout.BELIEVED_PCT] = self.believed_pct
        behaviour[layout.MOST_RECENT_EVIDENCE] = 2 * layout.RECENT_UNIT * self.scale[-1]
        entries = np.zeros(layout.EDGE_EVIDENCE_AT + self.acceleration.size, np.int64)
        for first, values in (
            (layout.SCALE_AT, self.scale),
            (layout.RANKED_AT, np.array([labels.index(name) for name in self.order])),
            (layout.RAMPS_AT, self.ramps),
            (layout.FRONT_EVIDENCE_AT, self.front),
            (layout.EDGE_EVIDENCE_AT, self.acceleration),
        ):
            entries[first : first + values.size] = values.ravel()
        return (entries + layout.ENTRY_ZERO).astype("<u2").view(np.uint8)

    @classmethod
    def from_json(cls, data: Any, labels: Sequence[str], encoding: Encoding) -> "Ranking":
        parts = dict(zip(cls.__annotations__, checked_parts("ranking", data, cls), strict=True))
        if not isinstance(parts["order"], tuple) or sorted(parts["order"], key=str) != sorted(labels):
            raise ValueError("order must name each label once")
        edges, bands = encoding.acceleration_edges, encoding.value_counts[0]
        if len(edges) < 2 or max(map(abs, edges)) > WIDEST_EDGE_MM_S2:
            raise ValueError(f"ordered labels need two edges of acceleration, within ±{WIDEST_EDGE_MM_S2}")
        least, most = -layout.ENTRY_ZERO, layout.MOST_EVIDENCE
        for name, shape in (
            ("acceleration", (bands, len(edges))),
            ("front", (layout.FRONT_VALUES,)),
            ("scale", (layout.SCALE_KNOTS,)),
            ("ramps", (len(labels) - 1, layout.RAMP_KNOTS)),
        ):
            parts[name] = checked_numbers(name, parts[name], shape, least, most, whole=True)
        for name in (
            "free_speed",
            "speed_weight",
            "free_cornering",
            "cornering_weight",
            "weaving_weight",
            "spread",
        ):
            check_whole(name, parts[name], 0, MOST_WEIGHT)
        for name in ("usual", "blind"):
            check_whole(name, parts[name], least, most)
        check_whole("believed_pct", parts["believed_pct"], 1, 100)
        if any((np.diff(steps) < 0).any() for steps in (parts["scale"], parts["ramps"], parts["ramps"].T)):
            raise ValueError("scale and ramps must not fall")
        return cls(**parts)


def score_of(scale: Sequence[int], evidence: int) -> int:
    """The score of a mean evidence, as the core finds it."""
    knot = int(np.searchsorted(scale, evidence, side="right"))
    if knot in (0, len(scale)):
        return 0 if knot else layout.TOP_SCORE
    low, high = scale[knot - 1 : knot + 1]
    return (
        layout.TOP_SCORE
        - layout.POINTS_A_KNOT * (knot - 1)
        - layout.POINTS_A_KNOT * (evidence - low) // (high - low)
    )


def is_blind(trips: Sequence[Mapping[str, Any]]) -> bool:
    """Whether most words of the summaries' `behaviour_evidence` had no view ahead."""
    return bool(sum(2 * trip["blind_words"] - trip["words"] for trip in trips) > 0)


def mean_evidence(trips: Sequence[Mapping[str, Any]]) -> int:
    """Of the summaries' `behaviour_evidence` together, with the prior counted once."""
    scale = trips[0]["scale"]
    words = sum(trip["words"] for trip in trips)
    total = sum(sum(trip["by_cause"].values()) for trip in trips)
    mean: int = (total + layout.USUAL_WORDS * scale["usual"]) // (words + layout.USUAL_WORDS)
    return max(mean, scale["blind"]) if is_blind(trips) else mean


def combined_score(trips: Sequence[Mapping[str, Any] | None]) -> int | None:
    """The score of several trips as one, from each summary's `behaviour_evidence`.

    Trips that different models judged cannot be added. Their groups' scores are averaged, by their words.
    """
    groups: dict[str, list[Mapping[str, Any]]] = {}
    for trip in filter(None, trips):
        groups.setdefault(trip["model"], []).append(trip)
    if not groups:
        return None
    scores = [score_of(own[0]["scale"]["percentiles"], mean_evidence(own)) for own in groups.values()]
    words = [1 + sum(trip["words"] for trip in own) for own in groups.values()]
    return round(float(np.average(scores, weights=words)))
