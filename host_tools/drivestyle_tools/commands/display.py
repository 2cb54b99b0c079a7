"""`drivestyle display`."""

import argparse
import threading
from contextlib import closing
from pathlib import Path

from .live_options import add_listen, add_status_id, bitrate, log_to_stderr


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--interface", required=True, metavar="I", help="slcan for a board's serial port, or a CAN interface")
    add("--channel", required=True, metavar="C", help="such as /dev/ttyACM0 or can0")
    add("--bitrate", type=bitrate, default=500_000, metavar="BIT/S", help="of a CAN bus (default: 500000)")
    add(
        "--model", type=Path, metavar="M", help="the board's model, for its names, unless it is a bundled one"
    )
    add("--acknowledge", action="store_true", help="needed on a bus that has only the board and this display")
    add_status_id(parser)
    add_listen(parser)


def run(args: argparse.Namespace) -> None:
    from ..boards.filters import identifier_bits
    from ..boards.status import status_messages
    from ..boards.status_plan import status_id
    from ..display.server import serving
    from ..live.board_feed import BoardFeed
    from ..live.hearing import Hearing
    from ..live.link import Link
    from ..live.receiver import hear
    from ..live.showing import stop_on_signals, work_until
    from ..live.wire import Wire
    from ..model.file import CLASSES, bundled_model, load_model

    log_to_stderr()
    first_id = status_id(args.status_id)
    feed = BoardFeed(
        first_id, [*map(bundled_model, CLASSES), *([load_model(args.model)] if args.model else [])]
    )
    filters = tuple((first_id + at, identifier_bits(first_id)) for at in range(len(status_messages())))
    wire = Wire(args.interface, args.channel, args.bitrate, active=args.acknowledge, filters=filters)

    def work(stop: threading.Event) -> None:
        hearing = Hearing([wire], "Check that the board is flashed and running, and the wiring.")
        for frames, *_ in hear([link], stop):
            hearing.take(frames)
            if frames:
                feed.take(frames)

    with stop_on_signals() as stop, serving(feed.status, *args.listen) as url, closing(Link(wire)) as link:
        work_until(stop, url, work)
