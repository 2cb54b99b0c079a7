"""A board's MicroPython prompt over a serial port, through mpremote."""

import ast
import binascii
import errno
import hashlib
import io
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, redirect_stdout, suppress
from dataclasses import dataclass
from typing import Any

from mpremote.transport import TransportError, TransportExecError
from mpremote.transport_serial import SerialTransport
from serial import SerialException

from ..errors import UserError
from ..export.module import ARCHITECTURES

# Running firmware answers Ctrl-C with a reset, which alone stops its watchdog. A USB port then comes back.
ATTACH_PATIENCE_S = 15.0
REPLY_PATIENCE_S = 10.0

# A Teensy with a card in it starts there, on FAT. Our files belong in its flash.
LEAVE_CARD = """
import os
if os.getcwd() == '/sdcard' and 'flash' in os.listdir('/'):
    os.chdir('/flash')
"""
ASK_MASS_STORAGE = """
try:
    import pyb
    print('MSC' in (pyb.usb_mode() or ''))
except (ImportError, AttributeError):
    print(False)
"""
# The port goes and comes back. The first pause lets us close it, so that it keeps its name.
END_MASS_STORAGE = "import pyb; pyb.delay(300); pyb.usb_mode(None); pyb.delay(500); pyb.usb_mode('VCP')"
END_MASS_STORAGE_S = 1.0
ASK_FACTS = """
import gc, machine, os, sys
try:
    from ulab import numpy
    float_bytes = len(bytes(memoryview(numpy.zeros(1))))
except ImportError:
    float_bytes = 0
try:
    import vfs
    mounts = [(path, type(system).__name__) for system, path in vfs.mount()]
except (ImportError, TypeError):
    mounts = []
gc.collect()
print(repr((sys.implementation.name, tuple(sys.implementation.version[:2]), sys.platform,
    getattr(sys.implementation, '_machine', sys.platform), getattr(sys.implementation, '_mpy', 0),
    gc.mem_free(), float_bytes, hasattr(machine, 'CAN'), os.getcwd(), mounts)))
"""
# Not a CRC: all files that end in their own CRC, as saved slots do, have the same one.
DIGEST_OF = """
import hashlib
try:
    with open({path!r}, 'rb') as f:
        digest = hashlib.sha256()
        while b := f.read(256):
            digest.update(b)
    print(digest.digest())
except OSError:
    print(None)
"""
CONTENT_OF = """
import binascii
try:
    with open({path!r}, 'rb') as f:
        print('[')
        while f.tell() < {most_bytes} and (b := f.read(min(384, {most_bytes}))):
            print(binascii.b2a_base64(b), ',')
        print(']')
except OSError:
    print(None)
"""
WRITE_ZEROS = """
with open({path!r}, 'wb') as f:
    for b in range(0, {size}, 256):
        f.write(bytes(min(256, {size} - b)))
"""
ROOM = """
import os
def drivestyle_size(path):
    try:
        return os.stat(path)[6]
    except OSError:
        return 0
print((os.statvfs(os.getcwd()), [drivestyle_size(path) for path in {paths!r}]))
"""


@dataclass(frozen=True)
class Facts:
    implementation: str
    version: tuple[int, int]
    platform: str
    machine: str
    mpy: int
    free_bytes: int
    ulab_float_bytes: int  # 0 without ulab
    has_can: bool
    folder: str  # where it looks for main.py
    mounts: list[tuple[str, str]]

    @property
    def architecture(self) -> str:
        """As mpy-cross names it; empty where there is no native code that it can make."""
        index = self.mpy >> 10 & 15
        return ARCHITECTURES[index] if index < len(ARCHITECTURES) else ""

    @property
    def file_system(self) -> str:
        inside = [mount for mount in self.mounts if f"{self.folder}/".startswith(f"{mount[0].rstrip('/')}/")]
        return max(inside, default=("", ""))[1]


