"""One bus on an MCP2515, which has an SPI port to itself (data sheet DS20001801)."""

from time import sleep_ms, ticks_ms  # type: ignore[attr-defined]

import machine

from drivestyle.arithmetic.port import Bytes, Ints, hot
from drivestyle.sensing.frames import CLASSIC_PAYLOAD

from .mcp2515_frames import DLC, FIRST_DATA, SIDH, TRANSFER_BYTES, push_transfer, write_identifier
from .ring import count_lost

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

SPI_WRITE = 0x02
SPI_READ = 0x03
SPI_BIT_MODIFY = 0x05
SPI_LOAD_TX = 0x40
SPI_REQUEST_TO_SEND = 0x80
SPI_READ_RX0 = 0x90
SPI_READ_RX1 = 0x94
SPI_READ_STATUS = 0xA0
SPI_RESET = 0xC0

CANSTAT = 0x0E
CANCTRL = 0x0F
TEC = 0x1C  # the count of errors in sending; that of errors in receiving follows
CANINTE = 0x2B
CANINTF = 0x2C
EFLG = 0x2D
RXB0CTRL = 0x60

MODE_MASK = 0xE0
MODE_NORMAL = 0x00
MODE_LISTEN_ONLY = 0x60
MODE_CONFIGURATION = 0x80
RX0_FULL = 0x01
RX1_FULL = 0x02
MESSAGE_ERROR = 0x80
BUS_OFF = 0x20
OVERFLOWS = 0xC0
ROLL_OVER = 0x04
STATUS_TX0_WAITING = 0x04

# Bounds the time in one interrupt, and outlasts a broken wire that reads as "always full".
ROUNDS_PER_COLLECT = 8

# The interrupt's script: two calls, then a pair of buffers for each exchange, which are made in advance.
CALL_SELECT, CALL_EXCHANGE, ASK_FLAGS, TAKE_RX0, TAKE_RX1, CLEAR_ERROR, CLEAR_OVERFLOWS = range(7)


@hot
def converse(script: "Any", exchange: int) -> None:
    script[CALL_SELECT](0)
    script[CALL_EXCHANGE](script[exchange][0], script[exchange][1])
    script[CALL_SELECT](1)


@hot
def take_buffers(
    ring: Ints, payloads: Bytes, answer: Bytes, transfer: Bytes, distrusted: int, script: "Any"
) -> None:
    converse(script, ASK_FLAGS)
    flags = answer[2]
    errors = answer[3]  # EFLG follows CANINTF
    for buffer in range(2):
        if flags & RX0_FULL << buffer:
            converse(script, TAKE_RX0 + buffer)  # this way of reading frees the buffer when it ends
            push_transfer(ring, payloads, transfer, flags & distrusted, int(ticks_ms()))
    if flags & distrusted:
        converse(script, CLEAR_ERROR)
    if errors & OVERFLOWS:
        count_lost(ring)
        converse(script, CLEAR_OVERFLOWS)


