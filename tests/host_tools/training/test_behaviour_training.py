"""Simulated and made-up drives."""

from functools import cache

import numpy as np
import pytest

from drivestyle.sensing.sampled import CLEAR, SCENE_CRUISE, SCENE_LANE_OFFSET, SCENE_LEAD
from drivestyle_tools.errors import UserError
from drivestyle_tools.model.behaviour_runs import converged_shares, score_trip, words_of
from drivestyle_tools.model.behaviour_words import features_of, without
from drivestyle_tools.training.behaviour import train_behaviour
from drivestyle_tools.training.bundled_drives import simulated_drives
from drivestyle_tools.training.labels import order_of
from tests.edge.scenes import changed, only, scenes_at, surging


@cache
def drives():
    """Five drivers, nine trips each. Three trips in a row are the three kinds on one road."""
    made = simulated_drives("car", 41, 5)
    return [recording.scenes for _, recording in made], [trip.kinds for trip, _ in made]


def accuracy(model, scenes, labels):
    return np.mean([score_trip(model, trip).verdict in own for trip, own in zip(scenes, labels, strict=True)])


@cache
def trained(paper):
    scenes, labels = drives()
    return train_behaviour(scenes[:27], labels[:27], paper=paper)[0]


def test_the_default_beats_the_paper_on_unseen_drivers():
    scenes, labels = drives()
    default, paper = (accuracy(trained(paper), scenes[27:], labels[27:]) for paper in (False, True))
    assert default >= 0.85
    assert default > paper > 1 / 3


@pytest.mark.parametrize("paper", [False, True])
def test_device_shares_are_near_converged_inference_with_a_small_table(paper):
    model = trained(paper)
    assert len(model.buffers()[0]) <= 16 << 10
    for scenes in drives()[0]:
        for score in score_trip(model, scenes), score_trip(model, only(scenes)):
            if score.verdict:
                assert score.shares == pytest.approx(converged_shares(model, score.words), abs=0.05)


def test_topics_come_apart_when_every_trip_has_two_labels():
    scenes, labels = drives()
    pairs = [(n, n // 3 * 3 + (n + 1) % 3) for n in range(27)]
    joined = [np.vstack([scenes[first], scenes[second]]) for first, second in pairs]
    both = [labels[first] + labels[second] for first, second in pairs]
    steps = []
    model, trace = train_behaviour(joined, both, seed=3, progress=lambda *step: steps.append(step))
    assert accuracy(model, scenes[27:], labels[27:]) >= 0.8
    assert trace[-1][1] > trace[0][1]
    assert steps[-1] == (200, 200)
    assert train_behaviour(joined, both, seed=3)[0].to_json() == model.to_json()


def test_the_paper_preset_holds_the_papers_estimate_and_sums_out_what_is_missing():
    (scenes, labels), model = drives(), trained(True)
    words = [words_of(model.encoding, trip) for trip in scenes[:27]]
    careful = np.concatenate([trip for trip, own in zip(words, labels, strict=False) if own == ("careful",)])
    for seen in careful[features_of(careful).lane > 0], without(careful, "front", "sides", "signal", "lane"):
        distinct, counts = np.unique(seen, return_counts=True)
        frequent = np.argsort(counts)[-10:]
        found = np.exp(model.log_likelihoods(distinct[frequent])[:, model.labels.index("careful")])
        assert found == pytest.approx(counts[frequent] / len(seen), rel=0.005)


def test_eight_labels_of_any_names():
    names = ["sanft", "Zügig", "3", "a b", "日本", "x", "y", "z"]
    trips = [surging(200, peak_mps2=peak, headway_s=gap) for peak in (0.2, 2) for gap in (0.5, 1.2, 2.4, 4)]
    model, _ = train_behaviour(trips, [[name] for name in names])
    assert [score_trip(model, trip).verdict for trip in trips] == names
    mixed = score_trip(model, np.vstack([trips[0], trips[0], trips[0], trips[6]]))
    assert mixed.shares == pytest.approx(converged_shares(model, mixed.words), abs=0.05)
    assert mixed.shares[model.labels.index("y")] == pytest.approx(0.25, abs=0.05)


@pytest.mark.parametrize(
    "trips",
    [
        (scenes_at(30, 100), scenes_at(120, 100)),
        (scenes_at(90, 100, headway_s=3), changed(scenes_at(90, 100), SCENE_LEAD, CLEAR)),
        tuple(changed(scenes_at(90, 100), SCENE_LANE_OFFSET, offset) for offset in (0, 900)),
    ],
    ids=["speed", "clear road", "lane"],
)
def test_labels_that_differ_in_one_thing_alone_are_told_apart_by_it(trips):
    model, _ = train_behaviour(trips, [["first"], ["second"]])
    assert [score_trip(model, trip).shares.max() for trip in trips] == pytest.approx([1, 1], abs=0.1)
    assert [score_trip(model, trip).verdict for trip in trips] == ["first", "second"]


def test_the_road_that_a_label_happened_on_does_not_decide():
    calm = np.vstack([surging(400, 50, 0.2), surging(200, 120, 0.2)])
    brisk = np.vstack([surging(200, 50, 0.2), surging(400, 120, 0.2)])
    model, _ = train_behaviour([calm, brisk], [["calm"], ["brisk"]])
    assert score_trip(model, surging(60, 120, 0.2)).shares == pytest.approx([0.5, 0.5], abs=0.1)


def test_labels_that_cannot_train_are_refused():
    with pytest.raises(UserError, match=r"have 1 \(calm\)"):
        train_behaviour([surging(60)] * 2, [["calm"]] * 2)
    with pytest.raises(UserError, match="'brisk' has anything to score"):
        train_behaviour([surging(60), changed(surging(60), SCENE_CRUISE, 1)], [["calm"], ["brisk"]])


def test_ordered_labels_of_any_names_get_a_score_and_know_what_is_beyond_their_trips():
    scenes, labels = drives()
    names = {"careful": "Z", "moderate": "a", "aggressive": "M"}
    renamed = [[names[kind] for kind in own] for own in labels]
    model, _ = train_behaviour(scenes[:27], renamed[:27], order="ZaM")
    assert accuracy(model, scenes[27:], renamed[27:]) >= 0.85
    scores = np.array([score_trip(model, trip).score for trip in scenes[27:]])
    calm, usual, harsh = (scores[[own == [name] for own in renamed[27:]]].mean() for name in "ZaM")
    assert calm > usual + 20 > harsh + 40
    for wild in scenes_at(220, 120), surging(120, peak_mps2=6):
        assert score_trip(model, wild).verdict == "M"
    assert score_trip(trained(False), scenes[0]).score is None


def test_an_order_that_the_trips_do_not_bear_out_gives_no_score():
    model, _ = train_behaviour(
        [surging(100, peak_mps2=2), surging(100, peak_mps2=0.1)], ["a", "b"], order="ab"
    )
    assert model.ranking is None and score_trip(model, surging(60, peak_mps2=2)).verdict == "a"


@pytest.mark.parametrize(
    ("names", "typed", "order"),
    [
        (["Aggressive", "careful"], None, ("careful", "Aggressive")),
        (["aggressive", "normal"], None, ()),
        (["aggressive", "normal"], "Normal, aggressive", ("normal", "aggressive")),
        (["aggressive", "careful"], "none", ()),
    ],
)
def test_labels_have_the_order_that_is_given_or_that_of_the_bundled_ones(names, typed, order):
    assert order_of(names, typed) == order


def test_an_order_must_name_each_label_once():
    with pytest.raises(UserError, match="does not name each label once: calm, wild"):
        order_of(["wild", "calm"], "calm,wilde")
