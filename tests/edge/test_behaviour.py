import numpy as np
import pytest

from drivestyle.behaviour import layout
from drivestyle.behaviour.layout import SHARES, VERDICT
from drivestyle.behaviour.verdicts import LONGEST_TRIP_TICKS, behaviour_tick, restart_behaviour
from drivestyle.sensing.sampled import SCENE_CRUISE, SCENE_LEAD, SCENE_SPEED, SCENE_SPEED_PERIOD, UNKNOWN
from drivestyle_tools.model.behaviour_runs import converged_shares, score_trip
from drivestyle_tools.training.behaviour import train_behaviour
from tests.edge.scenes import changed, inferring_model, scenes_at, surging
from tests.edge.watch import watched_core

AGGRESSIVE, CAREFUL, MODERATE = range(3)


@pytest.fixture
def model():
    return inferring_model()


def traces(model, *parts):
    return score_trip(model, np.vstack(parts)).traces


def changes(values):
    return values[np.flatnonzero(np.diff(values, prepend=-1))].tolist()


def test_too_little_evidence_gives_no_verdict(model):
    short = score_trip(model, surging(25))
    assert (short.verdict, short.shares) == (None, None)
    assert (short.traces[:150, [VERDICT, SHARES]] == UNKNOWN).all()
    assert (short.traces[160:, VERDICT] == AGGRESSIVE).all()
    assert (short.traces[160:, SHARES : SHARES + 3].sum(axis=1) == 10_000).all()
    assert (short.traces[:, SHARES + 3 : SHARES + 8] == UNKNOWN).all()


@pytest.mark.parametrize(
    ("field", "value"), [(SCENE_CRUISE, 1), (SCENE_SPEED, UNKNOWN), (SCENE_SPEED_PERIOD, 7000)]
)
def test_cruise_control_and_stale_or_slow_speed_are_not_scored(model, field, value):
    tailgating = scenes_at(100, 40, headway_s=0.5)
    score = score_trip(model, np.vstack([tailgating, changed(tailgating, field, value)]))
    assert score.traces[399, VERDICT] == AGGRESSIVE
    assert (score.traces[400:, [VERDICT, SHARES]] == UNKNOWN).all()
    assert len(score.words) == 395
    assert score.moving_ticks == (400 if field == SCENE_SPEED else 800)


def test_a_red_light_keeps_the_verdict_and_a_long_stop_ends_it(model):
    found = traces(model, surging(60), scenes_at(0, 200), scenes_at(100, 20))
    assert (found[600:1700, : SHARES + 3] == found[600, : SHARES + 3]).all()
    assert changes(found[600:, VERDICT]) == [AGGRESSIVE, UNKNOWN, CAREFUL]


def test_the_verdict_follows_the_last_minute_and_the_trip_keeps_both_halves(model):
    score = score_trip(model, np.vstack([surging(300, headway_s=0.6), scenes_at(100, 300, headway_s=4)]))
    assert changes(score.traces[:, VERDICT]) == [UNKNOWN, AGGRESSIVE, CAREFUL]
    assert score.traces[3400, VERDICT] == CAREFUL
    assert score.traces[3600, SHARES + AGGRESSIVE] < 1500
    # Aggressive drivers too have calm spells, so they are credited with part of the second half.
    assert 0.5 < score.shares[AGGRESSIVE] < 0.7
    assert score.shares[CAREFUL] > 0.3


def test_the_verdict_holds_while_two_shares_pass_each_other():
    close, roomy = scenes_at(100, 4, headway_s=0.6), scenes_at(100, 4, headway_s=4)
    model, _ = train_behaviour([np.vstack([part] * 50) for part in (close, roomy)], [["close"], ["roomy"]])
    found = traces(model, *[close, roomy] * 60)[600:]
    assert len(changes(found[:, SHARES : SHARES + 3].argmax(axis=1))) > 50
    assert len(changes(found[:, VERDICT])) == 1


def test_a_stale_radar_counts_as_no_radar(model):
    alone = surging(200, peak_mps2=0.45)
    lost = np.vstack([surging(20, peak_mps2=0.45, headway_s=4), alone[200:]])
    assert lost[0, SCENE_LEAD] != lost[-1, SCENE_LEAD] == UNKNOWN
    assert traces(model, lost)[-1] == pytest.approx(traces(model, alone)[-1], abs=30)


def test_plain_python_agrees_with_machine_code_and_a_restart_forgets_all(model):
    lexicon, scoring = (buffer.tolist() for buffer in model.buffers())
    trip = surging(40, peak_mps2=0.5, headway_s=1.5)
    for scenes in surging(35, headway_s=0.5), trip:
        restart_behaviour(scoring)
        found = []
        for scene in scenes.tolist():
            behaviour_tick(scene, lexicon, scoring)
            found.append(scoring[: layout.TRACE_END])
    assert found == score_trip(model, trip).traces.tolist()


@pytest.mark.parametrize("ticks", [36_000_000, LONGEST_TRIP_TICKS - 100])
def test_a_trip_of_a_thousand_hours_and_more_stays_right_within_31_bits(model, ticks):
    core = watched_core("drivestyle.behaviour.verdicts")
    lexicon, scoring = (buffer.tolist() for buffer in model.buffers())
    scenes = np.vstack([surging(20, 380, 3, headway_s=0.6), scenes_at(380, 20, headway_s=4.7)])
    states = scenes.tolist()
    core["restart_behaviour"](scoring)
    for state in states:
        core["behaviour_tick"](state, lexicon, scoring)
    times = ticks // len(states)
    counts = range(layout.CODE_COUNTS + len(model.codebook), len(scoring))
    for at in (*counts, layout.SCORED_TICKS, layout.MOVING_TICKS):
        scoring[at] *= times
    for state in states * 2:
        core["behaviour_tick"](state, lexicon, scoring)
    core["settle_behaviour"](lexicon, scoring)
    expected = converged_shares(model, np.tile(score_trip(model, scenes).words, 1000))
    assert scoring[layout.TRIP_SHARES :][:3] == pytest.approx(10_000 * expected, abs=100)
    assert scoring[layout.SCORED_TICKS] <= scoring[layout.MOVING_TICKS] <= LONGEST_TRIP_TICKS
