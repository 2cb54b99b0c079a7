"""One bus on an MCP2515, which has an SPI port to itself (data sheet DS20001801).

The chip holds two frames, a quarter of a millisecond each, and its INT pin interrupts only as it falls. So
all that uses the port is brief machine code, and none of it returns with INT low and no new edge to come.
"""

from binascii import a2b_base64
from time import sleep_ms, ticks_ms, ticks_us  # type: ignore[attr-defined]

import machine

from drivestyle.arithmetic.port import Bytes, Ints, hot
from drivestyle.loading import zeros
from drivestyle.sensing.frames import CLASSIC_PAYLOAD, ERROR_FRAME

from .mcp2515_frames import (
    DLC,
    FIRST_DATA,
    SIDH,
    TRANSFER_BYTES,
    read_identifier,
    read_length,
    sieve_key,
    write_identifier,
)
from .ring import count_overflow, push

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

SPI_READ = 0x03
SPI_BIT_MODIFY = 0x05  # with a full mask, it writes any register
SPI_LOAD_TX = 0x40
SPI_REQUEST_TO_SEND = 0x80
SPI_READ_RX0 = 0x90  # this way of reading frees the buffer when the transfer ends, however early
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
NEVER_SET = 0x40  # the flag of waking, since the chip never sleeps. A broken wire sets it.
MESSAGE_ERROR = 0x80
BUS_OFF = 0x20
OVERFLOWS = 0xC0
ROLL_OVER = 0x04
STATUS_TX0_WAITING = 0x04

ROUNDS = 3  # in one interrupt, after which the other chip has its turn
ROUNDS_IN_LOOP = 64  # only a broken wire takes so many
MICROS_MASK = (1 << 30) - 1  # where ticks_us wraps

# What the interrupt keeps.
(
    CHIP_BUSY,  # a transfer is under way, which an interrupt must not break into
    CHIP_DISTRUSTED,  # the flags that make a frame suspect
    CHIP_READ_US,  # when the flags were last read
    CHIP_HEARD,  # 1 after any sound frame, wanted or not
    CHIP_SIZE,
) = range(5)
# In the interrupt's bytes, a frame's transfer is followed by a command of four.
COMMAND, FLAGS, ERRORS, SPI_BYTES = TRANSFER_BYTES, TRANSFER_BYTES + 2, TRANSFER_BYTES + 3, TRANSFER_BYTES + 4


@hot
def modify_register(spi_bytes: Bytes, address: int, mask: int, value: int, port: "Any") -> None:
    select, exchange, command = port
    spi_bytes[COMMAND] = SPI_BIT_MODIFY
    spi_bytes[COMMAND + 1] = address
    spi_bytes[COMMAND + 2] = mask
    spi_bytes[COMMAND + 3] = value
    select(0)
    exchange(command, command)
    select(1)


@hot
def on_chip_interrupt(driver: "Any", pin: "Any") -> None:
    """Move the wanted frames to the ring, and drop the others as soon as their identifier is read."""
    # No global name is used for a frame: in a module's full dictionary, one look-up can take 30 µs.
    words, octets, sieve_bits, idle, micros, millis, port, head, tail, ring, payloads = driver.at_hand
    chip: Ints = words
    spi_bytes: Bytes = octets
    sieve: Bytes = sieve_bits
    select, exchange, command = port
    # An edge that the loop made would interrupt it at once, find the port busy and be lost.
    most_rounds = ROUNDS if pin else ROUNDS_IN_LOOP
    rounds = older = 0
    while not chip[CHIP_BUSY] and not int(idle()):
        chip[CHIP_BUSY] = 1
        if rounds == most_rounds:  # let INT rise, so that it falls again and the interrupt comes back
            modify_register(spi_bytes, CANINTE, 0xFF, 0, port)
            modify_register(spi_bytes, CANINTE, 0xFF, RX0_FULL | RX1_FULL, port)
            chip[CHIP_BUSY] = 0
            break
        rounds += 1
        read_us = chip[CHIP_READ_US]
        chip[CHIP_READ_US] = int(micros())
        spi_bytes[COMMAND] = SPI_READ
        spi_bytes[COMMAND + 1] = CANINTF
        select(0)
        exchange(command, command)
        select(1)
        flags = spi_bytes[FLAGS]
        suspect = flags & chip[CHIP_DISTRUSTED]
        for turn in range(2):
            buffer = turn ^ older
            if flags & RX0_FULL << buffer:
                spi_bytes[0] = SPI_READ_RX0 | buffer << 2
                select(0)
                exchange(head, head)
                can_id = read_identifier(spi_bytes)
                key = sieve_key(can_id)
                wanted = sieve[key >> 3] >> (key & 7) & 1
                if wanted:
                    exchange(tail, tail)
                select(1)
                if wanted or suspect:
                    length = read_length(spi_bytes)
                    if suspect:
                        length = ERROR_FRAME
                    push(ring, payloads, can_id, length, spi_bytes, FIRST_DATA, int(millis()))
        older = 1  # a frame that rolled over meanwhile came before any that is now in the first buffer
        if flags & (RX0_FULL | RX1_FULL) and not flags & NEVER_SET:
            chip[CHIP_HEARD] = 1
        if spi_bytes[ERRORS] & OVERFLOWS:
            modify_register(spi_bytes, EFLG, OVERFLOWS, 0, port)
            count_overflow(ring, (int(micros()) - read_us) & MICROS_MASK)
        if suspect:
            modify_register(spi_bytes, CANINTF, MESSAGE_ERROR, 0, port)
        chip[CHIP_BUSY] = 0


