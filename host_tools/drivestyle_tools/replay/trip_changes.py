"""Carry a session from one trip of a table to the next, which may be another vehicle's."""

from collections.abc import Iterable, Iterator
from typing import Any

from numpy.typing import NDArray

from ..logs.batches import TripKey
from .session import Piece, Session

VEHICLES_REMEMBERED = 1000


class TripChanges:
    """Ends the trip when the key changes. Each vehicle learns on its own, starting from the model."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self.facts: dict[str, Any] = {}  # this and the next are added to every summary
        self.notes: list[str] = []
        self._key: TripKey | None = None
        self._untaught: list[NDArray[Any]] = []
        self._learnt: dict[str | None, list[NDArray[Any]]] = {}

    def change_to(self, key: TripKey) -> Iterator[Piece]:
        """The end of the trip so far, if this key begins another."""
        if key == self._key:
            return
        yield from self.named(self._session.finish())
        self._session.intake.allow_new_clock()
        if self._key is None:
            self._untaught = self._snapshot()
        elif key.vehicle_id != self._key.vehicle_id:
            self._learnt[self._key.vehicle_id] = self._snapshot()
            kept = self._learnt.pop(key.vehicle_id, self._untaught)
            for buffer, values in zip(self._buffers(), kept, strict=True):
                buffer[:] = values
            if len(self._learnt) > VEHICLES_REMEMBERED:
                del self._learnt[next(iter(self._learnt))]
        self._key = key

    def named(self, pieces: Iterable[Piece]) -> Iterator[Piece]:
        """The same pieces, with the vehicle, the driver and what holds for every trip in each summary."""
        for piece in pieces:
            if piece.summary:
                key = self._key or TripKey()
                piece.summary.update(vehicle_id=key.vehicle_id, driver=key.driver, **self.facts)
                piece.summary["notes"] += self.notes
            yield piece

    def _buffers(self) -> list[NDArray[Any]]:
        buffers = self._session.buffers
        return [each for each in buffers if each is not buffers.table and each is not buffers.lexicon]

    def _snapshot(self) -> list[NDArray[Any]]:
        return [buffer.copy() for buffer in self._buffers()]
