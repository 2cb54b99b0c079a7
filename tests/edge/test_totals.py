import pytest

from drivestyle import pipeline
from drivestyle.sensing import layout
from drivestyle.sensing.layout import CURRENT, FUEL, TRIP_DISTANCE, TRIP_FUEL, TRIP_IDLE_FUEL, TRIP_IDLE_TICKS
from drivestyle.sensing.sampled import UNKNOWN
from drivestyle_tools.vehicles.vehicle import load_vehicle
from tests.edge.bench_top import BenchTop, message, vehicle_of


def test_totals_follow_the_trapezoid_rule_at_any_rate():
    bench = BenchTop()
    for speed, fuel in [(0, 0), (3600, 72_000), (7200, -144_000)]:
        bench.tick(speed=speed, fuel=fuel)
        bench.tick(99)
    assert bench.total(TRIP_DISTANCE) == 5 + 15  # in 10 m
    assert bench.total(TRIP_FUEL) == 100 - 100
    assert bench[layout.TRIP_FUEL_TICKS] == bench[layout.TRIP_TICKS] == 200


@pytest.mark.parametrize(("gap_ticks", "metres"), [(11, 10 + 11), (100, 10 + 100), (101, 10)])
def test_a_gap_of_up_to_ten_seconds_is_bridged(gap_ticks, metres):
    bench = BenchTop()
    bench.tick(11, speed=3600)
    bench.tick(gap_ticks - 1)
    bench.tick(speed=3600)
    assert bench.total(TRIP_DISTANCE) == pytest.approx(metres / 10)
    assert bench[layout.TRIP_DISTANCE_TICKS] == metres


@pytest.mark.parametrize(
    ("readings", "idles"),
    [
        ({"speed": 0, "fuel": 3600}, True),
        ({"speed": 99, "fuel": 3600, "power_take_off": 0}, True),
        ({"speed": 0, "fuel": 0, "engine_speed": 200}, True),
        ({"speed": 100, "fuel": 3600}, False),
        ({"speed": 0, "fuel": 3600, "power_take_off": 1}, False),
        ({"speed": 0, "fuel": 0, "engine_speed": 199}, False),
        ({"speed": 0, "fuel": 300, "engine_speed": 0}, False),  # a hybrid's air-flow meter
        ({"speed": 0, "fuel": 300}, True),
        ({"fuel": 3600}, False),
    ],
)
def test_idling_is_standing_with_the_engine_running_for_nothing(readings, idles):
    bench = BenchTop()
    bench.tick(21, **readings)
    assert bench[TRIP_IDLE_TICKS] == 20 * idles
    assert bench.total(TRIP_IDLE_FUEL) == idles * readings["fuel"] / 1800


def test_a_trip_runs_from_its_first_frame_to_its_last_and_ends_after_three_quiet_minutes():
    bench = BenchTop()
    assert bench.tick(7) == 0
    assert bench.tick(3, speed=100) == pipeline.IN_TRIP
    assert bench.tick(speed=100) == pipeline.IN_TRIP | pipeline.ROW_READY
    assert not bench.tick(1799) & pipeline.TRIP_OVER
    bench.tick(speed=100)
    assert not bench.tick(1799) & pipeline.TRIP_OVER
    assert bench.tick() & pipeline.TRIP_OVER
    assert bench[layout.TRIP_TICKS] == 1803
    assert bench.problems == {"stale_signals": 1}
    pipeline.clear_trip(bench.state)
    assert bench.state[: layout.PHASE] == BenchTop().state[: layout.PHASE]
    assert bench.state[layout.TRIP : layout.TRIP_END] == [0] * (layout.TRIP_END - layout.TRIP)
    assert bench.tick() == 0


def test_a_trip_ends_after_a_thousand_hours_with_its_totals_in_31_bits():
    bench = BenchTop()
    bench.tick(speed=0)
    bench.state[layout.ELAPSED_TICKS] = 36_000_000 - 2
    assert not bench.tick(speed=0) & pipeline.TRIP_OVER
    assert bench.tick(speed=0) & pipeline.TRIP_OVER
    assert layout.MAX_FUEL * layout.MAX_TRIP_TICKS // layout.PARTS < 1 << 30


