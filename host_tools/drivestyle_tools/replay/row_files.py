"""Rows as CSV, JSON lines or Parquet.

Logs are replayed side by side, so each one's rows are first gathered in a part: one `body` after another.
"""

import json
import shutil
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import IO, Any

import numpy as np
import orjson
from numpy.typing import NDArray

from ..errors import UserError
from ..output.spreadsheet import as_text
from .rows import WHOLE_NUMBERS, Rows

_ROW_GROUP = 1 << 17


def _csv_text(text: str | None) -> str:
    text = as_text(text or "")
    return '"' + text.replace('"', '""') + '"' if set(text) & set(',;\t"\r\n') else text


def _cells(name: str, column: NDArray[Any], spell: Callable[[str | None], str]) -> list[bytes]:
    """Each run of equal cells is spelt once."""
    is_text = column.dtype.kind == "U"
    comparable = column if is_text else np.ascontiguousarray(column, np.float64).view(np.int64)
    firsts = np.flatnonzero(np.append(True, comparable[1:] != comparable[:-1]))
    values = column[firsts]
    if is_text:  # a file name need not be valid Unicode
        spelt = {text: spell(text or None).encode(errors="replace") for text in set(values.tolist())}
        cells = np.array([spelt[text] for text in values.tolist()], object)
    else:
        text = orjson.dumps(values + 0.0, option=orjson.OPT_SERIALIZE_NUMPY)[1:-1] + b","
        text = text.replace(b".0,", b",") if name in WHOLE_NUMBERS else text
        cells = np.array(text.replace(b"null", spell(None).encode()).split(b",")[:-1], object)
        cells[values == np.inf] = spell("inf").encode()
    return list(cells.repeat(np.diff(firsts, append=len(column))).tolist())


class CsvRows:
    def body(self, rows: Rows) -> bytes:
        if not len(rows["time_s"]):
            return b""
        columns = [_cells(name, column, _csv_text) for name, column in rows.items()]
        return b"\n".join([*map(b",".join, zip(*columns, strict=True)), b""])

    def write(self, stream: IO[bytes], names: Sequence[str], parts: Iterable[Path]) -> None:
        stream.write(self._header(names))
        for path in parts:
            with path.open("rb") as part:
                shutil.copyfileobj(part, stream)

    def _header(self, names: Sequence[str]) -> bytes:
        return (",".join(map(_csv_text, names)) + "\n").encode()


class JsonRows(CsvRows):
    def body(self, rows: Rows) -> bytes:
        if not len(rows["time_s"]):
            return b""
        line = (
            "{" + ", ".join(f"{json.dumps(name).replace('%', '%%')}: %b" for name in rows) + "}\n"
        ).encode()
        columns = [_cells(name, column, json.dumps) for name, column in rows.items()]
        return b"".join(map(line.__mod__, zip(*columns, strict=True)))

    def _header(self, names: Sequence[str]) -> bytes:
        return b""


class ParquetRows:
    """What is unknown is null. The parts hold Arrow streams."""

    def body(self, rows: Rows) -> bytes:
        import pyarrow as pa

        def array(name: str, column: NDArray[Any]) -> pa.Array:
            if column.dtype.kind == "U":
                texts = np.char.encode(column, errors="replace") if name == "source" else column
                return pa.array(np.ascontiguousarray(texts), mask=column == "").cast(pa.string())
            cells = pa.array(column.astype(np.float64), mask=np.isnan(column))
            return cells.cast(pa.int32()) if name in WHOLE_NUMBERS else cells

        table = pa.table({name: array(name, column) for name, column in rows.items()})
        sink = pa.BufferOutputStream()
        with pa.ipc.new_stream(sink, table.schema) as writer:
            writer.write(table)
        return bytes(sink.getvalue())

    def write(self, stream: IO[bytes], names: Sequence[str], parts: Iterable[Path]) -> None:
        import pyarrow as pa
        from pyarrow.parquet import ParquetWriter

        def tables() -> Iterator[pa.Table]:
            for path in parts:
                with pa.OSFile(str(path)) as part:
                    while part.tell() < part.size():
                        yield pa.ipc.open_stream(part).read_all()

        remaining = tables()
        group = [next(remaining)]
        with ParquetWriter(stream, group[0].schema) as writer:
            for table in remaining:
                if sum(map(len, group)) >= _ROW_GROUP:
                    writer.write(pa.concat_tables(group))
                    group = []
                group.append(table)
            writer.write(pa.concat_tables(group))


RowFormat = CsvRows | ParquetRows


def format_for(path: Path) -> RowFormat:
    formats: dict[str, RowFormat] = {".csv": CsvRows(), ".jsonl": JsonRows(), ".parquet": ParquetRows()}
    if not (chosen := formats.get(path.suffix.lower() or ".csv")):
        raise UserError(f"{path}: rows are written as .csv, .jsonl or .parquet. Use one of these endings.")
    return chosen
