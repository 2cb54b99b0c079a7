"""Board files: what a board offers and how it is wired."""

import tomllib
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import get_origin

import drivestyle_firmware

from ..errors import UserError

BUILT_IN = Path(drivestyle_firmware.__file__).parent / "boards"
MAX_BUSES = 2
BUS_KEYS = {"machine_can": {"controller"}, "mcp2515": {"spi", "sck", "mosi", "miso", "cs", "int"}, "": set()}


@dataclass(frozen=True)
class Board:
    name: str
    platform: str = ""  # its sys.platform; empty for any
    oldest_micropython: list[int] = field(default_factory=lambda: [1, 28])
    driver: str = ""
    buses: list[dict[str, int | str]] = field(default_factory=list)
    filters: int = 14
    filter_copies: int = 1
    crystal_hz: int = 16_000_000
    spi_hz: int = 8_000_000
    hard_interrupt: bool = True
    serial_burst_bytes: int = 1  # what the port surely takes when it says that it is ready
    heap_budget_bytes: int = 1 << 30  # the unit gives up speed to stay within this
    saves_under: str = ""  # the one place that is safe to write; empty for wherever littlefs is
    screen: dict[str, int | str] = field(default_factory=dict)  # i2c, and scl and sda where they are free
    fixed_pins: list[int | str] = field(default_factory=list)  # of its CAN controllers and its I2C port
    boot: str = ""  # what boot.py must do


def built_in_boards() -> list[str]:
    return sorted(path.stem for path in BUILT_IN.glob("*.toml"))


def load_board(name: str) -> Board:
    path = BUILT_IN / f"{name}.toml" if name in built_in_boards() else Path(name)
    if not path.is_file():
        raise UserError(f"There is no board {name}. Name a board file, or {', '.join(built_in_boards())}.")
    try:
        values = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except ValueError as error:
        raise UserError(f"{path} is not TOML in UTF-8: {error}.") from error
    known = {entry.name: entry for entry in fields(Board)}
    for key, value in values.items():
        if key not in known:
            raise UserError(f"{path}: {key} is not a setting. The settings are {', '.join(known)}.")
        kind = get_origin(known[key].type) or known[key].type
        if type(value) is not kind or (kind is int and value < 1):
            raise UserError(f"{path}: {key} cannot be {value!r}. See {BUILT_IN} for examples.")
    if "name" not in values:
        raise UserError(f"{path} has no name. See {BUILT_IN} for examples.")
    board = Board(**values)
    if board.driver not in BUS_KEYS:
        raise UserError(f"{path}: driver must be machine_can or mcp2515, not {board.driver!r}.")
    wanted = BUS_KEYS[board.driver]
    if any(not isinstance(bus, dict) or bus.keys() != wanted for bus in board.buses):
        raise UserError(f"{path}: each [[buses]] table needs just {', '.join(sorted(wanted)) or 'a driver'}.")
    if len(board.buses) > MAX_BUSES:
        raise UserError(f"{path} has {len(board.buses)} buses, and the firmware serves {MAX_BUSES}.")
    if board.screen.keys() not in (set(), {"i2c"}, {"i2c", "scl", "sda"}):
        raise UserError(f"{path}: the [screen] table needs just i2c, or i2c, scl and sda.")
    pairs = [pair for table in (*board.buses, board.screen) for pair in table.items()]
    for key, value in (*pairs, *(("fixed_pins", pin) for pin in board.fixed_pins)):
        if type(value) is not int and not (isinstance(value, str) and value[:1].isalpha()):
            raise UserError(
                f"{path}: {key} cannot be {value!r}. Give a number without quotes, or a pin's name."
            )
    if [type(part) for part in board.oldest_micropython] != [int, int]:
        raise UserError(f"{path}: write oldest_micropython like [1, 28].")
    return board
