"""drivestyle from Python: replay a file into numpy arrays, or feed frames or samples one at a time."""

from collections.abc import Iterable, Sequence
from itertools import product
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, TypeVar

import numpy as np

from drivestyle.sensing.decoder import find_frame
from drivestyle.sensing.frames import EXTENDED

from .errors import UserError
from .live.follower import Row
from .live.packing import Frame, fields_of, packed
from .live.playback import ROW_US
from .logs.batches import Readings
from .model.file import chosen_model, load_model
from .replay.intake_kernel import DISORDER_US
from .replay.jobs import Settings, Trip, replay_file
from .replay.rows import each_row
from .replay.session import Piece, Session, Summary
from .vehicles.columns import Columns, words_of
from .vehicles.vehicle import load_vehicle

if TYPE_CHECKING:
    import can

__all__ = ["FrameEstimator", "SampleEstimator", "Trip", "UserError", "replay"]

Input = TypeVar("Input")
MOST_WAITING = 20_000
LONGEST_PAYLOAD = 64
LARGEST_11_BIT_ID = 0x7FF
LATEST_TIME_US = 1 << 61
SIDED = "turn_signal"  # takes only words, since a number could mean either side


def replay(
    path: str | Path,
    vehicle: str | Path | None = None,
    model: str | Path | None = None,
    *,
    channels: Sequence[str] = (),
    as_board: bool = False,
) -> list[Trip]:
    """The trips of a CAN log or a table, each with its `summary` and its `rows` as numpy columns."""
    settings = Settings(
        load_vehicle(vehicle) if vehicle else None, load_model(model) if model else None, as_board, channels
    )
    return replay_file(Path(path), settings).trips


def _microseconds(time_s: float) -> int:
    if not -LATEST_TIME_US < time_s * 1e6 < LATEST_TIME_US:
        raise UserError(f"time_s is {time_s}. Give a time in seconds.")
    return round(time_s * 1e6)


class _Estimator(Generic[Input]):
    """Input waits in a list until a row is due, so most calls cost no more than appending to it."""

    def __init__(self, session: Session) -> None:
        self.trips: list[Summary] = []
        self._session = session
        self._waiting: list[Input] = []
        self._from_us, self._due_us = 0, -1  # no row is due at a time between these

    def advance(self, time_s: float) -> list[Row]:
        """Let time pass without input, so that stale signals become unknown and a silent trip ends."""
        time_us = _microseconds(time_s)
        return self._flush() + self._rows(self._session.advance(time_us))

    def finish(self) -> list[Row]:
        """End the trip, and add its summary to `trips`. Later input starts another, with what was learnt."""
        return self._flush() + self._rows(self._session.finish())

    def _pieces(self, waiting: list[Input]) -> Iterable[Piece]:
        raise NotImplementedError

    def _flush(self) -> list[Row]:
        waiting, self._waiting = self._waiting, []
        rows = self._rows(self._pieces(waiting)) if waiting else []
        intake = self._session.intake
        if (offset_us := intake.steady(0)) is not None:
            self._from_us = intake.latest_us - offset_us - DISORDER_US
            self._due_us = intake.latest_us + -intake.latest_us % ROW_US - offset_us
        return rows

    def _rows(self, pieces: Iterable[Piece]) -> list[Row]:
        rows: list[Row] = []
        for piece in pieces:
            if len(piece.stretch.rows):
                rows += each_row(piece.rows)
            if piece.summary:
                self.trips.append(piece.summary)
        return rows


