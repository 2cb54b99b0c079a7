"""Follows a session piece by piece, and keeps the display's status up to date."""

from drivestyle.sensing.layout import AGE_MS, HEARD, PERIOD_MS, RECORD_SIZE, SPEED, TICKS_PER_SECOND, VALUE
from drivestyle.sensing.record import stale_after_ms

from ..display.status import SpeedReading, Status
from ..replay.rows import Row
from ..replay.session import Piece, Session


class Follower:
    def __init__(self, session: Session) -> None:
        assert session.model
        behaviour = session.model.behaviour
        self.status = Status(behaviour.labels, behaviour.ranking.order if behaviour.ranking else ())
        self.session = session
        self._heard_us = 0
        self._held: list[Row] = []

    def note_input(self) -> None:
        """Call after the session has been fed. Only what the vehicle's profile uses keeps the display lit."""
        if self.session.intake.latest_us != self._heard_us:
            self._heard_us = self.session.intake.latest_us
            self.status.heard(int(stale_after_ms(self.session.buffers.state, SPEED)) / 1000)

    def follow(self, piece: Piece) -> list[Row]:
        """The rows that are now final.

        Those of a silence wait until the vehicle is heard again: the silence may be the trip's end.
        """
        self.note_input()
        if len(piece.stretch.rows):
            self._held += piece.dictionaries()
            self._show(self._held[-1], piece.stretch.heard_tick)
        if piece.summary:
            self.status.finish(piece.summary)
        final = [row for row in self._held if row["time_s"] * TICKS_PER_SECOND <= piece.stretch.heard_tick]
        self._held = [] if piece.stretch.ends_trip else self._held[len(final) :]
        return final

    def _show(self, row: Row, heard_tick: int) -> None:
        record = self.session.buffers.state[SPEED : SPEED + RECORD_SIZE].tolist()
        silent = (row["time_s"] - 1) * TICKS_PER_SECOND >= heard_tick
        # "Unknown" would flash up around each silence, and between a slow source's first two readings.
        if not record[PERIOD_MS] or (row["speed_kph"] is None and (silent or record[HEARD])):
            return
        age_s = 0 if record[HEARD] else record[AGE_MS] / 1000
        speed = SpeedReading(record[VALUE] / 100, age_s, record[PERIOD_MS] / 1000)
        self.status.show(row, self.session.totals(), speed)
