"""candump's two layouts.

(1557265716.818982) can0 0B4#000000001D0B7A5E
(2019-05-07 21:48:36.818982)  can0  RX - -  0B4   [8]  00 00 00 00 1D 0B 7A 5E   '......z^'
"""

from drivestyle.arithmetic.port import Bytes, Ints, Longs
from drivestyle.sensing.frames import CLASSIC_PAYLOAD, MAX_PAYLOAD, REMOTE_FRAME

from .batch import AT, DATA_END, LENGTH, is_fd_length
from .fields import (
    LETTER_R,
    MINUS,
    POINT,
    SECOND_US,
    channel,
    duration_us,
    error_frame,
    expect,
    gap,
    hours_and_minutes_us,
    next_word_is,
    number,
    payload,
    set_id,
    set_time,
    signed_duration_us,
    take,
    take_letter,
    word,
)
from .lines import BLANK, FRAME, LINE_AT, NO_FRAME, TORN_END, fail, finish_line, kind, line_end, next_line

ERROR_FLAG = 1 << 29
OPEN = ord("(")
CLOSE = ord(")")
HASH = ord("#")
TAB = ord("\t")
UNDERSCORE = ord("_")
OPEN_LENGTH = ord("[")
CLOSE_LENGTH = ord("]")
OPEN_CODE = ord("{")
CLOSE_CODE = ord("}")
REMOTE = int.from_bytes(b"remote")


def scan(text: Bytes, state: Longs, time_us: Longs, columns: Ints, data: Bytes) -> None:
    while next_line(text, state):
        finish_line(text, state, time_us, columns, read_line(text, state, data))


def read_line(text: Bytes, state: Longs, data: Bytes) -> int:
    if not take(text, state, OPEN):
        # `-e` explains an error frame on indented lines.
        if text[state[AT]] != HASH and (state[LINE_AT] == 0 or text[state[LINE_AT] - 1] != TAB):
            fail(state)
        return NO_FRAME
    first = state[AT]
    logged_us = signed_duration_us(text, state, SECOND_US)
    if text[state[AT]] == MINUS:
        state[AT] = first
        logged_us = date_us(text, state)
    expect(text, state, CLOSE)
    set_time(state, logged_us)
    gap(text, state)
    channel(text, state)
    gap(text, state)
    if kind(text, state, state[AT]) >= 16:
        for _ in range(3):  # `-x` adds the direction and two flags
            word(text, state)
            gap(text, state)
    first = state[AT]
    can_id = number(text, state, 16)
    set_id(state, can_id & ~ERROR_FLAG, state[AT] - first > 3)
    if take(text, state, HASH):
        packed_payload(text, state, data)
    else:
        spaced_payload(text, state, data)
    return error_frame(state) if can_id & ERROR_FLAG else FRAME


def date_us(text: Bytes, state: Longs) -> int:
    year = number(text, state, 10)
    expect(text, state, MINUS)
    month = number(text, state, 10)
    expect(text, state, MINUS)
    day = number(text, state, 10)
    if not (1970 <= year <= 9999 and 1 <= month <= 12 and 1 <= day <= 31):
        fail(state)
        return 0
    if month <= 2:  # with years that begin in March, the leap day comes last
        year -= 1
        month += 12
    days = 365 * year + year // 4 - year // 100 + year // 400 + (153 * month - 457) // 5 + day - 719_469
    gap(text, state)
    minute_us = days * 86_400 * SECOND_US + hours_and_minutes_us(text, state)
    return minute_us + duration_us(text, state, SECOND_US)


def packed_payload(text: Bytes, state: Longs, data: Bytes) -> None:
    longest = CLASSIC_PAYLOAD
    if kind(text, state, state[AT]) >= 16:
        if take_letter(text, state, LETTER_R):
            state[LENGTH] = REMOTE_FRAME
            return
        if take(text, state, HASH):
            longest = MAX_PAYLOAD
            if kind(text, state, state[AT]) >= 16:
                fail(state)
                return
            state[AT] += 1  # the CAN FD flags
    at = state[AT]
    end = state[DATA_END]
    length = 0
    while length < MAX_PAYLOAD:
        high = kind(text, state, at)
        low = kind(text, state, at + 1)
        if high | low < 16:
            data[end + length] = high << 4 | low
            length += 1
            at += 2
        elif text[at] == POINT:
            at += 1
        else:
            break
    state[LENGTH] = length
    state[AT] = at
    after = kind(text, state, at)
    if after < 16:
        state[AT] += 1  # half a byte
        fail(state)
    elif after < BLANK:
        if length != CLASSIC_PAYLOAD or text[at] != UNDERSCORE:  # `-8` appends the raw length code
            fail(state)
    # This layout states no length, so only the end of the line shows that a short payload is whole.
    elif (after == TORN_END and length != longest) or not is_fd_length(length):
        fail(state)


def spaced_payload(text: Bytes, state: Longs, data: Bytes) -> None:
    gap(text, state)
    if take(text, state, OPEN_CODE):
        length = min(number(text, state, 16), CLASSIC_PAYLOAD)
        expect(text, state, CLOSE_CODE)
    else:
        expect(text, state, OPEN_LENGTH)
        length = number(text, state, 10)
        expect(text, state, CLOSE_LENGTH)
    if next_word_is(text, state, REMOTE):
        state[LENGTH] = REMOTE_FRAME
    elif length == 0 and kind(text, state, line_end(text, state)) == TORN_END:
        fail(state)  # it may have been a remote request
    else:
        payload(text, state, data, length)
