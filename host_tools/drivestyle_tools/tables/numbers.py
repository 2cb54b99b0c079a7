"""Cells as numbers, and the question of what 1,234 and 1.234 mean."""

import math
import re
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ..errors import UserError
from .grid import distinct, to_numpy

_UNREADABLE_BITS = 0x7FF8_0000_0000_0001  # a NaN that no text gives
UNREADABLE = float(np.int64(_UNREADABLE_BITS).view(np.float64))  # for a cell of text that is not known
Fault = Callable[[int, str], UserError]
"""Makes the error for one of a column's cells, given its index and the cause."""

# What spreadsheets, loggers and people write for "no reading". Spreadsheet errors start with a hash.
_NO_READING = re.compile(r"|-+|—|\?|[-+]?nan|na|n/a|nat|<na>|null|none|nil|no ?data|sna|#[a-z/0]+[!?]?")
_PLAIN = re.compile(r"[-+]?(?:(?=[.,]?\d)\d*+(?:[.,]\d*+)?(?:e[-+]?\d++)?|inf|infinity)", re.ASCII)
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}([., '\u2019])\d{3}(?:\1\d{3})*+(?:(?!\1)[.,]\d++)?", re.ASCII)
_DOUBTFUL = re.compile(r"[-+]?[1-9]\d{0,2}([.,])\d{3}", re.ASCII)
# Numbers in which M can only be a decimal mark.
_PROOF = r"^\W*(\d*M(\d\d?|\d{4,}|\d+[eE].*)|(0|\d{4,}|\d+[^\dM]\d{3}.*)M\d{3})\W*$"


def are_unreadable(values: NDArray[np.float64]) -> NDArray[np.bool_]:
    return np.asarray(values.view(np.int64) == _UNREADABLE_BITS)


def folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).replace("\u2212", "-").casefold().strip()


def read_text(text: str, words: Mapping[str, float], decimal: str | None) -> float:
    """A cell's value, with NaN for no reading."""
    text = folded(text).replace("∞", "inf")
    if text in words:
        return words[text]
    if (match := _GROUPED.fullmatch(text)) and not (match[1] == decimal and _DOUBTFUL.fullmatch(text)):
        return float(text.replace(match[1], "").replace(",", "."))
    if _PLAIN.fullmatch(text):
        return float(text.replace(",", "."))
    return math.nan if _NO_READING.fullmatch(text) else UNREADABLE


def holds(cells: pa.Array, character: str) -> bool:
    """Whether any cell may hold this character."""
    return pa.types.is_string(cells.type) and character.encode() in bytes(cells.buffers()[2] or b"")


def without_suffix(cells: pa.Array, unit: str) -> pa.Array:
    """Some apps write the unit into every cell, as in 36km/h."""
    return pc.replace_substring_regex(cells, rf"(\d) ?\Q{unit}\E *$", r"\1") if holds(cells, unit) else cells


class Numbers:
    """Reads a table's columns. A cell like 1,234 is settled by its column, or else by the table."""

    def __init__(self, stated: str | None, usual: str | None) -> None:
        """`stated` is the user's decimal mark, and `usual` the one to take if no number shows any."""
        self._stated, self._usual = stated, usual
        self._proven: dict[int, set[str]] = {}

    def observe(self, columns: Sequence[pa.Array]) -> None:
        """Call this with each chunk, before reading its columns."""
        if self._usual == "." and not self._proven and not any(holds(cells, ",") for cells in columns):
            return
        for slot, cells in enumerate(columns):
            proven = self._proven.setdefault(slot, set())
            for mark in {".", ","} - proven:
                if holds(cells, mark):
                    some = (cells[:20], cells)  # the first few mostly settle it
                    pattern = _PROOF.replace("M", re.escape(mark))
                    if any(pc.match_substring_regex(each, pattern).true_count for each in some):
                        proven.add(mark)

    def read(
        self, slot: int, cells: pa.Array, words: Mapping[str, float], fault: Fault
    ) -> NDArray[np.float64]:
        marks = self._proven.get(slot) or set().union(*self._proven.values())
        decimal = self._stated or (min(marks) if len(marks) == 1 else None if marks else self._usual)
        with suppress(pa.ArrowInvalid):
            if decimal == "." or not holds(cells, "."):
                plain = (
                    pc.replace_substring(cells, ",", ".") if decimal == "," and holds(cells, ",") else cells
                )
                plain = pc.ascii_trim_whitespace(plain) if holds(plain, " ") else plain
                return to_numpy(plain.cast(pa.float64(), safe=False))
        texts, which = distinct(cells)
        doubtful = [not decimal and bool(_DOUBTFUL.fullmatch(text)) for text in texts]
        if any(doubtful):
            raise fault(
                int(np.array(doubtful)[which].argmax()),
                "could have a decimal mark or a thousands separator. Save the numbers without "
                'thousands separators, or put decimal = "." or decimal = "," in the profile.',
            )
        return np.asarray(np.take([read_text(text, words, decimal) for text in texts], which))
