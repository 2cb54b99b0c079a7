"""Status frames, packed from the core's buffers by a plan that the host compiles from the status DBC.

The plan is the `status` buffer: the unit's health, a schedule, then each message with its fields.
"""

from drivestyle.arithmetic.port import Bytes, Ints, hot
from drivestyle.sensing.sampled import UNKNOWN

(
    LOST_FRAMES,
    BUS_RESTARTS,
    STORAGE,
    BUS_0,
    BUS_1,
    ELECTRIC,
    FIRMWARE_ID,
    MODEL_ID,
    RESET_CAUSE,
    STATUS_TURN,  # the next tick of the round
    SCHEDULE,  # for each tick of a round, where the message to send starts, or 0
) = range(11)
ROUND_TICKS = 40

DOES_NOT_SAVE, NOTHING_SAVED, SAVED, SAVE_FAILED = range(4)
BUS_QUIET, BUS_HEARD, BUS_FAILED = range(3)

MESSAGE_ID, MESSAGE_COUNTER, MESSAGE_END, MESSAGE_SIZE = range(4)

# A field holds (value - lowest) // step, where the value is the sum of some adjacent entries of a buffer.
FIELD_PLACE, FIELD_LOWEST, FIELD_STEP, FIELD_SIZE = range(4)
STEP_PROOF = (
    16  # from this bit up, FIELD_STEP may name an entry of `state` that is 0 while the value is unknown
)
IN_STATUS, IN_STATE, IN_STYLE, IN_BEHAVIOUR, IN_COACH = range(5)
# The parts of FIELD_PLACE, as the bit at which each starts.
PLACE_WIDTH, PLACE_FIRST_BIT, PLACE_BUFFER, PLACE_COUNT, PLACE_INDEX = 0, 5, 11, 14, 18

COUNTER_BYTE = 6  # its upper half
CHECKSUM_BYTE = 7
J1850_POLYNOMIAL = 0x11D
NO_FRAME = -1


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


@hot
def pack_status(status: Ints, frame: Bytes, state: Ints, style: Ints, behaviour: Ints, coach: Ints) -> int:
    """Call every 100 ms. Fills `frame` with the message that is due. Returns its identifier or NO_FRAME."""
    message = status[SCHEDULE + status[STATUS_TURN]]
    status[STATUS_TURN] = (status[STATUS_TURN] + 1) % ROUND_TICKS
    if message == 0:
        return NO_FRAME
    for index in range(COUNTER_BYTE):
        frame[index] = 0
    status[message + MESSAGE_COUNTER] = counter = (status[message + MESSAGE_COUNTER] + 1) & 15
    frame[COUNTER_BYTE] = counter << 4
    for field in range(message + MESSAGE_SIZE, status[message + MESSAGE_END], FIELD_SIZE):
        place = status[field + FIELD_PLACE]
        buffer = place >> PLACE_BUFFER & 7
        value = 0
        for index in range(place >> PLACE_INDEX, (place >> PLACE_INDEX) + (place >> PLACE_COUNT & 15)):
            if buffer == IN_STATE:
                value += state[index]
            elif buffer == IN_STYLE:
                value += style[index]
            elif buffer == IN_BEHAVIOUR:
                value += behaviour[index]
            elif buffer == IN_COACH:
                value += coach[index]
            else:
                value += status[index]
        raw = all_set = (1 << (place >> PLACE_WIDTH & 31)) - 1
        proof = status[field + FIELD_STEP] >> STEP_PROOF
        if value != UNKNOWN and (proof == 0 or state[proof]):
            raw = (value - status[field + FIELD_LOWEST]) // (status[field + FIELD_STEP] & 0xFFFF)
            if raw >= all_set:
                raw = all_set - 1
        bit = place >> PLACE_FIRST_BIT & 63
        while raw > 0:
            frame[bit >> 3] = frame[bit >> 3] | (raw & 0xFF) << (bit & 7) & 0xFF
            raw >>= 8 - (bit & 7)
            bit = (bit | 7) + 1
    frame[CHECKSUM_BYTE] = status_checksum(frame)
    return status[message + MESSAGE_ID]
