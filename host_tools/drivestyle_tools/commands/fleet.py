"""`drivestyle fleet`."""

import argparse
from datetime import date
from pathlib import Path

from ..errors import UserError
from .options import name


def day(text: str) -> date:
    try:
        return date.fromisoformat(text)
    except ValueError:
        raise argparse.ArgumentTypeError("give a day, such as 2024-03-01") from None


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("histories", nargs="+", type=Path, metavar="FILE", help="from --history; several are read as one")
    add("--report", type=Path, metavar="HTML", help="write one offline page")
    add(
        "--summary", type=Path, metavar="JSON", help="write the drivers, the weeks and the trips worth a look"
    )
    add("--out", type=Path, metavar="CSV", help="write one row for each driver")
    add("--driver", type=name, metavar="NAME", help="only this driver's trips")
    add("--since", type=day, metavar="DAY", help="only trips from this day on")
    add("--until", type=day, metavar="DAY", help="only trips up to and including this day")
    add("--scored-by", metavar="ID", help="where models differ, count only this one's scores")


def run(args: argparse.Namespace) -> None:
    from ..fleet.files import write_drivers, write_summary
    from ..fleet.printing import print_fleet
    from ..fleet.summary import fleet_summary
    from ..fleet.trips import Choice, read_trips
    from ..output import kinds
    from ..output.files import check_outputs

    outputs = [
        (args.report, kinds.FLEET_PAGE),
        (args.summary, kinds.FLEET_SUMMARY),
        (args.out, kinds.FLEET_TABLE),
    ]
    check_outputs(outputs, args.histories)
    choice = Choice(args.driver, args.since, args.until)
    if not (trips := read_trips(args.histories, choice)):
        which = " that fit --driver, --since and --until" if any(choice) else " yet"
        raise UserError(f"There are no trips{which} in {', '.join(map(str, args.histories))}.")
    fleet = fleet_summary(trips, args.scored_by)
    if args.summary:
        write_summary(args.summary, fleet)
    if args.out:
        write_drivers(args.out, fleet["drivers"])
    if args.report:
        from ..fleet.page import write_fleet_page

        write_fleet_page(args.report, fleet)
    print_fleet(fleet)
