import itertools
import os
import re
import time
from contextlib import ExitStack
from types import SimpleNamespace

import can
import pytest

from drivestyle_tools import api
from drivestyle_tools.cli import main
from drivestyle_tools.commands import run as run_command
from drivestyle_tools.display import freshness
from drivestyle_tools.live import hearing
from drivestyle_tools.live.clocks import SenderClock
from drivestyle_tools.live.unit import Unit
from drivestyle_tools.locations import DATA, DBC
from drivestyle_tools.model.file import bundled_model
from drivestyle_tools.replay.session import Session
from drivestyle_tools.vehicles.vehicle import load_vehicle
from tests.host_tools.live.running import (
    ANY_PORT,
    MOTION,
    eventually,
    frames_of,
    motion,
    process,
    rows_in,
    run_here,
    status_at,
    without_source,
)
from tests.host_tools.rows import each_row

DEMO = DATA / "demo.log.gz"
VIRTUAL = ("run", "--vehicle", "demo", "--interface", "virtual", "--channel", "can0")


def replayed(path, vehicle=None):
    return without_source(row for trip in api.replay(path, vehicle) for row in each_row(trip.rows))


def write_log(path, *stretches):
    """The demo car's speed, ten times a second, for each (first second, seconds)."""
    tenths = (tenth for first, seconds in stretches for tenth in range(first * 10, (first + seconds) * 10))
    frames = (f"{MOTION:X}#{motion(50 + tenth % 70 / 10).hex()}" for tenth in itertools.count())
    path.write_text("".join(f"({5 + t / 10:.6f}) can0 {f}\n" for t, f in zip(tenths, frames, strict=False)))
    return path


def send(messages):
    with ExitStack() as stack:
        names = {message.channel for message in messages}
        buses = {n: stack.enter_context(can.Bus(n, "virtual", preserve_timestamps=True)) for n in names}
        for message in messages:
            buses[message.channel].send(message)


def read(path):
    with can.LogReader(path) as reader:
        return list(reader)


@pytest.mark.parametrize(
    ("vehicle", "name", "channels"),
    [("toyota-rav4", "rav4", ["can0", "can1"]), ("obd2", "obd2-32min", ["can0"])],
)
def test_a_log_through_a_virtual_bus_gives_the_rows_of_replay(
    vehicle, name, channels, shared, capfd, caplog, state_home
):
    log = shared / f"can/{name}.log.gz"
    messages, expected = read(log), replayed(log)

    def drive(url):
        send(messages)
        time.sleep(0.3)

    run_here(["run", "--vehicle", vehicle, "--interface", "virtual", "--channel", *channels], drive, caplog)
    assert without_source(rows_in(capfd.readouterr().out)) == expected
    assert len(expected) >= 60 and not state_home.exists()


def test_a_bus_that_sleeps_ends_the_trip_without_empty_rows_and_wakes_to_another(
    tmp_path, capfd, caplog, monkeypatch
):
    log = write_log(tmp_path / "drive.log", (0, 20), (25, 10), (400, 10))
    messages = read(log)
    newest_s = [messages[0].timestamp - 1]
    monkeypatch.setattr(SenderClock, "place", lambda _, stamps_s: stamps_s)
    monkeypatch.setattr(SenderClock, "complete_s", lambda _: newest_s[0])

    def drive(url):
        for first, end, until_s in ((0, 200, 29), (200, 300, 300)):
            send(messages[first:end])
            time.sleep(0.3)
            newest_s[0] = until_s
        eventually(lambda: "Trip 1 is over" in caplog.text)
        eventually(lambda: status_at(url)["state"] == "no_data")
        send(messages[300:])

    run_here(VIRTUAL, drive, caplog)
    rows = without_source(rows_in(capfd.readouterr().out))
    assert rows == replayed(log, "demo")
    assert rows[23]["speed_kph"] is None and rows[-1]["trip"] == 2


def test_a_silence_goes_straight_to_no_data_and_other_frames_without_speed_to_unknown(monkeypatch):
    session = Session(load_vehicle("demo"), bundled_model("car"), channels=["a"])
    unit, states = Unit(session, None, lambda _: None), []
    for tenth, can_id in enumerate([MOTION] * 25 + [None] * 40 + [MOTION] * 20 + [0x110] * 30):
        monkeypatch.setattr(freshness, "time", SimpleNamespace(monotonic=lambda now=tenth / 10: now))
        if can_id:
            unit.take(session.frames(frames_of([(tenth * 100_000, can_id, motion(50) + bytes(4))]), ["a"]))
        unit.take(session.advance(tenth * 100_000))
        states.append(unit.status.current()["state"])
    assert [state for state, _ in itertools.groupby(states)][1:] == ["moving", "no_data", "moving", "unknown"]


