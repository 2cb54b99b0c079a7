"""Divide readings into trips, and merge those of several clocks."""

import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from pathlib import Path

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ..errors import UserError
from ..logs.batches import Readings, TripKey
from .grid import distinct

_FRACTION = re.compile(r"\d+[.,]0*[1-9]\d*")
FEW_CHANGES = 20
RESTART_US = 5_000_000  # a clock that steps further back has started again
SESSION_US = 100_000_000_000  # what is then added to it: more than a day


class TripCutter:
    """Cuts batches where a key changes. An empty cell repeats the last, but a new trip has no driver."""

    def __init__(self, path: Path) -> None:
        self._path, self._key = path, TripKey()
        self._has_trip_meter = False  # a column named trip that counts the distance

    def cut(
        self, readings: Readings, keys: Mapping[str, pa.Array], rows: NDArray[np.intp]
    ) -> Iterator[Readings]:
        """`rows` says which cell of each of the `keys` belongs to each reading."""
        columns = {name: (texts, at.take(rows)) for name in keys for texts, at in [distinct(keys[name])]}
        if "trip" in columns and any(map(_FRACTION.fullmatch, columns["trip"][0])):
            self._has_trip_meter |= bool((np.diff(readings.time_us) > -RESTART_US).all())
        if self._has_trip_meter:
            del columns["trip"]
        changes = {0}.union(*((np.flatnonzero(np.diff(at)) + 1).tolist() for _, at in columns.values()))
        starts = {0: self._key}
        for row in sorted(changes):
            cells = {name: _tidy(texts[at[row]]) for name, (texts, at) in columns.items() if texts[at[row]]}
            if self._key._replace(**cells) != self._key:
                starts[row] = self._key = self._key._replace(**{"driver": None, **cells})
            if len(starts) > max(FEW_CHANGES, row / 3):
                raise UserError(
                    f"{self._path}: {' or '.join(keys)} changes with nearly every row, and each change ends "
                    "a trip. Sort the rows by vehicle, trip and time, or rename a column of another meaning."
                )
        for start, end in pairwise([*starts, len(readings)]):
            yield _part(readings, slice(start, end), starts[start])


def _tidy(name: str) -> str:
    """Names that look the same are the same."""
    return " ".join(unicodedata.normalize("NFC", name).split())


def _part(readings: Readings, rows: slice | NDArray[np.bool_], key: TripKey) -> Readings:
    return Readings(readings.time_us[rows], {name: v[rows] for name, v in readings.values.items()}, key)


def merged(streams: Sequence[Iterator[Readings]], names: Sequence[str]) -> Iterator[Readings]:
    """One stream in the order of time, from several that each have some of the named signals."""
    held = {stream: first for stream in map(_rising, streams) if (first := next(stream, None))}
    key = TripKey()
    while held:
        key = key if any(each.key == key for each in held.values()) else next(iter(held.values())).key
        current = {stream: each for stream, each in held.items() if each.key == key}
        until_us = min(each.time_us[-1] for each in current.values())
        parts = []
        for stream, each in current.items():
            due = np.asarray(each.time_us <= until_us)
            parts.append(_part(each, due, key))
            if rest := _part(each, ~due, key) or next(stream, None):
                held[stream] = rest
            else:
                del held[stream]
        time_us = np.concatenate([part.time_us for part in parts])
        order = np.argsort(time_us, kind="stable")
        columns = {n: [part.values.get(n, np.full(len(part), np.nan)) for part in parts] for n in names}
        yield Readings(time_us[order], {name: np.concatenate(columns[name])[order] for name in names}, key)


def _rising(stream: Iterator[Readings]) -> Iterator[Readings]:
    """Without the rows that hold no reading, and with each restart of the clock put on a later day."""
    key, last_us, restarts = None, np.int64(0), 0
    for readings in stream:
        empty = np.asarray(np.isnan([*readings.values.values()]).all(axis=0))
        if readings := _part(readings, ~empty, readings.key):
            if readings.key != key:
                key, last_us, restarts = readings.key, readings.time_us[0], 0
            counts = restarts + np.cumsum(np.diff(readings.time_us, prepend=last_us) < -RESTART_US)
            last_us, restarts = readings.time_us[-1], counts[-1]
            yield Readings(readings.time_us + counts * SESSION_US, readings.values, readings.key)
