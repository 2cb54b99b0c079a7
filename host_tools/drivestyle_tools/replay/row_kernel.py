"""Spell out rows. Every number in them has at most four decimals, so this writes what `repr` would."""

from drivestyle.arithmetic.floating import Floats
from drivestyle.arithmetic.port import Bytes, Ints

DECIMAL, WHOLE, TEXT = range(3)  # kinds of column; a text's cell holds its place among the texts
UNKNOWN_TEXT, INFINITE_TEXT, LINE_END_TEXT, FIRST_PREFIX = range(4)  # then each column has its prefix
PARTS = 10_000
LARGEST = 1e14
LONGEST_NUMBER = 20
DIGIT_ZERO, MINUS, POINT = ord("0"), ord("-"), ord(".")


def put_text(texts: Bytes, starts: Ints, text: int, out: Bytes, at: int) -> int:
    for index in range(starts[text], starts[text + 1]):
        out[at] = texts[index]
        at += 1
    return at


def put_number(value: float, kind: int, out: Bytes, at: int) -> int:
    if value < 0:
        out[at] = MINUS
        at += 1
    parts = int(abs(value) * PARTS + 0.5)
    whole, fraction = parts // PARTS, parts % PARTS
    end, rest = at + 1, whole // 10
    while rest:
        end += 1
        rest //= 10
    for index in range(end - 1, at - 1, -1):
        out[index] = DIGIT_ZERO + whole % 10
        whole //= 10
    if kind == WHOLE:
        return end
    out[end] = POINT
    while True:
        end += 1
        out[end] = DIGIT_ZERO + fraction * 10 // PARTS
        fraction = fraction * 10 % PARTS
        if fraction == 0:
            return end + 1


def spell_rows(
    cells: Floats, rows: int, kinds: Ints, columns: int, texts: Bytes, starts: Ints, out: Bytes
) -> int:
    """`cells` holds one column after another. Returns the bytes written."""
    at = 0
    for row in range(rows):
        for column in range(columns):
            at = put_text(texts, starts, FIRST_PREFIX + column, out, at)
            value = cells[column * rows + row]
            if kinds[column] == TEXT:
                at = put_text(texts, starts, int(value), out, at)
            elif abs(value) < LARGEST:
                at = put_number(value, kinds[column], out, at)
            else:
                at = put_text(texts, starts, INFINITE_TEXT if value > 0 else UNKNOWN_TEXT, out, at)
        at = put_text(texts, starts, LINE_END_TEXT, out, at)
    return at
