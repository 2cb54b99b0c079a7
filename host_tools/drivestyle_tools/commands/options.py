"""Options that several commands share."""

import argparse
from collections.abc import Callable
from pathlib import Path

from ..output.wording import tidy_name


def whole_number(least: int, most: int = (1 << 31) - 1) -> Callable[[str], int]:
    def parse(text: str) -> int:
        if not (text.isdecimal() and least <= int(text) <= most):
            raise argparse.ArgumentTypeError(f"give a whole number from {least} to {most}")
        return int(text)

    return parse


def add_logs(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "logs", nargs="+", type=Path, metavar="LOG", help="a CAN log or a table, gzipped or not"
    )
    add_vehicle(parser)
    add_channels(parser)


def add_channels(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--channel",
        action="append",
        default=[],
        metavar="C",
        help="the log's channel for a bus; repeat for each bus in turn (default: recognised by its frames)",
    )


def add_vehicle(parser: argparse.ArgumentParser, *, required: bool = False) -> None:
    default = "" if required else " (default: the built-in vehicle that fits)"
    parser.add_argument(
        "--vehicle",
        required=required,
        metavar="V",
        help=f"toyota-rav4, obd2, j1939, demo, or the path of a profile{default}",
    )


def add_model(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--model",
        type=Path,
        metavar="M",
        help="from `drivestyle train` (default: the bundled model for the class)",
    )


def add_order(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--order",
        metavar="A,B,...",
        help="the labels from the calmest on, which gives a score; or none (default: careful,moderate,"
        "aggressive if the labels are among those, else none)",
    )


def add_seed(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--seed", type=whole_number(0), default=0, metavar="N", help="the same seed gives the same result"
    )


def name(text: str) -> str:
    """A driver's or a vehicle's."""
    if not (tidy := tidy_name(text)):
        raise argparse.ArgumentTypeError("give a name that is not empty")
    return tidy


def add_history(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group(
        "history", "For `drivestyle fleet`. Names in a table come first."
    ).add_argument
    add("--history", type=Path, metavar="FILE", help="add the trips to this SQLite file, each trip once")
    add("--driver", type=name, metavar="NAME", help="who drove")
    add("--vehicle-id", type=name, metavar="NAME", help="which vehicle of the fleet it was")
