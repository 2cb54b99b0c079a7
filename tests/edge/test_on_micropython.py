"""What `drivestyle export` writes, alone in a folder, beside `drivestyle replay`."""

import ast
import inspect
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from drivestyle import Estimator
from drivestyle.behaviour.layout import TRACE_END
from drivestyle.coaching.layout import COACH_OUTPUTS
from drivestyle.sensing.frames import EXTENDED
from drivestyle.sensing.layout import TICKS_PER_SECOND
from drivestyle.sensing.sampled import SAMPLE_END
from drivestyle.style.layout import STYLE_OUTPUTS
from drivestyle_tools import api
from drivestyle_tools.cli import main
from drivestyle_tools.locations import DATA
from drivestyle_tools.model.file import bundled_model
from drivestyle_tools.replay.buffers import Buffers
from drivestyle_tools.replay.drive_kernel import ROW_STYLE, TICK_US
from drivestyle_tools.replay.intake import Intake
from drivestyle_tools.replay.source import Source
from drivestyle_tools.vehicles.vehicle import load_vehicle
from tests.firmware.rig import native_architecture
from tests.interpreters import BITS_32, NATIVE_64, ULAB, copy_packages, on_both

PROGRAM = Path(__file__).with_name("on_micropython.py").read_text()
ROW_PARTS = [
    ("state", SAMPLE_END),
    ("style", STYLE_OUTPUTS),
    ("behaviour", TRACE_END),
    ("coach", COACH_OUTPUTS),
]
ROW_FIELDS = sum(count for _, count in ROW_PARTS)
# Every method that takes nothing and gives a number or a name.
ANSWERS = [
    name
    for name, method in inspect.getmembers(Estimator, inspect.isfunction)
    if name[0] != "_"
    and len((signature := inspect.signature(method)).parameters) == 1
    and signature.return_annotation in (int, "int | None", "str | None")
]
# Vehicle: its recording, then kilometres and litres as computed from the raw bytes, each with its tolerance.
RECORDINGS = {
    "toyota-rav4": ("rav4.log.gz", (1.025, 0.01), (0.0948, 0.03)),
    "obd2": ("obd2-32min.log.gz", (26.68, 0.02), (1.170, 0.03)),
    "j1939": ("j1939-bike.log.gz", (1.475, 0.02), (0.130, 0.03)),
}


def log_of(vehicle, request):
    if vehicle == "demo":
        return DATA / "demo.log.gz"
    return request.getfixturevalue("shared") / "can" / RECORDINGS[vehicle][0]


