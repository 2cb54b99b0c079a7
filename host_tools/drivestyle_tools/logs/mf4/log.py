"""An MF4 file as a log: its groups of frames, merged by time."""

import shutil
import tempfile
from collections.abc import Iterator
from io import BufferedIOBase

import numpy as np

from ..batches import Frames
from ..log import Log
from ..scan.batch import BATCH_FRAMES
from ..source import ByteReader, check_expansion
from .blocks import HEADER_ADDRESS, Mdf
from .layout import can_groups
from .records import GroupReader, Rows, in_order

_PIECE_BYTES = 1 << 20
_ALL_PIECES_BYTES = 8 << 20
_SMALLEST_PIECE_BYTES = 1 << 14


class Mf4(Log):
    format = "MF4"
    _readers: tuple[GroupReader, ...] = ()

    @staticmethod
    def recognises(head: bytes) -> bool:
        return head.startswith((b"MDF     ", b"UnFinMF "))

    def progress(self) -> float:
        size = sum(reader.size for reader in self._readers)
        return sum(reader.taken for reader in self._readers) / max(size, 1)

    def _read(self, source: ByteReader) -> Iterator[Frames]:
        if source.gzipped:
            with tempfile.TemporaryFile() as unpacked:  # its links point anywhere
                shutil.copyfileobj(source, unpacked)
                yield from self._read_file(unpacked)
        else:
            yield from self._read_file(source.file)

    def _read_file(self, file: BufferedIOBase) -> Iterator[Frames]:
        mdf = Mdf(self.path, file)
        header = mdf.block(HEADER_ADDRESS, b"HD")
        (start_ns,) = mdf.fields(header, "<Q")
        groups = can_groups(mdf, header)
        if not groups:
            raise mdf.refusal(
                "holds no CAN frames. Give the raw bus log, or export its signals as a CSV table."
            )
        piece_bytes = min(max(_ALL_PIECES_BYTES // len(groups), _SMALLEST_PIECE_BYTES), _PIECE_BYTES)
        self._readers = readers = tuple(GroupReader(mdf, group, start_ns, piece_bytes) for group in groups)
        check_expansion(self.path, self.path.stat().st_size, sum(reader.size for reader in readers))
        for rows in _merged([iter(reader) for reader in readers]):
            for first in range(0, len(rows.time_us), BATCH_FRAMES):
                time_us, bus, can_id, length, payload = rows.pick(slice(first, first + BATCH_FRAMES))
                start = np.arange(0, payload.nbytes, payload.itemsize, dtype=np.int32)
                yield Frames(
                    time_us, self._channel_indices(bus), can_id, length, start, payload.view(np.uint8)
                )
        if mdf.cut:
            self._note_cut()
        self._note_damage(sum(reader.damaged for reader in readers))
        lost = sum(reader.lost_bytes for reader in readers)
        self._report(
            "unreadable_bytes", lost, f"The log breaks off: its last {lost:,} bytes hold no records."
        )


def _merged(streams: list[Iterator[Rows]]) -> Iterator[Rows]:
    """Each stream keeps its own order, even where its clock steps back."""
    waiting = {}
    spent = streams
    while True:
        for stream in spent:
            if (rows := next(stream, None)) is not None:
                waiting[stream] = rows, np.maximum.accumulate(rows.time_us)
        if not waiting:
            return
        horizon = min(reached[-1] for _, reached in waiting.values())
        parts, keys, spent = [], [], []
        for stream in filter(waiting.__contains__, streams):
            rows, reached = waiting[stream]
            if count := int(np.searchsorted(reached, horizon, "right")):
                parts.append(rows.pick(slice(count)))
                keys.append(reached[:count])
                waiting[stream] = rows.pick(slice(count, None)), reached[count:]
            if count == len(reached):
                del waiting[stream]
                spent.append(stream)
        yield in_order(parts, keys)
