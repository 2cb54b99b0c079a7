"""The columns that divide a table into trips: `vehicle_id`, `driver` and `trip`."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from ..logs.batches import Readings, TripKey

TRIP_COLUMNS = TripKey._fields
FEW_CHANGES = 20


class Interleaved(Exception):
    """The key changes with nearly every row."""


class TripCutter:
    """Cuts batches where a key changes. An empty cell repeats the last, but a new trip has no driver."""

    def __init__(self) -> None:
        self._key = TripKey()

    def cut(
        self, readings: Readings, codes: Mapping[str, NDArray[np.float64]], text: Callable[[str, int], str]
    ) -> Iterator[Readings]:
        """Equal cells of a column have equal `codes`, NaN if empty. `text` gives a column's cell in a row."""
        changes = {0}
        for column in codes.values():
            changes.update((np.flatnonzero((column[1:] != column[:-1]) & ~np.isnan(column[1:])) + 1).tolist())
        starts, keys = [], []
        for row in sorted(changes):
            cells = {name: text(name, row) for name, column in codes.items() if not np.isnan(column[row])}
            key = self._key._replace(**cells)
            if key != self._key and "driver" not in cells:
                key = key._replace(driver=None)
            if key != self._key or not row:
                starts.append(row)
                keys.append(key)
            self._key = key
            if len(starts) > FEW_CHANGES and len(starts) > row / 3:
                raise Interleaved
        for key, (start, end) in zip(keys, pairwise([*starts, len(readings)]), strict=True):
            values = {name: column[start:end] for name, column in readings.values.items()}
            yield replace(readings, time_us=readings.time_us[start:end], values=values, key=key)
