"""Floating point, on numpy or ulab arrays. `switch` or a build puts it in the place of `fixed`."""

import math

from .port import TYPE_CHECKING

if TYPE_CHECKING:
    from typing import Protocol

    class Floats(Protocol):
        def __getitem__(self, index: int) -> float: ...
        def __setitem__(self, index: int, value: float) -> None: ...

else:
    Floats = None

Real = float
Reals = Floats

IS_FIXED = False
ZERO = 0.0
ONE = 1.0
LIMIT = 8.0
TINY = 1e-30
LEAST_VARIANCE = 0.0225


def mul(a: Real, b: Real) -> Real:
    return a * b


def div(a: Real, b: Real) -> Real:
    return a / b


def saturate(a: Real) -> Real:
    """Floats have room to spare, but must learn the same model."""
    return LIMIT if a > LIMIT else -LIMIT if a < -LIMIT else a


def shrink(a: Real, bits: int) -> Real:
    return a / (1 << bits)


def exp_minus(a: Real) -> Real:
    return math.exp(-a)


def log(a: Real) -> Real:
    return math.log(a)


def to_integer(a: Real, scale: int) -> int:
    return math.floor(a * scale + 0.5)
