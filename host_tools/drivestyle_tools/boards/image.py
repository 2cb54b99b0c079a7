"""The files that make a board a drivestyle unit."""

import json
import zlib
from base64 import b64encode
from dataclasses import dataclass
from functools import cache
from itertools import accumulate
from pathlib import Path
from typing import Any

from drivestyle.loading import ESTIMATOR_FILE
from drivestyle_firmware.files import SETTINGS_FILE
from drivestyle_firmware.ring import RING_BYTES, RING_SIZE

from ..export.estimator_file import estimator_bytes
from ..export.module import compiled_module
from ..linker.sources import closure, source_of
from ..model.file import Model, model_bytes
from ..replay.buffers import state_identity
from ..vehicles.vehicle import Vehicle
from .board_file import Board
from .cabin import cabin_settings
from .status_plan import status_plan
from .wiring import Options, bus_settings

UNIT_MODULE, CHECK_MODULE = "drivestyle_unit", "drivestyle_check"
MODEL_FILE = "drivestyle.model.z"  # for `board pull` alone, and so only on a board that saves
MAIN = "main.py"
SKIP_CARD = "SKIPSD"  # without this file, a Teensy with a card in it looks for main.py there
STATE_FORMAT = 2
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
NAMES_BYTES = 8 << 10  # of heap beside code and buffers: names, function objects and dictionaries
WORKING_ROOM_BYTES = 17 << 10  # for loading, saving and the self-test
# Machine code is three times the size of bytecode. Where the heap is short, these modules give it up in turn:
# first those that run once a second, and last those that run at each tick.
BYTECODE_STEPS: tuple[tuple[str, ...], ...] = (
    ("drivestyle.style.forecast", "drivestyle.style.step", "drivestyle.style.inputs"),
    ("drivestyle.style", "drivestyle_firmware.status", "drivestyle_firmware.slcan"),
    ("drivestyle.behaviour", "drivestyle.pipeline", "drivestyle.sensing.scene", "drivestyle.sensing.totals"),
    ("drivestyle.sensing",),
)


@dataclass(frozen=True)
class Target:
    """What the interpreter on the board is like."""

    architecture: str  # as mpy-cross names it; empty for bytecode alone
    saves_in: str | None = None  # a folder where it is safe to save
    float_bytes: int = 4
    free_bytes: int = 1 << 30  # of its heap


@dataclass(frozen=True)
class Image:
    files: dict[str, bytes]
    main: bytes  # main.py
    settings: dict[str, Any]
    heap_bytes: int  # about what it holds while it runs


def build_image(board: Board, vehicle: Vehicle, model: Model, options: Options, target: Target) -> Image:
    """The fastest image that fits the board's heap budget and its free heap, or else the smallest."""
    budget = target.free_bytes - WORKING_ROOM_BYTES
    if target.architecture != "x64":  # a desktop's code is far larger than any board's
        budget = min(budget, board.heap_budget_bytes)
    for as_bytecode in accumulate(BYTECODE_STEPS, initial=()):
        image = _image(board, vehicle, model, options, target, as_bytecode)
        if image.heap_bytes <= budget:
            break
    return image


def _image(
    board: Board,
    vehicle: Vehicle,
    model: Model,
    options: Options,
    target: Target,
    as_bytecode: tuple[str, ...],
) -> Image:
    entries, main = _main(board, options)
    keep = (*entries, *USED_BY_CHECK)
    unit = cross_compiled("startup", UNIT_MODULE, keep, options.fixed, target.architecture, as_bytecode)
    estimator = estimator_bytes(vehicle, model, fixed=options.fixed, names=False)
    status = status_plan(options.status_id, model, zlib.crc32(unit)).tobytes()
    wiring = bus_settings(board, vehicle, options)
    # Each file has a folder, since on FAT a write also rewrites the sector that lists the file.
    folders = [] if target.saves_in is None else [f"{target.saves_in}/drivestyle_{each}" for each in "abcd"]
    settings = (
        wiring
        | cabin_settings(board, model, options)
        | {
            "status_plan": b64encode(status).decode(),
            "identity": state_identity(vehicle, model, fixed=options.fixed),
            "fixed": options.fixed,
            "slots": [f"{folder}/saved" for folder in folders[:2]],
            "archives": [f"{folder}/trips" for folder in folders[2:]],
            "serial_burst_bytes": board.serial_burst_bytes,
            "watchdog_mark_at": _watchdog_mark_at(board, target),
            # For the desktop.
            "state_format": STATE_FORMAT,
            "core": core_checksum(),
            "vehicle": Path(vehicle.name).name,
            "in_vehicle": bool(board.driver),
            "gears": vehicle.profile.gears,
            "float_bytes": target.float_bytes,
        }
    )
    check = cross_compiled("check", CHECK_MODULE, ("Check",), options.fixed, target.architecture)
    files = {f"{UNIT_MODULE}.mpy": unit, f"{CHECK_MODULE}.mpy": check, ESTIMATOR_FILE: estimator}
    if board.platform == "mimxrt":
        files[SKIP_CARD] = b""
    if folders:
        files[MODEL_FILE] = zlib.compress(model_bytes(model), 9)
    files[SETTINGS_FILE] = json.dumps(settings, separators=(",", ":")).encode()
    ring_bytes = len(wiring["buses"]) * (4 * RING_SIZE + RING_BYTES)
    return Image(files, main, settings, len(unit) + len(estimator) + len(status) + ring_bytes + NAMES_BYTES)


def core_checksum() -> int:
    """Of the core's sources. Only a board with the same ones can be expected to give the same bits."""
    modules = closure("drivestyle.estimator", fixed=True)
    return zlib.crc32("".join(map(source_of, modules)).encode())


def _watchdog_mark_at(board: Board, target: Target) -> int:
    """The address of the watchdog's SCRATCH4 register on an RP2040 or an RP2350; 0 on other chips."""
    if board.platform != "rp2":
        return 0
    return 0x400D801C if target.architecture in ("armv7emsp", "rv32imc") else 0x4005801C


def _main(board: Board, options: Options) -> tuple[list[str], bytes]:
    """The names that main.py uses, and its text."""
    start, parts = "start_without_can", []
    if board.driver:
        start, parts = "start_in_vehicle", [DRIVER_CLASSES[board.driver]]
    asked = {
        "Polling": options.poll_obd2,
        "Screen": options.screen,
        "Alarm": options.warning_led is not None or options.buzzer is not None,
    }
    parts += [part for part, wanted in asked.items() if wanted]
    arguments = ", ".join(f"{UNIT_MODULE}.{part}" for part in parts)
    return [start, *parts], MAIN_MARK + f"{IMPORT_UNIT}{UNIT_MODULE}.{start}({arguments})\n".encode()


@cache
def cross_compiled(
    entry: str,
    name: str,
    keep: tuple[str, ...],
    fixed: bool,
    architecture: str,
    as_bytecode: tuple[str, ...] = (),
) -> bytes:
    return compiled_module(f"drivestyle_firmware.{entry}", name, keep, fixed, architecture, as_bytecode)
