"""Train a whole model on a corpus."""

from dataclasses import dataclass

import numpy as np

from drivestyle.sensing.sampled import SAMPLE_SPEED, SCENE_END, UNKNOWN

from ..model.file import Model, bundled_model
from ..output.terminal import progress_bar
from ..output.wording import count_of
from .behaviour import train_behaviour
from .corpus import Corpus
from .fuel import train_fuel
from .labels import TripLabels, trip_name
from .style import train_style


@dataclass(frozen=True)
class Trained:
    model: Model
    notes: list[str]
    trace: list[tuple[int, float]]  # of Gibbs sampling: the sweep, and the log probability of a word


def rule_labels(corpus: Corpus) -> dict[str, TripLabels]:
    from .rule_labels import label_by_rule

    speeds: dict[str, list[float]] = {}
    for trip in corpus.trips:
        speed = trip.samples[:, SAMPLE_SPEED - SCENE_END]
        speeds.setdefault(trip_name(trip.source), []).extend(
            [*np.where(speed == UNKNOWN, np.nan, speed / 100), np.nan]
        )
    return label_by_rule({name: np.array(values) for name, values in speeds.items()})


def train_model(corpus: Corpus, *, paper: bool, styles: int | None, seed: int) -> Trained:
    """Without labelled trips, behaviour stays the bundled model's."""
    bundled = bundled_model(corpus.vehicle_class)
    samples = [trip.samples for trip in corpus.trips]
    electric = corpus.vehicle_class == "electric"
    style, notes = train_style(
        samples, paper=paper, styles=styles, seed=seed, electric=electric, like=bundled.style
    )
    origin = f"Styles: {count_of(len(samples), 'trip')}, {sum(map(len, samples)) / 3600:.2f} h. Behaviour: "
    behaviour = bundled.behaviour
    trace: list[tuple[int, float]] = []
    if corpus.labelled:
        scenes = [trip.scenes for trip, _ in corpus.labelled]
        labels = [entry for _, entry in corpus.labelled]
        with progress_bar("Sampling", 1) as progress:
            behaviour, trace = train_behaviour(
                scenes,
                [entry.labels for entry in labels],
                order=corpus.order,
                paper=paper,
                heavy=corpus.vehicle_class == "heavy",
                seed=seed,
                progress=lambda done, total: progress(0, done / total),
            )
        origin += f"{len(scenes)} labelled trips"
        origin += ", simulated" * any(entry.simulated for entry in labels)
        origin += ", with rule-made labels" * any(entry.rule_made for entry in labels)
    else:
        origin += f"that of the bundled model for the class {corpus.vehicle_class}"
    fuel = train_fuel(corpus.trips, corpus.vehicle_class)
    model = Model(style, behaviour, corpus.vehicle_class, f"{origin}.", corpus.gear_seconds, fuel)
    return Trained(model, [*corpus.notes, *notes], trace)
