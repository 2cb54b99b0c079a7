"""One module for MicroPython or CPython, linked from the core or the firmware."""

import subprocess
import tempfile
from collections.abc import Collection
from pathlib import Path

import mpy_cross

from ..errors import UserError
from ..linker.board import board_source

# As mpy-cross names them, in the order in which `sys.implementation._mpy` numbers them.
ARCHITECTURES = (
    *("", "x86", "x64", "armv6", "armv6m", "armv7m", "armv7em", "armv7emsp", "armv7emdp"),
    *("xtensa", "xtensawin", "rv32imc"),
)


def compiled_module(
    entry: str,
    name: str,
    keep: Collection[str],
    fixed: bool,
    architecture: str,
    as_bytecode: tuple[str, ...] = (),
) -> bytes:
    """The .mpy file of a module called `name`. Without an architecture it holds only bytecode."""
    bits = {"": 0, "x64": 64}.get(architecture, 32)
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, f"{name}.py")
        source.write_text(
            board_source(entry, fixed=fixed, native_bits=bits, keep=keep, as_bytecode=as_bytecode)
        )
        native = [f"-march={architecture}"] if bits else []
        compiler = mpy_cross.run("-O3", *native, source.name, cwd=folder, stderr=subprocess.PIPE)
        complaint = compiler.communicate()[1].decode()
        if compiler.returncode:
            raise UserError(f"mpy-cross cannot compile for {architecture}: {complaint.splitlines()[-1]}")
        return source.with_suffix(".mpy").read_bytes()
