"""`drivestyle replay`."""

from __future__ import annotations

import argparse
import sys
from pathlib import Path

from .options import add_logs, add_model


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_logs(parser)
    add_model(parser)
    parser.add_argument("--out", type=Path, metavar="ROWS", help="write one row a second, as .csv or .jsonl")
    parser.add_argument("--summary", type=Path, metavar="JSON", help="write each trip's totals and reasons")
    parser.add_argument("--report", type=Path, metavar="HTML", help="write a page of answers and plots")
    parser.add_argument(
        "--as-board", action="store_true", help="compute in fixed point, bit for bit as a board"
    )


def run(args: argparse.Namespace) -> int:
    from ..model.file import load_model
    from ..output import kinds
    from ..output.terminal import harmless, print_trips
    from ..replay.jobs import Settings
    from ..replay.results import replay_to_files
    from .batch_files import vehicle_with_files_checked

    outputs = [(args.out, kinds.ROWS), (args.summary, kinds.SUMMARY), (args.report, kinds.REPORT)]
    vehicle = vehicle_with_files_checked(args, outputs, args.model)
    model = load_model(args.model) if args.model else None
    settings = Settings(vehicle, model, args.as_board, args.channel, keeps_rows=bool(args.report))
    replayed, errors = replay_to_files(args.logs, settings, args.out, args.summary, args.report)
    for name, kind in dict.fromkeys(
        (each.vehicle.name, each.vehicle.profile.vehicle_class) for each in replayed
    ):
        using = f"the model {args.model}" if model else f"the bundled model for the class {kind}"
        print(harmless(f"Read as {name}, with {using}."), file=sys.stderr)
    if replayed:
        print_trips([trip.summary for each in replayed for trip in each.trips])
    for error in errors:
        print(f"drivestyle: {error}", file=sys.stderr)
    return 1 if errors else 0
