"""drivestyle from Python: replay a file into numpy arrays, or feed frames or samples as they come."""

from collections.abc import Iterable, Sequence
from itertools import product
from pathlib import Path
from typing import TYPE_CHECKING, Any

from drivestyle.sensing.decoder import find_frame
from drivestyle.sensing.frames import EXTENDED, LARGEST_11_BIT_ID, MAX_PAYLOAD

from .errors import UserError
from .live.packing import packed, record_frame
from .live.playback import ROW_US
from .model.file import chosen_model, load_model
from .replay.intake_kernel import DISORDER_US
from .replay.jobs import Settings, Trip, replay_file
from .replay.rows import Row
from .replay.sample_feed import MOST_SAMPLES, SampleFeed
from .replay.session import Piece, Session, Summary
from .vehicles.vehicle import load_vehicle

if TYPE_CHECKING:
    import can

__all__ = ["FrameEstimator", "SampleEstimator", "Trip", "UserError", "replay"]

MOST_FRAMES = 20_000  # that wait for their second to end
LATEST_TIME_S = (1 << 61) / 1e6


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
    if not -LATEST_TIME_S < time_s < LATEST_TIME_S:
        raise UserError(f"time_s is {time_s}. Give a time in seconds.")
    return round(time_s * 1e6)


class _Estimator:
    """Input waits until a row is due, so most calls cost no more than noting it down."""

    def __init__(self, session: Session) -> None:
        self.trips: list[Summary] = []
        self._session = session
        self._from_s, self._due_s = 0.0, -1.0  # no row is due at a time between these

    def advance(self, time_s: float) -> list[Row]:
        """Let time pass without input, so that stale signals become unknown and a silent trip ends."""
        time_us = _microseconds(time_s)
        return self._catch_up() + self._rows(self._session.advance(time_us))

    def finish(self) -> list[Row]:
        """End the trip, and add its summary to `trips`. Later input starts another, with what was learnt."""
        return self._catch_up() + self._rows(self._session.finish())

    def _catch_up(self) -> list[Row]:
        """Give the session all the input that waits."""
        raise NotImplementedError

    def _note_next_row(self) -> None:
        if position := self._session.intake.position():
            source_us, steady_us = position
            self._from_s, self._due_s = (
                (source_us - DISORDER_US) / 1e6,
                (source_us + -steady_us % ROW_US) / 1e6,
            )

    def _rows(self, pieces: Iterable[Piece]) -> list[Row]:
        rows: list[Row] = []
        for piece in pieces:
            rows += piece.dictionaries()
            if piece.summary:
                self.trips.append(piece.summary)
        return rows


