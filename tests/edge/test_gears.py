import numpy as np
import pytest

from drivestyle.sensing import layout
from drivestyle.sensing.gears import UNCOUNTED, _bin_of, _gear_at, gear_from_ratio
from drivestyle.sensing.sampled import SAMPLE_GEAR, SAMPLE_SPEED, SCENE_END, UNKNOWN
from drivestyle_tools.replay.recording import record
from tests.edge.bench_top import BenchTop, vehicle_of

SIX_SPEEDS = [115, 59, 37, 26, 20.3, 17]  # rpm per km/h


def gears(bench, ratio, seconds=1, rpm=2000):
    bench.state[SAMPLE_SPEED], bench.state[layout.SAMPLE_ENGINE_SPEED] = round(100 * rpm / ratio), rpm
    return [gear_from_ratio(bench.table, bench.state) for _ in range(seconds)]


def taught(ratios, seconds=20, top=""):
    bench = BenchTop(vehicle_of(top=top))
    for ratio in ratios:
        gears(bench, ratio, seconds)
    return bench


def settled(bench, ratios):
    """Below idling speed nothing is learnt, and what is no gear is neutral."""
    return [gears(bench, ratio, 3, rpm=999)[-1] for ratio in ratios]


@pytest.mark.parametrize("ratios", [SIX_SPEEDS, [140, 72, 45, 33, 25], [190, 140, 95, 70, 52, 39, 30, 23]])
def test_gears_are_numbered_from_the_shortest(ratios):
    assert settled(taught(ratios), ratios) == list(range(1, len(ratios) + 1))


@pytest.mark.parametrize(
    ("seen", "numbers"),
    [
        ([59, 37], [UNKNOWN] * 2),
        ([115, 37], [1, 3]),
        ([115, 59, 26, 20.3], [1, 2, UNKNOWN, UNKNOWN]),
        ([85], [1]),
        ([80], [UNKNOWN]),
    ],
)
def test_a_gear_is_unknown_while_an_unseen_one_may_change_its_number(seen, numbers):
    assert settled(taught(seen), seen) == numbers


def test_a_gear_takes_a_few_steady_seconds_to_learn():
    assert gears(BenchTop(), 115, 5) == [UNKNOWN] * 3 + [1, 1]
    assert gears(taught([115, 59, 37]), 26, 6) == [3, 3, UNKNOWN, UNKNOWN, 4, 4]
    bench = BenchTop()
    for ratio in [37, 26] * 20:
        assert gears(bench, ratio) == [UNKNOWN]
    assert gears(bench, 37, 20, rpm=999) == [0] * 20


def test_a_gear_is_recognised_near_its_ratio():
    bench = taught(SIX_SPEEDS)
    assert settled(bench, [115 * 1.13, 115 / 1.13, 26 * 1.04, 26 / 1.04]) == [1, 1, 4, 4]
    assert settled(bench, [115 * 1.2, 115 / 1.2, 26 * 1.12, 26 / 1.12, 5, 9]) == [0] * 6


def test_a_shift_keeps_the_gear_for_two_seconds_and_standing_is_neutral():
    bench = taught(SIX_SPEEDS)
    for _ in range(2):
        assert [gears(bench, ratio)[0] for ratio in (37, 31, 46, 31, 46)] == [3, 3, 3, UNKNOWN, UNKNOWN]
    assert gears(bench, 37) + gears(bench, 401) + gears(bench, 400) == [3, 0, UNKNOWN]
    bench.state[layout.SAMPLE_ENGINE_SPEED] = UNKNOWN
    assert gear_from_ratio(bench.table, bench.state) == UNKNOWN


def test_no_gear_is_above_the_vehicles_top_one():
    assert settled(taught(SIX_SPEEDS, top="gears = 5"), SIX_SPEEDS[-2:]) == [5, 0]


def test_rare_slips_are_no_gear_and_old_seconds_fade():
    bench = taught([115], 6)
    gears(bench, 59, 4097)
    assert sorted(bench.state[layout.LEARNT_RATIOS :])[-3:] == [0, 2, 2048]
    gears(bench, 115, 2)
    assert settled(bench, [115]) == [0]
    gears(bench, 115, 1)
    assert settled(bench, [115]) == [1]


@pytest.mark.parametrize(
    ("top", "first", "gear"), [("", {}, 1), ("learn_gears = false", {}, UNKNOWN), ("", {"gear": 1}, UNKNOWN)]
)
def test_gears_are_learnt_only_for_a_vehicle_that_reports_none(top, first, gear):
    bench = BenchTop(vehicle_of(top=top))
    bench.tick(**first)
    bench.tick(100, speed=1700, engine_speed=2000)
    assert bench[SAMPLE_GEAR] == gear


def test_the_real_seat_shows_six_gears(shared):
    (trip,) = record(shared / "tables" / "kit" / "2017-07-05_Seat_Leon_RT_S_Stau.csv.gz")
    speed, gear = (trip.samples[:, field - SCENE_END] for field in (SAMPLE_SPEED, SAMPLE_GEAR))
    assert np.mean(gear[speed > 500] > 0) > 0.8
    medians = [np.median(speed[gear == each]) for each in range(1, 7)]
    assert medians == sorted(medians)


