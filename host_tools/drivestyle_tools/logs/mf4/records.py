"""One data group's records, turned into frames."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from drivestyle.sensing.frames import CLASSIC_PAYLOAD, EXTENDED, MAX_PAYLOAD

from ...linker.native import kernel
from ..scan import mf4 as scan
from ..scan.batch import MAX_STANDARD_ID, MAX_TIME_US, fd_length
from .blocks import Mdf
from .layout import DATA_FRAME, DataGroup, Field, RecordKind, gather

_PADDING = bytes(scan.SIZE_BYTES + MAX_PAYLOAD)  # so that whole words and payloads can be read at the end
_WINDOW_BYTES = 16 << 20
_MAX_BUS = 0xFFFF
_FD_LENGTHS = np.array([fd_length(code) for code in range(16)])

Content = NDArray[np.uint8]
Offsets = NDArray[np.int64]


class Rows(NamedTuple):
    """Frames with payloads of one width, which makes them easy to cut and to merge."""

    time_us: NDArray[np.int64]
    bus: NDArray[np.int32]
    can_id: NDArray[np.int32]
    length: NDArray[np.int32]
    payload: NDArray[np.bytes_]

    def pick(self, which: slice | NDArray[np.intp] | NDArray[np.bool_]) -> "Rows":
        return Rows._make(column[which] for column in self)


def in_order(parts: list[Rows], keys: list[NDArray[np.int64]]) -> Rows:
    if len(parts) == 1:
        return parts[0]
    joined = Rows(*(np.concatenate(columns) for columns in zip(*parts, strict=True)))
    return joined.pick(np.argsort(np.concatenate(keys), kind="stable"))


class PayloadWindow:
    """The part of a stream of payloads, each after its size, that the records in hand point into."""

    def __init__(self, pieces: Iterator[bytes]) -> None:
        self._pieces = pieces
        self._held = b""
        self._start = 0

    def look_up(self, offsets: Offsets) -> tuple[Content, Offsets, Offsets]:
        """The content, and each payload's start and size in it. The size is -1 if it is not all there."""
        near = offsets[(offsets >= self._start) & (offsets < self._start + _WINDOW_BYTES)]
        if len(near):
            parts, end = [self._held], self._start + len(self._held)
            while end < near.max() + len(_PADDING) and (piece := next(self._pieces, None)) is not None:
                parts.append(piece)
                end += len(piece)
            start = min(int(near.min()), end)
            self._held, self._start = b"".join(parts)[start - self._start :], start
        content = np.frombuffer(self._held + _PADDING, np.uint8)
        places = np.clip(offsets - self._start, 0, len(self._held))
        sizes = np.minimum(gather(content, places, "<u4"), MAX_PAYLOAD).astype(np.int64)
        starts = places + scan.SIZE_BYTES
        sizes[(offsets < self._start) | (starts + sizes > len(self._held))] = -1
        return content, starts, sizes


