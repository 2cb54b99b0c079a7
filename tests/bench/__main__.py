"""`make bench`: each benchmark in a process of its own. `make bench ARGS="replay gibbs"` picks some."""

import subprocess
import sys
import time

BENCHMARKS = ("replay", "startup", "training", "gibbs")


def main():
    names = sys.argv[1:] or BENCHMARKS
    if unknown := set(names) - set(BENCHMARKS):
        return f"There is no benchmark {min(unknown)}. Choose from {', '.join(BENCHMARKS)}."
    failed = []
    for name in names:
        print(f"\n== {name}", flush=True)
        started = time.perf_counter()
        if subprocess.run([sys.executable, "-m", f"{__package__}.{name}"]).returncode:
            failed.append(name)
        print(f"({time.perf_counter() - started:.0f} s)")
    return f"These did not finish: {', '.join(failed)}" if failed else 0


sys.exit(main())
