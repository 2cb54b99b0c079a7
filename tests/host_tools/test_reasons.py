import numpy as np
import pytest

from drivestyle.sensing.sampled import SCENE_CRUISE, SCENE_TURN, TURN_LEFT
from drivestyle_tools.model.behaviour_runs import score_trip
from drivestyle_tools.model.file import bundled_model
from drivestyle_tools.replay.reasons import MOST_OF_A_KIND, Reasons
from drivestyle_tools.training.behaviour import train_behaviour
from tests.edge.scenes import changed, scenes_at, surging


def reasons_for(*parts, chunk=10**9, model=None):
    model, scenes = model or bundled_model("car").behaviour, np.vstack(parts)
    reasons, traces = Reasons(model), score_trip(model, scenes).traces
    for first in range(0, len(scenes), chunk):
        reasons.add(7.3 + first / 10, scenes[first : first + chunk], traces[first : first + chunk])
    return reasons


def of_kind(kind, reasons):
    return [event for event in reasons.events() if event["kind"] == kind]


def test_tailgating_is_told_with_its_time_gap_and_speed():
    assert reasons_for(scenes_at(118, 5), scenes_at(118, 12, headway_s=0.6), scenes_at(118, 5)).events() == [
        {
            "time_s": 12.3,
            "duration_s": 12.0,
            "kind": "close_following",
            "label": "aggressive",
            "text": "0.6 s behind the car ahead for 12 s at 118 km/h",
        }
    ]


def test_braking_speeding_up_and_calm_driving_are_told_in_order():
    speed_kph = np.interp(np.arange(2300) / 10, [0, 10, 15, 20, 30], [120, 120, 48, 48, 120])
    events = reasons_for(scenes_at(speed_kph)).events()
    assert [event["text"].split(" for ")[0] for event in events] == [
        "Braked at up to 4.0 m/s²",
        "Sped up at up to 2.0 m/s²",
        "Kept a steady pace",
    ]
    assert [event["label"] for event in events] == ["aggressive", "aggressive", "careful"]
    assert events[0]["time_s"] == pytest.approx(7.3 + 10, abs=1)


def test_what_was_not_scored_is_no_reason():
    reasons = reasons_for(changed(surging(60, headway_s=0.5), SCENE_CRUISE, 1), scenes_at(0, 60))
    assert reasons.events() == reasons.frequent_words() == []


def test_only_what_the_model_goes_by_is_a_reason():
    plain = changed(scenes_at(100, 120, headway_s=0.6), SCENE_TURN, 0)
    weaving = changed(plain, SCENE_TURN, (np.arange(1200) % 100 < 40) * TURN_LEFT)
    model, _ = train_behaviour([plain, weaving], [["stays"], ["weaves"]])
    reasons = reasons_for(weaving, model=model)
    assert [event["label"] for event in of_kind("lane_change", reasons)] == ["weaves"] * 12
    assert not of_kind("close_following", reasons)


@pytest.mark.parametrize("chunk", [1, 7, 333])
def test_chunks_change_nothing(chunk):
    parts = surging(45, headway_s=0.8), scenes_at(0, 3), scenes_at(90, 40, headway_s=3)
    whole, pieces = reasons_for(*parts), reasons_for(*parts, chunk=chunk)
    assert len({event["kind"] for event in whole.events()}) == 5
    assert (pieces.events(), pieces.frequent_words()) == (whole.events(), whole.frequent_words())


def test_a_long_trip_keeps_the_strongest_events():
    gap = scenes_at(100, 2)
    usual = [scenes_at(100, 4, headway_s=0.6), gap] * 100
    events = of_kind("close_following", reasons_for(*usual, scenes_at(100, 50, headway_s=0.6), gap, *usual))
    assert len(events) == MOST_OF_A_KIND
    assert max(event["duration_s"] for event in events) == 50


def test_frequent_words_read_plainly():
    words = reasons_for(scenes_at(50, 30.5, headway_s=2.5), scenes_at(50, 10)).frequent_words()
    assert words == [
        {"text": "40 to 60 km/h, -0.15 to 0.15 m/s², 2 to 2.8 s of room ahead", "share": 0.75},
        {"text": "40 to 60 km/h, -0.15 to 0.15 m/s²", "share": 0.25},
    ]
