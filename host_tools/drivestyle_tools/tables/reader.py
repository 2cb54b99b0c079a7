"""A signal table as batches of readings."""

from collections.abc import Generator, Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ..errors import UserError
from ..logs.batches import Readings
from .formats import open_grid
from .grid import Chunk, CutOff, Grid, as_text, distinct
from .header import Column, Header, key, near, shown
from .layout import Layout
from .numbers import Fault, Numbers, are_unreadable, folded, without_suffix
from .shape import UNIT, chunks_of, find_header
from .times import NO_TIME, Times
from .trips import TripCutter, merged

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
        """`header` saves the search for it. A `lenient` table gives UNREADABLE in place of an error."""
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
        self.dates = [each for each in header.named(("date", "datum"))[:1] if each not in self.clocks]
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
        used = {*self.columns.values(), *self.keys.values(), *self.clocks, *self.dates}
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
        readings = None
        for readings in merged(streams, list(self.columns)) if streams[1:] else streams[0]:
            yield readings
        if readings is None:
            raise UserError(
                f"{self.path} has no row of readings below its header in line {self.header.line}. "
                + " ".join([*self.notes, "Export it again, with a number or nothing in each cell."])
            )


class _Stream:
    """One pass over the file, for one clock and its signals. A column's slot is its index in `_columns`."""

    def __init__(self, table: Table, clock: Column | None, signals: dict[str, Column]) -> None:
        self._table, self._header = table, table.header
        self._names = [_TIME] * bool(clock) + list(signals)
        self._columns = [*filter(None, [clock]), *signals.values()]
        words = (table.layout.words.get(name, {}) for name in self._names)
        self._words = [{folded(word): value for word, value in each.items()} for each in words]
        self._numbers = Numbers(table.layout.decimal, None if table.header.split in list(";\t| ") else ".")
        self.times = Times(table.layout)
        self.problems: dict[str, tuple[int, int]] = {}  # the count, and the first line
        self.rows = 0

    def batches(self) -> Iterator[Readings]:
        table, cutter, used = self._table, TripCutter(self._table.path), len(self._columns)
        try:
            for chunk in chunks_of(
                table.grid, self._header, [*self._columns, *table.keys.values(), *table.dates]
            ):
                self._numbers.observe(chunk.cells[:used])
                cells = np.array([self._read(chunk, slot) for slot in range(used)])
                if not len(rows := self._rows_of_readings(chunk, cells)):
                    continue
                values = dict(zip(self._names, cells.take(rows, axis=1), strict=True))
                if rate_hz := table.layout.rate_hz:
                    time_us = np.rint((self.rows + np.arange(len(rows))) * (1e6 / rate_hz)).astype(np.int64)
                else:
                    time_us = self.times.microseconds(values.pop(_TIME), self._fault(chunk, 0, rows))
                self.rows += len(rows)
                keys = dict(zip(table.keys, chunk.cells[used:], strict=False))
                yield from cutter.cut(Readings(time_us, values), keys, rows)
        except CutOff as cut:
            self.problems["cut_rows"] = (1, cut.args[0])

    def _read(self, chunk: Chunk, slot: int) -> NDArray[np.float64]:
        cells, fault = chunk.cells[slot], self._fault(chunk, slot)
        if self._names[slot] == _TIME and self.times.are_clocks(cells):
            return self.times.read_clocks(cells, chunk.cells[-1] if self._table.dates else None, fault)
        if suffix := self._table.layout.suffixes.get(self._names[slot]):
            cells = without_suffix(cells, suffix)
        return self._numbers.read(slot, cells, self._words[slot], fault)

    def _rows_of_readings(self, chunk: Chunk, cells: NDArray[np.float64]) -> NDArray[np.intp]:
        """Leave out units, comments and repeated headers, and refuse any other row that cannot be read."""
        unreadable, empty = are_unreadable(cells), np.isnan(cells)
        faulty, filled = unreadable.any(axis=0), ~empty.all(axis=0)
        if chunk.unended and (np.any(chunk.short) or (faulty.any() and self.rows)):
            raise CutOff(int(chunk.lines[0]))
        kept: NDArray[np.bool_] = np.asarray(~faulty)
        if faulty.any():
            kept |= filled & ~self._titles(chunk, np.flatnonzero(faulty))
            for row, slot in zip(*np.nonzero((unreadable & kept).T), strict=True):
                if self._names[slot] == _TIME:
                    raise self._fault(chunk, slot)(row, NO_TIME)
                if not self._table.lenient:
                    words = f" or one of {', '.join(self._words[slot])}" if self._words[slot] else ""
                    cause = f"is not a plain number{words}. Correct the cell, or empty it."
                    raise self._fault(chunk, slot)(row, cause)
            self._count("text_rows", chunk, ~kept)
        if (long := kept & chunk.long).any():
            raise UserError(
                f"{self._table.path}, line {chunk.lines[long.argmax()]}: the row has more cells than the "
                f"{self._header.width} that line {self._header.line} names. Name every column, and put "
                f"quotes around cells that hold {self._header.split!r}."
            )
        if _TIME in self._names:
            self._count("rows_without_time", chunk, kept & empty[0] & filled)
            kept &= ~empty[0]
        self._count("short_rows", chunk, kept & chunk.short)
        return np.flatnonzero(kept)

    def _titles(self, chunk: Chunk, faulty_rows: NDArray[np.intp]) -> NDArray[np.bool_]:
        """The rows that belong to a repeated title and header. Files that were joined bring theirs."""
        header, titles = self._header, np.zeros(len(chunk.lines), np.bool_)
        names = {key(column.title) for column in header.columns}
        columns = [distinct(cells) for cells in chunk.cells[: len(self._columns)]]
        for row in faulty_rows.tolist():
            found = [key(texts[at[row]]) for texts, at in columns]
            if repeated := found[0] == key(self._columns[0].title):
                titles[max(row - header.end + 1, 0) : row + header.end - header.line + 1] = True
            for slot, column in enumerate(self._columns):
                is_own = column.selected or found[slot] in (key(column.title), key(column.unit))
                texts, at = columns[slot]
                is_unit = titles[row] and column.unit and UNIT.search(texts[at[row]])
                if not is_own and (repeated or is_unit or found[slot] in names):
                    cause = "begins a table with other columns or units. Save each in a file of its own."
                    raise self._fault(chunk, slot)(row, cause)
        return titles

    def _fault(self, chunk: Chunk, slot: int, rows: NDArray[np.intp] | None = None) -> Fault:
        """For the cells of one column: all of them, or those in `rows`."""

        def error(index: int, cause: str) -> UserError:
            row = int(index if rows is None else rows[index])
            cell, title = shown(as_text(chunk.cells[slot][row].as_py())), shown(self._columns[slot].title)
            return UserError(f"{self._table.path}, line {chunk.lines[row]}: {cell} under {title} {cause}")

        return error

    def _count(self, problem: str, chunk: Chunk, rows: NDArray[np.bool_]) -> None:
        if rows.any():
            count, line = self.problems.get(problem) or (0, int(chunk.lines[rows.argmax()]))
            self.problems[problem] = (count + int(np.count_nonzero(rows)), line)
