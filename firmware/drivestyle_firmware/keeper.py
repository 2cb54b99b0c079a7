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


def slot_parts(trips_made: "Any", buffers: "Any") -> "list[Any]":
    """What a board's slot holds: the number of the latest trip, that trip, and what has been learnt."""
    return [trips_made] + trip_parts(buffers) + learnt_parts(buffers)  # noqa: RUF005 - not on MicroPython


class Keeper:
    def __init__(self, settings: "dict[str, Any]", buffers: "Any", status: "Any", heap: "Any") -> None:
        """Loads the saved state into `buffers`. `heap` is the `micropython` module, if the heap is locked."""
        self.buffers, self.status, self.heap = buffers, status, heap
        self.trips_made = zeros(1)
        self.clock = SaveClock()
        self.moved = False  # in this trip. A door that wakes the bus makes no trip worth keeping.
        self.store = Store(settings["slots"], settings["identity"])
        self.archives = settings["archives"]
        if self.store.paths:
            self.store.load(slot_parts(self.trips_made, buffers))
            status[STORAGE] = SAVED if self.trips_made[0] else NOTHING_SAVED
            if self.trips_made[0]:
                self.write(False, True)

    def after_row(self) -> None:
        moving = self.buffers.state[SAMPLE_SPEED] >= STANDING
        if moving and not self.moved:
            self.moved = True
            self.trips_made[0] += 1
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
                self.store.save(slot_parts(self.trips_made, self.buffers))
            if to_archive:
                archive_trip(self.archives, self.store.identity, self.trips_made[0], trip_parts(self.buffers))
            self.status[STORAGE] = SAVED
        except OSError:
            self.status[STORAGE] = SAVE_FAILED
