import os
import tty
from types import SimpleNamespace

import can
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from drivestyle.sensing.sampled import UNKNOWN
from drivestyle_firmware.status import (
    IN_BEHAVIOUR,
    IN_COACH,
    IN_STATE,
    IN_STYLE,
    ROUND_TICKS,
    status_checksum,
)
from drivestyle_tools.boards.status import DEFAULT_ID, StatusReader, status_messages
from drivestyle_tools.boards.status_plan import SOURCES, StatusWriter, model_id, status_plan
from drivestyle_tools.model.file import bundled_model
from tests.firmware.drives import steady
from tests.firmware.rig import Rig

CORE_BUFFERS = {IN_STATE: "state", IN_STYLE: "style", IN_BEHAVIOUR: "behaviour", IN_COACH: "coach"}
SIGNALS = {signal.name: signal for message in status_messages() for signal in message.signals}
FROM_THE_CORE = [
    name
    for name, source in SOURCES.items()
    if source.buffer in CORE_BUFFERS and not ("share" in name and name[-1] > "3")
]


@pytest.fixture(scope="module")
def plan():
    return status_plan(DEFAULT_ID, bundled_model("car"), 0)


def one_round(plan, name="style", value=0, proven=True):
    buffers = {kind: np.zeros(1000, np.int32) for kind in CORE_BUFFERS}
    source = SOURCES[name]
    buffers[IN_STATE][source.proof] = proven
    buffers[source.buffer][source.at] = value
    writer, core = (
        StatusWriter(plan),
        SimpleNamespace(**{CORE_BUFFERS[kind]: buffers[kind] for kind in buffers}),
    )
    return list(filter(None, (writer.next_frame(core) for _ in range(ROUND_TICKS))))


def read(frames):
    reader = StatusReader()
    assert all(reader.feed(*frame) for frame in frames)
    return reader.status


@given(st.sampled_from(FROM_THE_CORE), st.floats(0, 1))
def test_cantools_reads_what_the_core_holds(plan, name, place):
    signal, unit = SIGNALS[name], SOURCES[name].unit
    value = round((signal.minimum + place * (signal.maximum - signal.minimum)) / unit)
    assert read(one_round(plan, name, value))[name] == pytest.approx(value * unit, abs=signal.scale * 0.501)


@pytest.mark.parametrize("name", FROM_THE_CORE)
def test_unknown_stays_unknown_and_too_much_is_the_most(plan, name):
    signal = SIGNALS[name]
    assert read(one_round(plan, name, UNKNOWN))[name] is None
    assert read(one_round(plan, name, 1 << 29))[name] == round(
        signal.offset + signal.scale * (2**signal.length - 2), 3
    )


def test_a_trip_without_any_fuel_reading_has_no_fuel(plan):
    assert read(one_round(plan, "trip_fuel_l", 0, proven=False))["trip_fuel_l"] is None


def test_messages_keep_the_periods_of_the_dbc_and_name_the_model(plan):
    frames = one_round(plan)
    for message in status_messages():
        expected = 0 if "MORE" in message.name else 4000 // message.cycle_time
        assert sum(can_id == message.frame_id for can_id, _ in frames) == expected
    assert read(frames)["model_id"] == model_id(bundled_model("car")) != model_id(bundled_model("heavy"))


def test_a_damaged_or_repeated_frame_is_refused(plan):
    can_id, data = one_round(plan)[0]
    reader = StatusReader()
    assert not any(reader.feed(can_id, (int.from_bytes(data) ^ 1 << bit).to_bytes(8)) for bit in range(64))
    assert reader.feed(can_id, data) and not reader.feed(can_id, data)


def test_the_checksum_is_sae_j1850():
    """Any message followed by its checksum leaves the catalogued residue, C4 before the final inversion."""
    remainder = 0xFF
    for byte in [*b"1234567", status_checksum(list(b"1234567"))]:
        remainder ^= byte
        for _ in range(8):
            remainder = (remainder << 1 ^ 0x1D * (remainder >> 7)) & 0xFF
    assert remainder == 0xC4


def test_python_can_reads_the_serial_lines_as_an_slcan_adapter(tmp_path):
    outcome = Rig(tmp_path / "rig", "pyboard").run(steady(0, 4), 4)
    board_end, our_end = os.openpty()
    tty.setraw(our_end)
    with can.Bus(interface="slcan", channel=os.ttyname(our_end), sleep_after_open=0) as bus:
        os.write(board_end, outcome.printed)
        messages = [bus.recv(2) for _ in outcome.frames]
    os.close(board_end)
    os.close(our_end)
    assert read((message.arbitration_id, message.data) for message in messages)["speed_kph"] == 72
