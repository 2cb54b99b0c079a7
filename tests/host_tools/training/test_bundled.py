"""The bundled behaviour models. tests/bench/behaviour.py measures them on all the held-out cars."""

import numpy as np
import pytest

from drivestyle.sensing.sampled import SCENE_CRUISE, SCENE_LEAD, SCENE_OBSTACLES, UNKNOWN
from drivestyle_tools.model.behaviour_runs import score_trip
from drivestyle_tools.model.file import CLASSES, bundled_model
from drivestyle_tools.replay.recording import record
from drivestyle_tools.training.bundled_behaviour import behaviour_of_cars
from drivestyle_tools.training.bundled_drives import fleet_files, kit_drives, simulated_drives
from drivestyle_tools.vehicles.vehicle import load_vehicle
from tests.edge.scenes import changed, scenes_at, surging


def score(scenes, vehicle_class="car"):
    return score_trip(bundled_model(vehicle_class).behaviour, scenes)


@pytest.mark.parametrize("vehicle_class", CLASSES)
@pytest.mark.parametrize("speed_kph", [10, 30, 50, 70, 85, 110])
def test_steady_driving_at_a_usual_speed_and_gap_is_never_aggressive(vehicle_class, speed_kph):
    speed_kph += 20 * (vehicle_class != "heavy" and speed_kph > 100)
    for headway_s in None, 1.3, 2.5, 4.2:
        assert score(scenes_at(speed_kph, 120, headway_s), vehicle_class).verdict in ("careful", "moderate")


@pytest.mark.parametrize("vehicle_class", CLASSES)
@pytest.mark.parametrize("speed_kph", [70, 95, 140])
def test_harder_driving_than_any_in_training_is_still_aggressive(vehicle_class, speed_kph):
    assert score(surging(120, speed_kph, peak_mps2=5), vehicle_class).verdict == "aggressive"


def test_a_lorry_is_careful_only_with_a_view_ahead_and_a_gentle_one_is_not_aggressive():
    assert score(scenes_at(89, 600), "heavy").verdict == "moderate"
    assert score(scenes_at(89, 600, headway_s=3), "heavy").verdict == "careful"
    assert score(surging(600, 60, peak_mps2=0.33), "heavy").verdict == "moderate"


def test_simulated_drivers_rank_in_their_order_with_and_without_radar():
    scores = {}
    for trip, made in simulated_drives("car", 42, 2):
        seen = made.scenes, changed(made.scenes, [SCENE_LEAD, SCENE_OBSTACLES], UNKNOWN)
        scores.setdefault(trip.kinds[0], []).append([score(scenes).score for scenes in seen])
    careful, moderate, aggressive = (
        np.mean(scores[kind], axis=0) for kind in ("careful", "moderate", "aggressive")
    )
    assert (careful > moderate + 10).all() and (moderate > aggressive + 20).all()


def test_everyday_driving_in_another_country_is_scored_and_seldom_aggressive(shared):
    scores = [score(scenes) for scenes in kit_drives(shared / "tables").values()]
    assert all(len(trip.words) >= 0.9 * trip.moving_ticks for trip in scores)
    assert np.mean([trip.verdict == "aggressive" for trip in scores]) <= 0.2


def test_a_model_from_twelve_other_cars_ranks_trips_as_the_bundled_one_does(shared):
    paths = list(fleet_files(shared, held_out=False).values())
    trips, others = (
        [trip.scenes for path in own for trip in record(path)] for own in (paths[:12], paths[12:15])
    )
    model = behaviour_of_cars(trips, 0)
    pairs = np.array([(score_trip(model, trip).score, score(trip).score) for trip in others], float)
    assert np.corrcoef(pairs[~np.isnan(pairs[:, 0])].T)[0, 1] > 0.9


def test_the_rav4_under_cruise_control_is_barely_scored(shared):
    (trip,) = record(shared / "can/rav4.log.gz", load_vehicle("toyota-rav4"))
    found = score(trip.scenes)
    assert found.verdict is None
    assert len(found.words) / found.moving_ticks == pytest.approx(0.15, abs=0.02)
    assert len(found.words) >= 0.9 * np.count_nonzero(trip.scenes[:, SCENE_CRUISE] != 1)
