"""What `inspect` does with tables, odd names and logs that offer nothing."""

import numpy as np
import pytest

from drivestyle_tools.cli import main
from tests.host_tools.inspection.made_up import (
    DISTANCE_KM,
    DRIVE,
    FUEL_L,
    drafted,
    frames,
    replayed,
    write_dbc,
    write_log,
)


@pytest.fixture
def dbc(tmp_path):
    return write_dbc(tmp_path / "car.dbc", {"M": [("Speed", 16, 0.01, 0, "km/h")]})


@pytest.fixture
def log(tmp_path, dbc):
    return write_log(tmp_path / "a.log", frames(dbc, {"M.Speed": DRIVE.kph}))


def write_table(path, columns, separator=",", title=""):
    rows = zip(*(np.asarray(each).astype(str) for each in columns.values()), strict=True)
    text = "\n".join(separator.join(row) for row in [columns, *rows])
    path.write_text(title + (text.replace(".", ",") if separator == ";" else text) + "\n", encoding="utf-8")
    return path


def test_a_table_with_its_own_names_units_and_words(tmp_path):
    columns = {
        "Zeit (ms)": (DRIVE.time_s * 1000).round().astype(int),
        "Speed limit (mph)": np.full(len(DRIVE.kph), 50),
        "Speed (mph)": (DRIVE.kph / 1.609344).round(2),
        "Fuel flow (L/min)": (DRIVE.lph / 60).round(5),
        "Drehzahl [1/min]": DRIVE.rpm.round(),
        "throttle_pedal": (DRIVE.pedal / 100).round(4),
        "Gear": np.where(DRIVE.gear, DRIVE.gear.astype(str), "N"),
        "Brake": np.where(DRIVE.brake, "on", "off"),
        "Indicator": np.where(DRIVE.left, "left", np.where(DRIVE.right, "right", "off")),
        "Weather": np.full(len(DRIVE.kph), "fine"),
    }
    path = write_table(tmp_path / "a.csv", columns, ";", "Speed test of 3 March\n\n")
    trip = replayed(path, drafted(tmp_path, path)[0])
    assert (trip.summary["distance_km"], trip.summary["fuel_l"]) == pytest.approx(
        (DISTANCE_KM, FUEL_L), rel=0.01
    )
    assert np.nanmax(trip.rows["pedal_pct"]) == pytest.approx(DRIVE.pedal.max(), abs=1.5)
    assert trip.rows["gear"][:110].tolist() == DRIVE.gear[::10].tolist()
    assert trip.rows["brake_pressed"][:110].tolist() == DRIVE.brake[::10].tolist()
    assert set(trip.rows["turn_signal"]) == {"left", "right", "none"}


@pytest.mark.parametrize(
    ("times", "keys"),
    [
        ((DRIVE.time_s * 1000).round().astype(int), {"time_unit": "ms"}),
        (
            [f"01/02/2024 10:{each // 60:02.0f}:{each % 60:04.1f}" for each in DRIVE.time_s],
            {"date_order": "dmy"},
        ),
    ],
)
def test_what_a_time_column_leaves_open_is_marked(tmp_path, times, keys):
    path = write_table(tmp_path / "a.csv", {"timestamp": times, "speed_mps": (DRIVE.kph / 3.6).round(2)})
    profile, found = drafted(tmp_path, path)
    assert found["table"] == {"time": "timestamp"} | keys
    assert "[table]\n# CHECK" in profile.read_text()
    assert replayed(path, profile).summary["distance_km"] == pytest.approx(DISTANCE_KM, rel=0.01)


def test_names_from_a_table_stay_text(tmp_path, capsys):
    name = "speed \\ ü # \x1b]0;x\x07 = '1' {a} \"b\" \x7f [km/h]"
    quoted = '"' + name.replace('"', '""') + '"'
    path = write_table(tmp_path / 'a\ngears = 3\n".csv', {"time": DRIVE.time_s, quoted: DRIVE.kph.round(2)})
    profile, keys = drafted(tmp_path, path)
    assert keys["signals"]["speed"]["signal"] == name
    assert "gears" not in keys
    assert "\x1b" not in capsys.readouterr().out
    assert replayed(path, profile).summary["distance_km"] == pytest.approx(DISTANCE_KM, rel=0.01)


