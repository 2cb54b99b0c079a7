"""The rows of python-can's CSV: time, identifier, extended, remote, error, length, payload in base 64.

1483389946.197,0xdadada,1,0,0,6,W3Rlc3Rd
"""

from drivestyle.arithmetic.port import Bytes, Ints, Longs
from drivestyle.sensing.frames import CLASSIC_PAYLOAD, MAX_PAYLOAD, REMOTE_FRAME

from .batch import AT, DATA_END, LENGTH, fd_length
from .fields import (
    MINUS,
    SECOND_US,
    at_number,
    error_frame,
    expect,
    gap,
    number,
    prefixed_number,
    set_id,
    set_time,
    signed_duration_us,
    take_letter,
    word,
)
from .lines import FRAME, NO_FRAME, SETTINGS, TORN_END, fail, finish_line, kind, next_line

SEXTETS = SETTINGS  # the value of each character in base 64, or -1

LETTER_E = ord("e")
TIMESTAMP = int.from_bytes(b"timesta")


def scan(text: Bytes, state: Longs, time_us: Longs, columns: Ints, data: Bytes) -> None:
    while next_line(text, state):
        finish_line(text, state, time_us, columns, read_line(text, state, data))


def read_line(text: Bytes, state: Longs, data: Bytes) -> int:
    if not at_number(text, state):
        if word(text, state) != TIMESTAMP:
            fail(state)
        return NO_FRAME
    logged_us = signed_duration_us(text, state, SECOND_US)
    if take_letter(text, state, LETTER_E):  # as Python writes times below 0.0001
        expect(text, state, MINUS)
        for _ in range(min(number(text, state, 10), 18)):
            logged_us //= 10
    set_time(state, logged_us)
    gap(text, state)
    can_id = prefixed_number(text, state)
    set_id(state, can_id, flag(text, state))
    remote = flag(text, state)
    if flag(text, state):
        return error_frame(state)
    gap(text, state)
    code = number(text, state, 10)
    gap(text, state)
    if remote:
        state[LENGTH] = REMOTE_FRAME
        return FRAME
    length = base64_payload(text, state, data)
    # Most interfaces give the length in bytes, and some the code on the bus.
    coded = code > CLASSIC_PAYLOAD and code <= 15 and length in (CLASSIC_PAYLOAD, fd_length(code))
    if length != code and (not coded or kind(text, state, state[AT]) == TORN_END):
        fail(state)
    state[LENGTH] = length
    return FRAME


def flag(text: Bytes, state: Longs) -> bool:
    gap(text, state)
    return number(text, state, 2) != 0


def base64_payload(text: Bytes, state: Longs, data: Bytes) -> int:
    at = state[AT]
    length = bits = held = 0
    while state[SEXTETS + text[at]] >= 0 and length < MAX_PAYLOAD:
        held = (held << 6 | state[SEXTETS + text[at]]) & 0xFFFF
        bits += 6
        at += 1
        if bits >= 8:
            bits -= 8
            data[state[DATA_END] + length] = held >> bits & 0xFF
            length += 1
    state[AT] = at
    return length
