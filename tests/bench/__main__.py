"""`make bench` runs the desktop's benchmarks. `make bench ARGS="NAME [OPTION]..."` runs any one."""

import subprocess
import sys
import time

DESKTOP = (
    "replay",
    "tables",
    "startup",
    "training",
    "style",
    "gibbs",
    "live",
    "fleet",
    "coaching",
    "behaviour",
)
ON_REQUEST = {
    "board": "board --port PORT --log LOG",  # needs a flashed board
    "endurance": "endurance",
    "fleet_ranges": "fleet_ranges HISTORY",  # of real trips
}


def finishes(name, *options):
    print(f"\n== {name}", flush=True)
    started = time.perf_counter()
    done = subprocess.run([sys.executable, "-m", f"{__package__}.{name}", *options])
    print(f"({time.perf_counter() - started:.0f} s)")
    return done.returncode == 0


def main(words):
    if words and words[0] not in (*DESKTOP, *ON_REQUEST):
        return f"There is no benchmark {words[0]}. Choose from {', '.join([*DESKTOP, *ON_REQUEST])}."
    if words:
        return not finishes(*words)
    failed = [name for name in DESKTOP if not finishes(name)]
    print("\nNot run:", *(f'make bench ARGS="{usage}"' for usage in ON_REQUEST.values()), sep="\n  ")
    return f"These did not finish: {', '.join(failed)}" if failed else 0


sys.exit(main(sys.argv[1:]))
