"""One bus on a controller inside the microcontroller, through `machine.CAN`."""

from time import ticks_ms  # type: ignore[attr-defined]

import machine

from drivestyle.arithmetic.port import Bytes, Ints, hot
from drivestyle.sensing.frames import EXTENDED, REMOTE_FRAME

from .ring import count_lost, push

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# As in MicroPython's extmod/machine_can_port.h. Machine code cannot look them up on the class cheaply.
CAN_FLAG_RTR = 1
CAN_FLAG_EXT_ID = 2
CAN_IRQ_RX = 2
CAN_RECV_ERR_OVERRUN = 2


@hot
def take_frame(ring: Ints, payloads: Bytes, data: Bytes, message: "Any", size: "Any") -> None:
    identifier, payload, kind, errors = message
    can_id = int(identifier)
    length = int(size(payload))
    bits = int(kind)
    if bits & CAN_FLAG_EXT_ID:
        can_id |= EXTENDED
    if bits & CAN_FLAG_RTR:
        length = REMOTE_FRAME
    if int(errors) & CAN_RECV_ERR_OVERRUN:
        count_lost(ring)
    push(ring, payloads, can_id, length, data, 0, int(ticks_ms()))


@hot
def on_can_interrupt(driver: "Any", _: "Any") -> None:
    """One frame: the interrupt comes again if another waits. An STM32's recv() sleeps if none does."""
    # Attributes and built-in names take long to look up.
    ring, payloads, data, message, recv, size = driver.at_hand
    if recv(message):
        take_frame(ring, payloads, data, message, size)


class MachineCan:
    _on_interrupt = on_can_interrupt

    def __init__(self, settings: "dict[str, Any]", ring: Ints, payloads: Bytes) -> None:
        mode = machine.CAN.MODE_NORMAL if settings["transmits"] else machine.CAN.MODE_SILENT
        self.can = can = machine.CAN(settings["controller"], settings["bitrate"], mode=mode)
        data = bytearray(64)  # recv() copies as many bytes as the length code says, unchecked
        self.at_hand = ring, payloads, data, [0, memoryview(data), 0, 0], can.recv, len
        self.handler = self._on_interrupt  # binding a method allocates, so it is done once
        self._arm()
        can.set_filters(
            [
                (can_id & ~EXTENDED, mask, CAN_FLAG_EXT_ID if can_id & EXTENDED else 0)
                for can_id, mask in settings["filters"]
            ]
        )

    def _arm(self) -> None:
        self.can.irq(self.handler, CAN_IRQ_RX, True)

    def collect(self) -> None:
        """The interrupt comes again for as long as a frame waits, so it leaves none for the loop."""

    def failed(self) -> bool:
        return bool(self.can.state() == machine.CAN.STATE_BUS_OFF)

    def restart(self) -> None:
        """Leave bus-off and drop what waits to be sent. The mode and the filters stay."""
        self.can.restart()
        self._arm()

    def send(self, can_id: int, data: Bytes) -> None:
        """Queue eight bytes, or drop them if the controller has no room or has just gone bus-off."""
        try:
            self.can.send(can_id & ~EXTENDED, data, CAN_FLAG_EXT_ID if can_id & EXTENDED else 0)
        except OSError:
            pass
