import math
import struct

import cantools
import pytest

from drivestyle.sensing import radar, sampled
from drivestyle.sensing.frames import EXTENDED
from drivestyle.sensing.sampled import (
    CLEAR,
    CLOSE_FRONT,
    CLOSE_LEFT,
    CLOSE_RIGHT,
    FAR_FRONT,
    FAR_LEFT,
    FAR_RIGHT,
    NO_TURN,
    SCENE_LANE_OFFSET,
    SCENE_LANE_WIDTH,
    SCENE_LEAD,
    SCENE_OBSTACLES,
    SCENE_TURN,
    TURN_LEFT,
    TURN_RIGHT,
    UNKNOWN,
)
from drivestyle_tools.vehicles.vehicle import load_vehicle
from tests.edge.bench_top import BenchTop, message, vehicle_of
from tests.edge.test_decoder import candump

LIST = message(
    32,
    "LIST",
    8,
    'ID : 0|8@1+ (1,0) [0|0] ""',
    'OK : 8|8@1+ (1,0) [0|0] ""',
    'X : 16|24@1- (0.001,0) [0|0] "m"',
    'Y : 40|24@1- (0.001,0) [0|0] "m"',
)
COMMON = '[radar]\nslot = "ID"\nvalid = "OK"\n'
CARTESIAN = COMMON + 'ahead = "LIST.X"\nleft = "LIST.Y"'
POLAR = COMMON + 'range = "LIST.X"\nangle = { signal = "LIST.Y", unit = "deg" }'


def show(bench, *objects, valid=1, first=0):
    for slot, place in enumerate(objects, first):
        numbers = b"".join(struct.pack("<i", round(1000 * each))[:3] for each in place)
        bench.frame(32, bytes([slot, valid]) + numbers)
    bench.tick(speed=5000)
    return bench[SCENE_OBSTACLES], bench[SCENE_LEAD]


@pytest.mark.parametrize(
    ("ahead", "left", "blocks", "lead"),
    [
        (30, 1.8, CLOSE_FRONT, 30_000),
        (0.001, 0, CLOSE_FRONT, 1),
        (30.001, -1.8, FAR_FRONT, 30_001),
        (10, 1.801, CLOSE_LEFT, CLEAR),
        (10, -1.801, CLOSE_RIGHT, CLEAR),
        (100, 5.4, FAR_LEFT, CLEAR),
        (100, -5.4, FAR_RIGHT, CLEAR),
        (100.001, 0, 0, 100_001),
        (500, 0, 0, 500_000),
        (500.001, 0, 0, CLEAR),
        (10, 5.401, 0, CLEAR),
        (10, -5.401, 0, CLEAR),
        (0, 0, 0, CLEAR),
        (-10, 0, 0, CLEAR),
    ],
)
def test_an_object_fills_one_block(ahead, left, blocks, lead):
    assert show(BenchTop(vehicle_of(LIST, CARTESIAN)), (ahead, left)) == (blocks, lead)


def test_the_nearest_object_in_front_leads():
    bench = BenchTop(vehicle_of(LIST, CARTESIAN))
    assert show(bench, (50, 0), (20, 1), (5, 3), (25, 0), first=61) == (
        FAR_FRONT | CLOSE_FRONT | CLOSE_LEFT,
        20_000,
    )
    assert show(bench, (20, 1), valid=0, first=62) == (FAR_FRONT | CLOSE_FRONT | CLOSE_LEFT, 25_000)


def test_range_and_angle():
    bench = BenchTop(vehicle_of(LIST, POLAR))
    assert show(bench, (6, 45), (40, -5), (80, 1), (9, 80)) == (CLOSE_LEFT | FAR_RIGHT | FAR_FRONT, 80_000)
    assert show(bench, (2, 60))[1] == pytest.approx(1000, abs=4)
    for angle in range(-1571, 1572, 13):
        assert radar.sine(angle) == pytest.approx(1000 * math.sin(angle / 1000), abs=2)
        assert radar.cosine(angle) == pytest.approx(1000 * math.cos(angle / 1000), abs=3)


