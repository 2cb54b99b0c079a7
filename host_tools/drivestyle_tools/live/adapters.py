"""Opens python-can interfaces, passive unless the user has asked otherwise.

Each interface spells "listen only" in its own way and ignores, without a word, every other spelling.
So only those whose way is known are opened passive. Where a driver can fail quietly, the mode is read back.
"""

from typing import Any

import can

from ..errors import UserError
from . import socketcan
from .slcan import Slcan
from .wire import Wire

PASSIVE: dict[str, dict[str, Any]] = {
    "cantact": {"monitor": True},
    # Only the handle that writes is made silent, and only if it has the right to set up the channel.
    "kvaser": {"driver_mode": False, "single_handle": True, "no_init_access": False},
    "nixnet": {"listen_only": True},
    "pcan": {"state": can.BusState.PASSIVE},
    "seeedstudio": {"operation_mode": "silent"},
    "slcan": {"listen_only": True},
    "socketcan": {},  # the kernel's link setting is what counts
    "systec": {"state": can.BusState.PASSIVE},
    "udp_multicast": {},  # no wire, so nothing to acknowledge
    "vector": {"listen_only": True},
    "virtual": {},
}
FD_CLOCK_HZ = 80_000_000
FD_SAMPLE_POINT_PCT = 80.0


def open_bus(wire: Wire) -> can.BusABC:
    if wire.interface not in can.VALID_INTERFACES:
        raise UserError(f"There is no interface {wire.interface}. Choose one of {', '.join(PASSIVE)}.")
    if not wire.active and wire.interface not in PASSIVE:
        raise UserError(
            f"python-can cannot open {wire.interface} listen-only, so it would acknowledge frames on the bus."
            f" Use one of {', '.join(PASSIVE)}, or allow it with --acknowledge."
        )
    names = {"interface": wire.interface, "channel": wire.channel}
    try:
        settings = _speed(wire) | ({} if wire.active else PASSIVE[wire.interface])
        if wire.interface == "socketcan":
            return socketcan.open_checked(wire, settings)
        if wire.interface == "slcan":
            # can.Bus reads the user's python-can settings for every other interface.
            return Slcan(**can.util.load_config(config={**settings, **names}))
        bus = can.Bus(wire.channel, wire.interface, **settings)
    except UserError:
        raise
    except Exception as error:  # drivers raise anything, down to NameError for a missing vendor library
        raise UserError(
            f"{wire} did not open: {str(error).rstrip('.')}. Check the adapter, its driver and --channel."
        ) from error
    if not wire.active and not _stayed_passive(wire.interface, bus):
        bus.shutdown()
        raise UserError(
            f"{wire} did not accept listen-only mode. Close other programs that use it,"
            " or let it acknowledge frames with --acknowledge."
        )
    return bus


def _pcan() -> Any:
    """Importing this driver prints a warning, which users of other adapters should not see."""
    from can.interfaces.pcan import basic

    return basic


def _speed(wire: Wire) -> dict[str, Any]:
    if wire.data_bitrate is None:
        if wire.interface == "pcan" and wire.bitrate not in _pcan().PCAN_BITRATES:
            raise UserError(f"{wire} would run at 500000 bit/s in place of {wire.bitrate}. Use socketcan.")
        return {"bitrate": wire.bitrate}
    if wire.interface in ("socketcan", "udp_multicast", "virtual"):
        return {"fd": True}
    if wire.interface in ("pcan", "slcan"):
        timing = can.BitTimingFd.from_sample_point(
            FD_CLOCK_HZ, wire.bitrate, FD_SAMPLE_POINT_PCT, wire.data_bitrate, FD_SAMPLE_POINT_PCT
        )
        return {"timing": timing}
    if wire.interface in ("etas", "ixxat", "kvaser", "neovi", "nixnet", "vector"):
        data_rate = "fd_bitrate" if wire.interface == "nixnet" else "data_bitrate"
        return {"fd": True, "bitrate": wire.bitrate, data_rate: wire.data_bitrate}
    raise UserError(f"This bus is CAN FD, which {wire.interface} cannot receive. Use another adapter.")


def _stayed_passive(interface: str, bus: Any) -> bool:
    if interface == "pcan":  # python-can drops the driver's answer to the request
        answer = bus.m_objPCANBasic.GetValue(bus.m_PcanHandle, _pcan().PCAN_LISTEN_ONLY)
        return bool(answer == (_pcan().PCAN_ERROR_OK, _pcan().PCAN_PARAMETER_ON))
    if interface == "vector":  # it only warns when another program holds the channel
        return bool(bus.permission_mask & bus.mask == bus.mask)
    return True
