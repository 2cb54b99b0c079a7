"""Acceleration from speed, against means taken directly."""

import math
import random
from fractions import Fraction

import pytest

from drivestyle.behaviour.layout import CODE_COUNTS, SLOPE_TICKS
from drivestyle.behaviour.slope import MAX_SLOPE_TICKS, speed_slope
from drivestyle.sensing.sampled import UNKNOWN


def slopes(speeds, period_ms=100, lag=15):
    scoring = [0] * CODE_COUNTS
    scoring[SLOPE_TICKS] = lag
    return [speed_slope(scoring, speed, period_ms) for speed in speeds]


@pytest.mark.parametrize("lag", [10, 15, MAX_SLOPE_TICKS], ids=["least", "default", "most"])
def test_it_is_the_rounded_difference_of_two_means(lag):
    chance = random.Random(lag)
    speeds = [chance.randrange(38_000, 40_000) for _ in range(500)]  # the running sum wraps
    for held, found in enumerate(slopes(speeds, lag=lag)[5:], 6):
        past = speeds[:held][-lag - 10 :]
        ticks = min(10, held // 2)
        rise_mm_s = Fraction(sum(past[-ticks:]) - sum(past[:ticks]), ticks) * Fraction(100, 36)
        assert found == math.floor(rise_mm_s * 10 / (len(past) - ticks) + Fraction(1, 2))


@pytest.mark.parametrize(("step", "breaks"), [(2500, False), (2501, True), (-4000, False), (-4001, True)])
def test_a_break_is_a_rise_over_25_kph_or_a_fall_over_40(step, breaks):
    assert (slopes([5000] * 30 + [5000 + step])[-1] == UNKNOWN) == breaks


def test_an_unknown_speed_starts_the_history_anew():
    assert slopes([5000] * 30 + [UNKNOWN] + [5100] * 6)[30:] == [UNKNOWN] * 6 + [0]


@pytest.mark.parametrize(("period_ms", "ticks"), [(500, 10), (501, 11), (2200, 25)])
def test_a_slow_speed_needs_two_periods_or_the_whole_span(period_ms, ticks):
    assert slopes([5000] * 30, period_ms).index(0) + 1 == ticks


def test_the_running_sums_stay_within_31_bits():
    scoring = [0] * CODE_COUNTS
    scoring[SLOPE_TICKS] = 15
    for _ in range(28_000):
        speed_slope(scoring, 40_000, 100)
    assert max(scoring) < 1 << 30
