"""Logs as loggers and vehicles really make them: with dropouts, idle senders, and sensors that stick."""

import gzip
import math

import numpy as np
import pytest

from drivestyle_tools.cli import main
from drivestyle_tools.locations import DATA


def table(header, rows):
    return [f"time_s,{header}", *(",".join(map(str, row)) for row in rows)]


def log(times, *frames):
    return [f"({time + at / 500:.6f}) can0 {frame}" for time in times for at, frame in enumerate(frames)]


def inspected(capsys, *arguments):
    assert main(["inspect", *map(str, arguments)]) == 0
    return " ".join(capsys.readouterr().out.split())


@pytest.mark.parametrize(("rate_hz", "lost_s", "every_s"), [(10, 2.5, 6), (50, 2, 3), (2, 8, 20)])
def test_short_dropouts_are_bridged_at_any_rate(replay, write, rate_hz, lost_s, every_s):
    times = [row / rate_hz for row in range(60 * rate_hz + 1)]
    rows = [(time, 72, 6) for time in times if time % every_s <= every_s - lost_s]
    outcome = replay(write("a.csv", *table("speed_kph,fuel_lph", rows)))
    assert [outcome.trip[key] for key in ("distance_km", "fuel_l", "notes")] == [1.2, 0.1, []]
    assert "" in outcome.column("speed_kph")


def test_a_total_says_how_much_it_misses(replay, write):
    rows = [(time, "" if 100 < time < 120 else 72, "" if 500 < time < 800 else 3.6) for time in range(1001)]
    trip = replay(write("a.csv", *table("speed_kph,fuel_lph", rows))).trip
    assert (trip["distance_km"], trip["distance_missed_s"]) == (19.6, 20)
    assert (trip["fuel_l"], trip["fuel_missed_s"]) == (0.7, 300)
    assert "distance leaves out 20 s of the trip (2%)" in trip["notes"][0]
    assert "fuel total leaves out 300 s of the trip (30%)" in trip["notes"][1]


def rav4_with_dropouts(shared, lost_s, every_s):
    lines = gzip.decompress((shared / "can" / "rav4.log.gz").read_bytes()).decode().splitlines()
    times = np.array([float(line[1 : line.index(")")]) for line in lines])
    return np.array(lines)[abs((times - times[0]) % every_s - every_s / 2) > lost_s / 2]


@pytest.mark.parametrize(("lost_s", "every_s"), [(0.7, 1.2), (0.4, 0.8)])
def test_amounts_too_broken_for_a_total_are_explained(replay, write, shared, lost_s, every_s):
    trip = replay(write("a.log", *rav4_with_dropouts(shared, lost_s, every_s))).trip
    assert trip["fuel_l"] is None
    assert "Fuel is unknown: too many of the frames that count it were lost." in trip["notes"]


@pytest.mark.parametrize(
    ("lost_s", "every_s", "tolerance"), [(1.15, 5, 0.02), (0.3, 1, 0.1), (1, 2, 0.05), (2, 3, 0.2)]
)
def test_the_real_rav4_keeps_its_totals_through_dropouts(replay, write, shared, lost_s, every_s, tolerance):
    trip = replay(write("a.log", *rav4_with_dropouts(shared, lost_s, every_s))).trip
    assert (trip["distance_km"], trip["fuel_l"]) == pytest.approx((1.025, 0.0948), rel=tolerance)
    (note,) = (note for note in trip["notes"] if note.startswith("Fuel is an estimate for"))
    assert trip["fuel_is_estimate"]
    assert int(note.split()[5].rstrip("%")) == pytest.approx(100 * lost_s / every_s, abs=10)


ZERO_SENDERS = [
    ("18FEF100#FF0000FFFFFFFFFF", "18FEF10B#FF0048FFFFFFFFFF", "18FEF200#0000FFFF", "18FEF203#7800FFFF"),
    ("18FEF100#FF0000FFFFFFFFFF", "0CFE6CEE#FFFFFFFFFFFF0048", "18FEF200#7800FFFF"),
    ("7E8#03410D00", "7EA#03410D48", "7E8#04415E0000", "7EA#04415E0078"),
]


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("frames", ZERO_SENDERS)
def test_a_sender_that_always_says_0_gives_way(replay, write, capsys, frames, order):
    frames = [frame.ljust(frame.index("#") + 17, "F") for frame in frames[::order]]
    path = write("a.log", *log(np.arange(601) / 10, *frames))
    trip = replay(path).trip
    assert (trip["distance_km"], trip["fuel_l"]) == pytest.approx((1.2, 0.1), rel=0.005)
    assert not any(trip["problems"][name] for name in ("speed_spikes", "stuck_signals"))
    printed = inspected(capsys, path)
    assert all(text in printed for text in ("speed disagree", "always says 0 km/h", "always says 72 km/h"))


