"""A signal table as batches of readings."""

from collections.abc import Generator, Iterator
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ..errors import UserError
from ..logs.batches import Readings
from .formats import open_grid
from .grid import Chunk, CutOff, Grid, as_text, distinct
from .header import Column, Header, key, near, shown
from .layout import Layout
from .numbers import Cells, Doubtful, Numbers, folded
from .shape import chunks_of, find_header
from .times import UNREADABLE, Times
from .trips import Interleaved, TripCutter, merged

UNREADABLE_CELL = -np.inf  # in a lenient table
_TIME = "\0time"  # cannot be a quantity's name
_NOTES = {
    "text_rows": "Rows of text were left out",
    "rows_without_time": "Rows without a time were left out",
    "short_rows": "Rows with too few cells were read as if the last ones were empty",
    "cut_rows": "The table was cut off, as by key-off. Every whole row was read. Cut rows left out",
}
_REMEDY = (
    "Rename the column, or let `drivestyle inspect` draft a profile for this table. "
    "If it is a CAN log, save it as candump, ASC, BLF, TRC or MF4."
)


class Table:
    def __init__(
        self, source: Path | Grid, layout: Layout, header: Header | None = None, *, lenient: bool = False
    ) -> None:
        """`header` saves the search for it. A `lenient` table reads on past a cell that is no number."""
        self.grid = source if isinstance(source, Grid) else open_grid(source)
        self.path, self.layout, self.lenient = self.grid.path, layout, lenient
        wanted = ({} if layout.rate_hz else {_TIME: layout.time}) | layout.columns
        self.header = header = header or find_header(self.grid, wanted, layout.optional, _REMEDY)
        self.columns = self._find(layout.columns)
        self.found = {name: column.name for name, column in self.columns.items()}
        self.keys = {
            n: c for n, c in self._find(layout.trip_columns).items() if c not in self.columns.values()
        }
        self.clocks = [] if layout.rate_hz else header.named(layout.time)
        self._streams: list[_Stream] = []

    def _find(self, wanted: dict[str, tuple[str, ...]]) -> dict[str, Column]:
        return {n: column for n, names in wanted.items() if (column := self.header.column(self.path, names))}

    @property
    def dated(self) -> bool:
        """Whether the times are Unix times. Like the three below, it is known once batches have been read."""
        return any(stream.times.dated for stream in self._streams)

    @property
    def has_clock_times(self) -> bool:
        return any(stream.times.pattern for stream in self._streams)

    @property
    def problems(self) -> dict[str, int]:
        return {name: count for stream in self._streams for name, (count, _) in stream.problems.items()}

    @property
    def notes(self) -> list[str]:
        problems = {name: each for stream in self._streams for name, each in stream.problems.items()}
        notes = [
            f"{_NOTES[n]}: {count:,}, the first being line {line}." for n, (count, line) in problems.items()
        ]
        notes += filter(None, {stream.times.note for stream in self._streams})
        used = {*self.columns.values(), *self.keys.values(), *self.clocks}
        unused = [column.name for column in self.header.columns if column not in used]
        for quantity, spellings in self.layout.columns.items():
            if unused and quantity not in self.found and (names := near(spellings[0], unused, cutoff=0.8)):
                notes.append(f"The column {shown(names[0])} was not used. Should it be {spellings[0]!r}?")
        return notes

    def progress(self) -> float:
        return self.grid.progress

    def batches(self) -> Generator[Readings, None, None]:
        """Where the time's name is repeated, each signal has the nearest clock on its left."""
        groups: dict[tuple[Column | None, str], dict[str, Column]] = {}
        first = next(iter(self.clocks), None)
        for name, column in self.columns.items():
            clock = next((each for each in self.clocks[::-1] if each.position < column.position), first)
            groups.setdefault((clock, name * self.header.grouped), {})[name] = column
        self._streams = [_Stream(self, clock, each) for (clock, _), each in groups.items()]
        self._streams = self._streams or [_Stream(self, first, {})]
        streams = [stream.batches() for stream in self._streams]
        yield from merged(streams, list(self.columns)) if streams[1:] else streams[0]
        if not any(stream.rows for stream in self._streams):
            raise UserError(
                f"{self.path} has no row of readings below its header in line {self.header.line}. "
                + " ".join([*self.notes, "Export it again, with a number or nothing in each cell."])
            )


