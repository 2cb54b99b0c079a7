"""The CRTD records of OVMS: time, bus and type, identifier, payload. Types that start with C are comments.

1542473901.020305 1R29 18FEF100 ff 00 24 ff ff ff ff ff
"""

from drivestyle.arithmetic.port import Bytes, Ints, Longs
from drivestyle.sensing.frames import CLASSIC_PAYLOAD

from .batch import AT
from .fields import (
    LETTER_R,
    SECOND_US,
    at_digit,
    at_line_end,
    gap,
    name_channel,
    number,
    payload,
    set_id,
    set_time,
    signed_duration_us,
    take_letter,
    word,
)
from .lines import FRAME, NO_FRAME, TORN_END, fail, finish_line, kind, line_end, next_line

LETTER_C = ord("c")
LETTER_T = ord("t")
FIRST_BUS = ord("1")  # of a record that names none
STANDARD_BITS, EXTENDED_BITS = 11, 29


def scan(text: Bytes, state: Longs, time_us: Longs, columns: Ints, data: Bytes) -> None:
    while next_line(text, state):
        finish_line(text, state, time_us, columns, read_line(text, state, data))


def read_line(text: Bytes, state: Longs, data: Bytes) -> int:
    set_time(state, signed_duration_us(text, state, SECOND_US))
    gap(text, state)
    bus_at = state[AT]
    bus = FIRST_BUS
    if at_digit(text, state):
        bus = text[bus_at]
        state[AT] += 1
    name_channel(state, bus_at, bus)
    if take_letter(text, state, LETTER_C):
        return NO_FRAME
    if not take_letter(text, state, LETTER_R) and not take_letter(text, state, LETTER_T):
        fail(state)
    bits = number(text, state, 10)
    if bits != STANDARD_BITS and bits != EXTENDED_BITS:
        fail(state)
    gap(text, state)
    set_id(state, number(text, state, 16), bits == EXTENDED_BITS)
    payload_at = state[AT]
    length = 0
    while not at_line_end(text, state) and length <= CLASSIC_PAYLOAD:
        gap(text, state)
        word(text, state)
        length += 1
    # No length is stated, so a line without its end is whole only if its payload is full.
    if length > CLASSIC_PAYLOAD or (
        length < CLASSIC_PAYLOAD and kind(text, state, line_end(text, state)) == TORN_END
    ):
        fail(state)
    state[AT] = payload_at
    payload(text, state, data, length)
    return FRAME
