import json
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from drivestyle_tools.errors import UserError
from drivestyle_tools.model import file
from drivestyle_tools.model.file import (
    CLASSES,
    bundled_model,
    load_model,
    model_bytes,
    parse_model,
    save_model,
)


@pytest.mark.parametrize("vehicle_class", CLASSES)
def test_a_model_comes_back_as_it_was_saved(tmp_path, vehicle_class):
    model = replace(bundled_model(vehicle_class), gear_seconds=tuple(range(96)), trained_on="ünïcode")
    save_model(tmp_path / "m", model)
    assert model_bytes(load_model(tmp_path / "m")) == model_bytes(model)
    reformatted = json.dumps(json.loads(model_bytes(model)), indent=1).replace("\n", "\r\n")
    assert model_bytes(parse_model(reformatted.encode(), "m")) == model_bytes(model)


def test_a_newer_format_is_refused_by_name():
    with pytest.raises(UserError, match="model format 3, and this drivestyle reads up to 2"):
        parse_model(b'{"format": "drivestyle model", "version": 3}', "m")


@given(st.data())
def test_a_damaged_model_is_refused(data):
    whole = model_bytes(bundled_model("car"))
    at = data.draw(st.integers(0, len(whole) - 2))
    changed = whole[:at] + bytes([whole[at] ^ data.draw(st.integers(1, 255))]) + whole[at + 1 :]
    with pytest.raises(UserError, match="no drivestyle model"):
        parse_model(whole[:at], "m")
    try:
        assert model_bytes(parse_model(changed, "m")) == whole  # as from 1e-05 to 1E-05
    except UserError as error:
        assert str(error).startswith("m ")


@given(st.data())
def test_any_content_under_a_right_checksum_gives_a_model_or_one_message(data):
    document = json.loads(model_bytes(bundled_model("car")))
    holder, key = document, "model"
    while isinstance(holder[key], dict | list) and holder[key] and data.draw(st.integers(0, 5)):
        holder = holder[key]
        key = data.draw(st.sampled_from(list(holder) if isinstance(holder, dict) else range(len(holder))))
    holder[key] = data.draw(
        st.sampled_from([None, True, -1, 10**30, 1e308, float("nan"), "", "x", [], [[]], {}])
    )
    document["sha256"] = file._checksum(document["model"])
    try:
        model = parse_model(json.dumps(document).encode(), "m")
    except UserError as error:
        assert "not a usable model" in str(error)
    else:
        assert len(model.style.buffers(6, True)[1]) and len(model.behaviour.buffers()[0])
