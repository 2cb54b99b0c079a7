"""The files that make a board a drivestyle unit."""

import json
import subprocess
import tempfile
import zlib
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import mpy_cross
import numpy as np
from numpy.typing import NDArray

from drivestyle.sensing.layout import LEARNT, STATE_SIZE
from drivestyle_firmware.buffers import BUFFERS_FILE, SETTINGS_FILE
from drivestyle_firmware.ring import RING_BYTES, RING_SIZE
from drivestyle_firmware.store import SLOT_CHECKSUM_BYTES, SLOT_HEADER_BYTES
from drivestyle_firmware.trips import TRIPS_SIZE

from ..errors import UserError
from ..linker.board import board_source
from ..model.file import Model, model_bytes
from ..replay.buffers import Buffers, make_buffers, state_identity
from ..vehicles.vehicle import Vehicle
from .board_file import Board
from .status_plan import status_plan
from .wiring import Options, bus_settings

UNIT_MODULE, CHECK_MODULE = "drivestyle_unit", "drivestyle_check"
MODEL_FILE = "drivestyle.model.z"  # for the desktop alone: `board check` and `board pull` read it back
MAIN_MARK = b"# Written by drivestyle flash.\n"
IMPORT_UNIT = f"""
import gc

gc.threshold(2048)  # else the code lands among the garbage of reading it, and no room is left in one piece
import {UNIT_MODULE}

gc.threshold(-1)
gc.collect()
"""
DRIVER_CLASSES = {"machine_can": "MachineCan", "mcp2515": "Mcp2515"}
USED_BY_CHECK = ("read_settings", "Loop", "tick", "style_step", "end_trip")
KINDS = {"u": "byte", "i": "int", "f": "float"}


@dataclass(frozen=True)
class Target:
    """What the interpreter on the board is like."""

    architecture: str  # as mpy-cross names it; empty for bytecode alone
    slots: tuple[str, ...] = ()  # where it is safe to save
    float_bytes: int = 4


@dataclass(frozen=True)
class Image:
    files: dict[str, bytes]
    main: bytes  # main.py
    settings: dict[str, Any]
    blank_slot: bytes
    heap_bytes: int  # about what it holds while it runs


def build_image(board: Board, vehicle: Vehicle, model: Model, options: Options, target: Target) -> Image:
    entries, main = _main(board, options)
    unit = cross_compiled(
        "startup", UNIT_MODULE, (*entries, *USED_BY_CHECK), options.fixed, target.architecture
    )
    core = core_buffers(vehicle, model, options.fixed, target.float_bytes)
    status = status_plan(options.status_id, model, zlib.crc32(unit))
    buffers = b"".join(buffer.tobytes() for buffer in [*core, status])
    learnt_size = model.style.learnt_size(vehicle.profile.gears)
    wiring = bus_settings(board, vehicle, options)
    settings = wiring | {
        "buffers": [(KINDS[buffer.dtype.kind], len(buffer)) for buffer in [*core, status]],
        "checksum": zlib.crc32(buffers),
        "identity": state_identity(vehicle, model, fixed=options.fixed),
        "fixed": options.fixed,
        "learnt_size": learnt_size,
        "slots": target.slots,
        "serial_burst_bytes": board.serial_burst_bytes,
        # For the desktop.
        "core_checksum": core.checksum(),
        "vehicle": Path(vehicle.name).name,
        "in_vehicle": bool(board.driver),
        "gears": vehicle.profile.gears,
        "float_bytes": target.float_bytes,
    }
    files = {
        f"{UNIT_MODULE}.mpy": unit,
        f"{CHECK_MODULE}.mpy": cross_compiled(
            "check", CHECK_MODULE, ("Check",), options.fixed, target.architecture
        ),
        BUFFERS_FILE: buffers,
        MODEL_FILE: zlib.compress(model_bytes(model), 9),
        SETTINGS_FILE: json.dumps(settings, separators=(",", ":")).encode(),
    }
    saved_bytes = sum(part.nbytes for part in blank_parts(settings))
    ring_bytes = len(wiring["buses"]) * (4 * RING_SIZE + RING_BYTES)
    blank_slot = bytes(SLOT_HEADER_BYTES + saved_bytes + SLOT_CHECKSUM_BYTES)
    return Image(files, main, settings, blank_slot, len(unit) + len(buffers) + ring_bytes + 4 * TRIPS_SIZE)


def core_buffers(vehicle: Vehicle, model: Model, fixed: bool, float_bytes: int) -> Buffers:
    buffers = make_buffers(vehicle, model, fixed=fixed)
    return buffers._replace(mixture=buffers.mixture.astype(_real(fixed, float_bytes)))


def blank_parts(settings: dict[str, Any]) -> list[NDArray[Any]]:
    """What a slot holds: the trips, and the learnt parts of `state` and of `mixture`."""
    mixture = np.zeros(settings["learnt_size"], _real(settings["fixed"], settings["float_bytes"]))
    return [np.zeros(TRIPS_SIZE, np.int32), np.zeros(STATE_SIZE - LEARNT, np.int32), mixture]


def _real(fixed: bool, float_bytes: int) -> str:
    return "<i4" if fixed else f"<f{float_bytes}"


def _main(board: Board, options: Options) -> tuple[list[str], bytes]:
    """The names that main.py uses, and its text."""
    if not board.driver:
        start, parts = "start_without_can", []
    else:
        start, parts = "start_in_vehicle", [DRIVER_CLASSES[board.driver], *["Polling"] * options.poll_obd2]
    arguments = ", ".join(f"{UNIT_MODULE}.{part}" for part in parts)
    return [
        start,
        *parts,
    ], MAIN_MARK + f"{IMPORT_UNIT}{UNIT_MODULE}.{start}({arguments})\n".encode()


@cache
def cross_compiled(entry: str, name: str, keep: tuple[str, ...], fixed: bool, architecture: str) -> bytes:
    bits = {"": 0, "x64": 64}.get(architecture, 32)
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, f"{name}.py")
        source.write_text(
            board_source(f"drivestyle_firmware.{entry}", fixed=fixed, native_bits=bits, keep=keep)
        )
        native = [f"-march={architecture}"] if bits else []
        compiler = mpy_cross.run("-O3", *native, source.name, cwd=folder, stderr=subprocess.PIPE)
        complaint = compiler.communicate()[1].decode()
        if compiler.returncode:
            raise UserError(f"mpy-cross cannot compile for {architecture}: {complaint.splitlines()[-1]}")
        return source.with_suffix(".mpy").read_bytes()