class _Stream:
    """One pass over the file, for one clock and its signals. A column's slot is its index in `_columns`."""

    def __init__(self, table: Table, clock: Column | None, signals: dict[str, Column]) -> None:
        self._table, self._header, self._timed, self._names = (
            table,
            table.header,
            int(bool(clock)),
            list(signals),
        )
        self._columns = [*filter(None, [clock]), *signals.values()]
        words = ({}, *(table.layout.words.get(name, {}) for name in signals))[1 - self._timed :]
        self._words = [{folded(word): value for word, value in each.items()} for each in words]
        self._numbers = Numbers(table.layout.decimal, None if table.header.split in list(";\t| ") else ".")
        self.times = Times(table.layout)
        self.problems: dict[str, tuple[int, int]] = {}  # the count, and the first line
        self.rows = 0

    def batches(self) -> Iterator[Readings]:
        table, cutter, used = self._table, TripCutter(), len(self._columns)
        try:
            for chunk in chunks_of(table.grid, self._header, [*self._columns, *table.keys.values()]):
                self._numbers.observe(chunk.cells[:used])
                cells = [self._read(chunk, slot) for slot in range(used)]
                if not len(rows := self._rows_of_readings(chunk, cells)):
                    continue
                chunk_values = [values.take(rows) for values, _ in cells]
                if table.layout.rate_hz:
                    counts = self.rows + np.arange(len(rows))
                    time_us = np.rint(counts * (1e6 / table.layout.rate_hz)).astype(np.int64)
                else:
                    time_us = self.times.microseconds(
                        chunk_values.pop(0), partial(self._fault, chunk, 0, rows)
                    )
                self.rows += len(rows)
                readings = Readings(time_us, dict(zip(self._names, chunk_values, strict=True)))
                yield from cutter.cut(readings, dict(zip(table.keys, chunk.cells[used:], strict=True)), rows)
        except CutOff as cut:
            self.problems["cut_rows"] = (1, cut.args[0])
        except Interleaved:
            raise UserError(
                f"{table.path}: {' or '.join(table.keys)} changes with nearly every row, and each change "
                "ends a trip. Sort the rows by vehicle, trip and time or, if the column means something "
                "else, rename it."
            ) from None

    def _read(self, chunk: Chunk, slot: int) -> Cells:
        cells, fault = chunk.cells[slot], partial(self._fault, chunk, slot, range(len(chunk.lines)))
        if slot < self._timed and self.times.are_clocks(cells):
            return self.times.read_clocks(cells, fault)
        try:
            values, unreadable = self._numbers.read(slot, cells, self._words[slot])
        except Doubtful as doubt:
            raise fault(
                doubt.args[0],
                "could have a decimal mark or a thousands separator. Save the numbers without "
                'thousands separators, or put decimal = "." or decimal = "," in the profile.',
            ) from None
        return np.where(
            unreadable, UNREADABLE_CELL, values
        ) if self._table.lenient and slot >= self._timed else values, unreadable

    def _rows_of_readings(self, chunk: Chunk, cells: list[Cells]) -> NDArray[np.intp]:
        """Leave out units, comments and repeated headers, and refuse any other row that cannot be read."""
        kept = np.ones(len(chunk.lines), np.bool_)
        faulty = ~kept
        for _, unreadable in cells:
            faulty |= unreadable
        if chunk.unended and (np.any(chunk.short) or (faulty.any() and self.rows)):
            raise CutOff(int(chunk.lines[0]))
        has_gaps = faulty.any() or (self._timed and np.isnan(cells[0][0]).any())
        filled = np.isfinite([values for values, _ in cells]).any(axis=0) if has_gaps else kept
        if faulty.any():
            kept = ~faulty | (filled & ~self._titles(chunk, faulty))
            for slot in range(self._timed if self._table.lenient else len(cells)):
                if (wrong := kept & cells[slot][1]).any():
                    raise self._fault(chunk, slot, np.flatnonzero(wrong), 0, self._expectation(slot))
            self._count("text_rows", chunk, ~kept)
        if (long := kept & chunk.long).any():
            raise UserError(
                f"{self._table.path}, line {chunk.lines[long.argmax()]}: the row has more cells than the "
                f"{self._header.width} that line {self._header.line} names. Name every column, and put "
                f"quotes around cells that hold {self._header.split!r}."
            )
        if self._timed and has_gaps:
            timeless = kept & np.isnan(cells[0][0])
            self._count("rows_without_time", chunk, timeless & filled)
            kept = kept & ~timeless
        self._count("short_rows", chunk, kept & chunk.short)
        return np.flatnonzero(kept)

    def _titles(self, chunk: Chunk, faulty: NDArray[np.bool_]) -> NDArray[np.bool_]:
        """The rows that belong to a repeated title and header. Files that were joined bring theirs."""
        titles, others = np.zeros_like(faulty), {key(column.title) for column in self._header.columns}
        columns = [distinct(cells) for cells in chunk.cells[: len(self._columns)]]
        for row in np.flatnonzero(faulty).tolist():
            found = [key(texts[at[row]]) for texts, at in columns]
            repeated = found[0] == key(self._columns[0].title)
            for slot, column in enumerate(self._columns):
                if (
                    found[slot] != key(column.title)
                    and (repeated or found[slot] in others)
                    and not column.selected
                ):
                    cause = "begins a table with other columns. Save each table in a file of its own."
                    raise self._fault(chunk, slot, [row], 0, cause)
            if repeated:
                titles[
                    max(row - self._header.line + 1, 0) : row + self._header.end - self._header.line + 1
                ] = True
        return titles

    def _expectation(self, slot: int) -> str:
        words = f" or one of {', '.join(self._words[slot])}" if self._words[slot] else ""
        return (
            UNREADABLE
            if slot < self._timed
            else f"is not a plain number{words}. Correct the cell, or empty it."
        )

    def _fault(
        self, chunk: Chunk, slot: int, rows: NDArray[np.intp] | range | list[int], index: int, cause: str
    ) -> UserError:
        row = int(rows[index])
        cell, title = as_text(chunk.cells[slot][row].as_py()), self._columns[slot].title
        return UserError(
            f"{self._table.path}, line {chunk.lines[row]}: {shown(cell)} under {shown(title)} {cause}"
        )

    def _count(self, problem: str, chunk: Chunk, rows: NDArray[np.bool_]) -> None:
        if rows.any():
            count, line = self.problems.get(problem) or (0, int(chunk.lines[rows.argmax()]))
            self.problems[problem] = (count + int(np.count_nonzero(rows)), line)


def open_table(path: Path, layout: Layout) -> Table:
    return Table(Path(path), layout)
