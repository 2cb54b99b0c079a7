"""Made-up logs, and a look into a history."""

import sqlite3
from contextlib import closing

import numpy as np

from drivestyle_tools.cli import main

MONDAY_S = 1_709_539_200  # 2024-03-04 08:00


def drive(seconds=200, swing_kph=10, start_s=MONDAY_S, fuel_lph=6.0, names=(), seed=0):
    """The rows of one trip. The greater the swing of its speed, the less calm it is."""
    time_s = np.arange(seconds)
    speed = 50 + swing_kph * np.sin(time_s / 6 + seed)
    return "".join(
        ",".join(
            [*names, f"{start_s + t}", f"{kph:.1f}", f"{fuel_lph * (1 + 0.5 * np.cos(t / 6 + seed)):.2f}"]
        )
        + "\n"
        for t, kph in zip(time_s, speed, strict=True)
    )


def write_log(path, *drives, columns=()):
    path.write_text(
        ",".join([*columns, "time_s,speed_kph,fuel_lph\n"]) + "".join(drives or [drive()]), "utf-8"
    )
    return path


def run(*words):
    return main(list(map(str, words)))


def stored(history, *columns):
    with closing(sqlite3.connect(history)) as database:
        rows = database.execute(
            f"SELECT {', '.join(columns)} FROM trips ORDER BY started, {columns[0]}"
        ).fetchall()
    return rows if len(columns) > 1 else [value for (value,) in rows]
