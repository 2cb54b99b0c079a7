"""Copy an image to a board. main.py goes first and comes back last, so a board never starts half of one."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from drivestyle_firmware.files import SETTINGS_FILE

from ..errors import UserError
from ..output.wording import count_of
from ..vehicles.vehicle import Vehicle
from .board_file import Board
from .connection import Connection, Facts
from .flashed import Flashed, is_flashed
from .image import MAIN, MAIN_MARK, MODEL_FILE, WORKING_ROOM_BYTES, Image, Target
from .saved import Holdings, carried_learning, read_holdings
from .slots import archive_bytes, holds_anything, slot_bytes, write_saved
from .trip_book import TripBook

MPY_FORMAT, MPY_FORMAT_MASK = 0x306, 0x3FF  # version 6.3, which mpy-cross writes
SAFE_FILE_SYSTEMS = ("VfsLfs2", "VfsPosix")
BOOT, FORMER_MAIN = "boot.py", "main_before_drivestyle.py"
SPARE_FILES = (MODEL_FILE, "drivestyle.bin")  # an earlier flash may have left them, and the image lack them
SPARE_BYTES = 2048  # for boot.py, and for entries in folders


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
    return Target(facts.architecture, folder if safe else None, facts.ulab_float_bytes or 4)


def check_room(port: str, target: Target, image: Image) -> None:
    needed = image.heap_bytes + WORKING_ROOM_BYTES
    if target.free_bytes < needed:
        raise UserError(
            f"{port} has {target.free_bytes >> 10} KiB of RAM free, and this profile and model need "
            f"{(needed + 1023) >> 10} KiB. Use a larger board, or a model with fewer styles."
        )


def install(
    link: Connection,
    board: Board,
    vehicle: Vehicle,
    image: Image,
    permissions: Permissions,
    self_test: Callable[[Flashed], None],
) -> str:
    """Gives a sentence on what became of the board's saved state, or an empty one."""
    main = link.read(MAIN) or b""
    has_code = any(line.strip()[:1] not in (b"", b"#") for line in main.splitlines())
    users_main = has_code and not main.startswith(MAIN_MARK)
    if users_main and not permissions.replace_main:
        raise UserError(
            f"{link.port} has a main.py of its own. Add --replace-main, which keeps it as {FORMER_MAIN}."
        )
    if users_main and link.read(FORMER_MAIN) not in (None, main):
        raise UserError(f"{link.port} has another {FORMER_MAIN}, which would be lost. Move it with mpremote.")
    new = Flashed(link.port, image.files.get)
    old, held = _old_holdings(link, new, permissions)
    learnt = carried_learning(held, old, new, vehicle)
    if permissions.discard_saved and not learnt:
        held.book.forget()
    _check_space(link, image, new, len(main) * users_main + len(held.book.content()))

    if users_main:
        link.write(FORMER_MAIN, main)
    link.remove(MAIN)
    if held.book.made:  # from here on the trips are safe, whatever becomes of the files that they came from
        held.book.write(link)
    # Before the old files go: wherever a flash is cut short, they or the new ones can then read a slot.
    write_saved(link, new, learnt or new.buffers(), held.book.made)
    for name in {*SPARE_FILES} - image.files.keys():
        link.remove(name)
    for name, content in image.files.items():
        link.write(name, content)
    self_test(new)
    # It goes first, since only the first choice of a USB mode counts.
    if board.boot and not (boot := link.read(BOOT) or b"").startswith(line := board.boot.encode() + b"\n"):
        link.replace(BOOT, line + boot.replace(line, b""))
    link.replace(MAIN, image.main)
    if not held.book.trips:
        return ""
    learning = "and what it had learnt" if learnt else "but starts learning afresh from this model"
    return f"The board keeps its last {count_of(len(held.book.trips), 'trip')}, {learning}."


def _old_holdings(link: Connection, new: Flashed, permissions: Permissions) -> tuple[Flashed, Holdings]:
    """What the board has saved, and the flash that tells how to read it."""
    if not new.settings["slots"]:
        return new, Holdings(TripBook(), None)
    old = Flashed(link.port, link.read)
    with suppress(UserError):
        if link.read(SETTINGS_FILE) and old.settings["slots"] and (held := read_holdings(link, old)).learnt:
            return old, held
    held = read_holdings(link, new)  # the old files may be gone or cut short, and these the same
    if not held.learnt and holds_anything(link, new) and is_flashed(link) and not permissions.discard_saved:
        raise UserError(
            f"{link.port} holds a saved state that its own files cannot read, and flashing would lose it. "
            "Flash the model and profile that it had, or add --discard-saved."
        )
    return new, held


def _check_space(link: Connection, image: Image, new: Flashed, copies_bytes: int) -> None:
    """`copies_bytes` is for what is written beside its old self: a user's main.py, and the book of trips."""
    sizes = dict.fromkeys(SPARE_FILES, 0) | {name: len(content) for name, content in image.files.items()}
    sizes[MAIN] = len(image.main) + copies_bytes + SPARE_BYTES
    sizes |= dict.fromkeys(image.settings["slots"], slot_bytes(new))
    sizes |= dict.fromkeys(image.settings["archives"], archive_bytes(new.buffers()))
    if lacking := link.lacking_bytes(sizes):
        raise UserError(
            f"{link.port} needs {(lacking + 1023) >> 10} KiB more space for its files, and was not changed. "
            "Delete files there, and try again."
        )
