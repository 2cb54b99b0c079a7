"""Fixed-point arithmetic that stays within 31 signed bits, and so never allocates.

A real number has 22 fraction bits and lies within +-256. `floating` offers the same names.
"""

from .port import Ints, hot

Real = int
Reals = Ints

IS_FIXED = True
ZERO = 0
ONE = 1 << 22
LIMIT = 8 << 22  # sums of up to three products of saturated values stay in range
TINY = 1
LEAST_VARIANCE = 94372  # of 0.15 standard deviations
LOG_2 = 2907270
LOG2_E = 6051102


@hot
def mul(a: Real, b: Real) -> Real:
    """a * b, for operands within +-128. The constant rounds, and stands in for the lowest partial product."""
    return (a >> 11) * (b >> 11) + (((a >> 11) * (b & 2047) + (a & 2047) * (b >> 11) + 1536) >> 11)


@hot
def div(a: Real, b: Real) -> Real:
    """a / b for b > 0, saturating at +-128. Both may also be plain integers."""
    sign = 1
    if a < 0:
        sign = -1
        a = -a
    while b >= ONE:
        a >>= 1
        b >>= 1
    if a >> 7 >= b:
        return sign * (128 << 22)
    # Long division, in steps that keep the shifted remainder within 30 bits.
    quotient = a // b
    a = (a % b) << 8
    quotient = (quotient << 8) + a // b
    a = (a % b) << 7
    quotient = (quotient << 7) + a // b
    a = (a % b) << 7
    quotient = (quotient << 7) + (a + (b >> 1)) // b
    return sign * quotient


@hot
def saturate(a: Real) -> Real:
    return LIMIT if a > LIMIT else -LIMIT if a < -LIMIT else a


@hot
def shrink(a: Real, bits: int) -> Real:
    """a / 2^bits, rounded down."""
    return a >> bits


@hot
def exp_minus(a: Real) -> Real:
    """exp(-a) for 0 <= a <= 64, to 4 parts in 10,000 and one last place."""
    a = mul(a, LOG2_E)
    if a >> 22 > 22:
        return ZERO
    # A least-squares cubic for 2^-x on [0, 1], with 15 fraction bits.
    x = (a >> 7) & 32767
    power = 32768 + (x * ((x * (7595 - (x * 1312 >> 15)) >> 15) - 22668) >> 15)
    return power << 7 >> (a >> 22)


@hot
def log(a: Real) -> Real:
    """The natural logarithm of a > 0, to 0.0002."""
    whole = ZERO
    while a >= 2 * ONE:
        a >>= 1
        whole += LOG_2
    while a < ONE:
        a <<= 1
        whole -= LOG_2
    # A least-squares quartic for log(1 + x) on [0, 1], with 15 fraction bits.
    x = (a - ONE) >> 7
    return whole + (x * (32676 + (x * ((x * (7310 - (x * 1882 >> 15)) >> 15) - 15393) >> 15)) >> 8)


@hot
def to_integer(a: Real, scale: int) -> int:
    """a * scale, rounded."""
    return mul(a, scale)
