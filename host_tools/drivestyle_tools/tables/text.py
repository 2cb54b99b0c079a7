"""Tables that are text: CSV with any separator, and JSON lines."""

import csv
import io
import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, partial
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.csv as arrow_csv
import webencodings

from ..errors import UserError
from ..logs.source import ByteReader
from .grid import HEAD_ROWS, Chunk, CutOff, Grid, chunk_of
from .header import MAX_LINE_BYTES, Column, Header, too_long

PIECE_BYTES = 1 << 20
_LAST_ROW = "\0"  # put after the text, where only an open quotation mark can hide it


class Delimited(Grid):
    splits: Sequence[str] = ";,\t| "  # the first wins a tie, so that a lone column may hold decimal commas

    def __init__(self, path: Path, start: bytes, *, whole: bool) -> None:
        """`start` is the file's first bytes or, if `whole`, all of them."""
        self.path, self._whole, self._cut = path, whole, False
        self.start = "".join(_decoded(iter([start])))
        if not self.start or self.start.isspace():
            raise UserError(f"{path} is empty. Export it again.")
        self._head = self.start.split("\n", HEAD_ROWS)[:HEAD_ROWS]

    def row(self, split: str, line: int) -> list[str] | None:
        if line > len(self._head):
            return None
        if len(text := self._head[line - 1].removeprefix("#")) > MAX_LINE_BYTES:
            raise too_long(self.path, line)
        if split not in text and split != self.splits[0]:
            return []
        return _cells(text, split)

    def pieces(self) -> Iterator[str]:
        """The whole text, in pieces of any length."""
        self.progress = 1.0
        if self._whole:
            yield self.start
            return
        with ByteReader(self.path) as source:
            for text in _decoded(iter(partial(source.read, PIECE_BYTES), b"")):
                self.progress, self._cut = source.progress(), source.cut
                yield text

    def chunks(self, header: Header, positions: Sequence[int]) -> Iterator[Chunk]:
        pieces = self.pieces()
        body = "".join(next(pieces).split("\n", header.end)[header.end :])
        line, rest = header.end + 1, ""
        first, split, _ = self._head[header.line - 1].partition(header.split)
        opening = first + split if first and header.end == header.line else ""  # of a header in mid-file
        for piece in chain([body], pieces):
            text = rest + piece
            while end := (opening and text.find("\n" + opening) + 1) or text.rfind("\n") + 1:
                if opening and text.startswith(opening):
                    header, positions = _renewed(header, positions, text[: text.find("\n")])
                if not text.isspace():
                    chunk, end = self._parse(text[:end], line, header, positions)
                    yield chunk
                line, text = line + text.count("\n", 0, end), text[end:]
                if not end:
                    break
            rest = text
            if len(rest.rstrip("\0")) > MAX_LINE_BYTES:
                raise too_long(self.path, line)
            rest = rest[: MAX_LINE_BYTES + 1]
        if "\n" in rest.strip():
            raise UserError(
                f"{self.path}, line {line}: a quotation mark is never closed. Close or remove it."
            )
        if self._cut or rest.endswith("\0"):
            raise CutOff(line)
        if rest.strip():
            try:
                chunk, end = self._parse(rest + "\n", line, header, positions)
            except UserError:
                end = 0
            if not end:
                raise CutOff(line)
            yield replace(chunk, unended=True)

    def _parse(self, text: str, line: int, header: Header, positions: Sequence[int]) -> tuple[Chunk, int]:
        """The whole rows in some lines, and how many characters they take."""
        with suppress(pa.ArrowException):
            if chunk := _parse_regular(text, line, header, positions):
                return chunk, len(text)
        reader = csv.reader(io.StringIO(text + _LAST_ROW), delimiter=header.split, skipinitialspace=True)
        rows, taken = [], 0
        try:
            for row in reader:
                if row:
                    rows.append((line + taken, row))
                taken = reader.line_num
        except csv.Error as error:
            raise too_long(self.path, line + taken) from error
        unfinished = text.split("\n", rows[-1][0] - line)[-1]
        return chunk_of(rows[:-1], positions, header.width), len(text) - len(unfinished)