class Mcp2515:
    def __init__(self, settings: "dict[str, Any]", ring: Ints, payloads: Bytes) -> None:
        pin = machine.Pin
        self.ring, self.payloads = ring, payloads
        self.select = pin(settings["cs"], pin.OUT, value=1)
        self.idle = pin(settings["int"], pin.IN, pin.PULL_UP)
        self.spi = machine.SPI(
            settings["spi"],
            baudrate=settings["spi_hz"],
            sck=pin(settings["sck"]),
            mosi=pin(settings["mosi"]),
            miso=pin(settings["miso"]),
        )
        self.sends_status = settings["sends_status"]
        self.setup = [bytearray([SPI_WRITE] + run) for run in settings["setup"]]  # noqa: RUF005 - no * here
        # write_readinto takes no length, so each size of transfer has its own buffers.
        self.single, self.command, self.answer = bytearray(1), bytearray(4), bytearray(4)
        self.transfer = bytearray(TRANSFER_BYTES)
        self.script = (
            self.select.value,
            self.spi.write_readinto,
            (bytes((SPI_READ, CANINTF, 0, 0)), self.answer),
            (bytes((SPI_READ_RX0,)) + bytes(TRANSFER_BYTES - 1), self.transfer),
            (bytes((SPI_READ_RX1,)) + bytes(TRANSFER_BYTES - 1), self.transfer),
            (bytes((SPI_BIT_MODIFY, CANINTF, MESSAGE_ERROR, 0)), self.answer),
            (bytes((SPI_BIT_MODIFY, EFLG, OVERFLOWS, 0)), self.answer),
        )
        self.busy = False  # the loop is using the port, and the interrupt must keep off
        self.set_active(settings["transmits"])
        if settings["hard_interrupt"]:
            self.idle.irq(self.collect, pin.IRQ_FALLING, hard=True)
        else:
            self.idle.irq(self.collect, pin.IRQ_FALLING)

    def set_active(self, active: bool) -> None:
        self.active = active
        self.mode = MODE_NORMAL if active else MODE_LISTEN_ONLY
        # When it only listens, the chip keeps frames that failed their CRC, and does not say which.
        self.distrusted = 0 if active else MESSAGE_ERROR
        self.restart()

    def has_errors(self) -> bool:
        self.busy = True
        errors = self._command(SPI_READ, TEC, 0, 0) | self.answer[3]
        errors |= self._command(SPI_READ, CANINTF, 0, 0) & MESSAGE_ERROR  # it leaves bus-off with counts of 0
        self._release()
        return errors != 0

    def collect(self, _: object = None) -> None:
        """Empty the receive buffers. The loop calls this too, since a pin that stays low makes no edge."""
        for _ in range(ROUNDS_PER_COLLECT):
            if self.busy or self.idle.value():
                break
            self.busy = True
            take_buffers(self.ring, self.payloads, self.answer, self.transfer, self.distrusted, self.script)
            self.busy = False

    def failed(self) -> bool:
        """True after bus-off, and when the chip is absent or has lost its settings in a dip of power."""
        self.busy = True
        mode = self._command(SPI_READ, CANSTAT, 0, 0) & MODE_MASK
        enabled = self._command(SPI_READ, CANINTE, 0, 0)
        errors = self._command(SPI_READ, EFLG, 0, 0)
        self._release()
        return mode != self.mode or enabled != RX0_FULL | RX1_FULL or bool(errors & BUS_OFF)

    def restart(self) -> None:
        """Set the chip up afresh. It is off the bus from the reset until the last write."""
        self.busy = True
        self._instruct(SPI_RESET)
        sleep_ms(2)  # its oscillator starts again
        if self._command(SPI_READ, CANSTAT, 0, 0) & MODE_MASK == MODE_CONFIGURATION:
            for run in self.setup:
                self._exchange(run, None)
            self._command(SPI_BIT_MODIFY, RXB0CTRL, 0xFF, ROLL_OVER)
            self._command(SPI_BIT_MODIFY, CANINTE, 0xFF, RX0_FULL | RX1_FULL)
            self._command(SPI_BIT_MODIFY, CANCTRL, 0xFF, self.mode)
        self._release()

    def send(self, can_id: int, data: Bytes) -> None:
        """Queue eight bytes, or drop them if it is silent or all three transmit buffers wait."""
        if not self.active:
            return
        self.busy = True
        status = self._command(SPI_READ_STATUS, 0, 0, 0)
        for buffer in range(3):
            if not status & STATUS_TX0_WAITING << 2 * buffer:
                transfer = self.transfer
                transfer[0] = SPI_LOAD_TX + 2 * buffer
                write_identifier(can_id, transfer, SIDH)
                transfer[DLC] = CLASSIC_PAYLOAD
                for index in range(CLASSIC_PAYLOAD):
                    transfer[FIRST_DATA + index] = data[index]
                self._exchange(transfer, None)
                self._instruct(SPI_REQUEST_TO_SEND | 1 << buffer)
                break
        self._release()

    def _release(self) -> None:
        self.busy = False
        self.collect()

    def _instruct(self, instruction: int) -> None:
        self.single[0] = instruction
        self._exchange(self.single, None)

    def _command(self, instruction: int, address: int, mask: int, value: int) -> int:
        """Four bytes each way. The result is the third to come back, which is a register after a read."""
        command = self.command
        command[0] = instruction
        command[1] = address
        command[2] = mask
        command[3] = value
        self._exchange(command, self.answer)
        return self.answer[2]

    def _exchange(self, sent: bytearray, received: "bytearray | None") -> None:
        self.select.value(0)
        if received is None:
            self.spi.write(sent)
        else:
            self.spi.write_readinto(sent, received)
        self.select.value(1)