class Connection:
    def __init__(self, port: str, transport: SerialTransport) -> None:
        self.port = port
        self.transport = transport
        self.restart_after = False

    def run(self, code: str) -> str:
        return str(self.transport.exec(code).decode())

    def ask(self, code: str) -> Any:
        """Run code that prints one Python literal, and return its value."""
        return ast.literal_eval(self.run(code).strip())

    def facts(self) -> Facts:
        return Facts(*self.ask(ASK_FACTS))

    def end_mass_storage(self) -> None:
        """Until the next hard reset. A computer that has the files mounted would corrupt what we write."""
        if not self.ask(ASK_MASS_STORAGE):
            return
        self.transport.exec_raw_no_follow(END_MASS_STORAGE)
        self.transport.serial.close()
        time.sleep(END_MASS_STORAGE_S)
        with suppress(UserError):
            self.transport = _attach(self.port, was_there=True)
            if not self.ask(ASK_MASS_STORAGE):
                return
        raise UserError(
            f"{self.port} did not come back without USB mass storage, and was not changed. If the port has "
            "a new name (mpremote devs lists them), flash again with that, and do not reset the board first."
        )

    def clear_heap(self, soft_reset: bool) -> None:
        """A soft reset is thorough, but ends an interpreter on a desktop and unmounts an emulator's files."""
        if soft_reset:
            self.transport.enter_raw_repl(soft_reset=True)
            self.run(LEAVE_CARD)
        self.run(
            "import gc, sys\n"
            "for _ in [_ for _ in list(sys.modules) + list(globals()) if _.startswith('drivestyle_')]:\n"
            "    sys.modules.pop(_, None)\n"
            "    globals().pop(_, None)\n"
            "gc.collect()"
        )

    def read(self, path: str, most_bytes: int = 1 << 24) -> bytes | None:
        """None if there is no such file."""
        encoded = self.ask(CONTENT_OF.format(path=path, most_bytes=most_bytes))
        return None if encoded is None else b"".join(map(binascii.a2b_base64, encoded))

    def write(self, path: str, content: bytes) -> None:
        """Copy a file unless it is there already, and verify it."""
        if not self._holds(path, content):
            self.remove(path)  # else littlefs needs room for both
            try:
                self.transport.fs_writefile(path, content)
            except OSError as error:
                if error.errno != errno.ENOSPC:
                    raise
                raise UserError(
                    f"{self.port} has no room for {path}. Delete files there, and try again."
                ) from error
            if not self._holds(path, content):
                raise UserError(
                    f"{self.port}: {path} did not arrive whole. Try another cable, and flash again."
                )

    def write_zeros(self, path: str, size: int) -> None:
        self.run(WRITE_ZEROS.format(path=path, size=size))

    def lacking_bytes(self, sizes: Mapping[str, int]) -> int:
        """How much more space the board needs before its files can have these sizes."""
        (_, block, _, _, free_blocks, *_), old_sizes = self.ask(ROOM.format(paths=list(sizes)))
        old, new = (sum(-(-size // block) for size in each) for each in (old_sizes, sizes.values()))
        return int(max(new - old - free_blocks, 0) * block)

    def replace(self, path: str, content: bytes) -> None:
        """For a file that the board runs at boot, and so must never be half there."""
        self.write(f"{path}.new", content)
        self.run(f"import os; os.rename({path + '.new'!r}, {path!r})")

    def make_folder(self, path: str) -> None:
        with suppress(FileExistsError):
            self.transport.fs_mkdir(path)

    def remove(self, path: str) -> None:
        with suppress(FileNotFoundError):
            self.transport.fs_rmfile(path)

    def _holds(self, path: str, content: bytes) -> bool:
        return bool(self.ask(DIGEST_OF.format(path=path)) == hashlib.sha256(content).digest())


@contextmanager
def connected(port: str) -> Iterator[Connection]:
    board = Connection(port, _attach(port))
    try:
        board.run(LEAVE_CARD)
        yield board
    except TransportExecError as error:
        last_line = error.error_output.strip().splitlines()[-1]
        raise UserError(f"{port}: the board stopped with {last_line}. Reset it and try again.") from error
    except (TransportError, SerialException) as error:
        raise UserError(f"{port}: the board stopped answering. Reconnect it and try again.") from error
    finally:
        with suppress(OSError, TransportError):
            if board.restart_after:
                board.transport.exec_raw_no_follow("import machine; machine.reset()")
            else:
                board.transport.exit_raw_repl()
        board.transport.serial.close()


def _attach(port: str, was_there: bool = False) -> SerialTransport:
    deadline = time.monotonic() + ATTACH_PATIENCE_S
    opened = was_there
    while time.monotonic() < deadline:
        try:
            transport = SerialTransport(port, timeout=0.5)
        except (TransportError, ValueError) as error:
            if not opened:
                raise UserError(
                    f"{port} cannot be opened. Check the name (mpremote devs lists the ports), that no other "
                    "program has it open, and that you may use it."
                ) from error
            continue
        opened = True
        try:
            with redirect_stdout(io.StringIO()):  # mpremote prints whatever else it heard
                transport.enter_raw_repl(soft_reset=False, timeout_overall=1.5)
        except (TransportError, OSError):
            transport.serial.close()
        else:
            transport.serial.timeout = transport.serial.write_timeout = REPLY_PATIENCE_S
            return transport
    raise UserError(
        f"{port}: no MicroPython prompt answers. Install MicroPython 1.28 or later, or reset the board."
    )
