import gzip
import json
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import can
import pytest

from drivestyle_tools.history.file import add_trips
from drivestyle_tools.history.identity import Identity, Names
from drivestyle_tools.live.logbook import Logbook
from drivestyle_tools.live.unit import Unit
from drivestyle_tools.model.file import bundled_model
from drivestyle_tools.replay.file_dates import date_in_name
from drivestyle_tools.replay.session import Session
from drivestyle_tools.vehicles.vehicle import load_vehicle
from tests.host_tools.history.drives import MONDAY_S, drive, run, stored, write_log
from tests.host_tools.live.running import MOTION, eventually, frames_of, motion, process, run_here, status_at


@pytest.fixture
def history(tmp_path):
    return tmp_path / "history.sqlite"


@pytest.fixture
def add(history):
    def add(*words, into=history):
        assert run("replay", *words, "--history", into) == 0

    return add


def test_a_history_holds_the_summarys_figures_and_the_names(tmp_path, history, add):
    add(
        write_log(tmp_path / "a.csv"),
        "--driver",
        " Zoe\u0308 ",
        "--vehicle-id",
        "007",
        "--summary",
        tmp_path / "s.json",
    )
    (trip,) = json.loads((tmp_path / "s.json").read_text())["trips"]
    keys = ("driver", "vehicle_id", "started", "distance_km", "fuel_l", "duration_s")
    assert stored(history, *keys) == [tuple(map(trip.get, keys))]
    assert (trip["driver"], trip["vehicle_id"]) == ("Zo\u00eb", "007")


@pytest.mark.parametrize("start_s", [MONDAY_S, 0], ids=["dated", "undated"])
def test_the_same_trip_counts_once_however_it_comes(tmp_path, history, add, start_s, capsys):
    log = write_log(tmp_path / "a.csv", drive(start_s=start_s))
    (copy := tmp_path / "copy.csv.gz").write_bytes(gzip.compress(log.read_bytes()))
    add(log, "--driver", "Ann")
    add(log, copy)
    add(log, "--as-board", "--vehicle-id", "van")
    assert stored(history, "driver", "vehicle_id") == [("Ann", "van")]
    assert "Added 0 trips" in capsys.readouterr().out
    add(copy, "--driver", "Bea")
    with process(
        "run", "--log", log, "--speed", "inf", "--history", history, stdout=subprocess.DEVNULL
    ) as child:
        assert child.wait(60) == 0
    assert stored(history, "driver", "vehicle_id") == [("Bea", "van")]
    add(log, "--vehicle-id", "Van 1")
    assert stored(history, "driver", "vehicle_id") == [("Bea", "Van 1")]
    assert "1 trip got another driver or vehicle" in capsys.readouterr().out


def test_a_log_that_has_grown_or_is_read_anew_renews_its_trip(tmp_path, history, add):
    log = tmp_path / "a.csv"
    add(write_log(log, drive(60)))
    add(write_log(log, drive(150)))
    write_log(log, drive(300), drive(start_s=MONDAY_S + 5000))
    (rotated := tmp_path / "a.csv.gz").write_bytes(gzip.compress(log.read_bytes()))
    add(rotated)
    add(write_log(log, drive(150)))
    assert stored(history, "duration_s") == [299, 199]
    before_l = stored(history, "fuel_l")[0]
    add(write_log(log, drive(300, fuel_lph=12)))
    assert stored(history, "fuel_l") == pytest.approx([2 * before_l, stored(history, "fuel_l")[1]], rel=0.01)


def test_trips_that_are_alike_but_not_the_same_all_count(tmp_path, history, add):
    columns = ("vehicle_id", "driver", "trip")
    names = [("1", "Ann", "1"), ("2", "Ann", "1"), ("2", "Bea", "1"), ("2", "Bea", "2")]
    log = write_log(
        tmp_path / "export.csv", *(drive(start_s=0, names=each) for each in names), columns=columns
    )
    for _ in range(2):
        add(log, "--driver", "ignored")
        assert sorted(stored(history, "vehicle_id", "driver")) == [each[:2] for each in names]
    add(
        write_log(tmp_path / "a.csv", drive(seed=1)),
        write_log(tmp_path / "b.csv", drive(seed=1, start_s=MONDAY_S + 9)),
    )
    add(write_log(tmp_path / "c.csv", drive(seed=1, fuel_lph=9)))
    assert len(stored(history, "id")) == 7


