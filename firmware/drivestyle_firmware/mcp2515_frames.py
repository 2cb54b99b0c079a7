"""How an MCP2515 lays out a frame in its buffers, filters and masks (data sheet DS20001801)."""

from drivestyle.arithmetic.port import Bytes, hot, inline
from drivestyle.sensing.frames import EXTENDED, REMOTE_FRAME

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

# A listening chip ignores its filters. The sieve stands in for them: a bit for each key that is wanted.
SIEVE_KEYS = 2048


def write_identifier(can_id: int, registers: Bytes, at: int) -> None:
    wide = can_id & ~EXTENDED if can_id & EXTENDED else can_id << STANDARD_SHIFT
    registers[at] = wide >> 21
    registers[at + 1] = wide >> 13 & 0xE0 | wide >> 16 & 3 | (SIDL_EXTENDED if can_id & EXTENDED else 0)
    registers[at + 2] = wide >> 8 & 0xFF
    registers[at + 3] = wide & 0xFF


@hot
def read_identifier(transfer: Bytes) -> int:
    can_id = transfer[SIDH] << 3 | transfer[SIDL] >> 5
    if transfer[SIDL] & SIDL_EXTENDED:
        low = (transfer[SIDL] & 3) << 16 | transfer[EID8] << 8 | transfer[EID0]
        can_id = EXTENDED | can_id << STANDARD_SHIFT | low
    return can_id


@hot
def read_length(transfer: Bytes) -> int:
    remote = transfer[DLC] & DLC_REMOTE if transfer[SIDL] & SIDL_EXTENDED else transfer[SIDL] & SIDL_REMOTE
    return REMOTE_FRAME if remote else transfer[DLC] & 15


@inline
def sieve_key(can_id: int) -> int:
    """Eleven bits of an identifier. Of a 29-bit one, they are those that best tell J1939 groups apart."""
    return (can_id >> 8 if can_id & EXTENDED else can_id) & (SIEVE_KEYS - 1)
