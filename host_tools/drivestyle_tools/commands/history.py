"""`drivestyle history`: merge histories, or remove a driver from one."""

import argparse
from pathlib import Path

from ..errors import UserError
from .options import name


def add_arguments(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(required=True, metavar="ACTION")
    job = "Add the trips of other histories to one, each trip once"
    merge = actions.add_parser("merge", help=job, description=f"{job}.")
    merge.add_argument("others", nargs="+", type=Path, metavar="OTHER", help="a history; it is only read")
    merge.add_argument("--into", type=Path, required=True, metavar="FILE", help="made if it does not exist")
    merge.set_defaults(action=_merge)
    job = "Remove a driver's trips for good"
    remove = actions.add_parser("remove", help=job, description=f"{job}.")
    remove.add_argument("history", type=Path, metavar="FILE")
    remove.add_argument("--driver", type=name, required=True, metavar="NAME", help="as `fleet` lists it")
    remove.set_defaults(action=_remove)


def run(args: argparse.Namespace) -> None:
    args.action(args)


def _merge(args: argparse.Namespace) -> None:
    from ..history.file import Added, changing, merge, opened
    from ..output import kinds
    from ..output.files import check_outputs
    from ..output.terminal import say

    others = [path for path in args.others if path.resolve() != args.into.resolve()]  # as *.sqlite gives it
    check_outputs([(args.into, kinds.HISTORY)], others)
    for path in others:
        with opened(path):
            pass  # a bad one is refused before anything is made
    with opened(args.into, creates=True) as history, changing(history):
        counts = [merge(history, path) for path in others]
    say(Added(sum(each.new for each in counts), sum(each.known for each in counts)).sentence(args.into))


def _remove(args: argparse.Namespace) -> None:
    from ..history.file import driver_names, remove_driver
    from ..output.terminal import say
    from ..output.wording import count_of, did_you_mean

    if not (removed := remove_driver(args.history, args.driver)):
        hint = did_you_mean(args.driver, driver_names(args.history)) or "`drivestyle fleet` lists the names."
        raise UserError(f"{args.history} has no trips of {args.driver!r}. {hint}")
    say(f"Removed {count_of(removed, 'trip')} of {args.driver} from {args.history}.")
