"""No adapter is attached: these run python-can's own classes against stand-ins for the vendors' drivers."""

import json
import os
import socket
from contextlib import nullcontext
from types import SimpleNamespace
from unittest.mock import MagicMock

import can
import pytest
from can.interfaces import cantact
from can.interfaces.kvaser import canlib
from can.interfaces.pcan import basic, pcan

from drivestyle.sensing.frames import EXTENDED
from drivestyle_tools.errors import UserError
from drivestyle_tools.live import socketcan
from drivestyle_tools.live.adapters import open_bus, opened
from drivestyle_tools.live.passive import PASSIVE
from drivestyle_tools.live.wire import Wire
from tests.host_tools.live.running import eventually


@pytest.mark.parametrize("interface", sorted(can.VALID_INTERFACES - set(PASSIVE)))
def test_an_interface_that_cannot_be_passive_is_never_opened(interface, monkeypatch):
    monkeypatch.setattr(can, "Bus", opener := MagicMock())
    with pytest.raises(UserError, match="--acknowledge"):
        open_bus(Wire(interface, "0", 500_000))
    opener.assert_not_called()
    assert open_bus(Wire(interface, "0", 500_000, active=True)) is opener.return_value


LAWICEL, CANABLE_2_5 = b"V1013\r", b"+Board: Multiboard\tMCU: STM32G431\tSlcan: 101\r"
STOCK_CANABLES = [b"b158aa7 github.com/normaldotcom/canable2.git\r", b"8ca5d39 git@example.org:canable-fw\r"]


@pytest.mark.parametrize(
    ("version", "settings", "commands"),
    [
        (LAWICEL, {}, "S5 L"),
        (LAWICEL, {"active": True}, "S5 O"),
        (b"", {}, "S5 L"),
        (CANABLE_2_5, {"data_bitrate": 2_000_000}, "S5 Y2 M1 O"),
        (CANABLE_2_5, {"active": True}, "S5 M0 O"),
        (b"WeAct Studio V1.0.0.3_bb264e71\r", {}, "S5 M1 O"),
        (STOCK_CANABLES[0], {"active": True}, "S5 O"),
    ],
)
def test_slcan_is_opened_as_its_firmware_needs(serial_port, firmware, version, settings, commands):
    heard = firmware({"V": version}, b"\r" if version == LAWICEL else b"")
    open_bus(Wire("slcan", serial_port.name, 250_000, **settings)).shutdown()
    eventually(lambda: heard.count("C") == 2)
    assert heard == ["C", "V", *commands.split(), "C"]


@pytest.mark.parametrize(
    ("replies", "cause"),
    [
        *(({"V": version}, "CANable with its stock firmware.*candleLight") for version in STOCK_CANABLES),
        ({"V": LAWICEL, "C": b"\a", "L": b"\a"}, "has no listen-only mode"),
        ({"V": LAWICEL, "S6": b"\a"}, "refused the command S6"),
    ],
)
def test_slcan_that_cannot_only_listen_is_refused_and_never_opened(serial_port, firmware, replies, cause):
    heard = firmware(replies)
    with pytest.raises(UserError, match=cause):
        open_bus(Wire("slcan", serial_port.name, 500_000))
    eventually(lambda: heard.count("C") == 2)
    assert "O" not in heard


def test_a_polling_canable_2_5_reports_bus_errors_and_not_its_own_faults(serial_port, firmware):
    firmware({"V": CANABLE_2_5, "ME": b"E00000000\rE00040000\rE23008000\rE00000008\r"}, b"")
    with open_bus(Wire("slcan", serial_port.name, 500_000, **POLLS)) as bus:
        assert [message.is_error_frame for message in iter(lambda: bus.recv(0.1), None)] == [True, True]


def test_slcan_turns_damaged_lines_into_error_frames(serial_port):
    with open_bus(Wire("slcan", serial_port.name, 500_000)) as bus:
        serial_port.write(
            b"\r\a\xff\xfeTraceback\r\nt12321122\rt12381122\rT1234\rt1232112\rT18FEF2001AA\rt12"
        )
        messages = list(iter(lambda: bus.recv(0.1), None))
    assert [message.is_error_frame for message in messages] == [False, True, True, True, False]
    assert (messages[0].data, messages[-1].arbitration_id) == (b"\x11\x22", 0x18FEF200)


def test_seeedstudio_is_told_to_be_silent_when_it_is_closed(serial_port):
    with opened(Wire("seeedstudio", serial_port.name, 500_000, active=True)):
        assert serial_port.written()[13] == 0x00
    assert serial_port.written()[13] == 0x02


