"""The whole core, frames in to outputs, on real MicroPython beside `drivestyle replay`."""

import json
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from drivestyle.behaviour import layout as scoring
from drivestyle.pipeline import ROW_READY
from drivestyle.sensing import layout
from drivestyle.sensing.sampled import SAMPLE_END
from drivestyle.style.layout import STYLE, STYLE_OUTPUTS
from drivestyle_tools.cli import main
from drivestyle_tools.linker.board import board_source
from drivestyle_tools.locations import DATA
from drivestyle_tools.model.file import bundled_model
from drivestyle_tools.replay import drive_kernel
from drivestyle_tools.replay.drive_kernel import ROW_STYLE, TICK_US
from drivestyle_tools.replay.intake import Intake
from drivestyle_tools.replay.source import Source
from drivestyle_tools.replay.totals import trip_totals
from drivestyle_tools.vehicles.vehicle import load_vehicle
from tests.interpreters import BITS_32, ULAB, copy_packages, on_both

PROGRAM = Path(__file__).with_name("on_micropython.py").read_text()
ENTRIES = ("begin_trip", "on_frame", "tick", "end_trip")
UNLINKED = (
    "from drivestyle.sensing.decoder import on_frame\n"
    "from drivestyle.pipeline import begin_trip, end_trip, tick"
)
ROW_FIELDS = SAMPLE_END + STYLE_OUTPUTS + scoring.TRACE_END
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


def save_frames(source, folder):
    """Each frame with the tick that follows it, and how long after the tick before it came."""
    intake, records, data = Intake(source.vehicle), [], b""
    for batch in source.log.batches():
        frames = intake.frames(batch, source.log.channels)
        ticks = -(-frames.time_us // TICK_US)
        late_ms = (frames.time_us - (ticks - 1) * TICK_US) // 1000
        columns = (ticks, frames.channel, frames.can_id, frames.length, frames.start + len(data), late_ms)
        records.append(np.column_stack(columns).astype(np.int32))
        data += frames.data.tobytes()
    np.concatenate(records).tofile(folder / "frames")
    (folder / "data").write_bytes(data)
    return int(np.concatenate(records)[-1, 0]) + 1


def run_both(micropython, core, log, vehicle, folder, fixed=True):
    """What MicroPython and the desktop make of a log of one trip."""
    source = Source(log, load_vehicle(vehicle))
    model = bundled_model(source.vehicle.profile.vehicle_class)
    session = source.session(model, fixed=fixed)
    for name, buffer in session.buffers._asdict().items():
        buffer.tofile(folder / name)
    ticks = save_frames(source, folder)
    np.zeros((-(-ticks // layout.TICKS_PER_SECOND), ROW_FIELDS), np.int32).tofile(folder / "rows")
    sizes = {"SAMPLE_END": SAMPLE_END, "STYLE_OUTPUTS": STYLE_OUTPUTS, "TRACE_END": scoring.TRACE_END}
    settings = {"TICKS": ticks, "FIXED": fixed, "ROW_READY": ROW_READY, **sizes}
    script = "\n".join([core, *(f"{name} = {value}" for name, value in settings.items()), PROGRAM])
    allocated, mixture_type = micropython.run(script, folder).split()

    desktop = SimpleNamespace()
    rows = []
    for piece in source.play(session):
        rows.append(np.delete(piece.stretch.rows, np.s_[SAMPLE_END:ROW_STYLE], axis=1))
        vars(desktop).update({name: buffer.copy() for name, buffer in session.buffers._asdict().items()})
    desktop.rows = np.concatenate(rows)
    board = SimpleNamespace(allocated_bytes=int(allocated), mixture_type=mixture_type, model=model)
    for name in ("state", "mixture", "scoring", "rows"):
        setattr(board, name, np.fromfile(folder / name, getattr(desktop, name).dtype))
    # The desktop leaves out the rows before the first speed.
    board.rows = board.rows.reshape(-1, ROW_FIELDS)[-len(desktop.rows) :]
    assert len(desktop.rows) > ticks / layout.TICKS_PER_SECOND - 10
    return board, desktop


def linked(micropython, folder, fixed=True):
    source = board_source(
        drive_kernel.__name__, fixed=fixed, native_bits=micropython.native_bits, keep=ENTRIES
    )
    assert ("@micropython.viper" in source) == bool(micropython.native_bits)
    (folder / "core.py").write_text(source)
    return f"from core import {', '.join(ENTRIES)}"


def assert_same_bits(board, desktop):
    assert board.allocated_bytes == 0
    for name in ("rows", "state", "mixture", "scoring"):
        np.testing.assert_array_equal(getattr(board, name), getattr(desktop, name), name)


@on_both
@pytest.mark.parametrize("vehicle", ["demo", *RECORDINGS])
def test_with_the_heap_locked_it_equals_replay_as_board(micropython, vehicle, tmp_path, request):
    log = log_of(vehicle, request)
    board, desktop = run_both(micropython, linked(micropython, tmp_path), log, vehicle, tmp_path)
    assert_same_bits(board, desktop)

    summary, rows = tmp_path / "summary.json", tmp_path / "rows.jsonl"
    assert (
        main(
            ["replay", str(log), "--vehicle", vehicle, "--as-board", f"--summary={summary}", f"--out={rows}"]
        )
        == 0
    )
    styles = [json.loads(line)["style"] for line in rows.read_text().splitlines()]
    assert styles == [style if style >= 0 else None for style in board.rows[:, SAMPLE_END + STYLE].tolist()]
    totals = trip_totals(
        board.state[layout.TRIP : layout.TRIP_END],
        board.scoring[scoring.TRACE_END : scoring.TRIP_SCORES_END],
        board.model.behaviour.labels,
        electric=False,
    )
    (trip,) = json.loads(summary.read_text())["trips"]
    assert totals.pop("problems").items() <= trip["problems"].items() and totals.items() <= trip.items()
    if vehicle in RECORDINGS:
        _, distance, fuel = RECORDINGS[vehicle]
        assert totals["distance_km"] == pytest.approx(*distance)
        assert totals["fuel_l"] == pytest.approx(*fuel)


@on_both
def test_the_files_of_the_core_run_unchanged(micropython, tmp_path, request):
    copy_packages(tmp_path)
    assert_same_bits(*run_both(micropython, UNLINKED, log_of("demo", request), "demo", tmp_path))


@pytest.mark.parametrize("vehicle", ["demo", "toyota-rav4"])
def test_the_float_form_runs_on_ulab_arrays(vehicle, tmp_path, request):
    core = linked(ULAB, tmp_path, fixed=False)
    board, desktop = run_both(ULAB, core, log_of(vehicle, request), vehicle, tmp_path, fixed=False)
    assert board.mixture_type == "ndarray"
    np.testing.assert_array_equal(board.rows, desktop.rows)
    np.testing.assert_allclose(board.mixture, desktop.mixture, rtol=1e-9, atol=1e-12)


def test_the_lock_catches_one_bit_too_many(tmp_path, request):
    overflowing = (
        "\nsound = tick\ndef tick(a, b, c, d, e, f):\n    return sound(a, b, c, d, e, f) << 30 >> 30"
    )
    with pytest.raises(AssertionError, match="MemoryError"):
        run_both(BITS_32, linked(BITS_32, tmp_path) + overflowing, log_of("demo", request), "demo", tmp_path)
