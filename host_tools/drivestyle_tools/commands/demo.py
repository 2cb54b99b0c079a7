"""`drivestyle demo`."""

import argparse
import threading
from pathlib import Path

from .live_options import add_listen, add_speed, log_to_stderr


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--report",
        type=Path,
        default="drivestyle-demo.html",
        metavar="HTML",
        help="where to write the report (default: %(default)s)",
    )
    parser.add_argument("--play", action="store_true", help="then play the drive on the display")
    add_speed(parser, "--play")
    add_listen(parser)


def run(args: argparse.Namespace) -> None:
    from ..locations import DATA
    from ..output import kinds
    from ..output.files import check_outputs
    from ..output.terminal import harmless, print_trips
    from ..replay.engine import expect_replay
    from ..replay.jobs import Settings, replay_file
    from ..report.page import write_report
    from ..vehicles.vehicle import load_vehicle

    log = DATA / "demo.log.gz"
    check_outputs([(args.report, kinds.REPORT)])
    expect_replay()
    replayed = replay_file(log, Settings(load_vehicle("demo")), name="Simulated demo drive")
    print("This drive is simulated. It is read with the bundled model for cars.\n")
    print_trips([trip.summary for trip in replayed.trips])
    write_report(args.report, replayed.trips)
    print("\n" + harmless(f"The report is in {args.report}."), flush=True)
    if args.play:
        _play(log, args)
    else:
        print("`drivestyle demo --play` shows the drive on the driver's display.")


def _play(log: Path, args: argparse.Namespace) -> None:
    from ..live.follower import Follower
    from ..live.playback import played
    from ..live.showing import shown
    from ..model.file import bundled_model
    from ..replay.source import Source

    source = Source(log, None)
    session = source.session(bundled_model("car"))
    follower = Follower(session)

    def work(stop: threading.Event) -> None:
        for piece in played(source, session, args.speed, stop):
            follower.follow(piece)

    log_to_stderr().info("Playing the drive. Ctrl-C ends it.")
    shown(follower.status, args.listen, work)
