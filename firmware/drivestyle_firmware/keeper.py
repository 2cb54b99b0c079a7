"""What outlives the key, and when it is saved.

The slots hold what has been learnt and the trip so far. A trip goes to the archive once it is over, which is
while the bus is quiet, or else at the next start, before the controllers listen.
"""

import gc

from drivestyle.loading import zeros
from drivestyle.saving import learnt_parts, trip_parts
from drivestyle.sensing.sampled import SAMPLE_SPEED
from drivestyle.sensing.totals import STANDING

from .status import NOTHING_SAVED, SAVE_FAILED, SAVED, STORAGE
from .store import SaveClock, Store
from .trips import archive_trip

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


# A slot's counters. After a flash or a reset it holds no trip, though the numbers go on.
TRIPS_MADE, HOLDS_TRIP, SLOT_COUNTERS = range(3)


def slot_parts(counters: "Any", buffers: "Any") -> "list[Any]":
    """What a board's slot holds: its counters, the latest trip, and what has been learnt."""
    return [counters] + trip_parts(buffers) + learnt_parts(buffers)  # noqa: RUF005 - not on MicroPython


class Keeper:
    def __init__(self, settings: "dict[str, Any]", buffers: "Any", status: "Any", heap: "Any") -> None:
        """Loads the saved state into `buffers`. `heap` is the `micropython` module, if the heap is locked."""
        self.buffers, self.status, self.heap = buffers, status, heap
        self.counters = zeros(SLOT_COUNTERS)
        self.clock = SaveClock()
        self.moved = False  # in this trip. A door that wakes the bus makes no trip worth keeping.
        self.store = Store(settings["slots"], settings["identity"])
        self.archives = settings["archives"]
        if self.store.paths:
            self.store.load(slot_parts(self.counters, buffers))
            status[STORAGE] = SAVED if self.counters[TRIPS_MADE] else NOTHING_SAVED
            if self.counters[HOLDS_TRIP]:
                self.write(False, True)

    def after_row(self) -> None:
        moving = self.buffers.state[SAMPLE_SPEED] >= STANDING
        if moving and not self.moved:
            self.moved = True
            self.counters[TRIPS_MADE] += 1
            self.counters[HOLDS_TRIP] = 1
        if self.clock.due(moving):
            self.save(False)

    def after_trip(self) -> None:
        self.save(True)
        self.moved = False

    def save(self, trip_is_over: bool) -> None:
        if self.moved and self.store.paths:
            if self.heap:
                self.heap.heap_unlock()
            self.write(True, trip_is_over)
            if self.heap:
                gc.collect()
                self.heap.heap_lock()

    def write(self, to_slot: bool, to_archive: bool) -> None:
        try:
            if to_slot:
                self.store.save(slot_parts(self.counters, self.buffers))
            if to_archive:
                archive_trip(
                    self.archives, self.store.identity, self.counters[TRIPS_MADE], trip_parts(self.buffers)
                )
            self.status[STORAGE] = SAVED
        except OSError:
            self.status[STORAGE] = SAVE_FAILED
