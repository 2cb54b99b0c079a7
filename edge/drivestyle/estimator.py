"""The core as a library. docs/library.md is its manual."""

import os

from .arithmetic.fixed import IS_FIXED
from .arithmetic.port import TYPE_CHECKING
from .arithmetic.switch import core_in_floats
from .behaviour.layout import (
    CAUSE_POINTS,
    HARSH_EVENTS,
    SCORE,
    SHARES,
    TRIP_SCORE,
    TRIP_SHARES,
    TRIP_VERDICT,
    VERDICT,
)
from .behaviour.names import EVENT_KINDS, SCORE_CAUSES
from .coaching.layout import ECONOMY, HINT, TRIP_ADVICE, TRIP_AVOIDABLE
from .coaching.names import CAUSE_NAMES, HINTS
from .loading import Buffers, array_library, read_buffers, read_description
from .pipeline import TRIP_OVER, begin_trip, end_trip, tick
from .saving import learnt_parts, read_record, record_number, sync, write_record
from .sensing.decoder import find_frame, on_frame
from .sensing.frames import EXTENDED, LARGEST_11_BIT_ID, MAX_PAYLOAD
from .sensing.layout import (
    BUS_HEARD,
    LEAD,
    OUT_OF_RANGE,
    PARTS,
    PHASE,
    TICK_MS,
    TICKS_PER_SECOND,
    TRIP_DISTANCE,
    TRIP_DISTANCE_PARTS,
    TRIP_FUEL,
    TRIP_FUEL_PARTS,
    TRIP_FUEL_TICKS,
    TRIP_TICKS,
)
from .sensing.readings import on_reading
from .sensing.sampled import CLEAR, SAMPLE_GEAR, SCENE_SPEED, UNKNOWN
from .style.arrays import covariance_array, means_array, weights_array
from .style.layout import NEXT_FUEL, NEXT_GEAR, NEXT_PEDAL, NEXT_SPEED, STYLE, STYLE_PROBABILITY, STYLES

if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any


