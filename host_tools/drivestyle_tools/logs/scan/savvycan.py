"""SavvyCAN's rows, as it and the loggers that copy its format write them. Some have no column of directions.

166064000,0000021A,false,Rx,0,8,FE,36,12,FE,69,05,07,AD,
"""

from drivestyle.arithmetic.port import Bytes, Ints, Longs

from .batch import AT
from .fields import (
    at_digit,
    at_number,
    channel,
    gap,
    loose_payload,
    number,
    prefixed_number,
    set_id,
    set_time,
    signed_duration_us,
    word,
)
from .lines import FRAME, NO_FRAME, SETTINGS, fail, finish_line, next_line

TIME_UNIT_US = SETTINGS

TIME = int.from_bytes(b"time")
TRUE = int.from_bytes(b"true")
FALSE = int.from_bytes(b"false")
DIGIT_ONE = ord("1")
DIGIT_ZERO = ord("0")


def scan(text: Bytes, state: Longs, time_us: Longs, columns: Ints, data: Bytes) -> None:
    while next_line(text, state):
        finish_line(text, state, time_us, columns, read_line(text, state, data))


def read_line(text: Bytes, state: Longs, data: Bytes) -> int:
    if not at_number(text, state):
        if word(text, state) != TIME:
            fail(state)
        return NO_FRAME
    set_time(state, signed_duration_us(text, state, state[TIME_UNIT_US]))
    gap(text, state)
    can_id = prefixed_number(text, state)
    gap(text, state)
    first = state[AT]
    flag = word(text, state)
    extended = flag in (TRUE, DIGIT_ONE)
    if not extended and flag != FALSE and flag != DIGIT_ZERO:
        state[AT] = first
        fail(state)
    set_id(state, can_id, extended)
    gap(text, state)
    if not at_digit(text, state):
        word(text, state)
        gap(text, state)
    channel(text, state)
    gap(text, state)
    loose_payload(text, state, data, number(text, state, 10))
    return FRAME
