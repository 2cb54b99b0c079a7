"""How long a user waits: for help, and for the first run after installing, which compiles."""

import tempfile

from . import inputs
from .measure import DRIVESTYLE, cost_of, report

MAX_HELP_S = 0.2
MAX_COMPILING_S = 5


def main():
    help_s = min(cost_of(DRIVESTYLE, "--help").wall_s for _ in range(5))
    report("--help", f"{help_s:6.2f} s by the clock", f"{MAX_HELP_S} s", help_s < MAX_HELP_S)
    command = (DRIVESTYLE, "replay", inputs.log(1), "--vehicle", inputs.VEHICLE)
    with tempfile.TemporaryDirectory() as cache:
        first, second = (cost_of(*command, XDG_CACHE_HOME=cache) for _ in range(2))
    extra_s = first.wall_s - second.wall_s
    report(
        "first replay",
        f"{extra_s:6.2f} s more than the second by the clock, {first.cpu_s - second.cpu_s:.1f} s of CPU",
        f"{MAX_COMPILING_S} s",
        extra_s < MAX_COMPILING_S,
    )


if __name__ == "__main__":
    main()