def test_a_draft_in_another_folder_finds_an_oddly_named_dbc(tmp_path, log, dbc, monkeypatch):
    odd = dbc.rename(tmp_path / 'my "car" \\ ü.dbc')
    (tmp_path / "profiles").mkdir()
    monkeypatch.chdir(tmp_path)
    profile, keys = drafted(tmp_path / "profiles", log.name, odd.name)
    assert keys["bus"]["main"]["dbc"] == f"../{odd.name}"
    monkeypatch.chdir("/")
    assert replayed(log, profile).summary["distance_km"] == pytest.approx(DISTANCE_KM, rel=0.01)


def test_the_draft_is_printed_or_else_written_with_its_findings_printed(tmp_path, dbc, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    log = write_log(tmp_path / "a.log", frames(dbc, {"M.Speed": 0}))
    profile, _ = drafted(tmp_path, log, dbc)
    printed = capsys.readouterr().out
    assert "[signals]" not in printed and "CHECK: speed is taken from M.Speed, but" in printed
    assert main(["inspect", str(log), "--dbc", str(dbc)]) == 0
    assert profile.read_text() in capsys.readouterr().out


def test_without_a_dbc_file_the_identifiers_are_listed(tmp_path, capsys):
    lines = [(tick / 10, f"can0 1A0#5A{tick * tick % 251:02X}{tick % 16:X}7") for tick in range(300)]
    lines += [(second, "can1 18FF0001#00") for second in range(30)]
    assert main(["inspect", str(write_log(tmp_path / "a.log", lines))]) == 0
    rows = [line.split() for line in capsys.readouterr().out.splitlines()]
    assert ["can0", "1A0", "300", "10", "Hz", "5A", "**", "++"] in rows
    assert ["can1", "18FF0001", "30", "1.0", "Hz", "00"] in rows


def test_a_mirrored_bus_is_told_apart_by_its_channel(tmp_path, dbc):
    log = write_log(
        tmp_path / "a.log", *(frames(dbc, {"M.Speed": DRIVE.kph}, name) for name in ("can0", "can1"))
    )
    profile, keys = drafted(tmp_path, log, dbc)
    assert keys["bus"]["main"]["channel"] == "can0"
    assert replayed(log, profile).summary["distance_km"] == pytest.approx(DISTANCE_KM, rel=0.01)


def test_a_parked_vehicle_gives_a_draft_that_says_so(tmp_path, dbc):
    profile, _ = drafted(tmp_path, write_log(tmp_path / "a.log", frames(dbc, {"M.Speed": 0})), dbc)
    assert "the speed hardly changed" in profile.read_text()


@pytest.mark.parametrize("target", ["log", "dbc", "edited.toml"])
def test_out_replaces_nothing(tmp_path, log, dbc, target):
    (tmp_path / "edited.toml").write_text("# mine\n")
    out = {"log": log, "dbc": dbc}.get(target, tmp_path / target)
    before = out.read_bytes()
    assert main(["inspect", str(log), "--dbc", str(dbc), "--out", str(out)]) == 1
    assert out.read_bytes() == before


def test_a_silent_port_behind_a_gateway(tmp_path, capsys):
    log = write_log(tmp_path / "a.log", [(second, "can0 17F00010#2010000000000080") for second in range(30)])
    assert main(["inspect", str(log)]) == 0
    assert "have the logger poll OBD-II" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("messages", "cause"),
    [
        ({"Other": [], "M": [("Speed", 16, 0.01, 0, "km/h")]}, "None of the DBC files"),
        ({"M": [("Speed", 16, 1, 0, "km/h")]}, "its factor or unit must be wrong"),
    ],
)
def test_without_a_speed_the_cause_is_named_and_nothing_is_written(tmp_path, log, capsys, messages, cause):
    wrong, out = write_dbc(tmp_path / "wrong.dbc", messages), tmp_path / "out.toml"
    assert main(["inspect", str(log), "--dbc", str(wrong), "--out", str(out)]) == 1

    assert cause in capsys.readouterr().err
    assert not out.exists()


@pytest.mark.parametrize(
    "content", [b"", b"hello\n", b"time,speed\n", bytes(range(256)), b"time,speed\n0,1\n0,1\n"]
)
def test_a_file_without_a_drive_never_crashes(tmp_path, capsys, content):
    (tmp_path / "a.csv").write_bytes(content)
    code = main(["inspect", str(tmp_path / "a.csv")])
    assert "a.csv" in (capsys.readouterr().err if code else capsys.readouterr().out)


def test_a_bad_cell_in_the_speed_column_is_named(tmp_path, capsys):
    (tmp_path / "a.csv").write_text("time,speed [km/h]\n0,1\n1,2x\n2,3\n")
    assert main(["inspect", str(tmp_path / "a.csv")]) == 1
    assert "line 3: '2x'" in capsys.readouterr().err
