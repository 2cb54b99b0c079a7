"""The board's side of `drivestyle board check`: the flashed loop, on a log's frames and the log's clock.

It is linked apart and loaded only for a check. It starts from the flashed model, saves nothing, and
starts no controller.
"""

from array import array
from binascii import a2b_base64
from collections import deque
from gc import collect, mem_alloc  # type: ignore[attr-defined]
from time import ticks_diff, ticks_us  # type: ignore[attr-defined]

import micropython

from drivestyle.behaviour.layout import TRACE_END
from drivestyle.coaching.layout import COACH_OUTPUTS
from drivestyle.pipeline import IN_TRIP, ROW_READY, TRIP_OVER
from drivestyle.saving import trip_parts
from drivestyle.sensing.layout import BUS_HEARD, SPEED, TICK_MS
from drivestyle.sensing.record import ever_heard
from drivestyle.sensing.sampled import SAMPLE_END
from drivestyle.style.layout import STYLE_OUTPUTS

from .ring import LENGTH_BIAS, PAUSE_MS, RING_HEAD, RING_SLOTS, RING_TAIL, push

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# A frame as the host sends it: ticks to run before it, ms since the last of them, and so on.
SENT_TICKS, SENT_LATE_MS, SENT_BUS_AND_LENGTH, SENT_ID, SENT_DATA, SENT_BYTES = 0, 2, 3, 4, 8, 16
IDLE_LOOKS = 100


class Stopwatch:
    def __init__(self) -> None:
        self.count = self.total_us = self.worst_us = 0

    def add(self, took_us: int) -> None:
        self.count += 1
        self.total_us += took_us
        self.worst_us = max(self.worst_us, took_us)

    def read(self) -> "tuple[int, int, int]":
        """Also starts afresh, so that no sum outgrows a small integer."""
        figures = self.count, self.total_us, self.worst_us
        self.count = self.total_us = self.worst_us = 0
        return figures


class Check:
    def __init__(self, firmware: "Any", loop: "Any") -> None:
        self.firmware, self.loop = firmware, loop
        self.rings = [loop.ring_of(bus) for bus in range(loop.buses)]
        self.ticks = self.next_look_ms = self.allocated_bytes = self.mark = self.step_us = 0
        self.own_us = 0  # what this class added to the latest tick
        self.times = {name: Stopwatch() for name in ("empty", "wait", "look", "tick", "word", "step")}
        self.readings: deque[int] = deque((), TICK_MS)  # noqa: RUF037 - MicroPython takes no keyword
        self.clock = self.readings.popleft
        loop.lines.port = self  # status lines are made, but not sent
        self.style_step, firmware.style_step = firmware.style_step, self._timed_step
        self.core_tick, firmware.tick = firmware.tick, self._timed_tick

    def write(self, line: bytearray, start: int, count: int) -> None:
        pass

    def feed(self, text: bytes) -> None:
        sent: Any = a2b_base64(text)
        words = array("i", sent)
        self._lock()
        try:
            for at in range(0, len(sent), SENT_BYTES):
                self._run_ticks(sent[at + SENT_TICKS] | sent[at + SENT_TICKS + 1] << 8)
                ring, payloads = self.rings[sent[at + SENT_BUS_AND_LENGTH] >> 4]
                late_ms = sent[at + SENT_LATE_MS]
                if late_ms > self.next_look_ms or (ring[RING_HEAD] - ring[RING_TAIL]) & RING_SLOTS:
                    self._look("look")
                    self.next_look_ms = (late_ms + PAUSE_MS - 1) // PAUSE_MS * PAUSE_MS
                length = (sent[at + SENT_BUS_AND_LENGTH] & 15) - LENGTH_BIAS
                now_ms = self.loop.tick_ms + late_ms
                push(ring, payloads, words[(at + SENT_ID) // 4], length, sent, at + SENT_DATA, now_ms)
        finally:
            self._unlock()
        self._print_costs()

    def finish(self) -> None:
        self._lock()
        try:
            self._look("look")
            self._run_ticks(self.loop.state[BUS_HEARD])
            for _ in range(IDLE_LOOKS):
                self._look("empty")
                self._look("wait", TICK_MS // PAUSE_MS)
            self.firmware.end_trip(self.loop.lexicon, self.loop.behaviour)
        finally:
            self._unlock()
        self._print_trip()
        self._print_costs()

    def _run_ticks(self, count: int) -> None:
        for _ in range(count):
            self._look("look")
            started = ticks_us()
            self.loop.tick()
            self.times["tick"].add(ticks_diff(ticks_us(), started) - self.own_us)
            self.ticks += 1
            self.next_look_ms = PAUSE_MS

    def _look(self, kind: str, pauses: int = 0) -> None:
        """Its clock and its sleep are built-in calls, which cost about as much as the real ones."""
        for _ in range(pauses):
            self.readings.append(self.loop.tick_ms)
        self.readings.append(self.loop.tick_ms + TICK_MS)
        started = ticks_us()
        self.loop.listen(self.clock, bool)
        took_us = ticks_diff(ticks_us(), started)
        self.times[kind].add(took_us)

    def _timed_tick(
        self,
        table: "Any",
        state: "Any",
        style: "Any",
        mixture: "Any",
        lexicon: "Any",
        behaviour: "Any",
        coach: "Any",
    ) -> int:
        self.step_us = self.own_us = 0
        started = ticks_us()
        flags: int = self.core_tick(table, state, style, mixture, lexicon, behaviour, coach)
        ended = ticks_us()
        if flags & IN_TRIP:
            self.times["word"].add(ticks_diff(ended, started) - self.step_us)
        if self.step_us:
            self.times["step"].add(self.step_us)
        if flags & (ROW_READY | TRIP_OVER):
            self._unlock()
            if flags & ROW_READY:
                row = (
                    state[:SAMPLE_END] + style[:STYLE_OUTPUTS] + behaviour[:TRACE_END] + coach[:COACH_OUTPUTS]
                )
                print(("row", (self.ticks, list(row))))
            if flags & TRIP_OVER:
                self._print_trip()
            self._lock()
        self.own_us = ticks_diff(ticks_us(), ended)
        return flags

    def _timed_step(self, state: "Any", style: "Any", mixture: "Any") -> None:
        started = ticks_us()
        self.style_step(state, style, mixture)
        self.step_us = ticks_diff(ticks_us(), started)

    def _lock(self) -> None:
        collect()
        self.mark = mem_alloc()
        if self.loop.fixed:
            micropython.heap_lock()

    def _unlock(self) -> None:
        if self.loop.fixed:
            micropython.heap_unlock()
        self.allocated_bytes += max(0, mem_alloc() - self.mark)

    def _print_trip(self) -> None:
        if ever_heard(self.loop.state, SPEED):  # as on the desktop, a trip without speed does not count
            print(("trip", [word for part in trip_parts(self.loop) for word in part]))

    def _print_costs(self) -> None:
        print(("costs", (self.allocated_bytes, {name: watch.read() for name, watch in self.times.items()})))
        self.allocated_bytes = 0
