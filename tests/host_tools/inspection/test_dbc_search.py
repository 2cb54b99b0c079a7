"""`inspect --dbc FOLDER`."""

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

SPEED = [("VehicleSpeed", 16, 0.01, 0, "km/h")]
FILLING = {f"Other{number}": [] for number in range(9)}


@pytest.fixture
def folder(tmp_path):
    """One make in two parts, and others that use some of the same identifiers for something else."""
    (tmp_path / "files" / "deep").mkdir(parents=True)
    folder = tmp_path / "files"
    write_dbc(folder / "deep" / "_common.dbc", {"Chassis": SPEED, **FILLING})
    engine = {"Engine": [("FuelRate", 16, 0.01, 0, "L/h")]}
    write_dbc(folder / "deep" / "ours.DBC", engine, 'CM_ "IMPORT _common.dbc";', first_id=0x200)
    write_dbc(
        folder / "a_few.dbc", {**FILLING, "Wrong": [("VehicleSpeed", 16, 0.02, 0, "km/h")]}, first_id=0xF7
    )
    write_dbc(folder / "huge.dbc", {f"M{number}": SPEED for number in range(900)}, first_id=0)
    (folder / "short.dbc").write_text((folder / "deep" / "_common.dbc").read_text().replace(": 8 X", ": 3 X"))
    (folder / "deep" / "model.dbc").write_text('CM_ "IMPORT ours.DBC";')
    (folder / "broken.dbc").write_text("not a DBC file")
    return folder


@pytest.fixture
def log(tmp_path, folder):
    parts = frames(folder / "deep" / "_common.dbc", {"Chassis.VehicleSpeed": DRIVE.kph})
    parts += frames(folder / "deep" / "ours.DBC", {"Engine.FuelRate": DRIVE.lph})
    return write_log(tmp_path / "a.log", parts, [(1, "can0 333#00")])


def test_the_file_that_fits_is_found_with_its_parts(tmp_path, folder, log, capsys):
    profile, keys = drafted(tmp_path, log, folder)
    assert keys["bus"]["main"]["dbc"] == ["files/deep/ours.DBC", "files/deep/_common.dbc"]
    summary = replayed(log, profile).summary
    assert (summary["distance_km"], summary["fuel_l"]) == pytest.approx((DISTANCE_KM, FUEL_L), rel=0.01)
    printed = capsys.readouterr().out
    assert printed.index("deep/model.dbc") < printed.index("a_few.dbc")
    assert "1 could not be read" in printed


def test_where_only_other_makes_are_there_nothing_is_drafted(tmp_path, folder, log, capsys):
    for path in (folder / "deep").iterdir():
        path.unlink()
    assert main(["inspect", str(log), "--dbc", str(folder), "--out", str(tmp_path / "p.toml")]) == 1
    assert "No DBC file in" in capsys.readouterr().err
    assert not (tmp_path / "p.toml").exists()


def test_a_folder_without_dbc_files(tmp_path, log, capsys):
    (tmp_path / "empty").mkdir()
    assert main(["inspect", str(log), "--dbc", str(tmp_path / "empty")]) == 1
    assert "holds no .dbc file" in capsys.readouterr().err


@pytest.mark.parametrize(("name", "distance_km"), [("rav4", 1.025), ("obd2-32min", 26.68)])
def test_real_logs_find_their_files(shared, tmp_path, name, distance_km):
    log = shared / f"can/{name}.log.gz"
    profile, _ = drafted(tmp_path, log, shared / "dbc")
    assert replayed(log, profile).summary["distance_km"] == pytest.approx(distance_km, rel=0.01)
