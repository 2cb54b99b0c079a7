"""Acceleration from speed, against means taken directly."""

import math
import random
from fractions import Fraction

import pytest

from drivestyle.behaviour.layout import CODE_COUNTS
from drivestyle.behaviour.slope import MAX_SLOPE_TICKS, speed_slope, take_speed
from drivestyle.sensing.sampled import UNKNOWN


def slopes(speeds, period_ms=100, lag=15, behaviour=None):
    behaviour = behaviour or [0] * CODE_COUNTS
    return [
        take_speed(behaviour, speed, period_ms) or speed_slope(behaviour, lag, period_ms) for speed in speeds
    ]


@pytest.mark.parametrize("lag", [10, 15, MAX_SLOPE_TICKS], ids=["least", "default", "most"])
def test_it_is_the_rounded_difference_of_two_means(lag):
    chance = random.Random(lag)
    speeds = [chance.randrange(38_000, 40_000) for _ in range(500)]  # the running sum wraps
    for held, found in enumerate(slopes(speeds, lag=lag)[lag + 12 :], lag + 13):
        past = speeds[:held][-lag - 10 :]
        ticks = min(10, held // 2)
        rise_mm_s = Fraction(sum(past[-ticks:]) - sum(past[:ticks]), ticks) * Fraction(100, 36)
        assert found == math.floor(rise_mm_s * 10 / (len(past) - ticks) + Fraction(1, 2))


@pytest.mark.parametrize(("step", "breaks"), [(2500, False), (2501, True), (-4000, False), (-4001, True)])
def test_a_break_is_a_rise_over_25_kph_in_a_second_or_a_fall_over_40(step, breaks):
    assert (slopes([5000] * 30 + [5000 + step])[-1] == UNKNOWN) == breaks
    assert (slopes([9000] * 30 + [9000 + 2 * step], 2000)[-1] == UNKNOWN) == breaks


def test_an_unknown_speed_starts_the_history_anew():
    assert slopes([5000] * 30 + [UNKNOWN] + [5100] * 6)[30:] == [UNKNOWN] * 6 + [0]


@pytest.mark.parametrize(("period_ms", "ticks"), [(500, 10), (501, 11), (2200, 20)])
def test_a_slow_speed_needs_two_periods_or_two_seconds(period_ms, ticks):
    assert slopes([5000] * 30, period_ms).index(0) + 1 == ticks


@pytest.mark.parametrize("holds", [(5,), (10,), (20,), (100,), (3, 11, 8, 35, 10, 2, 14)], ids=str)
def test_however_long_a_logger_holds_its_readings_a_ramp_gets_no_steeper(holds):
    """At 0.5 m/s², which is 18 units a tick."""
    speeds = []
    while len(speeds) < 600:
        for hold in holds:
            speeds += [1000 + 18 * len(speeds)] * hold
    found = slopes(speeds)[200:]
    assert max(found) == 500
    assert min(found) == 500 or max(holds) > 20


def test_standing_is_no_held_reading_but_a_leap_from_it_is_not_believed():
    assert max(slopes([0] * 300 + [700] * 10 + [1400] * 10)) == pytest.approx(1944, abs=150)
    assert max(slopes([0] * 300 + [2400] * 30)) <= 2050


def test_the_running_sums_stay_within_31_bits():
    behaviour = [0] * CODE_COUNTS
    slopes([40_000] * 28_000, behaviour=behaviour)
    assert max(behaviour) < 1 << 30
