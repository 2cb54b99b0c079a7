"""The walk through a text log, line by line.

A format's scanner reads the fields of one line. A field that is wrong marks the line with `fail` and the
scanner carries on, so that it reads like the format's grammar. Nothing moves past the end of the line.
"""

from drivestyle.arithmetic.port import Bytes, Ints, Longs

from .batch import AT, BATCH_FIELDS, BATCH_FRAMES, CHANNEL, FRAMES, keep_frame

MAX_LINE_BYTES = 1 << 16
MAX_CHANNELS = 256
MAX_SETTINGS = 256
NEWLINE = ord("\n")

# What a line turned out to be.
FRAME = 0
NO_FRAME = 1  # a comment, or an event that is no CAN frame
HEADER = 2  # from here on, the scan stops for the host to see the line
TOO_LONG = 3
TOO_MANY_CHANNELS = 4

# Kinds of character. A hexadecimal digit's kind is its value.
SYMBOL = 16
BLANK = 17
COMMA = 18
LINE_END = 19
TORN_END = 20  # the end of the file, or the unwritten storage that a power cut leaves

# Fields of `state`.
STOP_AT = BATCH_FIELDS  # lines that begin here or later wait for more text
LINE_AT = STOP_AT + 1
LINE_NUMBER = LINE_AT + 1
VERDICT = LINE_NUMBER + 1
FAULT_AT = VERDICT + 1  # the first wrong field of this line, or -1
CUT_LINES = FAULT_AT + 1
LAST_CUT_LINE = CUT_LINES + 1
BAD_LINES = LAST_CUT_LINE + 1
FIRST_BAD_LINE = BAD_LINES + 1
ORIGIN_US = FIRST_BAD_LINE + 1  # what the log's times count from
DELTAS = ORIGIN_US + 1  # whether each time counts from the line before
BASE = DELTAS + 1  # of identifiers and payload bytes
NAME_AT = BASE + 1  # this line's channel
NAME_END = NAME_AT + 1
NAME_KEY = NAME_END + 1
CHANNEL_COUNT = NAME_KEY + 1
SETTINGS = CHANNEL_COUNT + 1  # each format's own
KINDS = SETTINGS + MAX_SETTINGS  # of each byte value
CHANNEL_KEYS = KINDS + 256
CHANNEL_AT = CHANNEL_KEYS + MAX_CHANNELS  # where each channel was first named
CHANNEL_END = CHANNEL_AT + MAX_CHANNELS
TEXT_FIELDS = CHANNEL_END + MAX_CHANNELS


def kind(text: Bytes, state: Longs, at: int) -> int:
    return state[KINDS + text[at]]


def after_blanks(text: Bytes, state: Longs, at: int) -> int:
    while kind(text, state, at) == BLANK:
        at += 1
    return at


def line_end(text: Bytes, state: Longs) -> int:
    at = state[AT]
    while kind(text, state, at) < LINE_END:
        at += 1
    return at


def fail(state: Longs) -> None:
    if state[FAULT_AT] < 0:
        state[FAULT_AT] = state[AT]


def next_line(text: Bytes, state: Longs) -> bool:
    """Move to the first field of the next line that has one, if this scan may go on."""
    if state[VERDICT] >= HEADER or state[FRAMES] == BATCH_FRAMES:
        return False
    at = state[AT]
    while at < state[STOP_AT] and (kind(text, state, at) >= LINE_END or kind(text, state, at) == BLANK):
        if text[at] == NEWLINE:
            state[LINE_NUMBER] += 1
        at += 1
    state[AT] = at
    state[LINE_AT] = at
    state[FAULT_AT] = -1
    return at < state[STOP_AT]


def finish_line(text: Bytes, state: Longs, time_us: Longs, columns: Ints, verdict: int) -> None:
    at = state[AT] = line_end(text, state)
    if at - state[LINE_AT] >= MAX_LINE_BYTES:
        verdict = TOO_LONG
    elif state[FAULT_AT] >= 0:
        count_fault(text, state)
    elif verdict == FRAME:
        state[CHANNEL] = channel_index(state)
        if state[CHANNEL] < MAX_CHANNELS:
            keep_frame(state, time_us, columns)
        else:
            verdict = TOO_MANY_CHANNELS
    state[VERDICT] = verdict


def count_fault(text: Bytes, state: Longs) -> None:
    ran_out = after_blanks(text, state, state[FAULT_AT]) == state[AT]
    if ran_out or kind(text, state, state[AT]) == TORN_END:
        state[CUT_LINES] += 1
        state[LAST_CUT_LINE] = state[LINE_NUMBER]
    else:
        if state[BAD_LINES] == 0:
            state[FIRST_BAD_LINE] = state[LINE_NUMBER]
        state[BAD_LINES] += 1


def channel_index(state: Longs) -> int:
    count = state[CHANNEL_COUNT]
    index = 0
    while index < count and state[CHANNEL_KEYS + index] != state[NAME_KEY]:
        index += 1
    if index == count and count < MAX_CHANNELS:
        state[CHANNEL_KEYS + index] = state[NAME_KEY]
        state[CHANNEL_AT + index] = state[NAME_AT]
        state[CHANNEL_END + index] = state[NAME_END]
        state[CHANNEL_COUNT] = count + 1
    return index
