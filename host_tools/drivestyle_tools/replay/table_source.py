"""A table, or a folder of its parts, with the vehicle that it is read by."""

import shlex
from collections import Counter
from collections.abc import Generator
from contextlib import closing
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

from drivestyle.sensing.sampled import MAX_GEAR

from ..errors import UserError
from ..logs.batches import Readings
from ..logs.folder import Overlaps, Start, files_in, in_time_order, left_out_note
from ..tables.formats import open_grid
from ..tables.header import Header
from ..tables.reader import Table
from ..vehicles.column_names import candidates
from ..vehicles.columns import Columns, open_columns
from ..vehicles.profile import Binding, Profile
from ..vehicles.profile_file import built_in_names, load_profile, profile_from
from ..vehicles.recognition import find_columns, recognise
from ..vehicles.vehicle import Vehicle, load_vehicle
from .time_units import impossible_rows, mixes_vehicles

SIGNAL_TABLES = ("table-electric", "table")


@dataclass
class Part:
    """One file."""

    vehicle: Vehicle
    table: Table
    bindings: list[Binding]
    notes: list[str] = field(default_factory=list)
    unit_by_size: bool = False  # the times state no unit, and were taken for Unix times


@cache
def _built_in_tables() -> list[Profile]:
    """Those that are tried on a table, the signal table's first."""
    profiles = map(load_profile, dict.fromkeys([*SIGNAL_TABLES, *built_in_names()]))
    return [profile for profile in profiles if profile.table and profile.detect is not None]


def _fits(profile: Profile, header: Header) -> bool:
    assert profile.table
    needed = {each.name for each in profile.bindings} - profile.table.optional | set(profile.detect or ())
    spellings = [[each.signal for each in profile.bindings if each.name == name] for name in needed]
    return all(map(header.named, spellings)) and bool(
        profile.table.rate_hz or header.named(profile.table.time)
    )


def open_part(path: Path, vehicle: Vehicle | None) -> Part:
    """Without a profile for tables, a built-in one is taken if it fits, and else the columns are recognised.

    So are those of a signal table with more to offer than its profile takes, such as fuel beside power.
    A profile for a bus lends a table its class, its gears and its fuel.
    """
    if vehicle and not vehicle.buses:
        return Part(vehicle, *open_columns(path, vehicle.profile))
    grid = open_grid(path)
    header = find_columns(grid)
    if vehicle and _fits((own := vehicle.for_signal_tables()).profile, header):
        return Part(own, *open_columns(grid, own.profile, header))
    if profile := next((each for each in _built_in_tables() if not vehicle and _fits(each, header)), None):
        used = {*(each.name for each in profile.bindings if header.named([each.signal])), "time", "odometer"}
        offered = [each.quantity for each in candidates(header) if each.has_unit]
        if profile.name not in SIGNAL_TABLES or (used.issuperset(offered) and offered.count("speed") == 1):
            return Part(load_vehicle(profile.name), *open_columns(grid, profile, header))
    found = recognise(grid, header)
    if found.doubts:
        doubt = found.doubts.get("speed") or found.doubts["time"]
        raise UserError(
            f"{path}: {doubt}. `drivestyle inspect {shlex.quote(str(path))} --out my.toml` drafts "
            "the profile for that line, to give as --vehicle."
        )
    keys: dict[str, Any] = {"table": found.table, "signals": found.signals, "gears": MAX_GEAR}
    if lender := vehicle and vehicle.profile:
        keys |= {"class": lender.vehicle_class, "gears": lender.gears, "fuel_type": lender.fuel_type}
    profile = profile_from(f"{found.app}-style table" if found.app else "table with recognised columns", keys)
    stated = any(each.has_unit for each in candidates(header) if each.column.title == found.table["time"])
    return Part(Vehicle(profile), *open_columns(grid, profile, header), found.notes, not stated)


class TableSource:
    def __init__(self, path: Path, vehicle: Vehicle | None) -> None:
        self._given, self._left_out = vehicle, list[str]()
        self._paths = self._parts_of(path) if path.is_dir() else [path]
        self._first = open_part(self._paths[0], vehicle)
        self.vehicle = self._first.vehicle
        # These are kept up to date while batches are read.
        self.dated, self.progress = False, 0.0
        self.columns = Columns(self._first.bindings)
        self.problems: Counter[str] = Counter()
        self.notes: list[str] = []

    @property
    def taken(self) -> dict[str, str]:
        """The column that gives the time and each quantity."""
        table = self._first.table
        return ({"time": table.clocks[0].title} if table.clocks else {}) | table.found

    @property
    def caveats(self) -> list[str]:
        """Notes on the choice of columns, which hold for every trip."""
        return self._first.notes

    def _parts_of(self, folder: Path) -> list[Path]:
        starts, errors, classes = {}, {}, set()
        for path in files_in(folder):
            try:
                part = open_part(path, self._given)
                with closing(part.table.batches()) as batches:
                    starts[path] = Start.of(next(batches).time_us, part.table.dated)
                classes.add(part.vehicle.electric)
            except UserError as error:
                errors[path] = error
        if not starts:
            raise next(iter(errors.values()), UserError(f"{folder} is a folder with no recording in it."))
        if len(classes) > 1:
            raise UserError(
                f"{folder} is not one recording: only some of its tables are electric. Name its files."
            )
        alike = [str(error) for path, error in errors.items() if path.suffix == next(iter(starts)).suffix]
        self._left_out = left_out_note(folder, list(errors)) + alike[:3]
        return in_time_order(starts)

    def batches(self) -> Generator[Readings, None, None]:
        """Each batch is to be converted by `columns` as it then is."""
        self.columns, self.problems, self.notes = Columns(self._first.bindings), Counter(), [*self._left_out]
        overlaps = Overlaps()
        for done, path in enumerate(self._paths):
            part = open_part(path, self._given) if done else self._first
            if done and part.bindings != self.columns.bindings:
                self.columns = Columns(part.bindings)
            with closing(part.table.batches()) as batches:
                for readings in batches:
                    self.dated = part.table.dated
                    self.progress = (done + part.table.progress()) / len(self._paths)
                    self._check_times(part, readings)
                    if self.dated:
                        overlaps.check(path, readings.time_us, readings.key)
                    yield readings
            self.problems.update(part.table.problems)
            notes = [note for note in part.notes if note not in self.caveats] + part.table.notes
            self.notes += [f"{path.name}: " * (len(self._paths) > 1) + note for note in notes]

    def _check_times(self, part: Part, readings: Readings) -> None:
        path, speed_kph = part.table.path, self.columns.speed_kph(readings)
        if mixes_vehicles(readings.time_us, speed_kph):
            raise UserError(
                f"{path}: its rows give very different speeds for the same times, as if of several vehicles. "
                "Sort them by vehicle and time, and name the column that tells them apart vehicle_id."
            )
        trusted = self.dated and (part.table.has_clock_times or not part.unit_by_size)
        if not trusted and (cause := impossible_rows(readings.time_us, speed_kph)):
            raise UserError(
                f"{path}: {cause}. Is the unit of its times right? Name it in the header, as in "
                'time_ms, or in a profile, as time_unit = "ms".'
            )
