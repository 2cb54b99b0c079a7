"""One pass over a CAN log: its buses, their rates and gaps, and a bounded sample of its frames."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from drivestyle.sensing.frames import ERROR_FRAME, EXTENDED

from ..logs.batches import Frames

GAP_S = 2.0
SAMPLE_FRAMES = 1 << 20
HOLE_S = 5.0  # stands in the sample's time for whatever was left out
LONGEST_PAUSE_S = 60.0  # a longer one is a break in the recording, and takes no time in rates
_STEP_BACK_S = 1.0  # loggers interleave their channels by less than this


@dataclass
class Bus:
    name: str
    frames: int = 0
    error_frames: int = 0
    fd: bool = False
    duration_s: float = 0.0
    gaps: int = 0
    longest_gap_s: float = 0.0
    counts: Counter[int] = field(default_factory=Counter)  # data frames by identifier
    last_us: int | None = None

    @property
    def rate_hz(self) -> float:
        return self.frames / self.duration_s if self.duration_s else 0.0

    @property
    def only_diagnostics(self) -> bool:
        """What a gateway lets through to the OBD port: diagnostics, and at most a few keep-alive frames."""
        others = [count for can_id, count in self.counts.items() if not is_diagnostic(can_id)]
        return len(others) <= 3 and sum(others) <= 20 * max(self.duration_s, 1)


@dataclass(frozen=True)
class Stream:
    """The sampled data frames of one identifier on one bus."""

    time_s: NDArray[np.float64]
    length: NDArray[np.int32]
    payload: NDArray[np.uint8]  # a row for each frame; bytes past its length mean nothing


@dataclass(frozen=True)
class Survey:
    buses: list[Bus]
    streams: dict[tuple[str, int], Stream]
    sample_s: float


def is_diagnostic(can_id: int) -> bool:
    if can_id & EXTENDED:
        return can_id >> 16 & 0xFF in (0xDA, 0xDB)
    return can_id >= 0x700


def survey(batches: Iterable[Frames], channels: list[str]) -> Survey | None:
    """None if the log has no frame. `channels` grows as the batches are read."""
    buses: dict[int, Bus] = {}
    kept: dict[int, Frames] = {}
    stride = 1
    for number, frames in enumerate(batches):
        for channel in np.flatnonzero(np.bincount(frames.channel)).tolist():
            _tally(buses.setdefault(channel, Bus(channels[channel])), frames, frames.channel == channel)
        if number % stride == 0:
            kept[number] = frames
        # Whole stretches from all over the log: how signals move shows only in neighbouring frames.
        while len(kept) > 1 and sum(map(len, kept.values())) > SAMPLE_FRAMES:
            stride *= 2
            kept = {each: frames for each, frames in kept.items() if each % stride == 0}
    if not kept:
        return None
    streams, sample_s = _streams(list(kept.values()), channels, joined=stride == 1)
    return Survey(list(buses.values()), streams, sample_s)


def recorded_steps_s(time_us: NDArray[np.int64], before_us: int, in_breaks_s: float) -> NDArray[np.float64]:
    """The time from each entry to the one before, with `in_breaks_s` for long pauses and clock jumps."""
    steps_s = np.diff(time_us, prepend=before_us) / 1e6
    return np.where((steps_s > LONGEST_PAUSE_S) | (steps_s < -_STEP_BACK_S), in_breaks_s, steps_s)


def _tally(bus: Bus, frames: Frames, chosen: NDArray[np.bool_]) -> None:
    time_us, length = frames.time_us[chosen], frames.length[chosen]
    before_us = int(time_us[0]) if bus.last_us is None else bus.last_us
    steps_s = np.diff(time_us, prepend=before_us) / 1e6
    bus.last_us = int(time_us[-1])
    bus.frames += len(length)
    bus.error_frames += int(np.count_nonzero(length == ERROR_FRAME))
    bus.fd |= bool(length.max() > 8)
    bus.duration_s += float(recorded_steps_s(time_us, before_us, 0).sum())
    bus.gaps += int(np.count_nonzero(steps_s > GAP_S))
    bus.longest_gap_s = max(bus.longest_gap_s, float(steps_s.max()))
    ids, counts = np.unique_counts(frames.can_id[chosen][length >= 0])
    bus.counts.update(dict(zip(ids.tolist(), counts.tolist(), strict=True)))


def _streams(
    batches: list[Frames], channels: list[str], joined: bool
) -> tuple[dict[tuple[str, int], Stream], float]:
    parts: dict[tuple[str, int], list[tuple[Frames, NDArray[np.intp], NDArray[np.float64]]]] = {}
    end_s, before_us = 0.0, int(batches[0].time_us[0])
    for frames in batches:
        if not joined:
            end_s, before_us = end_s + HOLE_S, int(frames.time_us[0])
        time_s = end_s + np.cumsum(recorded_steps_s(frames.time_us, before_us, HOLE_S))
        end_s, before_us = float(time_s[-1]), int(frames.time_us[-1])
        rows = np.flatnonzero(frames.length > 0)
        keys = frames.channel[rows].astype(np.int64) << 32 | frames.can_id[rows]
        order = np.argsort(keys, kind="stable")
        for group in filter(len, np.split(rows[order], np.flatnonzero(np.diff(keys[order])) + 1)):
            key = channels[frames.channel[group[0]]], int(frames.can_id[group[0]])
            parts.setdefault(key, []).append((frames, group, time_s[group]))
    streams = {}
    for key, pieces in parts.items():
        length = np.concatenate([frames.length[rows] for frames, rows, _ in pieces])
        offsets = np.arange(length.max())
        payloads = [
            frames.data.take(frames.start[rows, None] + offsets, mode="clip") for frames, rows, _ in pieces
        ]
        time_s = np.maximum.accumulate(np.concatenate([times for *_, times in pieces]).clip(0))
        streams[key] = Stream(time_s, length, np.concatenate(payloads))
    return streams, max((float(stream.time_s[-1]) for stream in streams.values()), default=0.0)
