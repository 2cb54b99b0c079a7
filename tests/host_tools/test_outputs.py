"""Whatever stops a write, the output is whole or untouched."""

import os
import signal
import subprocess
import sys

import pytest

from drivestyle_tools.errors import UserError
from drivestyle_tools.locations import DATA
from drivestyle_tools.output.files import check_outputs, replacing
from drivestyle_tools.output.kinds import ROWS

WRITER = """
import sys
from pathlib import Path
from drivestyle_tools.locations import DATA
from drivestyle_tools.output.files import replacing
with replacing(Path(sys.argv[1])) as stream:
    stream.write(bytes(100_000))
    print("half written", flush=True)
    sys.stdin.read()
"""


@pytest.fixture
def earlier(tmp_path):
    path = tmp_path / "rows.csv"
    path.write_text("earlier")
    return path


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL], ids=lambda stop: stop.name)
def test_a_stopped_writer_leaves_the_earlier_file(earlier, stop):
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen([sys.executable, "-c", WRITER, earlier], **pipes) as writer:
        assert writer.stdout.readline() == b"half written\n"
        writer.send_signal(stop)
        writer.wait(timeout=30)
    assert earlier.read_text() == "earlier"
    assert [path.name for path in earlier.parent.glob("[!.]*")] == [earlier.name]


def test_a_full_disk_is_named_and_leaves_the_earlier_file(earlier):
    capped = f"import resource\nresource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))\n{WRITER}"
    done = subprocess.run([sys.executable, "-c", capped, earlier], input="", capture_output=True, text=True)
    assert f"{earlier} was not written: File too large" in done.stderr
    assert earlier.read_text() == "earlier"
    assert list(earlier.parent.iterdir()) == [earlier]


def test_a_link_and_the_permissions_of_its_file_are_kept(earlier, tmp_path):
    earlier.chmod(0o600)
    link = tmp_path / "link.csv"
    link.symlink_to(earlier)
    with replacing(link) as stream:
        stream.write(b"later")
    assert link.is_symlink() and earlier.read_text() == "later"
    assert earlier.stat().st_mode & 0o777 == 0o600


def test_a_name_of_the_greatest_length_is_written(tmp_path):
    path = tmp_path / ("x" * os.pathconf(tmp_path, "PC_NAME_MAX"))
    with replacing(path) as stream:
        stream.write(b"whole")
    assert path.read_text() == "whole"


def test_a_pipe_is_written_to_and_not_replaced(tmp_path):
    pipe = tmp_path / "pipe"
    os.mkfifo(pipe)
    with open(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        with replacing(pipe) as stream:
            stream.write(b"rows")
        assert reader.read() == b"rows"


@pytest.mark.parametrize(
    ("outputs", "message"),
    [
        (["rows.csv"], "is also an input"),
        (["folder/../rows.csv"], "is also an input"),
        (["symbolic"], "is also an input"),
        (["hard"], "is also an input"),
        (["new", "./new"], "is also another output"),
        (["folder"], "is a folder"),
        (["absent/new"], "does not exist"),
    ],
)
def test_outputs_that_would_lose_something_are_refused(earlier, tmp_path, outputs, message):
    (tmp_path / "folder").mkdir()
    (tmp_path / "symbolic").symlink_to(earlier)
    (tmp_path / "hard").hardlink_to(earlier)  # one file under two names, as where letter case is ignored
    with pytest.raises(UserError, match=message):
        check_outputs([(tmp_path / name, ROWS) for name in outputs], [earlier, None])


def test_a_file_that_standard_output_is_appended_to_is_not_replaced(earlier):
    command = [sys.executable, "-m", "drivestyle_tools", "replay", DATA / "demo.log.gz", "--out=/dev/stdout"]
    with earlier.open("a") as appended:
        done = subprocess.run(command, stdout=appended, stderr=subprocess.PIPE, text=True)
    assert "standard output goes to" in done.stderr
    assert earlier.read_text() == "earlier"
