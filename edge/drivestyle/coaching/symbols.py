"""The fuel model's symbols as places in the `coach` buffer, and arithmetic that stays within 31 bits.

`model` is OF_MOTION or OF_ENGINE, and `i` and `j` number terms.
"""

from ..arithmetic.port import Ints, inline
from .layout import (
    BLOCK_SIZE,
    BLOCKS,
    CLASS_COEFFICIENTS,
    COEFFICIENTS,
    ENGINE_OFF_SCORE,
    MODEL_SIZE,
    MODELS,
    OPEN_BLOCKS,
    PRODUCTS,
    TERMS,
    X,
)

COEFFICIENT_BITS = 15
COEFFICIENT_ONE = 1 << COEFFICIENT_BITS
HYBRID_SCORE = 640


@inline
def term(i: int) -> int:
    """x[i] of this second."""
    return X + i


@inline
def block_seconds(model: int) -> int:
    return OPEN_BLOCKS + model * BLOCK_SIZE


@inline
def blocks_learnt(model: int) -> int:
    return MODELS + BLOCKS + model * MODEL_SIZE


@inline
def coefficient(model: int, i: int) -> int:
    """c[i]. With 12 fraction bits, it turns x[i] into y."""
    return MODELS + COEFFICIENTS + model * MODEL_SIZE + i


@inline
def class_coefficient(model: int, i: int) -> int:
    return CLASS_COEFFICIENTS + model * TERMS + i


@inline
def product_sum(model: int, i: int, j: int) -> int:
    """S[i, j] for j <= i: the sum of x[i] x[j] over the blocks. Row FUEL_TERM has y in the place of x[i]."""
    return MODELS + PRODUCTS + model * MODEL_SIZE + (i * (i + 1) >> 1) + j


@inline
def is_hybrid(coach: Ints) -> bool:
    return coach[ENGINE_OFF_SCORE] >= HYBRID_SCORE


@inline
def power_of(speed: int, acceleration: int) -> int:
    return speed * acceleration // 3600


def clamp(value: int, lowest: int, highest: int) -> int:
    return lowest if value < lowest else highest if value > highest else value


def times(value: int, factor: int) -> int:
    """value * factor / COEFFICIENT_ONE, rounded, for a factor from 0 to just below COEFFICIENT_ONE."""
    low = (value & COEFFICIENT_ONE - 1) * factor + COEFFICIENT_ONE // 2
    return (value >> COEFFICIENT_BITS) * factor + (low >> COEFFICIENT_BITS)


def ratio(part: int, whole: int, scale: int) -> int:
    """part / whole * scale, to 13 bits, for a scale of up to COEFFICIENT_ONE."""
    while abs(part) >= COEFFICIENT_ONE // 2:
        part >>= 1
        whole >>= 1
    return (part * scale + (whole >> 1)) // max(whole, 1)
