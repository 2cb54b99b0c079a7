"""The first paper's evaluation: forecasts, clusters, activity and time, on samples not trained on."""

import time
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from drivestyle.sensing import sampled
from drivestyle.sensing.sampled import UNKNOWN
from drivestyle.style import layout

from ..errors import UserError
from ..model.file import bundled_model
from ..model.style import StyleModel
from ..model.style_run import Samples, run_style
from ..training.corpus import Corpus
from ..training.style import train_style
from ..training.style_samples import field
from . import PRESETS
from .clusters import ONLINE, Comparison, compare_clusters
from .holdout import deal, group_trips

REPEAT = "repeat the last value"
FOLDS = 3  # one is held out
MOST_CLUSTERED = 20_000
# The sample's field, the forecast of it, and the core's units in one plain unit.
SIGNALS = {
    "fuel": (sampled.SAMPLE_FUEL, layout.NEXT_FUEL, 1000),
    "speed": (sampled.SAMPLE_SPEED, layout.NEXT_SPEED, 100),
    "pedal": (sampled.SAMPLE_PEDAL, layout.NEXT_PEDAL, 100),
    "gear": (sampled.SAMPLE_GEAR, layout.NEXT_GEAR, 1),
}

Outputs = NDArray[np.int32]


@dataclass(frozen=True)
class ModelResult:
    activity: dict[str, float]
    clusters: list[Comparison]
    clustered_samples: int
    cpu_s: dict[str, float]  # for that many samples


@dataclass(frozen=True)
class StyleResult:
    held_out: str
    trained_s: int
    tested_s: int
    units: dict[str, str]
    forecast_errors: dict[str, dict[str, float | None]]  # RMSE; for the gear, the share that is wrong
    models: dict[str, ModelResult]


def _split(corpus: Corpus, seed: int) -> tuple[list[Samples], list[Samples], str]:
    entries = {trip.source: entry for trip, entry in corpus.labelled}
    sources = [trip.source for trip in corpus.trips]
    groups = group_trips(sources, [entries[each].driver if each in entries else None for each in sources])
    trips = [trip.samples for trip in corpus.trips]
    if groups.count == 1:
        halves = [np.array_split(trip, 2) for trip in trips]
        return (
            [first for first, _ in halves],
            [second for _, second in halves],
            "the second half of each trip",
        )
    folds = deal(groups, [()] * len(trips), FOLDS, seed)
    train, test = (
        [trip for trip, fold in zip(trips, folds, strict=True) if bool(fold) == side]
        for side in (True, False)
    )
    tested = len({group for group, fold in zip(groups.members, folds, strict=True) if not fold})
    return train, test, f"{tested} of {groups.count} {groups.kind.replace('trips', 'logs')}"


def forecast_errors(
    trips: list[Samples], outputs: Mapping[str, list[Outputs]]
) -> dict[str, dict[str, float | None]]:
    """All methods are judged on the same seconds: those that all of them forecast."""
    errors: dict[str, dict[str, float | None]] = {name: {} for name in (*outputs, REPEAT)}
    for signal, (offset, output, per_unit) in SIGNALS.items():
        truth = np.concatenate([field(trip, offset)[1:] for trip in trips])
        forecasts = {
            name: np.concatenate([each[:-1, output] for each in own]) for name, own in outputs.items()
        }
        forecasts[REPEAT] = np.concatenate([field(trip, offset)[:-1] for trip in trips])
        known = (np.array([truth, *forecasts.values()]) != UNKNOWN).all(axis=0)
        for name, forecast in forecasts.items():
            misses = (forecast[known] - truth[known]) / per_unit
            losses = misses != 0 if signal == "gear" else misses**2
            mean = float(losses.mean()) if known.any() else None
            errors[name][signal] = mean if mean is None or signal == "gear" else mean**0.5
    return errors


def _run(model: StyleModel, trips: list[Samples], gears: int) -> tuple[list[Outputs], float]:
    """The outputs, and the CPU seconds that a sample took."""
    run_style(model, [trips[0][:1]], gears=gears)  # loads the machine code
    started = time.thread_time()
    outputs = run_style(model, trips, gears=gears)
    return outputs, (time.thread_time() - started) / sum(map(len, trips))


def _judge(
    model: StyleModel, trips: list[Samples], outputs: list[Outputs], sample_s: float, seed: int
) -> ModelResult:
    styles = np.concatenate(outputs)[:, layout.STYLE]
    samples, styles = np.concatenate(trips)[styles != UNKNOWN], styles[styles != UNKNOWN]
    shares = np.bincount(styles, minlength=len(model.names)) / max(len(styles), 1)
    activity = {model.names[style]: float(shares[style]) for style in np.argsort(model.economy_ranks)}
    # The paper clusters fuel, speed and pedal, as far as the vehicle has them.
    points = np.column_stack([field(samples, SIGNALS[name][0]) for name in ("fuel", "speed", "pedal")])
    points = points[:, 2 * np.count_nonzero(points != UNKNOWN, axis=0) > len(points)]
    rows = np.flatnonzero((points != UNKNOWN).all(axis=1))
    rows = rows[:: len(rows) // MOST_CLUSTERED + 1]
    seconds = {ONLINE: sample_s * len(rows)}
    if len(rows) == 0 or len(np.unique(points[rows], axis=0)) < len(model.names):
        return ModelResult(activity, [], len(rows), seconds)
    comparisons, spent = compare_clusters(
        points[rows].astype(float), styles[rows].astype(np.int64), len(model.names), seed
    )
    return ModelResult(activity, comparisons, len(rows), seconds | spent)


def evaluate_style(corpus: Corpus, seed: int, notes: list[str]) -> StyleResult:
    bundled, electric = bundled_model(corpus.vehicle_class).style, corpus.vehicle_class == "electric"
    train, test, held_out = _split(corpus, seed)
    try:
        models = {
            name: train_style(train, paper=paper, seed=seed, electric=electric, like=bundled)[0]
            for name, paper in PRESETS.items()
        }
    except UserError as error:
        notes.append(
            f"The bundled styles were evaluated, since training on the part not held out failed. {error}"
        )
        models, train, test, held_out = (
            {"bundled": bundled},
            [],
            [trip.samples for trip in corpus.trips],
            "everything",
        )
    test = [trip for trip in test if len(trip)]
    gears = max(trip.vehicle.profile.gears for trip in corpus.trips)
    runs = {name: _run(model, test, gears) for name, model in (models | {"bundled": bundled}).items()}
    errors = forecast_errors(test, {name: outputs for name, (outputs, _) in runs.items()})
    if errors[REPEAT]["speed"] is None:
        notes.append("Nothing was forecast: that takes a speed that is read at least every 2 s.")
    return StyleResult(
        held_out=held_out,
        trained_s=sum(map(len, train)),
        tested_s=sum(map(len, test)),
        units={"fuel": "kW" if electric else "L/h", "speed": "km/h", "pedal": "%"},
        forecast_errors=errors,
        models={name: _judge(model, test, *runs[name], seed) for name, model in models.items()},
    )
