"""The native kernel that cuts rows into cells and reads the cells that are plain numbers or clock times.

Any other cell is handed back as text, with repeats recognised, so Python reads each wording only once.
"""

from drivestyle.arithmetic.floating import Floats
from drivestyle.arithmetic.port import Bytes, Ints

ROWS = 1 << 15  # the most that one call reads; cell arrays are indexed by slot * ROWS + row
RECENT_TEXTS = 1 << 10
MAX_POWER = 22  # the last power of ten that a float holds exactly
FULL_MANTISSA = 10**17

# Kinds of cell.
EMPTY = 0
WHOLE = 1
POINTED = 2  # 12.5
COMMAED = 3  # 12,5
POINTED_OR_THOUSANDS = 4  # 1.234
COMMAED_OR_THOUSANDS = 5  # 1,234
CLOCK = 6  # the value is the time of day, and the text is what stands around it
TEXT = 7

# Fields of `state`.
AT = 0
END = 1
SEPARATOR = 2
COLUMNS = 3
TIME_SLOT = 4
TEXT_COUNT = 5
STATE_FIELDS = 6

# Fields of each entry in `texts`: a stretch of the data, less a hole where the clock time was.
FIRST = 0
HOLE = 1
HOLE_END = 2
LAST = 3
TEXT_FIELDS = 4

TAB = 9
LINE_FEED = 10
RETURN = 13
SPACE = 32
QUOTE = ord('"')
PLUS = ord("+")
COMMA = ord(",")
MINUS = ord("-")
POINT = ord(".")
ZERO = ord("0")
NINE = ord("9")
COLON = ord(":")
LETTER_E = ord("e")
LOWER_CASE = 32


def scan(
    data: Bytes,
    state: Ints,
    slots: Ints,
    powers: Floats,
    values: Floats,
    kinds: Bytes,
    text_numbers: Ints,
    texts: Ints,
    recent: Ints,
    row_starts: Ints,
    row_cells: Ints,
    row_filled: Ints,
) -> int:
    """Read whole rows that are not blank, and return how many. A line feed must lie at `END`."""
    at = state[AT]
    end = state[END]
    separator = state[SEPARATOR]
    columns = state[COLUMNS]
    time_slot = state[TIME_SLOT]
    row = 0
    while row < ROWS and at < end:
        row_starts[row] = at
        column = 0
        filled = 0
        byte = separator
        while byte == separator:
            while data[at] == SPACE:
                at += 1
            first = at
            if data[at] == QUOTE:
                at = after_quotes(data, at, end)
            byte = data[at]
            while byte != separator and byte != LINE_FEED and byte != RETURN:
                at += 1
                byte = data[at]
            if at == end:
                return row
            last = at
            at += 1
            if last > first and (data[first] <= QUOTE or data[last - 1] <= QUOTE):
                last = trimmed_end(data, first, last)
                if last - first > 1 and data[first] == QUOTE and data[last - 1] == QUOTE:
                    first += 1
                    last = trimmed_end(data, first, last - 1)
            if last > first:
                filled = column + 1
                slot = slots[column] if column < columns else -1
                if slot >= 0:
                    cell = slot * ROWS + row
                    kinds[cell] = read_number(data, first, last, powers, values, cell)
                    if kinds[cell] == TEXT:
                        entry = state[TEXT_COUNT] * TEXT_FIELDS
                        texts[entry + FIRST] = first
                        texts[entry + HOLE] = texts[entry + HOLE_END] = texts[entry + LAST] = last
                        if slot == time_slot:
                            kinds[cell] = read_clock(data, texts, entry, powers, values, cell)
                        text_numbers[cell] = text_number(data, state, texts, recent)
            column += 1
        state[AT] = at
        if filled:
            row_cells[row] = column
            row_filled[row] = filled
            row += 1
    return row


def after_quotes(data: Bytes, at: int, end: int) -> int:
    while data[at] == QUOTE:  # a doubled quote closes and opens again
        at += 1
        while at < end and data[at] != QUOTE:
            at += 1
        at = min(at + 1, end)
    return at


def trimmed_end(data: Bytes, first: int, last: int) -> int:
    while last > first and (data[last - 1] == SPACE or data[last - 1] == TAB):
        last -= 1
    return last


