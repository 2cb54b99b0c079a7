"""No adapter is attached: these run python-can's own classes against stand-ins for the vendors' drivers."""

import json
import os
import socket
from types import SimpleNamespace
from unittest.mock import MagicMock

import can
import pytest
from can.interfaces import cantact
from can.interfaces.pcan import basic, pcan

from drivestyle.sensing.frames import EXTENDED
from drivestyle_tools.errors import UserError
from drivestyle_tools.live import socketcan
from drivestyle_tools.live.adapters import PASSIVE, open_bus
from drivestyle_tools.live.wire import Wire


@pytest.mark.parametrize("interface", sorted(can.VALID_INTERFACES - set(PASSIVE)))
def test_an_interface_that_cannot_be_passive_is_never_opened(interface, monkeypatch):
    monkeypatch.setattr(can, "Bus", opener := MagicMock())
    with pytest.raises(UserError, match="--acknowledge"):
        open_bus(Wire(interface, "0", 500_000))
    opener.assert_not_called()
    assert open_bus(Wire(interface, "0", 500_000, active=True)) is opener.return_value


@pytest.mark.parametrize(
    ("settings", "commands"),
    [
        ({}, ["C", "S5", "L", "L", "C"]),
        ({"data_bitrate": 2_000_000}, ["C", "S5", "Y2", "L", "L", "C"]),
        ({"active": True}, ["C", "S5", "O", "O", "C"]),
    ],
)
def test_slcan_is_closed_then_opened_listening(serial_port, settings, commands):
    open_bus(Wire("slcan", serial_port.name, 250_000, **settings)).shutdown()
    assert serial_port.written().decode().split() == commands


def test_slcan_turns_damaged_lines_into_error_frames(serial_port):
    with open_bus(Wire("slcan", serial_port.name, 500_000)) as bus:
        serial_port.write(
            b"\r\a\xff\xfeTraceback\r\nt12321122\rt12381122\rT1234\rt1232112\rT18FEF2001AA\rt12"
        )
        messages = list(iter(lambda: bus.recv(0.1), None))
    assert [message.is_error_frame for message in messages] == [False, True, True, True, False]
    assert (messages[0].data, messages[-1].arbitration_id) == (b"\x11\x22", 0x18FEF200)


def test_seeedstudio_is_told_to_be_silent(serial_port):
    open_bus(Wire("seeedstudio", serial_port.name, 500_000)).shutdown()
    assert serial_port.written()[13] == 0x02


def test_cantact_monitors(monkeypatch):
    monkeypatch.setattr(cantact, "cantact", driver := MagicMock())
    open_bus(Wire("cantact", "0", 500_000)).shutdown()
    driver.Interface().set_monitor.assert_called_once_with(0, True)


@pytest.fixture
def pcan_driver(monkeypatch):
    driver = MagicMock()
    driver.values = {basic.PCAN_API_VERSION.value: b"4.8"}
    driver.Initialize.return_value = driver.InitializeFD.return_value = basic.PCAN_ERROR_OK
    driver.SetValue.side_effect = lambda _, name, value: driver.values.update({name.value: value}) or 0
    driver.GetValue.side_effect = lambda _, name: (0, driver.values.get(name.value, 0))
    monkeypatch.setattr(pcan, "PCANBasic", lambda: driver)
    return driver


@pytest.mark.parametrize("data_bitrate", [None, 2_000_000])
def test_pcan_listens_only_before_it_joins_the_bus(pcan_driver, data_bitrate, monkeypatch):
    monkeypatch.setenv("CAN_CONFIG", '{"state": "ACTIVE"}')
    open_bus(Wire("pcan", "PCAN_USBBUS1", 500_000, data_bitrate)).shutdown()
    setting, joining = [call for call in pcan_driver.method_calls if call[0] != "GetValue"][:2]
    assert setting.args[1:] == (basic.PCAN_LISTEN_ONLY, basic.PCAN_PARAMETER_ON)
    assert joining[0] == ("InitializeFD" if data_bitrate else "Initialize")


