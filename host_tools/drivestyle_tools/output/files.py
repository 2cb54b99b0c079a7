"""Output files: each replaces only its own kind, and is either whole or untouched."""

import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from ..errors import UserError
from .kinds import Kind

STANDARD_OUTPUT = Path("/dev/stdout")

Output = tuple[Path | None, Kind]  # no path: the user did not ask for it


def check_outputs(outputs: Iterable[Output], inputs: Iterable[Path | None] = ()) -> None:
    """Refuse outputs that have no folder, or would lose something. Commands call this before any work.

    An existing file may be replaced only if it is empty or of the output's kind, and is not an input.
    """
    taken = {_identity(path): "an input" for path in inputs if path}
    if STANDARD_OUTPUT.is_file():  # replacing it would lose what `>>` was to keep
        taken[_identity(STANDARD_OUTPUT)] = "the file that standard output goes to"
    for path, kind in outputs:
        if path is None:
            continue
        target = path.resolve()
        if other := taken.get(_identity(path)):
            raise UserError(f"{path} is also {other}. Choose another name for this output.")
        if target.is_dir():
            raise UserError(f"{path} is a folder. Name a file for this output.")
        if not target.parent.is_dir():
            raise UserError(f"{path}: the folder {path.parent} does not exist. Create it first.")
        if path.is_block_device() or (path.is_file() and path.stat().st_size):
            _check_kind(path, kind)
        taken[_identity(path)] = "another output"


def _check_kind(path: Path, kind: Kind) -> None:
    remedy = "Choose another name for this output, or remove the file."
    if not kind.recognises:
        raise UserError(f"{path} exists, and may hold your edits. {remedy}")
    if not kind.recognises(path):
        raise UserError(f"{path} is not {kind.name} from drivestyle, and would be lost. {remedy}")


def _identity(path: Path) -> Path | tuple[int, int]:
    """One file can have two names, as on a logger's card, where letter case is ignored."""
    return (path.stat().st_dev, path.stat().st_ino) if path.exists() else path.resolve()


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Write beside `path`, and move the file into place only once all of it is on the disk."""
    if path.exists() and not path.is_file():  # a pipe or a device cannot be replaced
        with path.open("wb") as stream:
            yield stream
        return
    target = path.resolve()
    partial = target.with_name(f".{target.name[:40]}.{os.urandom(4).hex()}.partial")
    try:
        with partial.open("xb") as stream:
            if target.exists():
                shutil.copymode(target, partial)
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        partial.replace(target)
    except OSError as error:
        if error.filename not in (None, str(partial)):
            raise
        raise UserError(f"{path} was not written: {error.strerror}. Any earlier file is intact.") from error
    finally:
        partial.unlink(missing_ok=True)
