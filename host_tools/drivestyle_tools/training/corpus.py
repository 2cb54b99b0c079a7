"""Logs and their labels, as training and evaluation take them."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from drivestyle.sensing.gears import MAX_SECONDS

from ..errors import UserError
from ..output.terminal import progress_bar
from ..replay.jobs import for_each
from ..replay.recording import Recording, record
from ..vehicles.vehicle import Vehicle
from .labels import TripLabels, order_of, trip_name


@dataclass
class Corpus:
    trips: list[Recording]
    vehicle_class: str
    gear_seconds: tuple[int, ...]  # empty where the vehicle reports its gear
    labelled: list[tuple[Recording, TripLabels]] = field(default_factory=list)
    order: tuple[str, ...] = ()  # the label names, calmest first, if they have an order
    notes: list[str] = field(default_factory=list)

    def label(self, labels: Mapping[str, TripLabels], origin: Path, order: str | None = None) -> None:
        """A row of the labels holds for every trip in the log that it names. `order` is as it was typed."""
        sources = list(dict.fromkeys(trip.source for trip in self.trips))
        rows = {source: _row_for(source, labels, sources) for source in sources}
        self.labelled = [(trip, labels[row]) for trip in self.trips if (row := rows[trip.source])]
        if not self.labelled:
            raise UserError(
                f"{origin} labels none of these logs: it names {_some(list(labels))}, and the logs are "
                f"{_some(sources)}. Its trip column takes a log's file name."
            )
        self.order = order_of({name for entry in labels.values() for name in entry.labels}, order)
        if unlabelled := [source for source, row in rows.items() if not row]:
            self.notes.append(f"Not in {origin}, and so used for the styles only: {_some(unlabelled)}.")
        if absent := [row for row in labels if row not in rows.values()]:
            self.notes.append(f"In {origin}, but not among the logs: {_some(absent)}.")


def _some(names: Sequence[str]) -> str:
    return ", ".join(names[:3]) + (f" and {len(names) - 3} more" if len(names) > 3 else "")


def _spellings(source: str) -> list[str]:
    name = trip_name(source).casefold()
    return [name, name.removesuffix(".gz"), name.removesuffix(".gz").rpartition(".")[0]]


def _row_for(source: str, labels: Mapping[str, TripLabels], sources: Sequence[str]) -> str | None:
    """People type a name in another case, or without its endings. That will do where it fits one log."""
    if trip_name(source) in labels:
        return trip_name(source)
    rows = [row for row in labels if row.casefold() in _spellings(source)]
    if len(rows) == 1 and sum(rows[0].casefold() in _spellings(other) for other in sources) == 1:
        return rows[0]
    return None


def _record_all(
    logs: Sequence[Path], vehicle: Vehicle | None, gear_seconds: Sequence[int], channels: Sequence[str]
) -> list[list[Recording]]:
    with progress_bar("Reading", len(logs)) as progress:

        def work(index: int) -> list[Recording]:
            trips = record(logs[index], vehicle, gear_seconds, channels)
            progress(index, 1)
            return trips

        results = for_each(work, logs)
    if errors := [str(result) for result in results if isinstance(result, UserError)]:
        raise UserError("\n".join(errors))
    return [result for result in results if not isinstance(result, UserError)]


def load_corpus(logs: Sequence[Path], vehicle: Vehicle | None, channels: Sequence[str] = ()) -> Corpus:
    """In the order of the logs' names, so that the order in which they are given does not matter."""
    logs = sorted({log.resolve(): log for log in logs}.values(), key=lambda log: log.name)
    if twice := [name for name, count in Counter(map(trip_name, logs)).items() if count > 1]:
        raise UserError(f"Two logs are called {twice[0]}, and a trip is known by its log's name. Rename one.")
    by_log = _record_all(logs, vehicle, (), channels)
    classes = {trips[0].vehicle.profile.vehicle_class: trips[0].source for trips in by_log}
    if len(classes) > 1:
        kinds = " and ".join(f"{source} is of the class {kind}" for kind, source in classes.items())
        raise UserError(f"A model is for one class of vehicle, but {kinds}. Give logs of one class.")
    seconds = np.sum([trips[-1].gear_seconds for trips in by_log], axis=0)
    gear_seconds = tuple((seconds // (seconds.max() // MAX_SECONDS + 1)).tolist()) if seconds.any() else ()
    if gear_seconds:  # read again, with the gears known from the first second, as they will be with the model
        del by_log
        by_log = _record_all(logs, vehicle, gear_seconds, channels)
    return Corpus([trip for trips in by_log for trip in trips], next(iter(classes)), gear_seconds)
