import subprocess
import sys

from drivestyle_tools.locations import DATA

WATCHED = """
import sys
from drivestyle_tools.cli import main

def refuse(event, _):
    if event == "socket.__new__":
        raise SystemExit("opened a socket")

sys.addaudithook(refuse)
assert main(sys.argv[1:]) == 0
assert "can.interfaces.socketcan" not in sys.modules
print("done")
__import__("socket").socket()
"""


def test_replay_opens_no_socket(tmp_path):
    command = [
        sys.executable,
        "-c",
        WATCHED,
        "replay",
        DATA / "demo.log.gz",
        "--report",
        tmp_path / "trip.html",
    ]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.stdout.endswith("done\n"), done.stderr
    assert done.stderr.endswith("opened a socket\n")  # the script's own last line, so the watch works
