import pytest

from drivestyle import pipeline
from drivestyle.sensing import layout
from drivestyle.sensing.layout import CURRENT, FUEL, PEDAL, SPEED
from drivestyle.sensing.sampled import (
    CLEAR,
    SAMPLE_CRUISE,
    SAMPLE_FUEL,
    SAMPLE_GEAR,
    SAMPLE_PEDAL,
    SAMPLE_SLOW,
    SAMPLE_SPEED,
    SCENE_ACCELERATION,
    SCENE_CRUISE,
    SCENE_SPEED,
    SCENE_SPEED_PERIOD,
    UNKNOWN,
)
from tests.edge.bench_top import BenchTop, message, vehicle_of


def every(bench, ticks, times, **readings):
    for _ in range(times):
        bench.tick(ticks - 1, engine_speed=0) if ticks > 1 else None
        bench.tick(**readings)


def ticks_until_unknown(bench, signal):
    return next(
        tick for tick in range(1, 30_000) if bench.tick(engine_speed=0) and bench[signal + CURRENT] == UNKNOWN
    )


@pytest.mark.parametrize(("period_ticks", "stale_ticks"), [(1, 10), (2, 20), (5, 50), (70, 700)])
def test_a_signal_is_stale_after_ten_missed_periods(period_ticks, stale_ticks):
    bench = BenchTop()
    every(bench, period_ticks, 5, speed=5000)
    assert bench[SCENE_SPEED_PERIOD] == 100 * period_ticks
    assert ticks_until_unknown(bench, SPEED) == stale_ticks
    assert bench[SCENE_SPEED] == UNKNOWN
    assert not bench.problems
    bench.tick(5, engine_speed=0)
    assert bench.problems == {"stale_signals": 1}
    bench.tick(speed=5100)
    assert bench[SCENE_SPEED] == 5100
    ticks_until_unknown(bench, SPEED)
    bench.tick(5, engine_speed=0)
    assert bench.problems == {"stale_signals": 2}


def test_a_fast_signal_and_a_single_reading_last_one_second():
    bench = BenchTop()
    bench.tick(fuel=1)
    assert bench[SCENE_SPEED_PERIOD] == UNKNOWN
    assert ticks_until_unknown(bench, FUEL) == 10
    assert not bench.problems
    for _ in range(20):
        for _ in range(10):
            bench.offer(SPEED, 5000)
        bench.tick()
    assert ticks_until_unknown(bench, SPEED) == 10


def test_a_stated_period_holds_from_the_first_reading():
    dbc = message(32, "M", 1, 'B : 0|1@1+ (1,0) [0|0] ""')
    bench = BenchTop(vehicle_of(dbc, 'brake = { signal = "M.B", period_s = 2 }'))
    bench.tick(brake=1)
    assert ticks_until_unknown(bench, layout.BRAKE) == 200


def test_one_dropout_does_not_lengthen_patience_for_long_but_a_new_rate_does():
    bench = BenchTop()
    bench.tick(20, speed=5000)
    every(bench, 600, 1, speed=5000)
    assert bench[SCENE_SPEED_PERIOD] == 212
    bench.tick(40, speed=5000)
    assert bench[SCENE_SPEED_PERIOD] == 100
    every(bench, 30, 40, speed=5000)
    assert bench[SCENE_SPEED_PERIOD] == pytest.approx(3000, rel=0.02)


def test_a_better_source_takes_over_at_once_and_a_worse_one_waits():
    bench = BenchTop()
    assert bench.offer(PEDAL, 1, source=512)
    assert bench.offer(PEDAL, 2, source=256)
    assert not bench.offer(PEDAL, 3, source=257)
    bench.tick(150, speed=0)  # the better one's period is not known yet
    assert not bench.offer(PEDAL, 3, source=257)
    bench.tick(speed=0)
    assert bench.offer(PEDAL, 3, source=257)


def test_a_sample_is_the_mean_of_its_second_and_the_latest_state():
    bench = BenchTop()
    bench.tick(speed=0, fuel=0)
    for tick in range(10):
        flags = bench.tick(
            speed=100 * tick,
            fuel=-tick * tick,
            gear=tick,
            cruise=tick % 2,
            acceleration_sensor=tick,
            engine_speed=7,
        )
        assert flags == pipeline.IN_TRIP | (pipeline.ROW_READY if tick == 9 else 0)
    fields = SAMPLE_SPEED, SAMPLE_FUEL, SAMPLE_GEAR, SAMPLE_CRUISE, SAMPLE_PEDAL, SAMPLE_SLOW
    assert [bench[field] for field in fields] == [450, -28, 9, 1, UNKNOWN, 0]
    assert [bench[layout.SAMPLE_ACCELERATION], bench[layout.SAMPLE_ENGINE_SPEED]] == [5, 7]
    assert [bench[SCENE_SPEED], bench[SCENE_CRUISE], bench[SCENE_ACCELERATION]] == [900, 1, 9]


@pytest.mark.parametrize(("ticks", "slow"), [(20, 0), (22, 0), (23, 1), (70, 1)])
def test_a_slow_speed_is_held_and_marked(ticks, slow):
    bench = BenchTop()
    every(bench, ticks, 3, speed=4000)
    bench.tick(15, engine_speed=0)
    assert (bench[SAMPLE_SPEED], bench[SAMPLE_SLOW]) == (4000, slow)


