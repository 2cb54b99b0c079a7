"""`drivestyle replay`, writing its rows and summary, beside its peers: CPU time of whole processes."""

import sys
from pathlib import Path

from . import inputs
from .measure import DRIVESTYLE, best_of, compare, cost_of, report

PEERS = (sys.executable, "-P", Path(__file__).with_name("peers.py"))
OUTPUTS = ("--out", inputs.FOLDER / "rows.csv", "--summary", inputs.FOLDER / "summary.json")
MAX_PEAK_MB = 300
# Minutes, suffix, what python-can calls the buses, and the target.
LOGS = (
    (1, ".log", ("can0", "can1"), 0.8),
    (60, ".log", ("can0", "can1"), 15),
    (60, ".mf4", (1, 2), 10),
    (10, ".asc", (0, 1), 1),
    (10, ".blf", (0, 1), 1),
    (10, ".trc", (1, 2), 1),
)


def replay_of(log):
    return DRIVESTYLE, "replay", log, "--vehicle", inputs.VEHICLE, *OUTPUTS


def logs():
    for minutes, suffix, channels, target in LOGS:
        log = inputs.log(minutes, suffix)
        buses = [f"{channel}={dbc}" for channel, dbc in zip(channels, inputs.DBC_FILES, strict=False)]
        ours = best_of(3, *replay_of(log))
        peer = best_of(3 if minutes == 1 else 1, *PEERS, "frames", log, *buses)
        compare(log.name, ours.cpu_s, "python-can + cantools", peer.cpu_s, target)
        if suffix == ".mf4":
            compare(
                log.name, ours.cpu_s, "asammdf", cost_of(*PEERS, "signals", log, *inputs.DBC_FILES).cpu_s, 2
            )


def tables():
    for rate_hz in (1, 10):
        table = inputs.table(600, rate_hz)
        ours, peer = best_of(3, DRIVESTYLE, "replay", table, *OUTPUTS), best_of(3, *PEERS, "table", table)
        compare(table.name, ours.cpu_s, "pandas + river", peer.cpu_s, 3)


def memory():
    longest = inputs.log(600)
    try:
        hour_mb, ten_mb = (cost_of(*replay_of(log)).peak_mb for log in (inputs.log(60), longest))
    finally:
        longest.unlink()  # gigabytes, and quick to write again
    figures = f"{hour_mb:6.0f} MB for one hour, {ten_mb:.0f} MB for ten"
    report("peak memory", figures, f"{MAX_PEAK_MB} MB, flat", ten_mb < min(MAX_PEAK_MB, 1.1 * hour_mb))


if __name__ == "__main__":
    logs()
    tables()
    memory()
