"""`drivestyle board`: check a flashed board against the desktop, and fetch or reset what it has saved."""

import argparse
import json
from pathlib import Path
from typing import Any

from ..errors import UserError
from ..output import kinds
from ..output.files import check_outputs, replacing
from ..output.wording import count_of
from .options import add_channels, add_history

TRIPS_FILE, MODEL_FILE = Path("board-trips.json"), Path("board.model")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(required=True, metavar="ACTION")
    jobs = {
        "check": (_check, "Push a log through the board and compare with the desktop"),
        "pull": (_pull, "Fetch the saved trips and the learnt model"),
        "reset": (_reset, "Forget the learnt styles, for a new driver"),
    }
    adders = {}
    for name, (action, job) in jobs.items():
        subparser = actions.add_parser(name, help=job, description=f"{job}.")
        subparser.add_argument("--port", required=True, help="the board's serial port")
        subparser.set_defaults(action=action)
        adders[name] = subparser.add_argument
    adders["check"]("--log", type=Path, required=True, help="a CAN log")
    adders["check"]("--vehicle", metavar="V", help="as it was flashed; default: recognised from the log")
    add_channels(actions.choices["check"])
    adders["check"]("--json", action="store_true", help="print the result as JSON")
    adders["pull"]("--summary", type=Path, metavar="JSON", help=f"for the trips; default: {TRIPS_FILE}")
    adders["pull"]("--out", type=Path, metavar="M", help=f"for the model; default: {MODEL_FILE}")
    add_history(actions.choices["pull"])
    adders["reset"]("--trips", action="store_true", help="forget the saved trips too")


def run(args: argparse.Namespace) -> int:
    return int(args.action(args) or 0)


def _check(args: argparse.Namespace) -> bool:
    from ..boards.check import check_log
    from ..boards.connection import connected
    from ..boards.flashed import read_flashed
    from ..replay.source import Source
    from ..vehicles.vehicle import load_vehicle

    source = Source(args.log, load_vehicle(args.vehicle) if args.vehicle else None)
    with connected(args.port) as link:
        report = {"machine": link.facts().machine} | check_log(link, read_flashed(link), source, args.channel)
    print(json.dumps(report, indent=2) if args.json else _as_text(report))
    return bool(report["mismatches"])


def _as_text(report: dict[str, Any]) -> str:
    first = "" if report["first_mismatch_s"] is None else ", the first at {first_mismatch_s} s"
    return (
        "{machine}, {arithmetic} arithmetic\n"
        f"Rows       {{rows:,}}, from {{frames:,}} frames\nMismatches {{mismatches:,}}{first}\n"
        "Allocated  {allocated_bytes:,} bytes\n"
        "Heap       {heap_bytes:,} bytes\n"
        "Frame      {frame_us:,.2f} us\n"
        "Word       {word_us:,.1f} us, at worst {worst_word_us:,}\n"
        "Step       {step_us:,.1f} us, at worst {worst_step_us:,}\n"
        "Whole tick at worst {worst_tick_us:,} us\n"
        "One second {second_us:,.0f} us"
    ).format_map(report)


def _pull(args: argparse.Namespace) -> None:
    from ..boards.connection import connected
    from ..boards.flashed import read_flashed
    from ..boards.saved import note_pulled, pull
    from ..history.file import add_trips, check_history
    from ..history.identity import Names, identity_of_totals
    from ..model.file import save_model

    trips_path = _named_or_default(args.summary, TRIPS_FILE, "--summary", args.history)
    model_path = _named_or_default(args.out, MODEL_FILE, "--out", args.history)
    check_outputs([(trips_path, kinds.BOARD_TRIPS), (model_path, kinds.MODEL), (args.history, kinds.HISTORY)])
    if args.history:
        check_history(args.history)
    names = Names(args.driver, args.vehicle_id)
    with connected(args.port) as link:
        book, model = pull(link, read_flashed(link))
        # A board also keeps the trips of earlier pulls, which may be another driver's.
        earlier = names._replace(driver=None) if book.made > book.pulled else names
        trips = [
            (names if trip["trip"] > book.pulled else earlier).given_to({"source": args.port} | trip)
            for trip in book.trips
        ]
        if trips_path:
            with replacing(trips_path) as stream:
                stream.write(json.dumps({"trips": trips}, indent=2).encode() + b"\n")
            print(f"Wrote {count_of(len(trips), 'trip')} to {trips_path}.")
        if model_path:
            save_model(model_path, model)
            print(f"Wrote the model to {model_path}.")
        if args.history:
            added = add_trips(
                args.history, [(trip, identity_of_totals(trip)) for trip in trips], keeps_drivers=True
            )
            print(added.sentence(args.history))
        note_pulled(link, book.made)
    if book.overwritten > 0:
        lost = count_of(book.overwritten, "older trip")
        print(f"The board overwrote {lost} before this pull. Pull more often.")


def _named_or_default(named: Path | None, default: Path, option: str, history: Path | None) -> Path | None:
    """A pull into a history writes no other file unasked."""
    if named or history:
        return named
    if default.exists():  # it may hold trips that the board has since dropped
        raise UserError(f"{default} exists and would be lost. Move it, or name a file with {option}.")
    return default


def _reset(args: argparse.Namespace) -> None:
    from ..boards.connection import connected
    from ..boards.flashed import read_flashed
    from ..boards.saved import reset

    with connected(args.port) as link:
        reset(link, read_flashed(link), forget_trips=args.trips)
    print(
        f"The styles are those of the flashed model again. The trips are {'gone' if args.trips else 'kept'}."
    )