def test_a_sender_of_0_does_not_fill_a_gap_and_senders_that_agree_are_not_named(replay, write, capsys):
    lines = [log([time], "7E8#03410D00", *["7E9#03410D48"] * (not 20 < time < 50)) for time in range(61)]
    trip = replay(write("a.log", *(line for second in lines for line in second))).trip
    assert trip["distance_missed_s"] == pytest.approx(30, abs=0.2)
    assert "disagree" not in inspected(
        capsys, write("b.log", *log(range(60), "7E8#03410D48", "7E9#03410D46"))
    )


@pytest.mark.parametrize("cruise", ["", 1])
def test_a_steady_speed_in_whole_kph_is_not_stuck_when_the_engine_swings(replay, write, cruise):
    rows = [
        (time, min(3 * time, 90), 2000 + 800 * (time // 20 % 2) + time % 3, cruise) for time in range(600)
    ]
    rows[200:215] = [(time, 90, 800, cruise) for time in range(200, 215)]  # it coasts for a while
    trip = replay(write("a.csv", *table("speed_kph,engine_rpm,cruise_active", rows))).trip
    assert (trip["distance_km"], trip["problems"]["stuck_signals"]) == (pytest.approx(14.6), 0)


def test_a_speed_in_whole_kph_is_stuck_when_the_engine_also_idles(replay, write):
    rows = [(time, min(3 * time, 90), round(1800 + 1050 * math.cos(time / 5))) for time in range(300)]
    trip = replay(write("a.csv", *table("speed_kph,engine_rpm", rows))).trip
    assert (trip["distance_km"], trip["problems"]["stuck_signals"]) == (pytest.approx(0.375, abs=0.03), 1)


@pytest.mark.parametrize(
    ("pedal", "fuel", "rpm"), [(100, 72, ""), ("", 72, ""), (0, 1.8, ""), ("", 1.8, 600)]
)
def test_full_load_and_coasting_over_hills_are_not_stuck(replay, write, pedal, fuel, rpm):
    rows = [(time, 60, "" if pedal == "" else 30 + time, 20 + time, 1200 + time) for time in range(20)]
    rows += [(time, round(60 + 25 * math.sin(time / 10), 1), pedal, fuel, rpm) for time in range(20, 400)]
    trip = replay(write("a.csv", *table("speed_kph,pedal_pct,fuel_lph,engine_rpm", rows))).trip
    assert (trip["fuel_missed_s"], trip["problems"]["stuck_signals"]) == (0, 0)


def test_fuel_at_its_highest_is_stuck_when_the_vehicle_stops(replay, write):
    rows = [(time, max(40 * math.sin(time / 10), 0), min(time, 15)) for time in range(200)]
    assert replay(write("a.csv", *table("speed_kph,fuel_lph", rows))).trip["problems"]["stuck_signals"] == 1


@pytest.mark.parametrize(
    ("speed", "rpm", "seconds"), [(255, 0, 10), (90, 0, 10), (36, 0, 100), (36, 1515, 100)]
)
def test_a_logger_that_lost_its_adapter_adds_no_distance(replay, write, speed, rpm, seconds):
    rows = [(time, 36, 1500 + 15 * (time % 2)) for time in range(100)]
    rows += [(100, 37, 1500), *((time, speed, rpm) for time in range(101, 101 + seconds))]
    trip = replay(write("a.csv", *table("speed_kph,engine_rpm", rows))).trip
    assert (trip["distance_km"], trip["distance_missed_s"]) == (
        pytest.approx(1, abs=0.011),
        pytest.approx(seconds, abs=1),
    )


@pytest.mark.parametrize("rpm", [0, 1515])
def test_a_freeze_that_ends_smoothly_was_steady_driving(replay, write, rpm):
    rows = [(time, 36, 1500 + 15 * (time % 2) if time < 100 else rpm) for time in range(4000)]
    trip = replay(write("a.csv", *table("speed_kph,engine_rpm", [*rows, (4000, 35, rpm)]))).trip
    assert (trip["distance_km"], trip["distance_missed_s"]) == (pytest.approx(40, abs=0.001), 0)
    assert trip["problems"]["stuck_signals"] == 0


@pytest.mark.parametrize(("speed", "rpm"), [(255, 0), (255, ""), (90, 0)])
def test_a_stuck_speed_after_a_trip_makes_no_second_one(replay, write, speed, rpm):
    rows = [*((time, 36, 1500) for time in range(101)), *((time, speed, rpm) for time in range(400, 500))]
    trip = replay(write("a.csv", *table("speed_kph,engine_rpm", rows))).trip
    assert trip["distance_km"] == 1 and "99 s in which speed was stuck" in trip["notes"][-1]


@pytest.mark.parametrize("before", [[1], [72, 71] * 10 + [72]])
def test_a_sender_that_falls_to_0_for_good_gives_way(replay, write, before):
    speeds = [*before, *[0] * (601 - len(before))]
    lines = [log([at / 10], f"7E8#03410D{speed:02X}", "7E9#03410D48") for at, speed in enumerate(speeds)]
    trip = replay(write("a.log", *(line for tick in lines for line in tick))).trip
    assert trip["distance_km"] == pytest.approx(1.2, rel=0.01)


def test_a_hybrid_drives_with_its_engine_off(replay, write):
    rows = [(time, 72 + time // 30 % 2, 0) for time in range(301)]
    assert replay(write("a.csv", *table("speed_kph,engine_rpm", rows))).trip["distance_missed_s"] == 0


DIESEL, SPARK = "064101000F0000", "06410100040000"


@pytest.mark.parametrize(
    ("replies", "fuel_l"),
    [
        ([f"7E8#{DIESEL}", f"7E9#{SPARK}"], None),
        ([f"7E9#{SPARK}", f"7E8#{DIESEL}"], None),
        ([f"7E9#{SPARK}"], None),
        ([f"7E8#{SPARK}", f"7E9#{SPARK}"], 0.06),
    ],
)
def test_only_the_engine_controller_tells_what_the_engine_burns(replay, write, replies, fuel_l):
    once = {0: replies[:1], 20: replies[1:]}
    lines = [log([time], *once.get(time, []), "7E8#06410D48100447") for time in range(61)]
    trip = replay(write("a.log", *(line for second in lines for line in second))).trip
    assert (trip["fuel_l"], trip["fuel_is_estimate"]) == (pytest.approx(fuel_l, abs=0.001), fuel_l and True)


def test_air_flow_that_stood_in_for_a_moment_makes_no_estimate_of_the_trip(replay, write):
    lines = [*log([0], f"7E8#{SPARK}", "7E8#0441100447"), *log(range(1, 61), "7E8#06410D485E0078")]
    trip = replay(write("a.log", *lines)).trip
    assert (trip["fuel_is_estimate"], trip["notes"]) == (False, [])


@pytest.mark.parametrize("period_s", [1, 15, 60])
def test_slow_rows_count_from_their_first_interval(replay, write, period_s):
    profile = write(
        "v.toml",
        "[table]",
        "[signals]",
        'speed = "v (km/h)"',
        'battery_voltage = "u (V)"',
        'battery_current = "i (A)"',
    )
    rows = [(time, 30, 54, 400) for time in range(0, 601, period_s)]
    trip = replay(write("a.csv", *table("i (A),v (km/h),u (V)", rows)), "--vehicle", profile).trip
    assert (trip["energy_kwh"], trip["energy_missed_s"]) == (2, 0)


@pytest.mark.parametrize(
    ("times", "slow"),
    [([*range(300), *range(300, 401, 5)], "For 100 s"), ([*range(0, 100, 5), *range(100, 401)], "For 1")],
)
def test_notes_and_rates_describe_the_whole_trip(replay, write, capsys, times, slow):
    path = write("a.csv", *table("speed_kph", [(time, 50 + time % 2) for time in times]))
    (note,) = replay(path).trip["notes"]
    assert note.startswith(slow) and "unknown" not in note
    assert "every 1.2 s" in inspected(capsys, path)


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
@pytest.mark.parametrize(("unit", "known"), [("m/s²", True), ("m/s³", False)])
def test_jerk_is_not_taken_for_acceleration(replay, write, tmp_path, encoding, unit, known):
    dbc = f'BO_ 1 M: 2 X\n SG_ V : 0|8@1+ (1,0) [0|0] "km/h" X\n SG_ A : 8|8@1- (0.1,0) [0|0] "{unit}" X\n'
    (tmp_path / "v.dbc").write_text(dbc, encoding)
    profile = write("v.toml", 'bus.a.dbc = "v.dbc"', 'signals = { speed = "M.V", acceleration = "M.A" }')
    outcome = replay(write("a.log", *log(range(9), "001#2005")), "--vehicle", profile)
    assert (outcome.status == 0, "not known for acceleration" in outcome.printed) == (known, not known)


def test_learnt_gears_of_the_demo_drive_are_right_or_unknown(replay, write):
    reported = replay(DATA / "demo.log.gz").column("gear")
    profile = write("v.toml", 'base = "demo"', "signals.gear = false")
    learnt = replay(DATA / "demo.log.gz", "--vehicle", profile).column("gear")
    settled = [at for at in range(2, len(learnt)) if len(set(reported[at - 2 : at + 1])) == 1]
    known = [at for at in settled if learnt[at] not in ("", "0")]
    assert len(known) > 0.6 * len(settled)
    assert sum(learnt[at] != reported[at] for at in known) < 0.01 * len(known)
