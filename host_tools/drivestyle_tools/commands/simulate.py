"""`drivestyle simulate`: labelled drives as CAN logs."""

import argparse
from collections.abc import Callable, Collection
from pathlib import Path

from ..errors import UserError
from ..output.files import check_outputs, replacing
from ..output.kinds import LABELS, SIMULATED_LOG
from ..output.wording import count_of
from ..simulation.habits import TEMPERS
from ..simulation.roads import TYPICAL_SPEED_MPS
from ..simulation.vehicles import CLASSES
from ..training.labels import TripLabels, write_labels

MOST_MINUTES = 600
MOST_DRIVERS = 1000


def _joined(names: Collection[str]) -> Callable[[str], tuple[str, ...]]:
    def parse(text: str) -> tuple[str, ...]:
        parts = tuple(text.split("+"))
        if not set(parts) <= set(names) or len(parts) > 6:
            raise argparse.ArgumentTypeError(f"{text!r}: use {', '.join(names)}, or up to six joined by +")
        return parts

    return parse


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--out", type=Path, default=Path("drives"), metavar="FOLDER", help="default: drives")
    add("--drivers", type=int, default=4, metavar="N", help="each drives every road in every way; default: 4")
    add("--minutes", type=float, default=10, metavar="M", help="length of each trip; default: 10")
    add("--class", dest="vehicle_class", choices=CLASSES, default="car", help="default: car")
    for option, names in (("--behaviour", TEMPERS), ("--road", TYPICAL_SPEED_MPS)):
        explanation = f"default: {' '.join(names)}; A+B is one trip that changes from A to B"
        add(option, nargs="+", type=_joined(names), default=[(name,) for name in names], help=explanation)
    add("--seed", type=int, default=0, metavar="N", help="another seed gives other drivers; default: 0")


def run(args: argparse.Namespace) -> None:
    if not 1 <= args.minutes <= MOST_MINUTES:
        raise UserError(f"--minutes is {args.minutes:g}. Give 1 to {MOST_MINUTES}.")
    if not 1 <= args.drivers <= MOST_DRIVERS:
        raise UserError(f"--drivers is {args.drivers}. Give 1 to {MOST_DRIVERS}.")

    from ..output.terminal import progress_bar
    from ..simulation.canlog import write_log
    from ..simulation.trips import plan_trips, simulate

    kinds, roads = list(dict.fromkeys(args.behaviour)), list(dict.fromkeys(args.road))
    trips = plan_trips(args.seed, args.drivers, args.vehicle_class, kinds, roads, 60 * args.minutes)
    args.out.mkdir(parents=True, exist_ok=True)
    labels_path, logs = args.out / "labels.csv", [args.out / f"{trip.name}.log.gz" for trip in trips]
    check_outputs([(labels_path, LABELS), *((log, SIMULATED_LOG) for log in logs)])
    labels = {}
    with progress_bar("Simulating", len(trips)) as progress:
        for index, (trip, log) in enumerate(zip(trips, logs, strict=True)):
            with replacing(log) as stream:
                write_log(simulate(trip), stream)
            labels[log.name] = TripLabels(tuple(dict.fromkeys(trip.kinds)), trip.driver_name, simulated=True)
            progress(index, 1)
    write_labels(labels_path, labels)
    hours = len(trips) * args.minutes / 60
    print(f"Wrote {count_of(len(trips), 'simulated trip')} ({hours:.1f} h) and {labels_path}.")
