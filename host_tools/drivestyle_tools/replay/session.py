"""One vehicle and one model over one stream of frames or readings, divided into trips."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import cached_property
from pathlib import PurePath
from typing import Any

import numpy as np
from numpy.typing import NDArray

from drivestyle.sensing import layout
from drivestyle.sensing.record import ever_heard
from drivestyle.sensing.sampled import SAMPLE_CRUISE, SAMPLE_FUEL, UNKNOWN
from drivestyle.style.layout import STYLE

from ..coaching.summary import is_understated
from ..logs.batches import Frames, Readings
from ..model.file import Model
from ..vehicles.columns import Columns
from ..vehicles.vehicle import Vehicle
from .behaviour_totals import behaviour_notes
from .buffers import make_buffers
from .drive_kernel import ROW_STYLE
from .engine import Engine, Stretch
from .file_dates import date_in_name
from .intake import Intake, Mark
from .notes import coverage, trip_notes
from .reasons import Reasons
from .rows import Row, RowNames, Rows
from .totals import PROBLEMS, has_coarse_fuel, trip_totals

Summary = dict[str, Any]
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_LATEST_DATE_US = 7_000_000_000_000_000  # in the year 2191
_GATHERED_TICKS = 600


@dataclass(frozen=True)
class Piece:
    """The next part of a trip. Read it before asking for another."""

    stretch: Stretch
    session: "Session"
    trip: int
    summary: Summary | None  # on the last piece of a trip, if there is a model

    @cached_property
    def rows(self) -> Rows:
        return self.session.row_names.columns(self.stretch.rows, self.stretch.time_s, self.trip)

    def dictionaries(self) -> list[Row]:
        raw = self.stretch.rows.ravel().tolist()
        return self.session.row_names.dictionaries(raw, self.stretch.first_second, self.trip)


class _Tally:
    """What the summary tells beyond the core's own totals."""

    def __init__(self, model: Model, vehicle: Vehicle, explains: bool) -> None:
        self.reasons = Reasons(model.behaviour, vehicle.profile.harsh) if explains else None
        self.seconds = self.cruise_s = 0
        self.style_s = np.zeros(len(model.style.names))
        self.style_fuel = np.zeros(len(model.style.names))
        self._waiting: list[tuple[NDArray[Any], ...]] = []
        self._first_tick = 0

    def add(self, stretch: Stretch) -> None:
        """Live input comes a few ticks at a time, and is gathered, since each count has a fixed cost."""
        if not self._waiting:
            self._first_tick = stretch.first_tick
        arrays = stretch.time_s, stretch.traces, stretch.rows
        end_tick = stretch.first_tick + len(stretch.scenes)
        if not stretch.ends_trip and end_tick - self._first_tick < _GATHERED_TICKS:
            self._waiting.append(tuple(array.copy() for array in arrays))
        elif self._waiting:
            self._count(*map(np.concatenate, zip(*self._waiting, arrays, strict=True)))
            self._waiting = []
        else:
            self._count(*arrays)

    def _count(self, time_s: NDArray[np.float64], traces: NDArray[np.int32], rows: NDArray[np.int32]) -> None:
        if self.reasons:
            self.reasons.add(time_s, rows, traces)
        styles, fuel = rows[:, ROW_STYLE + STYLE], rows[:, SAMPLE_FUEL]
        styled = styles != UNKNOWN
        fuelled = styled & (fuel != UNKNOWN)
        self.seconds += len(styles)
        self.cruise_s += int(np.count_nonzero(rows[:, SAMPLE_CRUISE] == 1))
        self.style_s += np.bincount(styles[styled], minlength=len(self.style_s))
        self.style_fuel += np.bincount(styles[fuelled], fuel[fuelled] / 3.6e6, len(self.style_s))


