"""`drivestyle evaluate` on made-up signal tables."""

import json

import numpy as np
import pytest

from drivestyle_tools.cli import main
from drivestyle_tools.evaluation import behaviour as evaluation
from drivestyle_tools.training.behaviour import train_behaviour

SWING_KPH = {"calm": 4, "wild": 22}


def write_trip(path, swing_kph, seed, seconds=200):
    random, time_s = np.random.default_rng(seed), np.arange(seconds)
    kph = random.uniform(45, 80) + swing_kph * np.sin(time_s / 2.5) + 12 * np.sin(time_s / 31)
    pedal = np.maximum(10 + 3 * np.gradient(kph), 0)
    table = np.column_stack([time_s, kph, 1 + pedal / 5, pedal, 1 + kph // 25])
    np.savetxt(path, table, "%.2f", ",", header="time_s,speed_kph,fuel_lph,pedal_pct,gear", comments="")
    return str(path)


def evaluated(folder, rows, *options):
    """Each row is (manner of driving, label, driver, origin)."""
    logs = [write_trip(folder / f"{at}.csv", SWING_KPH[row[0]], at) for at, row in enumerate(rows)]
    lines = [",".join([f"{at}.csv", *row[1:]]) for at, row in enumerate(rows)]
    (folder / "labels.csv").write_text("\n".join(["trip,labels,driver,origin", *lines, ""]))
    out = folder / "figures.json"
    assert main(["evaluate", *logs, f"--labels={folder / 'labels.csv'}", f"--json={out}", *options]) == 0
    return json.loads(out.read_text())


def test_every_method_tells_plain_manners_apart_and_simulated_data_is_marked(tmp_path, capsys):
    figures = evaluated(
        tmp_path, [(kind, kind, driver, "simulated") for driver in "abc" for kind in SWING_KPH]
    )
    behaviour, printed = figures["behaviour"], capsys.readouterr().out
    assert (behaviour["held_out"], behaviour["folds"], behaviour["chance"]) == ("drivers", 3, 0.5)
    assert len(behaviour["scores"]) == 7
    for method in ("default", "SVM", "naive Bayes", "k-NN", "random forest", "harsh-event counter"):
        assert behaviour["scores"][method]["accuracy"] == 1, method
    assert behaviour["scores"]["default"]["confusion"] == [[3, 0, 0], [0, 3, 0]]
    assert all(0 < each < 11 for each in behaviour["log_perplexity"].values())
    assert figures["simulated_trips"] == 6
    assert "STYLE (simulated)" in printed and "BEHAVIOUR (simulated)" in printed
    errors = figures["style"]["forecast_errors"]
    assert errors["default"]["speed"] < errors["repeat the last value"]["speed"] < errors["paper"]["speed"]


def test_lorries_are_judged_by_the_rules_that_train_gives_them(tmp_path, monkeypatch):
    free_speeds = set()

    def watched(*arguments, **options):
        model, trace = train_behaviour(*arguments, **options)
        free_speeds.update([model.ranking.free_speed] if model.ranking else [])
        return model, trace

    monkeypatch.setattr(evaluation, "train_behaviour", watched)
    rows = [(kind, kind, driver, "") for driver in "ab" for kind in SWING_KPH]
    evaluated(tmp_path, rows, "--order=calm,wild", "--vehicle=j1939")
    assert free_speeds == {11_200}


def test_no_method_has_seen_the_driver_that_it_is_tested_on(tmp_path):
    """Each label is one driver's own, so only a leak could get one right."""
    figures = evaluated(tmp_path, [(kind, kind, kind, "") for kind in SWING_KPH for _ in range(2)])
    assert {score["accuracy"] for score in figures["behaviour"]["scores"].values()} == {0}
    assert any("Only one of the drivers" in note for note in figures["notes"])
    assert figures["simulated_trips"] == 0


def test_rule_made_labels_give_no_accuracy(tmp_path, capsys):
    labels = {"calm": "careful+moderate", "wild": "aggressive+moderate"}
    figures = evaluated(
        tmp_path, [(kind, labels[kind], "", "rule") for kind in [*SWING_KPH] * 2], "--folds=2"
    )
    assert figures["behaviour"]["held_out"] == "trips"
    assert figures["behaviour"]["chance"] == pytest.approx(2 / 3)
    assert "agreement" in figures["behaviour"]["scores"]["default"]
    assert "accura" not in capsys.readouterr().out + json.dumps(figures)


def test_rule_made_labels_are_left_out_where_there_are_others(tmp_path):
    rows = [(kind, kind, driver, "rule" * (driver == "c")) for driver in "abc" for kind in SWING_KPH]
    behaviour = evaluated(tmp_path, rows)["behaviour"]
    assert (behaviour["measure"], behaviour["trips"]) == ("accuracy", 4)


@pytest.mark.parametrize(
    ("seconds", "models", "tested_s"), [(600, ["default", "paper"], 300), (40, ["bundled"], 40)]
)
def test_one_log_without_labels_gives_the_style_alone(tmp_path, seconds, models, tested_s):
    out = tmp_path / "figures.json"
    assert main(["evaluate", write_trip(tmp_path / "a.csv", 15, 0, seconds), "--json", str(out)]) == 0
    figures = json.loads(out.read_text())
    assert figures["behaviour"] is None
    assert list(figures["style"]["models"]) == models
    assert figures["style"]["tested_s"] == pytest.approx(tested_s, abs=1)
    for model in figures["style"]["models"].values():
        assert sum(model["activity"].values()) == pytest.approx(1)
        assert len(model["clusters"]) == 4


def test_a_parked_vehicle_with_speed_alone(tmp_path, capsys):
    (tmp_path / "a.csv").write_text("time_s,speed_kph\n" + "".join(f"{second},0\n" for second in range(500)))
    assert main(["evaluate", str(tmp_path / "a.csv"), "--json", str(tmp_path / "a.json")]) == 0
    assert (
        json.loads((tmp_path / "a.json").read_text())["style"]["forecast_errors"]["bundled"]["fuel"] is None
    )


def test_one_label_is_refused_and_inputs_are_safe(tmp_path, capsys):
    logs = [write_trip(tmp_path / f"{name}.csv", 10, 0) for name in "ab"]
    labels = tmp_path / "labels.csv"
    labels.write_text(text := "trip,labels\na.csv,calm\nb.csv,calm\n")
    assert main(["evaluate", *logs, "--labels", str(labels)]) == 1
    assert "two labels" in capsys.readouterr().err
    assert main(["evaluate", *logs, "--labels", str(labels), "--json", str(labels)]) == 1
    assert labels.read_text() == text
