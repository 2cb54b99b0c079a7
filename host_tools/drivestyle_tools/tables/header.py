"""Finds a table's separator and its row of column names, below any title."""

import codecs
import csv
import difflib
import re
import unicodedata
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from ..errors import UserError

MAX_LINE_BYTES = 1 << 17
HEAD_BYTES = 2 * MAX_LINE_BYTES
MAX_TITLE_LINES = 200
SEPARATORS = ";,\t| "  # the first wins a tie, so that a lone column may hold decimal commas


@dataclass(frozen=True)
class Header:
    names: list[str]
    separator: str
    line: int
    end: int  # the offset of the first byte after it

    def position(self, path: Path, spellings: Sequence[str]) -> int | None:
        for spelling in spellings:
            exact = [index for index, name in enumerate(self.names) if name == spelling]
            found = exact or [index for index, name in enumerate(self.names) if key(name) == key(spelling)]
            if len(found) > 1:
                raise UserError(
                    f"{path}, line {self.line}: columns {found[0] + 1} and {found[1] + 1} are both "
                    f"named {spelling!r}. Rename or remove one."
                )
            if found:
                return found[0]
        return None


def key(name: str) -> str:
    """What `speed_kph`, `SPEED KPH` and `Speed (kph)` have in common."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", name).casefold()) or name


def shown(text: str) -> str:
    """Text from a file, short and harmless enough for a message."""
    return repr(text if len(text) <= 60 else f"{text[:57]}...")


def near(name: str, others: Collection[str], cutoff: float = 0.6) -> list[str]:
    spelled = {key(other): other for other in others if len(other) < 200}
    return [spelled[each] for each in difflib.get_close_matches(key(name), spelled, cutoff=cutoff)]


def candidates(path: Path, head: bytes) -> Iterator[Header]:
    """Each line at the head of the file, cut at each separator."""
    if not head.removeprefix(codecs.BOM_UTF8).strip():
        raise UserError(f"{path} is empty. Export it again.")
    if b"\0" in head[:512].rstrip(b"\0"):
        raise UserError(f"{path} is not UTF-8 text. If it is a table, save it as CSV in UTF-8.")
    end = 0
    for number, line in enumerate(head.splitlines(keepends=True)[:MAX_TITLE_LINES], 1):
        if len(line) > MAX_LINE_BYTES:
            raise too_long(path, number)
        end += len(line)
        text = line.decode("utf-8-sig", errors="replace").strip("\r\n").removeprefix("#")
        for separator in SEPARATORS:
            if separator in text or separator == SEPARATORS[0]:
                cells = next(csv.reader([text], delimiter=separator, skipinitialspace=True), [])
                names = [cell.strip() for cell in cells]
                while names and not names[-1]:
                    names.pop()
                yield Header(names, separator, number, end)


def find_header(
    path: Path, head: bytes, wanted: Mapping[str, Sequence[str]], optional: Collection[str], remedy: str
) -> tuple[Header, dict[str, int]]:
    """The first line that names every required column, and where each wanted column is."""
    keys = {name: {key(spelling) for spelling in spellings} for name, spellings in wanted.items()}
    required = {name for name in wanted if name not in optional}
    best, best_score, missing = None, (-1, -1, -1), required
    for header in candidates(path, head):
        if best and not missing and best_score[1] and header.line > best.line:
            break
        present = {key(name) for name in header.names}
        found = {name for name in wanted if keys[name] & present}
        words = sum(name[:1].isalpha() for name in header.names) if header.separator != " " else 0
        score = (len(found & required), len(found), words)
        if score > best_score:
            best, best_score, missing = header, score, required - found
    assert best is not None
    if missing or not best_score[1]:
        spellings = next(each for name, each in wanted.items() if name in missing or not missing)
        names = near(spellings[0], best.names) or best.names[:12]
        raise UserError(
            f"{path} has no column named {' or '.join(map(repr, spellings))}. "
            f"Line {best.line} has {', '.join(map(shown, names)) or 'no names'}. {remedy}"
        )
    positions = {name: best.position(path, spellings) for name, spellings in wanted.items()}
    return best, {name: position for name, position in positions.items() if position is not None}


def too_long(path: Path, line: int) -> UserError:
    return UserError(
        f"{path}, line {line}: the row is longer than the limit of {MAX_LINE_BYTES:,} bytes. "
        "Look there for a quotation mark that is never closed."
    )
