"""Runs the firmware as `drivestyle flash` builds it, in real MicroPython, among the stand-ins."""

import json
import shutil
import struct
import subprocess
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from drivestyle.sensing.frames import EXTENDED
from drivestyle_tools.boards.board_file import load_board
from drivestyle_tools.boards.flashed import Flashed
from drivestyle_tools.boards.image import Target, build_image
from drivestyle_tools.boards.slots import write_saved
from drivestyle_tools.boards.status import StatusReader
from drivestyle_tools.boards.wiring import Options
from drivestyle_tools.model.file import bundled_model
from drivestyle_tools.vehicles.vehicle import load_vehicle
from tests.interpreters import NATIVE_64, UNIX_PROGRAM

STANDINS = Path(__file__).with_name("standins")
FRAME, REMOTE, CORRUPT, BUS_OFF, BROWN_OUT, CTRL_C, STUCK, FREED, MASKED, LOOK, UNPLUG, PLUG = range(12)
BOOT_S = 4.01  # the flashing window, and starting the controllers
SLOTS = ("drivestyle_a/saved", "drivestyle_b/saved")


@cache
def native_architecture():
    NATIVE_64.require()
    ask = [UNIX_PROGRAM, "-c", "import sys; print(sys.implementation._mpy >> 10 & 15)"]
    return "x64" if int(subprocess.check_output(ask)) == 2 else ""


def event(time_s, kind=FRAME, can_id=0, data=b"", bus=0):
    """`time_s` counts from the end of the boot."""
    return round((BOOT_S + time_s) * 1e6), kind, bus, can_id, len(data), data


@dataclass
class Outcome:
    journal: list  # (what, ms since the end of the boot, details)
    printed: bytes

    def noted(self, what):
        return [(ms, *details) for kind, ms, details in self.journal if kind == what]

    @property
    def frames(self):
        lines = [line.decode() for line in self.printed.split(b"\r")[:-1]]
        ids = [int(line[1:-17], 16) | EXTENDED * (line[0] == "T") for line in lines]
        return [(can_id, bytes.fromhex(line[-16:])) for can_id, line in zip(ids, lines, strict=True)]

    def history(self, name, first_id=Options.status_id):
        """The value of a status signal after each frame."""
        reader, values = StatusReader(first_id), []
        for frame in self.frames:
            assert reader.feed(*frame)
            if name in reader.status:
                values.append(reader.status[name])
        return values

    def last(self, name):
        return self.history(name)[-1]


@dataclass
class BoardFiles:
    """A folder, in the place of the files at the far end of a `Connection`."""

    folder: Path
    port = "the rig"

    def read(self, path):
        return (self.folder / path).read_bytes() if (self.folder / path).exists() else None

    def write(self, path, content):
        (self.folder / path).write_bytes(content)

    def write_zeros(self, path, size):
        self.write(path, bytes(size))

    def make_folder(self, path):
        (self.folder / path).mkdir(exist_ok=True)


class Rig:
    def __init__(self, folder, board, vehicle="demo", **options):
        self.folder, self.board, self.options = folder, load_board(board), Options(**options)
        self.vehicle = load_vehicle(vehicle)
        self.model = bundled_model(self.vehicle.profile.vehicle_class)
        target = Target(native_architecture(), ".")
        self.image = build_image(self.board, self.vehicle, self.model, self.options, target)
        shutil.copytree(STANDINS, folder)
        self.files = BoardFiles(folder)
        for name, content in (self.image.files | {"main.py": self.image.main}).items():
            self.files.write(name, content)
        self.flashed = Flashed("the rig", self.files.read)
        write_saved(self.files, self.flashed, self.flashed.buffers(), trips_made=0)

    def run(self, events, seconds, *, stdout=subprocess.PIPE, strict=True, **scenario):
        """Power on, and cut the power after `seconds`. `may_transmit` lists the buses it may send on."""
        scenario = {
            "port": self.board.platform,
            "wiring": self.board.buses,
            "crystal_hz": self.board.crystal_hz,
            "end_ms": round((BOOT_S + seconds) * 1000),
            "may_transmit": [],
            "engine": None,
            "stuck_buses": [],
            "wrong_rate_buses": [],
            "first_tick_ms": 0,
            "stall_ms": 0,
            "reset_cause": "PWRON_RESET",
            "screen_address": 0x3C,
            "spi_byte_us": 0,
        } | scenario
        (self.folder / "scenario.json").write_text(json.dumps(scenario))
        ordered = sorted(events, key=lambda event: event[0])
        (self.folder / "events.bin").write_bytes(b"".join(struct.pack("<qBBIb8s", *each) for each in ordered))
        command = [UNIX_PROGRAM, "main.py"]
        done = subprocess.run(command, cwd=self.folder, stdout=stdout, stderr=subprocess.PIPE, timeout=120)
        notes = map(json.loads, (self.folder / "journal.jsonl").read_text().splitlines())
        outcome = Outcome([(what, ms - round(BOOT_S * 1000), rest) for what, ms, rest in notes], done.stdout)
        if strict:
            assert (done.returncode, done.stderr) == (0, b"")
            faults = [note for note in outcome.journal if note[0] in ("violation", "unlocked", "reset")]
            assert not faults, (faults[:3], (done.stdout or b"")[-500:])
        return outcome
