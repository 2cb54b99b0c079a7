"""OBD-II replies with several PIDs, in one frame or several."""

import random

import pytest

from drivestyle.sensing.frames import EXTENDED
from drivestyle.sensing.layout import ENGINE_SPEED, FUEL, PEDAL, SPEED
from drivestyle_tools.vehicles.vehicle import load_vehicle
from tests.edge.bench_top import BenchTop, message, vehicle_of
from tests.edge.watch import watched_core

READINGS = {
    "0D37": (SPEED, 5500),
    "0C1F40": (ENGINE_SPEED, 2000),
    "5E0064": (FUEL, 5000),
    "4933": (PEDAL, 2000),
}
OTHERS = ["057B", "0100076500", "420D0C", "70" + "0D" * 10]


def frames_of(*pids):
    """The reply as ISO-TP sends it, without padding."""
    reply = bytes.fromhex("41" + "".join(pids))
    if len(reply) < 8:
        return [bytes([len(reply)]) + reply]
    rest = [
        bytes([0x20 | number & 15]) + reply[at : at + 7]
        for number, at in enumerate(range(6, len(reply), 7), 1)
    ]
    return [bytes([0x10, len(reply)]) + reply[:6], *rest]


def heard(bench):
    return {signal: value for signal, _ in READINGS.values() if (value := bench.latest(signal)) is not None}


@pytest.fixture
def bench():
    return BenchTop(load_vehicle("obd2"))


@pytest.mark.parametrize("can_id", [0x7E8, EXTENDED | 0x18DAF110])
@pytest.mark.parametrize("padding", [b"", b"\x0d"])
def test_every_pid_is_read_wherever_the_frames_divide_it(can_id, padding):
    chance = random.Random(1)
    for _ in range(100):
        bench, pids = (
            BenchTop(load_vehicle("obd2")),
            chance.sample([*READINGS, *OTHERS], chance.randint(1, 6)),
        )
        for frame in frames_of(*pids):
            bench.frame(can_id, (frame + padding * 8)[:8])
        assert (heard(bench), bench.problems) == (dict(READINGS[pid] for pid in pids if pid in READINGS), {})


def test_the_replies_of_several_controllers_may_interleave(bench):
    engine, gearbox = frames_of("057B", "057B", "0C1F40"), frames_of("420D0C", "5E0064", "0D37")
    for can_id, frame in [
        (0, engine[0]),
        (1, gearbox[0]),
        (2, *frames_of("4933")),
        (1, gearbox[1]),
        (0, engine[1]),
    ]:
        bench.frame(0x7E8 + can_id, frame)
    assert heard(bench) == dict(READINGS.values())


@pytest.mark.parametrize("fault", ["lost", "late", "cut", "replaced"])
def test_only_the_pids_before_a_break_are_read(bench, fault):
    first, second, third = frames_of("0D37", "057B", "0C1F40", "0100076500", "5E0064")
    bench.frame(0x7E8, first)
    assert heard(bench) == {SPEED: 5500}
    bench.tick(11 if fault == "late" else 1)
    between = {
        "lost": [],
        "late": [second],
        "cut": [second[:5]],
        "replaced": [b"\x10\x14\x49\x02\x01ABC", second],
    }
    for frame in (*between[fault], third):
        bench.frame(0x7E8, frame)
    assert heard(bench) == {}


def test_nothing_is_guessed_after_a_pid_of_unknown_length(bench):
    bench.frame(0x7E8, *frames_of("0D37", "E1", "4933"))
    assert heard(bench) == {SPEED: 5500}


def test_a_profile_may_read_more_of_a_pid_than_the_standard_has():
    dbc = message(2024, "R", 8, 'PID M : 23|8@0+ (1,0) [0|0] ""', 'S m13 : 31|16@0+ (0.01,0) [0|0] "km/h"')
    bench = BenchTop(vehicle_of(dbc, 'speed = "R.S"', bus='protocol = "obd2"'))
    bench.frame(0x7E8, *frames_of("0D1234"))
    assert heard(bench) == {SPEED: 0x1234}


def test_random_frames_stay_within_the_buffers():
    core = watched_core("drivestyle_tools.replay.drive_kernel", keep=["on_frame", "sense", "clear_trip"])
    bench, chance = BenchTop(load_vehicle("obd2"), core), random.Random(2)
    for _ in range(3000):
        payload = bytes(chance.choice([3, 7, 0x0D, 0x10, 0x1F, 0x21, 0x22, 0x41, 0xFF]) for _ in range(64))
        bench.frame(0x7E8 + chance.randrange(8), payload[: chance.choice([0, 1, 2, 5, 8, 8, 8, 64])])
    assert bench.latest(SPEED) is not None
