"""Unpack OBD-II replies, which may hold several PIDs and span several ISO-TP frames.

Each PID is handed to the decoder as if it had come alone in a single frame: a count, the service, the PID and
its first five bytes. This only listens. Flow control is the business of whoever asked.
"""

from ..arithmetic.port import Bytes, Ints
from .frames import CLASSIC_PAYLOAD
from .layout import (
    ELAPSED_TICKS,
    MAX_REPLIES,
    OPEN_REPLY,
    REPLIES,
    REPLY_BYTES,
    REPLY_DEADLINE,
    REPLY_FILLED,
    REPLY_LEFT,
    REPLY_SENDER,
    REPLY_SEQUENCE,
    REPLY_SIZE,
    SHORT_FRAMES,
    UNREAD_AT,
    UNREAD_END,
)
from .signals import count_problem

CURRENT_DATA_REPLY = 0x41  # the answer to service 01
SINGLE_FRAME, FIRST_FRAME, CONSECUTIVE_FRAME = range(3)  # the upper half of an ISO-TP frame's first byte
COUNT_BYTE, SERVICE_BYTE, PID_BYTE, FIRST_DATA_BYTE = range(4)
FRAME_TIMEOUT_TICKS = 10

# The table lists how many data bytes each PID has, or 0 if that is not known.
LISTED_PIDS = 176
LENGTH_BITS = 4
LENGTHS_PER_WORD = 7


def _data_bytes(table: Ints, pid_lengths: int, pid: int) -> int:
    if pid >= LISTED_PIDS:
        return 0
    word = table[pid_lengths + pid // LENGTHS_PER_WORD]
    return word >> pid % LENGTHS_PER_WORD * LENGTH_BITS & (1 << LENGTH_BITS) - 1


def _record_for(state: Ints, sender: int) -> int:
    """The record of this controller's unfinished reply, or else a free one. Failing both, the first."""
    free = REPLIES
    for number in range(MAX_REPLIES):
        reply = REPLIES + number * REPLY_SIZE
        if state[reply + REPLY_LEFT] == 0 or state[reply + REPLY_DEADLINE] < state[ELAPSED_TICKS]:
            state[reply + REPLY_LEFT] = 0
            free = reply
        elif state[reply + REPLY_SENDER] == sender:
            return reply
    return free


def open_reply(state: Ints, sender: int, length: int, data: Bytes, start: int) -> int:
    """Take in a frame of at least two bytes. Gives the place in `state` where `next_pid` puts each PID."""
    frame_type, low_bits = data[start] >> 4, data[start] & 15
    reply = state[OPEN_REPLY] = _record_for(state, sender)
    header = left = 0
    if frame_type == CONSECUTIVE_FRAME:
        follows = state[reply + REPLY_SENDER] == sender and state[reply + REPLY_SEQUENCE] == low_bits
        if follows and length >= min(1 + state[reply + REPLY_LEFT], CLASSIC_PAYLOAD):
            header, left = 1, state[reply + REPLY_LEFT]
        state[reply + REPLY_SEQUENCE] = (low_bits + 1) & 15
    else:
        if frame_type == SINGLE_FRAME and low_bits and data[start + 1] == CURRENT_DATA_REPLY:
            if low_bits < length:
                header, left = 2, low_bits - 1
            else:
                count_problem(state, SHORT_FRAMES)
        elif (
            frame_type == FIRST_FRAME and length >= CLASSIC_PAYLOAD and data[start + 2] == CURRENT_DATA_REPLY
        ):
            header, left = 3, max((low_bits << 8 | data[start + 1]) - 1, 0)
        state[reply + REPLY_SEQUENCE] = 1
        state[reply + REPLY_FILLED] = PID_BYTE
        state[reply + REPLY_BYTES + SERVICE_BYTE] = CURRENT_DATA_REPLY
    state[reply + REPLY_SENDER] = sender
    state[reply + REPLY_LEFT] = left
    state[reply + REPLY_DEADLINE] = state[ELAPSED_TICKS] + FRAME_TIMEOUT_TICKS
    state[UNREAD_AT] = header
    state[UNREAD_END] = min(length, header + left)
    return reply + REPLY_BYTES


def next_pid(table: Ints, state: Ints, pid_lengths: int, data: Bytes, start: int) -> int:
    """Unpack the next PID that the open frame completes, and give its length as a frame. 0 if there is none.

    A PID whose length is not listed at `table[pid_lengths]` takes the rest of its reply.
    """
    reply = state[OPEN_REPLY]
    unpacked = reply + REPLY_BYTES
    while state[UNREAD_AT] < state[UNREAD_END]:
        filled = state[reply + REPLY_FILLED]
        if filled < CLASSIC_PAYLOAD:
            state[unpacked + filled] = data[start + state[UNREAD_AT]]
            state[unpacked + COUNT_BYTE] = filled
        filled += 1
        state[reply + REPLY_FILLED] = filled
        state[reply + REPLY_LEFT] -= 1
        state[UNREAD_AT] += 1
        data_bytes = _data_bytes(table, pid_lengths, state[unpacked + PID_BYTE])
        if state[reply + REPLY_LEFT] == 0 or (data_bytes and filled == FIRST_DATA_BYTE + data_bytes):
            state[reply + REPLY_FILLED] = PID_BYTE
            return min(filled, CLASSIC_PAYLOAD)
    return 0
