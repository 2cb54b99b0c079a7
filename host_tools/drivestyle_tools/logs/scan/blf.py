"""The objects of Vector BLF, once out of their containers."""

from drivestyle.arithmetic.port import Bytes, Ints, Longs
from drivestyle.sensing.frames import CLASSIC_PAYLOAD, ERROR_FRAME, EXTENDED, MAX_PAYLOAD, REMOTE_FRAME

from .batch import (
    AT,
    BATCH_FIELDS,
    BATCH_FRAMES,
    CAN_ID,
    CHANNEL,
    DATA_END,
    FRAMES,
    LENGTH,
    MAX_TIME_US,
    TIME_US,
    flagged_id,
    keep_frame,
)
from .binary import copy, unsigned

# Fields of `state`.
START_US = BATCH_FIELDS
DAMAGED = START_US + 1  # stretches that held no object
LOST = DAMAGED + 1  # whether the scan is in such a stretch
BLF_FIELDS = LOST + 1

SIGNATURE = int.from_bytes(b"LOBJ", "little")
BASE_HEADER_BYTES = 16
TIMED_HEADER_BYTES = 32
MAX_OBJECT_BYTES = 1 << 24
MAX_PADDING = 8
TEN_MICROSECONDS = 1

CAN_MESSAGE = 1
CAN_ERROR = 2
CAN_ERROR_EXT = 73
CAN_MESSAGE2 = 86
CAN_FD_MESSAGE = 100
CAN_FD_MESSAGE_64 = 101
CAN_FD_ERROR_64 = 104
REMOTE_FLAG = 0x80
REMOTE_FLAG_64 = 0x10


def scan(content: Bytes, size: int, state: Longs, time_us: Longs, columns: Ints, data: Bytes) -> None:
    """Stops at a full batch, or at an object that is not all there."""
    at = state[AT]
    skipped = 0
    while at + BASE_HEADER_BYTES <= size and state[FRAMES] < BATCH_FRAMES:
        object_bytes = unsigned(content, at + 8, 4)
        if unsigned(content, at, 4) != SIGNATURE or not BASE_HEADER_BYTES <= object_bytes <= MAX_OBJECT_BYTES:
            at += 1
            skipped += 1
            if skipped >= MAX_PADDING and not state[LOST]:
                state[LOST] = 1
                state[DAMAGED] += 1
            continue
        if at + object_bytes > size:
            break
        if read_object(content, at, object_bytes, state, data):
            keep_frame(state, time_us, columns)
        at += object_bytes
        skipped = state[LOST] = 0
    state[AT] = at


def read_object(content: Bytes, at: int, object_bytes: int, state: Longs, data: Bytes) -> bool:
    header_bytes = unsigned(content, at + 4, 2)
    object_type = unsigned(content, at + 12, 4)
    body = at + header_bytes
    end = at + object_bytes
    if object_type in (CAN_MESSAGE, CAN_MESSAGE2):
        payload_at = body + 8
    elif object_type == CAN_FD_MESSAGE:
        payload_at = body + 20
    elif object_type == CAN_FD_MESSAGE_64:
        payload_at = body + 40
    elif object_type in (CAN_ERROR, CAN_ERROR_EXT, CAN_FD_ERROR_64):
        payload_at = body + 2
    else:
        return False
    if header_bytes < TIMED_HEADER_BYTES or payload_at > end or not read_time(content, at, state):
        state[DAMAGED] += 1
        return False
    one_byte_channel = object_type in (CAN_FD_MESSAGE_64, CAN_FD_ERROR_64)
    state[CHANNEL] = content[body] if one_byte_channel else unsigned(content, body, 2)
    if object_type in (CAN_ERROR, CAN_ERROR_EXT, CAN_FD_ERROR_64):
        state[CAN_ID] = 0
        state[LENGTH] = ERROR_FRAME
        return True
    state[CAN_ID] = flagged_id(unsigned(content, body + 4, 4) & EXTENDED - 1, content[body + 7] >= 0x80)
    if object_type == CAN_FD_MESSAGE_64:
        remote = content[body + 12] & REMOTE_FLAG_64
        length = content[body + 2]
        if content[body + 35]:  # more fields follow the payload
            end = min(end, at + content[body + 35])
    else:
        remote = content[body + 2] & REMOTE_FLAG
        length = (
            content[body + 14] if object_type == CAN_FD_MESSAGE else min(content[body + 3], CLASSIC_PAYLOAD)
        )
    # A length can claim more than the object holds. The frame is then as short as what is there.
    length = max(min(length, end - payload_at, MAX_PAYLOAD), 0)
    copy(content, payload_at, data, state[DATA_END], length)
    state[LENGTH] = REMOTE_FRAME if remote else length
    return True


def read_time(content: Bytes, at: int, state: Longs) -> bool:
    """The count is in two's complement: frames from before the trigger lie below zero."""
    top = (content[at + 31] ^ 0x80) - 0x80
    ticks = unsigned(content, at + 24, 7) + max(min(top, 0x3F), -0x40) * (1 << 56)
    ten_microseconds = unsigned(content, at + 16, 4) == TEN_MICROSECONDS
    state[TIME_US] = state[START_US] + (
        max(min(ticks, MAX_TIME_US), -MAX_TIME_US) * 10 if ten_microseconds else (ticks + 500) // 1000
    )
    return -1 <= top <= 0x3F and abs(state[TIME_US]) <= MAX_TIME_US