def _whole(value: int, per_unit: int) -> "int | None":
    return None if value == UNKNOWN else (value + per_unit // 2) // per_unit


def _name(names: "Sequence[str]", index: int) -> "str | None":
    return None if index == UNKNOWN else names[index]


class Estimator:
    """Feed it frames or signals, call `tick` every 100 ms, and read its answers at any time.

    An answer is a whole number or a name, and None while it is unknown. In fixed point no method allocates,
    apart from `load`, `save`, `restore` and those that give arrays.
    """

    def __init__(self, description: "dict[str, Any]", buffers: Buffers) -> None:
        self.styles: list[str] = description["styles"]
        self.labels: list[str] = description["labels"]
        self.buffers = buffers
        self._signals = description["signals"]
        self._identity = description["identity"]
        self._electric = description["class"] == "electric"
        self.trip_over = False
        self._payload = bytearray(MAX_PAYLOAD)
        self._begin_trip()

    @staticmethod
    def load(path: "Any") -> "Estimator":
        """Read a file that `drivestyle export` wrote. ValueError if it is damaged or not for this module."""
        with open(path, "rb") as file:
            description = read_description(file)
            if description["fixed"] == IS_FIXED and "styles" in description:
                buffers = Buffers()
                read_buffers(file, description, buffers)
                return Estimator(description, buffers)
        if IS_FIXED and not description["fixed"]:
            try:
                estimator: Estimator = core_in_floats().Estimator.load(path)
                return estimator
            except ImportError:
                pass
        raise ValueError("This module cannot run the estimator's file. Export both again, together.")

    # Input

    def on_frame(self, bus: int, can_id: int, data: "Any", late_ms: int = 0, extended: bool = False) -> None:
        """Take a data frame that came `late_ms` after the last tick. Buses count from 0, as in the profile.

        An identifier above 7FF has 29 bits; `extended` says so of a smaller one.
        """
        bus = int(bus)
        can_id = int(can_id)
        if not 0 <= can_id < EXTENDED or len(data) > MAX_PAYLOAD:
            raise ValueError("A CAN frame has an identifier of up to 29 bits, and up to 64 bytes.")
        if extended or can_id > LARGEST_11_BIT_ID:
            can_id |= EXTENDED
        if find_frame(self.buffers.table, bus, can_id):
            payload = self._payload
            for index in range(len(data)):
                payload[index] = data[index]
            late_ms = self._prepare_for_input(late_ms)
            on_frame(self.buffers.table, self.buffers.state, bus, can_id, len(data), payload, 0, late_ms)

    def on_signal(self, name: str, value: "Any") -> None:
        """Take a decoded reading, named as a column of the signal table. None and NaN are no reading."""
        if name not in self._signals:
            raise ValueError("There is no signal %s. Choose from %s." % (name, ", ".join(self._signals)))
        kind, signal, scale, lowest, highest, words = self._signals[name]
        if value is None or value != value:
            return
        if words:
            if value not in words:
                raise ValueError("%s takes one of %s." % (name, ", ".join(words)))
            value = words[value]
        elif value is True or value is False:  # on MicroPython no int
            value = int(value) * scale
        else:
            value = (value if isinstance(value, int) else float(value)) * scale
        if lowest <= value <= highest:
            value = round(value)
        else:
            value = CLEAR if signal == LEAD and value > highest else UNKNOWN - OUT_OF_RANGE
        late_ms = self._prepare_for_input(0)
        on_reading(self.buffers.table, self.buffers.state, kind, signal, value, late_ms)

    def tick(self) -> bool:
        """Call every 100 ms. True once a second, when the style and the forecast have been renewed."""
        b = self.buffers
        phase: int = b.state[PHASE]
        if self.trip_over:
            b.state[PHASE] = (phase + 1) % TICKS_PER_SECOND
        elif tick(b.table, b.state, b.style, b.mixture, b.lexicon, b.behaviour, b.coach) & TRIP_OVER:
            self.trip_over = True
        return phase == 0

    def end_trip(self) -> None:
        """Settle the trip's answers, as three silent minutes do. They stay until the next input."""
        if self.buffers.state[BUS_HEARD]:  # input that no tick has taken yet
            self.tick()
        if not self.trip_over:
            end_trip(self.buffers.lexicon, self.buffers.behaviour)
            self.trip_over = True

    def _begin_trip(self) -> None:
        b = self.buffers
        begin_trip(b.state, b.style, b.mixture, b.behaviour, b.coach)
        self.trip_over = False

    def _prepare_for_input(self, late_ms: int) -> int:
        if self.trip_over:
            self._begin_trip()
        return 0 if late_ms < 0 else TICK_MS if late_ms > TICK_MS else int(late_ms)

    # Now

    def _now(self, buffer: "Any", field: int) -> int:
        value: int = UNKNOWN if self.trip_over else buffer[field]
        return value

    def speed_kph(self) -> "int | None":
        return _whole(self._now(self.buffers.state, SCENE_SPEED), 100)

    def gear(self) -> "int | None":
        """-1 is reverse, and 0 is neutral."""
        return _whole(self._now(self.buffers.state, SAMPLE_GEAR), 1)

    def style(self) -> "str | None":
        """The likeliest of `styles`."""
        return _name(self.styles, self._now(self.buffers.style, STYLE))

    def style_probability_pct(self) -> "int | None":
        return _whole(self._now(self.buffers.style, STYLE_PROBABILITY), 100)

    def behaviour(self) -> "str | None":
        """The one of `labels` that fits about the last minute."""
        return _name(self.labels, self._now(self.buffers.behaviour, VERDICT))

    def share_pct(self, label: str) -> "int | None":
        """That label's share of about the last minute."""
        return _whole(self._now(self.buffers.behaviour, SHARES + self.labels.index(label)), 100)

    def behaviour_score(self) -> "int | None":
        """The percentage of ordinary trips that are less calm than about the last minute."""
        return _whole(self._now(self.buffers.behaviour, SCORE), 1)

    def economy_pct(self) -> "int | None":
        """The gauge: 100 without waste, and 0 where half the power is wasted."""
        return _whole(self._now(self.buffers.coach, ECONOMY), 100)

    def hint(self) -> "str | None":
        """What the driver should do now, such as "Shift up"."""
        hint: int = self.buffers.coach[HINT]
        return None if self.trip_over else HINTS[hint]

    # The next second

    def next_speed_kph(self) -> "int | None":
        return _whole(self._now(self.buffers.style, NEXT_SPEED), 100)

    def next_fuel_ml_per_h(self) -> "int | None":
        return None if self._electric else _whole(self._now(self.buffers.style, NEXT_FUEL), 1)

    def next_power_w(self) -> "int | None":
        return _whole(self._now(self.buffers.style, NEXT_FUEL), 1) if self._electric else None

    def next_pedal_pct(self) -> "int | None":
        return _whole(self._now(self.buffers.style, NEXT_PEDAL), 100)

    def next_gear(self) -> "int | None":
        return _whole(self._now(self.buffers.style, NEXT_GEAR), 1)

    # The trip

    def duration_s(self) -> int:
        ticks: int = self.buffers.state[TRIP_TICKS]
        return ticks // TICKS_PER_SECOND

    def distance_m(self) -> int:
        state = self.buffers.state
        metres: int = 10 * state[TRIP_DISTANCE] + (10 * state[TRIP_DISTANCE_PARTS] + PARTS // 2) // PARTS
        return metres

    def fuel_ml(self) -> "int | None":
        return None if self._electric else self._used()

    def energy_wh(self) -> "int | None":
        """From an electric vehicle's battery, net of regeneration."""
        return self._used() if self._electric else None

    def _used(self) -> "int | None":
        state = self.buffers.state
        used: int = state[TRIP_FUEL] + (state[TRIP_FUEL_PARTS] + PARTS // 2) // PARTS
        return used if used or state[TRIP_FUEL_TICKS] else None

    def trip_behaviour(self) -> "str | None":
        return _name(self.labels, self.buffers.behaviour[TRIP_VERDICT])

    def trip_share_pct(self, label: str) -> "int | None":
        return _whole(self.buffers.behaviour[TRIP_SHARES + self.labels.index(label)], 100)

    def trip_behaviour_score(self) -> "int | None":
        return _whole(self.buffers.behaviour[TRIP_SCORE], 1)

    def points_lost(self, cause: str) -> "int | None":
        """What a cause, named as in `score_by_cause`, has taken off the trip's score."""
        return _whole(self.buffers.behaviour[CAUSE_POINTS + SCORE_CAUSES[cause]], 1)

    def harsh_events(self, kind: str) -> "int | None":
        """Of acceleration, braking, cornering or close_following."""
        return _whole(self.buffers.behaviour[HARSH_EVENTS + EVENT_KINDS[kind]], 1)

    def avoidable_pct(self) -> "int | None":
        """The share of the fuel that a good driver would have saved. Without a fuel signal, an estimate."""
        return _whole(self.buffers.coach[TRIP_AVOIDABLE], 100)

    def advice_cause(self) -> "str | None":
        """The cause of most of that: "idling", "braking", "speed" or "revs"."""
        return _name(CAUSE_NAMES, self.buffers.coach[TRIP_ADVICE])

    # The mixture, as arrays of numpy or ulab

    def weights(self) -> "Any":
        """The probability of each of `styles`."""
        return weights_array(array_library(), self.buffers.style, self.buffers.mixture)

    def means(self) -> "Any":
        """For each style in the present gear: km/h, m/s², L/h or kW, and pedal %."""
        return means_array(array_library(), self.buffers.style, self.buffers.mixture)

    def covariances(self) -> "Any":
        """A 4 x 4 matrix for each style, in the units of `means`. A ulab of two dimensions gives a list."""
        numpy, b = array_library(), self.buffers
        matrices = [covariance_array(numpy, b.style, b.mixture, i) for i in range(b.style[STYLES])]
        try:
            return numpy.array([matrix.tolist() for matrix in matrices])
        except (TypeError, ValueError):
            return matrices

    # What was learnt

    def save(self, path: "Any") -> None:
        """Write what has been learnt. The file is replaced in one step, so it is never half written."""
        with open(str(path) + ".new", "wb") as file:
            write_record(file, self._identity, 1, learnt_parts(self.buffers))
            sync(file)
        getattr(os, "replace", os.rename)(str(path) + ".new", path)

    def restore(self, path: "Any") -> bool:
        """Take back what `save` wrote, and begin a new trip.

        False, and nothing changes, if the file is absent, damaged, or of another vehicle or model.
        """
        parts = learnt_parts(self.buffers)
        try:
            with open(path, "rb") as file:
                if not record_number(file, self._identity, parts):
                    return False
                read_record(file, parts)
        except OSError:
            return False
        self._begin_trip()
        return True
