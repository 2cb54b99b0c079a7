"""Files as users store them. Never regenerate these: a new format adds a folder, and a migration.

`format-1` holds a profile with its DBC, a model trained on the simulated demo drive, the state that `run`
saved after playing that drive, and the values that each held. `state-bundled` is the same for the built-in
vehicle and its bundled model. `board.zip` is a board after ten made-up trips, beside what was pulled from it.
`format-2` holds a model with ordered labels and a fuel model, trained on three made-up drives.
Beside it are a board that was flashed again after two made-up trips and then made two more, the state after
the demo drive, and what each held.
"""

import json
import shutil
import zlib
from pathlib import Path
from zipfile import ZipFile

import pytest

from drivestyle.saving import learnt_parts
from drivestyle.sensing.layout import LEARNT, STATE_SIZE
from drivestyle_firmware.status import SAVED
from drivestyle_tools.boards.flashed import Flashed
from drivestyle_tools.boards.saved import pull
from drivestyle_tools.errors import UserError
from drivestyle_tools.live.memory import Memory
from drivestyle_tools.locations import DATA
from drivestyle_tools.model.file import bundled_model, load_model, model_bytes, model_checksum
from drivestyle_tools.replay.jobs import Settings, replay_file
from drivestyle_tools.replay.session import Session
from drivestyle_tools.saved.format_1 import identity_of
from drivestyle_tools.vehicles.vehicle import load_vehicle
from tests.firmware.rig import BoardFiles

FORMAT_1 = Path(__file__).with_name("format-1")
FORMAT_2 = FORMAT_1.with_name("format-2")


def session_of(folder):
    return Session(load_vehicle(folder / "car.toml"), load_model(folder / "car.model"))


def held(folder):
    session = session_of(folder)
    memory = Memory(session, folder / "state")
    assert memory.storage == SAVED
    model, gears = session.model, session.vehicle.profile.gears
    learnt = model.style.with_learnt(session.buffers.mixture, gears, session.fixed).to_json()
    return {
        "trips": memory.earlier_trips,
        "gears_and_pedal": session.buffers.state[LEARNT:STATE_SIZE].tolist(),
        "style": json.loads(json.dumps(learnt)),
    }


@pytest.fixture
def copied(tmp_path):
    return shutil.copytree(FORMAT_1, tmp_path / "moved")


def test_a_model_of_format_1_opens_whole():
    model = load_model(FORMAT_1 / "car.model")
    assert (
        json.loads(model_bytes(model))["model"] == json.loads((FORMAT_1 / "car.model").read_text())["model"]
    )
    settings = Settings(load_vehicle(FORMAT_1 / "car.toml"), model)
    (trip,) = replay_file(DATA / "demo.log.gz", settings).trips
    assert set(trip.rows["style_name"]) == set(model.style.names)
    assert trip.summary["behaviour"] in model.behaviour.labels


def test_a_model_of_format_2_opens_whole():
    path = FORMAT_2 / "car.model"
    model = load_model(path)
    assert json.loads(model_bytes(model))["model"] == json.loads(path.read_text())["model"]
    (trip,) = replay_file(DATA / "demo.log.gz", Settings(load_vehicle("demo"), model)).trips
    assert trip.summary["behaviour_model"]["order"] == ["gentle", "usual", "wild"]
    assert 0 <= trip.summary["behaviour_score"] <= 100


def test_a_saved_state_of_format_1_opens_whole(copied):
    expected = json.loads((FORMAT_1 / "held.json").read_text())
    assert expected["trips"][0]["distance_km"] > 9 and any(expected["gears_and_pedal"])
    assert held(copied) == expected


def board_values(folder):
    """Its trips without their sentences, and checksums of the model that it has learnt."""
    files = BoardFiles(folder)
    book, model = pull(files, Flashed("board", files.read))
    trips = [{key: trip[key] for key in trip.keys() - {"advice", "notes"}} for trip in book.trips]
    return json.loads(json.dumps({"trips": trips, "learnt": model_checksum(model)}))


def learnt_checksums(buffers):
    return [zlib.crc32(part) for part in learnt_parts(buffers)]


def test_a_board_of_format_2_opens_whole(tmp_path):
    ZipFile(FORMAT_2 / "board.zip").extractall(tmp_path)
    expected, found = json.loads((FORMAT_2 / "held.json").read_text())["board"], board_values(tmp_path)
    assert [trip["trip"] for trip in expected["trips"]] == [1, 2, 3, 4] and found["learnt"] == expected[
        "learnt"
    ]
    for ours, theirs in zip(found["trips"], expected["trips"], strict=True):
        assert theirs["behaviour_score"] is not None and ours.items() >= theirs.items()


def test_a_saved_state_of_format_2_opens_whole(tmp_path):
    session = Session(load_vehicle("demo"), load_model(FORMAT_2 / "car.model"))
    assert Memory(session, shutil.copytree(FORMAT_2 / "state", tmp_path / "state")).storage == SAVED
    assert learnt_checksums(session.buffers) == json.loads((FORMAT_2 / "held.json").read_text())["state"]


def test_a_new_bundled_model_does_not_orphan_what_a_pi_saved(copied):
    session = Session(load_vehicle("demo"), bundled_model("car"))
    memory = Memory(session, copied / "state-bundled")
    (trip,) = memory.earlier_trips
    assert memory.storage == SAVED and trip["distance_km"] == 9.576078 and trip["behaviour"]


def test_a_newer_saved_state_is_refused_by_name(copied):
    slot = next((copied / "state").iterdir())
    slot.write_bytes(b"DSS3" + slot.read_bytes()[4:])
    with pytest.raises(UserError, match="saved-state format 3, and this drivestyle reads up to 2"):
        Memory(session_of(copied), copied / "state")


@pytest.mark.parametrize("base", ["j1939", "obd2", "toyota-rav4"])
def test_a_profile_keeps_its_identity_when_its_base_gains_signals(tmp_path, base):
    (tmp_path / "own.toml").write_text(f'base = "{base}"')
    own, built_in = (
        identity_of(load_vehicle(name), "", fixed=True) for name in (tmp_path / "own.toml", base)
    )
    assert own == built_in