def meter(kind, bits=16, more=""):
    dbc = message(32, "M", 4, f'F : 0|{bits}@1+ (0.1,0) [0|0] "ml"')
    return BenchTop(vehicle_of(dbc, f'fuel = {{ signal = "M.F", kind = "{kind}"{more} }}'))


def rates(bench, raws, ticks=5):
    found = []
    for raw in raws:
        bench.number(32, raw, 4)
        bench.tick(ticks, speed=0)
        found.append(bench[FUEL + CURRENT])
    return found


def test_amounts_give_a_rate_by_the_time_between_their_frames():
    bench = meter("amount")
    assert rates(bench, [999, 10, 20]) == [UNKNOWN, 7200, 14_400]
    bench.number(32, 10, 4, late_ms=80)
    bench.number(32, 1, 4, late_ms=100)
    bench.tick()
    assert bench[FUEL + CURRENT] == 7200  # 1.1 ml in 550 ms
    bench.number(32, 3, 4, late_ms=49)  # too soon to tell a rate
    bench.tick()
    assert bench[FUEL + CURRENT] == 7200
    bench.tick()
    bench.number(32, 4, 4, late_ms=70)
    bench.tick()
    assert bench[FUEL + CURRENT] == 9333  # 0.7 ml in 270 ms
    assert bench.total(TRIP_FUEL) == pytest.approx(4.8)


@pytest.mark.parametrize(
    ("bits", "more", "wraps_at"),
    [(8, "", 256), (16, "", 1 << 16), (32, "", 1 << 32), (16, ", wraps_at = 1000", 1000)],
)
def test_a_counter_wraps(bits, more, wraps_at):
    bench = meter("counter", bits, more)
    assert rates(bench, [wraps_at - 15, wraps_at - 5, 15, 15]) == [UNKNOWN, 7200, 14_400, 0]
    assert bench.total(TRIP_FUEL) == 3


@pytest.mark.parametrize("bits", [16, 32])
def test_a_counter_that_restarts_or_skips_a_long_gap_invents_no_fuel(bits):
    bench = meter("counter", bits)
    rates(bench, [5000, 5010, 5020, 0, 10])
    before = bench.total(TRIP_FUEL)
    assert 3 <= before <= 4 and bench.problems == {"out_of_range": 1}
    bench.tick(100, speed=0)
    assert rates(bench, [500, 510]) == [UNKNOWN, 7200]
    assert bench.total(TRIP_FUEL) == before + 1


def test_of_two_counters_the_first_heard_is_followed():
    dbc = "".join(message(can_id, f"M{can_id}", 4, 'F : 0|16@1+ (0.1,0) [0|0] "ml"') for can_id in (32, 33))
    sources = ", ".join(f'{{ signal = "M{can_id}.F", kind = "counter" }}' for can_id in (32, 33))
    bench = BenchTop(vehicle_of(dbc, f"fuel = [{sources}]"))
    for step in range(4):
        bench.number(32, 10 * step, 4)
        bench.number(33, 700 + 12 * step, 4)
        bench.tick(5)
    assert bench.total(TRIP_FUEL) == 3


def air_flow(vehicle, *replies):
    bench = BenchTop(vehicle)
    for _ in range(2):
        for reply in (*replies, "0441100447"):  # 10.95 g/s
            bench.frame(0x7E8, bytes.fromhex(reply))
        bench.tick()
    return None if bench[FUEL + CURRENT] == UNKNOWN else bench[FUEL + CURRENT], bench[
        layout.TRIP_ESTIMATED_TICKS
    ]


def test_air_flow_gives_fuel_only_for_petrol_and_only_as_a_last_resort(tmp_path):
    obd2, spark, compression = load_vehicle("obd2"), "06410100070000", "064101000F0000"
    assert air_flow(obd2, "03415101") == air_flow(obd2, spark) == (3600, 1)
    for replies in ([], ["03415104"], [compression], ["03415105", spark]):
        assert air_flow(obd2, *replies) == (None, 0)
    assert air_flow(obd2, spark, "04415E0064") == (5000, 0)
    for fuel_type, expected in [("petrol", (3600, 1)), ("diesel", (None, 0))]:
        (tmp_path / "v.toml").write_text(f'base = "obd2"\nfuel_type = "{fuel_type}"')
        assert (
            air_flow(load_vehicle(tmp_path / "v.toml"), spark if fuel_type == "diesel" else "0000")
            == expected
        )


