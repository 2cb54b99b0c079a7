"""Harsh events, on made-up drives."""

import numpy as np
import pytest

from drivestyle.behaviour.layout import HARSH_EVENTS
from drivestyle.behaviour.names import EVENT_KINDS
from drivestyle.sensing.sampled import SCENE_CRUISE, SCENE_LATERAL_ACCELERATION, SCENE_SPEED_PERIOD, UNKNOWN
from drivestyle_tools.errors import UserError
from drivestyle_tools.model.behaviour_runs import score_trip
from drivestyle_tools.model.file import bundled_model
from drivestyle_tools.replay.jobs import Settings, replay_file
from drivestyle_tools.vehicles.vehicle import load_vehicle
from tests.edge.scenes import changed, inferring_model, scenes_at


def counted(*parts, model=None):
    behaviour = score_trip(model or bundled_model("car").behaviour, np.vstack(parts)).behaviour
    return {name: behaviour[HARSH_EVENTS + kind] for name, kind in EVENT_KINDS.items()}


def launches_and_stops(times, top_kph, launch_mps2, braking_mps2, ticks_a_reading=1):
    time_s = np.arange(600 * times) // ticks_a_reading * ticks_a_reading / 10 % 60
    points = [4, 4 + top_kph / 3.6 / launch_mps2, 44, 44 + top_kph / 3.6 / braking_mps2]
    scenes = scenes_at(np.interp(time_s, points, [0, top_kph, top_kph, 0]))
    return changed(scenes, SCENE_SPEED_PERIOD, 100 * ticks_a_reading)


@pytest.mark.parametrize("ticks_a_reading", [1, 10, 20])
@pytest.mark.parametrize(("top_kph", "braking_mps2"), [(50, 5), (50, 9), (80, 6), (110, 4), (110, 9)])
def test_each_launch_and_each_stop_counts_once_however_seldom_speed_is_read(
    ticks_a_reading, top_kph, braking_mps2
):
    if (ticks_a_reading, top_kph, braking_mps2) == (20, 50, 5):
        top_kph = 70  # from 50, the one hard step cannot be told from a held reading until the stop is over
    found = counted(launches_and_stops(3, top_kph, 3.6, braking_mps2, ticks_a_reading))
    assert found == {"acceleration": 3, "braking": 3, "cornering": UNKNOWN, "close_following": UNKNOWN}


def test_there_is_no_cap_and_any_model_counts_them():
    assert counted(launches_and_stops(120, 80, 4, 6), model=inferring_model())["braking"] == 120


def test_firm_driving_cruise_control_and_a_stale_first_reading_are_not_harsh():
    cruising = changed(launches_and_stops(1, 90, 4, 6), SCENE_CRUISE, 1)
    stale = scenes_at(np.repeat([0, 21, 24, 27, 30], [6, 10, 10, 10, 30]))
    found = counted(stale, scenes_at(UNKNOWN / 100, 1), launches_and_stops(2, 90, 2.8, 3.3, 10), cruising)
    assert found["acceleration"] == found["braking"] == 0


def test_a_corner_counts_once_but_a_pothole_not_at_all():
    lateral = np.repeat([0, 4500, 3700, 4500, 0, 9000, 0, -4300, 0], [30, 20, 30, 20, 50, 2, 50, 30, 30])
    assert (
        counted(changed(scenes_at([60] * len(lateral)), SCENE_LATERAL_ACCELERATION, lateral))["cornering"]
        == 2
    )


def test_close_following_must_last_ten_seconds_at_speed():
    close, brief, roomy = scenes_at(100, 60, 0.8), scenes_at(100, 9, 0.5), scenes_at(100, 12, 2)
    assert counted(brief, roomy, close, roomy, close)["close_following"] == 2
    assert counted(scenes_at(45, 60, 0.5))["close_following"] == 0


@pytest.mark.parametrize(
    ("profile", "launches"), [("", 0), ('class = "heavy"', 2), ("[harsh]\nacceleration_mps2 = 2.2", 2)]
)
def test_the_limits_go_by_class_and_a_profile_can_set_them(tmp_path, profile, launches):
    speeds = launches_and_stops(2, 90, 2.5, 2)[::10, 0] / 100
    (tmp_path / "a.csv").write_text(
        "time_s,speed_kph\n" + "".join(f"{t},{kph}\n" for t, kph in enumerate(speeds))
    )
    (tmp_path / "a.toml").write_text(f'base = "table"\n{profile}\n')
    (trip,) = replay_file(tmp_path / "a.csv", Settings(load_vehicle(tmp_path / "a.toml"), None)).trips
    assert trip.summary["harsh_events"] == {
        "acceleration": launches,
        "braking": 0,
        "cornering": None,
        "close_following": None,
    }
    rate = trip.summary["harsh_events_per_100km"]["acceleration"]
    assert rate == pytest.approx(100 * launches / trip.summary["distance_km"], abs=0.01)


def test_a_limit_out_of_range_is_named(tmp_path):
    (tmp_path / "a.toml").write_text('base = "table"\n[harsh]\nbraking_mps2 = -3.5\n')
    with pytest.raises(UserError, match=r"harsh\.braking_mps2 must be a number from 0\.2 to 10"):
        load_vehicle(tmp_path / "a.toml")
