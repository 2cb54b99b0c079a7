"""A radar's list of objects: one frame or signal for each slot, or one frame that names its slot."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from drivestyle.sensing.layout import MAX_OBJECTS

from ...vehicles.quantities import RADAR_QUANTITIES
from ..traces import Series, Trace, words_of
from .guess import Findings, Guess, unit_of, unitless
from .road import empty_raws
from .sides import positive_side

NOT_POSITION = (
    r"speed|vel|accel|rms|std|sigma|var\b|error|width|length|height"
    r"|size|rate|elev|orient|heading|lane|line|curv|rear"
)
ROLES = {
    "left": r"\blat|\bd?y\b|left|right|quer",
    "angle": r"azim|angle|bearing|winkel",
    "ahead": r"\blong?\b|longitud|\bd?x\b|ahead|forward",
    "range": r"range|dist|radial|abstand",
}
ASSUMED_UNITS = {"left": "m", "angle": "deg"}
OBJECT = r"radar|\btrk|\bobj|track|target|\btgt|cluster|detect|\blead"
VALID = r"valid|exist|tracked|present|\bstatus\b"
SLOT = r"\bid\b|index|\bidx\b|slot|\bnum(ber)?$"


@dataclass
class Family:
    """Signals whose names differ only in a number."""

    pattern: str
    slots: dict[str, Trace]

    @property
    def first(self) -> Trace:
        return next(iter(self.slots.values()))

    def beside(self, other: "Family") -> bool:
        """Whether each slot of both is in one message."""
        return other is not self and all(
            number in other.slots and other.slots[number].place is trace.place
            for number, trace in self.slots.items()
        )


def _families(traces: list[Trace]) -> list[Family]:
    found: dict[str, dict[str, Trace]] = {}
    for trace in traces:
        parts = re.split(r"(\d+)", trace.reference)
        found.setdefault(trace.reference, {})[""] = trace
        for at in range(1, len(parts), 2):
            number = parts[at]  # it may stand elsewhere in the name too, with more zeros before it
            everywhere = [re.sub(f"^(0*){number}$", r"\1*", part) for part in parts]
            for pattern in ("".join(everywhere), "".join([*parts[:at], "*", *parts[at + 1 :]])):
                found.setdefault(pattern, {})[number] = trace
    return [Family(pattern, slots) for pattern, slots in found.items() if len(slots) > 1 or "" in slots]


def _role(trace: Trace) -> str | None:
    if trace.named(NOT_POSITION):
        return None
    return next((name for name in ROLES if trace.named(ROLES[name]) and _unit(trace, name)), None)


def _unit(trace: Trace, name: str) -> str:
    """A side may lack its unit, as long as its factor shows that it is no mere count."""
    assumed = ASSUMED_UNITS.get(name, "") if unitless(trace) and 0.005 < abs(trace.step) < 1 else ""
    return unit_of(trace, RADAR_QUANTITIES[name]) or assumed


@dataclass
class Objects:
    """Families that describe one list of objects."""

    distance: Family
    side: Family
    valid: Family | None
    slot: Family | None

    @property
    def axes(self) -> dict[str, Family]:
        names = ("range", "angle") if _role(self.side.first) == "angle" else ("ahead", "left")
        return dict(zip(names, (self.distance, self.side), strict=True))

    def tracks(self) -> Iterator[Series]:
        """For each slot, rows of time, distance in m and bearing in rad. NaN where it holds no object."""
        to_m, to_side = (
            (RADAR_QUANTITIES[name].factor(_unit(family.first, name)) or 0) / 1000
            for name, family in self.axes.items()
        )
        for number, trace in self.distance.slots.items():
            side, valid, slot = (each and each.slots[number] for each in (self.side, self.valid, self.slot))
            time_s, values = trace.readings
            if not side or any(each and len(each.values) != len(values) for each in (side, valid, slot)):
                continue
            seen = valid.values != 0 if valid else ~np.isin(trace.raw(values), empty_raws(trace))
            distances_m, sides = np.where(seen, values * to_m, np.nan), side.values * to_side
            bearings = sides if "angle" in self.axes else np.arctan2(sides, distances_m)
            rows = np.column_stack([time_s, distances_m, bearings])
            ids = slot.values if slot else np.zeros(len(rows))
            yield from (rows[ids == each] for each in np.unique(ids)[:MAX_OBJECTS])


def _objects(distance: Family, side: Family, others: list[Family]) -> Objects:
    flags = [each for each in others if each.first.named(VALID) and not each.first.named("new|invalid|not")]
    flags = sorted(
        (each for each in flags if (each.first.bits or 0) <= 4), key=lambda each: each.first.bits or 0
    )
    slots = [
        each
        for each in others
        if each.first.named(SLOT)
        and len(distance.slots) <= 2
        and len(each.first.values) == len(distance.first.values)  # a multiplexer has more readings
        and len(np.unique(each.first.values)) > 2
    ]
    return Objects(distance, side, next(iter(flags), None), next(iter(slots), None))


def _guess(findings: Findings, objects: Objects) -> Guess | None:
    distance, side = objects.distance, objects.side
    count, named = len(distance.slots), re.search(OBJECT, words_of(distance.pattern))
    if not (count > 2 or (named and (objects.slot or count > 1))):
        return None
    guess = Guess(distance.first, companions=list(distance.slots.values()))
    guess.favour(count, "objects that carry their numbers" if objects.slot else f"{count} slots")
    guess.favour(MAX_OBJECTS, "named as objects", named)
    guess.refuse("it never changes", findings.moved and not any(each.varies for each in guess.companions))
    for name, family in objects.axes.items():
        unit = _unit(family.first, name)
        guess.keys[name] = {"signal": family.pattern} | ({"unit": unit} if unit != family.first.unit else {})
        if not unit_of(family.first, RADAR_QUANTITIES[name]):
            guess.doubts.append(f"{name} has no unit, and {unit} is assumed")
    for key, companion in (("valid", objects.valid), ("slot", objects.slot)):
        guess.keys |= {key: companion.pattern.partition(".")[2]} if companion else {}
    distance_key, side_key = objects.axes
    if not objects.valid and (empty := {raw for each in guess.companions for raw in empty_raws(each)}):
        guess.keys[distance_key]["empty"] = sorted(empty)

    by_name = next((each for each in ("right", "left") if side.first.named(each)), None)
    if positive := by_name or positive_side(findings, list(objects.tracks())):
        evidence = "its name" if by_name else "how objects swing in bends"
        guess.favour(0, f"positive to the {positive}, by {evidence}")
        guess.keys[side_key] |= {"sign": -1} if positive == "right" else {}
    else:
        guess.doubts.append(f"{side_key} is assumed to be positive to the left")
        guess.other_keys.append({side_key: guess.keys[side_key] | {"sign": -1}})
    return guess


def radar(findings: Findings) -> Iterator[Guess]:
    holders = {
        id(trace.place) for trace in findings.traces if trace.place and _role(trace) in ("left", "angle")
    }
    families = _families([trace for trace in findings.traces if id(trace.place) in holders])
    for distance in families:
        if _role(distance.first) in ("ahead", "range"):
            others = [each for each in families if distance.beside(each)]
            for side in (each for each in others if _role(each.first) in ("left", "angle")):
                if guess := _guess(findings, _objects(distance, side, others)):
                    yield guess
