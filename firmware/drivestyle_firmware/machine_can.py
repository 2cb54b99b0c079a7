"""One bus on a controller inside the microcontroller, through `machine.CAN`."""

import gc
from time import ticks_ms  # type: ignore[attr-defined]

import machine
import micropython

from drivestyle.arithmetic.port import Bytes, Ints, hot
from drivestyle.sensing.frames import EXTENDED, REMOTE_FRAME

from .ring import CLOCK_MASK, RING_LOOKED_MS, count_overflow, push

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# As in MicroPython's extmod/machine_can_port.h. Machine code cannot look them up on the class cheaply.
CAN_FLAG_RTR = 1
CAN_FLAG_EXT_ID = 2
CAN_IRQ_RX = 2
CAN_RECV_ERR_OVERRUN = 2

AT_HAND_RECV = 4
RETRY_S = 10  # each try holds up the loop, and on an STM32 the other controller too


def note_overrun(ring: Ints) -> None:
    """The FIFO overruns only while the interrupt is masked, as in a save, and the loop looks before that."""
    now_ms = ticks_ms()
    count_overflow(ring, (((now_ms - ring[RING_LOOKED_MS]) & CLOCK_MASK) + 1) * 1000)
    ring[RING_LOOKED_MS] = now_ms


@hot
def take_frame(ring: Ints, payloads: Bytes, data: Bytes, message: "Any", size: "Any", millis: "Any") -> None:
    identifier, payload, kind, errors = message
    can_id = int(identifier)
    length = int(size(payload))
    bits = int(kind)
    if bits & CAN_FLAG_EXT_ID:
        can_id |= EXTENDED
    if bits & CAN_FLAG_RTR:
        length = REMOTE_FRAME
    if int(errors) & CAN_RECV_ERR_OVERRUN:
        note_overrun(ring)
    push(ring, payloads, can_id, length, data, 0, int(millis()))


@hot
def on_can_interrupt(driver: "Any", _: "Any") -> None:
    """One frame: the interrupt comes again if another waits. An STM32's recv() sleeps if none does."""
    # Attributes, and global and built-in names, take long to look up.
    ring, payloads, data, message, recv, size, millis = driver.at_hand
    if recv(message):
        take_frame(ring, payloads, data, message, size, millis)


_drivers: "list[MachineCan]" = []


class MachineCan:
    _on_interrupt = on_can_interrupt

    def __init__(self, settings: "dict[str, Any]", ring: Ints, payloads: Bytes) -> None:
        self.controller, self.bitrate = settings["controller"], settings["bitrate"]
        self.sends_status, self.restart_may_hang = settings["sends_status"], settings["restart_may_hang"]
        self.filters = [
            (can_id & ~EXTENDED, mask, CAN_FLAG_EXT_ID if can_id & EXTENDED else 0)
            for can_id, mask in settings["filters"]
        ]
        data = bytearray(64)  # recv() copies as many bytes as the length code says, unchecked
        self.at_hand: list[Any] = [ring, payloads, data, [0, memoryview(data), 0, 0], None, len, ticks_ms]
        self.handler = self._on_interrupt  # binding a method allocates, so it is done once
        self.counters = [0] * 8
        self.can: Any = None
        self.retry_s = 0  # above 0 while it has not started
        ring[RING_LOOKED_MS] = ticks_ms()
        _drivers.append(self)
        self.set_active(settings["transmits"])

    def set_active(self, active: bool) -> None:
        """Start the controller afresh. On a bus that is stuck dominant, this gives up after 10 ms."""
        self.active = active
        mode = machine.CAN.MODE_NORMAL if active else machine.CAN.MODE_SILENT
        micropython.heap_lock()
        locked = micropython.heap_unlock()
        if locked:
            micropython.heap_unlock()  # the first start that succeeds allocates, and may come late
        try:
            can = machine.CAN(self.controller, self.bitrate, mode)
            if not self.can:
                self.can, self.at_hand[AT_HAND_RECV] = can, can.recv
            can.irq(self.handler, CAN_IRQ_RX, True)
            self.retry_s = 0
        except OSError:
            self.retry_s = RETRY_S
        for driver in _drivers:  # starting an STM32's first controller wipes the filters of both
            if driver.can and not driver.retry_s and (driver is self or self.restart_may_hang):
                driver.can.set_filters(driver.filters)
        if locked:
            if self.retry_s:
                gc.collect()  # the exception
            micropython.heap_lock()

    def collect(self) -> None:
        """The interrupt comes again for as long as a frame waits, so it leaves none for the loop."""

    def has_errors(self) -> bool:
        if self.failed():
            return True
        self.can.get_counters(self.counters)
        return self.counters[0] + self.counters[1] > 0  # in sending, and in receiving

    def failed(self) -> bool:
        return bool(self.retry_s or self.can.state() == machine.CAN.STATE_BUS_OFF)

    def restart(self) -> None:
        """Leave bus-off and drop what waits to be sent. While it has failed, call this once a second."""
        if self.retry_s > 1:
            self.retry_s -= 1
        elif self.retry_s or (self.restart_may_hang and self.failed()):
            self.set_active(self.active)  # an STM32's own restart() waits for ever for an idle bus
        elif self.restart_may_hang:
            for mailbox in range(self.can.TX_QUEUE_LEN):
                self.can.cancel_send(mailbox)
        else:
            self.can.restart()
            self.can.irq(self.handler, CAN_IRQ_RX, True)

    def send(self, can_id: int, data: Bytes) -> None:
        """Queue eight bytes, or drop them if the controller is silent, has no room or has gone bus-off."""
        if self.active and not self.retry_s:
            try:
                self.can.send(can_id & ~EXTENDED, data, CAN_FLAG_EXT_ID if can_id & EXTENDED else 0)
            except OSError:
                pass
