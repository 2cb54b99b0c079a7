"""Runs the core over batches, and hands back what it recorded, as integers."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from drivestyle.behaviour.layout import TRACE_END
from drivestyle.sensing.layout import QUIET_TICKS, TICKS_PER_SECOND
from drivestyle.sensing.sampled import SCENE_END

from ..linker.native import expect, kernel
from ..logs.batches import Frames
from . import drive_kernel as loop
from . import intake_kernel
from .buffers import Buffers
from .intake import NOTHING

_NO_TIMES = np.zeros(0, np.int64)
_NO_FRAMES = (NOTHING, NOTHING, NOTHING, NOTHING, np.zeros(0, np.uint8))
_NO_READINGS = (NOTHING, NOTHING, NOTHING)


@dataclass(frozen=True)
class Stretch:
    """Consecutive ticks of one trip. The arrays are valid until the next stretch."""

    first_tick: int
    scenes: NDArray[np.int32]  # one line a tick
    traces: NDArray[np.int32]
    rows: NDArray[np.int32]  # one line a second, laid out as in `drive_kernel`
    ends_trip: bool  # the buffers then hold the trip's totals
    next_input: int
    heard_tick: int  # the latest tick that had any input

    @property
    def time_s(self) -> NDArray[np.float64]:
        """Of each row."""
        return -(-self.first_tick // TICKS_PER_SECOND) + np.arange(len(self.rows), dtype=np.float64)


def expect_replay(*, fixed: bool = False) -> None:
    """On the first run, have a replay's kernels compiled at once, while the log's scanner is."""
    expect(loop.__name__, "drive", fixed=fixed)
    expect(intake_kernel.__name__, "take_in")


class Engine:
    def __init__(self, buffers: Buffers, *, estimates: bool = True) -> None:
        self.buffers = buffers
        self._drive = kernel(loop.__name__, "drive", fixed=buffers.mixture.dtype == np.int32)
        self._run = np.zeros(loop.RUN_SIZE, np.int64)
        self._run[[loop.ESTIMATES, loop.BEGINS]] = estimates, 1
        self._scenes = np.empty((loop.CAPACITY_TICKS, SCENE_END), np.int32)
        self._traces = np.empty((loop.CAPACITY_TICKS, TRACE_END), np.int32)
        self._rows = np.empty((loop.CAPACITY_TICKS // TICKS_PER_SECOND + 1, loop.ROW_SIZE), np.int32)

    def frames(self, frames: Frames) -> Iterator[Stretch]:
        """For frames that have been through `Intake`."""
        columns = (frames.channel, frames.can_id, frames.length, frames.start, frames.data)
        return self._stretches((frames.time_us, *columns, *_NO_READINGS))

    def readings(
        self, time_us: NDArray[np.int64], kinds: NDArray[np.int32], signals: NDArray[np.int32], values: Any
    ) -> Iterator[Stretch]:
        return self._stretches((time_us, *_NO_FRAMES, kinds, signals, values), columns=len(kinds))

    def advance(self, time_us: int) -> Iterator[Stretch]:
        """Run every tick up to and including this time."""
        return self._stretches(
            (_NO_TIMES, *_NO_FRAMES, *_NO_READINGS), until_tick=time_us // loop.TICK_US + 1
        )

    def finish(self) -> Iterator[Stretch]:
        return self._stretches((_NO_TIMES, *_NO_FRAMES, *_NO_READINGS), finishes=True)

    def _stretches(
        self, inputs: tuple[NDArray[Any], ...], columns: int = 0, until_tick: int = 0, finishes: bool = False
    ) -> Iterator[Stretch]:
        run = self._run
        run[loop.COUNT], run[loop.COLUMNS], run[loop.NEXT_INPUT] = len(inputs[0]), columns, 0
        run[loop.UNTIL_TICK], run[loop.FINISHES] = until_tick, finishes
        outcome = loop.FULL
        while outcome != loop.USED_UP:
            outcome = self._drive(*self.buffers, run, self._scenes, self._traces, self._rows, *inputs)
            ticks, ended = run[loop.TICKS], outcome == loop.ENDED
            run[loop.BEGINS] = ended
            if ticks or ended:
                recorded = self._scenes[:ticks], self._traces[:ticks], self._rows[: run[loop.ROWS]]
                heard_tick = int(run[loop.NEXT_TICK] - 1 - self.buffers.state[QUIET_TICKS])
                yield Stretch(
                    int(run[loop.FIRST_TICK]), *recorded, ended, int(run[loop.NEXT_INPUT]), heard_tick
                )
