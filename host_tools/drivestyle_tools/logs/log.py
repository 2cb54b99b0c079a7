"""What every kind of log offers."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from itertools import chain, islice
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from .batches import Frames
from .scan.batch import BATCH_FRAMES, CHANNELS, DATA_END, FRAMES, IDS, LENGTHS, STARTS
from .source import ByteReader

_EARLIEST_DATE_US = 946_684_800_000_000  # a clock before 2000 was never set, or counts from power-on


def wall_clock_us(date: datetime) -> int:
    """Most formats name no time zone. Reading their dates as UTC gives the same result on every machine."""
    return (date - datetime(1970, 1, 1)) // timedelta(microseconds=1)


class Log:
    format: str

    def __init__(self, path: Path, head: bytes) -> None:
        self.path = path
        self.head = head
        self.channels: list[str] = []  # grows as batches are read
        self.dated = False  # whether `time_us` is Unix time; known after the first batch
        self.problems: dict[str, int] = {}  # this and `notes` are complete after the last batch
        self.notes: list[str] = []
        self._source: ByteReader | None = None
        self._begun: Iterator[Frames] | None = None

    @staticmethod
    def recognises(head: bytes) -> bool:
        """Whether a file that begins like this is of this format."""
        return False

    def _read(self, source: ByteReader) -> Iterator[Frames]:
        raise NotImplementedError

    def first_batches(self, count: int) -> list[Frames]:
        """The start of the log. The next call of `batches` gives it again without reading it again."""
        batches = self.batches()
        first = list(islice(batches, count))
        self._begun = chain(iter(first), batches)
        return first

    def batches(self) -> Iterator[Frames]:
        """Read the log from its start. No batch is empty, and each is the caller's to keep."""
        begun, self._begun = self._begun, None
        return begun or self._from_start()

    def _from_start(self) -> Iterator[Frames]:
        self.channels.clear()
        self.problems.clear()
        self.notes.clear()
        with ByteReader(self.path) as self._source:
            for index, frames in enumerate(filter(len, self._read(self._source))):
                if index == 0:
                    self.dated = bool(frames.time_us[0] >= _EARLIEST_DATE_US)
                yield frames
            if self._source.cut:
                self._note_cut()

    def progress(self) -> float:
        return self._source.progress() if self._source else 0.0

    def _note_cut(self) -> None:
        if not self.problems.keys() & {"cut_off", "cut_lines"}:
            self._report(
                "cut_off", 1, "The log was cut off, as by key-off. Everything before the cut was read."
            )

    def _note_damage(self, records: int) -> None:
        self._report("damaged_records", records, f"Incomplete or damaged records were left out: {records:,}.")

    def _report(self, problem: str, count: int, note: str) -> None:
        if count:
            self.problems[problem] = count
            self.notes.append(note)

    def _channel_indices(self, numbers: NDArray[np.integer]) -> NDArray[np.int32]:
        """For the formats that number their buses, with 16 bits at most."""
        indices = np.zeros(int(numbers.max(initial=0)) + 1, np.int32)
        for number in np.flatnonzero(np.bincount(numbers)):
            if str(number) not in self.channels:
                self.channels.append(str(number))
            indices[number] = self.channels.index(str(number))
        return indices.take(numbers)


class Batch:
    """The arrays that a scanner fills."""

    def __init__(self, state: NDArray[np.int64], data_bytes: int) -> None:
        state[FRAMES] = state[DATA_END] = 0
        self._state = state
        self.arrays = (
            np.empty(BATCH_FRAMES, np.int64),
            np.empty(STARTS + BATCH_FRAMES, np.int32),
            np.empty(data_bytes, np.uint8),
        )

    def frames(self) -> Frames:
        time_us, columns, data = self.arrays
        count = self._state[FRAMES]
        channel, can_id, length, start = (columns[at : at + count] for at in (CHANNELS, IDS, LENGTHS, STARTS))
        return Frames(time_us[:count], channel, can_id, length, start, data[: self._state[DATA_END]])
