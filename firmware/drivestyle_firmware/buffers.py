"""The buffers that `drivestyle flash` prepares, read into the heap."""

from array import array
from binascii import crc32

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

SETTINGS_FILE = "drivestyle.json"
BUFFERS_FILE = "drivestyle.bin"


def zeros(count: int) -> "array[int]":
    buffer = array("i", range(count))  # unlike bytes(4 * count), a range takes no second copy
    for index in range(count):
        buffer[index] = 0
    return buffer


def load_buffers(settings: "dict[str, Any]") -> "list[Any]":
    buffers = []
    checksum = 0
    with open(BUFFERS_FILE, "rb") as file:
        for kind, count in settings["buffers"]:
            buffer: Any
            if kind == "float":
                from ulab import numpy

                buffer = memoryview(numpy.zeros(count))  # indexing the array itself makes far more garbage
            else:
                buffer = bytearray(count) if kind == "byte" else array("i", range(count))
            file.readinto(buffer)
            checksum = crc32(buffer, checksum)
            buffers.append(buffer)
    if checksum != settings["checksum"]:
        raise ValueError(BUFFERS_FILE + " is damaged")
    return buffers
