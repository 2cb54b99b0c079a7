"""Vector BLF. python-can's reader fails on a file that is cut off, and makes an object of every frame."""

import struct
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime

import numpy as np

from ..errors import UserError
from ..linker.native import kernel
from .batches import Frames
from .log import Batch, Log, wall_clock_us
from .scan import blf
from .scan.batch import AT, BATCH_FRAMES, FRAMES
from .source import ByteReader, check_expansion, zlib

_FILE_HEADER = struct.Struct("<4xI8xQ16x8H")  # its own size, the file's, and the start
_OBJECT_HEADER = struct.Struct("<4s4xII")  # signature, size, type
_CONTAINER_HEADER = struct.Struct("<H14x")  # compression
_CONTAINER = 10
_STORED, _DEFLATED = 0, 2
_MAX_FINAL_ZEROS = 128  # an empty CAN FD object, stored
_CONTENT_BYTES = 2 << 20


class Blf(Log):
    format = "Vector BLF"

    @staticmethod
    def recognises(head: bytes) -> bool:
        return head.startswith(b"LOGG") and b"\0" in head[:8]

    def _read(self, source: ByteReader) -> Iterator[Frames]:
        scan = kernel(blf.__name__, "scan")
        source.drop_unwritten_end(_MAX_FINAL_ZEROS)
        state = np.zeros(blf.BLF_FIELDS, np.int64)
        state[blf.START_US] = self._read_header(source)
        content = bytearray()
        pieces = self._contents(source)
        ended = False
        while not ended:
            for piece in pieces:
                content += piece
                if len(content) >= _CONTENT_BYTES:
                    break
            else:
                ended = True
            full = True
            while full:
                batch = Batch(state, len(content))
                scan(np.frombuffer(content, np.uint8), len(content), state, *batch.arrays)
                full = state[FRAMES] == BATCH_FRAMES
                frames = batch.frames()
                yield replace(frames, channel=self._channel_indices(frames.channel))
            content = content[state[AT] :]
            state[AT] = 0
        if b"L" in content:
            self._note_cut()
        self._note_damage(int(state[blf.DAMAGED]))

    def _read_header(self, source: ByteReader) -> int:
        """Returns when the log starts, or 0."""
        header = source.read(_FILE_HEADER.size).ljust(_FILE_HEADER.size, b"\0")
        size, file_size, year, month, _, day, hour, minute, second, millisecond = _FILE_HEADER.unpack(header)
        if not _FILE_HEADER.size <= size <= len(self.head):
            raise UserError(f"{self.path}: the BLF header is damaged or cut off. Copy the file again.")
        source.read(size - _FILE_HEADER.size)
        if not source.gzipped and file_size > source.size:
            self._note_cut()
        try:
            return wall_clock_us(datetime(year, month, day, hour, minute, second, 1000 * millisecond))
        except (ValueError, OverflowError):
            return 0

    def _contents(self, source: ByteReader) -> Iterator[bytes]:
        """The stream of objects, which runs on from one container into the next."""
        unpacked_bytes = 0
        while header := source.read(_OBJECT_HEADER.size):
            signature, size, object_type = _OBJECT_HEADER.unpack(header.ljust(_OBJECT_HEADER.size, b"\0"))
            if signature != b"LOBJ" or not _OBJECT_HEADER.size <= size <= blf.MAX_OBJECT_BYTES:
                self._end_early(source)
                return
            body = source.read(size - _OBJECT_HEADER.size)
            if len(body) < size - _OBJECT_HEADER.size:
                self._note_cut()
            source.read(size % 4)
            if object_type != _CONTAINER:
                yield header + body
            elif len(body) >= _CONTAINER_HEADER.size:
                content = self._unpack(body, source)
                unpacked_bytes += len(content)
                check_expansion(self.path, source.taken, unpacked_bytes)
                yield content

    def _unpack(self, container: bytes, source: ByteReader) -> bytes:
        (method,) = _CONTAINER_HEADER.unpack_from(container)
        packed = container[_CONTAINER_HEADER.size :]
        if method == _STORED:
            return packed
        if method != _DEFLATED:
            raise UserError(f"{self.path}: has the unknown compression {method}. Export the log again.")
        inflater = zlib.decompressobj()
        try:
            content = inflater.decompress(packed, blf.MAX_OBJECT_BYTES)
        except zlib.error:
            self._end_early(source)
            return b""
        if len(content) == blf.MAX_OBJECT_BYTES:
            raise UserError(f"{self.path}: a container passes the limit of 16 MiB. Export the log again.")
        if not inflater.eof:
            self._end_early(source)
        return content

    def _end_early(self, source: ByteReader) -> None:
        """What makes no sense is a cut if no object follows it, and damage if one does."""
        place = source.taken
        while rest := source.read(_CONTENT_BYTES):
            if b"LOBJ" in rest:
                raise UserError(f"{self.path}: is damaged near byte {place:,}. Copy the file again.")
        self._note_cut()
