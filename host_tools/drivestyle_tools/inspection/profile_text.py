"""A draft profile as TOML. Whatever comes from the user's files stays inside a string or a comment."""

import os
import re
import textwrap
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ..output.terminal import harmless
from ..vehicles.quantities import QUANTITIES
from .guesses.guess import Guess
from .survey import Survey
from .traces import Place

WIDTH = 110
MOST_PARENTS = 2  # a DBC file that lies further off is named by its whole path


@dataclass
class Outline:
    """All that a draft says. The dicts are by the key of the profile."""

    log: Path
    folder: Path  # where the profile will lie
    survey: Survey | None = None
    messages: dict[Path, list[str]] = field(default_factory=dict)  # of each DBC file, in the order given
    table: dict[str, Any] | None = None
    table_doubt: str = ""
    known: dict[str, dict[str, Any]] = field(default_factory=dict)  # entries that columns' names settle
    vehicle_class: tuple[str, str] | None = None  # and the reason for it
    chosen: dict[str, Guess] = field(default_factory=dict)
    runners_up: dict[str, list[Guess]] = field(default_factory=dict)
    passed_over: dict[str, list[Guess]] = field(default_factory=dict)
    failures: list[str] = field(default_factory=list)  # of the checks on the replayed draft

    def left_out(self, name: str) -> str | None:
        """Why there is no entry, if a signal seemed to offer one."""
        others = [] if name in self.chosen else self.passed_over.get(name, [])
        return (
            f"No {name}. {others[0].trace.reference} was passed over: {others[0].fault}." if others else None
        )

    def findings(self) -> Iterator[str]:
        """What the reader of the draft must look at."""
        yield from (f"CHECK: {failure}." for failure in self.failures)
        yield from filter(None, [self.table_doubt])
        for name, guess in self.chosen.items():
            yield from (f"CHECK: {_doubt(name, guess, doubt)}." for doubt in guess.doubts)
        yield from filter(None, map(self.left_out, self.passed_over))


def _doubt(name: str, guess: Guess, doubt: str) -> str:
    """It names its signal, since every result repeats it."""
    return f"{name} is taken from {guess.trace.reference}, but {doubt}"


def _string(text: str) -> str:
    escaped = (
        f"\\{each}" if each in '"\\' else each if each.isprintable() else f"\\U{ord(each):08X}"
        for each in text
    )
    return f'"{"".join(escaped)}"'


def _key(name: str) -> str:
    return name if re.fullmatch(r"[A-Za-z0-9_-]+", name) else _string(name)


def _value(value: Any) -> str:
    if isinstance(value, dict):
        if value.keys() == {"signal"}:
            return _string(value["signal"])
        return f"{{ {', '.join(_pairs(value))} }}"
    if isinstance(value, list):
        return f"[{', '.join(map(_value, value))}]"
    return _string(value) if isinstance(value, str) else str(value)


def _pairs(values: Mapping[str, Any]) -> list[str]:
    return [f"{_key(key)} = {_value(value)}" for key, value in values.items()]


def _comment(text: str) -> list[str]:
    return textwrap.wrap(harmless(text), WIDTH, initial_indent="# ", subsequent_indent="#   ")


def _path(file: Path, folder: Path) -> str:
    file, folder = file.parent.resolve() / file.name, folder.resolve()
    is_near = any(map(file.is_relative_to, [folder, *folder.parents[:-1][:MOST_PARENTS]]))
    return Path(os.path.relpath(file, folder) if is_near else file).as_posix()


def _bus_keys(outline: Outline, channel: str, places: list[Place]) -> dict[str, Any]:
    assert outline.survey
    files = [
        _path(file, outline.folder) for file in outline.messages if any(each.dbc == file for each in places)
    ]
    keys: dict[str, Any] = {"dbc": files if len(files) > 1 else files[0]}
    if protocol := next((each.protocol for each in places if each.protocol), None):
        keys["protocol"] = protocol
    # Channels are recognised by their frames, under any name. Only a look-alike needs ruling out.
    own, *others = sorted(outline.survey.buses, key=lambda bus: bus.name != channel)
    can_ids = {each.can_id for each in places} & own.counts.keys() or own.counts.keys()
    if any(2 * len(can_ids & other.counts.keys()) >= len(can_ids) for other in others):
        keys["channel"] = channel
    if lengths := {each.message: each.short_length for each in places if each.short_length}:
        keys["lengths"] = lengths
    return keys


def _evidence(name: str, guess: Guess) -> Iterator[str]:
    yield from _comment(f"GUESS: {'; '.join(guess.reasons) or 'the only candidate'}.")
    for doubt in guess.doubts:
        yield from _comment(f"CHECK: {_doubt(name, guess, doubt)}.")


def profile_text(outline: Outline) -> str:
    chosen, vehicle_class = outline.chosen, outline.vehicle_class
    lines = _comment(f"Drafted by `drivestyle inspect` from {outline.log.name}. Every entry is a guess.")
    lines += [line for failure in outline.failures for line in _comment(f"CHECK: {failure}.")]
    if vehicle_class:
        lines += [*_comment(f"GUESS: {vehicle_class[1]}."), f"class = {_string(vehicle_class[0])}"]
    lines += [line for guess in chosen.values() for line in _pairs(guess.settings)]

    by_channel: dict[str, list[Place]] = {}
    for guess in chosen.values():
        for place in guess.places:
            by_channel.setdefault(place.channel, []).append(place)
    buses = {
        channel: f"bus{number}" if number > 1 else "main" for number, channel in enumerate(by_channel, 1)
    }
    for channel, places in by_channel.items():
        lines += ["", *_comment(f"The log's channel {channel}."), f"[bus.{buses[channel]}]"]
        lines += _pairs(_bus_keys(outline, channel, places))
    if outline.table is not None:
        lines += ["", "[table]", *_comment(outline.table_doubt), *_pairs(outline.table)]

    def bus_of(guess: Guess) -> dict[str, str]:
        """Named only where another bus has a message of that name."""
        place = guess.trace.place
        files = {
            each.dbc
            for channel, places in by_channel.items()
            for each in places
            if place and channel != place.channel
        }
        is_shared = place and any(place.message in outline.messages[file] for file in files)
        return {"bus": buses[place.channel]} if place and is_shared else {}

    def entry(name: str, guess: Guess) -> str:
        return _pairs({name: {"signal": guess.trace.reference, **bus_of(guess), **guess.keys}})[0]

    lines += ["", "[signals]"]
    for name in QUANTITIES:
        if found := chosen.get(name):
            lines += [*_evidence(name, found), entry(name, found)]
            lines += [f"# Or: {entry(name, other)}" for other in outline.runners_up.get(name, [])]
        lines += _comment(outline.left_out(name) or "")
    if found := chosen.get("radar"):
        lines += ["", "[radar]", *_evidence("radar", found), *_pairs(bus_of(found) | found.keys)]
        lines += [f"# Or: {pair}" for keys in found.other_keys for pair in _pairs(keys)]
    return "\n".join([*lines, *_comment(outline.left_out("radar") or ""), ""])
