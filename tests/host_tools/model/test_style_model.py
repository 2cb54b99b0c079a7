import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from drivestyle.sensing.sampled import MAX_GEAR
from drivestyle.style import layout
from drivestyle_tools.model.style import StyleModel
from drivestyle_tools.model.style_run import run_style, step_through
from tests.edge.style_drives import GEARS, drive, trained

TRIP = drive(600, 1)
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(), st.lists, max_leaves=4
)


def changed(path, value):
    inner = fields = trained().to_json()
    for key in path[:-1]:
        inner = inner[key]
    inner[path[-1]] = value
    return fields


def test_json_holds_everything():
    again = StyleModel.from_json(json.loads(json.dumps(trained().to_json())))
    for ours, theirs in zip(again.buffers(GEARS, False), trained().buffers(GEARS, False), strict=True):
        assert (ours == theirs).all()
    assert again.names == trained().names


@pytest.mark.parametrize(
    "path, value, cause",
    [
        (["names"], ["one"], "2 to 12 style names"),
        (["names", 1], "standing", "the same name"),
        (["names", 1], "a\x1b[2J", "printable"),
        (["names", 1], " ", "printable"),
        (["paper"], 1, "true or false"),
        (["scales", 0], 0, "scales must lie between 1 and"),
        (["scales", 0], 1.5, "6 whole numbers"),
        (["economies", 0], 10**30, "7 whole numbers"),
        (["centres", 0, 0], float("nan"), "centres must lie between"),
        (["spreads", 0], [1], "different lengths"),
        (["components"], [], "0 to 18 forward gears"),
        (["components", 0, 0, 0], 0, "counts of components"),
        (["components", 0, 0, 5], 8.5, "components must lie between -8 and 8"),
        (["switches", 0, 0, 1], 3, "add up to 1"),
        (["shifts", 0, 0], [10, -1, 2, 0, 0, 0, 0, 0, 0], "add up to 1"),
        (["regressions"], None, "7 x 3 x 7 numbers"),
        (["colour"], "red", "unknown part, 'colour'"),
    ],
)
def test_a_fault_is_named(path, value, cause):
    with pytest.raises(ValueError, match=cause):
        StyleModel.from_json(changed(path, value))


@given(st.data(), JSON)
def test_any_change_is_refused_or_runs(data, value):
    path, inner = [], trained().to_json()
    while isinstance(inner, dict) or (isinstance(inner, list) and data.draw(st.integers(0, 4))):
        path.append(data.draw(st.sampled_from(list(inner) if isinstance(inner, dict) else range(len(inner)))))
        inner = inner[path[-1]]
    try:
        model = StyleModel.from_json(changed(path, value))
    except ValueError as error:
        assert "style" in str(error)
    else:
        assert run_style(model, [TRIP], gears=GEARS, fixed=True)[0][:, layout.STYLE].min() >= 0


@pytest.mark.parametrize("fixed", [False, True])
@pytest.mark.parametrize("gears", [0, 4, GEARS, MAX_GEAR])
def test_what_is_learnt_comes_back_for_any_number_of_gears(gears, fixed):
    model = trained()
    style_fields, mixture = model.buffers(gears, fixed)
    size, before = model.learnt_size(gears), mixture.copy()
    step_through(TRIP, style_fields, mixture)
    learnt = model.with_learnt(mixture[-size:], gears, fixed)
    assert learnt.gears == gears and (mixture[-size:] != before[-size:]).any()
    assert (
        run_style(learnt, [TRIP], gears=gears, fixed=fixed)[0] == step_through(TRIP, style_fields, mixture)
    ).all()


def test_other_gears_keep_what_is_known_and_start_the_rest_from_the_pool():
    model, more, fewer = trained(), trained().for_gears(9), trained().for_gears(4)
    assert (more.components[: len(model.components)] == model.components).all()
    assert (more.components[-1, :, 1:] == model.components[layout.POOLED_SLOT, :, 1:]).all()
    np.testing.assert_allclose(more.shifts[:8, :, :9], model.shifts, atol=0.01)
    np.testing.assert_allclose(fewer.shifts[:3], model.shifts[:3, :, :7], atol=0.02)
    assert (fewer.shifts[-1, :, -1] > model.shifts[5, :, 6]).all()


def test_a_short_or_damaged_state_is_refused():
    _, mixture = trained().buffers(GEARS, fixed=True)
    with pytest.raises(ValueError, match="hold 100 numbers"):
        trained().with_learnt(mixture[:100], GEARS, fixed=True)
    with pytest.raises(ValueError, match="counts of components"):
        trained().with_learnt(0 * mixture, GEARS, fixed=True)
