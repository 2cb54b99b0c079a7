"""A history as users store it. Never regenerate it: a new format adds a folder, and a migration.

`history-1` holds made-up trips, of which `trips.csv` has three, and what `drivestyle fleet` said of them.
"""

import json
import shutil
from pathlib import Path

from drivestyle_tools.history.identity import Names
from drivestyle_tools.live.logbook import Logbook
from drivestyle_tools.live.unit import Unit
from drivestyle_tools.model.file import load_model
from drivestyle_tools.replay.session import Session
from drivestyle_tools.vehicles.vehicle import load_vehicle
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


def test_the_trips_of_a_first_release_pi_go_into_the_history_once_and_to_no_driver(tmp_path):
    old = FORMAT_1.with_name("format-1")
    state, history = shutil.copytree(old / "state", tmp_path / "state"), tmp_path / "history.sqlite"

    def start(submit):
        session = Session(load_vehicle(old / "car.toml"), load_model(old / "car.model"))
        return Unit(session, state, lambda _: None, Logbook(history, Names("Ann", "van"), submit, live=True))

    start(lambda job: None)  # switched off before the history was written
    (trip,) = start(lambda job: job()).memory.earlier_trips
    assert stored(history, "driver", "vehicle_id", "distance_km") == [(None, "van", trip["distance_km"])]
    assert run("history", "remove", history, "--driver", "van") == 0
    start(lambda job: job())
    assert stored(history, "id") == []
