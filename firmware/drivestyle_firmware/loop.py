"""The main loop. All that it needs is allocated before it starts."""

import gc
from array import array
from binascii import a2b_base64
from time import sleep_ms, ticks_ms  # type: ignore[attr-defined]

import micropython

from drivestyle.loading import ESTIMATOR_FILE, Buffers, read_buffers, read_description, zeros
from drivestyle.pipeline import ROW_READY, TRIP_OVER, begin_trip, tick
from drivestyle.sensing.frames import CLASSIC_PAYLOAD
from drivestyle.sensing.layout import PHASE, TICK_MS
from drivestyle.sensing.sampled import SCENE_SPEED, UNKNOWN

from .keeper import Keeper
from .listen import listen
from .ring import CLOCK_MASK, RING_BYTES, RING_FRAME_US, RING_SIZE
from .slcan import SerialLines
from .status import NO_FRAME, pack_status
from .watch import Watch

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class Loop(Buffers):
    def __init__(self, settings: "dict[str, Any]") -> None:
        """Everything but the hardware, which `connect` adds."""
        with open(ESTIMATOR_FILE, "rb") as file:
            read_buffers(file, read_description(file), self)
        self.status = array("i", a2b_base64(settings["status_plan"]))
        self.buses = len(settings["buses"])
        self.rings, self.payloads = zeros(self.buses * RING_SIZE), bytearray(self.buses * RING_BYTES)
        self.fixed = settings["fixed"]  # and so runs with the heap locked
        heap = micropython if self.fixed else None
        self.keeper = Keeper(settings, self, self.status, heap)
        self.lines = SerialLines(settings["serial_burst_bytes"])
        self.frame = bytearray(CLASSIC_PAYLOAD)
        self.tick_ms = 0
        self.watches: list[Watch] = []
        self.status_driver: Any = None
        self.extras: list[Any] = []  # such as polling and a screen. They may set the next two.
        self.sleep: Any = sleep_ms
        self.overhear: Any = None
        begin_trip(self.state, self.style, self.mixture, self.behaviour, self.coach)

    def ring_of(self, bus: int) -> "tuple[Any, Any]":
        return memoryview(self.rings)[bus * RING_SIZE :], memoryview(self.payloads)[bus * RING_BYTES :]

    def connect(self, settings: "dict[str, Any]", driver_class: "Any", extra_classes: "Any") -> None:
        for bus in range(self.buses):
            ring, payloads = self.ring_of(bus)
            ring[RING_FRAME_US] = settings["buses"][bus]["shortest_frame_us"]
            driver = driver_class(settings["buses"][bus], ring, payloads)
            self.watches.append(Watch(bus, driver, ring))
            if bus == settings["status_bus"]:
                self.status_driver = driver
        for extra_class in extra_classes:
            self.extras.append(extra_class(settings, self))

    def run(self, feed_watchdog: "Any") -> None:
        gc.collect()
        if self.fixed:
            micropython.heap_lock()
        self.tick_ms = ticks_ms() & CLOCK_MASK
        while True:
            for watch in self.watches:
                watch.driver.collect()
            try:
                self.listen(ticks_ms, self.sleep)
            except KeyboardInterrupt:  # only here is no estimate half updated
                self.keeper.save(False)
                raise
            if self.tick() & ROW_READY and not self.fixed:
                gc.collect()  # the step's boxed floats
            feed_watchdog()

    def listen(self, clock: "Any", sleep: "Any") -> None:
        listen(
            self.rings,
            self.table,
            self.state,
            self.payloads,
            self.buses,
            self.tick_ms,
            self.overhear,
            clock,
            sleep,
        )

    def tick(self) -> int:
        state = self.state
        self.tick_ms = (self.tick_ms + TICK_MS) & CLOCK_MASK
        flags = tick(self.table, state, self.style, self.mixture, self.lexicon, self.behaviour, self.coach)
        if flags & ROW_READY:
            self.keeper.after_row()
        if flags & TRIP_OVER:
            self.keeper.after_trip()
            begin_trip(state, self.style, self.mixture, self.behaviour, self.coach)
        if state[PHASE] == 0:
            for watch in self.watches:
                watch.look_over(self.status, state)
        for extra in self.extras:
            extra.tick()
        can_id = pack_status(self.status, self.frame, state, self.style, self.behaviour, self.coach)
        if can_id != NO_FRAME:
            self.lines.send(can_id, self.frame)
            # A vehicle that has stopped telling its speed is going to sleep, and frames would keep it awake.
            if self.status_driver and state[SCENE_SPEED] != UNKNOWN:
                self.status_driver.send(can_id, self.frame)
        return flags
