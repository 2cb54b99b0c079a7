"""Traces of the DBC signals that occur in a log."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from drivestyle.frames import EXTENDED

from ..dbc_files import DbcFile
from .survey import Stream, Survey
from .traces import Series, Trace

if TYPE_CHECKING:
    from cantools.database.can import Message, Signal


def signal_traces(dbc: DbcFile, survey: Survey) -> Iterator[Trace]:
    names = Counter(dbc.names())
    for message, bus in _placed([each for each in dbc.messages() if names[each.name] == 1], survey):
        stream = survey.streams[bus, _can_id(message)]
        for signal in message.signals:
            if signal.length <= 32 and not signal.is_multiplexer:
                yield Trace(
                    signal.name,
                    signal.unit or "",
                    survey.sample_s,
                    partial(_read, stream, message, signal),
                    message.name,
                    bus,
                    dbc.path,
                    signal.length,
                    signal.comment or "",
                    {code: str(text) for code, text in (signal.choices or {}).items()},
                )


def _can_id(message: Message) -> int:
    return message.frame_id | EXTENDED * message.is_extended_frame


def _placed(messages: list[Message], survey: Survey) -> Iterator[tuple[Message, str]]:
    """Buses reuse identifiers, so a message is looked for only where its file explains much of the traffic."""
    known = {_can_id(message) for message in messages}
    shared = {bus.name: len(known & bus.counts.keys()) for bus in survey.buses}
    most = max(shared.values())
    homes = [bus.name for bus in survey.buses if 2 * shared[bus.name] >= min(most, len(bus.counts))]
    homes.sort(key=lambda name: -shared[name])
    for message in messages:
        if buses := [bus for bus in homes if (bus, _can_id(message)) in survey.streams]:
            yield message, buses[0]


def _read(stream: Stream, message: Message, signal: Signal) -> tuple[Series, Series]:
    raw, present = _raw(stream, signal)
    inner = signal
    for _ in message.signals:  # a bound, should multiplexers refer to each other
        if not inner.multiplexer_signal:
            break
        outer = message.get_signal_by_name(inner.multiplexer_signal)
        pages, has_page = _raw(stream, outer)
        present &= has_page & np.isin(pages, inner.multiplexer_ids or [])
        inner = outer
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
    bits = np.unpackbits(stream.payload[:, first // 8 : end_byte], axis=1, bitorder="big" if big else "little")
    weights = 2.0 ** np.arange(signal.length)
    if signal.is_signed and not signal.is_float:
        weights[-1] *= -1
    raw = bits[:, first % 8 :][:, : signal.length] @ (weights[::-1] if big else weights)
    if signal.is_float:
        with np.errstate(invalid="ignore"):
            raw = raw.astype(np.uint32).view(np.float32).astype(np.float64)
    return raw, present
