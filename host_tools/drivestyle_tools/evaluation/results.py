"""Both evaluations of one corpus."""

from dataclasses import asdict, dataclass
from typing import Any

from ..output.terminal import progress_bar
from ..training.corpus import Corpus
from .behaviour import BehaviourResult, evaluate_behaviour
from .style import StyleResult, evaluate_style

SIMULATORS_VEHICLES = ("demo", "demo-heavy", "demo-electric")


@dataclass(frozen=True)
class Results:
    trips: int
    simulated_trips: int
    hours: float
    seed: int
    style: StyleResult
    behaviour: BehaviourResult | None
    notes: list[str]

    def to_json(self) -> dict[str, Any]:
        """A figure on rule-made labels is not called accuracy here either."""
        data = asdict(self)
        for score in data["behaviour"]["scores"].values() if self.behaviour else ():
            score[data["behaviour"]["measure"]] = score.pop("hit_share")
        return data


def evaluate(corpus: Corpus, folds: int, seed: int) -> Results:
    notes, behaviour = list(corpus.notes), None
    if corpus.labelled:
        with progress_bar("Cross-validating", 1) as progress:
            behaviour = evaluate_behaviour(
                corpus.labelled, corpus.order, folds, seed, notes, lambda done: progress(0, done)
            )
    marked = {trip.source for trip, entry in corpus.labelled if entry.simulated}
    return Results(
        trips=len(corpus.trips),
        simulated_trips=sum(
            trip.source in marked or trip.vehicle.name in SIMULATORS_VEHICLES for trip in corpus.trips
        ),
        hours=sum(len(trip.samples) for trip in corpus.trips) / 3600,
        seed=seed,
        style=evaluate_style(corpus, seed, notes),
        behaviour=behaviour,
        notes=notes,
    )