def test_can_fd_frames_are_decoded_recorded_and_replayed_alike(tmp_path, capfd, caplog):
    (tmp_path / "fd.dbc").write_text(
        'VERSION ""\nBU_: A\nBO_ 256 WIDE: 64 A\n SG_ SPEED : 480|16@1+ (0.01,0) [0|400] "km/h" A\n'
    )
    (profile := tmp_path / "fd.toml").write_text(
        'class = "car"\n[bus.main]\ndbc = "fd.dbc"\n[signals]\nspeed = "WIDE.SPEED"\n'
    )
    wide = {"data": bytes(60) + motion(88), "is_fd": True, "is_extended_id": False, "channel": "can0"}
    messages = [can.Message(1 + n / 10, 0x100 + n % 2, **wide) for n in range(100)]
    words = ["run", "--vehicle", profile, *VIRTUAL[3:], "--record", tmp_path / "logs"]
    run_here(words, lambda _: send(messages), caplog)
    rows = rows_in(capfd.readouterr().out)
    [trip] = api.replay(*(tmp_path / "logs").iterdir(), profile)
    assert rows[-1]["speed_kph"] == 88 and trip.summary["frames"] == 100
    assert without_source(rows) == without_source(each_row(trip.rows))
    assert "500000 and 2000000 bit/s, listen-only" in caplog.text


@pytest.mark.parametrize("name", ["can/rav4.log.gz", "table"])
def test_a_played_file_gives_the_rows_of_replay(name, shared, capfd, state_home):
    log = min((shared / "tables/kit").iterdir(), key=os.path.getsize) if name == "table" else shared / name
    assert main(["run", "--log", str(log), "--speed", "inf", *ANY_PORT]) == 0
    assert without_source(rows_in(capfd.readouterr().out)) == replayed(log)
    assert not state_home.exists()


def test_playing_keeps_the_pace_and_cuts_long_pauses_short(tmp_path, capfd):
    log = write_log(tmp_path / "drive.log", (0, 10), (90_000, 10))
    words = ["run", "--log", str(log), "--vehicle", "demo", *ANY_PORT, "--speed"]
    main([*words, "inf"])
    started_s = time.monotonic()
    assert main([*words, "20"]) == 0
    assert 1.45 < time.monotonic() - started_s < 30
    assert {row["trip"] for row in rows_in(capfd.readouterr().out)} == {1, 2}


def test_learning_outlives_a_restart_and_a_torn_save(tmp_path, capfd):
    def forecasts(folder):
        assert main(["run", "--log", str(DEMO), "--speed", "inf", "--state", str(folder), *ANY_PORT]) == 0
        return [row["next_fuel_lph"] for row in rows_in(capfd.readouterr().out)]

    first = forecasts(tmp_path / "kept")
    assert first == [row["next_fuel_lph"] for row in replayed(DEMO)]
    older, newer = sorted((tmp_path / "kept").iterdir(), key=os.path.getmtime)
    (tmp_path / "torn").mkdir()
    (tmp_path / "torn" / older.name).write_bytes(older.read_bytes())
    (tmp_path / "torn" / newer.name).write_bytes(newer.read_bytes()[:100])
    assert len({tuple(first), tuple(forecasts(tmp_path / "kept")), tuple(forecasts(tmp_path / "torn"))}) == 3


def test_a_save_that_fails_is_told_once_and_stops_nothing(tmp_path, capfd, caplog):
    words = ["run", "--log", str(DEMO), "--speed", "inf", "--state", str(tmp_path), *ANY_PORT]
    assert main(words) == 0
    for slot in tmp_path.glob("*.state"):
        slot.unlink()
        slot.mkdir()
    capfd.readouterr()
    assert main(words) == 0
    assert caplog.text.count("cannot be written") == 1
    assert without_source(rows_in(capfd.readouterr().out)) == replayed(DEMO)


def test_the_service_starts_with_the_options_in_the_manual(monkeypatch):
    root = DBC.parent
    unit = (root / "firmware/drivestyle_firmware/pi/drivestyle.service").read_text()
    options = re.findall(r"OPTIONS=(.*?)' ", (root / "docs/pi.md").read_text(encoding="utf-8"))
    words = re.search(r"ExecStart=\S+ (.*)", unit)[1].replace("$OPTIONS", *options).split()
    monkeypatch.setattr(run_command, "_listen", lambda *given: started.append(given))
    started = []
    assert main(words) == 0
    assert started[0][1].name == "toyota-rav4"
    assert str(started[0][0].history.parent) == "/var/lib/drivestyle"  # the one folder that it may write to


