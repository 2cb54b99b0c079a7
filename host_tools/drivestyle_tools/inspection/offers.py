"""What a vehicle's profile gets from a log, found by replaying it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from itertools import product
from operator import add
from typing import Any

import numpy as np
from numpy.typing import NDArray

from drivestyle.sensing.record import source_of
from drivestyle.sensing.sampled import SCENE_OBSTACLES, UNKNOWN

from ..model.file import bundled_model
from ..replay.notes import INDIRECT, Coverage, coverage
from ..replay.session import Summary
from ..replay.source import Source
from ..vehicles.profile import Binding
from ..vehicles.quantities import QUANTITIES
from .disagreements import disagreements
from .physics import CHECKED, failed_checks
from .signals import carried_by
from .survey import Survey
from .traces import MAX_SECONDS, Series


@dataclass(frozen=True)
class Input:
    title: str
    column: str  # of the rows
    unit: str
    quantities: tuple[str, ...]  # any of which can supply it
    without: str  # what its absence costs


INPUTS = (
    Input("speed", "speed_kph", "km/h", ("speed",), ""),
    Input(
        "fuel",
        "fuel_lph",
        "L/h",
        ("fuel", "air_flow", "manifold_pressure"),
        "no fuel totals; styles rest on the other inputs",
    ),
    Input("power", "power_kw", "kW", ("power", "battery_current"), "no energy totals"),
    Input("pedal", "pedal_pct", "%", ("pedal",), "no pedal in the styles or the forecast"),
    Input("gear", "gear", "", ("gear",), "styles are learnt for all gears together"),
    Input("engine speed", "engine_rpm", "rpm", ("engine_speed",), "a missing gear cannot be worked out"),
    Input("acceleration", "accel_mps2", "m/s²", ("acceleration",), "no behaviour"),
    Input("cruise control", "cruise_active", "", ("cruise",), "its driving is scored as the driver's"),
    Input("brake", "brake_pressed", "", ("brake",), "only its column is empty"),
    Input(
        "turn signal",
        "turn_signal",
        "",
        ("turn_signal", "left_lamp", "right_lamp"),
        "turns are not told apart",
    ),
    Input(
        "lane offset",
        "lane_offset_m",
        "m",
        ("lane_offset", "left_line", "right_line"),
        "lane keeping is not judged",
    ),
    Input(
        "lead distance",
        "lead_distance_m",
        "m",
        ("ahead", "range", "lead_distance"),
        "following too closely goes unseen",
    ),
)
OUTPUTS = ("style", "next_speed_kph")
WORKED_OUT = {"gear": "engine speed over speed", "acceleration": "the change of speed"}


@dataclass
class Column:
    """What one column of the rows held."""

    known_s: int = 0
    lowest: float = np.inf
    highest: float = -np.inf
    words: set[str] = field(default_factory=set)

    def add(self, values: NDArray[Any]) -> None:
        if values.dtype.kind == "U":
            self.known_s += int(np.count_nonzero(values != ""))
            self.words |= set(np.unique(values).tolist()) - {""}
        else:
            self.known_s += int(np.count_nonzero(~np.isnan(values)))
            self.lowest = values.min(where=np.isfinite(values), initial=self.lowest)
            self.highest = values.max(where=np.isfinite(values), initial=self.highest)


class Offers:
    def __init__(self, source: Source, survey: Survey | None, channels: Sequence[str]) -> None:
        self.vehicle, self._survey = source.vehicle, survey
        self.inputs = [
            each for each in INPUTS if each.title != ("fuel" if self.vehicle.electric else "power")
        ]
        self.columns = {name: Column() for name in (*(each.column for each in self.inputs), *OUTPUTS)}
        self.seconds = self.radar_ticks = 0
        self.trips: list[Summary] = []
        sample: list[dict[str, Series]] = []
        self._heard: dict[str, tuple[Binding, Coverage]] = {}  # by quantity
        session = source.session(bundled_model(self.vehicle.profile.vehicle_class), channels=channels)
        for piece in source.play(session):
            if self.seconds < MAX_SECONDS:
                sample.append({name: piece.rows[name] for name in CHECKED if name in piece.rows})
            self.seconds += len(piece.stretch.rows)
            self.radar_ticks += int(np.count_nonzero(piece.stretch.scenes[:, SCENE_OBSTACLES] != UNKNOWN))
            for name, column in self.columns.items():
                column.add(piece.rows[name])
            if piece.summary:
                self.trips.append(piece.summary)
                self._note_sources(session.buffers.state)
        # A vehicle's rows all have the same columns.
        rows = {name: np.concatenate([part[name] for part in sample]) for name in sample[0]} if sample else {}
        self.failures = list(failed_checks(rows)) if rows else []
        self._channels = session.intake.wiring.channels
        self.disagreements = list(disagreements(self.vehicle, survey, self._channels)) if survey else []

    def has(self, column: str) -> bool:
        """A few seconds at the start, before a signal is found too slow, do not count."""
        return self.columns[column].known_s > self.seconds // 200

    def _frame_rate_hz(self, binding: Binding) -> float | None:
        """Of its message's busiest sender; infinite where that does not tell. None if it was never sent."""
        if not self._survey:
            return np.inf
        rates_hz = []
        for frame, bus in product(self.vehicle.frames, self._survey.buses):
            is_own = binding.name in frame.quantities and fnmatchcase(
                frame.name, binding.signal.split(".")[0]
            )
            if is_own and bus.name == self._channels.get(frame.bus):
                takes_turns = any(rule.selector_length() for rule in frame.rules)
                rates_hz += [
                    np.inf if takes_turns else bus.counts[can_id] / max(bus.duration_s, 1e-3)
                    for can_id in carried_by(bus, frame.ids)
                ]
        return max(rates_hz, default=None)

    def _note_sources(self, state: NDArray[np.int32]) -> None:
        """Add a trip's readings to those of earlier trips, under the binding that the core listened to."""
        for name, heard in coverage(state, self.vehicle).items():
            signal = QUANTITIES[name].signal
            if not QUANTITIES[name].stands_in_for:
                binding = self.vehicle.binding_of(signal, int(source_of(state, signal)))
                _, earlier = self._heard.get(binding.name, (binding, Coverage(0, 0, 0)))
                self._heard[binding.name] = binding, Coverage(*map(add, earlier, heard))

    def others(self) -> list[tuple[Input, float]]:
        """What was heard beside the inputs that have a column, each with the seconds that it was known."""
        listed = {name for each in INPUTS for name in each.quantities}
        return [
            (Input(name.replace("_", " "), "", "", (name,), ""), heard.known_s)
            for name, (_, heard) in self._heard.items()
            if name not in listed and QUANTITIES[name].signal not in INDIRECT
        ]

    def origin(self, wanted: Input) -> tuple[str, float | None]:
        """The signals that supply an input, and their mean rate: infinite if it is only known to be fast."""
        found = [self._heard[name] for name in wanted.quantities if name in self._heard]
        if not found:
            return WORKED_OUT.get(wanted.title, ""), None
        binding, period_s = found[0][0], found[0][1].period_s
        # The core measures periods in whole ticks, so only frames can tell a faster rate.
        rate_hz = 1 / period_s if period_s > 0.11 else self._frame_rate_hz(binding) if period_s else None
        return ", ".join(each.signal for each, _ in found), rate_hz
