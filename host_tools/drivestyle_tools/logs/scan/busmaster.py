"""BusMaster's frame lines, from its CAN and its J1939 logging.

11:49:53:5661 Tx 1 0x012 s 8 00 00 00 11 00 00 00 00
13:19:55:2009 1 1cea2000 0x00EA00 RQST 00  20  007 Tx 3 00 EE 00
"""

from drivestyle.arithmetic.port import Bytes, Ints, Longs
from drivestyle.sensing.frames import CLASSIC_PAYLOAD, REMOTE_FRAME

from .batch import AT, LENGTH
from .fields import (
    COLON,
    LETTER_R,
    LETTER_X,
    MILLISECOND_US,
    SECOND_US,
    at_digit,
    channel,
    error_frame,
    expect,
    gap,
    hours_and_minutes_us,
    next_word_is,
    number,
    payload,
    prefixed_number,
    set_id,
    set_time,
    take,
    take_letter,
    word,
)
from .lines import (
    BLANK,
    DELTAS,
    FAULT_AT,
    FRAME,
    HEADER,
    NO_FRAME,
    ORIGIN_US,
    SETTINGS,
    fail,
    finish_line,
    kind,
    next_line,
)

LAST_CLOCK_US = SETTINGS

DAY_US = 86_400 * SECOND_US
LONGEST_STEP_BACK_US = 7200 * SECOND_US  # summer time, with room to spare
STAR = ord("*")
LETTER_S = ord("s")
ERROR = int.from_bytes(b"err")


def scan(text: Bytes, state: Longs, time_us: Longs, columns: Ints, data: Bytes) -> None:
    while next_line(text, state):
        finish_line(text, state, time_us, columns, read_line(text, state, data))


def read_line(text: Bytes, state: Longs, data: Bytes) -> int:
    if not at_digit(text, state):
        return HEADER if take(text, state, STAR) else NO_FRAME
    read_clock(text, state)
    if at_digit(text, state):
        return j1939_frame(text, state, data)
    word(text, state)  # the direction
    gap(text, state)
    channel(text, state)
    gap(text, state)
    can_id = prefixed_number(text, state)
    if next_word_is(text, state, ERROR):
        return error_frame(state)
    gap(text, state)
    extended = take_letter(text, state, LETTER_X)
    if not extended and not take_letter(text, state, LETTER_S):
        fail(state)
    set_id(state, can_id, extended)
    if take_letter(text, state, LETTER_R):
        state[LENGTH] = REMOTE_FRAME
        return FRAME
    if kind(text, state, state[AT]) < BLANK:
        word(text, state)  # `-fd`
    gap(text, state)
    payload(text, state, data, number(text, state, 10))
    return FRAME


def j1939_frame(text: Bytes, state: Longs, data: Bytes) -> int:
    channel(text, state)
    gap(text, state)
    set_id(state, prefixed_number(text, state), True)
    for _ in range(6):  # PGN, type, source, destination, priority, direction
        gap(text, state)
        word(text, state)
    gap(text, state)
    length = number(text, state, 10)
    if length > CLASSIC_PAYLOAD:
        return NO_FRAME  # a transfer, put together
    payload(text, state, data, length)
    return FRAME


def read_clock(text: Bytes, state: Longs) -> None:
    clock_us = hours_and_minutes_us(text, state) + min(number(text, state, 10), 60) * SECOND_US
    expect(text, state, COLON)
    first = state[AT]
    fraction = number(text, state, 10)
    if state[AT] - first > 4:
        fail(state)
        return
    # BusMaster writes four digits of a second; SavvyCAN writes milliseconds, and without leading zeros.
    clock_us += fraction * (100 if state[AT] - first == 4 else MILLISECOND_US)
    gap(text, state)
    if not state[DELTAS] and state[FAULT_AT] < 0:
        step_us = clock_us - state[LAST_CLOCK_US]
        if step_us < -LONGEST_STEP_BACK_US:
            state[ORIGIN_US] += DAY_US
        elif step_us > DAY_US - SECOND_US:  # two channels out of order at midnight
            state[ORIGIN_US] -= DAY_US
        state[LAST_CLOCK_US] = clock_us
    set_time(state, clock_us)