class FrameEstimator(_Estimator[Frame]):
    """Takes CAN frames in order of time. Each call returns the rows that it completed, usually none."""

    def __init__(
        self,
        vehicle: str | Path,
        model: str | Path | None = None,
        *,
        channels: Sequence[str | int] = (),
        as_board: bool = False,
    ) -> None:
        """`channels` names the channel of each bus in turn. Without it, their frames give them away."""
        loaded = load_vehicle(vehicle)
        if not loaded.buses:
            raise UserError(f"{loaded.name} describes a table, not CAN frames. Use SampleEstimator.")
        names = list(map(str, channels))
        chosen = chosen_model(model, loaded.profile.vehicle_class)
        super().__init__(Session(loaded, chosen, fixed=as_board, source="frames", channels=names))
        self._channels: dict[Any, int] = {}
        self._recognises = not channels
        self._used: dict[int, bool] = {}  # by identifier, of either length
        self._passed_over = 0

    def feed(
        self, time_s: float, can_id: int, data: bytes, channel: str | int = 0, *, extended: bool = False
    ) -> list[Row]:
        """An identifier above 7FF has 29 bits; `extended` says so of a smaller one."""
        if not 0 <= can_id < EXTENDED:
            raise UserError(f"{can_id:X} is no CAN identifier. Give 0 to {EXTENDED - 1:X}, without flags.")
        if extended or can_id > LARGEST_11_BIT_ID:
            can_id |= EXTENDED
        data = bytes(data)
        return self._add(time_s, channel, can_id, len(data), data)

    def feed_message(self, message: "can.Message") -> list[Row]:
        if self._used.get(message.arbitration_id, True) or message.is_error_frame:
            can_id, length, data = fields_of(message)
            return self._add(message.timestamp, message.channel, can_id, length, data)
        self._passed_over += 1  # as most of a bus's frames are
        return []

    def _add(self, time_s: float, channel: Any, can_id: int, length: int, data: bytes) -> list[Row]:
        if length > LONGEST_PAYLOAD:
            raise UserError(f"A CAN frame holds at most {LONGEST_PAYLOAD} bytes, and this has {length}.")
        time_us, channels = _microseconds(time_s), self._channels
        self._waiting.append((time_us, channels.setdefault(channel, len(channels)), can_id, length, data))
        if (used := self._used.get(can_id % EXTENDED)) is None:
            used = self._look_up(can_id % EXTENDED)
        if len(self._waiting) < MOST_WAITING and (self._from_us <= time_us <= self._due_us or not used):
            return []
        if self._recognises:  # from the frames of a whole second, not from the first one
            self._recognises, self._from_us, self._due_us = False, time_us - DISORDER_US, time_us + ROW_US
            return []
        return self._flush()

    def _look_up(self, number: int) -> bool:
        if len(self._used) >= MOST_WAITING:
            self._used.clear()
        vehicle = self._session.vehicle
        places = product(range(len(vehicle.buses)), (number, number | EXTENDED))
        self._used[number] = used = any(find_frame(vehicle.table.data, *place) for place in places)
        return used

    def _flush(self) -> list[Row]:
        self._session.intake.pass_over(self._passed_over)
        self._passed_over = 0
        return super()._flush()

    def _pieces(self, waiting: list[Frame]) -> Iterable[Piece]:
        return self._session.frames(packed(waiting), list(map(str, self._channels)))


class SampleEstimator(_Estimator[tuple[int, dict[str, float]]]):
    """Takes decoded signals at any rate. Each call returns the rows that it completed."""

    def __init__(
        self, vehicle: str | Path = "table", model: str | Path | None = None, *, as_board: bool = False
    ) -> None:
        """`vehicle` gives only its class and its number of gears."""
        loaded = load_vehicle(vehicle).for_signal_tables()
        chosen = chosen_model(model, loaded.profile.vehicle_class)
        super().__init__(Session(loaded, chosen, fixed=as_board, source="samples"))
        self._bindings = {binding.signal: binding for binding in loaded.profile.bindings}
        self._given: set[str] = set()
        self._add_columns(["speed_kph"])

    def feed(self, time_s: float, **signals: float | str | None) -> list[Row]:
        """The names are the signal table's columns. None and NaN are no reading."""
        time_us = _microseconds(time_s)
        if not self._given.issuperset(signals):
            self._add_columns(signals)
        numbers = {
            name: self._worded(name, str(value)) if isinstance(value, str) or name == SIDED else float(value)
            for name, value in signals.items()
            if value is not None
        }
        self._waiting.append((time_us, numbers))
        if self._from_us <= time_us <= self._due_us and len(self._waiting) < MOST_WAITING:
            return []
        return self._flush()

    def _add_columns(self, names: Iterable[str]) -> None:
        if unknown := set(names) - self._bindings.keys():
            raise UserError(f"There is no signal {min(unknown)}. Choose from {', '.join(self._bindings)}.")
        self._given.update(names)
        self._columns = Columns([each for name, each in self._bindings.items() if name in self._given])

    def _worded(self, name: str, text: str) -> float:
        words = words_of(self._bindings[name])
        if text not in ("", "nan") and text.casefold() not in words:
            wanted = f"one of {', '.join(words)}" if words else "a number"
            raise UserError(f"{name} is {text!r}. Give {wanted}.")
        return words.get(text.casefold(), np.nan)

    def _pieces(self, waiting: list[tuple[int, dict[str, float]]]) -> Iterable[Piece]:
        values = {
            binding.name: np.array([numbers.get(binding.signal, np.nan) for _, numbers in waiting])
            for binding in self._columns.bindings
        }
        times_us = np.array([time_us for time_us, _ in waiting], np.int64)
        return self._session.readings(Readings(times_us, values), self._columns)
