"""From counts of codes to shares and verdicts, with a codebook of plain cases."""

from dataclasses import replace

import numpy as np
import pytest

from drivestyle.behaviour import layout, shares
from drivestyle.behaviour import verdicts as behaviour
from drivestyle.behaviour.layout import (
    CODE_COUNTS,
    OF_RECENT,
    OF_TRIP,
    SHARES,
    TRIP_SHARES,
    TRIP_VERDICT,
    VERDICT,
)
from drivestyle.sensing.sampled import SCENE_CRUISE, UNKNOWN
from tests.edge.scenes import inferring_model, scenes_at

CODEBOOK = np.array([[255, 0, 0], [0, 255, 0], [0, 0, 255], [255, 200, 90], [160, 230, 255], [20, 255, 240]])
MODEL = replace(inferring_model(), codebook=CODEBOOK, prior_words=5, memory_words=250)
WHOLE = 1 << shares.THETA_BITS
MOVING, STANDING = (scenes_at(kph, 0.1)[0].tolist() for kph in (2, 1.99))


def started(model=MODEL):
    lexicon, scoring = (buffer.tolist() for buffer in model.buffers())
    behaviour.restart_behaviour(scoring)
    return lexicon, scoring


def of_span(scoring, field, span):
    return np.array(scoring[field + span * layout.MAX_LABELS :][:3])


def set_span(scoring, field, span, values):
    first = field + span * layout.MAX_LABELS
    scoring[first : first + 3] = [round(value) for value in values]


def exact_step(weights, counts, prior):
    totals = weights * (counts / (CODEBOOK @ weights) @ CODEBOOK) + prior
    return totals / totals.sum()


