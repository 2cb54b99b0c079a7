"""`drivestyle replay` of many tables on one core: CPU time of whole processes."""

import os
import sys
from pathlib import Path

from . import inputs
from .measure import DRIVESTYLE, best_of, compare, report

PEERS = (sys.executable, "-P", Path(__file__).with_name("peers.py"))
FLEET = inputs.ROOT.parent / "shared/data/fleet"
WAYS = {"listed": (), "with reasons": ("--summary", inputs.FOLDER / "summary.json")}
SHORT_TABLES, SHORT_ROWS, MOST_MS_EACH = 1000, 360, 4


def real_fleet():
    if not (paths := sorted(FLEET.glob("*.csv.gz"))):
        print(f"The real fleet is not in {FLEET}.")
        return
    peer = best_of(1, *PEERS, "fleet", *paths)
    for what, options in WAYS.items():
        ours = best_of(2, DRIVESTYLE, "replay", *paths, *options)
        compare(f"{len(paths)} real cars, {what}", ours.cpu_s, "pandas + river", peer.cpu_s, 2)


def short_tables():
    """Six minutes each of the simulated demo drive, at 1 Hz."""
    header, *rows = inputs.table(60, 1).read_text().splitlines(keepends=True)
    (folder := inputs.FOLDER / "short").mkdir(exist_ok=True)
    paths = [folder / f"{number}.csv" for number in range(SHORT_TABLES)]
    for number, path in enumerate(paths):
        path.write_text("".join([header, *rows[3 * number :][:SHORT_ROWS]]))
    for what, options in WAYS.items():
        each_ms = 1000 * best_of(2, DRIVESTYLE, "replay", *paths, *options).cpu_s / SHORT_TABLES
        figures = f"{each_ms:6.2f} ms each, with starting up"
        report(
            f"{SHORT_TABLES:,} short tables, {what}", figures, f"{MOST_MS_EACH} ms", each_ms <= MOST_MS_EACH
        )


if __name__ == "__main__":
    inputs.FOLDER.mkdir(parents=True, exist_ok=True)
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    real_fleet()
    short_tables()
