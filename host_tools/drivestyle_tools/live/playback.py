"""Plays a recorded file by the clock, as if it were being heard."""

import threading
import time
from collections.abc import Iterator

import numpy as np

from ..errors import UserError
from ..logs.batches import Frames
from ..replay.drive_kernel import TICK_US
from ..replay.intake_kernel import DISORDER_US
from ..replay.session import Piece, Session
from ..replay.source import Source
from .packing import Batch, divided

LONGEST_PAUSE_US = 10_000_000
ROW_US = 1_000_000


def played(source: Source, session: Session, speed: float, stop: threading.Event) -> Iterator[Piece]:
    """The pieces of `replay`, `speed` times as fast as they were driven. `stop` ends the trip early."""

    def pace(batches: Iterator[Batch]) -> Iterator[Batch]:
        started_s, played_us, last_us = time.monotonic(), 0, None
        for batch in batches:
            if isinstance(batch, Frames) and source.log:
                # A tenth of a second is too little to know a bus by.
                session.intake.wiring.buses(batch, source.log.channels)
            steps_us = np.diff(batch.time_us, prepend=batch.time_us[0] if last_us is None else last_us)
            steps_us = np.where(steps_us < -DISORDER_US, 0, np.minimum(steps_us, LONGEST_PAUSE_US))
            due_us = played_us + steps_us.cumsum()
            played_us, last_us = due_us[-1], batch.time_us[-1]
            turns = np.maximum.accumulate(due_us) // int(np.clip(speed * TICK_US, TICK_US, ROW_US))
            for last, part in divided(batch, turns):
                if stop.wait(started_s + due_us[last] / 1e6 / speed - time.monotonic()):
                    return
                yield part

    try:
        yield from source.play(session, pace=lambda batches: pace(filter(len, batches)))
    except UserError:
        if not stop.is_set():  # else it was stopped before the first speed
            raise
