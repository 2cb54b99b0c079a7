"""A candidate for one of our inputs, be it a DBC signal or a table's column, and how it moved."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..tables.header import IN_BRACKETS

Series = NDArray[np.float64]
MAX_SECONDS = 20_000
_FEWEST_PAIRS = 8


def words_of(name: str) -> str:
    """`VehYaw_W2` gives `veh yaw w 2`."""
    return " ".join(re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+", name)).lower()


@dataclass(frozen=True)
class Place:
    """Where a DBC signal was found."""

    message: str
    channel: str
    dbc: Path
    can_id: int
    protocol: str | None
    short_length: int | None  # the frames' usual length, where that is less than the DBC states


@dataclass(eq=False)
class Trace:
    name: str
    unit: str
    sample_s: float
    read: Callable[[], tuple[Series, Series]]  # times and values; most traces are never read
    place: Place | None = None  # None for a column
    bits: int | None = None
    step: float = 1
    offset: float = 0
    choices: dict[int, str] = field(default_factory=dict)  # by raw value
    maximum: float | None = None  # as the DBC states it
    known_as: str = ""  # plain words for a column whose name is known from its app

    @property
    def message(self) -> str:
        return self.place.message if self.place else ""

    @property
    def reference(self) -> str:
        return f"{self.message}.{self.name}" if self.place else self.name

    @cached_property
    def words(self) -> str:
        return self.known_as or words_of(IN_BRACKETS.sub("", self.name)) or words_of(self.name)

    def named(self, pattern: str) -> bool:
        return bool(re.search(pattern, self.words))

    def in_message(self, pattern: str) -> bool:
        return bool(re.search(pattern, words_of(self.message)))

    def converted(self, convert: Callable[[Series], Series]) -> "Trace":
        """The same signal with other values. Those that become NaN are dropped."""
        return replace(self, read=lambda: (self.readings[0], convert(self.values)))

    def raw(self, values: Series) -> Series:
        return np.asarray(np.rint((values - self.offset) / self.step))

    @cached_property
    def readings(self) -> tuple[Series, Series]:
        time_s, values = self.read()
        usable = (np.abs(values) < 1e30) & (time_s < MAX_SECONDS)
        return time_s[usable], values[usable]

    @property
    def values(self) -> Series:
        return self.readings[1]

    @cached_property
    def varies(self) -> bool:
        return bool(len(self.values) and self.values.min() < self.values.max())

    @cached_property
    def rate_hz(self) -> float:
        steps_s = np.diff(self.readings[0])
        if not steps_s.any():
            return 0.0
        return 1 / float(steps_s[steps_s <= 5 * np.median(steps_s[steps_s > 0])].mean())

    @cached_property
    def by_second(self) -> Series:
        """The mean in each second of the sample; NaN where the signal was silent for long."""
        time_s, values = self.readings
        count = min(int(self.sample_s) + 2, MAX_SECONDS)
        if not self.rate_hz:
            return np.full(count, np.nan)
        middles_s = np.arange(count) + 0.5
        after = np.searchsorted(time_s, middles_s).clip(1, len(time_s) - 1)
        bridged = time_s[after] - time_s[after - 1] < 3 / self.rate_hz
        bridged &= (time_s[0] <= middles_s) & (middles_s <= time_s[-1])
        means = np.where(bridged, np.interp(middles_s, time_s, values), np.nan)
        seconds = time_s.astype(np.intp)
        counts = np.bincount(seconds, minlength=count)[:count]
        np.divide(np.bincount(seconds, values, count)[:count], counts, out=means, where=counts > 0)
        return means

    @cached_property
    def known_s(self) -> int:
        return int(np.count_nonzero(np.isfinite(self.by_second)))


class Fit(NamedTuple):
    correlation: float
    slope: float


def fit(cause: Series, effect: Series) -> Fit | None:
    """The line of `effect` on `cause`. None if either hardly moved."""
    both = np.isfinite(cause) & np.isfinite(effect)
    if np.count_nonzero(both) < _FEWEST_PAIRS:
        return None
    covariance = np.cov(cause[both], effect[both])
    if min(covariance[0, 0], covariance[1, 1]) < 1e-12:
        return None
    correlation = covariance[0, 1] / np.sqrt(covariance[0, 0] * covariance[1, 1])
    return Fit(float(correlation), float(covariance[0, 1] / covariance[0, 0]))


def correlation(cause: Series, effect: Series) -> float:
    """0 if either hardly moved."""
    line = fit(cause, effect)
    return line.correlation if line else 0.0
