"""Traces of a table's columns, and how the table tells the time."""

import re
from collections import Counter
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from ..errors import UserError
from ..logs.source import Source
from ..tables.header import HEAD_BYTES, Header, candidates
from ..tables.layout import Layout
from ..tables.reader import Table
from ..vehicles.profile_file import TIME_UNITS_S
from ..vehicles.quantities import QUANTITIES
from .guesses.motion import SPEED
from .survey import HOLE_S, recorded_steps_s
from .traces import MAX_SECONDS, Series, Trace, words_of

MOST_ROWS = 1 << 18
MOST_COLUMNS = 1000
TIME = r"time|\bzeit|^t$|^t |\bdate|^sec(ond)?s?$|\bmillis|^ms$|\butc\b|epoch"
NOT_TIME = r"\bsince|\brun|trip|headway|gap|zone|collision|idle|\bto\b|\blap"
_TIME_UNITS = {"ms": r"\bms\b|milli|msec", "us": r"\bus\b|micro|usec", "ns": r"\bns\b|nano", "min": r"\bmin"}
SLOWEST_ROW_S = 9  # with rows further apart than this, a bare number is taken to count a smaller unit
# A word in a cell reads as a number of its own, like an entry in a DBC's value table.
_WORDS = sorted({word for each in QUANTITIES.values() for word in each.words if word.isalpha()})
_CHOICES = dict(enumerate(_WORDS, 10**9))


def find_names(path: Path) -> Header:
    """The line that names a speed and most other things."""
    with Source(path) as source:
        head = source.read(HEAD_BYTES)

    lines = list(candidates(path, head))
    splits = Counter(line.separator for line in lines if len(line.names) > 1)

    def merit(header: Header) -> tuple[bool, bool, int]:
        names = [name for name in header.names if name[:1].isalpha()]
        count = len(names) if header.separator != " " else min(len(names), 1)
        recurs = len(header.names) > 1 and 2 * splits[header.separator] > splits.total() / len(splits)
        return any(re.search(SPEED + "|kph|kmh|mph", words_of(name)) for name in names), recurs, count

    return max(lines, key=merit)


def _sample(path: Path, layout: Layout, name: str) -> tuple[Series, Series]:
    words = {word: float(code) for code, word in _CHOICES.items()}
    table = Table(path, replace(layout, columns={name: (name,)}, words={name: words}))
    times, values = [], []
    with closing(table.batches()) as batches:
        for readings in batches:
            times.append(readings.time_us)
            values.append(readings.values[name])
            if sum(map(len, times)) > MOST_ROWS:
                break
    time_us = np.concatenate(times)
    time_s = np.cumsum(recorded_steps_s(time_us, int(time_us[0]), HOLE_S))
    return np.maximum.accumulate(time_s.clip(0)), np.concatenate(values)


def _layout(keys: dict[str, Any]) -> Layout:
    return Layout(
        {},
        time=(keys.get("time", ""),),
        time_unit_s=TIME_UNITS_S[keys.get("time_unit", "s")],
        rate_hz=keys.get("rate_hz"),
        date_order=keys.get("date_order"),
    )


def _usual_step_s(path: Path, keys: dict[str, Any]) -> float:
    with closing(Table(path, _layout(keys)).batches()) as batches:
        steps_s = np.diff(next(batches).time_us) / 1e6
    return float(np.median(steps_s[steps_s > 0])) if (steps_s > 0).any() else 0.0


def time_keys(path: Path, header: Header) -> tuple[dict[str, Any], str]:
    """The [table] section, and a comment on it."""
    names = [name for name in header.names if re.search(TIME, words_of(name))]
    faults = []
    for name in sorted(names, key=lambda name: "time" not in name.casefold()):
        if re.search(NOT_TIME, words_of(name)):
            continue
        stated = [unit for unit, pattern in _TIME_UNITS.items() if re.search(pattern, words_of(name))]
        tries: list[tuple[dict[str, Any], str]] = [({"time_unit": unit}, "") for unit in stated[:1]] or [
            ({}, ""),
            ({"date_order": "dmy"}, 'CHECK: the day is assumed to come before the month; else "mdy".'),
            *(({"time_unit": unit}, "CHECK: the time's unit is assumed.") for unit in ("ms", "us", "ns")),
        ]
        for keys, doubt in tries:
            try:
                if 0 < _usual_step_s(path, {"time": name, **keys}) <= (np.inf if stated else SLOWEST_ROW_S):
                    return {"time": name, **keys}, doubt
            except UserError as error:
                faults.append(error)
    if faults:
        raise faults[0]
    return {"rate_hz": 1}, "CHECK: no time column was found, and one row a second is assumed."


def column_traces(path: Path, header: Header, keys: dict[str, Any], faults: dict[str, str]) -> list[Trace]:
    """`faults` gathers why a column could not be read, as the traces are."""
    layout = _layout(keys)

    def read(name: str) -> tuple[Series, Series]:
        try:
            return _sample(path, layout, name)
        except UserError as error:
            faults[name] = str(error)
            return np.zeros(0), np.zeros(0)

    names = [name for name in dict.fromkeys(header.names) if name and name != keys.get("time")]
    return [
        Trace(name, "", MAX_SECONDS, partial(read, name), choices=_CHOICES) for name in names[:MOST_COLUMNS]
    ]
