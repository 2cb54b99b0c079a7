"""The programs in examples/, each in a folder that `drivestyle export` has written."""

import gzip
import re
import shutil
import subprocess
import sys
from pathlib import Path

from drivestyle_tools import api
from drivestyle_tools.locations import DATA
from drivestyle_tools.model.file import bundled_model
from tests.edge.test_on_micropython import export
from tests.interpreters import NATIVE_64, ULAB

ROOT = Path(__file__).parents[1]
EXAMPLES = ROOT / "examples"

# Stand-ins for a board: a gentle minute, then one of launches and emergency stops.
MACHINE = """
import micropython, sys
now_ms = 0
lit = bytearray(120)

def speed():
    second, rest = now_ms // 1000, now_ms % 12000
    if second < 60:
        return 6000
    return 1000 + (rest * 12 // 10 if rest < 8000 else (12000 - rest) * 24 // 10)

class Pin:
    OUT = 1
    def __init__(self, name, mode): pass
    def value(self, on):
        lit[now_ms // 1000] = on
        if now_ms >= 119000:
            micropython.heap_lock()
            assert micropython.heap_unlock() == 1, "the heap was not locked"
            micropython.heap_unlock()
            print(list(lit))
            sys.exit()

class CAN:
    MODE_SILENT, FLAG_RTR = 3, 1
    def __init__(self, number, bitrate, mode):
        assert mode == CAN.MODE_SILENT
        self.due_ms, self.data = 0, bytearray(4)
    def set_filters(self, filters): pass
    def recv(self, frame):
        if now_ms >= self.due_ms:
            self.due_ms += 50
            self.data[0] = speed() & 255
            self.data[1] = speed() >> 8
            frame[0] = 0x100
            frame[1] = self.data
            return frame
"""
TIME = """
import machine
def ticks_ms(): return machine.now_ms
def ticks_add(a, b): return a + b
def ticks_diff(a, b): return a - b
def sleep_ms(ms): machine.now_ms += ms
"""


def test_the_python_can_program_tells_what_replay_does(tmp_path):
    export(tmp_path, "demo")
    with gzip.open(DATA / "demo.log.gz") as stream:
        (tmp_path / "drive.log").write_bytes(b"".join(stream.readlines()[:9000]))
    program = shutil.copy(EXAMPLES / "replay_with_python_can.py", tmp_path)
    printed = subprocess.check_output([sys.executable, program, "drive.log", "can0"], cwd=tmp_path, text=True)
    lines = [line.rsplit(" ", 2) for line in printed.splitlines()]
    (trip,) = api.replay(tmp_path / "drive.log", as_board=True)
    same = [line[0] == style for line, style in zip(lines, trip.rows["style_name"], strict=False)]
    assert len(same) > 60 and sum(same) >= 0.95 * len(same)  # its clock is a sum of floats
    assert abs(int(lines[-1][2]) - 1000 * trip.summary["distance_km"]) < 40


def test_the_led_lights_for_violent_driving_alone_with_the_heap_locked(tmp_path):
    export(tmp_path, "demo", NATIVE_64)
    (tmp_path / "machine.py").write_text(MACHINE)
    (tmp_path / "time.py").write_text(TIME)
    lit = re.findall(r"\d", NATIVE_64.run((EXAMPLES / "warning_led.py").read_text(), tmp_path))
    assert set(lit[:60]) == {"0"} and set(lit[100:]) == {"1"}


def test_the_ulab_program_shows_the_mixture(tmp_path):
    export(tmp_path, "table", fixed=False)
    lines = ULAB.run((EXAMPLES / "mixture_on_ulab.py").read_text(), tmp_path).splitlines()
    assert len(lines) == 6 and "accelerat" in lines[1] and "cruising" in lines[-1]
    mean_kph, spread_kph = map(int, re.findall(r"at (\d+) \+- (\d+)", lines[-1])[0])
    assert abs(mean_kph - 80) < 3 * spread_kph < 90


def test_the_readme_program_runs(tmp_path):
    export(tmp_path, "demo")
    (program,) = re.findall(r"```python\n(.*?)```", (ROOT / "README.md").read_text(), re.DOTALL)
    given = "bus, can_id, data = 0, 0x100, bytes([0x20, 0x1C, 0, 0])\n"
    printed = subprocess.check_output([sys.executable, "-ES", "-c", given + program], cwd=tmp_path, text=True)
    assert printed.removesuffix(" None 0\n") in bundled_model("car").style.names
