"""Decoded samples that come one at a time, as from a live program.

A session works on batches, and each batch has a fixed cost of many times that of a second's driving. So while
samples follow one another within a trip, they go straight to the kernels. What those record is handed to the
session only now and then, as one stretch.
"""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np

from drivestyle.sensing.layout import BUS_HEARD, ELAPSED_TICKS, MAX_TRIP_TICKS
from drivestyle.sensing.sampled import UNKNOWN

from ..errors import UserError
from ..logs.batches import Readings
from ..vehicles.columns import Columns, words_of
from .drive_kernel import CAPACITY_TICKS, TICK_US
from .rows import Row
from .session import Piece, Session

MOST_SAMPLES = 4096  # that wait for their second to end
MOST_STEP_US = 60_000_000  # a longer silence may be the end of a trip, which only the session can handle
GATHERED_TICKS = CAPACITY_TICKS - 2 * MOST_STEP_US // TICK_US
MOST_REMEMBERED = 256
SIDED = "turn_signal"  # takes only words, since a number could mean either side


class SampleFeed:
    def __init__(self, session: Session) -> None:
        self._session = session
        bindings = session.vehicle.profile.bindings
        self._columns = Columns(list(bindings))
        # For each name: its column, its scale or else 0, its range, and the meanings found for other values.
        self._signals: dict[str, tuple[int, float, int, int, dict[Any, int]]] = {}
        for column, each in enumerate(bindings):
            scale = each.scale(None) if each.quantity.units else 0
            self._signals[each.signal] = (column, scale, each.quantity.lowest, each.quantity.highest, {})
        self.count = 0
        self._times_us = np.zeros(MOST_SAMPLES, np.int64)
        self._samples = np.zeros((MOST_SAMPLES, len(bindings)), np.int32)
        self._time_cells, self._cells = self._times_us.data, self._samples.reshape(-1).data
        self._blank = np.full(len(bindings), UNKNOWN, np.int32).data
        steady_us = np.zeros(MOST_SAMPLES, np.int64)
        self._take_in = session.intake.bound(self._times_us, steady_us)
        self._drive = session.engine.bound(
            steady_us, self._columns.kinds, self._columns.targets, self._samples
        )
        self._in_trip = False
        self._last_us = 0

    def add(self, time_us: int, signals: Mapping[str, Any]) -> None:
        """Let a sample wait. Call `take` before there are MOST_SAMPLES."""
        cells, blank = self._cells, self._blank
        first = self.count * len(blank)
        cells[first : first + len(blank)] = blank
        for name, value in signals.items():
            try:
                column, scale, lowest, highest, meanings = self._signals[name]
            except KeyError:
                raise UserError(
                    f"There is no signal {name}. Choose from {', '.join(self._signals)}."
                ) from None
            if scale and isinstance(value, float | int) and lowest <= (scaled := value * scale) <= highest:
                cells[first + column] = round(scaled)
            elif value is not None and value == value:
                meaning = meanings.get(value)
                cells[first + column] = self._meaning(name, value) if meaning is None else meaning
        self._time_cells[self.count] = time_us
        self.count += 1

    def _meaning(self, name: str, value: Any) -> int:
        """What a table's cell would mean: for states, words, numpy's numbers and those out of range."""
        column, scale, lowest, highest, meanings = self._signals[name]
        binding = self._columns.bindings[column]
        if isinstance(value, str) or name == SIDED:
            words, text = words_of(binding), str(value)
            if text not in ("", "nan") and text.casefold() not in words:
                wanted = f"one of {', '.join(words)}" if words else "a number"
                raise UserError(f"{name} is {text!r}. Give {wanted}.")
            number = words.get(text.casefold(), np.nan)
        elif scale and lowest <= (number := float(value)) * scale <= highest:
            return round(number * scale)
        else:
            number = float(value)
        cell = Readings(np.zeros(1, np.int64), {binding.name: np.array([number])})
        meaning = int(Columns([binding]).convert(cell)[0, 0])
        if len(meanings) < MOST_REMEMBERED:
            meanings[value] = meaning
        return meaning

    def take(self, rows_of: Callable[[Iterator[Piece]], list[Row]]) -> list[Row]:
        """Run the samples that wait, and give the rows that they complete. `rows_of` reads pieces."""
        count, self.count = self.count, 0
        session, last_us = self._session, self._time_cells[count - 1]
        follows_on = self._in_trip and 0 <= last_us - self._last_us <= MOST_STEP_US
        self._last_us = last_us
        if not follows_on:
            self.hand_over()
            values = np.ascontiguousarray(self._samples[:count].T)
            rows = rows_of(session.converted(self._times_us[:count].copy(), values, self._columns))
            self._note_trip()
            return rows
        if count > 1:  # the kernel takes them column by column
            self._cells[: count * len(self._blank)] = self._samples[:count].T.ravel().data
        self._take_in(count)
        first_second, raw_rows, ticks = self._drive(count)
        rows = session.row_names.dictionaries(raw_rows, first_second, session.trips + 1)
        if ticks > GATHERED_TICKS:
            self.hand_over()
            self._note_trip()
        return rows

    def hand_over(self) -> None:
        """Let the session catch up. Call this before any other use of it."""
        self._session.catch_up()
        self._in_trip = False

    def _note_trip(self) -> None:
        state = self._session.buffers.state
        self._in_trip = bool(state[BUS_HEARD]) and state[ELAPSED_TICKS] < MAX_TRIP_TICKS - CAPACITY_TICKS
