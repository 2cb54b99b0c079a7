import gzip

import cantools
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from drivestyle.sensing import layout
from drivestyle.sensing.frames import ERROR_FRAME, EXTENDED, REMOTE_FRAME
from drivestyle.sensing.sampled import CLEAR, UNKNOWN
from drivestyle_tools.vehicles.dbc_files import load_dbc
from drivestyle_tools.vehicles.vehicle import load_vehicle
from tests.edge.bench_top import SPEED_ID, BenchTop, message, vehicle_of

DBC_EXTENDED = 1 << 31


@st.composite
def layouts(draw):
    length = draw(st.sampled_from([4, 8, 12, 64]))
    bits = draw(st.sampled_from([2, 7, 8, 9, 15, 16, 17, 22, 23, 24, 31, 32]) | st.integers(2, 32))
    bits = min(bits, 8 * length - 8)
    first = draw(st.integers(8, 8 * length - bits))
    little, signed, extended = draw(st.booleans()), draw(st.booleans()), draw(st.booleans())
    # From a range that fills a hundredth of the plausible one, to one far wider than that.
    factor = draw(st.sampled_from([1, -1])) * min(draw(st.floats(20, 8000)) / (1 << bits), 400)
    offset = draw(st.sampled_from([0, -100, 12.345]))
    page = draw(st.none() | st.integers(0, 3))
    can_id = draw(st.integers(17, 0x1FFFFFFF if extended else 0x7FF))
    signal = (
        f"POWER {'' if page is None else f'm{page}'} : {first if little else first ^ 7}|{bits}@{int(little)}"
        f'{"-" if signed else "+"} ({factor!r},{offset}) [0|0] "kW"'
    )
    lines = [signal] if page is None else ['PAGE M : 3|2@1+ (1,0) [0|0] ""', signal]
    payloads = draw(st.lists(st.binary(min_size=length, max_size=length), min_size=8, max_size=8))
    payloads += [bytes([fill]) * length for fill in (0, 0xFF, 0x80, 0x7F)]
    return (
        message(can_id | DBC_EXTENDED * extended, "M", length, *lines),
        can_id | EXTENDED * extended,
        payloads,
    )


@settings(max_examples=250)
@given(layouts())
def test_random_layouts_decode_as_in_cantools(case):
    dbc, can_id, payloads = case
    theirs = cantools.database.load_string(dbc, "dbc").messages[0]
    bench = BenchTop(vehicle_of(dbc, 'power = "M.POWER"'))
    for payload in payloads:
        try:
            watts = theirs.decode(payload)["POWER"] * 1000
        except cantools.database.DecodeError:
            watts = None
        bench.frame(can_id, payload)
        ours = bench.latest(layout.FUEL)
        if watts is None or abs(watts) > 1_000_002:
            assert ours is None
        elif abs(watts) < 999_998:
            # Rounding to whole watts; a signal of over 22 bits also loses its lowest ones.
            assert ours == pytest.approx(watts, abs=1.0 if theirs.signals[-1].length <= 22 else 2.0)
        bench.tick()


RAV4 = {  # in other people's DBC files
    layout.SPEED: ("toyota_2017_ref_pt", "VSC1S03", "SP1", 100),
    layout.PEDAL: ("toyota_2017_ref_pt", "ENG1S01", "EACCP", 100),
    layout.GEAR: ("toyota_2017_ref_pt", "ECT1F03", "SFTOUT", 1),
    layout.ACCELERATION_SENSOR: ("toyota_2017_ref_pt", "VSC1S07", "GVC", 1000),
    layout.ENGINE_SPEED: ("toyota_2017_ref_pt", "ENG1F07", "NE1", 1),
    layout.FUEL: ("toyota_2017_ref_pt", "ENG1S28", "B_FC", 36_000),
    layout.CRUISE: ("toyota_new_mc_pt_generated", "PCM_CRUISE", "CRUISE_ACTIVE", 1),
    layout.BRAKE: ("toyota_new_mc_pt_generated", "BRAKE_MODULE", "BRAKE_PRESSED", 1),
    layout.TURN_SIGNAL: ("toyota_new_mc_pt_generated", "BLINKERS_STATE", "TURN_SIGNALS", 0),  # always none
}


