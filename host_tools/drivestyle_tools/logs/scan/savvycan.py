"""SavvyCAN's rows, with times in microseconds. Older versions have no column of directions.

166064000,0000021A,false,Rx,0,8,FE,36,12,FE,69,05,07,AD,
"""

from drivestyle.arithmetic.port import Bytes, Ints, Longs

from .batch import AT
from .fields import (
    MINUS,
    at_digit,
    channel,
    gap,
    loose_payload,
    number,
    prefixed_number,
    set_id,
    set_time,
    take,
    word,
)
from .lines import FRAME, NO_FRAME, fail, finish_line, next_line

TIME = int.from_bytes(b"time")
TRUE = int.from_bytes(b"true")
FALSE = int.from_bytes(b"false")


def scan(text: Bytes, state: Longs, time_us: Longs, columns: Ints, data: Bytes) -> None:
    while next_line(text, state):
        finish_line(text, state, time_us, columns, read_line(text, state, data))


def read_line(text: Bytes, state: Longs, data: Bytes) -> int:
    sign = -1 if take(text, state, MINUS) else 1
    if not at_digit(text, state):
        if word(text, state) != TIME:
            fail(state)
        return NO_FRAME
    set_time(state, sign * number(text, state, 10))
    gap(text, state)
    can_id = prefixed_number(text, state)
    gap(text, state)
    first = state[AT]
    extended = word(text, state)
    if extended != TRUE and extended != FALSE:
        state[AT] = first
        fail(state)
    set_id(state, can_id, extended == TRUE)
    gap(text, state)
    if not at_digit(text, state):
        word(text, state)
        gap(text, state)
    channel(text, state)
    gap(text, state)
    loose_payload(text, state, data, number(text, state, 10))
    return FRAME
