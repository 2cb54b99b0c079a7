"""The fields that text logs are made of. Each reader starts at the cursor and leaves it after the field."""

from drivestyle.arithmetic.port import Bytes, Longs
from drivestyle.sensing.frames import CLASSIC_PAYLOAD, ERROR_FRAME, EXTENDED, MAX_PAYLOAD

from .batch import (
    AT,
    CAN_ID,
    DATA_END,
    LENGTH,
    MAX_TIME_US,
    TIME_US,
    flagged_id,
    is_fd_length,
)
from .lines import (
    BASE,
    BLANK,
    COMMA,
    DELTAS,
    FAULT_AT,
    FRAME,
    LINE_END,
    NAME_AT,
    NAME_END,
    NAME_KEY,
    ORIGIN_US,
    TORN_END,
    after_blanks,
    fail,
    kind,
)

SECOND_US = 1_000_000
MILLISECOND_US = 1000
LOWER_CASE = 0x20
WORD_LETTERS = 7  # as many as fit an integer
KEY_MASK = (1 << 55) - 1

COLON = ord(":")
MINUS = ord("-")
POINT = ord(".")
ZERO = ord("0")
LETTER_R = ord("r")
LETTER_X = ord("x")
RX = int.from_bytes(b"rx")
TX = int.from_bytes(b"tx")


def take(text: Bytes, state: Longs, character: int) -> bool:
    """Step over this character if it comes next."""
    if text[state[AT]] != character:
        return False
    state[AT] += 1
    return True


def take_letter(text: Bytes, state: Longs, letter: int) -> bool:
    return take(text, state, letter) or take(text, state, letter - LOWER_CASE)


def expect(text: Bytes, state: Longs, character: int) -> None:
    if not take(text, state, character):
        fail(state)


def skip_blanks(text: Bytes, state: Longs) -> None:
    state[AT] = after_blanks(text, state, state[AT])


def at_digit(text: Bytes, state: Longs) -> bool:
    return kind(text, state, state[AT]) < 10


def at_line_end(text: Bytes, state: Longs) -> bool:
    return kind(text, state, after_blanks(text, state, state[AT])) >= LINE_END


def gap(text: Bytes, state: Longs) -> None:
    """What separates two fields: blanks, or in CSV one comma."""
    at = after_blanks(text, state, state[AT])
    if kind(text, state, at) == COMMA:
        at = after_blanks(text, state, at + 1)
    if at == state[AT]:
        fail(state)
    state[AT] = at


def word(text: Bytes, state: Longs) -> int:
    """Any field. Its first letters come back in lower case, packed as `int.from_bytes` packs them."""
    at = state[AT]
    packed = 0
    while kind(text, state, at) < BLANK:
        if at - state[AT] < WORD_LETTERS:
            packed = packed << 8 | text[at] | LOWER_CASE
        at += 1
    if at == state[AT]:
        fail(state)
    state[AT] = at
    return packed


def next_word_is(text: Bytes, state: Longs, packed: int) -> bool:
    at = state[AT]
    skip_blanks(text, state)
    found = kind(text, state, state[AT]) < BLANK and word(text, state) == packed
    state[AT] = at
    return found


def number(text: Bytes, state: Longs, base: int) -> int:
    at = state[AT]
    value = 0
    while kind(text, state, at) < base:
        value = value * base + kind(text, state, at)
        at += 1
    if not 0 < at - state[AT] <= (18 if base == 10 else 15):
        fail(state)
        value = 0
    state[AT] = at
    return value


def duration_us(text: Bytes, state: Longs, unit_us: int) -> int:
    """A decimal number of units, to the nearest microsecond."""
    whole = number(text, state, 10)
    if whole > MAX_TIME_US // unit_us:
        fail(state)
        return 0
    if not take(text, state, POINT):
        return whole * unit_us
    at = state[AT]
    scale = 1
    while scale < unit_us and kind(text, state, at) < 10:
        whole = whole * 10 + kind(text, state, at)
        scale *= 10
        at += 1
    if scale < unit_us:
        whole *= unit_us // scale
    elif kind(text, state, at) < 10:
        whole += kind(text, state, at) // 5
        while kind(text, state, at) < 10:
            at += 1
    state[AT] = at
    return whole


