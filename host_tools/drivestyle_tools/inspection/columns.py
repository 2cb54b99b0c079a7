"""Traces of a table's columns."""

from functools import partial
from typing import Any

import numpy as np

from ..errors import UserError
from ..vehicles.quantities import QUANTITIES
from ..vehicles.recognition import Recognition
from .survey import HOLE_S, recorded_steps_s
from .traces import MAX_SECONDS, Series, Trace

MOST_COLUMNS = 1000
# A word in a cell reads as a number of its own, like an entry in a DBC's value table.
_WORDS = sorted({word for each in QUANTITIES.values() for word in each.words if word.isalpha()})
_CHOICES = dict(enumerate(_WORDS, 10**9))
_PLAIN_WORDS = {"power": "battery power", "brake": "brake pressed"}


def _sample(found: Recognition, name: str) -> tuple[Series, Series]:
    words = {word: float(code) for code, word in _CHOICES.items()}
    try:
        sample = found.sample(found.table, {name: words}, lenient=False)[1]
    except UserError:  # told again without the words of every input, which would only confuse
        sample = found.sample(found.table, {name: {}}, lenient=False)[1]
    time_s = np.cumsum(recorded_steps_s(sample.time_us, int(sample.time_us[0]), HOLE_S))
    return np.maximum.accumulate(time_s.clip(0)), sample.values[name]


def column_traces(
    found: Recognition, known: dict[str, dict[str, Any]], faults: dict[str, str]
) -> list[Trace]:
    """`known` has a profile's entries for the columns whose names tell what they are.

    `faults` gathers why a column could not be read, as the traces are.
    """

    def read(name: str) -> tuple[Series, Series]:
        try:
            return _sample(found, name)
        except UserError as error:
            faults[name] = str(error)
            return np.zeros(0), np.zeros(0)

    columns = [column for column in found.columns if column.title != found.table.get("time")]
    traces = {
        column.name: Trace(
            column.name, column.unit, MAX_SECONDS, partial(read, column.name), choices=_CHOICES
        )
        for column in columns[:MOST_COLUMNS]
    }
    for name, entry in known.items():
        if trace := traces.get(entry["signal"]):
            trace.known_as = _PLAIN_WORDS.get(name, name.replace("_", " "))
            trace.unit = entry.get("unit", trace.unit)
    return list(traces.values())