def candump(path):
    for line in gzip.decompress(path.read_bytes()).decode().splitlines():
        time, channel, frame = line.split()[:3]
        can_id, payload = frame.split("#")
        yield round(float(time[1:-1]) * 1e6), int(channel[-1]), int(can_id, 16), bytes.fromhex(payload)


def test_every_bound_signal_of_the_rav4_log_equals_cantools(shared):
    files = {name: load_dbc(shared / "dbc" / f"{name}.dbc") for name, *_ in RAV4.values()}
    wanted = {}
    for signal, (file, name, field, scale) in RAV4.items():
        theirs = files[file].message(name, using=[field])
        wanted[theirs.frame_id] = signal, theirs, field, scale
    bench = BenchTop(load_vehicle("toyota-rav4"))
    bench.frame(0x3D3, bytes(2))  # the first amount only starts the meter
    checked = set()
    for _, bus, can_id, payload in candump(shared / "can" / "rav4.log.gz"):
        if bus == 0 and can_id in wanted:
            signal, theirs, field, scale = wanted[can_id]
            bench.state[layout.METER_AMOUNT] = 0
            bench.frame(can_id, payload)
            ours = bench[layout.METER_AMOUNT] if signal == layout.FUEL else bench.latest(signal)
            assert abs(ours - theirs.decode(payload, decode_choices=False)[field] * scale) <= 0.5
            checked.add(signal)
    assert checked == RAV4.keys()
    assert not bench.problems


def decoded(signal, line, binding, raws, tail="", length=4):
    bench = BenchTop(vehicle_of(message(32, "M", length, *line.split(";")) + tail, binding))
    values = []
    for raw in raws:
        bench.number(32, raw, length)
        values.append(bench.latest(signal))
        bench.tick(20, engine_speed=3000)
    return values, {name: count for name, count in bench.problems.items() if name != "stale_signals"}


@pytest.mark.parametrize(
    ("unit", "speed"), [("km/h", 5000), ("MPH", 8047), ("m/s", 18_000), ("Km / hr", 5000), ("cm/s", 180)]
)
def test_units_come_from_the_dbc(unit, speed):
    assert decoded(layout.SPEED, f'S : 0|8@1+ (1,0) [0|0] "{unit}"', 'speed = "M.S"', [50])[0] == [speed]


def test_sign_and_unit_of_the_profile_hold():
    binding = 'acceleration = { signal = "M.A", sign = -1, unit = "g" }'
    assert decoded(layout.ACCELERATION_SENSOR, 'A : 0|8@1- (0.01,0) [0|0] "?"', binding, [10, 246]) == (
        [-981, 981],
        {},
    )


def test_a_wide_signal_keeps_every_bit_of_its_plausible_range():
    raws = [0, 1, 65_535, 65_536, 600_000, 600_001, 1 << 22, 65 << 16, 1 << 31, (1 << 32) - 1]
    assert decoded(layout.FUEL, 'F : 0|32@1+ (0.001,0) [0|0] "L/h"', 'fuel = "M.F"', raws) == (
        [0, 1, 65_535, 65_536, 600_000, *[None] * 5],
        {"out_of_range": 5},
    )


@pytest.mark.parametrize(("stated", "highest"), [("[0|250]", 250), ("[0|1]", 400), ("[0|0]", 400)])
def test_a_dbcs_range_holds_unless_it_is_a_placeholder(stated, highest):
    line = f'S : 0|16@1+ (1,0) {stated} "km/h"'
    assert decoded(layout.SPEED, line, 'speed = "M.S"', [highest, highest + 1]) == (
        [100 * highest, None],
        {"out_of_range": 1},
    )


