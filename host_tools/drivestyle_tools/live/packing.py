"""Single frames into a batch, and a batch into shorter ones."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from drivestyle.sensing.frames import ERROR_FRAME, EXTENDED, REMOTE_FRAME

from ..logs.batches import Frames, Readings

if TYPE_CHECKING:
    import can

Batch = TypeVar("Batch", Frames, Readings)
Frame = tuple[int, int, int, int, bytes]  # time_us, channel, can_id and length as in `Frames`, then the data


def fields_of(message: "can.Message") -> tuple[int, int, bytes]:
    """Its identifier, length and data."""
    can_id = message.arbitration_id % EXTENDED | EXTENDED * message.is_extended_id
    if message.is_error_frame or message.is_remote_frame:
        return can_id, ERROR_FRAME if message.is_error_frame else REMOTE_FRAME, b""
    return can_id, len(message.data), bytes(message.data)


def packed(frames: Sequence[Frame]) -> Frames:
    times_us, channels, can_ids, lengths, payloads = zip(*frames, strict=True)
    channel, can_id, length = np.array((channels, can_ids, lengths), np.int32)
    sizes = np.maximum(length, 0)
    start = sizes.cumsum(dtype=np.int32) - sizes
    data = np.frombuffer(bytearray().join(payloads), np.uint8)
    return Frames(np.array(times_us, np.int64), channel, can_id, length, start, data)


def divided(batch: Batch, turns: NDArray[np.int64]) -> Iterator[tuple[int, Batch]]:
    """Each run of entries that share a turn, with the index of its last."""
    for first, end in pairwise([0, *(np.flatnonzero(np.diff(turns)) + 1).tolist(), len(batch)]):
        yield end - 1, _part(batch, slice(first, end))


def _part(batch: Batch, at: slice) -> Batch:
    parts: dict[str, Any]
    if isinstance(batch, Readings):
        parts = {"values": {name: column[at] for name, column in batch.values.items()}}
    else:
        parts = {name: getattr(batch, name)[at] for name in ("channel", "can_id", "length", "start")}
    return replace(batch, time_us=batch.time_us[at], **parts)
