"""What each of a board's controllers is to do for a vehicle. None transmits unless that is asked for."""

from base64 import b64encode
from dataclasses import dataclass
from typing import Any

from drivestyle.sensing.frames import EXTENDED

from ..errors import UserError
from ..vehicles.vehicle import Vehicle
from .board_file import Board
from .filters import Filter, identifier_bits, merged
from .mcp2515 import setup_writes, sieve
from .status import DEFAULT_ID
from .status_plan import check_collisions

CHIP_FRAMES = 2  # that an MCP2515 holds
FULL_FRAME_BITS = 111  # with an 11-bit identifier and eight bytes


@dataclass(frozen=True)
class Options:
    fixed: bool = True
    poll_obd2: bool = False
    status_id: int = DEFAULT_ID
    status_bus: int | None = None
    status_bitrate: int | None = None  # of a bus that carries only the status
    screen: str | None = None
    warning_led: int | str | None = None  # a pin
    buzzer: int | str | None = None


def bus_settings(board: Board, vehicle: Vehicle, options: Options) -> dict[str, Any]:
    """The firmware's settings that concern buses. This refuses what the board cannot do."""
    _check_vehicle(board, vehicle)
    check_collisions(options.status_id, vehicle)
    wanted = [(bus.bitrate, vehicle.filters(number)) for number, bus in enumerate(vehicle.buses)]
    if (options.poll_obd2 or options.status_bus is not None) and not board.driver:
        raise UserError(f"{board.name} has no CAN driver, so it can neither poll nor send status frames.")
    check_status_bus(vehicle, options, len(board.buses), board.name)
    if options.status_bitrate:
        wanted.append((options.status_bitrate, []))
    polled = polled_bus(vehicle) if options.poll_obd2 else None
    # A controller cannot be told to let nothing in, but it never hears its own frames.
    nothing = [(options.status_id, identifier_bits(options.status_id))]
    buses = [
        {
            "bitrate": bitrate,
            "transmits": number in (polled, options.status_bus),
            "sends_status": number == options.status_bus,
            "shortest_frame_us": shortest_frame_us(vehicle, number, bitrate),
        }
        | _driver_settings(board, number, bitrate, filters or nothing)
        for number, (bitrate, filters) in enumerate(wanted)
    ]
    pids = [] if polled is None else vehicle.pid_groups(polled)
    return {"buses": buses, "status_bus": options.status_bus, "polled_bus": polled, "polled_pids": pids}


def shortest_frame_us(vehicle: Vehicle, bus: int, bitrate: int) -> int:
    """The least time that a frame which the profile uses takes on the wire: no stuff bits, and one pause."""
    bits = [
        (67 if can_id & EXTENDED else 47) + 8 * frame.length
        for frame in vehicle.frames
        if frame.bus == bus
        for can_id, _ in frame.ids
    ]
    return min(bits, default=47) * 1_000_000 // bitrate


def overload_warnings(board: Board, vehicle: Vehicle, pause_us: float) -> list[str]:
    """One for each bus that can bring more frames than its chip holds, while a tick keeps interrupts waiting.

    A listening MCP2515 takes all traffic, and broadcast frames come back to back.
    """
    if board.driver != "mcp2515" or board.hard_interrupt:
        return []
    return [
        f"Warning: {board.name} will lose frames on the bus {bus.name}. Its chip holds {CHIP_FRAMES} and "
        f"goes unread for up to {pause_us / 1000:.1f} ms, so it is safe up to "
        f"{CHIP_FRAMES * 1e6 / pause_us:,.0f} frames a second, counting those that the profile does not use. "
        f"In bursts, this bus carries {bus.bitrate // FULL_FRAME_BITS:,}. A Pico or a pyboard can keep up."
        for number, bus in enumerate(vehicle.buses)
        if not vehicle.pid_groups(number) and pause_us * bus.bitrate > CHIP_FRAMES * FULL_FRAME_BITS * 1e6
    ]


def _check_vehicle(board: Board, vehicle: Vehicle) -> None:
    if not vehicle.buses:
        raise UserError(
            f"{vehicle.name} describes a table, not CAN frames. Give --vehicle a profile with a bus."
        )
    if board.driver and len(vehicle.buses) > len(board.buses):
        raise UserError(
            f"{vehicle.name} needs {len(vehicle.buses)} CAN buses, and {board.name} has {len(board.buses)}. "
            "Choose another board, or a profile without the last bus."
        )
    for number, bus in enumerate(vehicle.buses):
        if vehicle.needs_fd(number):
            raise UserError(
                f"{vehicle.name} needs CAN FD on the bus {bus.name}, which MicroPython lacks. "
                "Use `drivestyle run` on a Raspberry Pi."
            )


def check_status_bus(vehicle: Vehicle, options: Options, buses: int, owner: str) -> None:
    """`owner` has this many controllers."""
    spare = len(vehicle.buses)
    highest = min(spare, buses - 1)
    if options.status_bus is not None and not 0 <= options.status_bus <= highest:
        raise UserError(f"--status-bus is {options.status_bus}. With {owner}, give 0 to {highest}.")
    if options.status_bus == spare and not options.status_bitrate:
        raise UserError(
            f"Bus {spare} is not the vehicle's, so its bit rate is not known. Add --status-bitrate."
        )
    if options.status_bus != spare and options.status_bitrate:
        raise UserError("--status-bitrate needs a --status-bus that is not the vehicle's. Leave it out.")


def polled_bus(vehicle: Vehicle) -> int:
    for number in range(len(vehicle.buses)):
        if vehicle.pid_groups(number):
            return number
    raise UserError(f"{vehicle.name} reads no OBD-II replies. Leave out --poll-obd2, or use --vehicle obd2.")


def _driver_settings(board: Board, number: int, bitrate: int, filters: list[Filter]) -> dict[str, Any]:
    if board.driver == "machine_can":
        copies = [rule for rule in merged(filters, board.filters) for _ in range(board.filter_copies)]
        return {**board.buses[number], "filters": copies, "restart_may_hang": board.platform != "mimxrt"}
    if board.driver == "mcp2515":
        setup = setup_writes(board.crystal_hz, bitrate, filters)
        return {
            **board.buses[number],
            "setup": setup,
            "sieve": b64encode(sieve(filters)).decode(),
            "spi_hz": board.spi_hz,
            "hard_interrupt": board.hard_interrupt,
        }
    return {}
