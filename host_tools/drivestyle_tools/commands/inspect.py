"""`drivestyle inspect`."""

import argparse
from pathlib import Path

from .options import add_channels, add_vehicle


def add_arguments(parser: argparse.ArgumentParser) -> None:
    # The usual order, with LOG last, would make it one more DBC file.
    parser.usage = "%(prog)s LOG [-h] [--vehicle V] [--channel C] [--dbc PATH [PATH ...]] [--out TOML]"
    parser.add_argument("log", type=Path, metavar="LOG", help="a CAN log or a table, gzipped or not")
    add_vehicle(parser)
    add_channels(parser)
    parser.add_argument(
        "--dbc",
        type=Path,
        action="extend",
        nargs="+",
        default=[],
        metavar="PATH",
        help="draft a profile from these DBC files, or from those in a folder that fit",
    )
    parser.add_argument("--out", type=Path, metavar="TOML", help="write the draft to this new file")


def run(args: argparse.Namespace) -> None:
    from ..inspection.inspect import inspect

    inspect(args.log, args.vehicle, args.channel, list(dict.fromkeys(args.dbc)), args.out)
