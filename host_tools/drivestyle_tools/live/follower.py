"""Follows a session piece by piece, and keeps the display's status up to date."""

from typing import Any

from drivestyle.sensing.layout import TICKS_PER_SECOND

from ..display.status import Status
from ..replay.rows import each_row
from ..replay.session import Piece, Session

Row = dict[str, Any]


class Follower:
    def __init__(self, session: Session) -> None:
        assert session.model
        self.status = Status(session.model.behaviour.labels)
        self.session = session
        self._heard_us = 0
        self._held: list[Row] = []

    def note_input(self) -> None:
        """Call after the session has been fed. Only what the vehicle's profile uses keeps the display lit."""
        if self.session.intake.latest_us != self._heard_us:
            self._heard_us = self.session.intake.latest_us
            self.status.heard()

    def follow(self, piece: Piece) -> list[Row]:
        """The rows that are now final.

        Those of a silence wait until the vehicle is heard again: the silence may be the trip's end.
        """
        self.note_input()
        if len(piece.stretch.rows):
            self._held += each_row(piece.rows)
            row = self._held[-1]
            if (
                row["speed_kph"] is None
                and (row["time_s"] - 1) * TICKS_PER_SECOND >= piece.stretch.heard_tick
            ):
                self.status.blank()  # else "Unknown" would flash up before and after each silence
            else:
                self.status.show(row, self.session.totals())
        final = [row for row in self._held if row["time_s"] * TICKS_PER_SECOND <= piece.stretch.heard_tick]
        self._held = [] if piece.stretch.ends_trip else self._held[len(final) :]
        return final
