"""The first stage on a host: what a board's filters and clock would make of a log."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..linker.native import Kernel, kernel
from ..logs.batches import Frames
from ..vehicles.channels import Wiring
from ..vehicles.vehicle import Vehicle
from . import intake_kernel

NOTHING = np.zeros(0, np.int32)


class Mark(NamedTuple):
    """A place in the source."""

    frames: int  # before it, used or not
    steps_back: int
    time_us: int  # by the source's own clock


class Intake:
    def __init__(self, vehicle: Vehicle, source: str = "", channels: Sequence[str] = ()) -> None:
        """`channels` names the channel of each bus; without it, they are recognised by their frames."""
        self._table = vehicle.table
        self.wiring = Wiring(vehicle, source, channels)
        self._clock = np.zeros(intake_kernel.CLOCK_SIZE, np.int64)
        self._earlier = 0
        self._times_us: NDArray[np.int64] = np.zeros(0, np.int64)
        self._kept = self._steps_back = self._times_us

    def frames(self, frames: Frames, channels: Sequence[str]) -> Frames:
        """The frames that are used, each with its bus in place of its channel."""
        buses = self.wiring.buses(frames, channels)
        time_us = self._take(frames.time_us, (frames.channel, frames.can_id, frames.length, buses), True)
        channel, can_id, length, start = (
            column.take(self._kept) for column in (frames.channel, frames.can_id, frames.length, frames.start)
        )
        return Frames(time_us, buses.take(channel), can_id, length, start, frames.data)

    def pass_over(self, frames: int) -> None:
        """Count frames that the caller knew to be of no use."""
        self._earlier += frames

    def times(self, time_us: NDArray[np.int64]) -> NDArray[np.int64]:
        return self._take(time_us, (NOTHING,) * 4, False)

    def bound(self, time_us: NDArray[np.int64], steady_us: NDArray[np.int64]) -> Callable[[int], None]:
        """`times` for a caller that fills the same array again and again. The function takes its count."""
        kept, steps_back = np.empty((2, len(time_us)), np.int64)
        take_in = self._take_in.bind(time_us, *(NOTHING,) * 4, False, kept, steady_us, steps_back).unchecked

        def take(count: int) -> None:
            self._earlier += take_in(count)

        return take

    def position(self) -> tuple[int, int] | None:
        """The time of the latest input that was used, on the source's clock and on ours."""
        clock = self._clock.data
        latest_us = clock[intake_kernel.LATEST_US]
        return (
            (latest_us - clock[intake_kernel.OFFSET_US], latest_us) if clock[intake_kernel.STARTED] else None
        )

    def allow_new_clock(self) -> None:
        """The next input begins a trip, whose times need not follow those before it."""
        self._clock[intake_kernel.NEW_TRIP] = 1

    def steady(self, time_us: int) -> int | None:
        """A time of the source on our clock, which has none until the first frame."""
        started = self._clock[intake_kernel.STARTED]
        return time_us + int(self._clock[intake_kernel.OFFSET_US]) if started else None

    @property
    def latest_us(self) -> int:
        """The time of the latest input that was used, on our clock."""
        return int(self._clock[intake_kernel.LATEST_US])

    def mark(self, index: int | None = None) -> Mark:
        """The place of a frame that the latest batch gave, or else of that batch's end."""
        if index is None or index >= len(self._kept):
            return Mark(self._earlier + len(self._times_us), int(self._clock[intake_kernel.STEPS_BACK]), 0)
        at = int(self._kept[index])
        return Mark(self._earlier + at, int(self._steps_back[index]), int(self._times_us[at]))

    @cached_property
    def _take_in(self) -> Kernel:
        return kernel(intake_kernel.__name__, "take_in").bind(self._table, self._clock)

    def _take(
        self, time_us: NDArray[np.int64], columns: tuple[NDArray[np.int32], ...], are_frames: bool
    ) -> NDArray[np.int64]:
        self._earlier += len(self._times_us)
        self._times_us = time_us
        results = np.empty((3, len(time_us)), np.int64)
        taken = self._take_in(time_us, *columns, are_frames, *results, len(time_us))
        self._kept, steady_us, self._steps_back = results[:, :taken]
        return np.asarray(steady_us)
