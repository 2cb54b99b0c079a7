"""`drivestyle replay`."""

from __future__ import annotations

import argparse
import sys
from pathlib import Path

from .options import add_history, add_logs, add_model

MOST_TRIPS_LISTED, MOST_NOTES_LISTED = 100, 10  # in the terminal, when they go to a history


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_logs(parser)
    add_model(parser)
    parser.add_argument(
        "--out", type=Path, metavar="ROWS", help="write one row a second, as .csv, .jsonl or .parquet"
    )
    parser.add_argument("--summary", type=Path, metavar="JSON", help="write each trip's totals and reasons")
    parser.add_argument("--report", type=Path, metavar="HTML", help="write a page of answers and plots")
    parser.add_argument(
        "--as-board", action="store_true", help="compute in fixed point, bit for bit as a board"
    )
    parser.add_argument(
        "--scheduler", metavar="ADDRESS", help="spread the logs over this Dask scheduler's workers"
    )
    add_history(parser)


def run(args: argparse.Namespace) -> int:
    from dataclasses import replace

    from ..history.file import add_trips, check_history
    from ..history.identity import Names
    from ..model.file import load_model
    from ..output import kinds
    from ..output.terminal import harmless, print_notes, print_trips, say
    from ..replay.engine import expect_replay
    from ..replay.jobs import Settings
    from ..replay.results import Outputs, replay_to_files
    from .batch_files import vehicle_with_files_checked

    outputs = [(args.out, kinds.ROWS), (args.summary, kinds.SUMMARY), (args.report, kinds.REPORT)]
    vehicle = vehicle_with_files_checked(args, [*outputs, (args.history, kinds.HISTORY)], args.model)
    if args.history:
        check_history(args.history)
    expect_replay(fixed=args.as_board)
    model = load_model(args.model) if args.model else None
    names = Names(args.driver, args.vehicle_id)
    explains = len(args.logs) == 1 or bool(
        args.summary or args.report or args.history
    )  # a list has no reasons
    settings = Settings(
        vehicle, model, args.as_board, args.channel, bool(args.report), names, bool(args.history), explains
    )
    replayed, errors = replay_to_files(
        args.logs, settings, Outputs(args.out, args.summary, args.report), args.scheduler
    )
    trips = [trip for each in replayed for trip in each.trips]
    if len(trips) == 1 and not explains:  # the other logs failed, so this trip is shown in full
        settings = replace(settings, explains=True)
        trips = replay_to_files(args.logs, settings, Outputs(), args.scheduler)[0][0].trips
    entries = [(trip.summary, trip.identity) for trip in trips if trip.identity]
    added = add_trips(args.history, entries) if entries else None
    for name, kind in dict.fromkeys((each.vehicle_name, each.vehicle_class) for each in replayed):
        using = f"the model {args.model}" if model else f"the bundled model for the class {kind}"
        print(harmless(f"Read as {name}, with {using}."), file=sys.stderr)
    taken = (trip.summary.get("columns", {}) for each in replayed for trip in each.trips[:1])
    for line in dict.fromkeys(
        ", ".join(f"{name} from {title!r}" for name, title in each.items()) for each in taken if each
    ):
        print(harmless(f"Columns: {line}."), file=sys.stderr)
    if added and len(trips) > MOST_TRIPS_LISTED:
        print_notes([trip.summary for trip in trips], MOST_NOTES_LISTED)
    elif trips:
        print_trips([trip.summary for trip in trips])
    if added:
        say(added.sentence(args.history))
    for error in errors:
        print(f"drivestyle: {error}", file=sys.stderr)
    return 1 if errors else 0
