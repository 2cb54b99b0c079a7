"""Traces of the DBC signals that occur in a log."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from drivestyle.sensing.obd import CURRENT_DATA_REPLY

from ..vehicles.channels import heard
from ..vehicles.dbc_files import DbcFile
from ..vehicles.frames import WHOLE_ID, identifier_of, identifiers_for, identifiers_like
from ..vehicles.profile_file import PROTOCOLS
from ..vehicles.rules import J1939_HIGHEST_BYTE, MAX_BITS
from ..vehicles.value_names import NAMES_NO_READING
from ..vehicles.vehicle import load_vehicle
from .survey import Bus, Stream, Survey
from .traces import Place, Series, Trace

if TYPE_CHECKING:
    from cantools.database.can import Message, Signal

MUCH = 0.5


class _Home(NamedTuple):
    """A bus that a DBC file may describe."""

    bus: Bus
    protocol: str | None
    messages: list[Message]
    share: float  # of the bus's identifiers


def protocol_of(bus: Bus) -> str | None:
    """The standard whose messages the bus carries, if any."""
    can_ids = np.array(list(bus.counts), np.int32)
    return next((name for name in PROTOCOLS if heard(load_vehicle(name).frames, can_ids)), None)


def carried_by(bus: Bus, ids: tuple[tuple[int, int], ...]) -> list[int]:
    """The bus's identifiers that match any of these (identifier, mask) pairs."""
    if ids[0][1] == WHOLE_ID:
        return [ids[0][0]] if ids[0][0] in bus.counts else []
    return [each for each in bus.counts if any(each & mask == can_id for can_id, mask in ids)]


def signal_traces(dbc: DbcFile, survey: Survey) -> Iterator[Trace]:
    names = Counter(dbc.names())
    protocols = {bus.name: protocol_of(bus) for bus in survey.buses}
    heard_ids = {
        can_id
        for can_id in dbc.lengths()
        if any(carried_by(bus, identifiers_like(can_id, protocols[bus.name])) for bus in survey.buses)
    }
    messages = [each for each in dbc.messages(heard_ids) if names[each.name] == 1]
    for message, bus, protocol in _placed(messages, survey):
        yield from message_traces(dbc, message, bus, protocol, survey)


def message_traces(
    dbc: DbcFile, message: Message, bus: Bus, protocol: str | None, survey: Survey
) -> Iterator[Trace]:
    ids = identifiers_for(message, protocol)
    protocol = None if ids[0][1] == WHOLE_ID else protocol
    can_ids = [each for each in carried_by(bus, ids) if (bus.name, each) in survey.streams]
    if not can_ids:
        return
    streams = [survey.streams[bus.name, each] for each in can_ids]
    length = int(np.bincount(np.concatenate([stream.length for stream in streams])).argmax())
    short_length = length if length < message.length and not message.is_multiplexed() else None
    place = Place(message.name, bus.name, dbc.path, identifier_of(message), protocol, short_length)
    for signal in message.signals:
        if 0 < signal.length <= MAX_BITS and signal.scale and math.isfinite(signal.scale + signal.offset):
            yield Trace(
                signal.name,
                signal.unit or "",
                survey.sample_s,
                partial(_read_best, streams, message, signal, protocol),
                place,
                signal.length,
                signal.scale,
                signal.offset,
                {code: str(text) for code, text in (signal.choices or {}).items()},
                signal.maximum,
            )


def _placed(messages: list[Message], survey: Survey) -> Iterator[tuple[Message, Bus, str | None]]:
    """Buses reuse identifiers, so a message is looked for only where its file explains much traffic."""
    homes = []
    for bus in survey.buses:
        protocol = protocol_of(bus)
        carried: dict[object, Message] = {}
        for message in messages:
            if carried_by(bus, ids := identifiers_for(message, protocol)):
                # An 11-bit and a 29-bit OBD-II reply are one message to a profile.
                carried.setdefault(ids if protocol == "obd2" else message.name, message)
        homes.append(_Home(bus, protocol, list(carried.values()), len(carried) / max(len(bus.counts), 1)))
    homes.sort(key=lambda home: (home.share < MUCH, -home.share * len(home.messages)))
    placed: set[str] = set()
    for home in (each for each in homes if each is homes[0] or each.share >= MUCH):
        yield from ((each, home.bus, home.protocol) for each in home.messages if each.name not in placed)
        placed.update(message.name for message in home.messages)


def _read_best(
    streams: list[Stream], message: Message, signal: Signal, protocol: str | None
) -> tuple[Series, Series]:
    """Of several senders, the one that has most to say."""
    return max(
        (_read(stream, message, signal, protocol) for stream in streams), key=lambda pair: len(pair[0])
    )


def _read(stream: Stream, message: Message, signal: Signal, protocol: str | None) -> tuple[Series, Series]:
    raw, present = _raw(stream, signal)
    inner = signal
    for _ in message.signals:  # a bound, should multiplexers refer to each other
        if not inner.multiplexer_signal:
            break
        outer = message.get_signal_by_name(inner.multiplexer_signal)
        pages, has_page = _raw(stream, outer)
        present &= has_page & np.isin(pages, inner.multiplexer_ids or [])
        inner = outer
    absent = [code for code, text in (signal.choices or {}).items() if NAMES_NO_READING.search(str(text))]
    present &= ~np.isin(raw, absent)
    if protocol == "j1939" and signal.length > 1 and not signal.is_signed:
        short = signal.length < 8
        present &= raw < ((1 << signal.length) - 2 if short else J1939_HIGHEST_BYTE + 1 << signal.length - 8)
    if protocol == "obd2":
        present &= (stream.length > 1) & (
            stream.payload[:, 1 % stream.payload.shape[1]] == CURRENT_DATA_REPLY
        )
    with np.errstate(all="ignore"):
        return stream.time_s[present], raw[present] * float(signal.scale) + float(signal.offset)


def _raw(stream: Stream, signal: Signal) -> tuple[Series, NDArray[np.bool_]]:
    """The signal's raw value in every frame, and which frames are long enough to hold it."""
    big = signal.byte_order == "big_endian"
    first = signal.start ^ 7 if big else signal.start  # counted in the order the bits are unpacked
    end_byte = (first + signal.length + 7) // 8
    present = stream.length >= end_byte
    if not present.any():
        return np.zeros(len(present)), present
    bits = np.unpackbits(
        stream.payload[:, first // 8 : end_byte], axis=1, bitorder="big" if big else "little"
    )
    weights = 2.0 ** np.arange(signal.length)
    if signal.is_signed and not signal.is_float:
        weights[-1] *= -1
    raw = bits[:, first % 8 :][:, : signal.length] @ (weights[::-1] if big else weights)
    if signal.is_float:
        with np.errstate(invalid="ignore"):
            raw = raw.astype(np.uint32).view(np.float32).astype(np.float64)
    return raw, present