class GroupReader:
    def __init__(self, mdf: Mdf, group: DataGroup, start_ns: int, piece_bytes: int) -> None:
        self.extents = mdf.extents(group.data_link)
        self.size = sum(extent.size for extent in self.extents)
        self.taken = 0
        self.damaged = 0  # records
        self.lost_bytes = 0  # after a record of no known kind
        self._mdf = mdf
        self._group = group
        self._start_ns = start_ns
        self._piece_bytes = piece_bytes
        self._windows: dict[int, PayloadWindow] = {}

    def __iter__(self) -> Iterator[Rows]:
        for content, starts, kinds, taken in self._records():
            self.taken = taken
            parts, places = [], []
            for index in np.flatnonzero(np.bincount(kinds)):
                if (kind := self._group.kinds[index]).fields:
                    records = starts[kinds == index]
                    with np.errstate(all="ignore"):  # damaged numbers are found and counted
                        rows, sound = self._rows(kind, kind.fields, content, records)
                    if not sound.all():
                        self.damaged += int(np.sum(~sound))
                        rows, records = rows.pick(sound), records[sound]
                    parts.append(rows)
                    places.append(records)
            if any(map(len, places)):
                yield in_order(parts, places)

    def _records(self) -> Iterator[tuple[Content, Offsets, NDArray[np.int32], int]]:
        """Content, where its records begin, their kinds, and the bytes read so far."""
        kinds = self._group.kinds
        table = [number for kind in kinds for number in (kind.record_id, kind.size)]
        state = np.array([0, 0, self._group.id_bytes, len(kinds), *table], np.int64)
        rest, taken = b"", 0
        for piece in self._mdf.pieces(self.extents, self._piece_bytes):
            taken += len(piece)
            size = len(rest) + len(piece)
            content = np.frombuffer(bytearray().join((rest, piece, _PADDING)), np.uint8)
            if self._group.id_bytes:
                starts, found = np.empty(size, np.int64), np.empty(size, np.int32)
                count = kernel(scan.__name__, "split")(content, size, state, starts, found)
                end = int(state[scan.AT])
                yield content, starts[:count], found[:count], taken
            else:
                end = size - size % kinds[0].size
                yield (
                    content,
                    np.arange(0, end, kinds[0].size),
                    np.zeros(end // kinds[0].size, np.int32),
                    taken,
                )
            rest = content[end:size].tobytes()
            if state[scan.LOST]:
                self.lost_bytes = self.size - taken + len(rest)
                return
        self._mdf.cut |= bool(rest)

    def _payload_pieces(self, link: int) -> Iterator[bytes]:
        """Payloads lie in a stream of their own or, as loggers write them, among the records."""
        addresses = [kind.address if kind.size < 0 else None for kind in self._group.kinds]
        if link not in addresses:
            yield from self._mdf.pieces(self._mdf.extents(link), self._piece_bytes)
            return
        for content, starts, kinds, _ in self._records():
            wanted = starts[kinds == addresses.index(link)]
            joined = np.empty_like(content)
            yield joined[: kernel(scan.__name__, "join")(content, wanted, len(wanted), joined)].tobytes()

    def _rows(
        self, kind: RecordKind, fields: dict[str, Field], content: Content, records: Offsets
    ) -> tuple[Rows, NDArray[np.bool_]]:
        def whole(name: str, default: int = 0) -> Offsets:
            if name not in fields:
                return np.full(len(records), default)
            return fields[name].values(content, records).astype(np.int64, copy=False)

        start_us, start_ns = divmod(self._start_ns, 1000)
        offset_us = np.rint(fields["time"].values(content, records) * 1e6 + start_ns / 1000)
        bus = whole("BusChannel", kind.bus)
        sound = (np.abs(offset_us + start_us) <= MAX_TIME_US) & (bus >= 0) & (bus <= _MAX_BUS)
        logged_id = whole("ID")
        can_id = (logged_id & EXTENDED - 1).astype(np.int32)
        can_id[(whole("IDE") != 0) | (logged_id > MAX_STANDARD_ID)] |= EXTENDED  # bit 31 can be the flag
        if kind.frame_type == DATA_FRAME:
            if "DataLength" in fields:
                length = whole("DataLength")
            else:
                code = whole("DLC") & 15
                length = np.where(whole("EDL"), _FD_LENGTHS[code], np.minimum(code, CLASSIC_PAYLOAD))
            content, starts, sizes = self._payloads(fields["DataBytes"], content, records)
            sound &= (length >= 0) & (length <= sizes)
            width = MAX_PAYLOAD if length.max() > CLASSIC_PAYLOAD else CLASSIC_PAYLOAD
            payload = gather(content, starts, f"S{width}")
        else:
            length = np.full(len(records), kind.frame_type)
            payload = np.zeros(len(records), f"S{CLASSIC_PAYLOAD}")
        time_us = offset_us.astype(np.int64) + start_us
        return Rows(time_us, bus.astype(np.int32), can_id, length.astype(np.int32), payload), sound

    def _payloads(
        self, field: Field, content: Content, records: Offsets
    ) -> tuple[Content, Offsets, Offsets | int]:
        if not field.elsewhere:
            return content, records + field.byte, min(field.bits // 8, MAX_PAYLOAD)
        if field.data_link not in self._windows:
            self._windows[field.data_link] = PayloadWindow(self._payload_pieces(field.data_link))
        return self._windows[field.data_link].look_up(field.raw(content, records))
