"""The bundled behaviour models. tests/bench/behaviour.py measures them on more drives."""

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from drivestyle.behaviour.layout import SHARES
from drivestyle.sensing.sampled import SCENE_CRUISE, SCENE_LEAD, SCENE_SPEED, UNKNOWN
from drivestyle_tools.model.behaviour_runs import score_trip
from drivestyle_tools.model.file import CLASSES, bundled_model
from drivestyle_tools.replay.recording import record
from drivestyle_tools.training.bundled_drives import kit_drives, mafalda_drives, simulated_drives
from drivestyle_tools.vehicles.vehicle import load_vehicle
from tests.bench.behaviour import spread_of_acceleration
from tests.edge.scenes import only, scenes_at, surging


def score(scenes, vehicle_class="car"):
    return score_trip(bundled_model(vehicle_class).behaviour, scenes)


@pytest.mark.parametrize("vehicle_class", CLASSES)
@pytest.mark.parametrize("speed_kph", [10, 30, 50, 70, 85, 120, 180])
def test_steady_driving_is_never_aggressive(vehicle_class, speed_kph):
    for headway_s in None, 2.5, 4.2:
        verdict = score(scenes_at(speed_kph, 120, headway_s), vehicle_class).verdict
        assert verdict in ("careful", "moderate")


@pytest.mark.parametrize("vehicle_class", CLASSES)
@pytest.mark.parametrize("speed_kph", [70, 95, 140])
def test_harder_driving_than_any_in_training_is_still_aggressive(vehicle_class, speed_kph):
    assert score(surging(120, speed_kph, peak_mps2=5), vehicle_class).verdict == "aggressive"


def test_unseen_simulated_drivers_are_found_and_missing_sensors_are_not_careful():
    found = {}
    for trip, made in simulated_drives("car", 42, 14):
        seen = made.scenes, only(made.scenes), only(made.scenes, SCENE_CRUISE, SCENE_LEAD)
        found.setdefault(trip.kinds[0], []).append([score(scenes).verdict for scenes in seen])
    for kind, verdicts in found.items():
        assert ((np.array(verdicts) == kind).mean(axis=0)[:2] >= [0.85, 0.75]).all()
    assert "careful" not in np.array(found["aggressive"])


def test_everyday_real_driving_is_scored_and_seldom_aggressive(shared):
    scores = {name: score(scenes) for name, scenes in kit_drives(shared / "tables").items()}
    assert all(len(trip.words) >= 0.9 * trip.moving_ticks for trip in scores.values())
    for names in list(scores), list(scores)[1::2]:
        assert np.mean([scores[name].verdict == "aggressive" for name in names if "Normal" in name]) <= 0.15


def test_the_aggressive_share_beats_the_spread_of_acceleration_on_the_held_out_car(shared):
    columns = [
        (
            aggressive[::10],
            score(scenes).traces[::10, SHARES],
            spread_of_acceleration(scenes[::10, SCENE_SPEED], 60, 7),
        )
        for scenes, aggressive in mafalda_drives(shared / "tables", "peugeot")
    ]
    labels, share, spread = map(np.concatenate, zip(*columns, strict=True))
    known = share != UNKNOWN
    assert known.mean() > 0.95
    assert roc_auc_score(labels[known], share[known]) >= roc_auc_score(labels[known], spread[known]) > 0.7


def test_the_rav4_under_cruise_control_is_barely_scored(shared):
    (trip,) = record(shared / "can/rav4.log.gz", load_vehicle("toyota-rav4"))
    found = score(trip.scenes)
    assert found.verdict is None
    assert len(found.words) / found.moving_ticks == pytest.approx(0.15, abs=0.02)
    assert len(found.words) >= 0.9 * np.count_nonzero(trip.scenes[:, SCENE_CRUISE] != 1)


def test_a_lorry_at_its_limiter_is_neither_careful_nor_aggressive():
    assert score_trip(bundled_model("heavy").behaviour, scenes_at(89, 600)).verdict == "moderate"