def test_on_a_serial_adapter_it_only_listens_and_sigterm_saves_the_trip(serial_port, state_home):
    words = ("run", "--vehicle", "demo", "--interface", "slcan", "--channel", serial_port.name)
    line = b"t1004" + motion(72).hex().encode() + b"\r"
    with process(*words) as child:
        assert child.url.startswith("http://127.0.0.1:") and status_at(child.url)["state"] == "no_data"
        eventually(lambda: serial_port.write(line) or status_at(child.url).get("time_s"))
        assert status_at(child.url)["state"] == "moving"
        child.terminate()
        printed, said = child.communicate(timeout=30)
    assert child.returncode == 0 and "Trip 1 is over" in said
    assert rows_in(printed)[-1]["speed_kph"] == 72
    assert set(serial_port.written().split()) == {b"C", b"V", b"S6", b"L"}
    with process(*words) as child:
        assert "learnt before" in child.said and str(state_home) in child.said
    with process(*words, "--no-state") as child:
        assert "learnt" not in child.said


def test_a_reader_that_stalls_holds_up_neither_the_display_nor_the_end(serial_port):
    reading, writing = os.pipe2(os.O_NONBLOCK)
    os.write(writing, bytes(1 << 22))  # fills the pipe
    os.set_blocking(writing, True)
    line = b"t1004" + motion(72).hex().encode() + b"\r"
    words = ("run", "--vehicle", "demo", "--interface", "slcan", "--channel", serial_port.name)
    with process(*words, stdout=writing) as child:
        eventually(lambda: serial_port.write(line) or status_at(child.url).get("time_s") == 2)
        child.terminate()
        assert child.wait(30) == 0
    os.close(reading)
    os.close(writing)


@pytest.mark.parametrize(
    ("stray", "advice"),
    [
        ([], "Nothing heard yet on virtual channel can0"),
        ([can.Message(is_error_frame=True)], "Is the bit rate really 500000?"),
        ([can.Message(arbitration_id=0x555)], "though frames arrive"),
    ],
)
def test_a_lack_of_speed_is_explained(stray, advice, caplog, monkeypatch):
    monkeypatch.setattr(hearing, "PATIENCE_S", 1.2)

    def drive(url):
        with can.Bus("can0", "virtual") as bus:
            eventually(lambda: any(map(bus.send, stray)) or "WARNING" in caplog.text)

    run_here(VIRTUAL, drive, caplog)
    assert advice in caplog.text


def test_the_display_says_when_no_board_is_heard(caplog, monkeypatch):
    monkeypatch.setattr(hearing, "PATIENCE_S", 0.1)
    run_here(["display", *VIRTUAL[3:]], lambda _: eventually(lambda: "WARNING" in caplog.text), caplog)
    assert "Nothing heard yet" in caplog.text


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("--interface virtual --channel a", "needs --vehicle"),
        ("--interface virtual --vehicle demo", "its own --channel"),
        ("--interface virtual --vehicle demo --channel a b", "its own --channel"),
        ("--interface virtual --vehicle toyota-rav4 --channel a a", "its own --channel"),
        ("--interface virtual --vehicle kit --channel a", "describes a table"),
        ("--interface virtual --vehicle demo --channel a --poll-obd2", "no OBD-II replies"),
        ("--interface virtual --vehicle demo --channel a --status-bus 1", "--status-bus is 1"),
        ("--interface virtual --vehicle demo --channel a b --status-bus 1", "--status-bitrate"),
        ("--interface virtual --vehicle demo --channel a --status-bus 0 --status-id FE", "--status-id"),
        ("--interface virtual --vehicle demo --channel a --state FILE", "cannot hold the learnt state"),
        ("--log LOG --status-bus 0", "reaches no bus"),
        ("--log LOG --poll-obd2", "reaches no bus"),
    ],
)
def test_what_cannot_work_is_refused(words, cause, capfd):
    names = {"LOG": str(DEMO), "FILE": str(DBC / "demo.dbc")}
    assert main(["run", *(names.get(word, word) for word in words.split()), *ANY_PORT]) == 1
    assert cause in capfd.readouterr().err


def test_an_unsettled_check_is_repeated_at_the_start(tmp_path, caplog):
    (profile := tmp_path / "mine.toml").write_text('# CHECK: the unit is assumed.\nbase = "j1939"\n')
    words = ["run", "--vehicle", str(profile), "--interface", "virtual", "--channel", "a"]
    run_here(words, lambda url: None, caplog)
    assert "is not settled: the unit is assumed." in caplog.text
