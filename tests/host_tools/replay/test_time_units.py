"""Times below zero, in another unit or in a named zone."""

import math
import struct

import can
import pytest

SAVVYCAN = "Time Stamp,ID,Extended,Bus,LEN,D1,D2,D3,D4,D5,D6,D7,D8"
AT_72_KPH = "FF 00 48 FF FF FF FF FF"  # J1939's CCVS1


def town(seconds, rate_hz):
    """Times and speeds of a drive that stops every 90 s."""
    times = [row / rate_hz for row in range(round(seconds * rate_hz) + 1)]
    return [(time, round(max(0, 25 - 30 * math.cos(time * math.tau / 90)), 1)) for time in times]


def test_asc_frames_before_the_trigger_count(replay, write):
    lines = [f"{second:11.6f} 1 18FEF100x Rx d 8 {AT_72_KPH}" for second in range(-30, 21)]
    trip = replay(write("a.asc", "base hex  timestamps absolute", *lines)).trip
    assert (trip["duration_s"], trip["distance_km"]) == (50, 1)


def test_blf_frames_before_the_trigger_count(replay, tmp_path):
    path = tmp_path / "a.blf"
    with can.BLFWriter(path, compression_level=0) as writer:
        for second in range(51):
            writer(can.Message(1.7e9 + second, 0x18FEF100, data=bytes.fromhex(AT_72_KPH)))
    content = bytearray(path.read_bytes())
    at = content.find(b"LOBJ")  # the container
    while (at := content.find(b"LOBJ", at + 1)) > 0:
        struct.pack_into("<q", content, at + 24, struct.unpack_from("<q", content, at + 24)[0] - 30 * 10**9)
    path.write_bytes(content)
    trip = replay(path).trip
    assert (trip["duration_s"], trip["distance_km"], trip["started"]) == (50, 1, "2023-11-14T22:12:50+00:00")


@pytest.mark.parametrize("rate_hz", [1, 50])
@pytest.mark.parametrize(("per_second", "unit"), [(1e6, None), (1e3, "milliseconds"), (1, "seconds")])
def test_savvycan_times_are_read_in_the_unit_that_is_possible(replay, write, rate_hz, per_second, unit):
    payload = AT_72_KPH.replace(" ", ",")
    lines = [f"{time * per_second:.10g},18FEF100,true,0,8,{payload}" for time, _ in town(50, rate_hz)]
    trip = replay(write("a.csv", SAVVYCAN, *lines)).trip
    assert (trip["duration_s"], trip["distance_km"]) == (50, 1)
    assert [note.split(".")[0] for note in trip["notes"] if "times" in note] == (
        [f"The times were read as {unit}"] if unit else []
    )


@pytest.mark.parametrize(
    ("rate_hz", "factor"), [(1, 1e3), (10, 1e3), (100, 1e3), (10, 1e6), (1, 1e-3), (10, 1e-3), (2, 1 / 60)]
)
def test_a_table_in_the_wrong_unit_is_refused(replay, write, tmp_path, rate_hz, factor):
    rows = [f"{time * factor:.9f},{speed}" for time, speed in town(180, rate_hz)]
    outcome = replay(write("a.csv", "time_s,speed_kph", *rows), "--report", tmp_path / "a.html")
    assert (outcome.status, outcome.trips) == (1, [])
    assert "unit of its times" in outcome.printed


@pytest.mark.parametrize(("rate_hz", "period_s"), [(10, 24), (100, 40), (1000, 30), (500, None)])
def test_milliseconds_are_refused_however_often_the_drive_stops(replay, write, rate_hz, period_s):
    times = [row / rate_hz for row in range(100 * rate_hz)]
    speeds = [max(0, round(40 * math.sin(time * math.tau / period_s))) if period_s else 50 for time in times]
    rows = [f"{time * 1000:.0f},{speed}" for time, speed in zip(times, speeds, strict=True)]
    assert "unit of its times" in replay(write("a.csv", "time_s,speed_kph", *rows)).printed


@pytest.mark.parametrize(("seconds", "rate_hz"), [(36_000, 1 / 20), (7200, 1 / 61), (20, 1000)])
def test_slow_and_fast_tables_in_the_right_unit_are_read(replay, write, seconds, rate_hz):
    rows = [f"{time:.3f},{speed}" for time, speed in town(seconds, rate_hz)]
    assert replay(write("a.csv", "time_s,speed_kph", *rows)).trip["duration_s"] > 0.99 * seconds


@pytest.mark.parametrize(
    ("start", "rate_hz", "factor"), [(0, 1, 1e3), (0, 50, 1e3), (1.7e9, 10, 1e3), (0, 50, 1e-3)]
)
def test_a_log_in_the_wrong_unit_is_refused(replay, write, start, rate_hz, factor):
    payload = AT_72_KPH.replace(" ", "")
    lines = [f"({(start + time) * factor:.6f}) can0 18FEF100#{payload}" for time, _ in town(60, rate_hz)]
    outcome = replay(write("a.log", *lines))
    assert (outcome.status, outcome.trips) == (1, [])
    assert "the unit of a candump log" in outcome.printed


def test_a_busy_bus_in_milliseconds_is_refused(replay, write):
    ids = ["18FEF100", *(f"18FF{number:02}00" for number in range(30))]
    lines = [f"({ms}.000000) can0 {each}#FF0048FFFFFFFFFF" for ms in range(0, 5000, 10) for each in ids]
    assert "the unit of a candump log" in replay(write("a.log", *lines)).printed


@pytest.mark.parametrize(
    ("zone", "started"), [("EST", "19:05"), ("CEST", "12:05"), ("UTC", "14:05"), ("IST", None)]
)
def test_a_named_time_zone_is_heeded_or_the_start_is_unknown(replay, write, zone, started):
    rows = [f"2024-03-01 14:05:{second:02} {zone},72" for second in range(51)]
    trip = replay(write("a.csv", "time_s,speed_kph", *rows)).trip
    assert (trip["started"], trip["distance_km"]) == (started and f"2024-03-01T{started}:00+00:00", 1)
    assert any(zone in note for note in trip["notes"]) == (started is None)


@pytest.mark.parametrize("code", [255, 65535])
def test_codes_for_no_speed_are_not_taken_for_another_vehicle(replay, write, code):
    table = write(
        "a.csv", "time_s,speed_kph", *(f"{row / 10},{code if row % 2 else 72}" for row in range(501))
    )
    speed = 'speed = { signal = "speed_kph", unit = "km/h", not_available = [255] }'
    trip = replay(table, "--vehicle", write("a.toml", "[table]", "[signals]", speed)).trip
    assert trip["distance_km"] == pytest.approx(1)


@pytest.mark.parametrize(("word", "hour"), [("上午", "02"), ("下午", "14"), ("오후", "14")])
def test_the_half_of_the_day_may_stand_before_the_clock(replay, write, word, hour):
    rows = (f"2024/6/1 {word} 2:05:{second:02},72" for second in range(20))
    trip = replay(write("a.csv", "time_s,speed_kph", *rows)).trip
    assert trip["started"] == f"2024-06-01T{hour}:05:00+00:00"
