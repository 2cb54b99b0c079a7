"""What each adapter is to do for a vehicle. None acknowledges or transmits unless that is asked for."""

from dataclasses import dataclass

from ..boards.status_plan import check_collisions
from ..boards.wiring import Options, check_status_bus, polled_bus
from ..errors import UserError
from ..vehicles.vehicle import Vehicle
from .wire import Wire

USUAL_DATA_BITRATE = 2_000_000


@dataclass(frozen=True)
class Adapters:
    interface: str
    channels: list[str]  # one for each of the vehicle's buses in turn, then perhaps one for the status
    bitrate: int | None = None  # in place of the profile's
    acknowledge: bool = False
    hear_all: bool = False  # and not only the frames that the profile uses


def wires_for(vehicle: Vehicle, adapters: Adapters, options: Options) -> list[Wire]:
    _check_channels(vehicle, adapters.channels, options.status_bus)
    check_status_bus(vehicle, options, len(adapters.channels), "these channels")
    if options.status_bus is not None:
        check_collisions(options.status_id, vehicle)
    polled = polled_bus(vehicle) if options.poll_obd2 else None
    if polled is not None and polled >= len(adapters.channels):
        raise UserError(f"The bus {vehicle.buses[polled].name} is the one to poll. Give it a --channel.")
    wires = []
    for number, (bus, channel) in enumerate(zip(vehicle.buses, adapters.channels, strict=False)):
        sends = number in (polled, options.status_bus)
        active = adapters.acknowledge or sends
        data_bitrate = bus.data_bitrate
        if vehicle.needs_fd(number) and not data_bitrate:
            if active:
                raise UserError(
                    f"The bus {bus.name} is CAN FD, and taking part at a wrong rate would jam it. "
                    f"State its data_bitrate in {vehicle.name}."
                )
            data_bitrate = USUAL_DATA_BITRATE
        # The poller tells from any traffic that the vehicle has woken.
        filters = () if adapters.hear_all or number == polled else tuple(vehicle.filters(number))
        bitrate = adapters.bitrate or bus.bitrate
        wires.append(
            Wire(adapters.interface, channel, bitrate, data_bitrate, active, filters, sends, number == polled)
        )
    if options.status_bitrate:
        wires.append(
            Wire(adapters.interface, adapters.channels[-1], options.status_bitrate, active=True, sends=True)
        )
    return wires


def _check_channels(vehicle: Vehicle, channels: list[str], status_bus: int | None) -> None:
    if not vehicle.buses:
        raise UserError(f"{vehicle.name} describes a table, not CAN frames. Give another --vehicle.")
    speed_bus = min(frame.bus for frame in vehicle.frames if "speed" in frame.quantities)
    most = len(vehicle.buses) + (status_bus == len(vehicle.buses))
    if not speed_bus < len(channels) <= most or len(set(channels)) < len(channels):
        names = ", ".join(bus.name for bus in vehicle.buses)
        raise UserError(f"Give each bus of {vehicle.name} its own --channel, in this order: {names}.")
