"""python-can's slcan interface, made fast enough for a busy bus and proof against damaged lines."""

import re
import time
from collections import deque
from typing import Any

import can
from can.interfaces.slcan import slcanBus

LINE_END = re.compile(rb"[\r\n\a]")
FRAME_LINE = re.compile(rb"[trdbTRDBx][0-9A-Fa-f]{4,}")
LONGEST_LINE = 160


class Slcan(slcanBus):
    def __init__(self, channel: str, **settings: Any) -> None:
        self._lines: deque[bytes] = deque()
        self._unfinished = b""
        super().__init__(channel, **settings)

    def _read(self, timeout: float | None) -> str | None:
        """The next frame's line. python-can makes a system call for each byte, and so falls behind."""
        port = self.serialPortOrig
        if not self._lines and (waiting := port.in_waiting or int(timeout != 0)):
            *lines, rest = LINE_END.split(self._unfinished + port.read(waiting))
            self._unfinished = rest[:LONGEST_LINE]
            self._lines.extend(filter(FRAME_LINE.fullmatch, lines))
        return self._lines.popleft().decode() if self._lines else None

    def _recv_internal(self, timeout: float | None) -> tuple[can.Message | None, bool]:
        """A line that lost characters becomes an error frame, to be counted like one."""
        try:
            message, filtered = super()._recv_internal(timeout)
            if message is None or message.is_remote_frame or len(message.data) == message.dlc:
                return message, filtered
        except (ValueError, IndexError):
            pass
        return can.Message(timestamp=time.time(), is_error_frame=True), False

    def shutdown(self) -> None:
        """Free the port even if the adapter has gone, or it would come back under another name."""
        try:
            super().shutdown()
        finally:
            self.serialPortOrig.close()