def ratio_of(ratio_bin):
    """In rpm per km/h, at the middle of the bin."""
    return 10 * (1069 / 1024) ** (ratio_bin - 0.5)


def recognised(seconds_by_bin):
    """For each gear, the first and the last bin that count as it."""
    bench, found = BenchTop(), {}
    for index, seconds in seconds_by_bin.items():
        bench.state[layout.LEARNT_RATIOS + index] = seconds
    for index in range(layout.RATIO_BINS):
        if (gear := _gear_at(bench.state, index)) != UNKNOWN:
            found[gear] = found.get(gear, [index])[0], index
    return found


@pytest.mark.parametrize(
    ("seconds_by_bin", "expected"),
    [
        ({60: 3, 61: 2}, {1: (57, 63)}),
        ({60: 3, 59: 2}, {1: (57, 63)}),
        ({60: 2, 61: 1}, {}),
        ({60: 5, 61: 5}, {1: (58, 64)}),
        ({90: 4, 4: 4}, {1: (87, 93)}),
        ({91: 4, 5: 4}, {UNCOUNTED: (4, 6)}),
        ({36: 3}, {UNCOUNTED: (33, 39)}),
        ({35: 3}, {}),
        ({35: 4}, {UNCOUNTED: (34, 36)}),
        ({60: 4, 54: 4}, {1: (51, 63)}),
        ({60: 4, 53: 4}, {1: (57, 63), 2: (50, 56)}),
        ({60: 4, 44: 4}, {1: (57, 63), 2: (41, 47)}),
        ({60: 4, 43: 4}, {1: (57, 63), UNCOUNTED: (40, 46)}),
        ({60: 4, 42: 4}, {1: (57, 63), 3: (39, 45)}),
        ({60: 4, 32: 4}, {1: (57, 63), UNCOUNTED: (31, 33)}),
        (
            {60: 4, 46: 4, 34: 4, 24: 4, 16: 4},
            {1: (57, 63), 2: (43, 49), 3: (33, 35), 4: (23, 25), 5: (15, 17)},
        ),
        ({60: 4, 46: 4, 33: 4, 28: 4}, {1: (57, 63), 2: (43, 49), UNCOUNTED: (27, 34)}),
        ({60: 4, 34: 4, 23: 4}, {1: (57, 63), 3: (33, 35), UNCOUNTED: (22, 24)}),
        ({60: 4, 34: 4, 26: 4, 17: 4}, {1: (57, 63), 3: (33, 35), 4: (25, 27), UNCOUNTED: (16, 18)}),
        ({60: 960, 33: 10}, {1: (57, 63), 3: (32, 34)}),
        ({60: 1008, 33: 10}, {1: (57, 63)}),
    ],
)
def test_a_gear_is_a_peak_of_the_smoothed_histogram(seconds_by_bin, expected):
    assert recognised(seconds_by_bin) == expected


@pytest.mark.parametrize(("rpm", "speed", "index"), [(1000, 10_000, 0), (1002, 10_000, 1), (20_000, 500, 95)])
def test_the_bins_start_at_10_rpm_per_kph_and_the_last_takes_all_beyond(rpm, speed, index):
    assert _bin_of(rpm, speed) == index


@pytest.mark.parametrize(("first", "second", "learnt"), [(20, 21, 1), (20, 22, 0), (50, 48, 1), (50, 47, 0)])
def test_a_second_is_steady_if_its_ratio_is_near_the_last(first, second, learnt):
    bench = BenchTop()
    for index in (first, second):
        gears(bench, ratio_of(index), rpm=1000)
    assert sum(bench.state[layout.LEARNT_RATIOS :]) == learnt


def test_the_first_second_after_a_stop_is_not_steady():
    bench = BenchTop()
    assert [gears(bench, ratio, rpm=1000)[0] for ratio in (100, 500, 100)] == [UNKNOWN, 0, UNKNOWN]
    assert not any(bench.state[layout.LEARNT_RATIOS :])


def test_a_shift_out_of_first_keeps_the_gear_too():
    bench = taught(SIX_SPEEDS)
    assert gears(bench, 115) + gears(bench, 82) == [1, 1]


@pytest.mark.parametrize(
    ("speed_ticks", "engine_ticks", "gear"), [(22, 1, 2), (1, 22, 2), (23, 1, UNKNOWN), (1, 23, UNKNOWN)]
)
def test_a_ratio_needs_both_readings_every_2200_ms(speed_ticks, engine_ticks, gear):
    bench = taught([115, 59])
    for tick in range(61):
        for signal, value, ticks in (
            (layout.SPEED, 3400, speed_ticks),
            (layout.ENGINE_SPEED, 2000, engine_ticks),
        ):
            if tick % ticks == 0:
                bench.offer(signal, value)
        bench.tick()
    assert bench[SAMPLE_GEAR] == gear


def test_a_single_pair_of_readings_gives_no_gear():
    bench = taught([115, 59])
    bench.second(speed=3400, engine_speed=2000)
    assert bench[SAMPLE_GEAR] == UNKNOWN
