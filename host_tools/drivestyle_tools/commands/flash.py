"""`drivestyle flash`: make a board with stock MicroPython into an in-vehicle unit."""

import argparse
import re
from dataclasses import replace

from ..errors import UserError
from .live_options import add_status_id, add_transmitting
from .options import add_model, add_vehicle


def pin(text: str) -> int | str:
    """A number, or a name such as X1. GP15 and GPIO15 are the number 15."""
    if not re.fullmatch(r"\w{1,16}", text, re.ASCII):
        raise argparse.ArgumentTypeError("give a pin's number or name, such as 15 or X1")
    number = re.fullmatch(r"(?:GP|GPIO)?(\d+)", text.upper())
    return int(number[1]) if number else text.upper()


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--port", required=True, help="the board's serial port, such as /dev/ttyACM0")
    boards = "pyboard, feather-stm32f405, teensy-4.1, pico-mcp2515, esp32-mcp2515, generic, or a board file"
    add("--board", required=True, help=boards)
    add_vehicle(parser, required=True)
    add_model(parser)
    add("--arithmetic", choices=("fixed", "float"), default="fixed", help="float needs ulab; default: fixed")
    add("--crystal-mhz", type=int, choices=(8, 10, 12, 16, 20), help="as printed on an MCP2515's crystal")
    add_status_id(parser)
    add("--replace-main", action="store_true", help="replace a main.py of your own, keeping a copy")
    add("--discard-saved", action="store_true", help="drop the trips of another model or profile")
    add = parser.add_argument_group("for the driver").add_argument
    add("--screen", choices=["ssd1306"], help="drive a 128x64 OLED on I2C")
    add("--warning-led", type=pin, metavar="PIN", help="lit during a hint on safety or aggressive driving")
    add("--buzzer", type=pin, metavar="PIN", help="an active buzzer, which beeps at a hint on safety")
    add_transmitting(parser)


def run(args: argparse.Namespace) -> None:
    from ..boards.board_file import load_board
    from ..boards.cabin import cabin_settings, try_cabin
    from ..boards.check import self_test
    from ..boards.connection import connected
    from ..boards.flashed import Flashed
    from ..boards.image import build_image
    from ..boards.install import Permissions, check_room, install, target_of
    from ..boards.status_plan import status_id
    from ..boards.wiring import Options, bus_settings, overload_warnings
    from ..model.file import chosen_model
    from ..replay.buffers import make_buffers
    from ..vehicles.vehicle import load_vehicle

    board, vehicle = load_board(args.board), load_vehicle(args.vehicle)
    if args.crystal_mhz:
        board = replace(board, crystal_hz=args.crystal_mhz * 1_000_000)
    elif board.driver == "mcp2515" and (args.poll_obd2 or args.status_bus is not None):
        raise UserError(
            "MCP2515 modules have 8 or 16 MHz crystals, and transmitting with the wrong one jams the bus. "
            "Read the metal can on yours, and add --crystal-mhz."
        )
    model = chosen_model(args.model, vehicle.profile.vehicle_class)
    fixed = args.arithmetic == "fixed"
    options = Options(fixed, args.poll_obd2, status_id(args.status_id), args.status_bus, args.status_bitrate)
    options = replace(options, screen=args.screen, warning_led=args.warning_led, buzzer=args.buzzer)
    # These refuse what cannot work, before a running board is disturbed.
    bus_settings(board, vehicle, options)
    cabin_settings(board, model, options)
    make_buffers(vehicle, model, fixed=fixed)
    if not args.model:
        print(f"Using the bundled model for the class {model.vehicle_class}.")

    with connected(args.port) as link:
        facts = link.facts()
        target = target_of(args.port, board, facts, fixed)
        link.restart_after = bool(board.driver)
        link.end_mass_storage()
        link.clear_heap(soft_reset=bool(board.driver))
        target = replace(target, free_bytes=link.facts().free_bytes)
        image = build_image(board, vehicle, model, options, target)
        check_room(args.port, target, image)
        if screen_news := try_cabin(link, image.settings):
            print(screen_news)
        print(f"Flashing {facts.machine} ({target.architecture or 'bytecode only'}).", flush=True)

        def test(flashed: Flashed) -> None:
            report = self_test(link, flashed, vehicle)
            if report["mismatches"]:
                raise UserError(
                    f"{args.port} failed the self-test: {report['mismatches']} results differ from the "
                    "desktop's, so it will not start. Install a stock MicroPython, and flash again."
                )
            print(f"Self-test passed: {report['rows']} rows, in {report['heap_bytes']:,} bytes of heap.")
            for warning in overload_warnings(board, vehicle, report["worst_tick_us"]):
                print(warning)

        permissions = Permissions(args.replace_main, args.discard_saved)
        if kept := install(link, board, vehicle, image, permissions, test):
            print(kept)

    for number, bus in enumerate(image.settings["buses"] if board.driver else ()):
        name = vehicle.buses[number].name if number < len(vehicle.buses) else "status"
        print(
            f"Bus {number} ({name}): {bus['bitrate']} bit/s, {'TRANSMITS' if bus['transmits'] else 'silent'}."
        )
    if board.driver == "mcp2515":
        print(f"This assumes a crystal of {board.crystal_hz / 1e6:g} MHz. With another, add --crystal-mhz.")
    if target.saves_in is None:
        remedy = "Put in an SD card, reset the board" if board.saves_under else "Format it with littlefs"
        print(
            "This board has no safe place to write, so it will keep no trips and no learning. "
            f"{remedy}, and flash again."
        )
    print(f"Flashed for {vehicle.name}." + ("" if board.driver else " There is no CAN driver."))