def test_reversing_is_speed_too():
    bench = BenchTop()
    bench.tick(speed=-300, acceleration_sensor=-300, lane_offset=-1)
    signals = SPEED, layout.ACCELERATION_SENSOR, layout.LANE_OFFSET
    assert [bench[signal + CURRENT] for signal in signals] == [300, -300, -1]


def test_a_spike_in_speed_is_dropped_and_a_step_is_followed():
    bench = BenchTop()
    bench.tick(5, speed=5000)
    speeds = []
    for speed in (8001, 5000, 8001, 1999, 5000, 8000, 5000, 2000, 20_000, 20_300, 20_001):
        bench.tick(speed=speed)
        speeds.append(bench[SCENE_SPEED])
    assert speeds == [5000, 5000, 5000, 5000, 5000, 8000, 5000, 2000, 2000, 2000, 20_001]
    assert bench.problems == {"speed_spikes": 5}


@pytest.mark.parametrize(("ticks", "taken"), [(5, 0), (6, 1)])
def test_a_slow_speed_may_jump(ticks, taken):
    bench = BenchTop()
    every(bench, ticks, 3, speed=0)
    assert bench.offer(SPEED, 9000) == taken


def lively(bench, name, value, **others):
    """It varies just above `value`. Before that, any signal but speed has been far higher."""
    bench.second(**{name: value if name == "speed" else 3000}, **others)
    for step in range(21):
        bench.tick(**{name: value + 1 + step % 2}, **others)


def swing(bench, speeds, **readings):
    for speed in speeds:
        bench.second(speed=speed, **readings)


UP_AND_DOWN = [5000, 6000, 7000, 6000, 5000]
WATCHED = [
    "fuel",
    "pedal",
    "acceleration_sensor",
    "engine_speed",
    "lead",
    "lane_offset",
    "left_line",
    "right_line",
]


@pytest.mark.parametrize("name", WATCHED)
def test_a_signal_that_freezes_while_speed_swings_is_stuck_until_it_moves(name):
    bench, current = BenchTop(), getattr(layout, name.upper()) + CURRENT
    lively(bench, name, 1900, speed=5000)
    swing(bench, [5000, 6000, 7000, 8000, 7000, 6200], **{name: 1900})
    assert (bench[current], bench.problems) == (1900, {})
    swing(bench, [6000, 5000, 7000], **{name: 1900})
    assert (bench[current], bench.problems) == (UNKNOWN, {"stuck_signals": 1})
    swing(bench, [7000, 6000, 7000, 7000], **{name: 901})
    assert bench[current] == 901


@pytest.mark.parametrize(
    ("name", "value", "was_lively", "speeds"),
    [
        ("fuel", 0, True, UP_AND_DOWN),
        ("lead", CLEAR, True, UP_AND_DOWN),
        ("pedal", 100, True, UP_AND_DOWN),
        ("fuel", 900, False, UP_AND_DOWN),
        ("fuel", 900, True, [5000, 5149] * 20),
    ],
)
def test_what_may_well_be_constant_is_not_stuck(name, value, was_lively, speeds):
    bench = BenchTop()
    if was_lively:
        lively(bench, name, 900, speed=5000)
    swing(bench, speeds * 2, **{name: value})
    assert bench[getattr(layout, name.upper()) + CURRENT] == value


@pytest.mark.parametrize(
    ("name", "values", "stuck"),
    [
        ("engine_speed", [2000, 3000, 4000, 3000, 2000], True),
        ("engine_speed", [2000, 2149] * 20, False),
        ("engine_speed", [0, 700, 1400, 1400, 700] * 9, False),  # a hybrid under cruise control
        ("acceleration_sensor", [1000] * 6 + [-1000] * 6, True),
        ("acceleration_sensor", [1000] * 6 + [-1000] * 5, False),
        ("acceleration_sensor", [999] * 9 + [-999] * 9, False),
    ],
)
def test_the_engine_and_the_accelerometer_reveal_a_stuck_speed(name, values, stuck):
    bench = BenchTop()
    lively(bench, "speed", 5000)
    for value in values:
        bench.second(speed=5000, **{name: value})
    bench.tick(speed=5000)
    assert bench[SCENE_SPEED] == (UNKNOWN if stuck else 5000)


def pedal_bench(rest):
    dbc = message(32, "M", 1, 'P : 0|8@1+ (1,0) [0|0] "%"')
    return BenchTop(vehicle_of(dbc, f'pedal = {{ signal = "M.P", rest = {rest} }}'))


def pedals(bench, readings, speed):
    travel = []
    for pedal in readings:
        bench.second(speed=speed, pedal=pedal)
        travel.append(bench[SAMPLE_PEDAL])
    return travel


def test_the_pedal_counts_from_its_stated_rest():
    assert pedals(pedal_bench(20), [1000, 2000, 6000, 10_000], 0) == [0, 0, 5000, 10_000]


def test_the_pedals_rest_is_learnt_and_recovers_from_a_false_low():
    bench = pedal_bench('"learn"')
    assert pedals(bench, [4000, 2000, 6000, 6000, 6000], 5000) == [2000, 0, 5000, 5000, 5000]
    assert pedals(bench, [1800, 2000, 2000, 2000, 2000, 2000, 2000], 0) == [0, 243, 184, 123, 62, 0, 0]
    pipeline.clear_trip(bench.state)
    assert pedals(bench, [6000], 5000) == [5000]
    assert pedals(bench, [4000] * 30, 0)[-1] == 2000
