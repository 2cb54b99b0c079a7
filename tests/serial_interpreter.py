"""The desktop MicroPython behind a pty, where mpremote takes it for a board."""

import os
import subprocess
import tty
from contextlib import contextmanager

from tests.interpreters import NATIVE_64, UNIX_PROGRAM


@contextmanager
def interpreter_on_pty(folder, heap_bytes=1 << 20):
    its_end, our_end = os.openpty()
    tty.setraw(our_end)
    NATIVE_64.require()
    command = [UNIX_PROGRAM, "-X", f"heapsize={heap_bytes}"]
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), its_end)
    with subprocess.Popen(command, cwd=folder, env={"HOME": str(folder.parent)}, **streams) as process:
        try:
            yield os.ttyname(our_end)
        finally:
            process.kill()
            os.close(its_end)
            os.close(our_end)
