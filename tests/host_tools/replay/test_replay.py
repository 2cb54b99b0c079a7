import gzip
import json
import math
import os
import subprocess
import sys

import pytest

from drivestyle_tools.cli import main
from drivestyle_tools.locations import DATA

DEMO = DATA / "demo.log.gz"


def steady(times, speed=72):
    return ["time_s,speed_kph,fuel_lph", *(f"{time},{speed},3.6" for time in times)]


def test_a_table_comes_back_in_its_rows(replay, write):
    names = (
        "time_s,speed_kph,fuel_lph,pedal_pct,gear,engine_rpm,accel_mps2,cruise_active,brake_pressed,turn_signal,"
        "lane_offset_m,lane_width_m,lead_distance_m"
    )
    lines = [
        "0.0,10.5,1.25,12.5,-1,900,-0.5,0,1,left,0.25,3.5,inf",
        "1.0,20.0,0.0,0.0,18,0,1.0,1,0,none,-1.0,3.0,42.5",
    ]
    outcome = replay(write("a.csv", names, *lines))
    assert [",".join(row[name] for name in names.split(",")) for row in outcome.rows] == lines
    assert outcome.trip["started"] is None


def test_only_speed_is_needed_and_the_rest_is_empty_not_zero(replay, write):
    outcome = replay(write("a.csv", "time_s,speed_kph", *(f"{time},72" for time in range(101))))
    last = outcome.rows[-1]
    assert {name for name, cell in last.items() if not cell} == {
        *("fuel_lph", "pedal_pct", "gear", "engine_rpm", "cruise_active", "brake_pressed", "turn_signal"),
        *(
            "lane_offset_m",
            "lateral_accel_mps2",
            "lane_width_m",
            "lead_distance_m",
            "next_fuel_lph",
            "next_pedal_pct",
            "next_gear",
            "hint",
        ),
    }
    trip = outcome.trip
    assert (trip["distance_km"], trip["fuel_l"], trip["idle_s"], trip["fuel_by_style_l"]) == (
        2,
        None,
        None,
        None,
    )


@pytest.mark.parametrize("step_s", [0.01, 0.25, 1, 7, 60])
def test_rows_may_come_at_any_rate(replay, write, step_s):
    outcome = replay(
        write("a.csv", *steady(round(index * step_s, 2) for index in range(round(420 / step_s) + 1)))
    )
    assert (outcome.trip["distance_km"], outcome.trip["fuel_l"], len(outcome.rows)) == (8.4, 0.42, 421)


def test_a_short_gap_is_unknown_and_a_gap_of_years_splits_trips(replay, write):
    outcome = replay(write("a.csv", *steady([*range(51), *range(150, 201), *range(10**9, 10**9 + 26)])))
    summaries = [
        (trip["trip"], trip["frames"], trip["duration_s"], trip["distance_km"]) for trip in outcome.trips
    ]
    assert summaries == [(1, 102, 200, 2), (2, 26, 25, 0.5)]
    assert outcome.column("time_s")[200:202] == ["200.0", "1000000000.0"]
    assert [bool(cell) for cell in outcome.column("style")[:201]] == [True] * 60 + [False] * 90 + [True] * 51
    assert "The distance leaves out 100 s of the trip (50%)" in outcome.printed


@pytest.mark.parametrize("step_back_s", [30, 3600, 1.6e9])
def test_a_clock_that_steps_back_costs_one_step_at_most(replay, write, step_back_s):
    times = [1.7e9 + time - step_back_s * (time > 50) for time in range(101)]
    trip = replay(write("a.csv", *steady(times))).trip
    assert (trip["duration_s"], trip["distance_km"], trip["problems"]["clock_steps"]) == (99, 1.98, 1)


def test_bad_readings_are_counted_and_teach_nothing(replay, write):
    lines = steady(range(60))
    clean = replay(write("a.csv", *lines))
    dirty = replay(write("a.csv", *lines[:30], "28.5,655.35,-1", "28.6,1e300,inf", *lines[30:]))
    assert dirty.rows == clean.rows
    assert dirty.trip["problems"]["out_of_range"] == 4


def test_bad_frames_are_counted_and_teach_nothing(replay, write):
    good = [f"({10 + tick / 10:.6f}) can0 100#88130000" for tick in range(300)]
    clean = replay(write("a.log", *good), "--vehicle", "demo")
    bad = ["100#88", "100#R", "20000080#0000000000000000", "100#FFFFFF7F"]
    mixed = [*good[:100], *(f"(19.950000) can0 {frame}" for frame in bad), *good[100:]]
    dirty = replay(write("a.log", *mixed), "--vehicle", "demo")
    assert dirty.rows == clean.rows
    counted = {name for name, count in dirty.trip["problems"].items() if count == 1}
    assert counted == {"short_frames", "remote_frames", "error_frames", "out_of_range"}