@pytest.mark.parametrize("name", ["log.csv", "2024-03-01.csv"])
def test_logs_of_one_name_that_begin_with_a_long_standstill_are_told_apart(tmp_path, history, add, name):
    warming_up = "".join(f"{second},0,1\n" for second in range(150))
    for seconds in (200, 260):  # each log grows
        for seed in range(2):
            (folder := tmp_path / str(seed)).mkdir(exist_ok=True)
            add(write_log(folder / name, warming_up, drive(seconds, start_s=150, seed=seed)))
        assert stored(history, "duration_s") == [149 + seconds] * 2


def test_merging_counts_each_trip_once_and_keeps_corrections(tmp_path, history, add):
    one, other = tmp_path / "one.sqlite", tmp_path / "other.sqlite"
    logs = [
        write_log(tmp_path / f"{seed}.csv", drive(seed=seed, start_s=MONDAY_S + seed)) for seed in range(3)
    ]
    add(*logs[:2], "--driver", "Ann", into=one)
    add(*logs[1:], into=other)
    untouched = one.read_bytes()
    assert run("history", "merge", other, one, "--into", history) == 0
    add(logs[0], "--driver", "Bea")
    assert run("history", "merge", one, other, history, "--into", history) == 0
    assert stored(history, "driver") == ["Bea", "Ann", None] and one.read_bytes() == untouched


def test_a_removed_driver_leaves_no_trace(tmp_path, history, add, capsys):
    name = "O'Brien\"; DROP TABLE trips; --"
    add(write_log(tmp_path / "theirs.csv"), "--driver", name)
    add(write_log(tmp_path / "b.csv", drive(seed=1)), "--driver", "Bea")
    assert run("history", "remove", history, "--driver", "Bee") == 1
    assert "Did you mean Bea?" in capsys.readouterr().err
    assert run("history", "remove", history, "--driver", name) == 0
    assert stored(history, "driver") == ["Bea"]
    assert b"Brien" not in history.read_bytes() and b"theirs" not in history.read_bytes()


def test_other_files_and_newer_histories_are_refused_and_left_alone(tmp_path, history, add, capsys):
    log = write_log(tmp_path / "a.csv")
    add(log)
    (cut := tmp_path / "cut.sqlite").write_bytes(history.read_bytes()[:5000])
    for path, statement in (
        (history, "PRAGMA user_version = 2"),
        (tmp_path / "theirs.db", "CREATE TABLE t (a)"),
    ):
        with closing(sqlite3.connect(path)) as database:
            database.execute(statement)
    for path, cause in (
        (history, "format 2"),
        (tmp_path / "theirs.db", "not a history"),
        (write_log(tmp_path / "b.csv"), "not a history"),
        (cut, "malformed"),
    ):
        before = path.read_bytes()
        for words in (
            ("replay", log, "--history", path),
            ("history", "merge", path, "--into", tmp_path / "new"),
        ):
            assert run(*words) == 1 and cause in capsys.readouterr().err
        assert path.read_bytes() == before and not (tmp_path / "new").exists()


KILLED_MIDWAY = """
import os, pathlib, sys
from drivestyle_tools.history.file import add_trips
from drivestyle_tools.history.identity import Identity
def trips():
    for number in range(3000):  # more than SQLite's cache holds, so that the file itself is half written
        yield {"source": "x" * 2000, "duration_s": 1, "distance_km": 1}, Identity(str(number), str(number))
    os.kill(os.getpid(), 9)
add_trips(pathlib.Path(sys.argv[1]), trips())
"""


def test_a_kill_in_mid_write_leaves_the_history_as_it_was(tmp_path, history, add):
    add(write_log(tmp_path / "a.csv"))
    assert subprocess.run([sys.executable, "-c", KILLED_MIDWAY, history]).returncode == -9
    assert history.stat().st_size > 1e6
    add(write_log(tmp_path / "b.csv", drive(seed=1)))
    assert stored(history, "source") == ["a.csv", "b.csv"]


