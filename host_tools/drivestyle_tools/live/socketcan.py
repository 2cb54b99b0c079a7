"""SocketCAN: the link is set up outside this program, so its real mode is read and checked."""

import json
import shlex
import socket
import subprocess
from typing import Any

import can
from can.interfaces.socketcan import SocketcanBus

from drivestyle.sensing.frames import EXTENDED

from ..errors import UserError
from .wire import Wire

RECEIVE_BUFFER_BYTES = 4 << 20  # the kernel grants at most net.core.rmem_max
BITRATE_TOLERANCE = 0.005  # a controller's clock divides to nearly the rate that was asked for


def open_checked(wire: Wire, settings: dict[str, Any]) -> can.BusABC:
    _check(wire, _link(wire.channel))
    filters: list[can.typechecking.CanFilter] = [
        {"can_id": can_id & ~EXTENDED, "can_mask": mask & ~EXTENDED, "extended": bool(can_id & EXTENDED)}
        for can_id, mask in wire.filters
    ]
    bus = SocketcanBus(wire.channel, can_filters=filters, **settings)
    bus.socket.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, RECEIVE_BUFFER_BYTES)
    return bus


def _link(name: str) -> dict[str, Any]:
    try:
        shown = subprocess.run(
            ["ip", "-details", "-json", "link", "show", "dev", name], capture_output=True, text=True
        )
    except FileNotFoundError:
        raise UserError(f"Reading the mode of {name} needs the `ip` command. Install iproute2.") from None
    if shown.returncode:
        raise UserError(f"There is no link {name}. Plug in the adapter; `ip link` lists the links.")
    link: dict[str, Any] = json.loads(shown.stdout)[0]
    return link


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
    if wire.data_bitrate and "FD" not in modes:
        faults.append("is not in CAN FD mode")
    for timing, wanted in (("bittiming", wire.bitrate), ("data_bittiming", wire.data_bitrate)):
        # Controllers with a fixed list of rates report the rate alone.
        actual = settings.get(timing, {}).get("bitrate") or settings.get(f"{timing}_bitrate")
        if wanted and actual and abs(actual / wanted - 1) > BITRATE_TOLERANCE:
            faults.append(f"runs at {actual} bit/s, not {wanted}")
    return faults
