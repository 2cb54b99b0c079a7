"""The score of ordered labels, with the bundled models on made-up drives."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from drivestyle.behaviour import layout
from drivestyle.behaviour.layout import SCORE, SHARES, VERDICT
from drivestyle.sensing.sampled import (
    SCENE_LANE_OFFSET,
    SCENE_LATERAL_ACCELERATION,
    SCENE_SPEED_PERIOD,
    SCENE_TURN,
    TURN_LEFT,
    UNKNOWN,
)
from drivestyle_tools.model.behaviour_runs import score_trip
from drivestyle_tools.model.behaviour_score import combined_score
from drivestyle_tools.model.file import bundled_model
from drivestyle_tools.replay.behaviour_totals import behaviour_totals
from drivestyle_tools.training.labels import LEVELS
from tests.edge.scenes import changed, scenes_at, surging
from tests.edge.watch import watched_core

CAR = bundled_model("car")
AGGRESSIVE = CAR.behaviour.labels.index("aggressive")


def scored(*parts, model=CAR):
    return score_trip(model.behaviour, np.vstack(parts))


def totals(*parts, model=CAR):
    return behaviour_totals(scored(*parts, model=model).behaviour.tolist(), model, 10)


def drive(top_kph, launch_mps2, braking_mps2, headway_s, lateral_mps2, sway_m, ticks_a_reading=1):
    """Three times in two minutes each: pull away, hold the speed, and stop."""
    top_kph = round(top_kph)
    rising_s, falling_s = top_kph / 3.6 / launch_mps2, top_kph / 3.6 / braking_mps2
    time_s = np.arange(3600) // ticks_a_reading * ticks_a_reading / 10
    speed_kph = np.interp(time_s % 120, [3, 3 + rising_s, 115 - falling_s, 115], [0, top_kph, top_kph, 0])
    scenes = scenes_at(speed_kph, headway_s=headway_s)
    scenes[:, SCENE_SPEED_PERIOD] = 100 * ticks_a_reading
    scenes[:, SCENE_LATERAL_ACCELERATION] = 1000 * lateral_mps2 * (np.abs(time_s % 120 - 60) < 5)
    scenes[:, SCENE_LANE_OFFSET] = 1000 * sway_m * np.sin(time_s)
    return scenes


HABITS = {  # for each: its calmest, the worst that a drive starts from, and the worst that it is made
    "top_kph": (40, 150, 190),
    "launch_mps2": (1, 2, 6),
    "braking_mps2": (1, 3, 9),
    "headway_s": (4, 1, 0.3),
    "lateral_mps2": (0, 3, 8),
    "sway_m": (0, 0.4, 1.6),
}


@settings(max_examples=300, deadline=None)
@given(
    st.fixed_dictionaries({name: st.floats(*sorted(ends[:2])) for name, ends in HABITS.items()}),
    st.sampled_from(list(HABITS)),
    st.floats(0.2, 1),
    st.sampled_from([1, 10]),
    st.sampled_from(["car", "heavy"]),
)
def test_making_a_drive_worse_in_one_way_never_improves_it(
    habits, name, part, ticks_a_reading, vehicle_class
):
    worse = habits | {name: habits[name] + part * (HABITS[name][2] - habits[name])}
    before, after = (
        scored(drive(**each, ticks_a_reading=ticks_a_reading), model=bundled_model(vehicle_class))
        for each in (habits, worse)
    )
    assert after.score <= before.score
    assert LEVELS.index(after.verdict) >= LEVELS.index(before.verdict)


@pytest.mark.parametrize("vehicle_class", ["car", "heavy"])
def test_the_evidence_never_falls_with_speed_and_grows_ever_faster_with_the_pedal(vehicle_class):
    model = bundled_model(vehicle_class).behaviour
    table = model.ranking.acceleration
    assert (np.diff(table, axis=0) >= 0).all() and (np.diff(model.ranking.front[1:]) <= 0).all()
    slopes = np.diff(table) / np.diff(model.encoding.acceleration_edges)
    assert (np.diff(slopes) > -0.05).all()  # all but rounding


def test_far_too_fast_is_aggressive_on_the_display_too():
    scores = [scored(scenes_at(kph, 600)) for kph in (120, 138, 148, 165)]
    assert [score.verdict for score in scores] == ["careful", "careful", "moderate", "aggressive"]
    assert np.mean(scores[-1].traces[:, VERDICT] == AGGRESSIVE) > 0.8
    assert scored(scenes_at(135, 600, 3), model=bundled_model("heavy")).verdict == "aggressive"


@pytest.mark.parametrize(
    "wild", [scenes_at(100, 40, 0.7), surging(40, 100, 2.5)], ids=["tailgating", "surging"]
)
def test_the_display_tells_wild_driving_within_20_s_and_forgets_it_in_a_minute(wild):
    traces = scored(scenes_at(100, 300, 3), wild, scenes_at(100, 120, 3)).traces
    assert traces[2999, SCORE] > 90 and traces[3399, SCORE] < 10
    assert (traces[3200:3400, VERDICT] == AGGRESSIVE).all() and (traces[4000:, VERDICT] != AGGRESSIVE).all()


def test_a_trips_shares_are_the_mean_of_its_seconds():
    score = scored(surging(100, 70, 0.5), surging(200, 70, 0.8), scenes_at(0, 40), surging(60, 50, 1.5))
    shares = score.traces[score.traces[:, VERDICT] != UNKNOWN, SHARES : SHARES + 3]
    assert score.shares == pytest.approx(shares.mean(axis=0) / 10_000, abs=0.005)
    assert score.shares.min() > 0.05 and score.shares.sum() == pytest.approx(1)


def test_the_verdicts_share_is_the_greatest_even_where_one_stop_decided_it():
    score = scored(
        scenes_at(120, 200), scenes_at(np.linspace(120, 0, 35)), scenes_at(0, 5), surging(200, 60, 0.8)
    )
    assert score.shares.argmax() == CAR.behaviour.labels.index(score.verdict)


def test_points_add_up_to_the_score_and_evidence_to_the_words():
    scenes = drive(145, 1.2, 2, 1.3, 2.6, 0.4)
    found, score = totals(scenes), scored(scenes)
    assert sum(found["score_by_cause"].values()) == 100 - found["behaviour_score"]
    assert all(found["behaviour_evidence"]["by_cause"].values())
    assert sum(found["behaviour_evidence"]["by_cause"].values()) == score.evidence.sum()
    assert found["behaviour_evidence"]["words"] == len(score.evidence)
    assert found["behaviour_signals"] == ["speed", "lead_distance", "lane_offset", "lateral_acceleration"]
    assert totals(surging(60))["score_by_cause"].keys() == {"acceleration", "braking", "speed", "other"}


def test_trips_add_up_to_a_driver():
    parts = surging(300, 60, 0.4), surging(100, 90, 0.9)
    calm, brisk = (totals(part) for part in parts)
    assert combined_score([calm["behaviour_evidence"]]) == calm["behaviour_score"]
    together = combined_score([calm["behaviour_evidence"], None, brisk["behaviour_evidence"]])
    assert calm["behaviour_score"] > together + 10 > brisk["behaviour_score"] + 20
    assert together == pytest.approx(scored(parts[0], scenes_at(UNKNOWN / 100, 0.1), parts[1]).score, abs=1)
    assert combined_score([None]) is None


def test_a_short_trip_says_that_it_is_uncertain():
    short, long = (totals(surging(seconds, 70, 0.7)) for seconds in (60, 3600))
    assert (short["behaviour_uncertain"], long["behaviour_uncertain"]) == (True, False)
    for found in short, long:
        assert (
            found["behaviour_score_range"][0] < found["behaviour_score"] < found["behaviour_score_range"][1]
        )
    assert np.ptp(short["behaviour_score_range"]) > 3 * np.ptp(long["behaviour_score_range"])


def test_a_queue_says_nothing_either_way_but_jolts_in_it_do():
    brisk = surging(200, 70, 0.8)
    gap = scenes_at(UNKNOWN / 100, 0.1)
    assert scored(brisk, gap, surging(600, 10, 0.4, headway_s=0.6)).score == scored(brisk).score
    jolts = np.interp(np.arange(3000) % 100, [20, 33, 50, 63], [0, 18, 18, 0])
    assert scored(scenes_at(jolts)).verdict == "aggressive"


@pytest.mark.parametrize(("signalled", "apart_s"), [(False, 20), (True, 4)])
def test_changing_lanes_is_no_weaving(signalled, apart_s):
    """To the left and back, again and again. The offset jumps as the vehicle crosses the line."""
    across = np.interp(np.arange(3000) / 10 % (2 * apart_s), [0, 4, apart_s, apart_s + 4], [0, 3500, 3500, 0])
    scenes = changed(scenes_at(100, 300), SCENE_LANE_OFFSET, (across + 1750) % 3500 - 1750)
    assert scored(changed(scenes, SCENE_TURN, TURN_LEFT) if signalled else scenes).score >= 95


def test_a_slalom_that_is_read_once_a_second_is_no_lane_change():
    offsets = np.repeat(1600 * np.sin(2 * np.pi * np.arange(300) / 3 + 0.4), 10)
    assert scored(changed(scenes_at(100, 300), SCENE_LANE_OFFSET, offsets)).verdict == "aggressive"


@pytest.mark.parametrize("words", [1_000_000, 0])
def test_the_wildest_drive_with_the_largest_weights_stays_within_31_bits(words):
    most = dict.fromkeys(("speed_weight", "cornering_weight", "weaving_weight"), 15_000)
    ranking = replace(CAR.behaviour.ranking, **most, free_speed=0, free_cornering=0)
    ranking = replace(
        ranking,
        acceleration=np.resize([-layout.ENTRY_ZERO, layout.MOST_EVIDENCE], ranking.acceleration.shape),
    )
    core = watched_core("drivestyle.behaviour.verdicts")
    lexicon, behaviour = (buffer.tolist() for buffer in replace(CAR.behaviour, ranking=ranking).buffers())
    core["restart_behaviour"](behaviour)
    behaviour[layout.WEIGHED_WORDS] += words
    scenes = changed(surging(40, 280, 10, headway_s=0.1), SCENE_LATERAL_ACCELERATION, 20_000)
    for scene in changed(scenes, SCENE_LANE_OFFSET, np.resize([1100, 1100, -1100, -1100], 400)).tolist():
        core["behaviour_tick"](scene, lexicon, behaviour)
    assert behaviour[SCORE] == 0 and behaviour[layout.TRIP_SCORE] < 10