def _cells(line: str, split: str) -> list[str]:
    return [cell.strip() for cell in next(csv.reader([line], delimiter=split, skipinitialspace=True), [])]


def _renewed(header: Header, positions: Sequence[int], line: str) -> tuple[Header, Sequence[int]]:
    """Torque writes a new header when its columns change. It is followed if it has all those in use."""
    titles = _cells(line[:MAX_LINE_BYTES], header.split)
    used = {column.position: column.title for column in header.columns if not column.selected}
    if any(at not in used or titles.count(used[at]) != 1 for at in positions):
        return header, positions
    columns = [Column(title, at) for at, title in enumerate(titles) if title]
    renewed = replace(header, columns=columns, width=columns[-1].position + 1)
    return renewed, [titles.index(used[at]) for at in positions]


def _parse_regular(text: str, line: int, header: Header, positions: Sequence[int]) -> Chunk | None:
    """Arrow is ten times as fast as the csv module, but needs one row on each line, all of one length."""
    width = text.count(header.split, 0, text.find("\n")) + 1
    if header.split == " " or width < header.width or ('"' in text and text.count('"') % 2):
        return None
    names = list(map(str, range(width)))
    wanted = [*(names[at] for at in positions), *names[header.width :]]
    table = arrow_csv.read_csv(
        pa.BufferReader(data := text.encode()),
        arrow_csv.ReadOptions(column_names=names, use_threads=False, block_size=len(data)),
        arrow_csv.ParseOptions(delimiter=header.split, ignore_empty_lines=False),
        arrow_csv.ConvertOptions(
            column_types=dict.fromkeys(wanted, pa.string()),
            include_columns=wanted,
            null_values=["", "-"],
            strings_can_be_null=True,
            check_utf8=False,
        ),
    )
    cells, rows = [column.chunk(0) for column in table.columns], text.count("\n")
    if (
        len(cells[0]) != rows
        or cells[0].null_count
        or any(c.null_count < rows for c in cells[len(positions) :])
    ):
        return None
    return Chunk(cells[: len(positions)], np.arange(line, line + rows))


class JsonLines(Delimited):
    """One object on each line. The columns are the keys that occur at the start of the file."""

    splits = (",",)

    @cached_property
    def _names(self) -> list[str]:
        lines = self.start[: self.start.rfind("\n") + 1] or self.start
        return list(dict.fromkeys(name for _, row in self._objects(lines, 1) for name in row))

    def row(self, split: str, line: int) -> list[str] | None:
        return self._names if line == 1 else None

    def chunks(self, header: Header, positions: Sequence[int]) -> Iterator[Chunk]:
        return super().chunks(replace(header, end=0), positions)

    def _parse(self, text: str, line: int, header: Header, positions: Sequence[int]) -> tuple[Chunk, int]:
        names = [self._names[at] for at in positions]
        rows = ((number, list(map(row.get, names))) for number, row in self._objects(text, line))
        return chunk_of(rows, range(len(names)), len(names)), len(text)

    def _objects(self, text: str, first_line: int) -> Iterator[tuple[int, dict[str, Any]]]:
        for number, line in enumerate(text.split("\n"), first_line):
            try:
                if (line := line.strip(" \t,")) and not line.startswith(("#", "//", "```")):
                    yield number, {**json.loads(line)}
            except (ValueError, TypeError, RecursionError):
                raise UserError(f"{self.path}, line {number}: is not a JSON object. Remove it.") from None


def _decoded(pieces: Iterator[bytes]) -> Iterator[str]:
    newlines = io.IncrementalNewlineDecoder(None, translate=True)
    yield from map(newlines.decode, webencodings.iter_decode(pieces, "utf-8")[0])
    yield newlines.decode("", final=True)
