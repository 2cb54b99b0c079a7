"""A recorded file, be it a CAN log or a table, with the vehicle that it is read by."""

import shlex
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

from ..errors import UserError
from ..logs.batches import Frames
from ..logs.folder import FolderLog
from ..logs.reader import Log, open_log
from ..model.file import Model
from ..vehicles.channels import gives_speed, heard
from ..vehicles.profile_file import built_in_names, load_profile
from ..vehicles.vehicle import Vehicle, load_vehicle
from .session import Piece, Session
from .time_units import impossible_frames
from .trip_changes import TripChanges

DETECTION_BATCHES = 4
FEW_INPUTS = 4  # so many may well belong to one instant
NO_LOGS = {
    ".dbc": "a DBC file, not a log. `drivestyle inspect LOG --dbc FILE` drafts a profile from it.",
    ".toml": "a profile, not a log. Give it as --vehicle.",
    ".model": "a model, not a log. Give it as --model.",
}


def _inspect(path: Path) -> str:
    return f"`drivestyle inspect {shlex.quote(str(path))}`"


def open_recording(path: Path) -> Log | None:
    """None means a table."""
    if path.is_dir():
        folder = FolderLog(path, open_log)
        return folder if folder.parts else None
    log = open_log(path)
    if not log and (what := NO_LOGS.get(path.suffix.lower())):
        raise UserError(f"{path} is {what}")
    if not log and not find_spec("pyarrow"):
        raise UserError(f"{path} is no CAN log, and tables need pyarrow, which has no 32-bit build.")
    return log


def fitting_vehicles(log: Log) -> list[Vehicle]:
    """The built-in vehicles whose marks are all on one channel, near the start of the log."""
    seen: dict[int, set[int]] = {}
    for frames in log.first_batches(DETECTION_BATCHES):
        for channel in range(len(log.channels)):
            seen.setdefault(channel, set()).update(frames.can_id[frames.channel == channel].tolist())
    fitting = []
    for profile in map(load_profile, built_in_names()):
        if profile.buses and profile.detect is not None:
            vehicle = load_vehicle(profile.name)
            for found in (heard(vehicle.frames, np.array(list(ids), np.int32)) for ids in seen.values()):
                if gives_speed(found) and {frame.name for frame in found} >= set(profile.detect):
                    fitting.append(vehicle)
                    break
    return fitting


def _detect(path: Path, log: Log) -> Vehicle:
    fitting = fitting_vehicles(log)
    if len(fitting) > 1:
        raise UserError(
            f"{path} fits {' and '.join(each.name for each in fitting)}. Choose one with --vehicle."
        )
    if not fitting:
        raise UserError(
            f"{path} fits no built-in vehicle. {_inspect(path)} tells what it holds and, given --dbc, "
            "drafts a profile for --vehicle."
        )
    return fitting[0]


class Source:
    def __init__(self, path: Path, vehicle: Vehicle | None, name: str | None = None) -> None:
        self.path, self.name = path, name or path.name or path.resolve().name
        self.notes: list[str] = []  # on the file as a whole, once it has been played
        self.log = open_recording(path)
        if self.log:
            self.vehicle = vehicle or _detect(path, self.log)
            if not self.vehicle.buses:
                raise UserError(
                    f"{path} is a CAN log, and {self.vehicle.name} is for tables. Give another --vehicle."
                )
        else:
            from .table_source import TableSource  # a log need not wait for the libraries that read tables

            self.table = TableSource(path, vehicle)
            self.vehicle = self.table.vehicle

    def session(
        self, model: Model | None, *, fixed: bool = False, channels: Sequence[str] = (), explains: bool = True
    ) -> Session:
        channels = channels if self.log else ()
        return Session(
            self.vehicle, model, fixed=fixed, source=self.name, channels=channels, explains=explains
        )

    def play(
        self,
        session: Session,
        progress: Callable[[float], None] = lambda _: None,
        pace: Callable[[Iterator[Any]], Iterator[Any]] = iter,
    ) -> Iterator[Piece]:
        """The whole file, as `pace` hands it on. The reader's problems and notes join the last trip's."""
        trips = TripChanges(session)
        if self.log:
            reader = self.log
            for frames in pace(self._checked_frames(reader)):
                session.dated = reader.dated
                yield from trips.named(session.frames(frames, reader.channels))
                progress(reader.progress())
            problems, notes = reader.problems, list(reader.notes)
            if absent := sorted(set(session.intake.wiring.channels.values()) - set(reader.channels)):
                present = ", ".join(reader.channels) or "none"
                notes.append(f"The log has no channel {', '.join(absent)}, only {present}.")
        else:
            table = self.table
            trips.facts, trips.notes = {"columns": table.taken}, table.caveats
            with closing(table.batches()) as batches:
                for readings in pace(batches):
                    yield from trips.change_to(readings.key)
                    session.dated = table.dated
                    yield from trips.named(session.readings(readings, table.columns))
                    progress(table.progress)
            problems, notes = dict(table.problems), table.notes
        self.notes = notes
        for piece in trips.named(session.finish()):
            if piece.summary:
                piece.summary["problems"] |= problems
                piece.summary["notes"] += notes
            yield piece
        if not session.trips:
            raise self._no_speed(session, notes)
        if not session.lasted and session.intake.mark().frames > FEW_INPUTS:
            raise self._no_time(session)

    def _checked_frames(self, log: Log) -> Iterator[Frames]:
        for index, frames in enumerate(log.batches()):
            if index == 0 and not log.dated and (cause := impossible_frames(frames)):
                raise UserError(
                    f"{self.path}: {cause}. Its times seem not to be in the unit of a {log.format} log. "
                    "Export it again, or convert them."
                )
            yield frames

    def _no_time(self, session: Session) -> UserError:
        if session.intake.mark().steps_back:
            return UserError(f"{self.path}: its times run backwards. Sort it with the oldest first.")
        if session.trips > 1:
            return UserError(
                f"{self.path}: its readings are over three minutes apart, so each is a trip of its own. "
                "Record more often or, if the times are not in seconds, give time_unit in a profile."
            )
        return UserError(f"{self.path}: all its readings have the same time. Export it with its timestamps.")

    def _no_speed(self, session: Session, notes: list[str]) -> UserError:
        causes = [
            f"{name.replace('_', ' ')}: {count:,}" for name, count in session.unused_problems.items() if count
        ]
        if any(bus.protocol == "obd2" for bus in self.vehicle.buses):
            causes.append("speed is PID 0D of service 01")
        found = f" ({'; '.join(causes)})" if causes else ""
        return UserError(
            " ".join([f"{self.path} gives no speed as {self.vehicle.name}{found}.", *notes])
            + f" {_inspect(self.path)} tells what it holds."
        )
