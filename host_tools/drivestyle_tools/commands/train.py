"""`drivestyle train`."""

import argparse
from pathlib import Path

from drivestyle.style.layout import MAX_STYLES

from ..errors import UserError
from .options import add_logs, add_order, add_seed, whole_number

TRACE_POINTS = 6


def _styles(text: str) -> int | None:
    return None if text == "auto" else whole_number(2, MAX_STYLES)(text)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_logs(parser)
    parser.add_argument("--out", type=Path, required=True, metavar="M", help="the model file to write")
    labels = parser.add_mutually_exclusive_group()
    labels.add_argument("--labels", type=Path, metavar="CSV", help="train behaviour on these trips' labels")
    labels.add_argument(
        "--rule-labels",
        type=Path,
        metavar="CSV",
        help="label the trips by the paper's rule, write this new labels file, and train behaviour on it",
    )
    add_order(parser)
    parser.add_argument(
        "--styles", type=_styles, default=7, metavar="N", help="2 to 12, or auto (default: 7)"
    )
    parser.add_argument(
        "--preset", choices=["default", "paper"], default="default", help="whose settings to use"
    )
    parser.add_argument("--trace", type=Path, metavar="CSV", help="write how Gibbs sampling converged")
    add_seed(parser)


def run(args: argparse.Namespace) -> None:
    from ..model.file import save_model
    from ..output import kinds
    from ..output.files import replacing
    from ..output.terminal import say
    from ..training.corpus import load_corpus
    from ..training.labels import read_labels, write_labels
    from ..training.model import rule_labels, train_model
    from .batch_files import vehicle_with_files_checked

    outputs = [(args.out, kinds.MODEL), (args.rule_labels, kinds.LABELS), (args.trace, kinds.TRACE)]
    vehicle = vehicle_with_files_checked(args, outputs, args.labels)
    if (args.trace or args.order) and not (args.labels or args.rule_labels):
        option = "--trace follows" if args.trace else "--order belongs to"
        raise UserError(f"{option} the training of behaviour. Add --labels or --rule-labels.")
    if args.order and args.preset == "paper":
        raise UserError("The paper's labels have no order. Leave out --order or --preset paper.")
    labels = read_labels(args.labels) if args.labels else None
    corpus = load_corpus(args.logs, vehicle, args.channel)
    if args.rule_labels:
        labels = rule_labels(corpus)
    if labels:
        corpus.label(labels, args.labels or args.rule_labels, args.order)
    trained = train_model(corpus, paper=args.preset == "paper", styles=args.styles, seed=args.seed)
    save_model(args.out, trained.model)

    style = trained.model.style
    lines = [f"Wrote {args.out}. {trained.model.trained_on}", "Styles, the most economical first:"]
    lines += [
        f"{rank:4}  {name}" for rank, name in sorted(zip(style.economy_ranks, style.names, strict=True))
    ]
    lines += trained.notes
    if trained.trace:
        points = [*trained.trace[: -1 : max(len(trained.trace) // TRACE_POINTS, 1)], trained.trace[-1]]
        lines.append(f"Labels: {', '.join(trained.model.behaviour.labels)}.")
        if ranking := trained.model.behaviour.ranking:
            lines.append(f"Trips are scored against these, in the order {', '.join(ranking.order)}.")
        elif corpus.order and args.preset != "paper":
            order = ", ".join(corpus.order)
            lines.append(f"There is no score: above 20 km/h, nothing gets harsher in the order {order}.")
        elif args.preset != "paper":
            lines.append("There is no score, as the labels have no order. --order gives them one.")
        if len(points) > 1:  # with one label a trip, nothing is sampled
            sweeps = ", ".join(f"{value:.3f} at sweep {sweep}" for sweep, value in points)
            lines.append(f"Log probability of a word: {sweeps}.")
    else:
        lines.append("To train behaviour as well, add --labels or, if you have none, --rule-labels.")
    if labels and args.rule_labels:
        write_labels(args.rule_labels, labels)
        lines.append(
            f"Wrote rule-made labels to {args.rule_labels}. Correct them, and train again with --labels."
        )
    if args.trace:
        with replacing(args.trace) as stream:
            stream.write(
                "".join(f"{s},{p}\n" for s, p in [("sweep", "log_probability"), *trained.trace]).encode()
            )
    say(*lines)