def at_number(text: Bytes, state: Longs) -> bool:
    """Whether a digit comes next, with or without a minus sign."""
    return kind(text, state, state[AT] + (text[state[AT]] == MINUS)) < 10


def signed_duration_us(text: Bytes, state: Longs, unit_us: int) -> int:
    """A time that is negative if it lies before the trigger of the recording."""
    sign = -1 if take(text, state, MINUS) else 1
    return sign * duration_us(text, state, unit_us)


def hours_and_minutes_us(text: Bytes, state: Longs) -> int:
    """`hh:mm:`"""
    minutes = 0
    for _ in range(2):
        minutes = minutes * 60 + min(number(text, state, 10), 99_999)
        expect(text, state, COLON)
    return minutes * 60 * SECOND_US


def set_time(state: Longs, logged_us: int) -> None:
    time_us = state[ORIGIN_US] + logged_us
    if abs(time_us) > MAX_TIME_US:
        fail(state)
    elif state[DELTAS] and state[FAULT_AT] < 0:
        state[ORIGIN_US] = time_us
    state[TIME_US] = time_us


def channel(text: Bytes, state: Longs) -> None:
    at = state[AT]
    key = 0
    while kind(text, state, at) < BLANK:
        key = (key * 131 + text[at]) & KEY_MASK
        at += 1
    if at == state[AT]:
        fail(state)
    first = state[AT]
    state[AT] = at
    name_channel(state, first, key)


def name_channel(state: Longs, first: int, key: int) -> None:
    """The line's channel is the text from `first` to the cursor. Channels with the same key are one."""
    state[NAME_AT] = first
    state[NAME_END] = state[AT]
    state[NAME_KEY] = key


def prefixed_number(text: Bytes, state: Longs) -> int:
    """A number in the log's base, or in hexadecimal after `0x`."""
    at = state[AT]
    if text[at] == ZERO and text[at + 1] | LOWER_CASE == LETTER_X:
        state[AT] = at + 2
        return number(text, state, 16)
    return number(text, state, state[BASE])


def set_id(state: Longs, value: int, extended: bool) -> None:
    if value >= EXTENDED:
        fail(state)
    state[CAN_ID] = flagged_id(value, extended)


def error_frame(state: Longs) -> int:
    state[CAN_ID] = 0
    state[LENGTH] = ERROR_FRAME
    return FRAME


def payload(text: Bytes, state: Longs, data: Bytes, length: int) -> None:
    """Exactly this many separate bytes, the last of which must be seen to be whole."""
    if length > MAX_PAYLOAD:
        fail(state)
        return
    for index in range(length):
        gap(text, state)
        first = state[AT]
        value = number(text, state, state[BASE])
        after = kind(text, state, state[AT])
        digits = state[AT] - first
        hexadecimal = state[BASE] == 16
        whole = digits >= (2 if hexadecimal else 3) or after < (LINE_END if hexadecimal else TORN_END)
        if value > 0xFF or digits > 3:
            state[AT] = first  # too long, so no cut can explain it
        if value > 0xFF or digits > 3 or after < BLANK or not whole:
            fail(state)
            return
        data[state[DATA_END] + index] = value
    state[LENGTH] = length


def loose_payload(text: Bytes, state: Longs, data: Bytes, code: int) -> None:
    """The bytes after a classic length code. Above 8 it means 8, but some tools log CAN FD frames so."""
    if code > CLASSIC_PAYLOAD:
        code = 0
        at = state[AT]
        while BLANK <= kind(text, state, at) <= COMMA:
            first = at = after_blanks(text, state, at + 1)
            while kind(text, state, at) < state[BASE]:
                at += 1
            if at > first and kind(text, state, at) >= BLANK:
                code += 1
        if code < CLASSIC_PAYLOAD or not is_fd_length(code) or kind(text, state, at) == TORN_END:
            state[AT] = at
            fail(state)
            return
    payload(text, state, data, code)
