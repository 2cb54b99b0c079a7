"""Saved state: which parts of the buffers outlive the key, and the checksummed record that holds them.

A record is a header, the parts as they lie in memory, and a CRC-32 of both.
"""

import os
import struct
from binascii import crc32

from .arithmetic.port import TYPE_CHECKING
from .behaviour.layout import TRACE_END, TRIP_SCORES_END
from .coaching.layout import COACH_LEARNT, COACH_TRIP, COACH_TRIP_END
from .loading import CRC_RESIDUE
from .sensing.layout import LEARNT, TRIP, TRIP_END
from .style.layout import COMPONENTS_AT

if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

STATE_MAGIC = b"DSS2"
STATE_HEADER = "<4sIII"  # magic, identity, the record's number, bytes that follow before the checksum
STATE_HEADER_BYTES = 16
STATE_OVERHEAD_BYTES = STATE_HEADER_BYTES + 4


def learnt_parts(buffers: "Any") -> "list[Any]":
    """Views of all that changes by learning. `buffers` has the core's buffers as attributes."""
    return [
        memoryview(buffers.state)[LEARNT:],
        memoryview(buffers.mixture)[buffers.style[COMPONENTS_AT] :],
        memoryview(buffers.coach)[COACH_LEARNT:],
    ]


def trip_parts(buffers: "Any") -> "list[Any]":
    """Views of a trip's totals and scores."""
    return [
        memoryview(buffers.state)[TRIP:TRIP_END],
        memoryview(buffers.behaviour)[TRACE_END:TRIP_SCORES_END],
        memoryview(buffers.coach)[COACH_TRIP:COACH_TRIP_END],
    ]


def size_bytes(parts: "Sequence[Any]") -> int:
    # MicroPython's memoryview tells neither nbytes nor, on every port, itemsize.
    return sum(len(part) * len(bytes(part[:1])) for part in parts)


def write_record(file: "Any", identity: int, number: int, parts: "Sequence[Any]") -> None:
    """`identity` tells whose state it is, and `number`, from 1, how new it is."""
    header = struct.pack(STATE_HEADER, STATE_MAGIC, identity, number, size_bytes(parts))
    checksum = crc32(header)
    file.write(header)
    for part in parts:
        checksum = crc32(part, checksum)
        file.write(part)
    file.write(struct.pack("<I", checksum))


def sync(file: "Any") -> None:
    """Return only once what was written is on the medium."""
    file.flush()
    if hasattr(os, "fsync"):  # MicroPython's flush already reaches it
        os.fsync(file.fileno())


def record_number(file: "Any", identity: int, parts: "Sequence[Any]") -> int:
    """The number of the record that `file` is at; 0 if it is damaged, or not for this identity and parts."""
    start, size = file.tell(), size_bytes(parts)
    checksum = number = 0
    for done in range(0, size + STATE_OVERHEAD_BYTES, 256):
        checksum = crc32(file.read(min(256, size + STATE_OVERHEAD_BYTES - done)), checksum)
    if checksum == CRC_RESIDUE:
        file.seek(start)
        header = struct.unpack(STATE_HEADER, file.read(STATE_HEADER_BYTES))
        if header == (STATE_MAGIC, identity, header[2], size):
            number = header[2]
    file.seek(start)
    return number


def read_record(file: "Any", parts: "Sequence[Any]") -> None:
    """Fill `parts` from a record that `record_number` has accepted."""
    file.read(STATE_HEADER_BYTES)
    for part in parts:
        file.readinto(part)