def test_pcan_that_ignores_the_request_is_closed(pcan_driver):
    pcan_driver.SetValue.side_effect = lambda *_: basic.PCAN_ERROR_OK
    with pytest.raises(UserError, match="did not accept listen-only"):
        open_bus(Wire("pcan", "PCAN_USBBUS1", 500_000))
    pcan_driver.Uninitialize.assert_called_once()


def test_vector_held_by_another_program_is_closed(monkeypatch):
    bus = MagicMock(mask=0b10, permission_mask=0)
    monkeypatch.setattr(can, "Bus", lambda *_, **__: bus)
    with pytest.raises(UserError, match="did not accept listen-only"):
        open_bus(Wire("vector", "1", 500_000))
    bus.shutdown.assert_called_once()


@pytest.mark.parametrize(
    ("wire", "cause"),
    [
        (Wire("sockets", "can0", 500_000), "There is no interface"),
        (Wire("pcan", "PCAN_USBBUS1", 123_456), "in place of 123456"),
        (Wire("cantact", "0", 500_000, 2_000_000), "CAN FD"),
        (Wire("slcan", "no-such-port", 500_000), "no-such-port did not open"),
    ],
)
def test_what_cannot_work_is_one_clear_message(wire, cause):
    with pytest.raises(UserError, match=cause):
        open_bus(wire)


@pytest.fixture
def kernel(tmp_path, monkeypatch):
    """Stands in for `ip` and for the socket."""
    program = tmp_path / "ip"
    program.write_text('#!/bin/sh\ncat "$0.$6"\n')
    program.chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setattr(socketcan, "SocketcanBus", opener := MagicMock())

    def link(kind="can", flags=("UP",), bitrate=500_000, **settings):
        info = {"info_kind": kind, "info_data": {"bittiming": {"bitrate": bitrate}, **settings}}
        shown = {"flags": flags, "link_type": "can", "linkinfo": info if kind else {}}
        (tmp_path / "ip.can0").write_text(json.dumps([shown]))

    return SimpleNamespace(link=link, opener=opener)


SILENT = {"ctrlmode": ["LISTEN-ONLY"]}
FIX = "sudo ip link set can0 down && sudo ip link set can0 up type can bitrate 500000"


@pytest.mark.parametrize(
    ("link", "wanted", "message"),
    [
        ({}, {}, f"is not listen-only. Set it up with:\n  {FIX} listen-only on"),
        (SILENT | {"flags": []}, {}, "is down"),
        (SILENT | {"bitrate": 250_000}, {}, "runs at 250000 bit/s, not 500000"),
        (SILENT, {"data_bitrate": 2_000_000}, f"{FIX} dbitrate 2000000 fd on listen-only on"),
        (SILENT, {"active": True}, f"{FIX} listen-only off"),
        ({"kind": None}, {}, "does not tell whether can0 is listen-only"),
        (None, {}, "There is no link can0"),
    ],
)
def test_socketcan_in_the_wrong_mode_is_refused_with_the_fix(kernel, link, wanted, message):
    if link is not None:
        kernel.link(**link)
    with pytest.raises(UserError, match=message):
        open_bus(Wire("socketcan", "can0", 500_000, **wanted))
    kernel.opener.assert_not_called()


@pytest.mark.parametrize("link", [SILENT | {"bitrate": 499_999}, {"kind": "vcan"}])
def test_socketcan_gets_kernel_filters_and_a_large_buffer(kernel, link):
    kernel.link(**link)
    filters = ((0xB4, 0x7FF), (EXTENDED | 0xFEF200, 0x3FFFF00))
    bus = open_bus(Wire("socketcan", "can0", 500_000, filters=filters))
    assert kernel.opener.call_args.kwargs["can_filters"] == [
        {"can_id": 0xB4, "can_mask": 0x7FF, "extended": False},
        {"can_id": 0xFEF200, "can_mask": 0x3FFFF00, "extended": True},
    ]
    assert bus.socket.setsockopt.call_args.args[1] == socket.SO_RCVBUF
