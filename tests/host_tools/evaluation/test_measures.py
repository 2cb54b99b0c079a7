"""The measures, on cases that can be worked out by hand."""

import numpy as np
import pytest

from drivestyle.sensing import sampled
from drivestyle.style import layout as style_layout
from drivestyle_tools.evaluation.clusters import compare_clusters
from drivestyle_tools.evaluation.holdout import deal, group_trips
from drivestyle_tools.evaluation.scores import UNKNOWN, score
from drivestyle_tools.evaluation.style import REPEAT, forecast_errors
from drivestyle_tools.evaluation.trip_statistics import HARSH_MPS2, harsh_events


def test_unknown_is_a_miss_and_either_of_two_labels_is_a_hit():
    result = score([[0], [0], [0], [1, 0], [1]], [0, 0, UNKNOWN, 0, 0], 2)
    assert result.hit_share == 0.6
    assert result.confusion == [[3, 0, 1], [1, 0, 0]]
    assert (result.macro_f1, result.weighted_f1) == pytest.approx((0.375, 0.6))


def test_the_trips_of_one_log_stay_together_when_a_driver_is_not_named():
    groups = group_trips(["a", "a", "b", "c"], ["x", "x", None, "y"])
    assert (groups.kind, groups.members) == ("trips", [0, 0, 1, 2])


@pytest.mark.parametrize("seed", range(3))
def test_every_fold_gets_every_label(seed):
    labels = [["calm"], ["wild"], ["wild"]] * 3
    folds = deal(group_trips(list("abcdefghi"), [None] * 9), labels, 3, seed)
    for fold in range(3):
        assert sorted(own for own, at in zip(labels, folds, strict=True) if at == fold) == labels[:3]


def test_a_forecast_is_compared_with_the_following_second_of_its_own_trip():
    trip = np.full((4, sampled.SAMPLE_END - sampled.SAMPLE_FUEL), sampled.UNKNOWN, np.int32)
    trip[:, sampled.SAMPLE_SPEED - sampled.SAMPLE_FUEL] = [0, 9000, 9300, 9600]
    outputs = np.full((4, style_layout.STYLE_OUTPUTS), sampled.UNKNOWN, np.int32)
    outputs[1:, style_layout.NEXT_SPEED] = [9400, 9500, 5000]
    errors = forecast_errors([trip, trip], {"ours": [outputs, outputs]})
    assert (errors["ours"]["speed"], errors[REPEAT]["speed"], errors["ours"]["fuel"]) == (1, 3, None)


def test_all_three_methods_agree_on_plain_clusters_and_not_with_noise():
    random = np.random.default_rng(0)
    members = np.repeat(np.arange(3), [50, 100, 150])
    points = random.normal(10 * members[:, None], size=(300, 2))
    assert [each.agreement for each in compare_clusters(points, members, 3, 0)[0]] == [1, 1, 1, None]
    assert compare_clusters(points, random.permutation(members), 3, 0)[0][0].agreement < 0.1


def test_harsh_events_are_counted_once_and_not_under_cruise_control():
    scenes = np.zeros((37_000, sampled.SCENE_END), np.int32)
    scenes[:, sampled.SCENE_SPEED] = 5000
    scenes[36_000:, sampled.SCENE_CRUISE] = 1
    for start, mmps2 in ((100, -3200), (500, 2200), (36_500, -4000)):
        scenes[start : start + 30 : 2, sampled.SCENE_ACCELERATION] = mmps2
    assert dict(zip(HARSH_MPS2, np.expm1(harsh_events(scenes)).round(), strict=True)) == {
        1.5: 2,
        2: 2,
        2.5: 1,
        3: 1,
        3.5: 0,
    }
