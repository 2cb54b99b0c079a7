"""How an MCP2515 lays out a frame in its buffers, filters and masks (data sheet DS20001801)."""

from drivestyle.arithmetic.port import Bytes, Ints, hot
from drivestyle.sensing.frames import ERROR_FRAME, EXTENDED, REMOTE_FRAME

from .ring import push

# A frame as one SPI transfer, after the instruction byte.
SIDH = 1
SIDL = 2
EID8 = 3
EID0 = 4
DLC = 5
FIRST_DATA = 6
TRANSFER_BYTES = 14

SIDL_REMOTE = 0x10  # of an 11-bit frame
SIDL_EXTENDED = 0x08
DLC_REMOTE = 0x40  # of a 29-bit frame
STANDARD_SHIFT = 18  # an 11-bit identifier lies in the top bits of the 29


def write_identifier(can_id: int, registers: Bytes, at: int) -> None:
    wide = can_id & ~EXTENDED if can_id & EXTENDED else can_id << STANDARD_SHIFT
    registers[at] = wide >> 21
    registers[at + 1] = wide >> 13 & 0xE0 | wide >> 16 & 3 | (SIDL_EXTENDED if can_id & EXTENDED else 0)
    registers[at + 2] = wide >> 8 & 0xFF
    registers[at + 3] = wide & 0xFF


@hot
def push_transfer(ring: Ints, payloads: Bytes, transfer: Bytes, suspect: int, now_ms: int) -> None:
    can_id = transfer[SIDH] << 3 | transfer[SIDL] >> 5
    length = transfer[DLC] & 15
    remote = transfer[SIDL] & SIDL_REMOTE
    if transfer[SIDL] & SIDL_EXTENDED:
        low = (transfer[SIDL] & 3) << 16 | transfer[EID8] << 8 | transfer[EID0]
        can_id = EXTENDED | can_id << STANDARD_SHIFT | low
        remote = transfer[DLC] & DLC_REMOTE
    if remote:
        length = REMOTE_FRAME
    if suspect:
        length = ERROR_FRAME
    push(ring, payloads, can_id, length, transfer, FIRST_DATA, now_ms)
