"""SocketCAN: the link is set up outside this program, so its real mode is read and checked.

Only polling changes a link's mode, since the link must fall silent when polling stops.
"""

import json
import shlex
import socket
import subprocess
from dataclasses import replace
from typing import Any

import can
from can.interfaces.socketcan import SocketcanBus

from drivestyle.sensing.frames import EXTENDED

from ..errors import UserError
from .wire import Wire

RECEIVE_BUFFER_BYTES = 4 << 20  # the kernel grants at most net.core.rmem_max
BITRATE_TOLERANCE = 0.005  # a controller's clock divides to nearly the rate that was asked for
RESTART_MS = 1000
CANNOT_RESTART = ("gs_usb",)  # newer kernels refuse restart-ms for this driver, which candleLight uses
CAN_ERR_BUSOFF = 0x40  # in an error frame's identifier


def open_checked(wire: Wire, settings: dict[str, Any]) -> can.BusABC:
    if wire.polls:
        set_mode(wire)
    _check(wire, _link(wire.channel))
    filters: list[can.typechecking.CanFilter] = [
        {"can_id": can_id & ~EXTENDED, "can_mask": mask & ~EXTENDED, "extended": bool(can_id & EXTENDED)}
        for can_id, mask in wire.filters
    ]
    bus = SocketcanBus(wire.channel, can_filters=filters, **settings)
    bus.socket.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, RECEIVE_BUFFER_BYTES)
    return bus


def is_bus_off(message: can.Message) -> bool:
    return message.is_error_frame and bool(message.arbitration_id & CAN_ERR_BUSOFF)


def set_mode(wire: Wire) -> None:
    """Make a link that is otherwise right active or listen-only, as `wire` is. This also ends bus-off."""
    link = _link(wire.channel)
    if link.get("linkinfo", {}).get("info_kind") != "can":
        return
    settings = link["linkinfo"].get("info_data", {})
    if wire.active:
        _check(replace(wire, active="LISTEN-ONLY" not in settings.get("ctrlmode", []), sends=False), link)
    mode = ["listen-only", "off" if wire.active else "on"]
    restart = ["restart-ms", str(RESTART_MS)] if wire.sends and _never_restarts(settings) else []
    for change in (["down"], ["up", "type", "can", *mode, *restart]):
        if (done := _ip("link", "set", "dev", wire.channel, *change)).returncode:
            raise UserError(
                f"Polling must be able to make {wire.channel} listen-only when it stops, and `ip` says:"
                f" {done.stderr.strip()}. Use sudo, or give the service CAP_NET_ADMIN with polling.conf."
            )


def _ip(*words: str) -> subprocess.CompletedProcess[str]:
    try:
        # In a session of its own, so that Ctrl-C or a hang-up cannot leave a link half set.
        return subprocess.run(["ip", *words], capture_output=True, text=True, start_new_session=True)
    except FileNotFoundError:
        raise UserError("Reading a link's mode needs the `ip` command. Install iproute2.") from None


def _link(name: str) -> dict[str, Any]:
    shown = _ip("-details", "-json", "link", "show", "dev", name)
    if shown.returncode:
        raise UserError(f"There is no link {name}. Plug in the adapter; `ip link` lists the links.")
    link: dict[str, Any] = json.loads(shown.stdout)[0]
    return link


def _never_restarts(settings: dict[str, Any]) -> bool:
    """Whether the link would stay bus-off, though its driver could restart it."""
    driver = settings.get("bittiming_const", {}).get("name")
    return settings.get("restart_ms") == 0 and driver not in CANNOT_RESTART


def _check(wire: Wire, link: dict[str, Any]) -> None:
    name = shlex.quote(wire.channel)
    info = link.get("linkinfo", {})
    faults = [] if "UP" in link["flags"] else ["is down"]
    remedy = f"sudo ip link set {name} up"
    if link.get("link_type") != "can":
        raise UserError(f"{name} is not a CAN link. `ip link show type can` lists those.")
    if info.get("info_kind") == "can":
        faults += _mode_faults(wire, info.get("info_data", {}))
        fd = f" dbitrate {wire.data_bitrate} fd on" if wire.data_bitrate else ""
        mode = f"bitrate {wire.bitrate}{fd} listen-only {'off' if wire.active else 'on'}"
        if wire.sends and _never_restarts(info.get("info_data", {})):
            faults.append("would never leave bus-off (in a .network file, set RestartSec=)")
            mode += f" restart-ms {RESTART_MS}"
        remedy = f"sudo ip link set {name} down && {remedy} type can {mode}"
    elif info.get("info_kind") not in ("vcan", "vxcan") and not wire.active:
        raise UserError(
            f"The kernel does not tell whether {name} is listen-only. Open a serial adapter directly with"
            " --interface slcan, or let it acknowledge frames with --acknowledge."
        )
    if faults:
        raise UserError(f"{name} {' and '.join(faults)}. Set it up with:\n  {remedy}")


def _mode_faults(wire: Wire, settings: dict[str, Any]) -> list[str]:
    modes = settings.get("ctrlmode", [])
    faults = []
    if wire.active == ("LISTEN-ONLY" in modes):
        faults.append("is listen-only, so it cannot send" if wire.active else "is not listen-only")
    if wire.sends and settings.get("state") == "BUS-OFF":
        faults.append("is bus-off")
    if wire.data_bitrate and "FD" not in modes:
        faults.append("is not in CAN FD mode")
    for timing, wanted in (("bittiming", wire.bitrate), ("data_bittiming", wire.data_bitrate)):
        # Controllers with a fixed list of rates report the rate alone.
        actual = settings.get(timing, {}).get("bitrate") or settings.get(f"{timing}_bitrate")
        if wanted and actual and abs(actual / wanted - 1) > BITRATE_TOLERANCE:
            faults.append(f"runs at {actual} bit/s, not {wanted}")
    return faults
