"""Runs the core over batches, and hands back what it recorded, as integers."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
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
    def first_second(self) -> int:
        return -(-self.first_tick // TICKS_PER_SECOND)

    @property
    def time_s(self) -> NDArray[np.float64]:
        """Of each row."""
        return np.arange(self.first_second, self.first_second + len(self.rows), dtype=np.float64)


def expect_replay(*, fixed: bool = False) -> None:
    """On the first run, have a replay's kernels compiled at once, while the log's scanner is."""
    expect(loop.__name__, "drive", fixed=fixed)
    expect(intake_kernel.__name__, "take_in")


class Engine:
    def __init__(self, buffers: Buffers, *, estimates: bool = True) -> None:
        self.buffers = buffers
        self._run = np.zeros(loop.RUN_SIZE, np.int64)
        self._run[[loop.ESTIMATES, loop.BEGINS]] = estimates, 1
        self._scenes = np.empty((loop.CAPACITY_TICKS, SCENE_END), np.int32)
        self._traces = np.empty((loop.CAPACITY_TICKS, TRACE_END), np.int32)
        self._rows = np.empty((loop.CAPACITY_TICKS // TICKS_PER_SECOND + 1, loop.ROW_SIZE), np.int32)
        drive = kernel(loop.__name__, "drive", fixed=buffers.mixture.dtype == np.int32)
        self._drive = drive.bind(*buffers, self._run, self._scenes, self._traces, self._rows)
        self._idle = self._drive.bind(_NO_TIMES, *_NO_FRAMES, *_NO_READINGS).unchecked

    def frames(self, frames: Frames) -> Iterator[Stretch]:
        """For frames that have been through `Intake`."""
        columns = (frames.channel, frames.can_id, frames.length, frames.start, frames.data)
        return self._stretches(partial(self._drive, frames.time_us, *columns, *_NO_READINGS), len(frames))

    def readings(
        self, time_us: NDArray[np.int64], kinds: NDArray[np.int32], signals: NDArray[np.int32], values: Any
    ) -> Iterator[Stretch]:
        drive = partial(self._drive, time_us, *_NO_FRAMES, kinds, signals, values)
        return self._stretches(drive, len(time_us), columns=len(kinds))

    def advance(self, time_us: int) -> Iterator[Stretch]:
        """Run every tick up to and including this time."""
        return self._stretches(self._idle, until_tick=time_us // loop.TICK_US + 1)

    def finish(self) -> Iterator[Stretch]:
        return self._stretches(self._idle, finishes=True)

    def bound(
        self, time_us: NDArray[np.int64], kinds: NDArray[np.int32], signals: NDArray[np.int32], values: Any
    ) -> Callable[[int], tuple[int, list[int], int]]:
        """`readings` for a caller that fills the same arrays again and again, straight after one such call.

        The function takes their count. It gives the second of the first new row, the new rows end to end, and
        the ticks that have gathered. Call `gathered` before they fill up, or the trip can end.
        """
        drive = self._drive.bind(time_us, *_NO_FRAMES, kinds, signals, values).unchecked
        run, cells = self._run.data, self._rows.reshape(-1).data

        def step(count: int) -> tuple[int, list[int], int]:
            run[loop.COUNT], run[loop.NEXT_INPUT], old = count, 0, run[loop.ROWS]
            drive()
            new_rows = cells[old * loop.ROW_SIZE : run[loop.ROWS] * loop.ROW_SIZE].tolist()
            return -(-run[loop.FIRST_TICK] // TICKS_PER_SECOND) + old, new_rows, run[loop.TICKS]

        return step

    def gathered(self, ends_trip: bool = False) -> Stretch:
        """What has been recorded since the last stretch."""
        run = self._run.data
        ticks, rows, run[loop.TICKS], run[loop.ROWS] = run[loop.TICKS], run[loop.ROWS], 0, 0
        heard_tick = run[loop.NEXT_TICK] - 1 - self.buffers.state.data[QUIET_TICKS]
        recorded = self._scenes[:ticks], self._traces[:ticks], self._rows[:rows]
        return Stretch(run[loop.FIRST_TICK], *recorded, ends_trip, run[loop.NEXT_INPUT], heard_tick)

    def _stretches(
        self,
        drive: Callable[[], int],
        count: int = 0,
        columns: int = 0,
        until_tick: int = 0,
        finishes: bool = False,
    ) -> Iterator[Stretch]:
        run = self._run.data
        run[loop.COUNT], run[loop.COLUMNS], run[loop.NEXT_INPUT] = count, columns, 0
        run[loop.UNTIL_TICK], run[loop.FINISHES] = until_tick, finishes
        outcome = loop.FULL
        while outcome != loop.USED_UP:
            outcome = drive()
            run[loop.BEGINS] = ended = outcome == loop.ENDED
            if run[loop.TICKS] or ended:
                yield self.gathered(ended)
