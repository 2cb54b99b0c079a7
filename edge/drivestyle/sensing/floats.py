"""Read an IEEE 754 number with integers alone, since a float would allocate on a board."""

from ..arithmetic.port import Ints

# The record of a format. A double is read by its upper 32 bits.
(
    HIGH_FRACTION_BITS,  # how many bits of the fraction the upper 16 bits hold: 7, or 4 in a double
    UNIT_EXPONENT,  # the exponent, as it is stored, at which the fraction's last bit is worth one count
    FIRST_COUNT,  # the lowest valid one, which is counted as 0
    FLOAT_SIZE,
) = range(4)
SIGN_BIT = 1 << 15
MAGNITUDE_BITS = 28  # of a count


def count_of_float(table: Ints, float_format: int, high: int, low: int) -> int:
    """The number with these upper and next 16 bits, as a rounded count. Negative if out of range."""
    bits = table[float_format + HIGH_FRACTION_BITS]
    significand = (1 << bits | high & (1 << bits) - 1) << 16 | low
    shift = ((high & SIGN_BIT - 1) >> bits) - table[float_format + UNIT_EXPONENT]
    if shift + bits + 16 >= MAGNITUDE_BITS:
        return -1
    if shift >= 0:
        count = significand << shift
    else:
        count = (significand >> min(-shift - 1, MAGNITUDE_BITS)) + 1 >> 1
    return (-count if high & SIGN_BIT else count) - table[float_format + FIRST_COUNT]
