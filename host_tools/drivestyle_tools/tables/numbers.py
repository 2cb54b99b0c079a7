"""Cells that the scanner left as text, and the question of what 1,234 and 1.234 mean."""

import math
import re
import unicodedata
from collections.abc import Mapping

import numpy as np

from . import scan
from .blocks import Block

# What spreadsheets, loggers and people write for "no reading". Spreadsheet errors start with a hash.
_NO_READING = re.compile(r"|-+|—|\?|[-+]?nan|na|n/a|nat|<na>|null|none|nil|no ?data|sna|#[a-z/0]+[!?]?")
_INFINITE = re.compile(r"([-+]?)(?:inf|infinity|∞)")
_PLAIN = re.compile(r"[-+]?(?=[.,]?\d)(\d*+)(?:([.,])(\d*+))?(e[-+]?\d++)?", re.ASCII)
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}([., '\u2019])\d{3}(?:\1\d{3})*+(?:(?!\1)([.,])\d++)?", re.ASCII)
_MARKED = {".": scan.POINTED, ",": scan.COMMAED, None: scan.WHOLE}
_OR_THOUSANDS = {".": scan.POINTED_OR_THOUSANDS, ",": scan.COMMAED_OR_THOUSANDS}


def folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).replace("\u2212", "-").casefold().strip()


def read_text(text: str, words: Mapping[str, float]) -> tuple[float, int]:
    """A cell's value and its kind, which is still `TEXT` if it cannot be read."""
    text = folded(text)
    if text in words:
        return words[text], scan.WHOLE
    if match := _PLAIN.fullmatch(text):
        whole, mark, fraction, exponent = match.groups()
        doubtful = mark and len(fraction) == 3 and not exponent and re.fullmatch(r"[1-9]\d{0,2}", whole)
        return float(text.replace(",", ".")), _OR_THOUSANDS[mark] if doubtful else _MARKED[mark]
    if match := _GROUPED.fullmatch(text):
        return float(text.replace(match[1], "").replace(",", ".")), _MARKED[match[2]]
    if match := _INFINITE.fullmatch(text):
        return float(f"{match[1]}inf"), scan.WHOLE
    return math.nan, scan.EMPTY if _NO_READING.fullmatch(text) else scan.TEXT


def read_texts(block: Block, slot: int, words: Mapping[str, float]) -> None:
    rows, texts, which = block.wordings(slot, scan.TEXT)
    if texts:
        values, kinds = zip(*(read_text(text, words) for text in texts), strict=True)
        block.values[slot, rows] = np.array(values)[which]
        block.kinds[slot, rows] = np.array(kinds)[which]


class DecimalMarks:
    """Settles cells like 1,234 by the other numbers in their column or, failing that, in the table."""

    def __init__(self, slots: int, stated: str | None) -> None:
        self._stated = stated
        self._seen: list[set[str]] = [set() for _ in range(slots)]

    def settle(self, block: Block) -> None:
        for seen, kinds in zip(self._seen, block.kinds, strict=True):
            seen.update(mark for mark in ".," if (kinds == _MARKED[mark]).any())
        anywhere = set().union(*self._seen)
        for slot, kinds in enumerate(block.kinds):
            for mark, kind in _OR_THOUSANDS.items():
                doubtful = kinds == kind
                if doubtful.any() and self._decimal(block, slot, int(doubtful.argmax()), anywhere) != mark:
                    block.values[slot, doubtful] = np.rint(block.values[slot, doubtful] * 1000)

    def _decimal(self, block: Block, slot: int, row: int, anywhere: set[str]) -> str:
        if self._stated:
            return self._stated
        marks = self._seen[slot] or anywhere
        if not marks and block.header.separator == "," and block.kinds[slot, row] == _OR_THOUSANDS["."]:
            marks = {"."}
        if len(marks) != 1:
            raise block.fault(
                row,
                slot,
                "could have a decimal mark or a thousands separator. Save the numbers without "
                'thousands separators, or put decimal = "." or decimal = "," in the profile.',
            )
        self._seen[slot] |= marks
        return min(marks)
