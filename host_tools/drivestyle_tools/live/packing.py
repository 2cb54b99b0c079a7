"""Single frames into a batch, and a batch into shorter ones."""

import struct
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from drivestyle.sensing.frames import ERROR_FRAME, EXTENDED, MAX_PAYLOAD, REMOTE_FRAME

from ..logs.batches import Frames, Readings

Batch = TypeVar("Batch", Frames, Readings)

# A frame as one record of bytes: the cheapest way to note it down. Its arguments are RECORD's fields.
record_frame = struct.Struct(f"<diq???B{MAX_PAYLOAD}s").pack
RECORD = np.dtype(
    [
        *[("time_s", "<f8"), ("channel", "<i4"), ("can_id", "<i8")],
        *[("extended", "?"), ("remote", "?"), ("error", "?")],
        *[("length", "u1"), ("data", "u1", MAX_PAYLOAD)],
    ]
)
DATA_AT = RECORD.itemsize - MAX_PAYLOAD


def packed(records: Sequence[bytes]) -> Frames:
    """A batch of what `record_frame` gave."""
    data = np.frombuffer(bytearray().join(records), np.uint8)
    frames = data.view(RECORD)
    can_id = (frames["can_id"] & EXTENDED - 1 | frames["extended"] * EXTENDED).astype(np.int32)
    length = frames["length"].astype(np.int32)
    length[frames["remote"]] = REMOTE_FRAME
    length[frames["error"]] = ERROR_FRAME
    time_us = np.rint(frames["time_s"] * 1e6).astype(np.int64)
    start = np.arange(DATA_AT, len(data), RECORD.itemsize, dtype=np.int32)
    return Frames(time_us, frames["channel"].copy(), can_id, length, start, data)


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
