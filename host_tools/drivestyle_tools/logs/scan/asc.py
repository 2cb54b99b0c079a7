"""Vector ASC's frame lines, among its many other events.

17.876708 1  6F9             Rx   d 8 05 0C 00 00 00 00 00 00  Length = 240015 BitCount = 124 ID = 1785
30.005071 CANFD   2 Rx   18FEF100x  CCVS1   1 0 8  8 01 02 03 04 05 06 07 08   102203  133   303000 ...
"""

from drivestyle.arithmetic.port import Bytes, Ints, Longs
from drivestyle.sensing.frames import REMOTE_FRAME

from .batch import AT, LENGTH
from .fields import (
    LETTER_R,
    LETTER_X,
    RX,
    SECOND_US,
    TX,
    at_digit,
    at_line_end,
    at_number,
    channel,
    error_frame,
    expect,
    gap,
    loose_payload,
    number,
    payload,
    set_id,
    set_time,
    signed_duration_us,
    skip_blanks,
    take_letter,
    word,
)
from .lines import (
    BASE,
    BLANK,
    FAULT_AT,
    FRAME,
    HEADER,
    NO_FRAME,
    TORN_END,
    fail,
    finish_line,
    kind,
    next_line,
)

REMOTE_FLAG = 0x10
EQUALS = ord("=")
LETTER_D = ord("d")
BASE_WORD = int.from_bytes(b"base")
BEGIN = int.from_bytes(b"begin")
CANFD = int.from_bytes(b"canfd")
DATE = int.from_bytes(b"date")
ERRORFRAME = int.from_bytes(b"errorfr")
ID = int.from_bytes(b"id")
START = int.from_bytes(b"start")


def scan(text: Bytes, state: Longs, time_us: Longs, columns: Ints, data: Bytes) -> None:
    while next_line(text, state):
        finish_line(text, state, time_us, columns, read_line(text, state, data))


def read_line(text: Bytes, state: Longs, data: Bytes) -> int:
    if not at_number(text, state):
        keyword = word(text, state)
        return HEADER if keyword in (DATE, BASE_WORD, BEGIN) else NO_FRAME
    set_time(state, signed_duration_us(text, state, SECOND_US))
    gap(text, state)
    if at_digit(text, state):
        return classic_frame(text, state, data)
    event = word(text, state)
    if event == START:
        return HEADER
    gap(text, state)
    return fd_frame(text, state, data) if event == CANFD else NO_FRAME


def classic_frame(text: Bytes, state: Longs, data: Bytes) -> int:
    channel(text, state)
    gap(text, state)
    id_at = state[AT]
    if word(text, state) == ERRORFRAME:
        return error_frame(state)
    gap(text, state)
    direction = word(text, state)
    if direction != RX and direction != TX:  # statistics, a request to send, a J1939 transfer
        gap(text, state)
        return NO_FRAME
    gap(text, state)
    if take_letter(text, state, LETTER_R):
        state[LENGTH] = REMOTE_FRAME
    else:
        if not take_letter(text, state, LETTER_D):
            fail(state)
        gap(text, state)
        loose_payload(text, state, data, number(text, state, 16))
    # With a database loaded, a name stands in place of the identifier, and some names look like numbers.
    if kind(text, state, id_at) >= 10 and state[FAULT_AT] < 0 and find_decimal_id(text, state):
        identifier(text, state, 10)
    else:
        state[AT] = id_at
        identifier(text, state, state[BASE])
    return FRAME


def find_decimal_id(text: Bytes, state: Longs) -> bool:
    """Move to the number in `ID = 1785`, if the line has it whole."""
    while not at_line_end(text, state):
        skip_blanks(text, state)
        if word(text, state) == ID:
            gap(text, state)
            expect(text, state, EQUALS)
            gap(text, state)
            return True
    return False


def fd_frame(text: Bytes, state: Longs, data: Bytes) -> int:
    channel(text, state)
    gap(text, state)
    direction = word(text, state)
    gap(text, state)
    if direction != RX and direction != TX:
        return NO_FRAME
    id_at = state[AT]
    if word(text, state) == ERRORFRAME:
        return error_frame(state)
    state[AT] = id_at
    identifier(text, state, state[BASE])
    gap(text, state)
    if not at_digit(text, state):
        word(text, state)  # the frame's name
        gap(text, state)
    for _ in range(3):  # bit rate switch, error state, length code
        number(text, state, 16)
        gap(text, state)
    length = number(text, state, 10)
    payload(text, state, data, length)
    if length == 0:
        for _ in range(2):  # duration, bits
            gap(text, state)
            word(text, state)
        gap(text, state)
        if number(text, state, 16) & REMOTE_FLAG:
            state[LENGTH] = REMOTE_FRAME
    return FRAME


def identifier(text: Bytes, state: Longs, base: int) -> None:
    value = number(text, state, base)
    extended = take_letter(text, state, LETTER_X)
    after = kind(text, state, state[AT])
    if after < BLANK or (after == TORN_END and not extended):
        fail(state)
    set_id(state, value, extended)
