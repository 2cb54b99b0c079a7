"""No intermediate of decoding and sampling leaves 31 bits, on the widest signals and the wildest frames."""

import random

import pytest

from drivestyle.sensing import layout, sampled
from drivestyle.sensing.sampled import CLEAR, UNKNOWN
from tests.edge.bench_top import BenchTop, message, vehicle_of
from tests.edge.watch import watched_core

UNITS = {
    "speed": ("km/h", 400),
    "pedal": ("%", 100),
    "engine_speed": ("rpm", 20_000),
    "acceleration": ("m/s^2", 20),
    "lane_offset": ("m", 10),
    "left_line": ("m", 10),
    "right_line": ("m", 10),
    "lead_distance": ("m", 500),
}
SUPPLIES = [
    {"fuel": ("L/h", 600)},
    {"power": ("kW", 1000)},
    {"battery_voltage": ("V", 1500), "battery_current": ("A", 3000)},
    {"fuel": ("L", 7.45, ', kind = "amount"')},
    {"power": ("kWh", 7.45, ', kind = "amount"')},
    {"fuel": ("L", 7.45, ', kind = "counter"')},
]
RADARS = [{"ahead": ("m", 700), "left": ("m", 500)}, {"range": ("m", 700), "angle": ("rad", 1.571)}]
PROMISED = {
    sampled.SCENE_SPEED: (0, 40_000),
    sampled.SCENE_ACCELERATION: (-20_000, 20_000),
    sampled.SCENE_LANE_OFFSET: (-10_000, 10_000),
    sampled.SCENE_LANE_WIDTH: (1500, 10_000),
    sampled.SCENE_LEAD: (0, 500_000),
    sampled.SAMPLE_FUEL: (-1_000_000, 1_000_000),
    sampled.SAMPLE_SPEED: (0, 40_000),
    sampled.SAMPLE_PEDAL: (0, 10_000),
    sampled.SAMPLE_GEAR: (-1, 18),
}


@pytest.fixture(scope="module")
def core():
    return watched_core("drivestyle_tools.replay.drive_kernel", keep=["on_frame", "sense", "clear_trip"])


@pytest.mark.parametrize("seed", range(24))
def test_extreme_signals_and_timing(core, seed):
    chance = random.Random(seed)
    dbc, profile, widths = "", "", []
    quantities = UNITS | SUPPLIES[seed % 6] | RADARS[seed // 6 % 2]
    for can_id, (name, (unit, highest, *more)) in enumerate(quantities.items(), 32):
        bits, sign = chance.choice([8, 16, 22, 32]), chance.choice("+-")
        bits = max(bits, 16) if "counter" in str(more) else bits  # a coarser one is refused
        factor = highest * chance.choice([1, 1, 3]) / ((1 << bits - 1) - 1)
        dbc += message(can_id, f"M{can_id}", 4, f'S : 0|{bits}@1{sign} ({factor!r},0) [0|0] "{unit}"')
        profile += "[radar]\n" * (name in ("ahead", "range"))
        profile += f'{name} = {{ signal = "M{can_id}.S"{"".join(more)} }}\n'
        widths.append(bits)
    bench = BenchTop(vehicle_of(dbc, profile), core)
    for _ in range(30):
        for can_id, bits in enumerate(widths, 32):
            raw = chance.choice([(1 << bits - 1) - 1, 1 << bits - 1, 0, 1, chance.getrandbits(bits)])
            for _ in range(chance.choice([0, 1, 1, 2, 1100 if chance.random() < 0.05 else 1])):
                bench.number(can_id, raw, 4, late_ms=chance.choice([0, 100]))
        bench.tick(chance.choice([1, 1, 1, 10, 1790 if chance.random() < 0.1 else 30]))
        for field, (lowest, highest) in PROMISED.items():
            assert bench[field] in (UNKNOWN, CLEAR) or lowest <= bench[field] <= highest
    assert bench[layout.SPEED + layout.KNOWN_TICKS]


def test_counters_and_ages_stop_in_time(core):
    bench = BenchTop(core=core)
    bench.number(0x10, 1, 2)
    bench.tick()
    bench.state[layout.SHORT_FRAMES] = (1 << 29) - 1
    bench.state[layout.SPEED + layout.AGE_MS] = (1 << 24) - 1
    for _ in range(3):
        bench.frame(0x10, b"")
        bench.tick()
    assert (bench[layout.SHORT_FRAMES], bench[layout.SPEED + layout.AGE_MS]) == (1 << 29, (1 << 24) + 99)
    bench.number(0x10, 1, 2)
    bench.tick()
    assert (bench[layout.SPEED + layout.PERIOD_MS], bench.total(layout.TRIP_DISTANCE)) == (0, 0)
