"""Replay whole files, one or many at once."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import TypeVar

from ..errors import UserError
from ..history.identity import Fingerprinter, Identity, Names
from ..model.file import Model, bundled_model
from ..vehicles.vehicle import Vehicle
from .phantoms import fold_into, is_only_a_stuck_speed
from .rows import Rows, joined
from .session import Summary
from .source import Source

Result = TypeVar("Result")


@dataclass(frozen=True)
class Trip:
    summary: Summary
    rows: Rows  # empty unless they were asked for
    identity: Identity | None = None  # only for a history


@dataclass(frozen=True)
class Settings:
    vehicle: Vehicle | None = None  # None: the built-in vehicle that fits
    model: Model | None = None  # None: the bundled model of the vehicle's class
    as_board: bool = False
    channels: Sequence[str] = ()
    keeps_rows: bool = True
    names: Names = field(default_factory=Names)
    identifies: bool = False  # each trip, for a history
    explains: bool = True  # finding the reasons takes a quarter of the time


@dataclass
class Replayed:
    vehicle_name: str
    vehicle_class: str
    trips: list[Trip] = field(default_factory=list)


def replay_file(
    path: Path,
    settings: Settings,
    *,
    name: str | None = None,
    on_rows: Callable[[Rows], None] | None = None,
    progress: Callable[[float], None] = lambda _: None,
) -> Replayed:
    source = Source(path, settings.vehicle, name)
    model = settings.model or bundled_model(source.vehicle.profile.vehicle_class)
    session = source.session(
        model, fixed=settings.as_board, channels=settings.channels, explains=settings.explains
    )
    replayed, parts = Replayed(source.vehicle.name, source.vehicle.profile.vehicle_class), []
    fingerprinter = Fingerprinter() if settings.identifies else None
    for piece in source.play(session, progress):
        if fingerprinter:
            fingerprinter.add(piece.rows)
        if on_rows:
            on_rows(piece.rows)
        if settings.keeps_rows:
            parts.append(piece.rows)
        if piece.summary:
            identity = fingerprinter.end_trip(piece.summary) if fingerprinter else None
            summary = settings.names.given_to(piece.summary)
            if replayed.trips and is_only_a_stuck_speed(summary):
                fold_into(replayed.trips[-1].summary, summary, source.notes)
            else:
                replayed.trips.append(Trip(summary, joined(parts) if parts else {}, identity))
            parts = []
    return replayed


def for_each(work: Callable[[int], Result], paths: Sequence[Path]) -> list[Result | UserError]:
    """`work` for each file's index, spread over the cores. A bad file gives its error, and stops no other."""
    jobs = [partial(attempt, partial(work, index), path) for index, path in enumerate(paths)]
    if len(jobs) == 1:
        return [jobs[0]()]
    from joblib import Parallel, delayed

    # Compiled kernels release the interpreter lock, so threads serve, and start faster than processes.
    return list(Parallel(n_jobs=-1, prefer="threads")(delayed(job)() for job in jobs))


def attempt(work: Callable[[], Result], path: Path) -> Result | UserError:
    """The result of work on a file, or else what is wrong with that file."""
    try:
        return work()
    except UserError as error:
        return error
    except OSError as error:
        if error.filename is None or os.fspath(error.filename) != str(path):
            raise
        return UserError(f"{path}: {error.strerror}. Check the name.")