@pytest.mark.parametrize(
    ("abilities", "mode", "cause"),
    [(0x200001, 1, None), (0x000001, 1, "has no listen-only mode"), (0x200001, 4, "did not accept")],
)
def test_kvaser_must_have_a_silent_mode_and_be_in_it(abilities, mode, cause, monkeypatch):
    def giving(value, at):
        return lambda *arguments: setattr(arguments[at]._obj, "value", value) or 0

    monkeypatch.setattr(canlib, "canGetChannelData", giving(abilities, 2), raising=False)
    monkeypatch.setitem(vars(canlib), "__canlib", SimpleNamespace(canGetBusOutputControl=giving(mode, 1)))
    monkeypatch.setattr(can, "Bus", opener := MagicMock())
    with pytest.raises(UserError, match=cause) if cause else nullcontext():
        open_bus(Wire("kvaser", "0", 500_000))
    assert opener.called == (abilities > 1) and opener.return_value.shutdown.called == (mode == 4)


@pytest.mark.parametrize("listens", [False, True])
@pytest.mark.parametrize("interface", ["nixnet", "systec"])
def test_the_mode_is_read_back(interface, listens, monkeypatch):
    bus = MagicMock(channel=1)
    bus._interface.can_lstn_only = listens
    bus._ucan.get_hardware_info.return_value = None, MagicMock(m_bMode=1), MagicMock(m_bMode=2 | listens)
    monkeypatch.setattr(can, "Bus", lambda *_, **__: bus)
    with nullcontext() if listens else pytest.raises(UserError, match="did not accept listen-only"):
        open_bus(Wire(interface, "1", 500_000))
    assert bus.shutdown.called != listens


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


def test_pcan_that_sends_leaves_bus_off_by_itself(pcan_driver):
    open_bus(Wire("pcan", "PCAN_USBBUS1", 500_000, active=True, sends=True)).shutdown()
    assert pcan_driver.values[basic.PCAN_BUSOFF_AUTORESET.value] == basic.PCAN_PARAMETER_ON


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


IP = """#!/bin/sh
if [ "$2" != set ]; then exec cat "$0.$6"; fi
if [ -e "$0.unprivileged" ]; then echo "Operation not permitted" >&2; exit 2; fi
shift 4; echo "$@" >> "$0.changes"
case "$*" in
  *"listen-only on"*) sed -i s/TRIPLE-SAMPLING/LISTEN-ONLY/ "$0.can0";;
  *"listen-only off"*) sed -i 's/LISTEN-ONLY/TRIPLE-SAMPLING/; s/"restart_ms": 0/"restart_ms": 1/' "$0.can0";;
esac
"""


@pytest.fixture
def kernel(tmp_path, monkeypatch):
    """Stands in for `ip` and for the socket."""
    program = tmp_path / "ip"
    program.write_text(IP)
    program.chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setattr(socketcan, "SocketcanBus", opener := MagicMock())

    def link(kind="can", flags=("UP",), bitrate=500_000, **settings):
        info = {"info_kind": kind, "info_data": {"bittiming": {"bitrate": bitrate}, **settings}}
        shown = {"flags": flags, "link_type": "can", "linkinfo": info if kind else {}}
        (tmp_path / "ip.can0").write_text(json.dumps([shown]))

    return SimpleNamespace(link=link, opener=opener)


SILENT = {"ctrlmode": ["LISTEN-ONLY"]}
SENDS = {"active": True, "sends": True}
POLLS = SENDS | {"polls": True}
FIX = "sudo ip link set can0 down && sudo ip link set can0 up type can bitrate 500000"


@pytest.mark.parametrize(
    ("link", "wanted", "message"),
    [
        ({}, {}, f"is not listen-only. Set it up with:\n  {FIX} listen-only on"),
        (SILENT | {"flags": []}, {}, "is down"),
        (SILENT | {"bitrate": 250_000}, {}, "runs at 250000 bit/s, not 500000"),
        (SILENT, {"data_bitrate": 2_000_000}, f"{FIX} dbitrate 2000000 fd on listen-only on"),
        (SILENT, {"active": True}, f"{FIX} listen-only off"),
        ({"restart_ms": 0}, SENDS, f"never leave bus-off(.|\n)*{FIX} listen-only off restart-ms 1000"),
        ({"state": "BUS-OFF"}, SENDS, "is bus-off"),
        (SILENT | {"bitrate": 250_000}, POLLS, "runs at 250000 bit/s, not 500000"),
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


@pytest.mark.parametrize(("driver", "restart"), [("mcp251x", " restart-ms 1000"), ("gs_usb", "")])
def test_a_polled_link_is_active_only_while_it_is_open(kernel, tmp_path, driver, restart):
    kernel.link(**SILENT, restart_ms=0, bittiming_const={"name": driver})
    with opened(Wire("socketcan", "can0", 500_000, **POLLS)):
        pass
    changes = (tmp_path / "ip.changes").read_text().splitlines()
    assert changes == ["down", f"up type can listen-only off{restart}", "down", "up type can listen-only on"]


def test_a_link_that_could_not_be_silenced_is_not_polled(kernel, tmp_path):
    kernel.link()
    (tmp_path / "ip.unprivileged").touch()
    with pytest.raises(UserError, match=r"not permitted.*CAP_NET_ADMIN"):
        open_bus(Wire("socketcan", "can0", 500_000, **POLLS))
    kernel.opener.assert_not_called()
