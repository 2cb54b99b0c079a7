"""A table's columns, and how a name finds one."""

import difflib
import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

from ..errors import UserError

MAX_LINE_BYTES = 1 << 17
MAX_TITLE_LINES = 200
IN_BRACKETS = re.compile(r"[\[(]([^\[\]()]*)[\])]\s*$")  # a unit, at the end of a column's name


@dataclass(frozen=True)
class Column:
    title: str  # as the file has it
    position: int
    unit: str = ""  # from a row or a column of units
    selected: bool = False  # in long form: only those cells at `position` whose row has this title and unit
    repeat: int = 0  # which one it is, from 1, if several have this title

    @property
    def name(self) -> str:
        """What a profile calls it."""
        return f"{self.title} #{self.repeat}" if self.repeat else self.title


@dataclass(frozen=True)
class Header:
    columns: list[Column]
    split: str  # the separator, or the sheet
    line: int
    end: int  # the last line, which may hold units
    width: int
    selectors: tuple[int, ...] = ()  # in long form, the positions of each row's title and unit
    grouped: bool = False  # in long form, all of one signal's rows come before the next one's

    def named(self, spellings: Sequence[str]) -> list[Column]:
        """The columns with the first of these spellings that any has. An exact match beats a loose one."""
        for spelling in spellings:
            exact = [column for column in self.columns if spelling in (column.name, column.title)]
            if found := exact or [column for column in self.columns if key(column.title) == key(spelling)]:
                return found
        return []

    def column(self, path: Path, spellings: Sequence[str]) -> Column | None:
        first, second, *_ = *self.named(spellings), None, None
        if first and second:
            raise UserError(
                f"{path}, line {self.line}: columns {first.position + 1} and {second.position + 1} are both "
                f"named {first.title!r}. Rename one, or name it in a profile, as in {second.name!r}."
            )
        return first


def numbered(columns: Sequence[Column]) -> list[Column]:
    """The same columns, with those that share a title told apart."""
    counts, seen = Counter(column.title for column in columns), Counter[str]()
    result = []
    for column in columns:
        seen[column.title] += 1
        result.append(replace(column, repeat=seen[column.title]) if counts[column.title] > 1 else column)
    return result


@lru_cache(4096)
def key(name: str) -> str:
    """What `speed_kph`, `SPEED KPH` and `Speed (kph)` have in common."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", name).casefold()) or name


def shown(text: str) -> str:
    """Text from a file, short and harmless enough for a message."""
    return repr(text if len(text) <= 60 else f"{text[:57]}...")


def near(name: str, others: Collection[str], cutoff: float = 0.6) -> list[str]:
    spelled = {key(other): other for other in others if len(other) < 200}
    return [spelled[each] for each in difflib.get_close_matches(key(name), spelled, cutoff=cutoff)]


def too_long(path: Path, line: int) -> UserError:
    return UserError(
        f"{path}, line {line}: the row is longer than the limit of {MAX_LINE_BYTES:,} bytes. "
        "Look there for a quotation mark that is never closed."
    )
