"""Keeps a history up to date while the vehicle drives, so that key-off loses next to nothing."""

import os
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from ..display.status import STANDING_KPH
from ..errors import UserError
from ..history.file import add_trips
from ..history.identity import LIVE, SIGNALS, Fingerprinter, Identity, Names, identity_of_totals
from ..replay.rows import Row
from ..replay.session import Piece, Session
from .memory import Memory

SAVE_AT_STOP_AFTER_S, SAVE_ANYWAY_AFTER_S = 10, 60
EARLIEST_START = "2000"  # an earlier one comes from a clock that was never set

Job = Callable[[], object]


class Logbook:
    def __init__(self, path: Path, names: Names, submit: Callable[[Job], object], *, live: bool) -> None:
        """`submit` runs the writing. A `live` trip is saved as it goes; a played log's only at its end."""
        self._path, self._names, self._submit, self._live = path, names, submit, live
        self._fingerprinter = Fingerprinter()
        self._begin_trip()

    def take(self, piece: Piece, rows: Sequence[Row]) -> None:
        """`rows` are those that this piece made final."""
        if rows:
            self._fingerprinter.add({name: [row.get(name) for row in rows] for name in SIGNALS})
        due = False
        for row in rows:
            moving = (row["speed_kph"] or 0) >= STANDING_KPH
            self._moved_unsaved |= moving
            self._unsaved_s += 1
            stopped = self._moved_unsaved and not moving
            due |= self._unsaved_s >= (SAVE_AT_STOP_AFTER_S if stopped else SAVE_ANYWAY_AFTER_S)
        if piece.summary:
            self._save(piece.summary, self._fingerprinter.end_trip(piece.summary))
            self._begin_trip()
        elif due and self._live:
            summary = piece.session.heading(piece.trip) | piece.session.totals()
            self._save(summary, self._fingerprinter.so_far(summary))

    def add_earlier_trips(self, memory: Memory, session: Session) -> None:
        """Add, once, the trips that release 0.1.0 saved. Today's driver may not have made them."""
        names = self._names._replace(driver=None)
        origin = {"source": session.source, "vehicle": session.vehicle.name}
        trips = [(names.given_to(origin | trip), identity_of_totals(trip)) for trip in memory.earlier_trips]

        def add() -> None:
            self._write(trips)
            memory.note_trips_added()

        if trips:
            self._submit(add)

    def _begin_trip(self) -> None:
        self._unsaved_s, self._moved_unsaved = 0, False
        self._live_opening = LIVE + os.urandom(12).hex()

    def _save(self, summary: Mapping[str, Any], identity: Identity) -> None:
        self._unsaved_s, self._moved_unsaved = 0, False
        if self._live:
            if not summary["distance_km"] and not summary["idle_s"]:  # a door has woken the bus
                return
            if (summary["started"] or "") < EARLIEST_START:
                summary = {**summary, "started": None}
            identity = identity._replace(opening=self._live_opening)
        self._submit(partial(self._write, [(self._names.given_to(summary), identity)]))

    def _write(self, trips: Sequence[tuple[Mapping[str, Any], Identity]]) -> None:
        try:
            add_trips(self._path, trips)
        except UserError as error:  # as the error that writers in the background expect
            raise OSError(None, str(error).removesuffix(".")) from error
