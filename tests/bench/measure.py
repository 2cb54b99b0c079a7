"""Time whole processes, and print each figure beside its peer and its target.

A child starts with its parent's peak memory, so a module that measures imports nothing large.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

DRIVESTYLE = Path(sys.executable).with_name("drivestyle")
AS_INSTALLED = os.environ | {"PYTHONDONTWRITEBYTECODE": ""}  # an installed package has its bytecode


class Cost(NamedTuple):
    cpu_s: float  # of all threads and child processes; it suffers least from a busy machine
    wall_s: float
    peak_mb: float


def cost_of(*command, **environment):
    with tempfile.TemporaryFile() as printed:
        started = time.perf_counter()
        process = subprocess.Popen(command, stdout=printed, stderr=printed, env=AS_INSTALLED | environment)
        _, status, usage = os.wait4(process.pid, 0)
        wall_s = time.perf_counter() - started
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            printed.seek(0)
            sys.exit(f"{' '.join(map(str, command))} failed:\n{printed.read().decode()}")
    return Cost(usage.ru_utime + usage.ru_stime, wall_s, usage.ru_maxrss / 1024)


def best_of(runs, *command):
    return min(cost_of(*command) for _ in range(runs))


def report(work, figures, target, met):
    print(f"{work:34} {figures:62} {target:14} {'met' if met else 'MISSED'}", flush=True)


def compare(work, ours_s, peer, peer_s, times):
    figures = f"{ours_s:6.2f} s   {peer} {peer_s:.2f} s   {peer_s / ours_s:.1f}x"
    report(work, figures, f"{times:g}x", peer_s >= times * ours_s)
