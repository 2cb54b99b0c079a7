"""What the scanners of binary logs share."""

from drivestyle.arithmetic.port import Bytes


def unsigned(content: Bytes, at: int, count: int) -> int:
    """A little-endian integer of up to seven bytes."""
    value = 0
    for index in range(count):
        value |= content[at + index] << 8 * index
    return value


def copy(source: Bytes, start: int, target: Bytes, at: int, count: int) -> None:
    for index in range(count):
        target[at + index] = source[start + index]
