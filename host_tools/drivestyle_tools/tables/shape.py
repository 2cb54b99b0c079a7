"""Find a table's header below any title, and give a table in long form a column for each signal."""

import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import zip_longest

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ..errors import UserError
from .grid import Chunk, CutOff, Grid, distinct, distinct_pairs, only
from .header import MAX_TITLE_LINES, Column, Header, key, near, numbered, shown
from .layout import conventions

MAX_SIGNALS = 10_000
_READING = re.compile(r"^\W?\d[\d\We]*$|\d:\d\d", re.IGNORECASE)
UNIT = re.compile(r"^[\[(]?([a-z1]{0,9}/[\w/²^]{1,9}|%|°\w?|m?s|sec|rpm|[km]ph)[\])]?$", re.IGNORECASE)
_SUFFIX = re.compile(r"-?\d[\d.,]* ?([a-z]+/[a-z]+|%|[km]ph|rpm)", re.IGNORECASE)  # as in 36km/h


def best_header(grid: Grid, merit: Callable[[Header], tuple[bool, int]]) -> Header:
    """`merit` says whether a header will do, and how much of use it has. The first that will do is taken."""
    best, best_score = Header([], ",", 1, 1, 0), (False, -MAX_SIGNALS, False, 0)
    for line in range(1, MAX_TITLE_LINES + 1):
        for split in grid.splits:
            titles = grid.row(split, line) or []
            words = sum(title[:1].isalpha() for title in titles)
            if words or (titles and line == 1):
                header = _header_at(grid, split, line, titles)
                recurs = len(grid.row(split, header.end + 1) or ()) >= header.width > 1
                score = (*merit(header), recurs, words * (split != " "))
                if score > best_score and (recurs or split != " "):
                    best, best_score = header, score
        if best_score[0]:
            break
    return best


def find_header(
    grid: Grid, wanted: Mapping[str, Sequence[str]], optional: Collection[str], remedy: str
) -> Header:
    """The first header that has every wanted column that is not optional."""

    def missing(header: Header) -> list[str]:
        return [name for name, spellings in wanted.items() if not header.named(spellings)]

    def merit(header: Header) -> tuple[bool, int]:
        absent = missing(header)
        return len(absent) < len(wanted) and all(name in optional for name in absent), -len(absent)

    header = best_header(grid, merit)
    if not merit(header)[0]:
        spellings = wanted[min(missing(header), key=optional.__contains__)]
        titles = [column.title for column in header.columns]
        raise UserError(
            f"{grid.path} has no column named {' or '.join(map(repr, spellings))}. Line {header.line} has "
            f"{', '.join(map(shown, near(spellings[0], titles) or titles[:12])) or 'no names'}. {remedy}"
        )
    return header


def _header_at(grid: Grid, split: str, line: int, titles: list[str]) -> Header:
    below: list[list[str]] = []  # the row of units, and any other row of words beside it
    while len(below) < 2 and (row := grid.row(split, line + len(below) + 1)):
        if sum(map(bool, row)) < 2 - any(map(UNIT.search, row)) or any(map(_READING.search, row)):
            break
        below.append(row)
    units = max(below, key=lambda row: sum(bool(UNIT.search(cell)) for cell in row), default=[])
    if not any(map(UNIT.search, units)):
        below, first = [], grid.row(split, line + 1) or []
        units = [match[1] if (match := _SUFFIX.fullmatch(cell)) else "" for cell in first[: len(titles)]]
    columns = [
        # Older VCDS logs name their clocks only in the row of units.
        Column(title, at, unit.strip("[]()")) if title else Column(unit, at)
        for at, (title, unit) in enumerate(zip_longest(titles, units, fillvalue=""))
        if title or (at < len(titles) and len(unit) > 3 and unit.isalpha())
    ]
    width = max((at + 1 for row in (titles, units) for at, cell in enumerate(row) if cell), default=0)
    return _with_signals(grid, Header(numbered(columns), split, line, line + len(below), width))


def _with_signals(grid: Grid, header: Header) -> Header:
    """If each row names the signal that it gives a value of, a header with those signals as columns."""
    name, value, unit = (
        next((column for column in header.columns if re.fullmatch(pattern, key(column.title))), None)
        for pattern in conventions()["long_form"].values()
    )
    if not name or not value or header.split == " ":
        return header
    selectors = (name.position, unit.position) if unit else (name.position,)
    signals: dict[tuple[str, str], None] = {}
    rows = runs = 0
    with suppress(CutOff):
        for chunk in grid.chunks(header, selectors):
            pairs, which = _signals_of(chunk.cells)
            signals |= dict.fromkeys([] if chunk.unended and signals else pairs)
            rows, runs = rows + len(which), runs + int(np.count_nonzero(np.diff(which)))
            if len(signals) > MAX_SIGNALS:
                return header
    columns = [column for column in header.columns if column not in (name, unit)]
    columns += [Column(title, value.position, unit, selected=True) for title, unit in signals if title]
    grouped = runs < len(signals) < rows / 2
    return replace(header, columns=numbered(columns), selectors=selectors, grouped=grouped)


def _signals_of(selectors: Sequence[pa.Array]) -> tuple[list[tuple[str, str]], NDArray[np.intp]]:
    """The pairs of a title and a unit that occur, and each row's index among them."""
    units = distinct(selectors[1]) if selectors[1:] else ([""], np.zeros(1, np.int64))
    return distinct_pairs(distinct(selectors[0]), units)


def chunks_of(grid: Grid, header: Header, columns: Sequence[Column]) -> Iterator[Chunk]:
    """The cells of these columns. A signal of a table in long form is null in the other signals' rows."""
    positions = list(dict.fromkeys([*(column.position for column in columns), *header.selectors]))
    for chunk in grid.chunks(header, positions):
        cells = dict(zip(positions, chunk.cells, strict=True))
        chunk.cells = [cells[column.position] for column in columns]
        if header.selectors:
            pairs, which = _signals_of([cells[at] for at in header.selectors])
            for slot, column in enumerate(columns):
                if column.selected:
                    is_own = np.array([pair == (column.title, column.unit) for pair in pairs], np.bool_)
                    chunk.cells[slot] = only(chunk.cells[slot], is_own[which])
        yield chunk
