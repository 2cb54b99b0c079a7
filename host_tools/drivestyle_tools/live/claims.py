"""What one `run` must have to itself: its state files, its recording and its serial adapters.

The operating system holds each claim, so a claim ends with its process, however that ends.
"""

import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from ..errors import UserError

OWNER_ONLY_FILE, OWNER_ONLY_FOLDER = 0o600, 0o700


@contextmanager
def own_state(folder: Path, identity: int) -> Iterator[None]:
    """Claim the state files of one vehicle and model. Until the block ends, new files are private."""
    earlier_mask = os.umask(
        0o777 & ~OWNER_ONLY_FOLDER
    )  # the code that saves is the board's, and has no modes
    try:
        lock = folder / f".{identity:08x}.lock"
        with _claimed(lock, "the learnt state", "Use --state with another folder, or --no-state."):
            for path in folder.glob("*.state"):  # a save writes in place, and so keeps a file's mode
                with suppress(OSError):
                    path.chmod(path.stat().st_mode & OWNER_ONLY_FOLDER)
            yield
    finally:
        os.umask(earlier_mask)


@contextmanager
def own_recording(folder: Path) -> Iterator[None]:
    with _claimed(folder / ".recording.lock", "the recording", "Use --record with another folder."):
        yield


@contextmanager
def own_serial_port(channel: str) -> Iterator[None]:
    """Claim a channel that is a serial device, before anything is said to it. Windows does so unasked."""
    device = Path(channel.partition("@")[0])  # a baud rate may follow
    if sys.platform == "win32" or not (os.access(device, os.R_OK) and device.is_char_device()):
        yield
        return
    descriptor = os.open(device, os.O_RDONLY | os.O_NONBLOCK | os.O_NOCTTY)
    try:
        if not _lock(descriptor):
            raise UserError(f"Another program is using {device}. Stop it, or give another --channel.")
        yield
    finally:
        os.close(descriptor)


@contextmanager
def _claimed(lock: Path, subject: str, remedy: str) -> Iterator[None]:
    try:
        lock.parent.mkdir(OWNER_ONLY_FOLDER, parents=True, exist_ok=True)
    except OSError as error:
        raise UserError(f"{lock.parent} cannot hold {subject}: {error.strerror}. {remedy}") from error
    with ExitStack() as stack:
        with suppress(OSError):  # a read-only or full disk must not stop the estimate; saves will say so
            if (descriptor := _open_locked(lock)) is None:
                raise UserError(f"Another `drivestyle run` is writing {subject} in {lock.parent}. {remedy}")
            stack.callback(_release, lock, descriptor)
        yield


def _release(lock: Path, descriptor: int) -> None:
    with suppress(OSError):
        lock.unlink()
    os.close(descriptor)


def _open_locked(lock: Path) -> int | None:
    """The lock file's descriptor, or None if another process holds it."""
    if sys.platform == "win32":
        try:
            return os.open(lock, os.O_CREAT | os.O_EXCL | os.O_TEMPORARY)
        except FileExistsError:
            return None
    while True:
        descriptor = os.open(lock, os.O_CREAT | os.O_RDWR, OWNER_ONLY_FILE)
        locked = _lock(descriptor)
        if locked and os.fstat(descriptor).st_nlink:  # else its last holder has just removed it
            return descriptor
        os.close(descriptor)
        if not locked:
            return None


def _lock(descriptor: int) -> bool:
    import fcntl

    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
