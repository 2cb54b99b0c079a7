"""`drivestyle evaluate`."""

import argparse
import json
from pathlib import Path

from ..errors import UserError
from .options import add_logs, add_order, add_seed, whole_number


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_logs(parser)
    parser.add_argument("--labels", type=Path, metavar="CSV", help="evaluate behaviour on these labels")
    add_order(parser)
    parser.add_argument(
        "--folds", type=whole_number(2), default=10, metavar="N", help="at most this many (default: 10)"
    )
    parser.add_argument("--json", type=Path, metavar="JSON", help="write the figures to this file too")
    add_seed(parser)


def run(args: argparse.Namespace) -> None:
    from ..output import kinds
    from ..output.files import replacing
    from ..training.corpus import load_corpus
    from ..training.labels import read_labels
    from .batch_files import vehicle_with_files_checked

    vehicle = vehicle_with_files_checked(args, [(args.json, kinds.EVALUATION)], args.labels)
    if args.order and not args.labels:
        raise UserError("--order belongs to the evaluation of behaviour. Add --labels.")
    labels = read_labels(args.labels) if args.labels else None
    corpus = load_corpus(args.logs, vehicle, args.channel)
    if labels:
        corpus.label(labels, args.labels, args.order)

    # Only now, so that a mistake in the input is told without the wait for scikit-learn.
    from ..evaluation.printing import print_results
    from ..evaluation.results import evaluate

    results = evaluate(corpus, args.folds, args.seed)
    print_results(results)
    if args.json:
        with replacing(args.json) as stream:
            stream.write(json.dumps(results.to_json(), indent=1, allow_nan=False).encode() + b"\n")
