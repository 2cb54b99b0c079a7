"""What outlives the key: the last trips' totals and what has been learnt, and when they are saved."""

import gc

from drivestyle.sensing.layout import LEARNT, STATE_SIZE
from drivestyle.sensing.sampled import SAMPLE_SPEED
from drivestyle.sensing.totals import STANDING

from .buffers import zeros
from .status import NOTHING_SAVED, SAVE_FAILED, SAVED, STORAGE
from .store import SaveClock, Store
from .trips import TRIPS_MADE, TRIPS_SIZE, note_latest_trip

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class Keeper:
    def __init__(
        self,
        settings: "dict[str, Any]",
        state: "Any",
        mixture: "Any",
        scoring: "Any",
        status: "Any",
        heap: "Any" = None,
    ) -> None:
        """`heap` is the `micropython` module where the heap is locked."""
        self.state, self.scoring, self.status = state, scoring, status
        self.heap = heap
        self.trips = zeros(TRIPS_SIZE)
        learnt_mixture = memoryview(mixture)[-settings["learnt_size"] :]
        self.parts = self.trips, memoryview(state)[LEARNT:STATE_SIZE], learnt_mixture
        self.clock = SaveClock()
        self.moved = False  # in this trip. A door that wakes the bus makes no trip worth keeping.
        self.store = Store(settings["slots"], settings["identity"])
        if self.store.paths:
            self.status[STORAGE] = SAVED if self.store.load(self.parts) else NOTHING_SAVED

    def after_row(self) -> None:
        moving = self.state[SAMPLE_SPEED] >= STANDING
        if moving and not self.moved:
            self.moved = True
            self.trips[TRIPS_MADE] += 1
        if self.clock.due(moving):
            self.save()

    def after_trip(self) -> None:
        self.save()
        self.moved = False

    def save(self) -> None:
        """The trip so far is saved as if it were over, since the power may go without warning."""
        if not self.moved or not self.store.paths:
            return
        note_latest_trip(self.trips, self.state, self.scoring)
        if self.heap:
            self.heap.heap_unlock()
        try:
            self.store.save(self.parts)
            self.status[STORAGE] = SAVED
        except OSError:
            self.status[STORAGE] = SAVE_FAILED
        if self.heap:
            gc.collect()
            self.heap.heap_lock()