def test_objects_expire_while_the_radar_talks_and_a_silent_radar_is_no_clear_road():
    bench = BenchTop(vehicle_of(LIST, CARTESIAN))
    show(bench, (20, 0))
    assert [show(bench, (0, 0), valid=0, first=1)[1] for _ in range(6)] == [20_000] * 4 + [CLEAR] * 2
    show(bench, (20, 0))
    assert [show(bench) for _ in range(11)] == [(CLOSE_FRONT, 20_000)] * 9 + [(UNKNOWN, UNKNOWN)] * 2


def test_an_unreadable_object_is_no_clear_road():
    bench = BenchTop(vehicle_of(LIST, CARTESIAN))
    show(bench, (20, 0))
    assert show(bench, (701, 0), (10, 3)) == (UNKNOWN, UNKNOWN)
    assert show(bench, (701, 0), (10, 0)) == (CLOSE_FRONT, 10_000)
    assert show(bench, (701, 0), (10, 0), valid=0) == (0, CLEAR)


def test_a_lead_distance_alone_says_nothing_of_the_sides_and_yields_to_the_radar():
    bench = BenchTop(vehicle_of(LIST, CARTESIAN))
    bench.tick(lead=7000)
    assert (bench[SCENE_OBSTACLES], bench[SCENE_LEAD]) == (UNKNOWN, 7000)
    show(bench, (20, 0))
    bench.tick(lead=7000)
    assert bench[SCENE_LEAD] == 20_000


def test_blocks_and_lead_of_the_rav4_equal_a_computation_from_cantools(shared):
    tracks = cantools.database.load_file(shared / "dbc" / "toyota_adas.dbc")
    bench, objects, next_tick_us, seen = BenchTop(load_vehicle("toyota-rav4")), {}, None, set()
    for time_us, bus, can_id, payload in candump(shared / "can" / "rav4.log.gz"):
        if bus != 1 or not 0x210 <= can_id <= 0x21F:
            continue
        if time_us > (next_tick_us := next_tick_us or time_us):
            next_tick_us += 100_000
            bench.tick()
            found = [(o["LONG_DIST"], round(o["LAT_DIST"], 2)) for o in objects.values() if o["VALID"]]
            blocks = {
                (
                    "far" if ahead > 30 else "close",
                    "right" if side > 1.8 else "left" if side < -1.8 else "front",
                )
                for ahead, side in found
                if 0 < ahead <= 100 and abs(side) <= 5.4
            }
            order = [(reach, side) for reach in ("close", "far") for side in ("left", "front", "right")]
            assert bench[SCENE_OBSTACLES] == sum(1 << order.index(block) for block in blocks)
            leads = [round(1000 * ahead) for ahead, side in found if abs(side) <= 1.8 and ahead > 0]
            assert bench[SCENE_LEAD] == min(leads, default=CLEAR)
            seen |= blocks
        bench.frame(can_id, payload, bus=1)
        objects[can_id] = tracks.decode_message(can_id, payload)
    assert len(seen) == 5  # nothing comes close on the left


@pytest.mark.parametrize(
    ("readings", "offset", "width"),
    [
        ({}, UNKNOWN, UNKNOWN),
        ({"lane_offset": -400}, -400, UNKNOWN),
        ({"lane_offset": 0, "lane_width": 3000, "left_line": 1000, "right_line": 2500}, 0, 3000),
        ({"left_line": 1000, "right_line": 2500}, 750, 3500),
        ({"left_line": 2500, "right_line": -1000}, -750, 3500),
        ({"left_line": 0, "right_line": 1500}, 750, 1500),
        ({"left_line": 5000, "right_line": 5000}, 0, 10_000),
        ({"left_line": 5000, "right_line": 5001}, UNKNOWN, UNKNOWN),
        ({"left_line": 0, "right_line": 1499}, UNKNOWN, UNKNOWN),
        ({"left_line": 1800}, UNKNOWN, UNKNOWN),
    ],
)
def test_the_lane_offset_is_positive_towards_the_left_line(readings, offset, width):
    bench = BenchTop()
    bench.tick(speed=0, **readings)
    assert (bench[SCENE_LANE_OFFSET], bench[SCENE_LANE_WIDTH]) == (offset, width)


