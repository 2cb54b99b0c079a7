"""IEEE-float signals, beside what Python's own floats say."""

import math
import random
import struct

import pytest

from drivestyle.sensing import layout
from tests.edge.bench_top import BenchTop, message, vehicle_of
from tests.edge.watch import watched_core

LAYOUTS = {"<f": "0|32@1-", ">f": "7|32@0-", "<d": "0|64@1-", ">d": "7|64@0-"}


@pytest.fixture(scope="module")
def core():
    return watched_core("drivestyle_tools.replay.drive_kernel", keep=["on_frame", "sense", "clear_trip"])


def bench_for(code, facts, binding, core=None):
    dbc = message(32, "M", 8, f"F : {LAYOUTS[code]} {facts}") + f"SIG_VALTYPE_ 32 F : {1 + ('d' in code)};\n"
    return BenchTop(vehicle_of(dbc, binding), core)


def read(bench, code, signal, number):
    bench.frame(32, struct.pack(code, number).ljust(8))
    value = bench.latest(signal)
    bench.tick()
    return value


@pytest.mark.parametrize("code", LAYOUTS)
@pytest.mark.parametrize(("factor", "offset"), [(1, 0), (-0.001, 3), (250, 0)])
def test_a_float_is_read_within_31_bits(core, code, factor, offset):
    bench, chance = (
        bench_for(code, f'({factor},{offset}) [0|0] "m/s^2"', 'acceleration = "M.F"', core),
        random.Random(1),
    )
    for _ in range(100):
        number = (chance.uniform(-19.9, 19.9) * 10 ** -chance.choice([0, 0, 3, 20]) - offset) / factor
        expected = 1000 * (number * factor + offset)
        assert read(bench, code, layout.ACCELERATION_SENSOR, number) == pytest.approx(expected, abs=0.6)
    for _ in range(300):
        bench.frame(32, chance.randbytes(8))
        assert abs(bench[layout.ACCELERATION_SENSOR + layout.VALUE]) <= 20_000


@pytest.mark.parametrize("code", LAYOUTS)
def test_floats_that_are_no_reading_are_counted(code):
    bench = bench_for(code, '(1,0) [0|0] "%"', 'pedal = { signal = "M.F", not_available = 99 }')
    numbers = [0.0, -0.0, 100.0, math.nan, -math.inf, 99.0, 100.1, -0.1, 1e38]
    assert [read(bench, code, layout.PEDAL, each) for each in numbers] == [0, 0, 10_000] + [None] * 6
    assert bench.problems == {"not_available": 3, "out_of_range": 3}


def test_a_gear_and_a_counter_may_be_floats():
    bench = bench_for("<f", '(1,0) [0|0] ""', 'gear = "M.F"')
    assert [read(bench, "<f", layout.GEAR, each) for each in (-1, 0, 4, 77)] == [-1, 0, 4, None]
    bench = bench_for("<f", '(1,0) [0|0] "L"', 'fuel = { signal = "M.F", kind = "counter" }')
    for step in range(101):
        read(bench, "<f", layout.FUEL, 1023.9 + step / 500)
    assert bench.total(layout.TRIP_FUEL) == pytest.approx(200, abs=0.5)
