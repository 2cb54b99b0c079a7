"""How scenes are cut into words, and what a word means."""

from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from drivestyle.behaviour import layout
from drivestyle.behaviour.slope import MAX_SLOPE_TICKS, MEAN_TICKS
from drivestyle.behaviour.words import NO_SIDE_TRAFFIC

Integers = NDArray[np.integer]

FASTEST = 40_000  # 0.01 km/h
STEADY_MM_S2 = 300
FIRST_ROWS = (layout.ACCELERATION_ROW, layout.FRONT_ROW, layout.SIDE_ROW, layout.SIGNAL_ROW, layout.LANE_ROW)
ROW_SPANS = [slice(*ends) for ends in pairwise((*FIRST_ROWS, layout.FACTOR_ROWS))]
WORD_SHAPE = (layout.SPEED_BANDS, *(span.stop - span.start for span in ROW_SPANS))
VOCABULARY = int(np.prod(WORD_SHAPE))

_FRONT_BLOCKS = (
    "vehicles close and far ahead",
    "a vehicle close ahead",
    "a vehicle far ahead",
    "clear ahead",
)
_SIDE_BLOCKS = ("close left", "close right", "far left", "far right")
_SIGNALS = {
    layout.LEFT_TURN: "turning left",
    layout.RIGHT_TURN: "turning right",
    layout.LEFT_CHANGE: "changing lane to the left",
    layout.RIGHT_CHANGE: "changing lane to the right",
}
_LANES = {layout.LEFT_OF_CENTRE: "left in the lane", layout.RIGHT_OF_CENTRE: "right in the lane"}


class Features(NamedTuple):
    """Of many words. The last four are 0 where unknown."""

    speed: Integers
    acceleration: Integers
    front: Integers
    sides: Integers
    signal: Integers
    lane: Integers


def features_of(words: Integers) -> Features:
    return Features(*np.unravel_index(words, WORD_SHAPE))


def without(words: Integers, *names: str) -> Integers:
    """The words as a vehicle would form them that cannot tell the named features."""
    features = features_of(words)._replace(**dict.fromkeys(names, np.zeros_like(words)))
    return np.asarray(np.ravel_multi_index(features, WORD_SHAPE))


def remarkable_part(words: Integers) -> Integers:
    """The words without what is ordinary: no traffic beside, no lamp, the lane's centre."""
    features = features_of(words)
    for values, ordinary in zip(
        features[3:], (NO_SIDE_TRAFFIC, layout.STRAIGHT, layout.CENTRED), strict=True
    ):
        values[values == ordinary] = 0
    return np.asarray(np.ravel_multi_index(features, WORD_SHAPE))


def check_whole(name: str, value: object, least: int, most: int) -> None:
    if type(value) is not int or not least <= value <= most:
        raise ValueError(f"{name} must be a whole number from {least} to {most}")


def _band_text(edges: tuple[int, ...], band: int, scale: int, unit: str) -> str:
    low, high = (None, *edges, None)[band : band + 2]
    if low is None:
        return f"any {unit}" if high is None else f"under {high / scale:g} {unit}"
    return f"over {low / scale:g} {unit}" if high is None else f"{low / scale:g} to {high / scale:g} {unit}"


@dataclass(frozen=True)
class Encoding:
    speed_edges: tuple[int, ...]  # 0.01 km/h
    acceleration_edges: tuple[int, ...]  # mm/s²
    headway_edges: tuple[int, ...]  # ms; without any, the front is the paper's two obstacle blocks
    top_speed: int  # anything faster forms no word
    slope_ticks: int  # the span over which speed gives acceleration
    trusts_sensor: bool  # whether an acceleration sensor, if there is one, takes the place of that

    def __post_init__(self) -> None:
        for name, most in (
            ("speed_edges", layout.SPEED_BANDS - 1),
            ("acceleration_edges", layout.ACCELERATION_BANDS - 1),
            ("headway_edges", layout.FRONT_VALUES - 2),
        ):
            edges = getattr(self, name)
            for edge in edges:
                check_whole(f"each of {name}", edge, -FASTEST, FASTEST)
            if len(edges) > most or list(edges) != sorted(set(edges)):
                raise ValueError(f"{name} must ascend, and be at most {most}")
        check_whole("top_speed", self.top_speed, 1, FASTEST)
        check_whole("slope_ticks", self.slope_ticks, MEAN_TICKS, MAX_SLOPE_TICKS)
        if not isinstance(self.trusts_sensor, bool):
            raise ValueError("trusts_sensor must be true or false")

    @property
    def value_counts(self) -> tuple[int, ...]:
        """How many values each feature takes when it is known."""
        front = len(self.headway_edges) + 1 if self.headway_edges else len(_FRONT_BLOCKS)
        bands = (len(edges) + 1 for edges in (self.speed_edges, self.acceleration_edges))
        return (*bands, front, *(size - 1 for size in WORD_SHAPE[3:]))

    def settings(self, ordered: bool = False) -> NDArray[np.int32]:
        """A `behaviour` buffer that can form words, but not yet score them."""
        behaviour = np.zeros(layout.CODE_COUNTS, np.int32)
        behaviour[layout.SPEED_EDGES : layout.HARSH_LIMITS] = layout.NO_EDGE
        for first, edges in (
            (layout.SPEED_EDGES, self.speed_edges),
            (layout.ACCELERATION_EDGES, self.acceleration_edges),
            (layout.HEADWAY_EDGES, self.headway_edges),
        ):
            behaviour[first : first + len(edges)] = edges
        behaviour[layout.TOP_SPEED] = self.top_speed
        behaviour[layout.SLOPE_TICKS] = self.slope_ticks
        behaviour[layout.TRUSTS_SENSOR] = self.trusts_sensor
        behaviour[layout.ORDERED] = ordered
        behaviour[layout.ACCELERATION_EDGE_COUNT] = len(self.acceleration_edges)
        return behaviour

    def describe(self, word: int) -> str:
        """What is unknown or ordinary is left out."""
        speed, acceleration, front, sides, signal, lane = map(int, np.unravel_index(word, WORD_SHAPE))
        parts = [
            _band_text(self.speed_edges, speed, 100, "km/h"),
            _band_text(self.acceleration_edges, acceleration, 1000, "m/s²"),
        ]
        if front and self.headway_edges:
            parts.append(_band_text(self.headway_edges, front - 1, 1000, "s") + " of room ahead")
        elif front:
            parts.append(_FRONT_BLOCKS[front - 1])
        if sides > NO_SIDE_TRAFFIC:
            blocks = (name for bit, name in enumerate(_SIDE_BLOCKS) if sides - 1 >> bit & 1)
            parts.append("traffic " + " and ".join(blocks))
        return ", ".join(filter(None, [*parts, _SIGNALS.get(signal), _LANES.get(lane)]))


_OUTWARD_MM_S2 = (150, 300, 500, 800, 1200, 1800, 2600)
DEFAULT_ENCODING = Encoding(
    speed_edges=(2000, 4000, 6000, 8000, 10500),
    acceleration_edges=(*(-edge for edge in reversed(_OUTWARD_MM_S2)), *_OUTWARD_MM_S2),
    headway_edges=(700, 1000, 1400, 2000, 2800, 4500),
    top_speed=FASTEST,
    slope_ticks=15,
    trusts_sensor=False,
)
PAPER_ENCODING = Encoding(
    speed_edges=tuple(range(2160, 10800, 2160)),
    acceleration_edges=tuple(range(-4000, 5000, 1000)),
    headway_edges=(),
    top_speed=10800,
    slope_ticks=MEAN_TICKS,
    trusts_sensor=True,
)
