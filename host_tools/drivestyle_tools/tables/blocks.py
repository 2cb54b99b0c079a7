"""Streams a table's body through the scanner, a block of rows at a time."""

import csv
import io
import re
from collections.abc import Generator, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ..errors import UserError
from ..linker.native import kernel
from ..logs.source import Source
from . import scan
from .header import MAX_LINE_BYTES, Header, shown, too_long

_READ_BYTES = 1 << 20
_POWERS = np.array([float(10**power) for power in range(scan.MAX_POWER + 1)])
_ROWS_THAT_SHOW_A_FORMAT = 20


@dataclass
class Block:
    """Rows of the columns in use, each of which has a slot. Cell arrays are indexed by slot, then row."""

    path: Path
    header: Header
    positions: Sequence[int]
    data: bytes
    first_line: int
    values: NDArray[np.float64]
    kinds: NDArray[np.uint8]
    text_numbers: NDArray[np.int32]
    texts: NDArray[np.int32]
    row_starts: NDArray[np.int32]
    row_cells: NDArray[np.int32]
    row_filled: NDArray[np.int32]  # cells up to the last one that is not empty
    unended: bool = False  # the block is the file's last row, which has no line end

    def wordings(self, slot: int, kind: int) -> tuple[NDArray[np.intp], list[str], NDArray[np.intp]]:
        """The rows with this kind of cell, their texts without repeats, and each row's index into those."""
        rows = np.flatnonzero(self.kinds[slot] == kind)
        numbers = self.text_numbers[slot, rows]
        used = np.bincount(numbers) > 0
        texts = [
            b" ".join((self.data[first:hole], self.data[hole_end:last])).decode(errors="replace").strip()
            for first, hole, hole_end, last in self.texts[np.flatnonzero(used)].tolist()
        ]
        return rows, texts, (np.cumsum(used) - 1)[numbers]

    def line(self, row: int) -> int:
        return self.first_line + _line_ends(self.data[: self.row_starts[row]])

    def cell(self, row: int, slot: int) -> str:
        text = self.data[self.row_starts[row] :][: MAX_LINE_BYTES - 1].decode(errors="replace")
        rows = csv.reader(
            io.StringIO(text, newline=""), delimiter=self.header.separator, skipinitialspace=True
        )
        return "".join(next(rows)[self.positions[slot] :][:1]).strip()

    def fault(self, row: int, slot: int, cause: str) -> UserError:
        column = self.header.names[self.positions[slot]]
        return UserError(
            f"{self.path}, line {self.line(row)}: {shown(self.cell(row, slot))} under {shown(column)} {cause}"
        )


class CutOff(Exception):
    """The file ends in the middle of a row, as after key-off. Every row before it has been given."""

    def __init__(self, line: int) -> None:
        self.line = line


def blocks(source: Source, header: Header, positions: Sequence[int], time_slot: int) -> Iterator[Block]:
    source.read(header.end)
    line, rest, earlier = header.line + 1, b"", b""
    while more := source.read(_READ_BYTES):
        data = rest + more
        # Holding back a last carriage return keeps it with its line feed, for counting lines.
        whole = data.removesuffix(b"\r") if len(more) == _READ_BYTES else data
        done = yield from _scan(source.path, header, positions, time_slot, whole, line)
        line += _line_ends(data[:done])
        rest, earlier = data[done:], data[max(done - MAX_LINE_BYTES, 0) : done] or earlier
        if len(rest.rstrip(b"\0")) > MAX_LINE_BYTES:
            raise too_long(source.path, line)
        rest = rest[: MAX_LINE_BYTES + 1]
    if b'"' in rest and _line_ends(rest.strip()) and rest.count(b'"') % 2:
        raise UserError(f"{source.path}, line {line}: a quotation mark is never closed. Close or remove it.")
    if rest == b"\r":
        rest = b""
    if source.cut or rest.endswith(b"\0") or rest.count(b'"') % 2 or _lacks_decimals(rest, earlier):
        raise CutOff(line)
    for block in _scan(source.path, header, positions, time_slot, rest + b"\n", line):
        block.unended = True
        yield block


def _scan(
    path: Path, header: Header, positions: Sequence[int], time_slot: int, data: bytes, line: int
) -> Generator[Block, None, int]:
    """Give the whole rows in `data`, and return how many bytes they took."""
    text = np.frombuffer(bytearray(data + b"\n"), np.uint8)
    slots = np.full(len(header.names), -1, np.int32)
    slots[list(positions)] = range(len(positions))
    state = np.zeros(scan.STATE_FIELDS, np.int32)
    state[[scan.END, scan.SEPARATOR]] = len(data), ord(header.separator)
    state[[scan.COLUMNS, scan.TIME_SLOT]] = len(slots), time_slot
    rows = scan.ROWS
    while rows == scan.ROWS:
        shape = (len(positions), scan.ROWS)
        values, kinds, numbers = np.empty(shape), np.zeros(shape, np.uint8), np.empty(shape, np.int32)
        texts = np.empty((values.size + 1, scan.TEXT_FIELDS), np.int32)
        recent = np.full(scan.RECENT_TEXTS, -1, np.int32)
        starts, cells, filled = np.empty((3, scan.ROWS), np.int32)
        state[scan.TEXT_COUNT] = 0
        flat = (each.reshape(-1) for each in (values, kinds, numbers, texts))
        rows = kernel(scan.__name__, "scan")(
            text, state, slots, _POWERS, *flat, recent, starts, cells, filled
        )
        if rows:
            values, kinds, numbers = values[:, :rows], kinds[:, :rows], numbers[:, :rows]
            block = Block(
                path,
                header,
                positions,
                data,
                line,
                values,
                kinds,
                numbers,
                texts,
                starts[:rows],
                cells[:rows],
                filled[:rows],
            )
            _check_lengths(block, int(state[scan.AT]))
            yield block
    return int(state[scan.AT])


def _check_lengths(block: Block, end: int) -> None:
    ends = np.append(block.row_starts[1:], end)
    for row in np.flatnonzero(ends - block.row_starts > MAX_LINE_BYTES).tolist():
        if len(block.data[block.row_starts[row] : ends[row]].rstrip()) > MAX_LINE_BYTES:
            raise too_long(block.path, block.line(row))


def _line_ends(data: bytes) -> int:
    codes = np.frombuffer(data, np.uint8)
    feeds = codes == scan.LINE_FEED
    if b"\r" not in data:
        return int(np.count_nonzero(feeds))
    returns = codes == scan.RETURN
    return int(np.count_nonzero(feeds | returns) - np.count_nonzero(returns[:-1] & feeds[1:]))


def _lacks_decimals(last_row: bytes, earlier: bytes) -> bool:
    """A logger ends every row with as many decimals, so a last row with fewer has lost its end."""
    if not last_row.strip():
        return False
    rows = earlier.splitlines()[-_ROWS_THAT_SHOW_A_FORMAT:]
    ends = [re.search(rb"[.](\d+)$|[;\t][-\d]+,(\d+)$", row[-40:]) for row in (*rows, last_row)]
    *decimals, last = (len(end[1] or end[2]) if end else 0 for end in ends)
    return len(decimals) == _ROWS_THAT_SHOW_A_FORMAT and last < min(decimals) == max(decimals)
