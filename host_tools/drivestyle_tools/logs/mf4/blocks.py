"""The linked blocks of an MDF 4 file, and the streams of data spread over them."""

import os
import struct
from collections.abc import Iterator
from dataclasses import dataclass
from io import BufferedIOBase
from pathlib import Path
from typing import Any

import numpy as np

from ...errors import UserError
from ..source import written_size, zlib

HEADER_ADDRESS = 64
MAX_PACKED_BLOCK_BYTES = 64 << 20  # once unpacked; the standard allows 4 MiB

_BLOCK = struct.Struct("<4s4xQQ")  # kind, size, number of links
_PACKED = struct.Struct("<2xBxIQQ")  # method, columns, size, packed size
_DEFLATED, _TRANSPOSED = 0, 1
_MAX_LINKS = 1 << 20
_MAX_FIELD_BYTES = 4096
_MAX_FINAL_ZEROS = 80  # a padded CAN FD payload, and its flags
_LAST_BLOCK_OPEN = 0x04
_OFFSETS_UNSET = 0x40


@dataclass(frozen=True)
class Block:
    address: int
    kind: bytes
    links: tuple[int, ...]
    body_at: int
    end: int


@dataclass(frozen=True)
class Extent:
    """One block's part of a stream."""

    at: int
    stored_bytes: int
    size: int
    packed: bool = False
    columns: int = 0  # of a transposed block


class Mdf:
    def __init__(self, path: Path, file: BufferedIOBase) -> None:
        self.path = path
        self.cut = False
        self._file = file
        self._addresses: set[int] = set()
        self._size = file.seek(0, os.SEEK_END)
        identity = self._read(0, HEADER_ADDRESS)
        if not identity[8:].startswith(b"4."):
            raise self.refusal("is not of MDF version 4. Save it as MF4.")
        self._unfinished = int.from_bytes(identity[60:62], "little") if identity.startswith(b"UnFin") else 0
        if self._unfinished & _OFFSETS_UNSET:
            raise self.refusal(
                "does not link its frames to their payloads. Finalise it with the logger's tool."
            )
        if self._unfinished:
            self._size = written_size(file, _MAX_FINAL_ZEROS)

    def refusal(self, reason: str) -> UserError:
        return UserError(f"{self.path}: {reason}")

    def damage(self, address: int) -> UserError:
        return self.refusal(
            f"is damaged or cut off at byte {address:,}, which its frames need. Copy it again."
        )

    def block(self, address: int, kind: bytes | None = None) -> Block:
        header = self._read(address, _BLOCK.size).ljust(_BLOCK.size, b"\0")
        found, size, count = _BLOCK.unpack(header)
        links = self._read(address + _BLOCK.size, 8 * min(count, _MAX_LINKS))
        body_at = address + _BLOCK.size + 8 * count
        if (
            found[:2] != b"##"
            or kind not in (None, found[2:])
            or len(links) < 8 * count
            or body_at > address + size
        ):
            raise self.damage(address)
        # Later versions add links; one that is absent is one that is not set.
        block = Block(
            address, found[2:], struct.unpack(f"<{count}Q", links) + (0,) * 8, body_at, address + size
        )
        self._addresses.update(block.links)
        return block

    def chain(self, address: int, kind: bytes) -> Iterator[Block]:
        seen = set()
        while address:
            if address in seen:
                raise self.damage(address)
            seen.add(address)
            block = self.block(address, kind)
            yield block
            address = block.links[0]

    def body(self, block: Block) -> bytes:
        return self._read(block.body_at, min(block.end - block.body_at, _MAX_FIELD_BYTES))

    def fields(self, block: Block, layout: str) -> tuple[Any, ...]:
        try:
            return struct.unpack_from(layout, self.body(block))
        except struct.error:
            raise self.damage(block.address) from None

    def text(self, address: int) -> str:
        return self.body(self.block(address)).partition(b"\0")[0].decode(errors="replace") if address else ""

    def extents(self, address: int) -> list[Extent]:
        """Where a stream lies, as far as the file goes. Ask once the other blocks are known."""
        addresses = [address]
        if self._holds(address) and (block := self.block(address)).kind in (b"HL", b"DL"):
            addresses = []
            for listing in self.chain(block.links[0] if block.kind == b"HL" else address, b"DL"):
                addresses += filter(None, listing.links[1:])
                if not self._holds(listing.links[0]):
                    break
        extents = []
        for at in addresses:
            if not self._holds(at):
                break
            extents.append(self._extent(self.block(at), last=at == addresses[-1]))
        return extents

    def pieces(self, extents: list[Extent], piece_bytes: int) -> Iterator[bytes]:
        for extent in extents:
            content = self._unpack(extent) if extent.packed else b""
            for start in range(0, len(content) if extent.packed else extent.size, piece_bytes):
                count = min(piece_bytes, extent.size - start)
                yield (
                    content[start : start + count] if extent.packed else self._read(extent.at + start, count)
                )

    def _holds(self, address: int) -> bool:
        if address + _BLOCK.size > self._size:
            self.cut = True
        return 0 < address <= self._size - _BLOCK.size

    def _extent(self, block: Block, last: bool) -> Extent:
        end = block.end
        if block.kind == b"DT" and last and self._unfinished & _LAST_BLOCK_OPEN:
            end = min((at for at in self._addresses if block.address < at < self._size), default=self._size)
        self.cut |= end > self._size
        stored_bytes = max(min(end, self._size) - block.body_at, 0)
        if block.kind in (b"DT", b"SD"):
            return Extent(block.body_at, stored_bytes, stored_bytes)
        if block.kind == b"DZ":
            if stored_bytes < _PACKED.size:
                return Extent(block.body_at, 0, 0)
            method, columns, size, packed_bytes = self.fields(block, _PACKED.format)
            if size > MAX_PACKED_BLOCK_BYTES:
                raise self.refusal("has a compressed block past the limit of 64 MiB. Save it uncompressed.")
            if method in (_DEFLATED, _TRANSPOSED):
                packed_bytes = min(packed_bytes, stored_bytes - _PACKED.size)
                return Extent(block.body_at + _PACKED.size, packed_bytes, size, True, columns * method)
        raise self.refusal(
            f"stores data in a way unknown to MDF 4.1, at byte {block.address:,}. Save it as 4.1."
        )

    def _unpack(self, extent: Extent) -> bytes:
        inflater = zlib.decompressobj()
        try:
            content = inflater.decompress(self._read(extent.at, extent.stored_bytes), extent.size + 1)
        except zlib.error:
            raise self.damage(extent.at) from None
        if len(content) != extent.size:
            if extent.at + extent.stored_bytes < self._size or len(content) > extent.size:
                raise self.damage(extent.at)
            return b"" if extent.columns else content
        if extent.columns:
            whole = extent.size - extent.size % extent.columns
            matrix = np.frombuffer(content, np.uint8, whole).reshape(extent.columns, whole // extent.columns)
            return matrix.T.tobytes() + content[whole:]
        return content

    def _read(self, at: int, count: int) -> bytes:
        if at >= self._size:
            return b""
        self._file.seek(at)
        return self._file.read(min(count, self._size - at))