@pytest.mark.parametrize("span", [OF_RECENT, OF_TRIP])
@pytest.mark.parametrize("times", [1, 100_000])
def test_each_step_is_expectation_maximisation_with_momentum(span, times):
    lexicon, scoring = started()
    counts = times * np.array([40, 0, 25, 300, 500, 100])
    first = CODE_COUNTS + span * len(CODEBOOK)
    scoring[first : first + len(CODEBOOK)] = counts.tolist()
    weights, momentum = np.full(3, 1 / 3), 0
    for _ in range(4):
        shares.refine_theta(lexicon, scoring, span, int(counts.sum()), 5)
        momentum = 7 / 8 * momentum + exact_step(weights, counts, 5) - weights
        weights = weights + momentum
        found = of_span(scoring, layout.THETA, span)
        assert found / found.sum() == pytest.approx(weights, abs=0.002)
        assert found.sum() == pytest.approx(WHOLE, rel=0.03)
    assert of_span(scoring, layout.THETA, 1 - span).tolist() == [WHOLE // 3] * 3


@pytest.mark.parametrize("times", [1, 100_000])
def test_counts_are_divided_among_the_labels_without_loss(times):
    lexicon, scoring = started()
    counts, weights = times * np.array([4, 0, 2, 30, 50, 10]), np.array([0.75, 0.125, 0.125])
    scoring[CODE_COUNTS : CODE_COUNTS + len(CODEBOOK)] = counts.tolist()
    set_span(scoring, layout.THETA, OF_RECENT, WHOLE * weights)
    scale = (1 << 29) // int(counts.sum())
    shares.expect_topics(lexicon, scoring, OF_RECENT, scale)
    expected = scale * counts.sum() * exact_step(weights, counts, 0)
    assert scoring[layout.TOPIC_COUNTS :][:3] == pytest.approx(expected, rel=2e-6)


@pytest.mark.parametrize(
    ("pushed", "overshoots"), [(-0.14, False), (-0.15, True), (0.85, False), (0.86, True)]
)
def test_momentum_is_dropped_before_it_halves_a_weight_or_passes_the_whole(pushed, overshoots):
    _, scoring = started()
    set_span(scoring, layout.TOPIC_COUNTS, 0, [1 << 27, 1 << 27, (1 << 28) - 1])
    set_span(scoring, layout.MOMENTA, OF_TRIP, [pushed * WHOLE, 0, 0])
    shares.maximise_theta(scoring, OF_TRIP)
    expected = 0.25 if overshoots else 0.25 + 7 / 8 * pushed
    assert of_span(scoring, layout.THETA, OF_TRIP) / WHOLE == pytest.approx([expected, 0.25, 0.5], abs=1e-4)
    assert (of_span(scoring, layout.MOMENTA, OF_TRIP)[0] == 0) == overshoots


def test_a_label_without_any_share_can_come_back():
    lexicon, scoring = started()
    for counts, expected in (([10**8, 0], [10_000, 0, 0]), ([10**7, 10**7], [5000, 5000, 0])):
        scoring[CODE_COUNTS + len(CODEBOOK) :] = [*counts, 0, 0, 0, 0]
        scoring[layout.SCORED_TICKS] = sum(counts)
        behaviour.settle_behaviour(lexicon, scoring)
        assert scoring[TRIP_SHARES:][:3] == pytest.approx(expected, abs=2)


@pytest.mark.parametrize(
    ("weights", "published"),
    [([1, 1, 1], [3334, 3333, 3333]), ([1, 4, 2], [1428, 5715, 2857]), ([0, 1, 3], [0, 2500, 7500])],
)
def test_published_shares_add_up_and_the_greatest_gets_the_rest(weights, published):
    _, scoring = started()
    set_span(scoring, layout.THETA, OF_TRIP, np.multiply(weights, shares.LEAST_THETA))
    assert shares.publish_shares(scoring, OF_TRIP, TRIP_SHARES) == np.argmax(published)
    assert scoring[TRIP_SHARES:][:3] == published


def verdicts(scoring, tenths_of_points, ticks):
    set_span(scoring, layout.THETA, OF_RECENT, np.multiply(tenths_of_points, shares.LEAST_THETA))
    shares.publish_shares(scoring, OF_RECENT, SHARES)
    return [behaviour.give_verdict(scoring) or scoring[VERDICT] for _ in range(ticks)]


def test_another_label_takes_the_verdict_after_leading_by_ten_points_for_five_seconds():
    _, scoring = started()
    assert verdicts(scoring, [6000, 4000, 0], 1) == [0]
    assert verdicts(scoring, [4000, 5000, 1000], 49) == [0] * 49
    assert verdicts(scoring, [4000, 4999, 1001], 60) == [0] * 60
    assert verdicts(scoring, [4000, 5000, 1000], 50) == [0] * 49 + [1]
    assert verdicts(scoring, [1000, 4000, 5000], 50) == [1] * 49 + [2]
    assert verdicts(scoring, [1000, 4999, 4001], 60) == [2] * 60


def ticks_until(buffers, scene, field, known):
    lexicon, scoring = buffers
    for tick in range(1, 2000):
        behaviour.behaviour_tick(scene, lexicon, scoring)
        if (scoring[field] != UNKNOWN) == known:
            return tick


def test_a_verdict_takes_15_seconds_of_words_and_outlives_two_minutes_without():
    buffers = lexicon, scoring = started()
    assert ticks_until(buffers, MOVING, layout.WORD, known=True) == 6
    assert ticks_until(buffers, MOVING, VERDICT, known=True) == 149
    first_shares = scoring[SHARES : SHARES + 3]
    for _ in range(2):
        for scene in [STANDING] * 30 + [MOVING] * 13:
            behaviour.behaviour_tick(scene, lexicon, scoring)
        assert ticks_until(buffers, STANDING, VERDICT, known=False) == 1200
        assert scoring[SHARES : layout.ACCELERATION] == [UNKNOWN] * layout.MAX_LABELS
        assert ticks_until(buffers, MOVING, VERDICT, known=True) == 150
        assert scoring[SHARES : SHARES + 3] == first_shares
    assert scoring[layout.MOVING_TICKS] == scoring[layout.SCORED_TICKS] + 5 == 5 + 3 * 150 + 2 * 13


@pytest.mark.parametrize(("words", "known"), [(299, False), (300, True)])
def test_a_trips_verdict_takes_30_seconds_of_words(words, known):
    lexicon, scoring = started()
    for _ in range(5 + words):
        behaviour.behaviour_tick(MOVING, lexicon, scoring)
    behaviour.refine_trip(lexicon, scoring)
    assert (scoring[TRIP_VERDICT] != UNKNOWN) == known


def test_shares_keep_up_with_the_words_and_recent_ones_fade():
    lexicon, scoring = started(replace(MODEL, codebook=CODEBOOK[:3]))
    scoring[layout.WORD], scoring[layout.CODED_WORD] = 0, 0
    for scoring[layout.CODE] in [0] * 750 + [1] * 250:
        scoring[layout.SCORED_TICKS] += 1
        behaviour.count_word(lexicon, scoring)
    recent = np.array(scoring[CODE_COUNTS:][:3]) / layout.RECENT_UNIT
    assert recent == pytest.approx([250 * (np.exp(-1) - np.exp(-4)), 250 * (1 - np.exp(-1)), 0], rel=0.06)
    assert scoring[layout.RECENT_TOTAL] == recent.sum() * layout.RECENT_UNIT
    assert scoring[CODE_COUNTS + 3 :] == [750, 250, 0]
    shares.publish_shares(scoring, OF_RECENT, SHARES)
    assert scoring[SHARES:][:3] == pytest.approx(10_000 * (recent + 5) / (recent.sum() + 15), abs=100)
    assert scoring[TRIP_SHARES:][:3] == pytest.approx([7438, 2512, 49], abs=100)


def test_cruise_control_hides_the_verdict_without_forgetting_it():
    buffers = started()
    ticks_until(buffers, MOVING, VERDICT, known=True)
    cruising = MOVING.copy()
    cruising[SCENE_CRUISE] = 1
    assert ticks_until(buffers, cruising, VERDICT, known=False) == 1
    assert ticks_until(buffers, MOVING, VERDICT, known=True) == 1


def test_each_round_of_ten_words_spreads_its_work_over_six_ticks():
    lexicon, scoring = started()
    scoring[layout.WORD], scoring[layout.CODED_WORD], scoring[layout.SCORED_TICKS] = 0, 0, 300
    scoring[layout.CODE], work = 3, []
    for _ in range(10):
        before = list(scoring)
        behaviour.count_word(lexicon, scoring)
        assert scoring[layout.RECENT_TOTAL] == scoring[CODE_COUNTS + 3]
        done = {
            "recent": (
                of_span(scoring, layout.THETA, OF_RECENT) != of_span(before, layout.THETA, OF_RECENT)
            ).any(),
            "trip": scoring[TRIP_SHARES:][:3] != before[TRIP_SHARES:][:3],
            "fade": scoring[layout.RECENT_TOTAL] < before[layout.RECENT_TOTAL] + layout.RECENT_UNIT,
        }
        work.append("+".join(filter(done.get, done)))
    assert work == ["recent", "", "recent", "", "trip", "", "recent", "", "recent", "fade"]


def test_the_longest_trip_counts_no_further_word():
    lexicon, scoring = started()
    scoring[layout.WORD], scoring[layout.MOVING_TICKS] = 0, behaviour.LONGEST_TRIP_TICKS
    behaviour.take_word(MOVING, lexicon, scoring)
    assert scoring[layout.SCORED_TICKS] == 0


@pytest.mark.parametrize("span", [OF_RECENT, OF_TRIP])
def test_evening_one_spans_weights_stops_its_momentum_and_leaves_the_other(span):
    _, scoring = started()
    for each in (OF_RECENT, OF_TRIP):
        set_span(scoring, layout.MOMENTA, each, [7, 8, -15])
    shares.even_theta(scoring, span)
    assert [of_span(scoring, layout.MOMENTA, each).tolist() for each in (span, 1 - span)] == [
        [0] * 3,
        [7, 8, -15],
    ]