def read_number(data: Bytes, first: int, last: int, powers: Floats, values: Floats, cell: int) -> int:
    negative = data[first] == MINUS
    if negative or data[first] == PLUS:
        first += 1
    at = first
    mantissa = 0
    power = 0
    while at < last and ZERO <= data[at] <= NINE and mantissa < FULL_MANTISSA:
        mantissa = mantissa * 10 + data[at] - ZERO
        at += 1
    kind = WHOLE
    digits = at - first
    if at < last and (data[at] == POINT or data[at] == COMMA):
        kind = POINTED if data[at] == POINT else COMMAED
        at += 1
        while at < last and ZERO <= data[at] <= NINE:
            if mantissa < FULL_MANTISSA:
                mantissa = mantissa * 10 + data[at] - ZERO
                power -= 1
            at += 1
        if power == -3 and at == last and 0 < digits <= 3 and data[first] != ZERO:
            kind += POINTED_OR_THOUSANDS - POINTED
        digits -= power
    if at + 1 < last and data[at] | LOWER_CASE == LETTER_E:
        sign = -1 if data[at + 1] == MINUS else 1
        at += 2 if at + 2 < last and (sign < 0 or data[at + 1] == PLUS) else 1
        exponent = 0
        while at < last and ZERO <= data[at] <= NINE and exponent < 100:
            exponent = exponent * 10 + data[at] - ZERO
            at += 1
        power += sign * exponent
    if at < last or digits == 0 or abs(power) > MAX_POWER:
        return TEXT
    value = mantissa / powers[-power] if power < 0 else mantissa * powers[power]
    values[cell] = -value if negative else value
    return kind


def read_clock(data: Bytes, texts: Ints, entry: int, powers: Floats, values: Floats, cell: int) -> int:
    """Find H:MM:SS, with any fraction, and cut it out of the text."""
    first = texts[entry + FIRST]
    last = texts[entry + LAST]
    colon = first
    while colon < last and data[colon] != COLON:
        colon += 1
    if colon + 6 > last or data[colon + 3] != COLON:
        return TEXT
    hole = colon
    while hole > max(first, colon - 3) and ZERO <= data[hole - 1] <= NINE:
        hole -= 1
    hole_end = colon + 6
    if hole_end < last and (data[hole_end] == POINT or data[hole_end] == COMMA):
        hole_end += 1
    while hole_end < last and ZERO <= data[hole_end] <= NINE:
        hole_end += 1
    if hole == colon or not ZERO <= data[colon + 1] <= NINE or not ZERO <= data[colon + 4] <= NINE:
        return TEXT
    read_number(data, hole, colon, powers, values, cell)
    hours = values[cell]
    if read_number(data, colon + 1, colon + 3, powers, values, cell) != WHOLE or values[cell] >= 60:
        return TEXT
    minutes = hours * 60 + values[cell]
    if read_number(data, colon + 4, hole_end, powers, values, cell) == TEXT or values[cell] >= 61:
        return TEXT
    values[cell] += minutes * 60
    texts[entry + HOLE] = hole
    texts[entry + HOLE_END] = hole_end
    return CLOCK


def text_number(data: Bytes, state: Ints, texts: Ints, recent: Ints) -> int:
    """The number of a recent text that equals the newest entry, or else of that entry, which then stays."""
    number = state[TEXT_COUNT]
    entry = number * TEXT_FIELDS
    code = 0
    for at in range(texts[entry + FIRST], texts[entry + HOLE]):
        code = (code * 31 + data[at]) & (RECENT_TEXTS - 1)
    other = recent[code] * TEXT_FIELDS
    if other >= 0 and same(data, texts, entry, other, FIRST) and same(data, texts, entry, other, HOLE_END):
        return recent[code]
    recent[code] = number
    state[TEXT_COUNT] = number + 1
    return number


def same(data: Bytes, texts: Ints, entry: int, other: int, field: int) -> bool:
    """Whether two entries hold the same bytes from `field` up to the field after it."""
    first = texts[entry + field]
    other_first = texts[other + field]
    length = texts[entry + field + 1] - first
    if texts[other + field + 1] - other_first != length:
        return False
    offset = 0
    while offset < length and data[first + offset] == data[other_first + offset]:
        offset += 1
    return offset == length
