"""Opens and closes python-can interfaces, passive unless the user has asked otherwise."""

import logging
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import can

from ..errors import UserError
from . import socketcan
from .claims import own_serial_port
from .passive import PASSIVE, can_be_passive, stayed_passive
from .slcan import Slcan
from .wire import Wire

log = logging.getLogger(__name__)
FD_CLOCK_HZ = 80_000_000
FD_SAMPLE_POINT_PCT = 80.0


@contextmanager
def opened(wire: Wire) -> Iterator[can.BusABC]:
    """The adapter, for this process alone. At the end it is off the bus, or only listens."""
    with own_serial_port(wire.channel):
        bus = open_bus(wire)
        try:
            yield bus
        finally:
            try:
                _close(wire, bus)
            except Exception as error:  # as from a device that has gone
                if wire.active:
                    log.warning("%s may still be active: it could not be closed (%s).", wire, error)


def open_bus(wire: Wire) -> can.BusABC:
    if wire.interface not in can.VALID_INTERFACES:
        raise UserError(f"There is no interface {wire.interface}. Choose one of {', '.join(PASSIVE)}.")
    if not wire.active and wire.interface not in PASSIVE:
        raise UserError(
            f"python-can cannot make sure that {wire.interface} only listens, so it might acknowledge frames"
            f" on the bus. Use one of {', '.join(PASSIVE)}, or allow it with --acknowledge."
        )
    try:
        return _open(wire)
    except UserError:
        raise
    except Exception as error:  # drivers raise anything, down to NameError for a missing vendor library
        raise UserError(
            f"{wire} did not open: {str(error).rstrip('.')}. Check the adapter, its driver and --channel."
        ) from error


def _open(wire: Wire) -> can.BusABC:
    if wire.interface == "slcan":
        # can.Bus reads the user's python-can settings for every other interface.
        return Slcan(wire, **can.util.load_config(config={"interface": "slcan", "channel": wire.channel}))
    settings = _speed(wire)
    if wire.interface == "socketcan":
        return socketcan.open_checked(wire, settings)
    if wire.sends and wire.interface == "pcan":
        settings["auto_reset"] = True  # else it stays bus-off
    if wire.active:
        return can.Bus(wire.channel, wire.interface, **settings)
    if not can_be_passive(wire.interface, wire.channel):
        raise UserError(f"{wire} has no listen-only mode. Use another model, or add --acknowledge.")
    with ExitStack() as stack:
        bus = can.Bus(wire.channel, wire.interface, **settings | PASSIVE[wire.interface])
        stack.callback(bus.shutdown)
        if not stayed_passive(wire.interface, bus):
            raise UserError(
                f"{wire} did not accept listen-only mode. Close other programs that use it,"
                " or let it acknowledge frames with --acknowledge."
            )
        stack.pop_all()
    return bus


def _close(wire: Wire, bus: Any) -> None:
    """Two kinds of adapter stay on the bus when they are closed."""
    try:
        if wire.interface == "seeedstudio":
            bus.op_mode = "silent"
            bus.init_frame()
    finally:
        bus.shutdown()
    if wire.interface == "socketcan" and wire.polls:
        socketcan.set_mode(wire.listening())


def _speed(wire: Wire) -> dict[str, Any]:
    if wire.data_bitrate is None:
        if wire.interface == "pcan":
            from can.interfaces.pcan.basic import PCAN_BITRATES

            if wire.bitrate not in PCAN_BITRATES:
                raise UserError(
                    f"{wire} would run at 500000 bit/s in place of {wire.bitrate}. Use socketcan."
                )
        return {"bitrate": wire.bitrate}
    if wire.interface in ("socketcan", "udp_multicast", "virtual"):
        return {"fd": True}
    if wire.interface == "pcan":
        timing = can.BitTimingFd.from_sample_point(
            FD_CLOCK_HZ, wire.bitrate, FD_SAMPLE_POINT_PCT, wire.data_bitrate, FD_SAMPLE_POINT_PCT
        )
        return {"timing": timing}
    if wire.interface in ("etas", "ixxat", "kvaser", "neovi", "nixnet", "vector"):
        data_rate = "fd_bitrate" if wire.interface == "nixnet" else "data_bitrate"
        return {"fd": True, "bitrate": wire.bitrate, data_rate: wire.data_bitrate}
    raise UserError(f"This bus is CAN FD, which {wire.interface} cannot receive. Use another adapter.")
