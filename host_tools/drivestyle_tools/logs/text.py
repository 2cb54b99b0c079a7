"""Logs with a frame on each line: feeding their scanners, and telling what those could not read."""

import codecs
import re
from collections.abc import Iterator
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from ..errors import UserError
from ..linker.native import kernel
from .batches import Frames
from .log import Batch, Log
from .scan import lines
from .scan.batch import AT, BATCH_FRAMES, FRAMES
from .source import ByteReader

_TEXT_BYTES = 2 << 20
_UNNAMED_CHANNEL = "1"
_HUGE_TIME = re.compile(rb"^[ (]{0,32}\d{13}", re.MULTILINE)  # as Unix time in milliseconds is


def looks_like_deltas(times: list[bytes]) -> bool:
    """Whether times count from the line before. A clock's later half lies above its earlier half."""
    values = np.array([float(time) for time in times])
    half = len(values) // 2
    return half > 0 and bool(np.mean(values[-half:] > values[:half]) < 0.9)


class TextLog(Log):
    scanner: ClassVar[str]  # a module of `scan`
    example: ClassVar[str]  # of a line, for messages
    blanks: ClassVar[bytes] = b" \t"
    commas: ClassVar[bytes] = b""

    def _prepare(self, state: NDArray[np.int64]) -> None:
        """Set the scanner up from the head of the file."""

    def _heed(self, line: str, state: NDArray[np.int64]) -> None:
        """Take in a header line. Loggers that append to a file write new ones in its middle."""

    def _read(self, source: ByteReader) -> Iterator[Frames]:
        scan = kernel(f"{__package__}.scan.{self.scanner}", "scan")
        state = self._new_state()
        self._prepare(state)
        text = np.empty(_TEXT_BYTES + 2, np.uint8)
        first = source.read(len(codecs.BOM_UTF8)).removeprefix(codecs.BOM_UTF8)
        kept, total = len(first), 0
        text[:kept] = list(first)
        while True:
            size = kept + source.fill(text.data[kept:_TEXT_BYTES])
            text[size : size + 2] = 0  # scanners look one byte ahead
            last = size < _TEXT_BYTES
            stop = state[lines.STOP_AT] = size if last else size - lines.MAX_LINE_BYTES
            while state[AT] < stop:
                batch = Batch(state, size)
                while state[AT] < stop and state[FRAMES] < BATCH_FRAMES:
                    scan(text, state, *batch.arrays)
                    self._attend(text, state)
                total += state[FRAMES]
                yield batch.frames()
            if last:
                break
            # One byte of what went before stays, because indentation can matter.
            kept = size - int(state[AT]) + 1
            text[:kept] = text[size - kept : size]
            state[AT] = 1
        self._conclude(state, total)

    def _new_state(self) -> NDArray[np.int64]:
        state = np.zeros(lines.TEXT_FIELDS, np.int64)
        state[lines.LINE_NUMBER] = 1
        state[lines.BASE] = 16
        kinds = state[lines.KINDS : lines.KINDS + 256]
        kinds[:] = lines.SYMBOL
        kinds[list(b"0123456789abcdef")] = kinds[list(b"0123456789ABCDEF")] = range(16)
        kinds[list(self.blanks)] = lines.BLANK
        kinds[list(self.commas)] = lines.COMMA
        kinds[list(b"\r\n")] = lines.LINE_END
        kinds[[0x00, 0xFF]] = lines.TORN_END
        return state

    def _attend(self, text: NDArray[np.uint8], state: NDArray[np.int64]) -> None:
        """Do what the scanner stopped for."""

        def between(first: int, end: int) -> str:
            return text[state[first] : state[end]].tobytes().decode(errors="replace")

        for index in range(len(self.channels), state[lines.CHANNEL_COUNT]):
            name = between(lines.CHANNEL_AT + index, lines.CHANNEL_END + index)
            self.channels.append(name or _UNNAMED_CHANNEL)
        verdict, state[lines.VERDICT] = state[lines.VERDICT], lines.NO_FRAME
        if verdict == lines.HEADER:
            self._heed(between(lines.LINE_AT, AT), state)
        elif verdict == lines.TOO_LONG:
            raise self._refusal(
                state, f"is longer than the limit of {lines.MAX_LINE_BYTES:,} bytes. Remove it."
            )
        elif verdict == lines.TOO_MANY_CHANNELS:
            raise self._refusal(state, f"passes the limit of {lines.MAX_CHANNELS} channels. Log fewer buses.")

    def _refusal(self, state: NDArray[np.int64], reason: str) -> UserError:
        return UserError(f"{self.path}: line {state[lines.LINE_NUMBER]} {reason}")

    def _conclude(self, state: NDArray[np.int64], frames: int) -> None:
        bad, first_bad = int(state[lines.BAD_LINES]), state[lines.FIRST_BAD_LINE]
        if bad and not frames and _HUGE_TIME.search(self.head):
            raise UserError(
                f"{self.path}: its times are too large for the unit of a {self.format} log. "
                f"Convert them, so that its lines are like: {self.example}"
            )
        if bad and not frames:
            raise UserError(
                f"{self.path}: no line holds a frame, from line {first_bad} on. "
                f"A {self.format} log has lines like: {self.example}"
            )
        self._report(
            "unreadable_lines",
            bad,
            f"Lines that could not be read were left out: {bad:,}, the first being line {first_bad}.",
        )
        cut = int(state[lines.CUT_LINES])
        self._report(
            "cut_lines",
            cut,
            f"The log was cut off in line {state[lines.LAST_CUT_LINE]}, as by key-off. "
            f"Every whole line was read; cut lines left out: {cut:,}.",
        )