def test_values_that_are_no_reading_are_counted():
    line = 'P : 0|8@1+ (0.25,0) [0|0] "%";OK : 8|1@1+ (1,0) [0|0] ""'
    binding = 'pedal = { signal = "M.P", valid = "OK", not_available = [7, 8] }'
    raws = [256 + 6, 256 + 7, 256 + 8, 256 + 9, 6, 256 + 255]
    assert decoded(layout.PEDAL, line, binding, raws, 'VAL_ 32 P 255 "SNA";') == (
        [150, None, None, 225, None, None],
        {"not_available": 4},
    )


def test_no_vehicle_ahead_is_a_clear_road_but_a_fault_is_not():
    line = 'D : 0|8@1+ (1,0) [0|0] "m";SEEN : 8|1@1+ (1,0) [0|0] ""'
    binding = 'lead_distance = { signal = "M.D", valid = "SEEN", empty = 254, not_available = 255 }'
    raws = [256 + 40, 40, 256 + 254, 256 + 253, 256 + 255, 255]
    found, _ = decoded(layout.LEAD, line, binding, raws, 'VAL_ 32 D 253 "No target";')
    assert found == [40_000, CLEAR, CLEAR, CLEAR, None, None]


def test_value_tables_give_gears_and_turn_signals():
    names = 'VAL_ 32 G 0 "Park" 1 "Reverse" 2 "N" 3 "Drive" 4 "1st" 5 "GEAR_2" 6 "D3" 7 "Init";'
    assert decoded(layout.GEAR, 'G : 0|4@1+ (1,0) [0|0] ""', 'gear = "M.G"', range(9), names) == (
        [0, -1, 0, None, 1, 2, 3, None, None],
        {"not_available": 3},
    )
    names = 'VAL_ 32 T 0 "OFF" 1 "TurnRight" 2 "LEFT_ON" 3 "hazard";'
    turns = decoded(layout.TURN_SIGNAL, 'T : 0|2@1+ (1,0) [0|0] ""', 'turn_signal = "M.T"', range(4), names)
    assert turns == ([0, 2, 1, 0], {})


def test_the_profiles_values_win_over_the_dbcs():
    binding = 'brake = { signal = "M.B", values = { 0 = "on", Half = "on", 3 = "unknown", other = "off" } }'
    found = decoded(layout.BRAKE, 'B : 0|2@1+ (1,0) [0|0] ""', binding, range(4), 'VAL_ 32 B 1 "half";')
    assert found == ([1, 1, 0, None], {"not_available": 1})


def test_nested_multiplexers_all_have_to_match():
    line = 'A M : 0|4@1+ (1,0) [0|0] "";B m1M : 4|4@1+ (1,0) [0|0] "";S m2 : 8|8@1+ (1,0) [0|0] "km/h"'
    tail = "SG_MUL_VAL_ 32 B A 1-1;\nSG_MUL_VAL_ 32 S B 2-3, 6-6;"
    raws = [0x0921, 0x0931, 0x0961, 0x0941, 0x0911, 0x0922]
    assert decoded(layout.SPEED, line, 'speed = "M.S"', raws, tail) == ([900, 900, 900, None, None, None], {})


def test_bad_frames_are_counted_and_change_nothing_else():
    bench = BenchTop()
    before = list(bench.state)
    bench.frame(SPEED_ID, b"", length=REMOTE_FRAME)
    bench.frame(0x777, b"", length=ERROR_FRAME)
    bench.frame(0x777, b"", length=REMOTE_FRAME)
    for can_id, bus in [(SPEED_ID, 1), (SPEED_ID | EXTENDED, 0), *((other, 0) for other in range(17, 2048))]:
        bench.frame(can_id, b"\x01\x02", bus=bus)
    assert bench.problems == {"remote_frames": 1, "error_frames": 1}
    assert sum(new != old for new, old in zip(bench.state, before, strict=True)) == 2
    bench.frame(SPEED_ID, b"\x01")
    assert bench.problems["short_frames"] == 1
    assert bench.latest(layout.SPEED) is None
    bench.frame(SPEED_ID, b"\x01\x02\xff\xff")
    assert bench.latest(layout.SPEED) == 513