def test_writers_take_turns(history):
    def write(number):
        add_trips(
            history, [({"duration_s": 1, "distance_km": 1}, Identity(str(number % 6), str(number % 6)))]
        )

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(write, range(12)))
    assert len(stored(history, "id")) == 6


def test_a_live_trip_is_there_at_each_stop_and_counts_once(history, add, tmp_path):
    session = Session(load_vehicle("demo"), bundled_model("car"), source="can0", channels=["can0"])
    session.dated = True
    unit = Unit(session, None, lambda _: None, Logbook(history, Names("Ann"), lambda job: job(), live=True))

    def hear(first_s, last_s, speed_kph):
        for second in range(first_s, last_s):
            times_us = (1_000_000 * (MONDAY_S + second) + 100_000 * tenth for tenth in range(10))
            unit.take(
                session.frames(frames_of([(us, MOTION, motion(speed_kph)) for us in times_us]), ["can0"])
            )

    hear(0, 3, 0)
    hear(300, 318, 20)  # the first trip went nowhere
    assert not history.exists()
    hear(318, 322, 0)
    assert stored(history, "distance_km") == pytest.approx([0.1], abs=0.002)  # as a power cut would leave it
    hear(322, 412, 20)
    assert 0.35 < stored(history, "distance_km")[0] < 0.5
    (cut_short := tmp_path / "cut.sqlite").write_bytes(history.read_bytes())
    add(write_log(tmp_path / "recording.csv", drive(112, start_s=MONDAY_S + 300)), into=cut_short)
    assert stored(cut_short, "duration_s", "driver") == [(111, "Ann")]
    unit.take(session.finish())
    assert stored(history, "distance_km", "driver", "started") == [
        (pytest.approx(0.6, abs=0.003), "Ann", "2024-03-04T08:05:00+00:00")
    ]


@pytest.mark.parametrize(
    ("name", "first_s", "started"),
    [
        ("2017-07-05_Seat_Leon.csv", 26_190, "2017-07-05T07:16:30+00:00"),
        ("trackLog-2019-Mar-01_14-05-09.csv", 0, "2019-03-01T14:05:09+00:00"),
        ("van7_20240301_1405.csv", 50_709, "2024-03-01T14:05:09+00:00"),
        ("01.03.2024.csv", 0, "2024-03-01"),
        ("03-25-2024 run.csv", 0, "2024-03-25"),
        ("25_03_2024.csv", 2, "2024-03-25"),
        ("01-03-2024.csv", 0, None),
        ("2024-02-30.csv", 0, None),
        ("120240301.csv", 0, None),
    ],
)
def test_a_date_is_taken_from_the_name(name, first_s, started):
    found = date_in_name(name)
    assert (found and found.started(first_s * 10**6, first_s * 10**6)) == started


def test_a_clock_runs_on_from_the_names_day_and_a_date_in_the_log_comes_first(tmp_path, history, add):
    clocks = [f"23:50:{second:02}" for second in range(30)] + [f"00:10:{second:02}" for second in range(30)]
    (log := tmp_path / "2023-12-31 late.csv").write_text(
        "time_s,speed_kph\n" + ",40\n".join(clocks) + ",40\n"
    )
    add(log, write_log(tmp_path / "1999-2020-01-01.csv"))
    assert [started[:16] for started in stored(history, "started")] == [
        *("2023-12-31T23:50", "2024-01-01T00:10", "2024-03-04T08:00")
    ]


def test_run_on_a_bus_has_its_trip_in_the_history_when_it_is_stopped(history, caplog):
    def vehicle(url):
        with can.Bus("can0", "virtual", preserve_timestamps=True) as bus:
            for tenth in range(60):
                frame = {"arbitration_id": MOTION, "data": motion(72), "is_extended_id": False}
                bus.send(can.Message(timestamp=MONDAY_S + tenth / 10, **frame))
            eventually(lambda: (status_at(url).get("time_s") or 0) >= 5)

    words = ("run", "--vehicle", "demo", "--interface", "virtual", "--channel", "can0")
    run_here((*words, "--history", history, "--vehicle-id", "van"), vehicle, caplog)
    assert stored(history, "vehicle_id", "started", "distance_km") == [
        ("van", "2024-03-04T08:00:00+00:00", pytest.approx(0.118, abs=0.003))
    ]
