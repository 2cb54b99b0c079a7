import json
from dataclasses import replace

import numpy as np
import pytest

from drivestyle_tools.cli import main
from drivestyle_tools.errors import UserError
from drivestyle_tools.model.file import bundled_model, load_model, save_model
from drivestyle_tools.replay.jobs import Settings, replay_file
from drivestyle_tools.training.labels import read_labels
from drivestyle_tools.vehicles.vehicle import load_vehicle


def drive(path, surge_kph, seconds=300):
    """Made up: speed swings by `surge_kph`, in the first three gears."""
    time_s = np.arange(seconds * 2) / 2
    speed = 45 + surge_kph * np.sin(time_s / 3) + 12 * np.sin(time_s / 25)
    rows = np.column_stack([time_s, speed, speed * np.select([speed < 28, speed < 42], [100, 59], 37)])
    np.savetxt(path, rows, "%.2f", ",", header="time_s,speed_kph,engine_rpm", comments="")
    return path


@pytest.fixture
def logs(tmp_path):
    return [drive(tmp_path / f"trip{surge}.csv", surge) for surge in (1, 2, 16, 18)]


@pytest.fixture
def train(tmp_path, capsys):
    def run(*arguments):
        status = main(["train", *map(str, arguments), "--out", str(tmp_path / "m.model")])
        return status, "".join(capsys.readouterr())

    return run


def test_own_labels_are_learnt_and_found_again_in_an_unseen_trip(train, logs, tmp_path):
    (tmp_path / "labels.csv").write_text(
        "trip,labels\nTRIP1.csv,calm\ntrip16,wild\ntrip18.csv,wild\nlost.csv,calm\n"
    )
    status, printed = train(*logs, "--labels", tmp_path / "labels.csv", "--trace", tmp_path / "trace.csv")
    assert status == 0
    assert "used for the styles only: trip2.csv" in printed and "not among the logs: lost.csv" in printed
    assert (tmp_path / "trace.csv").read_text().startswith("sweep,log_probability\n0,-")
    settings = Settings(model=load_model(tmp_path / "m.model"))
    for surge, label in [(1.5, "calm"), (17, "wild")]:
        (trip,) = replay_file(drive(tmp_path / "new.csv", surge), settings).trips
        assert trip.summary["behaviour"] == label
        assert trip.rows[f"share_{label}"][-1] > 0.6
        assert trip.rows["gear"][1] == 3  # known from the model, before the trip could teach it


def test_the_seed_decides_the_model_and_the_order_of_logs_does_not(train, logs, tmp_path):
    models = []
    for given, seed in [(logs, 1), (logs[::-1], 1), (logs, 2)]:
        assert train(*given, "--seed", seed)[0] == 0
        models.append((tmp_path / "m.model").read_bytes())
    assert models[0] == models[1] != models[2]
    assert json.loads(models[0])["model"]["behaviour"] == json.loads(
        json.dumps(bundled_model("car").behaviour.to_json())
    )


def test_rule_made_labels_are_marked_and_never_overwritten(train, logs, tmp_path):
    path = tmp_path / "rule.csv"
    assert train(*logs, "--rule-labels", path, "--preset", "paper")[0] == 0
    assert [(len(entry.labels), entry.rule_made) for entry in read_labels(path).values()] == [(2, True)] * 4
    assert "rule-made" in load_model(tmp_path / "m.model").trained_on
    status, printed = train(*logs, "--rule-labels", path)
    assert status == 1 and "may hold your edits" in printed


def test_two_hundred_seconds_are_enough(train, tmp_path):
    assert train(drive(tmp_path / "a.csv", 9, 200), "--styles", "auto")[0] == 0
    status, printed = train(drive(tmp_path / "a.csv", 9, 199))
    assert status == 1 and "need 200 s" in printed


def test_a_bad_log_leaves_the_earlier_model(train, logs, tmp_path):
    save_model(tmp_path / "m.model", bundled_model("heavy"))
    status, printed = train(*logs, tmp_path / "absent.csv")
    assert status == 1 and "absent.csv" in printed
    assert load_model(tmp_path / "m.model").vehicle_class == "heavy"


def test_a_careful_lorry_on_a_clear_road_gives_a_model_that_loads(train, logs, tmp_path):
    for log in logs:
        header, *rows = log.read_text().splitlines()
        log.write_text("\n".join([f"{header},lead_distance_m", *(f"{row},inf" for row in rows)]))
    profile, labels = tmp_path / "lorry.toml", tmp_path / "labels.csv"
    profile.write_text('base = "table"\nclass = "heavy"\n')
    labels.write_text("trip,labels\ntrip1,careful\ntrip2,careful\ntrip16,brisk\ntrip18,brisk\n")
    assert train(*logs, "--vehicle", profile, "--labels", labels)[0] == 0
    (trip,) = replay_file(
        logs[0], Settings(load_vehicle(str(profile)), load_model(tmp_path / "m.model"))
    ).trips
    assert trip.summary["behaviour"] == "careful"


def test_a_model_that_would_not_load_is_not_saved(tmp_path):
    path, good = tmp_path / "m.model", bundled_model("car")
    save_model(path, good)
    with pytest.raises(UserError, match="would not load: prior_words"):
        save_model(path, replace(good, behaviour=replace(good.behaviour, prior_words=0)))
    assert load_model(path).behaviour.prior_words == good.behaviour.prior_words
