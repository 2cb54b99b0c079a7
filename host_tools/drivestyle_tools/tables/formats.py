"""Open a table of any format, which its content tells."""

import io
import re
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from pathlib import Path

import numpy as np
import pyarrow as pa

from ..errors import UserError
from ..logs.source import ByteReader
from .grid import CHUNK_ROWS, HEAD_ROWS, Chunk, Grid, as_text, chunk_of, text_array
from .header import Header
from .layout import conventions
from .text import PIECE_BYTES, Delimited, JsonLines

MAX_WORKBOOK_BYTES = 512 << 20  # unpacked, since a sheet is held in memory
_JSON_LINES = re.compile(r'\s*+((#|//|```).*\n){0,9}\{\s*"')


def open_grid(path: Path) -> Grid:
    with ByteReader(path) as source:
        start = source.read(PIECE_BYTES)
    if start.startswith(b"PAR1"):
        return Parquet(path)
    if start.startswith((b"PK\3\4", b"\xd0\xcf\x11\xe0")):
        return Workbook(path)
    whole = len(start) < PIECE_BYTES and not source.cut
    grid = Delimited(path, start, whole=whole)
    for what, pattern in conventions()["not_read"].items():
        if re.match(pattern, grid.start):
            raise UserError(f"{path} is {what}, which drivestyle does not read. Export it as CSV.")
    return JsonLines(path, start, whole=whole) if _JSON_LINES.match(grid.start) else grid


@contextmanager
def _reading(path: Path, complaint: str) -> Iterator[None]:
    """Libraries tell of a damaged file by exceptions of many classes."""
    try:
        yield
    except UserError:
        raise
    except Exception as error:
        raise UserError(f"{path} {complaint}") from error


class Parquet(Grid):
    _DAMAGED = "is a Parquet file that is damaged, cut off or gzipped. Export it again."

    def __init__(self, path: Path) -> None:
        from pyarrow.parquet import ParquetFile

        self.path, self._open = path, ParquetFile
        with _reading(path, self._DAMAGED), ParquetFile(path) as file:
            self._names: list[str] = file.schema_arrow.names

    def row(self, split: str, line: int) -> list[str] | None:
        return self._names if line == 1 else None

    def chunks(self, header: Header, positions: Sequence[int]) -> Iterator[Chunk]:
        names, done = [self._names[at] for at in positions], 0
        with _reading(self.path, self._DAMAGED), self._open(self.path) as file:
            for batch in file.iter_batches(CHUNK_ROWS, columns=list(set(names)), use_threads=False):
                lines, done = np.arange(len(batch)) + done + 1, done + len(batch)
                self.progress = done / file.metadata.num_rows
                yield Chunk([_plain(batch[name]) for name in names], lines)


def _plain(cells: pa.Array) -> pa.Array:
    """Numbers as they are, and any other type as text."""
    if pa.types.is_duration(cells.type):
        return text_array(list(map(as_text, cells.to_pylist())))
    return (
        cells if pa.types.is_integer(cells.type) or pa.types.is_floating(cells.type) else cells.cast("string")
    )


class Workbook(Grid):
    """Excel's or OpenDocument's. The table is on the sheet that has its header."""

    def __init__(self, path: Path) -> None:
        from python_calamine import CalamineWorkbook

        self.path = path
        with _reading(path, "is a ZIP archive or a damaged workbook. Unpack it, or save it again."):
            size = path.stat().st_size
            if zipfile.is_zipfile(path):
                with zipfile.ZipFile(path) as archive:
                    size = max(size, sum(member.file_size for member in archive.infolist()))
            if size > MAX_WORKBOOK_BYTES:
                raise UserError(
                    f"{path} unpacks to over {MAX_WORKBOOK_BYTES >> 20} MB, the limit. Save it as CSV."
                )
            book = CalamineWorkbook.from_filelike(io.BytesIO(path.read_bytes()))
            sheets = {
                name: book.get_sheet_by_name(name, load_merged_cells=False) for name in book.sheet_names
            }
            self._sheets = {name: sheet for name, sheet in sheets.items() if sheet.height}
            self._heads = {name: list(islice(s.iter_rows(), HEAD_ROWS)) for name, s in self._sheets.items()}
        self.splits = list(self._sheets)

    def row(self, split: str, line: int) -> list[str] | None:
        head = self._heads[split]
        return list(map(as_text, head[line - 1])) if line <= len(head) else None

    def chunks(self, header: Header, positions: Sequence[int]) -> Iterator[Chunk]:
        sheet = self._sheets[header.split]
        rows = islice(enumerate(sheet.iter_rows(), 1), header.end, None)
        while some := list(islice(rows, CHUNK_ROWS // 8)):
            self.progress = min(some[-1][0] / sheet.height, 1)
            yield chunk_of(((line, row[: header.width]) for line, row in some), positions, header.width)
