"""What every format of table offers: its first rows, and its cells in chunks."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from .header import MAX_TITLE_LINES, Header

HEAD_ROWS = MAX_TITLE_LINES + 10
CHUNK_ROWS = 1 << 16
Distinct = tuple[list[str], NDArray[np.integer]]


@dataclass
class Chunk:
    """Consecutive rows of the columns that were asked for. An empty cell is null."""

    cells: list[pa.Array]  # for each column, text or numbers
    lines: NDArray[np.int64]  # where each row is in the file
    short: NDArray[np.bool_] | bool = False  # the rows with fewer cells than the header
    long: NDArray[np.bool_] | bool = False
    unended: bool = False  # the chunk is the file's last row, which has no line end


class CutOff(Exception):
    """The file ends within the row whose line is the argument. Every row before it has been given."""


class Grid(ABC):
    path: Path
    splits: Sequence[str] = (",",)  # the ways to read it: by each separator, or from each sheet
    progress = 0.0

    @abstractmethod
    def row(self, split: str, line: int) -> list[str] | None:
        """The cells of one of the first rows, counted from 1, or None beyond the last."""

    @abstractmethod
    def chunks(self, header: Header, positions: Sequence[int]) -> Iterator[Chunk]:
        """These columns of all the rows below the header."""


def chunk_of(rows: Iterable[tuple[int, Sequence[Any]]], positions: Sequence[int], width: int) -> Chunk:
    """From each row's line and cells. Blank rows are left out."""
    kept = [(line, row) for line, row in rows if any(map(as_text, row))]
    return Chunk(
        [text_array([as_text(row[at]) if at < len(row) else "" for _, row in kept]) for at in positions],
        np.array([line for line, _ in kept], np.int64),
        np.array([len(row) < width for _, row in kept], np.bool_),
        np.array([any(map(as_text, row[width:])) for _, row in kept], np.bool_),
    )


def as_text(cell: Any) -> str:
    """A cell of any type, as a CSV file would hold it."""
    if isinstance(cell, str):
        return cell.strip()
    if isinstance(cell, int | float):
        return repr(cell + 0).removesuffix(".0")
    if isinstance(cell, timedelta):
        minutes, seconds = divmod(cell.total_seconds(), 60)
        return f"{minutes // 60:.0f}:{minutes % 60:02.0f}:{seconds:09.6f}"
    return "" if cell is None else f"{cell} 00:00:00" if type(cell) is date else str(cell)


# Arrow's own conversions import pandas where it is installed, which takes longer than most tables do.


def text_array(texts: Sequence[str]) -> pa.Array:
    encoded = [text.encode(errors="replace") for text in texts]
    offsets = np.cumsum([0, *map(len, encoded)], dtype=np.int32)
    cells = pa.StringArray.from_buffers(len(texts), pa.py_buffer(offsets), pa.py_buffer(b"".join(encoded)))
    return only(cells, np.diff(offsets) > 0)


def only(cells: pa.Array, wanted: NDArray[np.bool_]) -> pa.Array:
    """The same cells, with null in place of those that are not wanted."""
    buffers = [np.packbits(wanted, bitorder="little"), np.arange(len(wanted), dtype=np.int32)]
    return cells.take(pa.Array.from_buffers(pa.int32(), len(wanted), list(map(pa.py_buffer, buffers))))


def to_numpy(array: pa.Array, empty: float = np.nan) -> NDArray[Any]:
    if not array.null_count:
        return np.from_dlpack(array)
    values = np.full(len(array), empty)
    values[np.from_dlpack(array.is_valid().cast(pa.uint8())) == 1] = np.from_dlpack(array.drop_null())
    return values


def distinct(cells: pa.Array) -> Distinct:
    """The texts without repeats, and each cell's index among them. The last text is the empty one."""
    encoded = cells.cast(pa.string()).dictionary_encode()
    texts = [text.strip(' \t"\0') for text in encoded.dictionary.to_pylist()]
    return [*texts, ""], to_numpy(encoded.indices, len(texts))


def distinct_pairs(first: Distinct, second: Distinct) -> tuple[list[tuple[str, str]], NDArray[np.intp]]:
    """The pairs of texts that stand side by side in two columns, and each row's index among them."""
    (lefts, left_at), (rights, right_at) = first, second
    codes, which = np.unique(left_at.astype(np.int64) * len(rights) + right_at, return_inverse=True)
    return [(lefts[code // len(rights)], rights[code % len(rights)]) for code in codes.tolist()], which
