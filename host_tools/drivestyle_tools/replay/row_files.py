"""Rows as CSV or JSON lines."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..errors import UserError
from ..linker.native import kernel
from ..output.spreadsheet import as_text
from . import row_kernel
from .rows import WHOLE_NUMBERS, Rows


def _csv_text(text: str | None) -> str:
    text = as_text(text or "")
    return '"' + text.replace('"', '""') + '"' if set(text) & set(',;\t"\r\n') else text


def _distinct(column: NDArray[Any]) -> tuple[list[str], NDArray[np.intp]]:
    """Its texts, and each cell's place among them. Texts come in runs, so only their first cells count."""
    firsts = np.flatnonzero(np.append(True, column[1:] != column[:-1]))
    texts, places = np.unique(column[firsts], return_inverse=True)
    return texts.tolist(), places.repeat(np.diff(firsts, append=len(column)))


class RowFormat:
    def __init__(self, path: Path) -> None:
        if path.suffix.lower() not in ("", ".csv", ".jsonl"):
            raise UserError(f"{path}: rows are written as .csv or .jsonl. Use one of these endings.")
        self._json = path.suffix.lower() == ".jsonl"

    def header(self, names: Iterable[str]) -> bytes:
        return b"" if self._json else (",".join(map(_csv_text, names)) + "\n").encode()

    def body(self, rows: Rows) -> bytes:
        count = len(rows["time_s"])
        if not count:
            return b""
        spell = json.dumps if self._json else _csv_text
        texts = [spell(None), spell("inf"), "}\n" if self._json else "\n", *self._prefixes(rows)]
        cells, kinds = np.empty((len(rows), count)), np.empty(len(rows), np.int32)
        for index, (name, column) in enumerate(rows.items()):
            if column.dtype.kind == "U":
                distinct, places = _distinct(column)
                cells[index], kinds[index] = places + len(texts), row_kernel.TEXT
                texts += [spell(text or None) for text in distinct]
            else:
                cells[index] = column
                kinds[index] = row_kernel.WHOLE if name in WHOLE_NUMBERS else row_kernel.DECIMAL
        encoded = [text.encode(errors="replace") for text in texts]  # a file name need not be valid Unicode
        starts = np.cumsum([0, *map(len, encoded)], dtype=np.int32)
        out = np.empty(count * (starts[-1].item() + len(rows) * row_kernel.LONGEST_NUMBER), np.uint8)
        joined = np.frombuffer(b"".join(encoded), np.uint8)
        size = kernel(row_kernel.__name__, "spell_rows")(cells, count, kinds, len(rows), joined, starts, out)
        return out[:size].tobytes()

    def _prefixes(self, names: Iterable[str]) -> list[str]:
        if self._json:
            return [f"{', ' if index else '{'}{json.dumps(name)}: " for index, name in enumerate(names)]
        return ["," if index else "" for index, _ in enumerate(names)]
