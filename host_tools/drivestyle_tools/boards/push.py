"""Push frames through a flashed board's own loop, and gather what it makes of them and at what cost."""

import ast
import binascii
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from drivestyle.sensing.frames import CLASSIC_PAYLOAD
from drivestyle.sensing.layout import TICKS_PER_SECOND, TRIP_GAP_TICKS
from drivestyle_firmware.ring import LENGTH_BIAS

from ..logs.batches import Frames
from ..replay.drive_kernel import TICK_US
from .connection import Connection
from .image import CHECK_MODULE, IMPORT_UNIT, UNIT_MODULE

# As the firmware's `check` reads it.
SENT = np.dtype(
    [("ticks", "<u2"), ("late_ms", "u1"), ("bus_and_length", "u1"), ("id", "<i4"), ("data", "8u1")]
)
FRAMES_AT_ONCE = 64
# Once the trip is over, further whole seconds change nothing.
LONGEST_GAP_TICKS = TRIP_GAP_TICKS + 2 * TICKS_PER_SECOND

LOAD = f"""
import gc, micropython
micropython.qstr_info()
gc.collect()
heap_bytes = gc.mem_alloc()
{IMPORT_UNIT}
drivestyle_check_ = {UNIT_MODULE}.read_settings()
drivestyle_check_['slots'] = ()
drivestyle_check_ = {UNIT_MODULE}.Loop(drivestyle_check_)
"""
# Apart, since the collector takes what loading left on the stack for live objects.
MEASURE = f"""
gc.collect()
print(gc.mem_alloc() - heap_bytes)
import {CHECK_MODULE}
drivestyle_check_ = {CHECK_MODULE}.Check({UNIT_MODULE}, drivestyle_check_)
"""


@dataclass
class Times:
    count: int = 0
    total_us: int = 0
    worst_us: int = 0

    @property
    def mean_us(self) -> float:
        return self.total_us / max(self.count, 1)


@dataclass
class Pushed:
    heap_bytes: int
    frames: int = 0
    allocated_bytes: int = 0
    rows: dict[int, list[int]] = field(default_factory=dict)  # by the log's second
    trips: list[list[int]] = field(default_factory=list)
    times: dict[str, Times] = field(default_factory=lambda: defaultdict(Times))

    def take(self, printed: str, skipped_ticks: int) -> None:
        for kind, value in map(ast.literal_eval, printed.splitlines()):
            if kind == "row":
                self.rows[(value[0] + skipped_ticks) // TICKS_PER_SECOND] = value[1]
            elif kind == "trip":
                self.trips.append(value)
            else:
                self.allocated_bytes += value[0]
                for name, (count, total_us, worst_us) in value[1].items():
                    old = self.times[name]
                    self.times[name] = Times(
                        old.count + count, old.total_us + total_us, max(old.worst_us, worst_us)
                    )


def push(link: Connection, batches: Iterable[Frames], on_rows: Callable[[int], None]) -> Pushed:
    """The frames have been through `Intake`. `on_rows` is told how many rows have come back so far."""
    # Names stay in the heap until a reset, so those of an earlier load would else go uncounted.
    earlier_names_bytes = int(link.run(LOAD).rpartition("=")[2])
    pushed = Pushed(earlier_names_bytes + link.ask(MEASURE))
    done_ticks = skipped_ticks = 0
    for frames in filter(len, batches):
        due = -(-frames.time_us // TICK_US)
        gaps = np.diff(due, prepend=done_ticks)
        skips = np.maximum(gaps - LONGEST_GAP_TICKS, 0) // TICKS_PER_SECOND * TICKS_PER_SECOND
        sent = _packed(frames, gaps - skips, (frames.time_us - (due - 1) * TICK_US) // 1000)
        # A frame after a shortened gap ends its chunk, so that all rows of a chunk share one clock.
        ends = sorted(
            {*range(FRAMES_AT_ONCE, len(sent), FRAMES_AT_ONCE), *np.flatnonzero(skips) + 1, len(sent)}
        )
        for start, end in zip([0, *ends], ends, strict=False):
            text = binascii.b2a_base64(sent[start:end].tobytes(), newline=False)
            pushed.take(link.run(f"drivestyle_check_.feed({text!r})"), skipped_ticks)
            skipped_ticks += int(skips[end - 1])
            on_rows(len(pushed.rows))
        done_ticks = int(due[-1])
        pushed.frames += len(frames)
    pushed.take(link.run("drivestyle_check_.finish()"), skipped_ticks)
    return pushed


def _packed(frames: Frames, ticks: NDArray[np.int64], late_ms: NDArray[np.int64]) -> NDArray[np.void]:
    sent = np.zeros(len(frames), SENT)
    sent["ticks"], sent["late_ms"], sent["id"] = ticks, late_ms, frames.can_id
    sent["bus_and_length"] = frames.channel << 4 | np.minimum(frames.length, CLASSIC_PAYLOAD) + LENGTH_BIAS
    for byte in range(CLASSIC_PAYLOAD):
        present = frames.length > byte
        sent["data"][present, byte] = frames.data[frames.start[present] + byte]
    return sent
