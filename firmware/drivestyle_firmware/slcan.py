"""Frames as slcan lines on the serial port, without ever waiting for whoever reads it."""

import select
import sys

from drivestyle.arithmetic.port import Bytes, hot
from drivestyle.sensing.frames import CLASSIC_PAYLOAD, EXTENDED

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

LONGEST_LINE = 27


@hot
def write_line(line: Bytes, can_id: int, data: Bytes) -> int:
    """Returns the line's length."""
    line[0] = 116  # t
    id_digits = 3
    if can_id & EXTENDED:
        line[0] = 84  # T
        id_digits = 8
    end = id_digits + 2 + 2 * CLASSIC_PAYLOAD
    for at in range(1, end):
        place = at - id_digits - 2  # among the data's digits
        digit = CLASSIC_PAYLOAD
        if at <= id_digits:
            digit = (can_id & ~EXTENDED) >> 4 * (id_digits - at) & 15
        elif place >= 0:
            digit = data[place >> 1] >> 4 - 4 * (place & 1) & 15
        line[at] = digit + (55 if digit > 9 else 48)  # "A" or "0"
    line[end] = 13  # carriage return
    return end + 1


class SerialLines:
    def __init__(self, burst: int) -> None:
        """`burst` is how many bytes the port is sure to take at once when it says that it is ready."""
        self.burst = burst
        self.line = bytearray(LONGEST_LINE)
        self.sent = self.length = 0
        self.port: Any = sys.stdout.buffer
        self.poll = select.poll()
        self.poll.register(self.port, select.POLLOUT)
        self._ready()  # its first use allocates

    def send(self, can_id: int, data: Bytes) -> None:
        """Start a line, unless the last one is unfinished: a slow reader misses whole lines, never parts."""
        if self.sent == self.length:
            self.sent = 0
            self.length = write_line(self.line, can_id, data)
        while self.sent < self.length and self._ready():
            count = min(self.burst, self.length - self.sent)
            self.port.write(self.line, self.sent, count)
            self.sent += count

    def _ready(self) -> bool:
        for _ in self.poll.ipoll(0):  # type: ignore[attr-defined]
            return True
        return False
