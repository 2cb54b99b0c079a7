"""Puts frames on a time line that never jumps, whatever the wall clock does.

Buses are drained in rounds. A clock gives each frame of a round its time, and tells up to which
time every bus has been heard, so that frames of two buses can be merged in order.
"""

import math
import time

import numpy as np
from numpy.typing import NDArray

Stamps = NDArray[np.float64]


class ArrivalClock:
    """For adapters. A frame arrived between the previous round and now, whatever its stamp says.

    The stamp only refines that, so a wrong or stepping clock costs at most one round's precision.
    """

    # Waking for every frame would cost more than the whole pipeline; drivers buffer far longer than this.
    ROUND_S = 0.02
    LONGEST_DRAIN_S = 0.05  # so that one flooded bus cannot starve the other

    def __init__(self) -> None:
        self._origin_s = time.time() - time.monotonic()
        self._round_s = self._previous_round_s = self._now_s()

    def begin_round(self) -> None:
        self._previous_round_s, self._round_s = self._round_s, self._now_s()

    def place(self, stamps_s: Stamps) -> Stamps:
        now_s = self._now_s()
        return np.clip(stamps_s + (now_s - time.time()), self._previous_round_s, now_s)

    def complete_s(self) -> float | None:
        return self._round_s

    def _now_s(self) -> float:
        return self._origin_s + time.monotonic()


class SenderClock:
    """For the virtual interface, whose sender may play a log with its own stamps, at any speed."""

    LONGEST_STEP_S = 10.0  # a step between frames that is longer than this was a jump, if no time passed
    LATENESS_S = 0.5  # how far a sender may fall behind before the bus counts as quiet
    ROUND_S = 0.1  # its queue has no bound, and its stamps need no refining
    LONGEST_ROUND_S = 0.2  # a longer one was a stall of this process, and so of the sender too
    LONGEST_DRAIN_S = math.inf  # a frame left waiting could be older than another bus's newest

    def __init__(self) -> None:
        self._offset_s = 0.0
        self._newest_s: float | None = None
        self._complete_s: float | None = None
        self._released_s: float | None = None  # no frame of this round is older
        self._first_s = math.inf
        self._heard_s = self._round_s = time.monotonic()
        self._quiet_s = 0.0

    def begin_round(self) -> None:
        previous_round_s, self._round_s = self._round_s, time.monotonic()
        self._quiet_s += min(self._round_s - previous_round_s, self.LONGEST_ROUND_S)
        if self._newest_s is not None:
            self._released_s = self._first_s if self._complete_s is None else self._complete_s
            self._complete_s = self._newest_s + max(0, self._quiet_s - self.LATENESS_S)

    def place(self, stamps_s: Stamps) -> Stamps:
        now_s = time.monotonic()
        newest_s = stamps_s[0] if self._newest_s is None else self._newest_s
        quiet_s = now_s - self._heard_s
        times_s = stamps_s + self._offset_s
        # The other bus may have been drained far ahead of this one, in this round or the last.
        earliest_s = (times_s[0] if self._released_s is None else self._released_s) - self.LATENESS_S
        if not earliest_s <= times_s[0] <= newest_s + quiet_s + self.LONGEST_STEP_S:
            times_s += newest_s + quiet_s - times_s[0]
        steps_s = np.diff(times_s, prepend=times_s[0])
        times_s -= np.cumsum(steps_s * ((steps_s < -self.LATENESS_S) | (steps_s > self.LONGEST_STEP_S)))
        self._first_s = min(self._first_s, times_s[0])
        self._offset_s = times_s[-1] - stamps_s[-1]
        self._newest_s, self._heard_s, self._quiet_s = max(newest_s, times_s[-1]), now_s, 0.0
        return times_s

    def complete_s(self) -> float | None:
        return self._complete_s
