"""State that survives a power cut: two checksummed slots, written in turn.

A slot is a header, the buffers as they lie in memory, and a CRC-32 of both. It is overwritten in place
and never changes size, so on a FAT card a save leaves the allocation table alone.
"""

import os
import struct
from binascii import crc32

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

SLOT_MAGIC = b"DSS1"
SLOT_HEADER = "<4sIII"  # magic, identity, number of the save, bytes that follow before the checksum
SLOT_HEADER_BYTES = 16
SLOT_CHECKSUM_BYTES = 4

# A vehicle stops before its key is turned, so a save at a stop usually holds the whole trip.
SAVE_AT_STOP_AFTER_S = 120
SAVE_ANYWAY_AFTER_S = 900


class Store:
    def __init__(self, paths: "Sequence[str]", identity: int) -> None:
        self.paths = paths
        self.identity = identity
        self.saves = 0  # the newest whole slot is paths[saves % 2]

    def load(self, parts: "Sequence[Any]") -> bool:
        """Fill `parts` from the newest whole slot of this identity, or leave them alone if there is none."""
        size = _size_bytes(parts)
        self.saves = max(self._save_number(path, size) for path in self.paths)
        if not self.saves:
            return False
        with open(self.paths[self.saves % 2], "rb") as file:
            file.seek(SLOT_HEADER_BYTES)
            for part in parts:
                file.readinto(part)
        return True

    def save(self, parts: "Sequence[Any]") -> None:
        """Overwrite the older slot. Call `load` first, which finds out which one that is."""
        number = self.saves + 1
        header = self._header(number, _size_bytes(parts))
        checksum = crc32(header)
        with _opened_in_place(self.paths[number % 2]) as file:
            file.write(header)
            for part in parts:
                checksum = crc32(part, checksum)
                file.write(part)
            file.write(struct.pack("<I", checksum))
            file.flush()
            if hasattr(os, "fsync"):  # MicroPython's flush already reaches the medium
                os.fsync(file.fileno())
        self.saves = number

    def _save_number(self, path: str, size: int) -> int:
        """The number of the save in a slot; 0 if it is absent, damaged or another model's."""
        try:
            with open(path, "rb") as file:
                header = file.read(SLOT_HEADER_BYTES)
                checksum = crc32(header)
                for done in range(0, size, 256):
                    checksum = crc32(file.read(min(256, size - done)), checksum)
                if file.read(SLOT_CHECKSUM_BYTES) != struct.pack("<I", checksum):
                    return 0
        except OSError:
            return 0
        number: int = struct.unpack(SLOT_HEADER, header)[2]
        return number if header == self._header(number, size) else 0

    def _header(self, number: int, size: int) -> bytes:
        return struct.pack(SLOT_HEADER, SLOT_MAGIC, self.identity, number, size)


def _size_bytes(parts: "Sequence[Any]") -> int:
    # MicroPython's memoryview tells neither nbytes nor, on every port, itemsize.
    views = [memoryview(part) for part in parts]
    return sum(len(view) * len(bytes(view[:1])) for view in views)


def _opened_in_place(path: str) -> "Any":
    try:
        return open(path, "r+b")
    except OSError:
        return open(path, "wb")


class SaveClock:
    """Says when to save: seldom, only after driving, and if it can while the vehicle stands."""

    def __init__(self) -> None:
        self.waited_s = 0
        self.unsaved = False

    def due(self, moving: bool) -> bool:
        """Call once a second. After a yes, the caller is taken to have saved."""
        self.unsaved = self.unsaved or moving
        self.waited_s = min(self.waited_s + 1, SAVE_ANYWAY_AFTER_S)
        if not self.unsaved or self.waited_s < (SAVE_ANYWAY_AFTER_S if moving else SAVE_AT_STOP_AFTER_S):
            return False
        self.waited_s = 0
        self.unsaved = False
        return True
