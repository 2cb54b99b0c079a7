"""python-can's slcan interface, opened as each firmware needs it, fast, and proof against damaged lines."""

import re
import time
from collections import deque
from typing import Any

import can
from can.interfaces.slcan import slcanBus

from ..errors import UserError
from .wire import Wire

LINE = re.compile(rb"([^\r\n\a]*)([\r\n\a])")
FRAME_LINE = re.compile(rb"[trdbTRDBx][0-9A-Fa-f]{4,}")
LONGEST_LINE = 400
REFUSED = b"\a"
REPLY_S = 0.3

# Replies to V, the question for the version.
# These listen after M1 and O. On a Lawicel, those two commands open the bus active.
CANABLE_2_5, WEACT = b"+Board: ", b"WeAct Studio"
# The stock CANable and CANtact firmware accepts M1, but can_enable() in its can.c then sets normal mode.
NEVER_SILENT = re.compile(rb"(?i)normaldotcom|canable|cantact")
LAWICEL = re.compile(rb"[Vv][0-9A-Za-z]{4}$")
# A Lawicel's reply to F. These flags are error warning, error passive and bus error.
FLAGS_LINE, ERROR_FLAGS = re.compile(rb"F[0-9A-Fa-f]{2}"), 0xA4
# A CANable 2.5's report, after ME: its bus state and last error, its own faults, then the two error counts.
REPORT_LINE, REPORTED_ERRORS = re.compile(rb"E[0-9A-F]{8}"), 0xFF00FFFF
DAMAGED_LINE = b"t"


def _tells_of_errors(line: bytes) -> bool:
    kinds = (FLAGS_LINE, ERROR_FLAGS), (REPORT_LINE, REPORTED_ERRORS)
    return any(pattern.fullmatch(line) and int(line[1:], 16) & errors for pattern, errors in kinds)


class Slcan(slcanBus):
    def __init__(self, wire: Wire, **settings: Any) -> None:
        """`settings` are those of the serial port."""
        self._frames: deque[bytes] = deque()
        self._replies: deque[bytes] = deque(maxlen=8)
        self._unfinished = b""
        self._tells_errors = False
        settings.update(channel=wire.channel, bitrate=None, timing=None, btr=None)
        super().__init__(**settings)
        try:
            self._join(wire)
        except BaseException:
            self.shutdown()
            raise

    def open(self) -> None:
        """python-can would open the bus before the firmware is known."""

    def _join(self, wire: Wire) -> None:
        rates = [self._BITRATES.get(wire.bitrate), self._DATA_BITRATES.get(wire.data_bitrate or 0)]
        if None in rates:
            raise UserError(f"{wire} has no setting for this bus's bit rate. Check it, or use socketcan.")
        self.close()
        version = self._version()
        if version.startswith((CANABLE_2_5, WEACT)):
            opening = ["M0" if wire.active else "M1", "O"]
        elif wire.active:
            opening = ["O"]
        elif NEVER_SILENT.search(version):
            raise UserError(
                f"{wire} is a CANable with its stock firmware, which acknowledges frames even in its silent"
                " mode. To only listen, give it the candleLight firmware and use --interface socketcan, or"
                " the CANable 2.5 firmware. To use it as it is, add --acknowledge."
            )
        else:
            opening = ["L"]
        if wire.polls and wire.active and version.startswith(CANABLE_2_5):
            opening.insert(0, "ME")
        self._tells_errors = wire.polls and bool(LAWICEL.match(version))
        for command in filter(None, [*rates, *opening]):
            self._replies.clear()
            self._write(command)
            if version and self._reply() == REFUSED:
                lack = (
                    "has no listen-only mode" if command in ("L", "M1") else f"refused the command {command}"
                )
                raise UserError(
                    f"{wire} {lack}. Check the bit rate, or use another firmware or --acknowledge."
                )

    def _version(self) -> bytes:
        """Empty if there is no answer, as from a drivestyle board."""
        self._write("V")
        deadline = time.monotonic() + REPLY_S
        while (reply := self._reply()) is not None and time.monotonic() < deadline:
            if len(reply) > 1:
                return reply
        return b""

    def _reply(self) -> bytes | None:
        deadline = time.monotonic() + REPLY_S
        while not self._replies and time.monotonic() < deadline:
            self._take_lines(wait=True)
        return self._replies.popleft() if self._replies else None

    def _take_lines(self, wait: bool) -> None:
        """python-can makes a system call for each byte, and so falls behind."""
        port = self.serialPortOrig
        if not (waiting := port.in_waiting or int(wait)):
            return
        text = self._unfinished + port.read(waiting)
        whole = max(map(text.rfind, (b"\r", b"\n", REFUSED))) + 1
        self._unfinished = text[whole:][:LONGEST_LINE]
        for line, end in LINE.findall(text, 0, whole):
            if FRAME_LINE.fullmatch(line):
                self._frames.append(line)
            elif _tells_of_errors(line):
                self._frames.append(DAMAGED_LINE)
            else:
                self._replies.append(REFUSED if end == REFUSED else line)

    def _read(self, timeout: float | None) -> str | None:
        """The next frame's line."""
        if not self._frames:
            self._take_lines(wait=timeout != 0)
        return self._frames.popleft().decode() if self._frames else None

    def _recv_internal(self, timeout: float | None) -> tuple[can.Message | None, bool]:
        """A line that lost characters becomes an error frame, to be counted like one."""
        try:
            message, filtered = super()._recv_internal(timeout)
            if message is None or message.is_remote_frame or len(message.data) == message.dlc:
                return message, filtered
        except (ValueError, IndexError):
            pass
        return can.Message(timestamp=time.time(), is_error_frame=True), False

    def ask_for_errors(self) -> None:
        """An adapter that has met errors, and can tell, then gives an error frame."""
        if self._tells_errors:
            self._write("F")

    def shutdown(self) -> None:
        """Free the port even if the adapter has gone, or it would come back under another name."""
        try:
            super().shutdown()
        finally:
            self.serialPortOrig.close()
