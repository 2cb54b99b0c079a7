"""Run a reader in a process that is stopped if it takes long or grows large."""

import multiprocessing
import resource
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from drivestyle_tools.errors import UserError

CPU_S = 10
MEMORY_BYTES = 400 << 20  # beyond what the imports take


def _capped(read, path):
    import llvmlite.binding  # noqa: F401  (maps more address space than the cap allows)

    used_s = int(resource.getrusage(resource.RUSAGE_SELF).ru_utime)
    held_bytes = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
    resource.setrlimit(resource.RLIMIT_CPU, (used_s + CPU_S, -1))
    resource.setrlimit(resource.RLIMIT_AS, (held_bytes + MEMORY_BYTES, -1))
    try:
        return str(read(path))
    except UserError as error:
        return str(error)


def under_caps(read, path):
    """The text of its result, or of its refusal."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(_capped, read, path).result()
