"""Where a signal's bits lie and how they are scaled, against exact arithmetic."""

import random
from fractions import Fraction

import pytest

from drivestyle import layout
from tests.edge.bench_top import BenchTop, message, vehicle_of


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