class BareCPython:
    """Without site-packages, and so without drivestyle or numpy."""

    def run(self, script, folder, **_):
        done = subprocess.run(
            [sys.executable, "-ES", "-c", script], cwd=folder, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return done.stdout


def save_frames(source, folder):
    """Each frame with the tick that follows it, and how long after the tick before it came."""
    intake, records, payloads = Intake(source.vehicle), [], []
    for batch in source.log.batches():
        frames = intake.frames(batch, source.log.channels)
        ticks = -(-frames.time_us // TICK_US)
        late_ms = (frames.time_us - (ticks - 1) * TICK_US) // 1000
        records.append(np.column_stack((ticks, frames.channel, frames.can_id % EXTENDED, late_ms)))
        for start, length in zip(frames.start.tolist(), frames.length.tolist(), strict=True):
            payloads.append(bytes([length]) + frames.data[start : start + length].tobytes())
    np.concatenate(records).astype(np.int32).tofile(folder / "frames")
    (folder / "payloads").write_bytes(b"".join(payloads))
    return int(np.concatenate(records)[-1, 0]) + 1


def export(folder, vehicle, interpreter=None, fixed=True):
    native = ["--arch", native_architecture()] if interpreter is NATIVE_64 and native_architecture() else []
    arithmetic = [] if fixed else ["--arithmetic", "float"]
    assert main(["export", "--vehicle", vehicle, "--out", str(folder), *native, *arithmetic]) == 0


def with_the_files_of_the_core(folder):
    """In the place of the linked module."""
    (folder / "drivestyle.py").unlink()
    copy_packages(folder)


def run_both(interpreter, log, vehicle, folder, fixed=True, before=""):
    """What the exported folder and the desktop make of a log of one trip."""
    source = Source(log, load_vehicle(vehicle))
    ticks = save_frames(source, folder)
    np.zeros((-(-ticks // TICKS_PER_SECOND), ROW_FIELDS), np.int32).tofile(folder / "rows")
    names = {"ROW_PARTS": ROW_PARTS, "ANSWERS": ANSWERS, "BUFFER_NAMES": Buffers._fields}
    settings = [f"{name} = {value}" for name, value in (names | {"TICKS": ticks, "FIXED": fixed}).items()]
    printed = interpreter.run("\n".join([before, *settings, PROGRAM]), folder, heap_bytes=16 << 20)

    source = Source(log, source.vehicle)
    session = source.session(bundled_model(source.vehicle.profile.vehicle_class), fixed=fixed)
    desktop, rows = SimpleNamespace(), []
    for piece in source.play(session):
        rows.append(np.delete(piece.stretch.rows, np.s_[SAMPLE_END:ROW_STYLE], axis=1))
        vars(desktop).update({name: buffer.copy() for name, buffer in session.buffers._asdict().items()})
    desktop.rows = np.concatenate(rows)
    board = SimpleNamespace(answers=ast.literal_eval(printed))
    for name in (*Buffers._fields, "rows"):
        setattr(board, name, np.fromfile(folder / name, getattr(desktop, name).dtype))
    # The desktop leaves out the rows before the first speed.
    board.rows = board.rows.reshape(-1, ROW_FIELDS)[-len(desktop.rows) :]
    assert len(desktop.rows) > ticks / TICKS_PER_SECOND - 10
    return board, desktop


def assert_same_bits(board, desktop):
    for name in ("rows", *Buffers._fields):
        np.testing.assert_array_equal(getattr(board, name), getattr(desktop, name), name)


@pytest.mark.parametrize(
    "interpreter", [BITS_32, NATIVE_64, BareCPython()], ids=["32-bit", "native", "cpython"]
)
@pytest.mark.parametrize("vehicle", ["demo", *RECORDINGS])
def test_with_the_heap_locked_it_equals_replay_as_board(interpreter, vehicle, tmp_path, request):
    log = log_of(vehicle, request)
    export(tmp_path, vehicle, interpreter)
    board, desktop = run_both(interpreter, log, vehicle, tmp_path)
    assert_same_bits(board, desktop)

    (trip,), answers = api.replay(log, vehicle, as_board=True), board.answers
    assert answers["distance_m"] == pytest.approx(1000 * trip.summary["distance_km"], abs=0.51)
    assert answers["fuel_ml"] == pytest.approx(1000 * trip.summary["fuel_l"], abs=0.51)
    assert answers["duration_s"] == int(trip.summary["duration_s"])
    assert answers["trip_behaviour"] == trip.summary["behaviour"]
    assert answers["style"] is None  # the trip is over
    if vehicle in RECORDINGS:
        _, distance, fuel = RECORDINGS[vehicle]
        assert answers["distance_m"] / 1000 == pytest.approx(*distance)
        assert answers["fuel_ml"] / 1000 == pytest.approx(*fuel)


@on_both
def test_the_files_of_the_core_run_unchanged(micropython, tmp_path, request):
    export(tmp_path, "demo")
    with_the_files_of_the_core(tmp_path)
    assert_same_bits(*run_both(micropython, log_of("demo", request), "demo", tmp_path))


@pytest.mark.parametrize(("vehicle", "linked"), [("demo", True), ("toyota-rav4", False)])
def test_the_float_form_runs_on_ulab_arrays(vehicle, linked, tmp_path, request):
    export(tmp_path, vehicle, fixed=False)
    if not linked:
        with_the_files_of_the_core(tmp_path)
    board, desktop = run_both(ULAB, log_of(vehicle, request), vehicle, tmp_path, fixed=False)
    np.testing.assert_array_equal(board.rows, desktop.rows)
    np.testing.assert_allclose(board.mixture, desktop.mixture, rtol=1e-9, atol=1e-12)


def test_the_lock_catches_one_bit_too_many(tmp_path, request):
    export(tmp_path, "demo")
    overflowing = (
        "from drivestyle import Estimator\nsound = Estimator.tick\n"
        "Estimator.tick = lambda self: int(sound(self)) << 30 >> 30"
    )
    with pytest.raises(AssertionError, match="MemoryError"):
        run_both(BITS_32, log_of("demo", request), "demo", tmp_path, before=overflowing)