def test_an_electric_vehicle_has_its_own_units_and_regenerates(replay, write):
    lines = [f"{time},50,{18 if time <= 100 else -9}" for time in range(201)]
    outcome = replay(write("a.csv", "time_s,speed_kph,power_kw", *lines))
    assert outcome.trip["energy_kwh"] == pytest.approx(0.25, abs=0.005)
    assert (outcome.trip["fuel_l"], outcome.rows[-1]["power_kw"], outcome.rows[-1]["fuel_lph"]) == (
        None,
        "-9.0",
        "",
    )
    assert "kWh/100 km" in outcome.printed
    assert (
        "do not compare"
        in replay(write("b.csv", *steady(range(9))), "--model", DATA / "electric.model").printed
    )


def test_a_profile_maps_columns_units_words_and_a_counter(replay, write):
    profile = write(
        "v.toml",
        '[table]\ntime = "ms"\ntime_unit = "ms"\n[signals]\nspeed = ["Speed (m/s)", "Speed [mph]"]',
        'fuel = { signal = "Used", unit = "ml", kind = "counter", wraps_at = 100 }',
        'turn_signal = { signal = "Blink", values = { -1 = "left", 1 = "right", aus = "none" } }',
        'gear = "Gang"',
    )
    lines = [
        f"{1000 * time},50,{(90 + 2 * time) % 100},{['aus', -1, 1][time % 3]},{'RN3D'[time % 4]}"
        for time in range(11)
    ]
    outcome = replay(write("a.csv", "ms,SPEED [mph],Used,Blink,Gang", *lines), "--vehicle", profile)
    assert outcome.trip["fuel_l"] == 0.02
    assert (outcome.rows[5]["speed_kph"], outcome.rows[5]["fuel_lph"]) == ("80.47", "7.2")
    assert outcome.column("turn_signal")[:3] == ["none", "left", "right"]
    assert outcome.column("gear")[:3] == ["-1", "0", "3"]


def test_a_numbered_turn_signal_is_ambiguous(replay, write):
    outcome = replay(write("a.csv", "time_s,speed_kph,turn_signal", "0,1,0", "1,1,2"))
    assert (outcome.status, outcome.rows) == (1, [])
    assert "could mean either side" in outcome.printed


def test_one_bad_file_does_not_lose_the_others_and_their_order_does_not_matter(replay, write, tmp_path):
    table, alone = write("a.csv", *steady(range(90))), replay(DEMO)
    outcome = replay(table, write("junk.csv", "hello"), tmp_path / "absent.log", DEMO)
    assert outcome.status == 1
    assert "junk.csv" in outcome.printed and "absent.log" in outcome.printed
    assert (outcome.trips[1], outcome.rows[90:]) == (alone.trip, alone.rows)


def test_nothing_looks_ahead(replay, write):
    lines = [
        "time_s,speed_kph,fuel_lph",
        *(f"{t},{50 + 30 * math.sin(t / 9):.2f},{t % 7}" for t in range(400)),
    ]
    assert replay(write("a.csv", *lines[:201])).rows == replay(write("a.csv", *lines)).rows[:200]


def test_json_lines_hold_the_same_rows_and_names_stay_text(replay, write, tmp_path):
    table = write('=1+2,"x".csv', "time_s,speed_kph,lead_distance_m", "0,50,inf", "1,51,20")
    rows = replay(table).rows
    assert rows[0]["source"] == f"'{table.name}"
    assert main(["replay", str(table), "--out", str(tmp_path / "rows.jsonl")]) == 0
    lines = [
        json.loads(line, parse_constant=pytest.fail)
        for line in (tmp_path / "rows.jsonl").read_text().splitlines()
    ]
    spelled = [{name: "" if cell is None else str(cell) for name, cell in line.items()} for line in lines]
    assert spelled == [row | {"source": table.name} for row in rows]


def test_outputs_never_replace_inputs(write, capsys):
    table = write("a.csv", *steady(range(5)))
    profile = write("v.toml", 'base = "table"')
    for option, path in [("--out", table), ("--summary", profile), ("--out", table.with_suffix(".xlsx"))]:
        before = path.exists() and path.read_text()
        assert main(["replay", str(table), "--vehicle", str(profile), option, str(path)]) == 1
        assert str(path) in capsys.readouterr().err
        assert before == (path.exists() and path.read_text())


def test_without_numba_the_rows_are_the_same(replay, write, tmp_path):
    log = write("a.log", *gzip.decompress(DEMO.read_bytes()).decode().splitlines()[:6000])
    replay(log, "--as-board")
    command = [
        sys.executable,
        "-m",
        "drivestyle_tools",
        "replay",
        log,
        "--as-board",
        "--out",
        tmp_path / "plain.csv",
    ]
    subprocess.run(command, env=os.environ | {"NUMBA_DISABLE_JIT": "1"}, check=True, capture_output=True)
    assert (tmp_path / "plain.csv").read_text() == (tmp_path / "rows.csv").read_text()
