"""What `drivestyle run` does with each piece of a trip, wherever it comes from."""

import json
import logging
import os
import sys
from collections.abc import Callable, Iterable
from pathlib import Path

from ..output.terminal import harmless
from ..output.wording import clock
from ..replay.session import Piece, Session
from .follower import Follower
from .logbook import Logbook
from .memory import Memory

log = logging.getLogger(__name__)


def write_out(data: bytes) -> None:
    """Past Python's buffer, whose lock a stalled pipe would hold while the process tries to end."""
    while data:
        data = data[os.write(sys.stdout.fileno(), data) :]


class Unit(Follower):
    def __init__(
        self,
        session: Session,
        state: Path | None,
        write: Callable[[bytes], object],
        logbook: Logbook | None = None,
    ) -> None:
        """What is learnt is kept in the folder `state`. `write` is given the rows, as JSON lines."""
        super().__init__(session)
        self.memory = Memory(session, state) if state else None
        self._write, self._logbook = write, logbook
        if logbook and self.memory:
            logbook.add_earlier_trips(self.memory, session)

    def take(self, pieces: Iterable[Piece]) -> None:
        for piece in pieces:
            if self.memory:
                self.memory.take(piece)
            if rows := self.follow(piece):
                self._write("".join(f"{json.dumps(row)}\n" for row in rows).encode())
            if self._logbook:
                self._logbook.take(piece, rows)
            if trip := piece.summary:
                length, verdict = clock(trip["duration_s"]), harmless(trip["behaviour"] or "not scored")
                log.info(
                    "Trip %d is over: %.2f km in %s, %s.", piece.trip, trip["distance_km"], length, verdict
                )
