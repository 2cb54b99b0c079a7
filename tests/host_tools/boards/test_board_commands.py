"""`drivestyle board check`, `pull` and `reset`, through the real mpremote."""

import gzip
import json
from pathlib import Path
from zipfile import ZipFile

import pytest

from drivestyle_tools.boards import image
from drivestyle_tools.boards.connection import Connection, connected
from drivestyle_tools.export import module
from drivestyle_tools.locations import DATA
from drivestyle_tools.model.file import bundled_model, load_model, model_bytes
from tests.firmware.drives import steady
from tests.firmware.rig import SLOTS, Rig
from tests.host_tools.history.drives import stored

FORMAT_1 = Path(__file__).parents[2] / "stored/format-1"
STAND_IN_ULAB = b"""
import array as arrays
class numpy:
    def zeros(count):
        return arrays.array("f", bytes(4 * count))
    def array(values):
        return arrays.array("f", list(values))
"""


@pytest.fixture
def check(drivestyle):
    def run(log, vehicle):
        status, printed = drivestyle("board", "check", "--log", log, "--vehicle", vehicle, "--json")
        report = json.JSONDecoder().raw_decode(printed)[0]
        assert status == bool(report["mismatches"])
        return report

    return run


@pytest.fixture
def short_log(tmp_path):
    """Two trips, an hour apart, with a short, a remote and an error frame."""
    with gzip.open(DATA / "demo.log.gz", "rt") as stream:
        lines = stream.readlines()[6000:9000]
    time = lines[500].split()[0]
    lines[500:500] = [f"{time} can0 {frame}\n" for frame in ("100#01", "100#R", "20000004#0004000000000000")]
    later = [f"({float(line[1:18]) + 3600.037:.6f}{line[18:]}" for line in lines]
    (tmp_path / "short.log").write_text("".join(lines + later))
    return tmp_path / "short.log"


def test_the_demo_drive_matches_the_desktop_and_allocates_nothing(flash, check):
    flash()
    report = check(DATA / "demo.log.gz", "demo")
    assert (report["rows"], report["mismatches"], report["allocated_bytes"]) == (601, 0, 0)
    assert all(report[name] > 0 for name in ("heap_bytes", "frame_us", "word_us", "step_us", "second_us"))


@pytest.mark.parametrize(
    ("log", "vehicle", "rows"),
    [("rav4", "toyota-rav4", 60), ("j1939-bike", "j1939", 218)],
)
def test_a_real_log_matches_the_desktop_and_allocates_nothing(log, vehicle, rows, flash, check, shared):
    flash(vehicle)
    report = check(shared / f"can/{log}.log.gz", vehicle)
    assert report["rows"] >= rows and (report["mismatches"], report["allocated_bytes"]) == (0, 0)


def test_gaps_and_bad_frames_match_too_and_the_model_is_the_boards_own(flash, check, short_log):
    flash("demo", "--model", DATA / "heavy.model")
    report = check(short_log, "demo")
    assert (report["trips"], report["mismatches"]) == (2, 0)


@pytest.mark.parametrize(
    ("sound", "faulty", "message"),
    [("& 2047", "& 1023", "the first at"), ("self.keeper.after_row()", "[self]", "MemoryError")],
)
def test_firmware_that_errs_or_allocates_fails(
    sound, faulty, message, flash, drivestyle, port, short_log, monkeypatch
):
    flash()
    source = module.board_source
    monkeypatch.setattr(module, "board_source", lambda *a, **k: source(*a, **k).replace(sound, faulty))
    with connected(port) as link:
        keep = image.USED_BY_CHECK
        unit = image.cross_compiled.__wrapped__(
            "startup", image.UNIT_MODULE, keep, True, link.facts().architecture
        )
        link.write(f"{image.UNIT_MODULE}.mpy", unit)
    status, printed = drivestyle("board", "check", "--log", short_log)
    assert status == 1 and message in printed


def test_a_board_flashed_for_another_vehicle_is_not_compared(flash, drivestyle, short_log):
    flash("obd2")
    status, printed = drivestyle("board", "check", "--log", short_log, "--vehicle", "demo")
    assert status == 1 and "another profile (obd2)" in printed


@pytest.fixture
def driven(flash, port, tmp_path, monkeypatch):
    """The board gets the slots that the firmware wrote in the rig, on a trip of 600 m."""
    monkeypatch.chdir(tmp_path)
    rig = Rig(tmp_path / "rig", "pyboard")
    rig.run(steady(0, 30), 215)
    flash()
    with connected(port) as link:
        for ours, theirs in zip(SLOTS, json.loads(link.read("drivestyle.json"))["slots"], strict=True):
            link.write(theirs, (rig.folder / ours).read_bytes())


@pytest.fixture
def pull(drivestyle, tmp_path):
    def run():
        assert (
            drivestyle("board", "pull", "--summary", tmp_path / "t.json", "--out", tmp_path / "m.model")[0]
            == 0
        )
        return json.loads((tmp_path / "t.json").read_text())["trips"], load_model(tmp_path / "m.model")

    return run


def is_as_flashed(model):
    pulled, flashed = (
        each.style.buffers(6, False)[1][-each.style.learnt_size(6) :]
        for each in (model, bundled_model("car"))
    )
    return pulled == pytest.approx(flashed, abs=1e-3)


def test_pull_gives_the_trips_and_a_model_that_has_learnt_until_a_reset(driven, pull, drivestyle):
    (trip,), model = pull()
    assert trip["distance_km"] == pytest.approx(0.6, abs=0.005) and trip["fuel_l"] == pytest.approx(
        0.03, abs=0.001
    )
    assert not is_as_flashed(model)
    assert model.fuel.to_json()["motion"]["blocks"] == 1
    assert sum(trip["fuel_by_cause_l"].values()) == pytest.approx(trip["fuel_l"])
    assert drivestyle("board", "reset")[0] == 0
    trips, model = pull()
    assert trips == [trip] and is_as_flashed(model)
    assert drivestyle("board", "reset", "--trips")[0] == 0
    assert pull()[0] == []


