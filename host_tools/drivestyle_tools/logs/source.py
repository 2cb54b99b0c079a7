"""A log's bytes, whether gzipped or not."""

import os
import stat
from importlib.util import find_spec
from io import BufferedIOBase
from pathlib import Path
from typing import TYPE_CHECKING, Self

from ..errors import UserError

if TYPE_CHECKING or not find_spec("isal"):  # it has no build for 32-bit systems
    import zlib
else:
    from isal import isal_zlib as zlib

__all__ = ["ByteReader", "check_expansion", "written_size", "zlib"]

MAX_EXPANSION = 200  # real logs reach about 20
FREE_EXPANSION_BYTES = 32 << 20
_GZIP_MAGIC = b"\x1f\x8b"
_GZIP_WINDOW = 31
_GZIP_MAX_FINAL_ZEROS = 9  # of an empty member
_PIECE_BYTES = 1 << 17


def check_expansion(path: Path, packed_bytes: int, unpacked_bytes: int) -> None:
    if unpacked_bytes > max(FREE_EXPANSION_BYTES, MAX_EXPANSION * packed_bytes):
        raise UserError(
            f"{path}: expands more than {MAX_EXPANSION} times, which no recording does. "
            "If it is one, save it uncompressed."
        )


class ByteReader:
    """A file's bytes, unpacked as they are read if it is compressed."""

    def __init__(self, path: Path) -> None:
        status = path.stat()
        if stat.S_ISDIR(status.st_mode):
            raise UserError(f"{path} is a folder. Name the files in it.")
        if not stat.S_ISREG(status.st_mode):
            raise UserError(f"{path}: is not a file. Give the path of a log that is saved on disk.")
        self.path = path
        self.file = path.open("rb")
        self.gzipped = self.file.peek(2).startswith(_GZIP_MAGIC)
        self.size = written_size(self.file, _GZIP_MAX_FINAL_ZEROS) if self.gzipped else status.st_size
        self.cut = False  # the gzip stream stopped before its end
        self.taken = 0  # bytes of the file
        self._given = 0
        self._packed = b""
        self._member = zlib.decompressobj(_GZIP_WINDOW)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.file.close()

    def progress(self) -> float:
        return min(self.taken / max(self.size, 1), 1.0)

    def drop_unwritten_end(self, max_final_zeros: int) -> None:
        """Call this before reading."""
        if not self.gzipped:
            self.size = written_size(self.file, max_final_zeros)

    def read(self, count: int = _PIECE_BYTES) -> bytes:
        """Gives fewer bytes only at the end of the log."""
        if not self.gzipped:
            data = self.file.read(min(count, self.size - self.taken))
            self.taken += len(data)
            return data
        pieces = []
        while count and (piece := self._inflate(min(count, _PIECE_BYTES))):
            pieces.append(piece)
            count -= len(piece)
        return b"".join(pieces)

    def fill(self, buffer: memoryview) -> int:
        """Returns the bytes read, which fall short of the buffer only at the end of the log."""
        if not self.gzipped:
            filled = self.file.readinto(buffer[: self.size - self.taken])
            self.taken += filled
            return filled
        filled = 0
        while filled < len(buffer) and (piece := self._inflate(min(len(buffer) - filled, _PIECE_BYTES))):
            buffer[filled : filled + len(piece)] = piece
            filled += len(piece)
        return filled

    def _inflate(self, most: int) -> bytes:
        """`gzip.open` would lose the last stretch of a stream that is cut off."""
        while True:
            if len(self._packed) < len(_GZIP_MAGIC):
                more = self.file.read(min(_PIECE_BYTES // 4, self.size - self.taken))
                self.taken += len(more)
                self._packed += more
            if self._member.eof:
                if not self._packed.startswith(_GZIP_MAGIC):
                    self.cut = any(self._packed)
                    return b""
                self._member = zlib.decompressobj(_GZIP_WINDOW)
            starved = not self._packed
            try:
                piece = self._member.decompress(self._packed, most)
            except zlib.error as error:
                raise UserError(
                    f"{self.path}: the gzip data is damaged before byte {self.taken:,}. Copy the file again."
                ) from error
            self._packed = self._member.unused_data if self._member.eof else self._member.unconsumed_tail
            if piece:
                self._given += len(piece)
                check_expansion(self.path, self.taken, self._given)
                return piece
            if starved:
                self.cut = not self._member.eof
                return b""


def written_size(file: BufferedIOBase, max_final_zeros: int) -> int:
    """Leave out the zeros that a power cut leaves: they would be read as plausible, wrong bytes."""
    size = end = file.seek(0, os.SEEK_END)
    while end:
        start = file.seek(max(end - _PIECE_BYTES, 0))
        written = len(file.read(end - start).rstrip(b"\0"))
        end = start + written
        if written:
            break
    file.seek(0)
    return size if size - end <= max_final_zeros else end
