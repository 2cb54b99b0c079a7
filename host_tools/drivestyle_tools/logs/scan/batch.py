"""The batch that every scanner fills, and the start of the `state` buffer that they all keep."""

from drivestyle.arithmetic.port import Ints, Longs
from drivestyle.sensing.frames import CLASSIC_PAYLOAD, EXTENDED, MAX_PAYLOAD

BATCH_FRAMES = 1 << 16
MAX_TIME_US = 250_000_000_000_000_000  # just short of the year 10,000
MAX_STANDARD_ID = 0x7FF

# Where each column begins in `columns`.
CHANNELS = 0
IDS = BATCH_FRAMES
LENGTHS = 2 * BATCH_FRAMES
STARTS = 3 * BATCH_FRAMES

# Fields of `state`.
AT = 0  # the next byte to read
FRAMES = 1  # in the batch so far
DATA_END = 2  # where the next payload goes
TIME_US = 3  # this and the next three describe the frame in hand
CHANNEL = 4
CAN_ID = 5
LENGTH = 6
BATCH_FIELDS = 7


def keep_frame(state: Longs, time_us: Longs, columns: Ints) -> None:
    """Add the frame in hand, whose payload already lies at `DATA_END`, to the batch."""
    row = state[FRAMES]
    length = state[LENGTH]
    time_us[row] = state[TIME_US]
    columns[CHANNELS + row] = state[CHANNEL]
    columns[IDS + row] = state[CAN_ID]
    columns[LENGTHS + row] = length
    columns[STARTS + row] = state[DATA_END]
    state[DATA_END] += max(length, 0)
    state[FRAMES] = row + 1


def flagged_id(number: int, extended: bool) -> int:
    """Some loggers leave the flag off an identifier that only 29 bits can hold."""
    return number | EXTENDED if extended or number > MAX_STANDARD_ID else number


def fd_length(code: int) -> int:
    """The payload bytes that a CAN FD length code stands for."""
    if code <= CLASSIC_PAYLOAD:
        return code
    return 4 * code - 24 if code <= 12 else min(16 * code - 176, MAX_PAYLOAD)


def is_fd_length(length: int) -> bool:
    return length <= CLASSIC_PAYLOAD or (length <= MAX_PAYLOAD and length % (4 if length <= 24 else 16) == 0)
