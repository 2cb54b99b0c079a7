"""Which records of an MDF 4 file are CAN frames, and where their fields lie."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from drivestyle.sensing.frames import ERROR_FRAME, REMOTE_FRAME

from .blocks import Block, Mdf

DATA_FRAME = 0
VARIABLE_SIZE = -1  # in place of a record's size
_FRAME_TYPES = {"CAN_DataFrame": DATA_FRAME, "CAN_RemoteFrame": REMOTE_FRAME, "CAN_ErrorFrame": ERROR_FRAME}
_NUMBERS = ("time", "BusChannel", "ID", "IDE", "DLC", "DataLength", "EDL")
_MAX_RECORD_BYTES = 1 << 20

_VARIABLE_GROUP = 0x01
_VARIABLE, _MASTER, _VIRTUAL = 1, 2, 6  # kinds of channel
_FLOAT = 4  # and 5; odd data types are big-endian
_LINEAR, _RATIONAL, _TABLES = 1, 2, (4, 5)  # conversions


def gather(content: NDArray[np.uint8], starts: NDArray[np.int64], dtype: str) -> NDArray[Any]:
    """The value at each of these bytes."""
    count = len(content) - np.dtype(dtype).itemsize + 1
    return np.ndarray((count,), dtype, content, strides=(1,))[starts]


@dataclass(frozen=True)
class Field:
    channel_type: int
    data_type: int
    bit: int
    byte: int
    bits: int
    conversion: int
    parameters: NDArray[np.float64]
    data_link: int

    @property
    def elsewhere(self) -> bool:
        """Whether the record holds only an offset into another stream."""
        return self.channel_type == _VARIABLE

    def raw(self, content: NDArray[np.uint8], records: NDArray[np.int64]) -> NDArray[Any]:
        if self.channel_type == _VIRTUAL:  # a constant, which its conversion gives
            return np.zeros(len(records), np.int64)
        big_endian = self.data_type % 2 and not self.elsewhere
        order = ">" if big_endian else "<"
        if self.data_type - big_endian == _FLOAT and not self.elsewhere:
            return gather(content, records + self.byte, f"{order}f{self.bits // 8}").astype(np.float64)
        words = gather(content, records + self.byte, f"{order}i8")
        shift = self.bit + (-(self.bit + self.bits) % 64 // 8 * 8 if big_endian else 0)
        return words if self.bits == 64 else words >> shift & (1 << self.bits) - 1

    def values(self, content: NDArray[np.uint8], records: NDArray[np.int64]) -> NDArray[Any]:
        values = self.raw(content, records)
        terms = self.parameters
        if self.conversion == _LINEAR and len(terms) == 2:
            values = terms[0] + terms[1] * values
        elif self.conversion == _RATIONAL and len(terms) == 6:
            values = np.polyval(terms[:3], values) / np.polyval(terms[3:], values)
        elif self.conversion in _TABLES and len(terms) and len(terms) % 2 == 0:
            values = np.interp(values, terms[::2], terms[1::2])
        return values

    def fits(self, record_bytes: int, number: bool) -> bool:
        if self.channel_type == _VIRTUAL:
            return number
        if self.byte + (self.bit + self.bits + 7) // 8 > record_bytes:
            return False
        if number and self.data_type >= _FLOAT:
            return self.data_type <= _FLOAT + 1 and self.bits in (32, 64)
        return not (number or self.elsewhere) or 0 < self.bits <= 64 - self.bit


@dataclass(frozen=True)
class RecordKind:
    """A channel group."""

    address: int
    record_id: int
    size: int
    frame_type: int | None = None  # None for all that is not CAN
    fields: dict[str, Field] | None = None
    bus: int = 1  # where no field tells


@dataclass(frozen=True)
class DataGroup:
    """A stream of records. If they are of several kinds, each begins with its kind's identifier."""

    data_link: int
    id_bytes: int
    kinds: list[RecordKind]


def can_groups(mdf: Mdf, header: Block) -> list[DataGroup]:
    groups = []
    for block in mdf.chain(header.links[0], b"DG"):
        (id_bytes,) = mdf.fields(block, "B")
        kinds = [_record_kind(mdf, group) for group in mdf.chain(block.links[1], b"CG")]
        if any(kind.fields for kind in kinds):
            if id_bytes > 8 or (id_bytes == 0 and len(kinds) > 1):
                raise mdf.damage(block.address)
            groups.append(DataGroup(block.links[2], id_bytes, kinds))
    return groups


def _record_kind(mdf: Mdf, group: Block) -> RecordKind:
    record_id, flags, data_bytes, invalidation_bytes = mdf.fields(group, "<q8xH6xII")
    if flags & _VARIABLE_GROUP:
        return RecordKind(group.address, record_id, VARIABLE_SIZE)
    size = data_bytes + invalidation_bytes
    frame_type = None
    channels: dict[str, Block] = {}
    for channel in _channels(mdf, group.links[1]):
        names = mdf.text(channel.links[2]).split(".")
        frame_type = next((_FRAME_TYPES[name] for name in names if name in _FRAME_TYPES), frame_type)
        channels.setdefault("time" if mdf.fields(channel, "B") == (_MASTER,) else names[-1], channel)
    if frame_type is None:
        return RecordKind(group.address, record_id, size)
    fields = {name: _field(mdf, channels[name]) for name in (*_NUMBERS, "DataBytes") if name in channels}
    needed = {"time", "ID", "DataBytes"} if frame_type == DATA_FRAME else {"time"}
    if frame_type == DATA_FRAME and "DataLength" not in fields:
        needed.add("DLC")
    if missing := sorted(needed - fields.keys()):
        raise mdf.refusal(f"its CAN frames have no {missing[0]}. Export it as an ASAM bus log, or as BLF.")
    if not 0 < size <= _MAX_RECORD_BYTES or not all(
        field.fits(size, name in _NUMBERS) for name, field in fields.items()
    ):
        raise mdf.damage(group.address)
    source_links = mdf.block(group.links[3]).links[:2] if group.links[3] else ()
    bus = re.search(r"CAN ?(\d{1,3})", " ".join(map(mdf.text, (group.links[2], *source_links))))
    return RecordKind(group.address, record_id, size, frame_type, fields, int(bus[1]) if bus else 1)


def _channels(mdf: Mdf, first: int) -> Iterator[Block]:
    """A group's channels, and those that they are composed of."""
    for channel in mdf.chain(first, b"CN"):
        yield channel
        if channel.links[1] and mdf.block(channel.links[1]).kind == b"CN":
            yield from mdf.chain(channel.links[1], b"CN")


def _field(mdf: Mdf, channel: Block) -> Field:
    conversion, parameters = 0, ()
    if channel.links[4]:
        block = mdf.block(channel.links[4], b"CC")
        conversion, count = mdf.fields(block, "<B5xH")
        if conversion in (_LINEAR, _RATIONAL, *_TABLES):
            parameters = mdf.fields(block, f"<24x{count}d")
    channel_type, data_type, bit, byte, bits = mdf.fields(channel, "<BxBBII")
    return Field(channel_type, data_type, bit, byte, bits, conversion, np.array(parameters), channel.links[5])