class Session:
    """Its methods are generators: they work as the pieces are taken. Without a model it only senses."""

    def __init__(
        self,
        vehicle: Vehicle,
        model: Model | None,
        *,
        fixed: bool = False,
        source: str = "",
        channels: Sequence[str] = (),
        explains: bool = True,
    ) -> None:
        """Unless it `explains`, its summaries have no events and no frequent words."""
        self._explains = explains
        self.vehicle, self.model, self.fixed, self.source = vehicle, model, fixed, source
        self.buffers = make_buffers(vehicle, model, fixed=fixed)
        self.intake = Intake(vehicle, source, channels)
        self.dated = False  # whether the source's times are Unix times
        self._file_date = date_in_name(PurePath(source).name)  # stands in where they are not
        self.trips = 0  # that have ended; those without any speed do not count
        self.lasted = False  # whether any of them took time
        self.unused_problems = dict.fromkeys(PROBLEMS, 0)  # of those that did not count
        self.engine = Engine(self.buffers, estimates=model is not None)
        self._start = self.intake.mark()
        self._started_us: int | None = None  # of this trip, by the source's clock
        self._first_us: int | None = None
        self._tally = _Tally(model, vehicle, explains) if model else None

    @cached_property
    def row_names(self) -> RowNames:
        assert self.model
        return RowNames(self.model, self.source)

    def frames(self, frames: Frames, channels: Sequence[str]) -> Iterator[Piece]:
        """`frames.channel` indexes `channels`."""
        used = self.intake.frames(frames, channels)
        return self._pieces(self.engine.frames(used), len(used))

    def readings(self, readings: Readings, columns: Columns) -> Iterator[Piece]:
        return self.converted(readings.time_us, columns.convert(readings), columns)

    def converted(
        self, time_us: NDArray[np.int64], values: NDArray[np.int32], columns: Columns
    ) -> Iterator[Piece]:
        """`readings` that are in the core's units already, as one line for each column."""
        stretches = self.engine.readings(self.intake.times(time_us), columns.kinds, columns.targets, values)
        return self._pieces(stretches, len(time_us))

    def catch_up(self) -> None:
        """Count what the engine has recorded for a caller that drove it directly."""
        if self._tally and len((stretch := self.engine.gathered()).scenes):
            self._tally.add(stretch)

    def advance(self, time_us: int) -> Iterator[Piece]:
        """Let time pass with nothing heard, up to and including this time on the source's clock."""
        steady_us = self.intake.steady(time_us)
        return self._pieces(() if steady_us is None else self.engine.advance(steady_us), 0)

    def finish(self) -> Iterator[Piece]:
        """End the trip. Later input starts another."""
        return self._pieces(self.engine.finish(), 0)

    def totals(self) -> Summary:
        """The cheap part of the summary of the trip so far."""
        assert self.model
        return trip_totals(self.buffers, self.model)

    def heading(self, trip: int) -> Summary:
        """The first keys of the summary of the present trip, whose number is given."""
        started, started_us = None, self._started_us
        if started_us is not None and abs(started_us) < _LATEST_DATE_US:
            if self.dated and started_us > 0:
                started = (_EPOCH + timedelta(microseconds=started_us)).isoformat(timespec="seconds")
            elif self._file_date:
                started = self._file_date.started(self._first_us or 0, started_us)
        return {"source": self.source, "trip": trip, "vehicle": self.vehicle.name, "started": started}

    def _pieces(self, stretches: Iterable[Stretch], inputs: int) -> Iterator[Piece]:
        if inputs and self._started_us is None:
            self._started_us = self.intake.mark(0).time_us
            self._first_us = self._started_us if self._first_us is None else self._first_us
        for stretch in stretches:
            if self._tally:
                self._tally.add(stretch)
            if not stretch.ends_trip:
                yield Piece(stretch, self, self.trips + 1, None)
                continue
            more = stretch.next_input < inputs
            end = self.intake.mark(stretch.next_input if more else None)
            if ever_heard(self.buffers.state, layout.SPEED):
                self.trips += 1
                self.lasted |= bool(self.buffers.state[layout.TRIP_TICKS])
                yield Piece(stretch, self, self.trips, self._summary(end) if self.model else None)
            else:
                for name, field in PROBLEMS.items():
                    self.unused_problems[name] += int(self.buffers.state[field])
            self._start, self._started_us = end, end.time_us if more else None
            self._tally = _Tally(self.model, self.vehicle, self._explains) if self.model else None

    def _summary(self, end: Mark) -> Summary:
        assert self.model and self._tally
        tally, names, totals = self._tally, self.model.style.names, self.totals()
        shares = (tally.style_s / max(tally.style_s.sum(), 1)).round(6).tolist()
        total, by_style = (
            ("energy_kwh", "energy_by_style_kwh") if self.vehicle.electric else ("fuel_l", "fuel_by_style_l")
        )
        used = dict(zip(names, tally.style_fuel.round(6).tolist(), strict=True))
        notes = list(trip_notes(self.buffers.state, self.vehicle, tally.cruise_s / max(tally.seconds, 1)))
        notes += [
            f"No channel carried the bus {self.vehicle.buses[bus].name}, so its signals are unknown."
            for bus in self.intake.wiring.missing()
        ]
        notes += behaviour_notes(totals)
        notes += self.vehicle.unsettled()
        speed = coverage(self.buffers.state, self.vehicle)["speed"]
        problems = totals.pop("problems") | {"clock_steps": end.steps_back - self._start.steps_back}
        return {
            **self.heading(self.trips),
            "frames": end.frames - self._start.frames,
            **totals,
            "avoidable_is_understated": is_understated(totals["avoidable_share"], speed.period_s),
            "style_share": dict(zip(names, shares, strict=True)) if tally.style_s.any() else None,
            by_style: None if totals[total] is None or has_coarse_fuel(self.buffers.state) else used,
            "economy_ranks": dict(zip(names, self.model.style.economy_ranks, strict=True)),
            "events": tally.reasons.events(totals) if tally.reasons else [],
            "frequent_words": tally.reasons.frequent_words() if tally.reasons else [],
            "problems": problems,
            "notes": notes,
        }
