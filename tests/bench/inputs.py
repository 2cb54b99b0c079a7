"""The files that the host benchmarks read. They are kept in build/bench for later runs."""

import multiprocessing
from pathlib import Path

from drivestyle_tools.locations import DATA, DBC

from .measure import DRIVESTYLE, cost_of

ROOT = Path(__file__).parents[2]
FOLDER = ROOT / "build/bench"
DEMO = DATA / "demo.log.gz"
RAV4 = ROOT.parent / "shared/data/can/rav4.log.gz"

if RAV4.exists():
    SOURCE, VEHICLE, DBC_FILES = RAV4, "toyota-rav4", [DBC / "toyota_rav4.dbc", DBC / "toyota_rav4_radar.dbc"]
else:  # simulated, and with a fourteenth of the frames
    SOURCE, VEHICLE, DBC_FILES = DEMO, "demo", [DBC / "demo.dbc"]


def _write(writer, path, *arguments):
    from . import log_drives

    partial = path.with_name(f"partial-{path.name}")
    getattr(log_drives, writer)(partial, *arguments)
    partial.rename(path)


def _made(writer, name, *arguments):
    """Written by another process, which keeps this one small."""
    FOLDER.mkdir(parents=True, exist_ok=True)
    if not (FOLDER / name).exists():
        with multiprocessing.Pool(1) as pool:
            pool.apply(_write, (writer, FOLDER / name, *arguments))
    return FOLDER / name


def log(minutes, suffix=".log"):
    return _made("write_log", f"{VEHICLE}-{minutes}min{suffix}", SOURCE, minutes)


def table(minutes, rate_hz):
    """Of the simulated demo drive."""
    FOLDER.mkdir(parents=True, exist_ok=True)
    rows = FOLDER / "demo-rows.csv"
    cost_of(DRIVESTYLE, "replay", DEMO, "--vehicle", "demo", "--out", rows)
    return _made("write_table", f"table-{minutes}min-{rate_hz}hz.csv", rows, minutes, rate_hz)
