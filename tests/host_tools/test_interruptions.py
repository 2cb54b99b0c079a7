"""A command that is stopped, or finds the disk full, leaves earlier outputs as they were."""

import os
import resource
import signal
import subprocess
import sys
import time

import pytest

from drivestyle_tools.cli import main
from drivestyle_tools.locations import DATA
from tests.host_tools.test_existing_files import OUR_FILES

DEMO = DATA / "demo.log.gz"
COMMAND = (sys.executable, "-m", "drivestyle_tools")
LAPS = 100  # of a ten-minute drive: far more than is replayed before the signal


@pytest.fixture(scope="module", autouse=True)
def compiled():
    assert main(["replay", str(DEMO)]) == 0


def contents(folder):
    return {path.name: path.read_bytes()[:100] for path in folder.iterdir()}


@pytest.fixture
def outputs(tmp_path):
    folder = tmp_path / "outputs"
    folder.mkdir()
    earlier = {"rows.csv": "ROWS", "trip.json": "SUMMARY", "trip.html": "REPORT", "my.model": "MODEL"}
    for name, kind in earlier.items():
        (folder / name).write_bytes(OUR_FILES[kind])
    return folder


@pytest.mark.parametrize("logs", [1, 3])
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL], ids=lambda stop: stop.name)
def test_a_replay_that_is_stopped_midway(stop, logs, outputs, tmp_path):
    log, scratch = tmp_path / "long.log.gz", tmp_path / "scratch"
    log.write_bytes(DEMO.read_bytes() * LAPS)
    scratch.mkdir()
    before = contents(outputs)
    with subprocess.Popen(
        [*COMMAND, "replay", *[log] * logs, "--out=rows.csv", "--summary=trip.json"],
        cwd=outputs,
        env=os.environ | {"TMPDIR": str(scratch)},
        stderr=subprocess.PIPE,
        text=True,
    ) as replay:
        while replay.poll() is None and not any(scratch.glob("*/*")):  # until its first rows are written
            time.sleep(0.005)
        replay.send_signal(stop)
        complaint = replay.stderr.read()
    assert contents(outputs) == before
    if stop != signal.SIGKILL:
        assert (replay.returncode, complaint) == (130, "drivestyle: interrupted\n")
        assert not any(scratch.iterdir())


@pytest.mark.parametrize(
    "words",
    [
        "replay --out rows.csv",
        "replay --summary trip.json",
        "replay --report trip.html",
        "train --out my.model",
    ],
)
def test_a_full_disk_gives_one_message_that_names_the_output(words, outputs):
    before = contents(outputs)
    done = subprocess.run(
        [*COMMAND, *words.split(), DEMO],
        cwd=outputs,
        env=os.environ | {"PYTHONDONTWRITEBYTECODE": "1"},
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000)),
        capture_output=True,
        text=True,
    )
    assert done.returncode == 1 and "Traceback" not in done.stderr
    assert f"{words.split()[-1]} was not written" in done.stderr.splitlines()[-1]
    assert contents(outputs) == before