def test_each_of_many_frames_finds_its_own_rule():
    dbc = "".join(
        message(32 * slot + 33, f"O{slot}", 2, 'X : 0|8@1+ (1,0) [0|0] "m"', 'Y : 8|8@1- (1,0) [0|0] "m"')
        for slot in range(60)
    )
    bench = BenchTop(vehicle_of(dbc, '[radar]\nahead = "O*.X"\nleft = "O*.Y"'))
    for slot in range(60):
        bench.frame(32 * slot + 33, bytes([slot + 1, 0]))
    assert bench.state[layout.OBJECTS : layout.OBJECTS_END : 3] == [
        *range(1000, 61_000, 1000),
        *[UNKNOWN] * 4,
    ]


def j1939(pgn, sender, payload, priority=6):
    return EXTENDED | priority << 26 | pgn << 8 | sender, bytes.fromhex(payload.ljust(16, "F"))


def test_j1939_ignores_priority_and_sender_and_heeds_its_ranges():
    bench = BenchTop(load_vehicle("j1939"))
    for payload in ("FF00FB", "FF00FE", "FFFFFF"):
        bench.frame(*j1939(0xFEF1, 0x0B, payload))
    assert bench.latest(layout.SPEED) is None
    bench.frame(*j1939(0x1FEF1, 0x0B, "FF0020"))  # another data page
    assert bench.latest(layout.SPEED) is None
    bench.frame(*j1939(0xFEF1, 0x0B, "FF8050D1FFFF05", priority=3))
    bench.frame(*j1939(0xF005, 3, "FFFFFF8F"))
    bench.frame(*j1939(0xF003, 0, "FFFA"))
    signals = layout.SPEED, layout.CRUISE, layout.BRAKE, layout.POWER_TAKE_OFF, layout.GEAR, layout.PEDAL
    assert [bench.latest(signal) for signal in signals] == [8050, 1, 1, 1, 18, 10_000]
    bench.frame(*j1939(0xF005, 3, "FFFFFF7B"))
    assert bench.latest(layout.GEAR) == -1


def test_of_several_senders_one_is_followed_until_it_falls_silent():
    bench = BenchTop(load_vehicle("j1939"))
    speeds = []
    for tick in range(30):
        if tick < 10:
            bench.frame(*j1939(0xFEF1, 0x00, "FF0032"))
        bench.frame(*j1939(0xFEF1, 0x17, "FF0034"))
        bench.frame(*j1939(0xFE6C, 0x00, "FFFFFFFFFFFF0036"))
        bench.tick()
        speeds.append(bench[layout.SPEED + layout.CURRENT])
    assert speeds == [5000] * 19 + [UNKNOWN] + [5200] * 10


@pytest.mark.parametrize("can_id", [0x7E8, 0x7EF, EXTENDED | 0x18DAF110])
def test_obd_replies_of_either_kind_of_identifier(can_id):
    bench = BenchTop(load_vehicle("obd2"))
    for other in ("03420D10", "037F0D10", "100A410D", "02010D10"):
        bench.frame(can_id, bytes.fromhex(other))
    assert not bench.problems
    for short in ("02410D55", "03410D", "04410C10", "0341"):
        bench.frame(can_id, bytes.fromhex(short))
    assert (bench.latest(layout.SPEED), bench.problems) == (None, {"short_frames": 4})
    bench.frame(can_id, bytes.fromhex("03410D37"))
    bench.frame(can_id, bytes.fromhex("04410C1F40AAAAAA"))
    assert (bench.latest(layout.SPEED), bench.latest(layout.ENGINE_SPEED)) == (5500, 2000)
