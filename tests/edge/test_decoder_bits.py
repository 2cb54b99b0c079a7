"""Where a signal's bits lie and how they are scaled, against exact arithmetic."""

import random
from fractions import Fraction

import pytest

from drivestyle.pipeline import clear_trip
from drivestyle.sensing import layout
from tests.edge.bench_top import SPEED_ID, BenchTop, message, vehicle_of
from tests.edge.watch import watched_core


@pytest.mark.parametrize(
    ("first", "bits", "order", "signed", "factor"),
    [
        (3, 16, "little", False, "7.3141"),
        (493, 15, "little", True, "-31.777"),
        (270, 22, "little", False, "0.2371"),
        (5, 22, "big", True, "0.4567"),
        (301, 20, "big", False, "-0.9113"),
        (40, 24, "little", True, "0.1013"),
        (477, 32, "big", True, "0.00041"),
        (17, 32, "little", False, "0.00023"),
    ],
)
def test_a_signal_anywhere_in_64_bytes_is_rounded_to_the_nearest_unit(first, bits, order, signed, factor):
    start = first if order == "little" else first ^ 7
    line = f'P : {start}|{bits}@{int(order == "little")}{"+-"[signed]} ({factor},12.3) [0|0] "W"'
    bench = BenchTop(vehicle_of(message(32, "M", 64, line), 'power = "M.P"'))
    chance, shift = random.Random(first), first if order == "little" else 512 - first - bits
    dropped_watts = abs(Fraction(factor)) * (1 << bits - 22) if bits > 22 else 0
    for raw in [0, (1 << bits) - 1, 1 << bits - 1, *(chance.getrandbits(bits) for _ in range(300))]:
        others = chance.getrandbits(512) & ~((1 << bits) - 1 << shift)
        bench.frame(32, (others | raw << shift).to_bytes(64, order))
        watts = (raw - (signed and raw >> bits - 1 << bits)) * Fraction(factor) + Fraction("12.3")
        # The factor has 22 fraction bits.
        slack = 0.501 + dropped_watts + (1 << min(bits, 22)) / (1 << 23)
        assert abs(bench.latest(layout.FUEL) - watts) <= slack


def test_a_whole_factor_with_a_fractional_offset_rounds_to_the_nearest():
    bench = BenchTop(vehicle_of(message(32, "M", 1, 'P : 0|8@1+ (2,12.7) [0|0] "W"'), 'power = "M.P"'))
    bench.number(32, 10, 1)
    assert bench.latest(layout.FUEL) == 33


@pytest.mark.parametrize(
    ("raw", "watts"),
    [(2_085_953, 1_000_000), (2_085_955, None), (-2_106_918, -1_000_000), (-1 << 31, None), (1 << 30, None)],
)
def test_a_range_that_fills_22_bits_is_read_to_both_ends_and_no_further(raw, watts):
    vehicle = vehicle_of(message(32, "M", 4, 'P : 0|32@1- (0.477,5000) [0|0] "W"'), 'power = "M.P"')
    bench = BenchTop(vehicle, watched_core("drivestyle.sensing.decoder") | {"clear_trip": clear_trip})
    bench.number(32, raw, 4)
    assert bench.latest(layout.FUEL) == watts


def lead_bench():
    dbc = message(32, "M", 2, 'D : 0|8@1+ (1,0) [0|0] "m"', 'SEEN : 8|1@1+ (1,0) [0|0] ""')
    return BenchTop(vehicle_of(dbc, 'lead_distance = { signal = "M.D", valid = "SEEN" }'))


def test_a_frame_that_ends_before_its_validity_flag_is_short():
    lines = (
        'PAGE M : 0|1@1+ (1,0) [0|0] ""',
        'S m0 : 1|7@1+ (1,0) [0|0] "km/h"',
        'OK m0 : 8|1@1+ (1,0) [0|0] ""',
    )
    bench = BenchTop(vehicle_of(message(32, "M", 2, *lines), 'speed = { signal = "M.S", valid = "OK" }'))
    bench.frame(32, b"\x28")
    assert (bench.latest(layout.SPEED), bench.problems) == (None, {"short_frames": 1})


@pytest.mark.parametrize("seen", [0, 1])
def test_a_sound_frame_changes_only_its_own_signal(seen):
    bench = lead_bench()
    before = list(bench.state)
    bench.frame(32, bytes([40, seen]))
    changed = {field for field, old in enumerate(before) if bench[field] != old}
    assert changed - {*range(layout.LEAD, layout.LEAD + layout.RECORD_SIZE)} == {layout.BUS_HEARD}


def test_a_silence_among_other_frames_is_counted_once():
    bench = lead_bench()
    for tick in range(30):
        bench.frame(*((32, b"\x28\x01") if tick < 5 else (SPEED_ID, b"\0\0")))
        bench.tick()
    assert bench.problems == {"stale_signals": 1}
