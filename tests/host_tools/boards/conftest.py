"""A real MicroPython at a serial port: the desktop one on a pty or, with BOARD_PORT set, any board."""

import os

import pytest

from drivestyle_tools.boards.connection import connected
from drivestyle_tools.cli import main
from tests.interpreters import NATIVE_64
from tests.serial_interpreter import interpreter_on_pty

WIPE = """
import os
for name in os.listdir():
    if name.startswith('drivestyle') or name in ('main.py', 'main_before_drivestyle.py'):
        if os.stat(name)[0] & 0x4000:
            for inner in os.listdir(name):
                os.remove(name + '/' + inner)
            os.rmdir(name)
        else:
            os.remove(name)
"""


@pytest.fixture
def port(tmp_path):
    if given := os.environ.get("BOARD_PORT"):
        with connected(given) as link:
            link.run(WIPE)
        yield given
    else:
        NATIVE_64.require()
        (tmp_path / "board").mkdir()
        with interpreter_on_pty(tmp_path / "board") as name:
            yield name


@pytest.fixture
def drivestyle(port, capsys):
    """Runs a command on the board, and gives its exit status and all that it printed."""

    def run(*words):
        status = main([*map(str, words), "--port", port])
        return status, "".join(capsys.readouterr())

    return run


@pytest.fixture
def flash(drivestyle):
    return lambda vehicle="demo", *more: drivestyle(
        "flash", "--board", "generic", "--vehicle", vehicle, *more
    )
