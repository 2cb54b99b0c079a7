"""A signal table as batches of readings."""

from collections.abc import Generator
from contextlib import closing
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ..errors import UserError
from ..logs.batches import Readings
from ..logs.source import Source
from . import scan, times
from .blocks import Block, CutOff, blocks
from .header import HEAD_BYTES, find_header, key, near, shown
from .layout import Layout
from .numbers import DecimalMarks, folded, read_text, read_texts
from .trips import TRIP_COLUMNS, Interleaved, TripCutter

_TIME = "\0time"  # cannot be a quantity's name
_NOTES = {
    "text_rows": "Rows of text were left out",
    "rows_without_time": "Rows without a time were left out",
    "short_rows": "Rows with too few cells were read as if the last ones were empty",
    "cut_rows": "The table was cut off, as by key-off. Every whole row was read. Cut rows left out",
}


class Table:
    def __init__(self, path: Path, layout: Layout) -> None:
        self.path = path
        self._layout = layout
        self._timed = layout.rate_hz is None
        with Source(path) as self._source:
            head = self._source.read(HEAD_BYTES)
        wanted = ({_TIME: layout.time} if self._timed else {}) | layout.columns
        remedy = (
            "Rename the column, or let `drivestyle inspect` draft a profile for this table. "
            "If it is a CAN log, save it as candump, ASC, BLF, TRC or MF4."
        )
        self._header, positions = find_header(path, head, wanted, layout.optional, remedy)
        self._positions = list(dict.fromkeys(positions.values()))
        self._signal_slots = len(self._positions)
        keyed = {name: self._header.position(path, (name,)) for name in TRIP_COLUMNS}
        keyed = {name: at for name, at in keyed.items() if at is not None and at not in self._positions}
        self._key_slots = {name: slot for slot, name in enumerate(keyed, len(self._positions))}
        self._slots = {name: self._positions.index(at) for name, at in positions.items() if name != _TIME}
        self.found = {name: self._header.names[positions[name]] for name in self._slots}
        self._words: list[dict[str, float]] = [{} for _ in self._positions]
        for name, slot in self._slots.items():
            self._words[slot] |= {folded(word): value for word, value in layout.words.get(name, {}).items()}
        self._positions += [at for at in keyed.values() if at is not None]
        self._problems: dict[str, tuple[int, int]] = {}  # the count, and the first line
        with closing(self.batches()) as first:
            next(first)
        self.dated = self._times.dated

    @property
    def problems(self) -> dict[str, int]:
        return {name: count for name, (count, _) in self._problems.items()}

    @property
    def notes(self) -> list[str]:
        notes = [
            f"{_NOTES[name]}: {count:,}, the first being line {line}."
            for name, (count, line) in self._problems.items()
        ]
        if zone := self._times.unknown_zone:
            notes.append(f"The start is unknown, as {zone} names no one time zone. Write it like -06:00.")
        unused = [name for at, name in enumerate(self._header.names) if at not in self._positions]
        for quantity, spellings in self._layout.columns.items():
            if quantity not in self.found and (names := near(spellings[0], unused, cutoff=0.8)):
                notes.append(f"The column {shown(names[0])} was not used. Should it be {spellings[0]!r}?")
        return notes

    def progress(self) -> float:
        return self._source.progress()

    def batches(self) -> Generator[Readings, None, None]:
        self._problems = {}
        self._times = times.Times(self._layout)
        self._marks = DecimalMarks(self._signal_slots, self._layout.decimal)
        self._rows = 0
        self._cutter = TripCutter()
        with Source(self.path) as self._source:
            try:
                time_slot = times.SLOT if self._timed else -1
                for block in blocks(self._source, self._header, self._positions, time_slot):
                    yield from self._read(block)
            except Interleaved:
                raise UserError(
                    f"{self.path}: {' or '.join(self._key_slots)} changes with nearly every row, and each "
                    "change ends a trip. Sort the rows by vehicle, trip and time, or rename the column."
                ) from None
            except CutOff as cut:
                self._problems["cut_rows"] = (1, cut.line)
        if not self._rows:
            raise UserError(
                f"{self.path} has no row of readings below its header in line {self._header.line}. "
                + " ".join([*self.notes, "Export it again, with a number or nothing in each cell."])
            )

    def _read(self, block: Block) -> Generator[Readings, None, None]:
        codes = {name: _codes(block, slot) for name, slot in self._key_slots.items()}
        block.kinds = block.kinds[: self._signal_slots]
        for slot, words in enumerate(self._words):
            _read_cells(block, slot, words)
        forms = self._times.read_clocks(block) if self._timed else None
        rows = self._rows_of_readings(block)
        if not len(rows):
            return
        self._marks.settle(block)
        if forms is None:
            assert self._layout.rate_hz
            counts = self._rows + np.arange(len(rows))
            time_us = np.rint(counts * (1e6 / self._layout.rate_hz)).astype(np.int64)
        else:
            time_us = self._times.microseconds(block, forms, rows)
        self._rows += len(rows)
        yield from self._cutter.cut(
            Readings(time_us, {name: block.values[slot].take(rows) for name, slot in self._slots.items()}),
            {name: column.take(rows) for name, column in codes.items()},
            lambda name, row: block.cell(rows[row], self._key_slots[name]),
        )

    def _rows_of_readings(self, block: Block) -> NDArray[np.intp]:
        """Leave out units, comments and repeated headers, and refuse any other row that cannot be read."""
        columns = len(self._header.names)
        unreadable = block.kinds == scan.TEXT
        faulty, short = unreadable.any(axis=0), block.row_cells < columns
        if block.unended and (short[0] or (faulty[0] and self._rows)):
            raise CutOff(block.first_line)
        kept = np.ones(len(faulty), np.bool_)
        if faulty.any():
            kept = ~faulty | ((block.kinds != scan.EMPTY) & ~unreadable).any(axis=0)
            if (faulty & kept).any():
                row = int((faulty & kept).argmax())
                slot = int(unreadable[:, row].argmax())
                raise block.fault(row, slot, self._expectation(slot))
            self._check_repeated_headers(block)
            self._count("text_rows", block, ~kept)
        if (long := kept & (block.row_filled > columns)).any():
            raise UserError(
                f"{self.path}, line {block.line(int(long.argmax()))}: the row has more cells than the "
                f"{columns} that line {self._header.line} names. Name every column, and put quotes around "
                f"cells that hold {self._header.separator!r}."
            )
        if self._timed:
            timeless = kept & (block.kinds[times.SLOT] == scan.EMPTY)
            self._count("rows_without_time", block, timeless)
            kept &= ~timeless
        self._count("short_rows", block, kept & short)
        return np.flatnonzero(kept)

    def _expectation(self, slot: int) -> str:
        if self._timed and slot == times.SLOT:
            return times.UNREADABLE
        words = f" or one of {', '.join(self._words[slot])}" if self._words[slot] else ""
        return f"is not a plain number{words}. Correct the cell, or empty it."

    def _check_repeated_headers(self, block: Block) -> None:
        """Files that were joined bring their headers, and may not agree on the order of columns."""
        keys = [key(name) for name in self._header.names]
        for slot, position in enumerate(self._positions[: self._signal_slots]):
            rows, texts, which = block.wordings(slot, scan.TEXT)
            for index, text in enumerate(texts):
                if key(text) != keys[position] and key(text) in keys:
                    cause = "begins a table with other columns. Save each table in a file of its own."
                    raise block.fault(rows[(which == index).argmax()], slot, cause)

    def _count(self, problem: str, block: Block, rows: NDArray[np.bool_]) -> None:
        if rows.any():
            count, line = self._problems.get(problem) or (0, block.line(int(rows.argmax())))
            self._problems[problem] = (count + int(np.count_nonzero(rows)), line)


def _codes(block: Block, slot: int) -> NDArray[np.float64]:
    kinds = block.kinds[slot]
    numbers = np.where(kinds == scan.TEXT, -0.5 - block.text_numbers[slot], block.values[slot])
    return np.where(kinds == scan.EMPTY, np.nan, numbers)


def _read_cells(block: Block, slot: int, words: dict[str, float]) -> None:
    values = block.values[slot]
    values[(block.kinds[slot] == scan.EMPTY) | (block.kinds[slot] == scan.TEXT)] = np.nan
    # A word may itself be a number, as when 7 stands for reverse.
    codes = [
        (values == read_text(word, {})[0], value) for word, value in words.items() if word[-1:].isdigit()
    ]
    for cells, value in codes:
        values[cells] = value
    read_texts(block, slot, words)


def open_table(path: Path, layout: Layout) -> Table:
    return Table(Path(path), layout)