def test_battery_power_is_voltage_times_current_of_either_sign():
    dbc = message(32, "M", 4, 'V : 0|16@1+ (0.1,0) [0|0] "V"', 'I : 16|16@1- (0.1,0) [0|0] "A"')
    bench = BenchTop(vehicle_of(dbc, 'battery_voltage = "M.V"\nbattery_current = "M.I"'))
    watts = []
    for volts, amperes in [
        (400, 50),
        (400, 50),
        (380, -20),
        (1000, 1000),
        (1000, -1000),
        (1000, 1001),
        (1000, -1001),
    ]:
        bench.number(32, 10 * volts + (10 * amperes << 16), 4)
        bench.tick()
        watts.append(None if bench[FUEL + layout.AGE_MS] else bench[FUEL + CURRENT])
    assert watts == [20_000, 20_000, -7600, 1_000_000, -1_000_000, None, None]
    assert bench.problems == {"out_of_range": 2}


def test_of_two_amounts_the_first_heard_is_followed():
    dbc = "".join(message(can_id, f"M{can_id}", 4, 'F : 0|16@1+ (0.1,0) [0|0] "ml"') for can_id in (32, 33))
    sources = ", ".join(f'{{ signal = "M{can_id}.F", kind = "amount" }}' for can_id in (32, 33))
    bench = BenchTop(vehicle_of(dbc, f"fuel = [{sources}]"))
    for _ in range(4):
        bench.number(32, 10, 4)
        bench.number(33, 12, 4)
        bench.tick(5)
    assert bench.total(TRIP_FUEL) == 3


@pytest.mark.parametrize(("late_ms", "rate"), [(49, UNKNOWN), (50, 7200), (61, 5902), (73, 4932)])
def test_a_rate_needs_50_ms_and_is_rounded(late_ms, rate):
    bench = meter("amount")
    bench.number(32, 1, 4, late_ms=0)
    bench.number(32, 1, 4, late_ms=late_ms)
    bench.tick()
    assert bench[FUEL + CURRENT] == rate


@pytest.mark.parametrize(("quiet_ticks", "next_rate"), [(10, 3600), (11, UNKNOWN)])
def test_a_meter_that_fell_silent_starts_anew(quiet_ticks, next_rate):
    bench = meter("amount")
    for ticks in (1, 1, quiet_ticks):
        bench.number(32, 1, 4, late_ms=0)
        bench.tick(ticks)
    bench.number(32, 1, 4, late_ms=0)
    bench.tick()
    assert bench[FUEL + CURRENT] == next_rate


def test_an_amount_left_over_from_before_a_silence_is_dropped():
    bench = meter("amount")
    rates(bench, [1, 1, 1], ticks=1)
    bench.number(32, 1, 4, late_ms=100)
    bench.tick()
    bench.number(32, 7, 4, late_ms=0)  # too soon to tell a rate
    bench.tick(20)
    assert rates(bench, [1, 2], ticks=1) == [UNKNOWN, 7200]


def test_without_a_meter_no_time_runs_up_towards_an_overflow():
    bench = BenchTop()
    bench.tick(5, speed=0)
    assert bench[layout.METER_AGE_MS] == 0


@pytest.mark.parametrize(("speed", "watts", "counted"), [(0, -1, False), (0, 1, True), (100, -1, True)])
def test_power_that_comes_in_counts_only_on_the_move(speed, watts, counted):
    bench = BenchTop()
    bench.tick(11, speed=speed, fuel=watts)
    assert bench.total(TRIP_FUEL) == pytest.approx(counted * watts / 3600)


def test_the_least_fuel_means_a_running_engine():
    bench = BenchTop()
    bench.tick(3, speed=0, fuel=0)
    bench.tick(3, speed=0, fuel=1)
    assert bench[TRIP_IDLE_TICKS] == 3
