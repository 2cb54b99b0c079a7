"""Tells the user, once, of each adapter that has heard nothing soon after the start."""

import logging
import math
import time
from collections.abc import Sequence

from ..logs.batches import Frames
from .wire import Wire

log = logging.getLogger(__name__)
PATIENCE_S = 10.0


class Hearing:
    def __init__(self, wires: Sequence[Wire], advice: str) -> None:
        """`wires` are those that should hear something, in the order of their channels."""
        self._wires, self._advice = wires, advice
        self._any_frame: set[int] = set()
        self.heard: set[int] = set()  # the channels that have given a sound frame
        self._judge_at_s = time.monotonic() + PATIENCE_S

    def take(self, frames: Frames | None) -> bool:
        """Call with each batch. True once, when the time is up."""
        if self._judge_at_s == math.inf:
            return False
        if frames:
            self._any_frame.update(frames.channel.tolist())
            self.heard.update(frames.channel[frames.length >= 0].tolist())
        if time.monotonic() < self._judge_at_s:
            return False
        self._judge_at_s = math.inf
        for channel, wire in enumerate(self._wires):
            if channel not in self._any_frame:
                log.warning("Nothing heard yet on %s. %s", wire, self._advice)
            elif channel not in self.heard:
                log.warning("Only errors heard on %s. Is the bit rate really %d?", wire, wire.bitrate)
        return True
