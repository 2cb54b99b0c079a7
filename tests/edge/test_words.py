from dataclasses import replace

import numpy as np
import pytest

from drivestyle.behaviour import layout as scoring
from drivestyle.sensing import sampled
from drivestyle.sensing.sampled import CLEAR, UNKNOWN
from drivestyle_tools.model.behaviour_runs import score_trip, words_of
from drivestyle_tools.model.behaviour_words import DEFAULT_ENCODING, PAPER_ENCODING, features_of
from tests.edge.scenes import changed, inferring_model, scenes_at


def last_word(speed_kph, encoding=DEFAULT_ENCODING, **fields):
    scenes = scenes_at(speed_kph, 3)
    for name, value in fields.items():
        scenes[:, getattr(sampled, f"SCENE_{name.upper()}")] = value
    return words_of(encoding, scenes)[-1]


def slopes(scenes):
    return score_trip(inferring_model(), scenes).traces[:, scoring.ACCELERATION]


def ramp(mps2):
    return scenes_at(100 + 0.36 * mps2 * np.arange(60))


@pytest.mark.parametrize("mps2", [-4, -0.5, 0, 2])
def test_a_ramp_of_speed_gives_its_slope_within_a_second(mps2):
    found = slopes(ramp(mps2))
    assert (found[:5] == UNKNOWN).all()
    assert found[5:] == pytest.approx(1000 * mps2, abs=2)


def test_speed_read_once_a_second_gives_the_same_slope():
    scenes = changed(np.repeat(ramp(1.5)[::10], 10, axis=0), sampled.SCENE_SPEED_PERIOD, 1000)
    found = slopes(scenes)
    assert (found[:19] == UNKNOWN).all()
    assert found[24:] == pytest.approx(1500, abs=2)


@pytest.mark.parametrize("later_kph", [20, 130])
def test_a_break_in_the_recording_is_no_acceleration(later_kph):
    assert set(slopes(np.vstack([scenes_at(80, 5), scenes_at(later_kph, 5)]))) == {0, UNKNOWN}


def test_an_emergency_stop_read_once_a_second_is_no_break():
    scenes = scenes_at(np.repeat([144, 144, 144, 110, 76, 42, 8], 10))
    assert slopes(changed(scenes, sampled.SCENE_SPEED_PERIOD, 1000))[-1] == pytest.approx(-9444, abs=2)


def test_what_a_vehicle_lacks_differs_from_every_reading():
    assert features_of(last_word(80))[2:] == (0, 0, 0, 0)
    assert all(features_of(last_word(80, lead=CLEAR, obstacles=0, turn=sampled.NO_TURN, lane_offset=0))[2:])


def test_the_front_is_graded_by_time_and_not_by_metres():
    assert "1.4 to 2 s of room" in DEFAULT_ENCODING.describe(last_word(40, lead=20_000))
    assert "under 0.7 s of room" in DEFAULT_ENCODING.describe(last_word(120, lead=20_000))
    assert "over 4.5 s of room" in DEFAULT_ENCODING.describe(last_word(400, lead=CLEAR))


@pytest.mark.parametrize(
    ("speed_kph", "fields", "text"),
    [
        (20, {"turn": sampled.TURN_LEFT}, "turning left"),
        (20, {"turn": sampled.TURN_RIGHT, "lane_offset": 900}, "turning right, left in the lane"),
        (
            20,
            {"turn": sampled.TURN_RIGHT, "lane_offset": -900},
            "changing lane to the right, right in the lane",
        ),
        (90, {"turn": sampled.TURN_LEFT}, "changing lane to the left"),
        (90, {"lane_offset": 450, "lane_width": 2800}, "left in the lane"),
        (90, {"lane_offset": 450, "lane_width": 3800}, "m/s²"),
        (90, {"obstacles": sampled.CLOSE_LEFT | sampled.FAR_RIGHT}, "traffic close left and far right"),
        (90, {"obstacles": sampled.CLOSE_RIGHT | sampled.FAR_LEFT}, "traffic close right and far left"),
    ],
)
def test_words_tell_left_from_right_and_turns_from_lane_changes(speed_kph, fields, text):
    assert DEFAULT_ENCODING.describe(last_word(speed_kph, **fields)).endswith(text)


def test_the_papers_vocabulary_has_48000_words_and_all_six_blocks():
    assert np.prod(PAPER_ENCODING.value_counts) == 48_000
    assert len({last_word(50, PAPER_ENCODING, obstacles=blocks) for blocks in range(64)}) == 64
    assert PAPER_ENCODING.describe(last_word(50, PAPER_ENCODING, lead=12_000)).endswith(
        "a vehicle close ahead"
    )


def test_only_the_paper_drops_fast_driving_and_trusts_the_sensor():
    assert len(words_of(PAPER_ENCODING, scenes_at(110, 5))) == 0
    assert len(words_of(DEFAULT_ENCODING, scenes_at(250, 5))) == 45
    assert "2 to 3 m/s²" in PAPER_ENCODING.describe(last_word(50, PAPER_ENCODING, acceleration=2500))
    assert last_word(50, acceleration=2500) == last_word(50)
    assert last_word(50, replace(DEFAULT_ENCODING, trusts_sensor=True), acceleration=2500) != last_word(50)
