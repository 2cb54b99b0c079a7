"""A history as users store it. Never regenerate it: a new format adds a folder, and a migration.

`history-1` holds made-up trips, of which `trips.csv` has three, and what `drivestyle fleet` said of them.
"""

import json
import shutil
from pathlib import Path

from tests.host_tools.history.drives import run, stored

FORMAT_1 = Path(__file__).with_name("history-1")
KEYS = ("trips", "distance_km", "fuel_l", "energy_kwh", "idle_s", "harsh_events", "avoidable_share")
SCORES = ("behaviour_score", "score_by_cause", "behaviour_model")


def figures(summary):
    fleet = json.loads(summary.read_text())
    return {
        entry.get("driver") or entry.get("week"): [entry[key] for key in (*KEYS, *SCORES)]
        for entry in (fleet["total"], *fleet["drivers"], *fleet["weeks"])
    }


def test_format_1_opens_whole_and_merges(tmp_path):
    history = shutil.copy(FORMAT_1 / "history.sqlite", tmp_path)
    assert run("history", "merge", history, "--into", tmp_path / "merged") == 0
    for each in (history, tmp_path / "merged"):
        assert run("fleet", each, "--summary", tmp_path / "fleet.json") == 0
        assert figures(tmp_path / "fleet.json") == figures(FORMAT_1 / "held.json")


def test_format_1_still_knows_its_trips_under_another_file_name(tmp_path):
    history = shutil.copy(FORMAT_1 / "history.sqlite", tmp_path)
    assert (
        run("replay", shutil.copy(FORMAT_1 / "trips.csv", tmp_path / "copy.csv"), "--history", history) == 0
    )
    assert len(stored(history, "id")) == 5
