"""A run keeps its adapter, its state and its recording, whatever else happens on the computer."""

import os
import signal
import stat
from urllib.parse import urlsplit

import pytest

from drivestyle_tools.cli import main
from drivestyle_tools.live.claims import own_recording
from drivestyle_tools.locations import DATA
from tests.host_tools.live.running import eventually, motion, process, status_at

LINE = b"t1004" + motion(72).hex().encode() + b"\r"


def on(serial_port):
    return ["run", "--vehicle", "demo", "--interface", "slcan", "--channel", serial_port.name]


def test_a_second_run_is_refused_and_leaves_the_first_alone(serial_port, tmp_path, capfd):
    record = ["--record", str(tmp_path / "logs")]
    with process(*on(serial_port), *record) as first:
        serial_port.written()
        for words, cause in [
            (["--no-state", "--listen", urlsplit(first.url).netloc], "already in use"),
            (["--no-state", "--listen", "0"], "Another program is using"),
            (["--listen", "0"], "is writing the learnt state"),
            (["--no-state", "--listen", "0", *record], "is writing the recording"),
        ]:
            assert main([*on(serial_port), *words]) == 1
            assert cause in capfd.readouterr().err
        assert serial_port.written() == b""
        eventually(lambda: serial_port.write(LINE) or status_at(first.url).get("time_s"))
    with process(*on(serial_port), *record) as after_a_kill:
        assert after_a_kill.poll() is None


def test_a_hang_up_saves_the_state_and_the_recording_for_their_owner_alone(serial_port, state_home, tmp_path):
    state_home.mkdir(parents=True)
    (state_home / "00000000-a.state").touch(0o644)
    with process(*on(serial_port), "--record", tmp_path / "logs") as child:
        eventually(lambda: serial_port.write(LINE) or status_at(child.url).get("time_s"))
        child.stdout.close()
        child.stderr.close()
        for number in (signal.SIGHUP, signal.SIGTERM, signal.SIGHUP):
            child.send_signal(number)
        child.wait(30)
    kept = [*state_home.iterdir(), *(tmp_path / "logs").iterdir()]
    assert sorted(path.suffix for path in kept if path.stat().st_size) == [".gz", ".state"]
    assert {stat.S_IMODE(path.stat().st_mode) for path in kept} == {0o600}


@pytest.mark.parametrize("speed", ["inf", "20"])
def test_a_played_log_goes_on_past_a_stalled_reader_and_ends_on_sigterm(speed, tmp_path):
    reading, writing = os.pipe2(os.O_NONBLOCK)
    os.write(writing, bytes(1 << 22))  # fills the pipe
    os.set_blocking(writing, True)
    words = ("run", "--log", DATA / "demo.log.gz", "--speed", speed, "--state", tmp_path)
    with process(*words, stdout=writing) as child:
        eventually(lambda: (status_at(child.url).get("time_s") or 0) > 30, 20)
        child.terminate()
        assert child.wait(10) == 0
    assert any(tmp_path.glob("*.state"))
    os.close(reading)
    os.close(writing)


def test_a_played_log_ends_when_its_reader_has_gone():
    with process("run", "--log", DATA / "demo.log.gz", "--speed", "5") as child:
        child.stdout.close()
        assert child.wait(20) == 1 and "Broken pipe" in child.stderr.read()


def test_a_folder_that_takes_no_lock_stops_nothing(tmp_path):
    (tmp_path / ".recording.lock").mkdir()
    with own_recording(tmp_path):
        assert (tmp_path / ".recording.lock").is_dir()
