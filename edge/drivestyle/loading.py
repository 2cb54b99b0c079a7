"""Read `estimator.bin`, the one file that makes the core an estimator for a vehicle.

It holds FILE_MAGIC, the length of a description, that description in JSON, each buffer that it lists, and a
CRC-32 of all that. Numbers are little-endian.
"""

import json
import struct
from array import array
from binascii import crc32

from .arithmetic.port import TYPE_CHECKING
from .behaviour.layout import CODE_COUNTS
from .coaching.layout import COACH_SIZE
from .sensing.layout import SETTINGS_END, STATE_SIZE
from .style.layout import RECORDS, STYLE_SIZE

if TYPE_CHECKING:
    from typing import Any, BinaryIO

ESTIMATOR_FILE = "estimator.bin"
FILE_MAGIC = b"DSE1"
# It changes when a field is added to a buffer. Machine code checks no index, so such a file must not load.
LAYOUT = (((SETTINGS_END * 31 + STATE_SIZE) * 31 + STYLE_SIZE + RECORDS) * 31 + CODE_COUNTS) * 31 + COACH_SIZE
CRC_RESIDUE = 0x2144DF1C  # the CRC-32 of any bytes that end in their own


class Buffers:
    """The estimator's memory. Each buffer has the name that `pipeline.tick` has for it."""

    table: "Any"
    state: "Any"
    style: "Any"
    mixture: "Any"
    lexicon: "Any"
    behaviour: "Any"
    coach: "Any"


def array_library() -> "Any":
    """numpy, or on MicroPython ulab's."""
    try:
        from ulab import numpy
    except ImportError:
        import numpy
    return numpy


def zeros(count: int) -> "array[int]":
    buffer = array("i", range(count))  # unlike bytes(4 * count), a range takes no second copy
    for index in range(count):
        buffer[index] = 0
    return buffer


def read_description(file: "BinaryIO") -> "dict[str, Any]":
    """Check the whole file, and leave it at its first buffer. ValueError if it cannot be used."""
    checksum = 0
    while chunk := file.read(256):
        checksum = crc32(chunk, checksum)
    file.seek(0)
    if checksum == CRC_RESIDUE and file.read(len(FILE_MAGIC)) == FILE_MAGIC:
        description: dict[str, Any] = json.loads(file.read(struct.unpack("<I", file.read(4))[0]))
        if description["layout"] == LAYOUT:
            return description
    raise ValueError("The estimator's file is damaged, or from another release. Export it again.")


def read_buffers(file: "Any", description: "dict[str, Any]", buffers: Buffers) -> None:
    for name, typecode, count in description["buffers"]:
        buffer: Any = bytearray(count) if typecode == "B" else array(typecode, range(count))
        file.readinto(buffer)
        if typecode == "d":
            # Through a view, an entry is a plain float. Indexing the array itself is many times dearer.
            buffer = memoryview(array_library().array(buffer))
        setattr(buffers, name, buffer)
