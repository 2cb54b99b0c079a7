"""The figures of `drivestyle evaluate`, for a terminal."""

from functools import partial

from ..output.terminal import print_table, say
from ..output.wording import number, percent
from .behaviour import BehaviourResult
from .results import Results
from .style import StyleResult

TITLES = {"default": "default", "paper": "--preset paper", "bundled": "bundled model"}

_percent = partial(percent, decimals=1)


def _print_style(style: StyleResult, mark: str) -> None:
    seconds = f"{style.trained_s:,} s trained on, {style.tested_s:,} s tested"
    say("", f"STYLE{mark}. Held out: {style.held_out}. {seconds}.", "")
    titles = [f"{'power' if unit == 'kW' else name} RMSE, {unit}" for name, unit in style.units.items()]
    print_table(
        ["Forecast of the next second", *titles, "wrong gears"],
        (
            [
                TITLES.get(method, method),
                *(number(errors[name], 2) for name in style.units),
                _percent(errors["gear"]),
            ]
            for method, errors in style.forecast_errors.items()
        ),
    )
    for name, model in style.models.items():
        say("")
        print_table(
            [f"Styles, {TITLES[name]}", "active"],
            ([each, _percent(share)] for each, share in model.activity.items()),
        )
        if model.clusters:
            say("")
            print_table(
                ["Clusters compared", "Kruskal-Wallis p, centres", "p, sizes", "adjusted Rand index"],
                (
                    [
                        ", ".join(each.methods),
                        *(number(value, 2) for value in (each.centres_p, each.sizes_p, each.agreement)),
                    ]
                    for each in model.clusters
                ),
            )
        times = (f"{method} {1000 * seconds:.2f} ms" for method, seconds in model.cpu_s.items())
        say(f"CPU time for {model.clustered_samples:,} samples: {', '.join(times)}.")


def _print_behaviour(result: BehaviourResult, mark: str) -> None:
    held_out = f"{result.groups} {result.held_out} held out in {result.folds} folds"
    say("", f"BEHAVIOUR{mark}. {result.trips} trips, with {held_out}.")
    if result.measure == "agreement":
        say(
            "The labels are rule-made from the same speeds that the methods see. Agreeing with them is "
            "circular, and tells nothing of how well driving is judged. In the labels file, clear the origin "
            "of each label that you have checked."
        )
    say("")
    title = "agreement with the rule" if result.measure == "agreement" else result.measure
    print_table(
        ["Method", title, "chance", "macro F1", "weighted F1", "log perplexity"],
        (
            [
                TITLES.get(name, name),
                _percent(score.hit_share),
                _percent(result.chance),
                number(score.macro_f1, 3),
                number(score.weighted_f1, 3),
                number(result.log_perplexity.get(name), 2),
            ]
            for name, score in result.scores.items()
        ),
    )
    one_trip = _percent(1 / result.trips)
    say(f"Always naming the commonest label gives {_percent(result.commonest)}. One trip is {one_trip}.")
    for name in result.log_perplexity:
        say("")
        rows = zip(result.labels, result.scores[name].confusion, strict=True)
        print_table(
            [f"Label by verdict, {TITLES[name]}", *result.labels, "(unknown)"],
            ([label, *map(str, counts)] for label, counts in rows),
        )


def print_results(results: Results) -> None:
    mark = ""
    if results.simulated_trips:
        mark = " (simulated)" if results.simulated_trips == results.trips else " (partly simulated)"
    say(f"Trips: {results.trips}{mark}, {results.hours:.2f} h.")
    _print_style(results.style, mark)
    if results.behaviour:
        _print_behaviour(results.behaviour, mark)
    say("", *results.notes, *["To evaluate behaviour as well, add --labels."] * (not results.behaviour))
