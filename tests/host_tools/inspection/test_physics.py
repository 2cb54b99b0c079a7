"""Movement decides before names do, and a draft that makes no sense says so."""

import re

import numpy as np
import pytest

from drivestyle_tools.cli import main
from tests.host_tools.inspection.made_up import (
    DISTANCE_KM,
    DRIVE,
    drafted,
    frames,
    replayed,
    write_dbc,
    write_log,
)
from tests.host_tools.inspection.test_inspect import write_table
from tests.host_tools.inspection.test_other_makes import SPEED, signal_of, try_out

RPM = (16, 1, 0, "rpm")
PERCENT = (8, 0.5, 0, "%")
BY_SECOND = DRIVE.gear[::10]


def table(folder, **columns):
    known = {"time_s": DRIVE.time_s, "Speed [km/h]": DRIVE.kph.round(2)}
    return write_table(folder / "a.csv", known | {name: np.round(each, 2) for name, each in columns.items()})


@pytest.mark.parametrize(
    "target", [800 + DRIVE.time_s // 7 % 2, 1300 - 5 * DRIVE.time_s], ids=["warm", "cold"]
)
def test_an_idle_target_is_not_the_engine_speed_whatever_its_name(tmp_path, target):
    values = {"Engine.EngineRpm": target, "M.Q": DRIVE.rpm}
    keys, _ = try_out(tmp_path, {"Engine": [("EngineRpm", *RPM)], "M": [("Q", *RPM)]}, values)
    assert keys["signals"]["engine_speed"] == "M.Q"


def test_the_engine_idles_where_a_shaft_stands(tmp_path):
    values = {"M.A": DRIVE.rpm * (DRIVE.kph > 0), "M.B": DRIVE.rpm}
    keys, _ = try_out(tmp_path, {"M": [("A", *RPM), ("B", *RPM)]}, values)
    assert keys["signals"]["engine_speed"] == "M.B"


def test_an_idle_target_alone_gives_no_gear(tmp_path, capsys):
    _, trip = try_out(tmp_path, {"M": [("EngineRpm", *RPM)]}, {"M.EngineRpm": 750})
    assert np.isnan(trip.rows["gear"]).all()
    assert "M.EngineRpm was passed over: it does not move with the speed" in capsys.readouterr().out


@pytest.mark.parametrize("silent", [(20, 80), (50, 62)])
def test_a_complete_speed_beats_a_better_named_one_with_a_hole(tmp_path, silent):
    dbc = write_dbc(tmp_path / "car.dbc", SPEED | {"Wheels": [("WheelFL", 8, 1, 0, "km/h")]})
    lines = frames(dbc, {"Chassis.VehicleSpeed": DRIVE.kph, "Wheels.WheelFL": DRIVE.kph})
    kept = [line for line in lines if " 101#" in line[1] or not silent[0] < line[0] < silent[1]]
    log = write_log(tmp_path / "a.log", kept)
    summary = replayed(log, drafted(tmp_path, log, dbc)[0]).summary
    assert summary["distance_km"] == pytest.approx(DISTANCE_KM, rel=0.01)


@pytest.mark.parametrize(
    ("idle", "names"),
    [
        (7, ""),
        (15, '15 "Zzz" 1 "1st" 2 "2nd" 3 "3rd" 4 "4th" 5 "5th"'),
        (15, '15 "Zzz" 1 "D" 2 "D" 3 "D" 4 "D" 5 "D"'),
    ],
    ids=["bare code", "strange name", "all called D"],
)
def test_a_code_among_the_gears_is_unknown(tmp_path, idle, names):
    messages = SPEED | {"M": [("Gear", 4, 1, 0, ""), ("N", *RPM)]}
    dbc = write_dbc(tmp_path / "car.dbc", messages, f"VAL_ 257 Gear {names} ;" * bool(names))
    values = {
        "Chassis.VehicleSpeed": DRIVE.kph,
        "M.N": DRIVE.rpm,
        "M.Gear": np.where(DRIVE.gear, DRIVE.gear, idle),
    }
    log = write_log(tmp_path / "a.log", frames(dbc, values))
    profile, keys = drafted(tmp_path, log, dbc)
    assert signal_of(keys["signals"]["gear"]) == "M.Gear"
    gears = replayed(log, profile).rows["gear"][:110]
    assert gears[BY_SECOND > 0].tolist() == BY_SECOND[BY_SECOND > 0].tolist()
    assert not (gears[BY_SECOND == 0] > 5).any()


def test_gears_that_are_counted_from_another_number(tmp_path):
    _, trip = try_out(tmp_path, {"M": [("Gear", 4, 1, 0, "")]}, {"M.Gear": DRIVE.gear + 3})
    assert trip.rows["gear"][:110].tolist() == BY_SECOND.tolist()
    assert any("4 is assumed to be first gear" in note for note in trip.summary["notes"])


def test_a_brake_switch_that_is_0_when_pressed(tmp_path):
    _, trip = try_out(tmp_path, {"M": [("BrakePressed", 1, 1, 0, "")]}, {"M.BrakePressed": 1 - DRIVE.brake})
    assert trip.rows["brake_pressed"][:110].tolist() == DRIVE.brake[::10].tolist()


def test_signals_that_cannot_be_used_as_the_dbc_has_them_are_named(tmp_path, capsys):
    signals = [("PackVoltage", 16, 0.1, 0, "V"), ("PackCurrent", 16, 0.1, -999, ""), ("Gear", 16, 1, 0, "")]
    try_out(tmp_path, {"M": signals}, {"M.PackVoltage": 390, "M.PackCurrent": DRIVE.kw, "M.Gear": DRIVE.gear})
    named = re.findall(r"M\.(\w+) was passed over", capsys.readouterr().out)
    assert sorted(named) == ["Gear", "PackCurrent", "PackVoltage"]


def test_a_gear_that_is_0_at_speed_is_passed_over(tmp_path, capsys):
    gear = np.where(DRIVE.kph > 90, 5, 0)
    keys, _ = try_out(tmp_path, {"M": [("Gear", 4, 1, 0, "")]}, {"M.Gear": gear})
    assert "gear" not in keys["signals"]
    assert "M.Gear was passed over" in capsys.readouterr().out


def test_of_two_nameless_signals_the_pedal_is_the_one_that_leads(tmp_path):
    values = {"M.A": DRIVE.pedal, "M.B": np.roll(DRIVE.pedal, -7)}
    keys, _ = try_out(tmp_path, {"M": [("A", *PERCENT), ("B", *PERCENT)]}, values)
    assert keys["signals"]["pedal"] == "M.B"


def test_a_wastegate_is_no_pedal(tmp_path):
    path = table(tmp_path, **{"Wastegate Duty (%)": DRIVE.pedal})
    assert "pedal" not in drafted(tmp_path, path)[1]["signals"]


@pytest.mark.parametrize(
    ("columns", "cause"),
    [
        ({"Batt P [kW]": DRIVE.kw, "Fuel rate [L/h]": DRIVE.lph}, "only its fuel is counted"),
        ({"Batt P [kW]": DRIVE.kw - DRIVE.kw.mean(), "Engine RPM [rpm]": DRIVE.rpm}, "an engine that drives"),
        ({"Batt I [A]": DRIVE.kw / 0.4}, "no voltage above 40 V"),
        ({"Batt pwr": DRIVE.kw}, "its unit is not known"),
        ({"Batt P [kW]": np.sin(DRIVE.time_s) / 10}, "neither follows"),
    ],
)
def test_a_battery_column_is_never_dropped_in_silence(tmp_path, capsys, columns, cause):
    drafted(tmp_path, table(tmp_path, **columns))
    assert re.search(rf"{re.escape(next(iter(columns)))} was passed over: .*{cause}", capsys.readouterr().out)


def test_a_battery_that_hardly_follows_the_effort_is_signed_by_its_balance(tmp_path):
    path = table(tmp_path, **{"Batt P [kW]": -9 - np.sin(DRIVE.time_s)})
    assert replayed(path, drafted(tmp_path, path)[0]).summary["energy_kwh"] == pytest.approx(0.27, abs=0.03)


def test_a_draft_that_fails_its_own_check_says_so_with_every_result(tmp_path, capsys):
    keys, trip = try_out(tmp_path, {"M": [("N", *RPM)]}, {"M.N": 2500 + 900 * np.sin(DRIVE.time_s * 1.3)})
    assert keys["signals"]["engine_speed"] == "M.N"
    assert "fails its own check" in capsys.readouterr().out
    assert any("engine speed does not rise and fall" in note for note in trip.summary["notes"])


@pytest.mark.parametrize(
    ("column", "values", "failure"),
    [
        ("gear", 0 * DRIVE.gear, "the gear is 0 for 100%"),
        ("pedal_pct", 50 - DRIVE.pedal / 2, "whether or not the pedal is pressed"),
        ("fuel_lph", DRIVE.lph / 100, "the fuel comes to 0.1 L/100 km"),
        ("fuel_lph", DRIVE.lph, None),
    ],
)
def test_any_profile_is_checked(tmp_path, capsys, column, values, failure):
    path = write_table(tmp_path / "a.csv", {"time_s": DRIVE.time_s, "speed_kph": DRIVE.kph, column: values})
    assert main(["inspect", str(path), "--vehicle", "table"]) == 0
    failures = [line for line in capsys.readouterr().out.splitlines() if line.startswith("Failed check")]
    assert [failure in line for line in failures] == [True] * bool(failure)


def test_an_assumed_unit_comes_with_the_entry_for_the_other(tmp_path):
    path = write_table(tmp_path / "a.csv", {"time_s": DRIVE.time_s, "speed": (DRIVE.kph / 1.609344).round(2)})
    profile, _ = drafted(tmp_path, path)
    profile.write_text(re.sub(r"(?m)^speed = .*\n# Or: ", "", profile.read_text()))
    assert replayed(path, profile).summary["distance_km"] == pytest.approx(DISTANCE_KM, rel=0.01)


def test_each_runner_up_works_when_pasted(tmp_path):
    messages = {"M": [("WheelSpeed", 16, 0.01, 0, ""), ("Speed_mph", 16, 0.01, 0, "")]}
    try_out(tmp_path, messages, {"M.WheelSpeed": DRIVE.kph, "M.Speed_mph": DRIVE.kph / 1.609344})
    text = (tmp_path / "draft.toml").read_text()
    entries = re.findall(r"^# Or: (.*)", text, re.MULTILINE)
    assert len(entries) == 2
    for entry in entries:
        (tmp_path / "draft.toml").write_text(re.sub(r"(?m)^speed = .*", entry, text))
        summary = replayed(tmp_path / "a.log", tmp_path / "draft.toml").summary
        assert summary["distance_km"] == pytest.approx(DISTANCE_KM, rel=0.01)
