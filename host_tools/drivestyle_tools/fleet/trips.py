"""The trips of one or more histories, as columns."""

import json
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..history import schema
from ..history.file import changing, merge, opened

Numbers = NDArray[np.float64]
Indices = NDArray[np.intp]

NUMBERS = [name for name, kind in schema.COLUMNS.items() if not kind.startswith("TEXT")]
TEXTS = {
    "driver": schema.DRIVER,
    "named": "coalesce(vehicle_id, driver)",
    **{name: name for name in ("started", "model", "source", "vehicle_id", "reason")},
}
BATCH_ROWS = 10_000


class Choice(NamedTuple):
    """Which trips to read. A trip without a date is left out once a first or last day is given."""

    driver: str | None = None
    first_day: date | None = None
    last_day: date | None = None


@dataclass(frozen=True)
class Trips:
    """In the order of their starts, after those that have no date."""

    numbers: dict[str, Numbers]  # NaN is unknown
    texts: dict[str, list[Any]]  # None is unknown
    models: dict[str, dict[str, Any]]  # by id: `trained_on` and `scale`

    def __len__(self) -> int:
        return len(self.texts["driver"])


@dataclass(frozen=True)
class Groups:
    """A division of the trips."""

    index: Indices  # each trip's group, or `count` if it is in none
    count: int

    def sums(self, values: NDArray[Any]) -> Numbers:
        """Unknown values count as 0."""
        return np.bincount(self.index, np.nan_to_num(values), self.count + 1)[:-1].astype(float)

    def known_sums(self, values: Numbers) -> Numbers:
        """Unknown for a group that knows none of its values."""
        return np.where(self.sums(~np.isnan(values)) > 0, self.sums(values), np.nan)

    def spread(self, values: NDArray[Any], outside: float = np.nan) -> NDArray[Any]:
        """For each trip, its group's value."""
        return np.append(values, outside)[self.index]


def grouped(keys: Sequence[Any]) -> tuple[list[Any], Groups]:
    """The distinct keys in order, and the trips' groups by them. None is in no group."""
    distinct = sorted(set(keys) - {None})
    places = {key: place for place, key in enumerate([*distinct, None])}
    return distinct, Groups(np.fromiter(map(places.__getitem__, keys), np.intp, len(keys)), len(distinct))


def ratio(above: Numbers, below: Numbers) -> Numbers:
    return np.asarray(np.divide(above, below, out=np.full(np.shape(above), np.nan), where=below > 0))


def plain(values: Numbers, decimals: int) -> list[Any]:
    """As JSON holds them: None where unknown, and whole numbers as such."""
    rounded = values.round(decimals).tolist()
    return [None if value != value else value if decimals else int(value) for value in rounded]


def read_trips(paths: Sequence[Path], choice: Choice) -> Trips:
    query = f"""
        SELECT {", ".join([*NUMBERS, *TEXTS.values()])} FROM trips
        WHERE (?1 IS NULL OR {schema.DRIVER} = ?1)
            AND (?2 IS NULL OR started >= ?2) AND (?3 IS NULL OR substr(started, 1, 10) <= ?3)
        ORDER BY started, id
    """
    parts: list[Numbers] = [np.zeros((0, len(NUMBERS)))]
    texts: list[list[Any]] = [[] for _ in TEXTS]
    with _one_history(paths) as history:
        history.execute("BEGIN")  # so that the trips and the models are of one moment
        cursor = history.execute(query, [value and str(value) for value in choice])
        while rows := cursor.fetchmany(BATCH_ROWS):
            cells = np.array(rows, object)
            parts.append(cells[:, : len(NUMBERS)].astype(float))
            for column, values in zip(texts, cells[:, len(NUMBERS) :].T.tolist(), strict=True):
                column += values
        models = {
            name: {"trained_on": trained_on, "scale": json.loads(scale)}
            for name, trained_on, scale in history.execute("SELECT id, trained_on, scale FROM models")
        }
    numbers = np.ascontiguousarray(np.concatenate(parts).T)
    return Trips(dict(zip(NUMBERS, numbers, strict=True)), dict(zip(TEXTS, texts, strict=True)), models)


@contextmanager
def _one_history(paths: Sequence[Path]) -> Iterator[sqlite3.Connection]:
    """Several are merged for the while, so that a trip which two of them hold counts once."""
    if len(paths) == 1:
        with opened(paths[0]) as history:
            yield history
        return
    with (
        TemporaryDirectory(prefix="drivestyle-") as folder,
        opened(Path(folder, "merged"), creates=True) as history,
    ):
        with changing(history):
            for path in paths:
                merge(history, path)
        yield history
