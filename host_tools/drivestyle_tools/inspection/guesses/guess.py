"""One candidate for one input, with the evidence for and against it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from ...tables.header import IN_BRACKETS
from ...vehicles.quantities import Quantity
from ..physics import MOVING_KPH, acceleration_of
from ..traces import Place, Series, Trace

ROLLING_RESISTANCE_MPS2 = 0.2
STRAY_SHARE = 0.02
# Not a measurement of the vehicle as it is, whatever else the name says.
NOT_MEASURED = (
    r"req|\brq\b|cmd|command|demand|desire|soll|wunsch|\bset|limit|\blim\b|thresh|\bm(ax|in|x|n)\b|fault|fail|error"
    r"|warn|checksum|chksum|\bcrc\b|\bsup\b|support|quality|\bqf\b|\bvalid|\bunits?\b|config|\binv(\b|ert)"
)
_SUFFIXES = {"mps": "m/s", "mps2": "m/s^2", "ms2": "m/s^2", "gps": "g/s", "km_h": "km/h", "l_h": "L/h"}


@dataclass
class Guess:
    trace: Trace  # in plain units, once `measure` has made it
    score: float = 0
    keys: dict[str, Any] = field(default_factory=dict)  # of its entry in the profile, beside the signal
    settings: dict[str, str] = field(default_factory=dict)  # what it needs at the top of the profile
    reasons: list[str] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)  # what the log could not settle
    other_keys: list[dict[str, Any]] = field(default_factory=list)  # ways to settle those otherwise
    fault: str = ""  # why it cannot be used, although its name suggests it
    companions: list[Trace] = field(default_factory=list)  # the other slots of a radar

    @property
    def places(self) -> list[Place]:
        return [trace.place for trace in (self.trace, *self.companions) if trace.place]

    def favour(self, points: float, reason: str, holds: object = True) -> None:
        if holds:
            self.score += points
            self.reasons += [reason] * bool(reason)

    def favour_name(self, pattern: str, points: float = 2) -> bool:
        """Says whether the name matches."""
        self.favour(points, "named so", named := self.trace.named(pattern))
        return named

    def refuse(self, fault: str, holds: object = True) -> None:
        if holds and not self.fault:
            self.fault = fault

    def assume(self, unit: str) -> None:
        self.keys["unit"] = unit
        self.doubts.append(f"no unit is stated, and {unit} is assumed")
        self.other_keys += [{"unit": "mph"}] * (unit == "km/h")
        self.score -= 2

    def assume_positive(self, when: str) -> None:
        self.doubts.append(f"it is assumed to be positive {when}")
        self.other_keys.append({"sign": -1})


@dataclass
class Findings:
    """All candidates, and the choices so far, which later rules build on."""

    traces: list[Trace]
    chosen: dict[str, Guess] = field(default_factory=dict)

    def called(self, pattern: str, unless: str) -> Iterator[Trace]:
        return (each for each in self.without(unless) if each.named(pattern))

    def without(self, unless: str) -> Iterator[Trace]:
        return (each for each in self.traces if not each.named(f"{NOT_MEASURED}|{unless}"))

    @property
    def speed_kph(self) -> Series:
        return self.chosen["speed"].trace.by_second

    @cached_property
    def moved(self) -> bool:
        """Enough for movement to count as evidence."""
        known = self.speed_kph[np.isfinite(self.speed_kph)]
        return len(known) >= 10 and bool(np.ptp(known) > 2 * MOVING_KPH)

    @cached_property
    def acceleration_mps2(self) -> Series:
        return acceleration_of(self.speed_kph)

    @cached_property
    def effort(self) -> Series:
        """The power at the wheels for each kilogram, which the fuel rate follows."""
        return np.maximum(self.acceleration_mps2 + ROLLING_RESISTANCE_MPS2, 0) * self.speed_kph / 3.6


def unit_of(trace: Trace, quantity: Quantity) -> str | None:
    """The unit that the DBC states, or else the end of the name, if it is one of this quantity's."""
    if trace.unit.strip(" -"):
        return trace.unit if quantity.factor(trace.unit) else None
    if bracketed := IN_BRACKETS.search(trace.name):
        return bracketed[1] if quantity.factor(bracketed[1]) else None
    parts = re.split(r"[_\s]+", trace.name)
    # In a DBC, a single letter at the end is a side or a number more often than a unit.
    endings = [end for end in ("_".join(parts[-2:]), parts[-1]) if len(end) > 1 or not trace.place]
    units = (_SUFFIXES.get(end.casefold(), end) for end in endings)
    return next((unit for unit in units if quantity.factor(unit)), None)


def unitless(trace: Trace) -> bool:
    return not trace.unit.strip(" -") and not IN_BRACKETS.search(trace.name)


def measure(trace: Trace, quantity: Quantity, plain: str, assumed: str | None = None) -> Guess | None:
    """The trace in the unit `plain`, within the quantity's range. None if its unit is of another kind."""
    stated = unit_of(trace, quantity)
    unit = stated or (assumed if unitless(trace) else None)
    if unit is None or trace.bits == 1 or not len(trace.values):
        return None
    factor, plain_factor = quantity.factor(unit) or 0, quantity.factor(plain) or 1
    zero = quantity.zero(unit)

    def fits(values: Series) -> Series:
        readings = values * factor + zero
        return np.asarray((quantity.lowest - 1 <= readings) & (readings <= quantity.highest + 1))

    guess = Guess(
        trace.converted(
            lambda values: np.where(fits(values), (values * factor + zero) / plain_factor, np.nan)
        )
    )
    if stated:
        guess.favour(0, f"in {unit}")
        guess.keys |= {"unit": unit} if unit != trace.unit or not trace.place else {}
    else:
        guess.assume(unit)
    # One value out of range may stand for "not available". Many mean that the factor is wrong.
    strays, counts = np.unique_counts(trace.values[np.logical_not(fits(trace.values))])
    if len(strays) and (counts.sum() - counts.max() > STRAY_SHARE * len(trace.values)):
        guess.refuse(f"it reaches {max(strays, key=abs):,.0f} {unit}, so its factor or unit must be wrong")
    guess.refuse("it has no reading within the possible range", not len(guess.trace.values))
    return guess


def meanings(trace: Trace, quantity: Quantity) -> dict[int, int | None]:
    """What the named raw values stand for, as far as the names tell."""
    found = {}
    for raw, text in trace.choices.items():
        try:
            found[raw] = quantity.meaning(text)
        except KeyError:
            continue
    return found


def mapped(trace: Trace, states: dict[int, int | None]) -> Trace:
    """The trace with each of these raw values replaced, and without the other named ones."""

    def convert(values: Series) -> Series:
        raws = trace.raw(values)
        converted = np.where(np.isin(raws, list(trace.choices)), np.nan, values)
        for raw, state in states.items():
            converted[raws == raw] = np.nan if state is None else state
        return converted

    return trace.converted(convert)


def held(trace: Trace, seconds: int) -> Series:
    """The latest value in the middle of each second, for states, which cannot be averaged."""
    time_s, values = trace.readings
    latest = np.searchsorted(time_s, np.arange(seconds) + 0.5)
    return np.append(np.nan, values)[latest]
