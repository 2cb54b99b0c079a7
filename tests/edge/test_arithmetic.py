"""Each fixed-point function against its floating-point twin."""

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from drivestyle.arithmetic import fixed, floating
from drivestyle.arithmetic.fixed import ONE


def reals(low, high):
    return st.integers(round(low * ONE), round(high * ONE))


def test_constants_are_twins():
    for name in ("ZERO", "ONE", "LIMIT", "LEAST_VARIANCE"):
        assert getattr(fixed, name) == round(getattr(floating, name) * ONE)
    assert fixed.TINY == 1 and 0 < floating.TINY < 1e-20


@given(reals(-128, 128), reals(-2, 2))
def test_mul_is_right_to_the_last_place_or_so(a, b):
    assert fixed.mul(a, b) == fixed.mul(b, a) == pytest.approx(floating.mul(a / ONE, b), abs=1.25)
    assert fixed.mul(a, ONE) == a and fixed.mul(a, 0) == 0


def test_mul_rounds_without_bias():
    pairs = np.random.default_rng(0).integers(-ONE, ONE, (5000, 2)).tolist()
    assert abs(sum(fixed.mul(a, b) - a * b / ONE for a, b in pairs)) < 0.02 * len(pairs)


@given(st.integers(1 - (1 << 30), (1 << 30) - 1), st.integers(1, (1 << 30) - 1))
@example(128, 1)
@example(-127, 1)
@example(ONE, 3 * ONE)
def test_div_rounds_and_saturates(a, b):
    exact = min(max(floating.div(a, b), -128), 128) * ONE
    # A divisor beyond 22 bits loses its lowest ones, as does the dividend.
    assert fixed.div(a, b) == pytest.approx(exact, abs=0.5 if b < ONE else 2.5 + 2 * abs(exact) / ONE)


@given(reals(-255, 255))
@example(8 * ONE + 1)
@example(-8 * ONE - 1)
def test_saturate_and_shrink(a):
    assert fixed.saturate(a) == floating.saturate(a / ONE) * ONE == sorted([-8 * ONE, a, 8 * ONE])[1]
    assert 0 <= floating.shrink(a, 6) - fixed.shrink(a, 6) < 1


def test_exp_minus():
    assert fixed.exp_minus(0) == ONE
    for a in range(0, 64 * ONE + 1, 10007):
        exact = floating.exp_minus(a / ONE) * ONE
        assert abs(fixed.exp_minus(a) - exact) <= 4e-4 * exact + 1


def test_log():
    assert fixed.log(ONE) == 0
    for a in [*range(1, 2000), *range(2000, 255 * ONE, 40009)]:
        assert abs(fixed.log(a) / ONE - floating.log(a / ONE)) <= 2e-4


@given(reals(-8, 8), st.integers(1, 2_000_000))
def test_to_integer(a, scale):
    assert abs(fixed.to_integer(a, scale) - a * scale / ONE) <= 1.25
    assert abs(floating.to_integer(a / ONE, scale) - a * scale / ONE) <= 0.5
