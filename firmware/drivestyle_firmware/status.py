"""Status frames, packed by a table that the host compiles from dbc/drivestyle_status.dbc.

The table begins with a schedule: for each tick of a round, where the message to send starts, or 0.
"""

from drivestyle.port import Bytes, hot

UNKNOWN = -(1 << 30)
ROUND_TICKS = 40
TURN = ROUND_TICKS  # the next tick of the round

# A message, which its fields follow.
MESSAGE_ID = 0
MESSAGE_COUNTER = 1
MESSAGE_END = 2
MESSAGE_SIZE = 3

# A field holds (value - lowest + step / 2) // step.
FIELD_PLACE = 0  # bytes, lowest first: width in bits, first bit, then the index in `state` or `health`
FIELD_LOWEST = 1
FIELD_STEP = 2
FIELD_SIZE = 3
FROM_HEALTH = 1 << 29

COUNTER_BYTE = 6  # its upper half
CHECKSUM_BYTE = 7
J1850_POLYNOMIAL = 0x11D


@hot
def status_checksum(frame: Bytes) -> int:
    remainder = 0xFF
    for index in range(CHECKSUM_BYTE):
        remainder ^= frame[index]
        for _ in range(8):
            remainder <<= 1
            if remainder > 0xFF:
                remainder ^= J1850_POLYNOMIAL
    return remainder ^ 0xFF
