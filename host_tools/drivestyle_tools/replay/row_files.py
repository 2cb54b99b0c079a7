"""Rows as CSV or JSON lines."""

import json
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import numpy as np

from ..errors import UserError
from ..spreadsheet import as_text
from .rows import Rows, plain


def _csv_cell(_: str, value: Any) -> str:
    if not isinstance(value, str):
        return "" if value is None else repr(value)
    text = as_text(value)
    return '"' + text.replace('"', '""') + '"' if set(text) & set(',;\t"\r\n') else text


def _json_cell(name: str, value: Any) -> str:
    return f"{json.dumps(name)}: {json.dumps(value) if value is None or isinstance(value, str) else value}"


def _lines(rows: Rows, cell: Callable[[str, Any], str], separator: str) -> Iterable[str]:
    """Columns repeat their values, so each distinct one is written once."""
    columns = []
    for name, column in rows.items():
        values, places = np.unique(column, return_inverse=True)
        texts = np.array([cell(name, plain(name, value)) for value in values.tolist()], object)
        columns.append(texts.take(places).tolist())
    return map(separator.join, zip(*columns, strict=True))


class RowFormat:
    def __init__(self, path: Path) -> None:
        if path.suffix.lower() not in ("", ".csv", ".jsonl"):
            raise UserError(f"{path}: rows are written as .csv or .jsonl. Use one of these endings.")
        self._json = path.suffix.lower() == ".jsonl"

    def header(self, names: Iterable[str]) -> bytes:
        return b"" if self._json else (",".join(_csv_cell("", name) for name in names) + "\n").encode()

    def body(self, rows: Rows) -> bytes:
        if self._json:
            text = "".join(f"{{{line}}}\n" for line in _lines(rows, _json_cell, ", "))
        else:
            text = "".join(f"{line}\n" for line in _lines(rows, _csv_cell, ","))
        return text.encode(errors="replace")  # a file name need not be valid Unicode
