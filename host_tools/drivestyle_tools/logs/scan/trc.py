"""PEAK TRC. Its versions differ in their columns, which `COLUMNS` lists by PEAK's own letters.

3)      3109.5  Rx     18EEFF27  8  00 00 20 38 00 1E 00 00
 2     17876.708 DT 1      06F9 Rx -  8    05 0C 00 00 00 00 00 00
"""

from drivestyle.arithmetic.port import Bytes, Ints, Longs
from drivestyle.sensing.frames import MAX_PAYLOAD, REMOTE_FRAME

from .batch import AT, LENGTH, fd_length
from .fields import (
    MILLISECOND_US,
    RX,
    TX,
    channel,
    error_frame,
    gap,
    loose_payload,
    next_word_is,
    number,
    payload,
    set_id,
    set_time,
    signed_duration_us,
    take,
    word,
)
from .lines import FRAME, HEADER, NO_FRAME, SETTINGS, fail, finish_line, next_line

COLUMNS = SETTINGS  # the letters of those before the payload, then 0

NUMBER = ord("N")
OFFSET = ord("O")
TYPE = ord("T")
BUS = ord("B")
IDENTIFIER = ord("I")
LENGTH_BYTES = ord("l")
LENGTH_CODE = ord("L")

STATUS_ID = 0xFFFFFFFF  # version 1.0 has no column of types
SEMICOLON = ord(";")
DOLLAR = ord("$")
BRACKET = ord(")")
DATA = int.from_bytes(b"dt")
FD_TYPES = tuple(int.from_bytes(name) for name in (b"fd", b"fb", b"fe", b"bi"))
ERROR_TYPES = tuple(int.from_bytes(name) for name in (b"er", b"error"))
REMOTE = int.from_bytes(b"rr")
RTR = int.from_bytes(b"rtr")


def scan(text: Bytes, state: Longs, time_us: Longs, columns: Ints, data: Bytes) -> None:
    while next_line(text, state):
        finish_line(text, state, time_us, columns, read_line(text, state, data))


def read_line(text: Bytes, state: Longs, data: Bytes) -> int:
    if take(text, state, SEMICOLON):
        return HEADER if take(text, state, DOLLAR) else NO_FRAME
    frame_type = DATA
    length = 0
    place = COLUMNS
    while state[place]:
        column = state[place]
        if place > COLUMNS:
            gap(text, state)
        place += 1
        if column == NUMBER:
            number(text, state, 10)
            take(text, state, BRACKET)
        elif column == OFFSET:
            set_time(state, signed_duration_us(text, state, MILLISECOND_US))
        elif column == BUS:
            channel(text, state)
        elif column == TYPE:
            frame_type = word(text, state)
            if not (
                frame_type in (DATA, RX, TX, REMOTE) or frame_type in FD_TYPES or frame_type in ERROR_TYPES
            ):
                gap(text, state)
                return NO_FRAME
        elif column == IDENTIFIER:
            if frame_type in ERROR_TYPES:
                return error_frame(state)
            first = state[AT]
            can_id = number(text, state, 16)
            if can_id == STATUS_ID:
                return NO_FRAME
            set_id(state, can_id, state[AT] - first > 4)
        elif column in (LENGTH_BYTES, LENGTH_CODE):
            length = number(text, state, 10)
            if column == LENGTH_CODE and frame_type in FD_TYPES:
                if length > 15:
                    fail(state)
                length = fd_length(length)
        else:
            word(text, state)
    if length > MAX_PAYLOAD:
        return NO_FRAME  # a J1939 transfer, put together
    if frame_type == REMOTE or next_word_is(text, state, RTR):
        state[LENGTH] = REMOTE_FRAME
    elif frame_type in FD_TYPES:
        payload(text, state, data, length)
    else:
        loose_payload(text, state, data, length)
    return FRAME