def test_a_trip_pulled_twice_into_a_history_counts_once(driven, drivestyle, tmp_path, monkeypatch):
    (folder := tmp_path / "office").mkdir()
    monkeypatch.chdir(folder)
    for driver in ("Ann", "Bob"):
        assert (
            drivestyle("board", "pull", "--history", "h.sqlite", "--vehicle-id", "van", "--driver", driver)[0]
            == 0
        )
    assert stored("h.sqlite", "driver") == ["Ann"]
    assert stored("h.sqlite", "vehicle_id", "distance_km") == [("van", pytest.approx(0.6, abs=0.005))]
    assert [path.name for path in folder.iterdir()] == ["h.sqlite"]


def test_saved_trips_outlive_a_check_and_a_flash_and_go_only_when_asked(
    driven, pull, flash, check, short_log
):
    trips, model = pull()
    assert check(short_log, "demo")["mismatches"] == 0 and flash()[0] == 0
    assert pull()[0] == trips and model_bytes(pull()[1]) == model_bytes(model)
    status, printed = flash("j1939")
    assert status == 0 and "keeps its last 1 trip, but starts learning afresh" in printed
    assert pull()[0] == trips and trips[0]["vehicle"] == "demo"
    assert flash("obd2", "--discard-saved")[0] == 0 and pull()[0] == []


@pytest.mark.parametrize("writes", [0, 2, 5])
def test_a_flash_that_is_cut_short_at_any_write_loses_no_trip(writes, driven, pull, flash, monkeypatch):
    write, allowed = Connection.write, iter(range(writes))

    def cut_short(link, path, content):
        if next(allowed, None) is None:
            link.transport.fs_writefile(path, content[:20])
            raise KeyboardInterrupt
        write(link, path, content)

    with monkeypatch.context() as patch:
        patch.setattr(Connection, "write", cut_short)
        assert flash("obd2")[0] == 130
    assert flash("obd2")[0] == 0
    assert [trip["distance_km"] for trip in pull()[0]] == pytest.approx([0.6], abs=0.005)


@pytest.fixture
def released(port, tmp_path, monkeypatch):
    """A board as release 0.1.0 left it, without its code. Gives the trips that release pulled from it."""
    monkeypatch.chdir(tmp_path)
    with connected(port) as link, ZipFile(FORMAT_1 / "board.zip") as files:
        for name in files.namelist():
            if "/" in name:
                link.make_folder(name.partition("/")[0])
            link.write(name, files.read(name))
    pulled = json.loads((FORMAT_1 / "board-trips.json").read_text())["trips"]
    return [trip | {"source": port, "driver": None, "vehicle_id": None} for trip in pulled]


def test_a_board_of_the_first_release_opens_whole_and_keeps_all_through_a_flash(released, pull, flash):
    trips, model = pull()
    assert trips == released and len(trips) == 8
    assert model.style.to_json() == load_model(FORMAT_1 / "board.model").style.to_json()
    assert flash("demo", "--model", FORMAT_1 / "car.model")[0] == 0
    assert pull()[0] == released and pull()[1].style.to_json() == model.style.to_json()


def test_an_upgrade_that_is_cut_short_keeps_the_learning(released, pull, flash, monkeypatch):
    write, model = Connection.write, ["--model", FORMAT_1 / "car.model"]

    def cut_short(link, path, content):
        write(link, path, content[:20] if path == image.MODEL_FILE else content)
        if path == image.MODEL_FILE:
            raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(Connection, "write", cut_short)
        assert flash("demo", *model)[0] == 130
    assert flash("demo", *model)[0] == 0
    assert pull()[1].style.to_json() == load_model(FORMAT_1 / "board.model").style.to_json()


def test_slots_that_cannot_be_read_are_not_passed_over(flash, drivestyle, port, tmp_path):
    flash()
    with connected(port) as link:
        for slot in json.loads(link.read("drivestyle.json"))["slots"]:
            link.write(slot, link.read(slot)[:-1])
    for status, printed in (drivestyle("board", "pull", "--history", tmp_path / "h.sqlite"), flash()):
        assert status == 1 and "--discard-saved" in printed


def test_a_board_of_the_first_release_can_be_reset_or_get_another_model(released, pull, flash, drivestyle):
    assert "overwrote 2 older trips" in drivestyle("board", "pull")[1]
    learnt = pull()[1].style.components
    assert drivestyle("board", "reset")[0] == 0
    trips, model = pull()
    assert trips == released and (model.style.components != learnt).any()
    assert flash()[0] == 0 and pull()[0] == released
    assert "overwrote" not in drivestyle("board", "pull", "--summary", "t.json", "--out", "m.model")[1]


def test_pull_does_not_overwrite_an_earlier_pull_by_default(driven, drivestyle):
    assert drivestyle("board", "pull")[0] == 0
    assert "would be lost" in drivestyle("board", "pull")[1]


def test_the_float_form_agrees_but_makes_garbage(flash, check, port, short_log):
    with connected(port) as link:
        if not link.facts().ulab_float_bytes:
            link.write("ulab.py", STAND_IN_ULAB)
    assert flash("demo", "--arithmetic", "float")[0] == 0
    report = check(short_log, "demo")
    assert (report["arithmetic"], report["mismatches"]) == ("float", 0) and report["allocated_bytes"] > 0
