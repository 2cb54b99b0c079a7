"""Read a table by a profile, and turn its numbers into the core's."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from drivestyle.sensing.layout import (
    AMOUNT,
    COARSE_COUNTER,
    COUNTER,
    GEAR,
    LEAD,
    MAX_FUEL,
    NOT_AVAILABLE,
    OUT_OF_RANGE,
    TICK_MS,
    TURN_SIGNAL,
)
from drivestyle.sensing.meter import LARGEST_STEP
from drivestyle.sensing.sampled import CLEAR, UNKNOWN
from drivestyle.sensing.signals import faulty

from ..logs.batches import Readings, TripKey
from ..tables.header import IN_BRACKETS, Header
from .meanings import lists_exceptions
from .profile import Binding, Profile
from .quantities import COARSE_STEP, REVERSE_GEARS, TOO_COARSE

if TYPE_CHECKING:
    from ..tables.grid import Grid
    from ..tables.reader import Table

FEW_RESETS = 1  # a counter that restarts is no reason to refuse it
WORDED = 1e12  # added to the value of a word, which no number in a column of states comes near


def words_of(binding: Binding) -> dict[str, float]:
    """The number that stands for each text that this column may hold."""
    words = {**binding.quantity.words, **binding.values}
    return {
        word: np.nan if value is None else WORDED + value
        for word, value in words.items()
        if not word.lstrip("-").isdigit()
    }


def open_columns(
    source: "Path | Grid", profile: Profile, header: Header | None = None
) -> tuple["Table", list[Binding]]:
    """The table, and the bindings whose columns it has, with any unit that the table states beside them."""
    from ..tables.reader import Table  # a log need not wait for the libraries that read tables

    assert profile.table
    columns: dict[str, tuple[str, ...]] = {}
    for binding in profile.bindings:
        columns[binding.name] = (*columns.get(binding.name, ()), binding.signal)
    words = {binding.name: words_of(binding) for binding in profile.bindings}
    table = Table(source, replace(profile.table, columns=columns, words=words, suffixes={}), header)
    found = []
    for name, column in table.columns.items():
        binding = next(
            b for b in profile.bindings if b.name == name and column in table.header.named([b.signal])
        )
        takes_unit = not binding.unit and binding.quantity.factor(column.unit)
        found.append(replace(binding, unit=column.unit) if takes_unit else binding)
        stated, unit = column.unit, found[-1].unit or ""
        if stated and binding.quantity.factor(stated) == binding.quantity.factor(unit):
            table.layout.suffixes[name] = stated
    return table, found


def _unit_in_header(binding: Binding) -> str | None:
    stated = IN_BRACKETS.search(binding.signal)
    return stated[1] if stated else None


class Columns:
    """Gives a row of integers for each row of readings: a value, UNKNOWN, or a `faulty` one."""

    def __init__(self, bindings: list[Binding]) -> None:
        self.bindings = bindings
        self._scales = [
            each.scale(_unit_in_header(each)) if each.quantity.units else 1.0 for each in bindings
        ]
        self._last_counts = [np.nan] * len(bindings)
        self._key = TripKey()
        quantities = [binding.quantity for binding in bindings]
        self.targets = np.array([quantity.signal for quantity in quantities], np.int32)
        self.kinds = np.array([each.kind for each in quantities], np.int32)
        self._zeros = [binding.zero(_unit_in_header(binding)) for binding in bindings]
        self._has_stepped = [False] * len(bindings)

    def speed_kph(self, readings: Readings) -> NDArray[np.float64]:
        """NaN where a cell stands for no reading."""
        index = [binding.name for binding in self.bindings].index("speed")
        binding, cells = self.bindings[index], readings.values["speed"]
        speeds = cells * self._scales[index]
        is_code = np.isin(cells, binding.not_available) | (speeds > binding.quantity.highest)
        return np.where(is_code, np.nan, speeds / 100)

    def convert(self, readings: Readings) -> NDArray[np.int32]:
        """One line for each column."""
        if readings.key != self._key:  # a counter starts afresh with each trip
            self._key, self._last_counts = readings.key, [np.nan] * len(self.bindings)
        converted = np.empty((len(self.bindings), len(readings)), np.int32)
        for index, binding in enumerate(self.bindings):
            quantity, cells = binding.quantity, readings.values[binding.name]
            unavailable = np.isin(cells, binding.not_available) if binding.not_available else None
            numbers = cells if unavailable is None else np.where(unavailable, np.nan, cells)
            if quantity.kind == COUNTER:
                numbers = self._steps(index, numbers)
            with np.errstate(over="ignore"):
                values = (
                    np.rint(numbers * self._scales[index] + self._zeros[index])
                    if quantity.units
                    else _states(binding, numbers)
                )
            if quantity.kind in (AMOUNT, COUNTER):
                self._check_steps(index, values, readings.time_us)
            fallback = np.where(np.isnan(values), UNKNOWN, faulty(OUT_OF_RANGE))
            converted[index] = np.where(
                (quantity.lowest <= values) & (values <= quantity.highest), values, fallback
            )
            if quantity.signal == LEAD:
                converted[index, (values > quantity.highest) | np.isin(cells, binding.empty)] = CLEAR
            if unavailable is not None:
                converted[index, unavailable] = faulty(NOT_AVAILABLE)
        return converted

    def _check_steps(self, index: int, amounts: NDArray[np.float64], time_us: NDArray[np.int64]) -> None:
        """Tell by a meter's first steps whether it is coarse, and refuse it if most are impossible even so.

        The core drops an impossible amount, so the total would be a fraction of the truth.
        """
        read = np.isfinite(amounts)
        sizes, elapsed_ms = np.abs(amounts[read][1:]), np.diff(time_us[read]) / 1000
        steps, possible = np.count_nonzero(sizes), elapsed_ms * MAX_FUEL / TICK_MS
        if steps and not self._has_stepped[index]:
            self._has_stepped[index] = True
            if sizes[sizes > 0].min() > COARSE_STEP and 2 * steps < len(sizes):
                self.kinds[index] = COARSE_COUNTER
        is_coarse = self.kinds[index] == COARSE_COUNTER
        impossible = np.count_nonzero(
            sizes > (possible + LARGEST_STEP if is_coarse else np.maximum(possible, COARSE_STEP))
        )
        if impossible > max(FEW_RESETS, steps / 2):
            binding = self.bindings[index]
            raise binding.error(f"the column {binding.signal} {TOO_COARSE}")

    def _steps(self, index: int, counts: NDArray[np.float64]) -> NDArray[np.float64]:
        steps, read = counts.copy(), np.isfinite(counts)
        if read.any():
            last = self._last_counts[index]
            steps[read] = np.diff(counts[read], prepend=counts[read][0] if np.isnan(last) else last)
            self._last_counts[index] = counts[read][-1]
        wraps_at = self.bindings[index].wraps_at
        return np.where(steps < 0, steps + wraps_at, steps) if wraps_at else steps


def _states(binding: Binding, cells: NDArray[np.float64]) -> NDArray[np.float64]:
    worded = np.abs(cells - WORDED) < 100
    states = np.where(cells == np.floor(cells), cells, cells + np.inf)
    if binding.values:
        other = binding.values.get("other")
        if not lists_exceptions(binding):
            states = np.where(np.isnan(cells), np.nan, np.nan if other is None else other)
        for number, value in binding.values.items():
            if number.lstrip("-").isdigit():
                states[cells == int(number)] = np.nan if value is None else value
    elif binding.quantity.signal == TURN_SIGNAL and (np.abs(cells[~worded]) > 0).any():
        raise binding.error(
            f"the column {binding.signal} holds numbers, which could mean either side. Write left, right and "
            'none, or add values = { 0 = "none", 1 = "left", 2 = "right" } to a profile.'
        )
    if binding.quantity.signal == GEAR:
        states = np.where((states < 0) & (states >= -REVERSE_GEARS), -1, states)
    return np.where(worded, cells - WORDED, states)
