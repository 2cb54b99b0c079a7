import copy
import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from drivestyle_tools.model.behaviour import BehaviourModel
from drivestyle_tools.model.behaviour_runs import score_trip
from drivestyle_tools.model.behaviour_score import Ranking
from drivestyle_tools.model.file import bundled_model
from drivestyle_tools.training.behaviour import train_behaviour
from tests.edge.scenes import inferring_model, surging

PLACES = [
    *((name,) for name in ("labels", "encoding", "prior_words", "memory_words", "table", "codebook")),
    *(
        ("encoding", name)
        for name in ("speed_edges", "headway_edges", "top_speed", "slope_ticks", "trusts_sensor")
    ),
    *(("table", name) for name in ("factors", "listed_words", "listed", "sharpness")),
    ("labels", 0),
    ("encoding", "acceleration_edges", 0),
    ("table", "factors", 4, 7, 1),
    ("codebook", 0),
    ("ranking",),
    *(("ranking", name) for name in Ranking.__annotations__),
    ("ranking", "order", 0),
    ("ranking", "scale", 20),
    ("ranking", "ramps", 1, 0),
    ("ranking", "acceleration", 6, 12),
]
JSON = st.recursive(
    st.none() | st.booleans() | st.integers(-300, 2000) | st.integers() | st.floats() | st.text(max_size=3),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=2), inner, max_size=1),
    max_leaves=5,
)


def edited(place, value):
    data = (bundled_model("car").behaviour if place[0] == "ranking" else inferring_model()).to_json()
    holder = data
    for key in place[:-1]:
        holder = holder[key]
    holder[place[-1]] = copy.deepcopy(value)
    return data


@pytest.mark.parametrize("settings", [{}, {"paper": True}, {"order": "ab"}])
def test_json_gives_the_same_buffers_back(settings):
    model, _ = train_behaviour([surging(60, 50, 0.3), surging(60, 50, 2)], [["a"], ["b"]], **settings)
    again = BehaviourModel.from_json(json.loads(json.dumps(model.to_json())))
    assert all(map(np.array_equal, again.buffers(), model.buffers()))


@pytest.mark.parametrize(
    ("place", "value", "cause"),
    [
        (("labels",), ["a", "a", "b"], "differ"),
        (("labels",), ["a", "b"], "factors must be 6 x 59 x 2"),
        (("labels", 0), "\x1b[2J", "printable"),
        (("encoding", "speed_edges"), [4000, 2000], "speed_edges must ascend"),
        (("encoding", "slope_ticks"), 54, "slope_ticks"),
        (("prior_words",), 0, "prior_words"),
        (("table", "factors", 0, 0, 0), float("nan"), "factors"),
        (("table", "factors", 0, 24, 0), -1, "unknown features"),
        (("table", "listed_words"), [5, 5], "ascend"),
        (("codebook",), [[0, 0, 0]], "reaching 255"),
        (("codebook",), [[255, 0, 0]] * 256, "1 to 255 rows"),
        (("ranking", "order"), ["careful", "careful", "aggressive"], "each label once"),
        (("ranking", "scale", 3), 0, "must not fall"),
        (("ranking",), None, "1 to 255 rows"),
    ],
)
def test_a_faulty_model_is_refused_with_its_cause(place, value, cause):
    with pytest.raises(ValueError, match=cause):
        BehaviourModel.from_json(edited(place, value))


def test_a_table_over_16_kib_is_refused():
    data = edited(("table", "listed_words"), list(range(3000)))
    data["table"]["listed"] = [[-1, -2, -3]] * 3000
    with pytest.raises(ValueError, match="16 KiB"):
        BehaviourModel.from_json(data)


@settings(max_examples=400)
@given(st.sampled_from(PLACES), JSON)
def test_any_edit_is_refused_or_runs(place, value):
    try:
        model = BehaviourModel.from_json(edited(place, value))
    except ValueError:
        return
    shares = score_trip(model, surging(40, headway_s=1)).shares
    assert shares is None or (shares.sum() == pytest.approx(1) and shares.min() >= 0)
