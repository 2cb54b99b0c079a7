"""The two real MicroPython interpreters that `make tools` installs. Neither is a mock.

Boards run 32-bit machine code, which no packaged interpreter offers. So one of these has the board's
integers and ulab, and the other has the machine-code emitters.
"""

import os
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
UNIX_PROGRAM = ROOT / ".tools/micropython/bin/micropython"
WASM_PACKAGE = ROOT / ".tools/wasm/node_modules/@micropython/micropython-webassembly-pyscript"
NODE_FOLDER = ROOT / ".tools/node"
WASM_RUNNER = Path(__file__).with_name("run_wasm.mjs")
SCRIPT = "_script.py"


def search_path():
    """PATH, and then the Node.js that `make tools` installs where there is none."""
    return os.pathsep.join([os.environ.get("PATH", os.defpath), str(NODE_FOLDER / "bin")])


@dataclass(frozen=True)
class Interpreter:
    name: str
    native_bits: int  # what `board_source` takes: 0 where there is no machine code
    installed_at: Path
    command: tuple[str, ...]

    def __str__(self):
        return self.name

    def require(self):
        if not (self.installed_at.exists() and shutil.which(self.command[0])):
            pytest.skip(f"the {self.name} MicroPython is not installed: run `make tools`")

    def run(self, script, folder, *, heap_bytes=8 << 20, timeout_s=120):
        """What `script` prints. It imports from, reads and writes `folder`, by relative paths."""
        self.require()
        (folder / SCRIPT).write_text(script)
        command = [word.format(heap_bytes=heap_bytes) for word in (*self.command, SCRIPT)]
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=timeout_s)
        assert done.returncode == 0, f"{self.name} MicroPython failed:\n{done.stdout[-2000:]}{done.stderr}"
        return done.stdout


def _wasm(name, build):
    node = shutil.which("node", path=search_path()) or "node"
    return Interpreter(
        name, 0, WASM_PACKAGE, (node, str(WASM_RUNNER), str(WASM_PACKAGE), build, "{heap_bytes}")
    )


BITS_32 = _wasm("32-bit", "micropython.wasm")
ULAB = _wasm("ulab", "micropython-ulab.wasm")
NATIVE_64 = Interpreter("64-bit-native", 64, UNIX_PROGRAM, (str(UNIX_PROGRAM), "-X", "heapsize={heap_bytes}"))

on_both = pytest.mark.parametrize("micropython", [BITS_32, NATIVE_64], ids=str)


def copy_packages(folder):
    """Put the core and the firmware in `folder` as they are, unlinked."""
    for package in (ROOT / "edge/drivestyle", ROOT / "firmware/drivestyle_firmware"):
        shutil.copytree(package, folder / package.name, ignore=shutil.ignore_patterns("__pycache__"))