class FrameEstimator(_Estimator):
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
        self._waiting: list[bytes] = []
        self._channels: dict[Any, int] = {}
        self._recognises = not channels
        # Identifiers, of either length, that the vehicle is known to use or not to use.
        self._used: set[int] = set()
        self._unused: set[int] = set()
        self._passed_over = 0

    def feed(
        self, time_s: float, can_id: int, data: bytes, channel: str | int = 0, *, extended: bool = False
    ) -> list[Row]:
        """An identifier above 7FF has 29 bits; `extended` says so of a smaller one."""
        if can_id in self._unused:  # as most of a bus's frames are
            self._passed_over += 1
            return []
        if not 0 <= can_id < EXTENDED:
            raise UserError(f"{can_id:X} is no CAN identifier. Give 0 to {EXTENDED - 1:X}, without flags.")
        return self._add(
            time_s, channel, can_id, extended or can_id > LARGEST_11_BIT_ID, False, False, bytes(data)
        )

    def feed_message(self, message: "can.Message") -> list[Row]:
        if message.arbitration_id in self._unused and not message.is_error_frame:
            self._passed_over += 1
            return []
        return self._add(
            message.timestamp,
            message.channel,
            message.arbitration_id,
            message.is_extended_id,
            message.is_remote_frame,
            message.is_error_frame,
            message.data,
        )

    def feed_messages(self, messages: "Iterable[can.Message]") -> list[Row]:
        """The same as `feed_message` for each in turn, without the cost of a call for each."""
        rows: list[Row] = []
        unused, used, channels, waiting = self._unused, self._used, self._channels, self._waiting
        for message in messages:
            can_id = message.arbitration_id
            if can_id in unused and not message.is_error_frame:
                self._passed_over += 1
                continue
            time_s, data, index = message.timestamp, message.data, channels.get(message.channel)
            usual = self._from_s <= time_s <= self._due_s and can_id in used and len(data) <= MAX_PAYLOAD
            if usual and index is not None and len(waiting) < MOST_FRAMES:
                extended, remote, error = (
                    message.is_extended_id,
                    message.is_remote_frame,
                    message.is_error_frame,
                )
                waiting.append(record_frame(time_s, index, can_id, extended, remote, error, len(data), data))
            else:
                rows += self.feed_message(message)
                waiting = self._waiting
        return rows

    def _add(
        self, time_s: float, channel: Any, can_id: int, extended: bool, remote: bool, error: bool, data: Any
    ) -> list[Row]:
        waiting, length = self._waiting, len(data)
        index = self._channels.get(channel)
        usual = self._from_s <= time_s <= self._due_s and can_id in self._used and length <= MAX_PAYLOAD
        if usual and index is not None and len(waiting) < MOST_FRAMES:
            waiting.append(record_frame(time_s, index, can_id, extended, remote, error, length, data))
            return []

        if length > MAX_PAYLOAD:
            raise UserError(f"A CAN frame holds at most {MAX_PAYLOAD} bytes, and this has {length}.")
        _microseconds(time_s)
        index = self._channels.setdefault(channel, len(self._channels))
        waiting.append(record_frame(time_s, index, can_id, extended, remote, error, length, data))
        used = can_id in self._used or self._look_up(can_id)
        if len(waiting) < MOST_FRAMES and (self._from_s <= time_s <= self._due_s or not used):
            return []
        if self._recognises:  # from the frames of a whole second, not from the first one
            self._recognises, self._from_s, self._due_s = (
                False,
                time_s - DISORDER_US / 1e6,
                time_s + ROW_US / 1e6,
            )
            return []
        return self._catch_up()

    def _look_up(self, can_id: int) -> bool:
        vehicle = self._session.vehicle
        places = product(range(len(vehicle.buses)), (can_id % EXTENDED, can_id % EXTENDED | EXTENDED))
        used = any(find_frame(vehicle.table.data, *place) for place in places)
        known = self._used if used else self._unused
        if len(known) >= MOST_FRAMES:
            known.clear()
        known.add(can_id)
        return used

    def _catch_up(self) -> list[Row]:
        self._session.intake.pass_over(self._passed_over)
        waiting, self._waiting, self._passed_over = self._waiting, [], 0
        rows = (
            self._rows(self._session.frames(packed(waiting), list(map(str, self._channels))))
            if waiting
            else []
        )
        self._note_next_row()
        return rows


class SampleEstimator(_Estimator):
    """Takes decoded signals at any rate. Each call returns the rows that it completed."""

    def __init__(
        self, vehicle: str | Path = "table", model: str | Path | None = None, *, as_board: bool = False
    ) -> None:
        """`vehicle` gives only its class and its number of gears."""
        loaded = load_vehicle(vehicle).for_signal_tables()
        chosen = chosen_model(model, loaded.profile.vehicle_class)
        super().__init__(Session(loaded, chosen, fixed=as_board, source="samples"))
        self._feed = SampleFeed(self._session)

    def feed(self, time_s: float, **signals: float | str | None) -> list[Row]:
        """The names are the signal table's columns. None and NaN are no reading."""
        feed = self._feed
        feed.add(_microseconds(time_s), signals)
        if self._from_s <= time_s <= self._due_s and feed.count < MOST_SAMPLES:
            return []
        rows = feed.take(self._rows)
        self._note_next_row()
        return rows

    def _catch_up(self) -> list[Row]:
        rows = self._feed.take(self._rows) if self._feed.count else []
        self._feed.hand_over()
        self._note_next_row()
        return rows
