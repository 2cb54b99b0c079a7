"""`drivestyle train` on 100 hours: one-hour signal tables at 10 Hz, each with two of three labels."""

import tempfile
from itertools import combinations, cycle
from pathlib import Path

from . import inputs
from .measure import DRIVESTYLE, cost_of, report

HOURS = 100
MAX_S, MAX_MB = 60, 1000


def main():
    hour = inputs.table(60, rate_hz=10)
    with tempfile.TemporaryDirectory(dir=inputs.FOLDER) as name:
        folder = Path(name)
        trips = [folder / f"{number}.csv" for number in range(HOURS)]
        labels = cycle(map("+".join, combinations(("aggressive", "moderate", "careful"), 2)))
        for trip in trips:
            trip.write_bytes(hour.read_bytes())
        rows = "".join(f"{trip.name},{next(labels)}\n" for trip in trips)
        (folder / "labels.csv").write_text(f"trip,labels\n{rows}")
        options = ("--labels", folder / "labels.csv", "--out", folder / "model")
        cost_of(DRIVESTYLE, "train", *trips[:3], *options)  # compiles
        # In one process, its time and memory are all counted.
        cost = cost_of(DRIVESTYLE, "train", *trips, *options, LOKY_MAX_CPU_COUNT="1")
    figures = f"{cost.cpu_s:6.1f} s on one core, {cost.peak_mb:.0f} MB"
    report(f"train, {HOURS} hours", figures, f"{MAX_S} s, 1 GB", cost.cpu_s < MAX_S and cost.peak_mb < MAX_MB)


if __name__ == "__main__":
    main()
