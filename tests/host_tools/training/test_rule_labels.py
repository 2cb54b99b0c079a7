import numpy as np
import pytest

from drivestyle_tools.errors import UserError
from drivestyle_tools.training.rule_labels import label_by_rule


def swinging(mean_kph, swing_kph):
    return mean_kph + swing_kph * np.sin(np.arange(300) / 5)


TRIPS = {"slow": swinging(40, 3), "middling": swinging(70, 10), "fast": swinging(120, 25)}


def test_each_trip_gets_its_two_likeliest_labels_marked_as_rule_made():
    labels = label_by_rule(TRIPS)
    assert labels["slow"].labels == ("careful", "moderate")
    assert labels["middling"].labels[0] == "moderate"
    assert labels["fast"].labels == ("aggressive", "moderate")
    assert all(entry.rule_made for entry in labels.values())


def test_speed_and_acceleration_each_have_votes():
    labels = label_by_rule(TRIPS | {"fast": swinging(120, 1)})
    assert set(labels["fast"].labels) == {"aggressive", "careful"}


def test_gaps_splices_and_parked_trips_change_nothing():
    broken = np.concatenate([TRIPS["slow"], np.full(50, np.nan), [0, 0], TRIPS["slow"]])
    assert label_by_rule(TRIPS | {"slow": broken, "parked": np.zeros(500)}) == label_by_rule(TRIPS)


def test_too_few_trips_are_refused():
    with pytest.raises(UserError, match=r"needs 3 .*; 2 do"):
        label_by_rule(TRIPS | {"fast": np.array([])})
