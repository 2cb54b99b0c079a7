"""Copy an image to a board. main.py goes first and comes back last, so a board never starts half of one."""

import struct
from collections.abc import Callable
from dataclasses import dataclass

from drivestyle_firmware.store import SLOT_HEADER, SLOT_HEADER_BYTES, SLOT_MAGIC

from ..errors import UserError
from .board_file import Board
from .connection import Connection, Facts
from .image import MAIN_MARK, Image, Target
from .state_format import refuse_newer_state

MPY_FORMAT, MPY_FORMAT_MASK = 0x306, 0x3FF  # version 6.3, which mpy-cross writes
WORKING_ROOM_BYTES = 24 << 10  # for loading, saving and the self-test
SAFE_FILE_SYSTEMS = ("VfsLfs2", "VfsPosix")
MAIN, BOOT, FORMER_MAIN = "main.py", "boot.py", "main_before_drivestyle.py"


@dataclass(frozen=True)
class Permissions:
    replace_main: bool = False
    discard_saved: bool = False


def target_of(port: str, board: Board, facts: Facts, fixed: bool) -> Target:
    """This refuses an interpreter that cannot run the firmware."""
    oldest = tuple(board.oldest_micropython)
    if facts.implementation != "micropython" or facts.version < oldest:
        raise UserError(
            f"{port} runs {facts.implementation} {facts.version[0]}.{facts.version[1]}. "
            f"Install MicroPython {oldest[0]}.{oldest[1]} or later."
        )
    if facts.mpy & MPY_FORMAT_MASK != MPY_FORMAT:
        raise UserError(
            f"{port}: this MicroPython cannot load .mpy files of version 6.3. Install release 1.29."
        )
    if board.platform not in ("", facts.platform):
        raise UserError(f"{port} is {facts.machine}, not a {board.name}. Check --port and --board.")
    if board.driver == "machine_can" and not facts.has_can:
        raise UserError(
            f"{port}: this MicroPython has no machine.CAN. Install the stock build for {board.name}."
        )
    if not fixed and not facts.ulab_float_bytes:
        raise UserError(f"{port}: this MicroPython has no ulab. Leave out --arithmetic float.")
    if board.saves_under:
        folder, safe = board.saves_under, board.saves_under in dict(facts.mounts)
    else:
        folder, safe = facts.folder.rstrip("/"), facts.file_system in SAFE_FILE_SYSTEMS
    # Each slot has a folder, since on FAT a save also rewrites the sector that lists its file.
    slots = tuple(f"{folder}/drivestyle_{slot}/saved" for slot in "ab") if safe else ()
    return Target(facts.architecture, slots, facts.ulab_float_bytes or 4)


def check_room(port: str, facts: Facts, image: Image) -> None:
    needed = image.heap_bytes + WORKING_ROOM_BYTES
    if facts.free_bytes < needed:
        raise UserError(
            f"{port} has {facts.free_bytes >> 10} KiB of RAM free, and this profile and model need "
            f"{(needed + 1023) >> 10} KiB. Use a larger board, or a model with fewer styles."
        )


def install(
    link: Connection, board: Board, image: Image, permissions: Permissions, self_test: Callable[[], None]
) -> None:
    main = link.read(MAIN) or b""
    has_code = any(line.strip()[:1] not in (b"", b"#") for line in main.splitlines())
    users_main = has_code and not main.startswith(MAIN_MARK)
    if users_main and not permissions.replace_main:
        raise UserError(
            f"{link.port} has a main.py of its own. Add --replace-main, which keeps it as {FORMER_MAIN}."
        )
    identities = {slot: _identity_in(link, slot) for slot in image.settings["slots"]}
    if {*identities.values()} - {None, image.settings["identity"]} and not permissions.discard_saved:
        raise UserError(
            f"{link.port} holds trips and learning from another model or profile, which would be lost. "
            "Fetch them with `drivestyle board pull`, then add --discard-saved."
        )
    if users_main:
        link.write(FORMER_MAIN, main)
    link.remove(MAIN)
    for name, content in image.files.items():
        link.write(name, content)
    for slot, identity in identities.items():
        if identity != image.settings["identity"]:
            link.make_folder(slot.rpartition("/")[0])
            link.write(slot, image.blank_slot)
    self_test()
    if board.boot and (line := board.boot.encode()) not in (boot := link.read(BOOT) or b""):
        link.replace(BOOT, boot + b"\n" + line + b"\n")
    link.replace(MAIN, image.main)


def _identity_in(link: Connection, slot: str) -> int | None:
    header = link.read(slot, SLOT_HEADER_BYTES) or b""
    refuse_newer_state(header, link.port)
    magic, identity, _, _ = struct.unpack(SLOT_HEADER, header.ljust(SLOT_HEADER_BYTES))
    return identity if magic == SLOT_MAGIC else None
