"""`inspect` on real recordings, against the right answers that come with them."""

import json
import re
import shlex
import shutil
from pathlib import Path

import pytest

from drivestyle_tools.cli import main
from drivestyle_tools.locations import DBC
from drivestyle_tools.replay.jobs import Settings, replay_file
from drivestyle_tools.vehicles.vehicle import load_vehicle
from tests.host_tools.inspection.made_up import drafted, replayed

GUIDE = Path(__file__).parents[3] / "docs" / "adding-a-vehicle.md"


def test_the_toyota_files_give_what_the_built_in_profile_gives(shared, tmp_path):
    log = shared / "can/rav4.log.gz"
    profile, keys = drafted(tmp_path, log, *sorted(shared.glob("dbc/toyota*")))
    assert keys["signals"]["engine_speed"] in ("ENG1F07.NE1", "ENGINE_RPM.RPM")  # not the turbine's
    assert keys["radar"]["left"] == {"signal": "TRACK_A_*.LAT_DIST", "sign": -1}
    trip, (built_in,) = replayed(log, profile), replay_file(log, Settings(load_vehicle("toyota-rav4"))).trips
    assert trip.summary["distance_km"] == pytest.approx(1.025, rel=0.005)
    assert trip.summary["fuel_l"] == pytest.approx(0.0948, rel=0.01)
    for column in ("speed_kph", "fuel_lph", "pedal_pct", "gear", "cruise_active", "lead_distance_m"):
        assert trip.rows[column] == pytest.approx(built_in.rows[column], nan_ok=True), column


def test_the_walk_through(shared, tmp_path, monkeypatch):
    files = {
        "drive.log.gz": "can/rav4.log.gz",
        "powertrain.dbc": "dbc/toyota_2017_ref_pt.dbc",
        "radar.dbc": "dbc/toyota_adas.dbc",
    }
    for name, origin in files.items():
        shutil.copy(shared / origin, tmp_path / name)
    monkeypatch.chdir(tmp_path)
    profile = Path("my-car.toml")
    for kind, block in re.findall(r"```(\w+)\n(.*?)```", GUIDE.read_text(), re.DOTALL):
        lines = block.splitlines()
        if kind == "sh":
            assert [main(shlex.split(line)[1:]) for line in lines] == [0] * len(lines)
        elif kind == "toml":
            assert set(lines) <= set(profile.read_text().splitlines())
        else:
            before, after = ("\n".join(line[1:] for line in lines if line[0] != sign) for sign in "+-")
            assert before in profile.read_text()
            profile.write_text(profile.read_text().replace(before, after))
    (trip,) = json.loads(Path("trips.json").read_text())["trips"]
    assert (trip["distance_km"], trip["fuel_l"]) == pytest.approx((1.025, 0.0948), rel=0.01)


@pytest.mark.parametrize(
    ("log", "dbc", "protocol", "totals"),
    [
        ("obd2-32min", "dbc/OBD-v4.4.dbc", "obd2", (26.68, 1.170)),
        ("j1939-bike", DBC / "j1939.dbc", "j1939", (1.475, 0.130)),
    ],
)
def test_standards_are_recognised_whoever_sends(shared, tmp_path, log, dbc, protocol, totals):
    log = shared / f"can/{log}.log.gz"
    profile, keys = drafted(tmp_path, log, shared / dbc)
    summary = replayed(log, profile).summary
    assert keys["bus"]["main"]["protocol"] == protocol
    assert (summary["distance_km"], summary["fuel_l"]) == pytest.approx(totals, rel=0.01)


def test_inputs_come_with_range_and_rate(shared, capsys):
    assert main(["inspect", str(shared / "can/rav4.log.gz")]) == 0
    printed = capsys.readouterr().out
    assert re.search(r"can0 +1:00 +53,680 +895", printed)
    assert re.search(r"^gear +2 to 5 +3[12] Hz", printed, re.MULTILINE)
    assert re.search(r"^speed +\d+ to 73 km/h +41 Hz", printed, re.MULTILINE)
    assert re.search(r"^lane offset +missing", printed, re.MULTILINE)
    assert "gateway" not in printed


def test_slow_polling_rules_out_behaviour(shared, capsys):
    assert main(["inspect", str(shared / "can/obd2-32min.log.gz")]) == 0
    printed = capsys.readouterr().out
    assert "behind a gateway" in printed
    assert re.search(r"^speed +0 to 86 km/h +every 7.0 s", printed, re.MULTILINE)
    assert "Cannot tell from this log: the forecast, behaviour" in printed
    assert re.search(r"^pedal .* REPLY.PEDAL_D *$", printed, re.MULTILINE)


def test_a_gap_is_told_although_the_vehicle_is_parked(shared, capsys):
    main(["inspect", str(shared / "formats/j1939-parked.asc.gz")])
    assert "the longest 5.7 s" in capsys.readouterr().out


@pytest.mark.parametrize("table", ["kit/2017-07-14_Seat_Leon_KA_KA_Frei", "mafalda/opel_corsa_02"])
def test_a_table_gives_what_its_built_in_profile_gives(shared, tmp_path, table):
    path = shared / f"tables/{table}.csv.gz"
    profile, _ = drafted(tmp_path, path)
    rows, built_in = replayed(path, profile).rows, replay_file(path, Settings()).trips[0].rows
    for column in ("speed_kph", "pedal_pct", "engine_rpm", "fuel_lph"):
        assert rows[column] == pytest.approx(built_in[column], nan_ok=True), column