def turns(readings):
    bench, found = BenchTop(), []
    for each in readings:
        bench.tick(speed=0, **each)
        found.append(bench[SCENE_TURN])
    return found


FLASHES = ([1] * 4 + [0] * 6) * 3 + [0] * 5


def test_a_flashing_lamp_is_one_signal():
    def signalled(side):
        return [side] * 32 + [NO_TURN] * 3

    assert turns({"left_lamp": lit, "right_lamp": 0} for lit in FLASHES) == signalled(TURN_LEFT)
    assert turns({"left_lamp": 0, "right_lamp": lit} for lit in FLASHES) == signalled(TURN_RIGHT)
    assert turns({"turn_signal": TURN_RIGHT * lit} for lit in FLASHES) == signalled(TURN_RIGHT)
    assert turns({"left_lamp": lit, "right_lamp": lit} for lit in FLASHES) == [NO_TURN] * 35


def test_a_switch_holds_between_slow_readings_and_is_unknown_without_any():
    slow = [
        {"turn_signal": NO_TURN},
        *[{}] * 19,
        {"turn_signal": TURN_LEFT},
        *[{}] * 19,
        {"turn_signal": NO_TURN},
    ]
    assert turns(slow)[20:] == [TURN_LEFT] * 20 + [NO_TURN]
    assert turns([{}, {"left_lamp": 1}]) == [UNKNOWN] * 2


def test_a_narrow_slot_number_reaches_every_object():
    bench = BenchTop(vehicle_of(LIST.replace("ID : 0|8", "ID : 0|2"), CARTESIAN))
    assert show(bench, (50, 0), (5, 3), (5, -3), (20, 0)) == (
        FAR_FRONT | CLOSE_FRONT | CLOSE_LEFT | CLOSE_RIGHT,
        20_000,
    )


def test_an_angle_decides_the_lane_to_the_millimetre():
    assert show(BenchTop(vehicle_of(LIST, POLAR)), (3.602, 30)) == (CLOSE_LEFT, CLEAR)
    assert show(BenchTop(vehicle_of(LIST, POLAR)), (0.001, 60))[1] == CLEAR  # it is not ahead at all


@pytest.mark.parametrize(
    ("readings", "lateral"),
    [
        ({"speed": 7200, "lateral_acceleration": -1500, "yaw_rate": 100}, -1500),
        ({"speed": 7200, "yaw_rate": 100}, 2000),  # 0.1 rad/s at 20 m/s
        ({"speed": 24_000, "yaw_rate": -4000}, -20_000),
        ({"yaw_rate": 100}, UNKNOWN),
        ({"speed": 7200}, UNKNOWN),
    ],
)
def test_lateral_acceleration_comes_from_its_sensor_or_else_from_the_yaw_rate(readings, lateral):
    bench = BenchTop()
    bench.tick(**readings)
    assert bench[sampled.SCENE_LATERAL_ACCELERATION] == lateral


def test_a_lorry_tells_its_cornering_in_the_stability_controllers_frame():
    bench = BenchTop(load_vehicle("j1939"))
    bench.frame(EXTENDED | 0x18FEF100, bytes.fromhex("ff0048ffffffffff"))  # 72 km/h
    yaw_rate, lateral = round((3.92 + 0.1) * 8192), round((15.687 - 1.25) * 2048)
    for raw, expected in ((0xFFFF, 2000), (lateral, -1250)):
        bench.number(EXTENDED | 0x18F0093E, yaw_rate << 24 | raw << 40, 8)
        bench.tick()
        assert bench[sampled.SCENE_LATERAL_ACCELERATION] == expected
