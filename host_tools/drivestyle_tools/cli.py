"""The `drivestyle` command. Only the chosen subcommand is imported, so help answers at once."""

import argparse
import gc
import importlib
import io
import os
import signal
import sys

from .errors import UserError

COMMANDS = {
    "demo": "Replay the bundled drive, print the summary and write the report",
    "inspect": "Tell what a log offers and what is missing, and draft a profile",
    "replay": "Estimate style and behaviour from recorded logs",
    "fleet": "Rank drivers, and show fuel and weekly trends, from a history",
    "history": "Merge histories, or remove a driver from one",
    "train": "Make a model from recorded logs",
    "evaluate": "Measure both estimators beside baselines",
    "simulate": "Generate labelled drives as CAN logs",
    "run": "Estimate live from a CAN bus, and serve the display",
    "display": "Serve the display from a board's status frames",
    "export": "Write the estimator as a module and a file, for a program of your own",
    "flash": "Install on a MicroPython board",
    "board": "Check or manage a flashed board",
}


def main(argv: list[str] | None = None) -> int:
    words = sys.argv[1:] if argv is None else argv
    parser = argparse.ArgumentParser(prog="drivestyle", description="Driving style from a CAN bus.")
    parser.add_argument("--version", action="store_true", help="print the version and exit")
    commands = parser.add_subparsers(metavar="COMMAND")
    chosen = parser
    for name, job in COMMANDS.items():
        subparser = commands.add_parser(name, help=job, description=f"{job}.")
        if words[:1] == [name]:
            command = importlib.import_module(f".commands.{name}", __package__)
            command.add_arguments(subparser)
            subparser.set_defaults(run=command.run)
            chosen = subparser
    args, unknown = parser.parse_known_args(words)
    if unknown:  # under the usage of the subcommand, which shows what it does take
        chosen.error(f"unrecognized arguments: {' '.join(unknown)}")
    if args.version:
        from importlib.metadata import version

        print(f"drivestyle {version('drivestyle')}")
        return 0
    if chosen is parser:
        parser.print_help()
        return 2
    try:
        return int(args.run(args) or 0)
    except UserError as error:
        print(f"drivestyle: {error}", file=sys.stderr)
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        print(f"drivestyle: {place}{error.strerror or error}", file=sys.stderr)
    except KeyboardInterrupt:
        sys.unraisablehook = lambda _: None  # objects that were half made complain as they go
        print("drivestyle: interrupted", file=sys.stderr)
        return 130
    return 1


def program() -> int:
    """`main`, with the settings that belong to a process of its own."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # a polite kill tidies up as Ctrl-C does
    if sys.platform != "win32" and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # as under nohup
        signal.signal(signal.SIGHUP, signal.default_int_handler)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # users' names may not fit the terminal's encoding
    # Our matrices are small, and idle threads would spin while we start.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Where asammdf is installed, cantools would import it, and pandas, for a reader that we never call.
    sys.modules.setdefault("asammdf", None)  # type: ignore[arg-type]
    # Most objects come from imports and live to the end: looking for garbage among them only costs time.
    gc.set_threshold(100_000)
    status = main()
    gc.freeze()
    return status
