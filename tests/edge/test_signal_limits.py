"""Each threshold of trust in a signal, from both sides."""

import pytest

from drivestyle.sensing import layout
from drivestyle.sensing.layout import CURRENT, FUEL, PEDAL, SPEED
from drivestyle.sensing.sampled import CLEAR, SAMPLE_SPEED, SCENE_SPEED, SCENE_SPEED_PERIOD, UNKNOWN
from tests.edge.bench_top import BenchTop
from tests.edge.test_signals import lively, swing


def test_a_worse_source_waits_only_for_the_missed_periods_of_a_known_one():
    bench = BenchTop()
    bench.tick(3, pedal=1)
    bench.tick(9)
    assert not bench.offer(PEDAL, 3, source=1)
    bench.tick()
    assert bench.offer(PEDAL, 3, source=1)


def test_a_flood_of_readings_cannot_overflow_a_sum():
    bench = BenchTop()
    for speed in [5000] * 999 + [6000] + [8000] * 5:
        bench.offer(SPEED, speed)
    bench.second(lead=CLEAR)
    assert (bench[SAMPLE_SPEED], bench[layout.LEAD + layout.SUM]) == (5001, 0)


@pytest.mark.parametrize(("apart", "believed"), [(-300, 0), (-299, 1), (299, 1), (300, 0)])
def test_a_jump_is_borne_out_within_3_kph(apart, believed):
    bench = BenchTop()
    bench.tick(3, speed=0)
    assert [bench.offer(SPEED, speed) for speed in (9000, 9000 + apart)] == [0, believed]


@pytest.mark.parametrize(
    ("ticks", "period_ms", "limit_ms"), [(2621, 262_100, 1 << 21), (2622, UNKNOWN, 1000)]
)
def test_periods_stop_at_four_minutes_and_patience_at_35(ticks, period_ms, limit_ms):
    bench = BenchTop()
    bench.tick(speed=0)
    bench.state[SPEED + layout.AGE_MS] = 100 * (ticks - 1)
    bench.tick(speed=0)
    assert (bench[SCENE_SPEED_PERIOD], bench[SPEED + layout.LIMIT_MS]) == (period_ms, limit_ms)


def test_patience_is_ten_periods_up_to_its_cap():
    bench = BenchTop()
    bench.tick(speed=0)
    bench.state[SPEED + layout.AGE_MS] = 199_900
    bench.tick(speed=0)
    assert bench[SPEED + layout.LIMIT_MS] == 2_000_000


def is_fuel_stuck(bench, speeds, fuel=900):
    swing(bench, [*speeds, speeds[-1]], fuel=fuel)
    return bench[FUEL + CURRENT] == UNKNOWN


def lively_fuel():
    bench = BenchTop()
    lively(bench, "fuel", 900, speed=5000)
    return bench


@pytest.mark.parametrize(("changes", "stuck"), [(9, False), (10, True)])
def test_a_signal_is_lively_after_ten_changes(changes, stuck):
    bench = BenchTop()
    for fuel in range(changes - 1, -1, -1):
        bench.second(speed=5000, fuel=900 + 100 * fuel)
    assert is_fuel_stuck(bench, [7000, 5000]) == stuck


@pytest.mark.parametrize(
    ("speeds", "stuck"), [([7000, 5000], True), ([6999, 4000], False), ([3001, 6000], False)]
)
def test_a_change_clears_the_swing_in_both_directions(speeds, stuck):
    bench = lively_fuel()
    assert not is_fuel_stuck(bench, [6500, 5000])
    assert is_fuel_stuck(bench, [5000, *speeds], fuel=901) == stuck


def test_steps_of_150_add_up_to_a_swing():
    assert is_fuel_stuck(lively_fuel(), [5000, 5150] * 15)


def test_a_speed_that_comes_and_goes_is_no_swing():
    bench = lively_fuel()
    for _ in range(2):
        bench.tick(30, fuel=900)
        assert not is_fuel_stuck(bench, [5000])


@pytest.mark.parametrize(
    ("name", "values", "stuck"),
    [
        ("engine_speed", [1000, 1150] * 15, True),
        ("engine_speed", [999, 3000] * 2, False),
        ("acceleration_sensor", [1112] * 5 + [-1112] * 5, True),
        ("acceleration_sensor", [1111] * 5 + [-1112] * 5, False),
    ],
)
def test_a_stuck_speed_adds_no_distance(name, values, stuck):
    bench = BenchTop()
    lively(bench, "speed", 5000)
    for value in values:
        bench.second(speed=5000, **{name: value})
    before = bench.total(layout.TRIP_DISTANCE)
    bench.tick(speed=5000)
    assert (bench[SCENE_SPEED] == UNKNOWN) == (bench.total(layout.TRIP_DISTANCE) == before) == stuck


def test_known_ticks_count_while_a_reading_is_trusted():
    bench = BenchTop()
    bench.tick(3, speed=0)
    bench.tick(20)
    assert bench[SPEED + layout.KNOWN_TICKS] == 3 + 9


def test_a_pedal_just_off_its_rest_can_be_stuck():
    bench = BenchTop()
    lively(bench, "pedal", 101, speed=5000)
    swing(bench, [5000, 5000, 7000, 5000, 5000], pedal=101)
    assert bench[PEDAL + CURRENT] == UNKNOWN


def test_the_time_between_two_sources_first_readings_is_no_period():
    bench = BenchTop()
    for source, period_ms in (2, UNKNOWN), (1, UNKNOWN), (1, 300):
        assert bench.offer(SPEED, 5000, source)
        bench.tick(3)
        assert bench[SCENE_SPEED_PERIOD] == period_ms
