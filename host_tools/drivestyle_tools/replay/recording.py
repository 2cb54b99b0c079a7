"""What training and evaluation take from a log: its scenes and samples, by the same pipeline as replay."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from drivestyle.sensing.layout import LEARNT_RATIOS
from drivestyle.sensing.sampled import (
    SAMPLE_END,
    SAMPLE_SPEED,
    SCENE_END,
    SCENE_SPEED,
    SCENE_SPEED_PERIOD,
    UNKNOWN,
)

from ..vehicles.vehicle import Vehicle
from .drive_kernel import ROW_AT_WORK, ROW_ENGINE_SPEED
from .source import Source


@dataclass(frozen=True)
class Recording:
    """One trip."""

    source: str
    vehicle: Vehicle
    scenes: NDArray[np.int32]
    samples: NDArray[np.int32]
    motion: NDArray[np.int32]  # for each sample: the latest speed, its period, and engine speed
    gear_seconds: tuple[int, ...]  # the histogram of rpm over speed at its end


def record(
    path: Path, vehicle: Vehicle | None = None, gear_seconds: Sequence[int] = (), channels: Sequence[str] = ()
) -> list[Recording]:
    source = Source(path, vehicle)
    session = source.session(None, channels=channels)
    ratios = session.buffers.state[LEARNT_RATIOS:]
    ratios[: len(gear_seconds)] = gear_seconds
    recordings, scenes, samples, motion = [], [], [], []
    for piece in source.play(session):
        scenes.append(piece.stretch.scenes.copy())
        rows = piece.stretch.rows  # the style is not shown the seconds at work, in training as in replay
        samples.append(rows[:, SCENE_END:SAMPLE_END].copy())
        samples[-1][rows[:, ROW_AT_WORK] == 1, SAMPLE_SPEED - SCENE_END] = UNKNOWN
        motion.append(rows[:, [SCENE_SPEED, SCENE_SPEED_PERIOD, ROW_ENGINE_SPEED]])
        if piece.stretch.ends_trip:
            whole = np.concatenate(scenes), np.concatenate(samples), np.concatenate(motion)
            recordings.append(Recording(path.name, source.vehicle, *whole, tuple(ratios.tolist())))
            scenes, samples, motion = [], [], []
    return recordings