@hot
def transfer(chip: Ints, data: "Any", port: "Any", handler: "Any") -> None:
    """The loop's one way to the chip: send `data`, and put the answer in its place."""
    select, exchange, _ = port
    chip[CHIP_BUSY] = 1
    select(0)
    exchange(data, data)
    select(1)
    chip[CHIP_BUSY] = 0
    handler(None)


class Mcp2515:
    _on_interrupt = on_chip_interrupt

    def __init__(self, settings: "dict[str, Any]", ring: Ints, payloads: Bytes) -> None:
        pin = machine.Pin
        select = pin(settings["cs"], pin.OUT, value=1)
        self.idle = pin(settings["int"], pin.IN, pin.PULL_UP)
        spi = machine.SPI(
            settings["spi"],
            baudrate=settings["spi_hz"],
            sck=pin(settings["sck"]),
            mosi=pin(settings["mosi"]),
            miso=pin(settings["miso"]),
        )
        self.sends_status = settings["sends_status"]
        self.setup = [bytes(run) for run in settings["setup"]]
        # write_readinto takes no length, so each size of transfer has its own buffer.
        self.single, self.command, self.outgoing = bytearray(1), bytearray(4), bytearray(TRANSFER_BYTES)
        self.chip = zeros(CHIP_SIZE)
        spi_bytes = memoryview(bytearray(SPI_BYTES))
        self.port = select, spi.write_readinto, spi_bytes[COMMAND:]
        head, tail, sieve = spi_bytes[:DLC], spi_bytes[DLC:COMMAND], a2b_base64(settings["sieve"])
        self.at_hand = (
            self.chip,
            spi_bytes,
            sieve,
            self.idle,
            ticks_us,
            ticks_ms,
            self.port,
            head,
            tail,
            ring,
            payloads,
        )
        self.handler = self._on_interrupt  # binding a method allocates, so it is done once
        if settings["hard_interrupt"]:
            self.idle.irq(self.handler, pin.IRQ_FALLING, hard=True)
        else:
            self.idle.irq(self.handler, pin.IRQ_FALLING)
        self.set_active(settings["transmits"])

    def set_active(self, active: bool) -> None:
        self.active = active
        self.mode = MODE_NORMAL if active else MODE_LISTEN_ONLY
        # When it only listens, the chip keeps frames that failed their CRC, and does not say which.
        self.chip[CHIP_DISTRUSTED] = 0 if active else MESSAGE_ERROR
        self.restart()

    def collect(self) -> None:
        """Call every tick. It serves a chip whose edge was missed, and keeps the count of losses tight."""
        now_us = ticks_us()
        if self.idle():
            self.chip[CHIP_READ_US] = now_us
        else:
            self.handler(None)

    def has_errors(self) -> bool:
        errors = self._command(SPI_READ, TEC, 0, 0) | self.command[3]
        # The chip leaves bus-off by itself, with both counts at 0.
        return bool(errors or self._command(SPI_READ, CANINTF, 0, 0) & MESSAGE_ERROR)

    def failed(self) -> bool:
        """True after bus-off, and when the chip is absent or has lost its settings in a dip of power."""
        if self.chip[CHIP_HEARD]:  # then it works, and questions could only make it lose frames
            self.chip[CHIP_HEARD] = 0
            return False
        return bool(
            self._command(SPI_READ, CANSTAT, 0, 0) & MODE_MASK != self.mode
            or self._command(SPI_READ, CANINTE, 0, 0) != RX0_FULL | RX1_FULL
            or self._command(SPI_READ, EFLG, 0, 0) & BUS_OFF
        )

    def restart(self) -> None:
        """Set the chip up afresh. It is off the bus from the reset until the last write."""
        self._instruct(SPI_RESET)
        sleep_ms(2)  # its oscillator starts again
        if self._command(SPI_READ, CANSTAT, 0, 0) & MODE_MASK == MODE_CONFIGURATION:
            for run in self.setup:
                for at in range(1, len(run)):
                    self._command(SPI_BIT_MODIFY, run[0] + at - 1, 0xFF, run[at])
            self._command(SPI_BIT_MODIFY, RXB0CTRL, 0xFF, ROLL_OVER)
            self._command(SPI_BIT_MODIFY, CANINTE, 0xFF, RX0_FULL | RX1_FULL)
            self.chip[CHIP_READ_US] = ticks_us()
            self._command(SPI_BIT_MODIFY, CANCTRL, 0xFF, self.mode)

    def send(self, can_id: int, data: Bytes) -> None:
        """Queue eight bytes, or drop them if it is silent or all three transmit buffers wait."""
        if not self.active:
            return
        status = self._command(SPI_READ_STATUS, 0, 0, 0)
        for buffer in range(3):
            if not status & STATUS_TX0_WAITING << 2 * buffer:
                outgoing = self.outgoing
                outgoing[0] = SPI_LOAD_TX + 2 * buffer
                write_identifier(can_id, outgoing, SIDH)
                outgoing[DLC] = CLASSIC_PAYLOAD
                for index in range(CLASSIC_PAYLOAD):
                    outgoing[FIRST_DATA + index] = data[index]
                transfer(self.chip, outgoing, self.port, self.handler)
                self._instruct(SPI_REQUEST_TO_SEND | 1 << buffer)
                break

    def _instruct(self, instruction: int) -> None:
        self.single[0] = instruction
        transfer(self.chip, self.single, self.port, self.handler)

    def _command(self, instruction: int, address: int, mask: int, value: int) -> int:
        """Four bytes each way. The result is the third to come back, which is a register after a read."""
        command = self.command
        command[0] = instruction
        command[1] = address
        command[2] = mask
        command[3] = value
        transfer(self.chip, command, self.port, self.handler)
        return command[2]
