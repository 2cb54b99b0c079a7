"""The main loop. All that it needs is allocated before it starts."""

import gc
from time import sleep_ms, ticks_ms  # type: ignore[attr-defined]

import micropython

from drivestyle.layout import PHASE, TICK_MS
from drivestyle.pipeline import IN_TRIP, ROW_READY, TRIP_OVER, begin_trip, tick
from drivestyle.sampled import SCENE_SPEED, UNKNOWN

from .buffers import load_buffers, zeros
from .keeper import Keeper
from .ring import CLASSIC_PAYLOAD, CLOCK_MASK, RING_HEAD, RING_SIZE, RING_SLOTS, RING_TAIL, drain
from .slcan import SerialLines
from .status import NO_FRAME, pack_status
from .watch import Watch

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

IDLE_PAUSE_MS = 10


class Loop:
    def __init__(self, settings: "dict[str, Any]") -> None:
        """Everything but the hardware, which `connect` adds."""
        buffers = load_buffers(settings)
        self.table, self.state, self.styling, self.mixture, self.lexicon, self.scoring, self.status = buffers
        # For each bus: its ring, the payloads, its number, and who else wants its frames.
        self.inlets: list[list[Any]] = [
            [zeros(RING_SIZE), bytearray(RING_SLOTS * CLASSIC_PAYLOAD), bus, None]
            for bus in range(len(settings["buses"]))
        ]
        self.keeper = Keeper(settings, self.state, self.mixture, self.scoring, self.status)
        self.lines = SerialLines(settings["serial_burst_bytes"])
        self.frame = bytearray(CLASSIC_PAYLOAD)
        self.pause_ms = settings["pause_ms"]
        self.tick_ms = self.in_trip = 0
        self.watches: list[Watch] = []
        self.collectors: list[Any] = []
        self.status_driver: Any = None
        self.poller: Any = None
        self.polled_driver: Any = None
        begin_trip(self.state, self.styling, self.mixture, self.scoring)

    def connect(self, settings: "dict[str, Any]", driver_class: "Any", poller_class: "Any") -> None:
        for inlet in self.inlets:
            ring, payloads, bus, _ = inlet
            driver = driver_class(settings["buses"][bus], ring, payloads)
            self.watches.append(Watch(bus, driver, ring))
            if driver.collect:
                self.collectors.append(driver.collect)
            if bus == settings["status_bus"]:
                self.status_driver = driver
            if bus == settings["polled_bus"]:
                self.poller, self.polled_driver = poller_class(settings["polled_pids"]), driver
                inlet[-1] = _overhearing(self.poller, payloads)

    def run(self, feed_watchdog: "Any") -> None:
        gc.collect()
        if self.keeper.locks_heap:
            micropython.heap_lock()
        self.tick_ms = ticks_ms() & CLOCK_MASK
        while True:
            if self.look(ticks_ms()):
                if self.tick() & ROW_READY and not self.keeper.locks_heap:
                    gc.collect()  # the step's boxed floats
                feed_watchdog()
                continue
            try:
                sleep_ms(self.pause_ms if self.in_trip else IDLE_PAUSE_MS)
            except KeyboardInterrupt:  # only here is no estimate half updated
                self.keeper.save()
                raise

    def look(self, now_ms: int) -> bool:
        """Take what waits in the rings. True if a tick is due."""
        for collect in self.collectors:
            collect()
        for ring, payloads, bus, overhear in self.inlets:
            if ring[RING_TAIL] != ring[RING_HEAD]:
                drain(ring, self.table, self.state, payloads, bus, self.tick_ms, overhear)
        return (now_ms - self.tick_ms) & CLOCK_MASK >= TICK_MS

    def tick(self) -> int:
        state = self.state
        self.tick_ms = (self.tick_ms + TICK_MS) & CLOCK_MASK
        flags = tick(self.table, state, self.styling, self.mixture, self.lexicon, self.scoring)
        self.in_trip = flags & IN_TRIP
        if flags & ROW_READY:
            self.keeper.after_row()
        if flags & TRIP_OVER:
            self.keeper.after_trip()
            begin_trip(state, self.styling, self.mixture, self.scoring)
            self.in_trip = 0
        if state[PHASE] == 0:
            for watch in self.watches:
                watch.look_over(self.status)
        # Ticks that are caught up after a save must not make a burst of requests.
        if self.poller and (ticks_ms() - self.tick_ms) & CLOCK_MASK < TICK_MS and self.poller.tick():
            self.polled_driver.send(self.poller.request_id, self.poller.request)
        can_id = pack_status(self.status, self.frame, state, self.styling, self.scoring)
        if can_id != NO_FRAME:
            self.lines.send(can_id, self.frame)
            # A vehicle that has stopped telling its speed is going to sleep, and frames would keep it awake.
            if self.status_driver and state[SCENE_SPEED] != UNKNOWN:
                self.status_driver.send(can_id, self.frame)
        return flags


def _overhearing(poller: "Any", payloads: bytearray) -> "Any":
    return lambda can_id, length, start: poller.on_frame(can_id, length, payloads, start)
