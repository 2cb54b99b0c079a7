"""Work out a profile for a table that comes without one, from its headers and a sample of its rows."""

import json
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..errors import UserError
from ..logs.batches import Readings
from ..tables.formats import open_grid
from ..tables.grid import Grid
from ..tables.header import Column, Header, shown
from ..tables.numbers import are_unreadable
from ..tables.reader import Table
from ..tables.shape import best_header
from .column_names import OWN_NAME, Candidate, app_of, candidates, known
from .columns import FEW_RESETS, Columns
from .profile_file import BURNING_ONLY, ELECTRIC_ONLY, profile_from
from .quantities import QUANTITIES, SPEED_DENSITY, quantity_of

SAMPLE_ROWS = 1 << 18
LAST_DATE_S = 2_500_000_000  # in 2049
SLOWEST_ROW_S = 9  # with rows further apart than this, a bare number is assumed to count a smaller unit
LONGEST_STEP_S = 180
TRACTION_V, TRACTION_W = 100, 2000  # a battery that reaches neither drives no vehicle
STRETCH_S = 10  # how finely the time that a column covers is told
SPEED_UNITS = ("km/h", "mph", "m/s")
Series = NDArray[np.float64]


@dataclass
class Recognition:
    """`table` and `signals` are the sections of a profile. Where `doubts` has an entry, they are a guess."""

    grid: Grid
    header: Header
    table: dict[str, Any] = field(default_factory=dict)
    signals: dict[str, dict[str, Any]] = field(default_factory=dict)
    doubts: dict[str, str] = field(default_factory=dict)  # by "time" or "speed"
    notes: list[str] = field(default_factory=list)

    @property
    def app(self) -> str | None:
        return app_of(self.header)

    @property
    def columns(self) -> list[Column]:
        return self.header.columns

    def sample(
        self, keys: dict[str, Any], columns: dict[str, dict[str, float]], *, lenient: bool
    ) -> tuple[Table, Readings]:
        """The first rows by the [table] section `keys`. `columns` has the words that each may hold."""
        layout = profile_from("", {"table": keys, "signals": {"speed": "speed"}}).table
        assert layout
        suffixes = {column.name: column.unit for column in self.columns}
        layout = replace(
            layout, columns={name: (name,) for name in columns}, words=columns, suffixes=suffixes
        )
        table, parts = Table(self.grid, layout, self.header, lenient=lenient), []
        with closing(table.batches()) as batches:
            for readings in batches:
                parts.append(readings)
                if sum(map(len, parts)) >= SAMPLE_ROWS:
                    break
        values = {name: np.concatenate([part.values[name] for part in parts]) for name in columns}
        return table, Readings(np.concatenate([part.time_us for part in parts]), values)


def find_columns(grid: Grid) -> Header:
    """The first line that names a time and a speed or, failing that, the most quantities."""

    def merit(header: Header) -> tuple[bool, int]:
        named = {candidate.quantity for candidate in candidates(header)}
        return named >= {"time", "speed"}, len(named)

    return best_header(grid, merit)


def recognise(source: Path | Grid, header: Header | None = None) -> Recognition:
    grid = source if isinstance(source, Grid) else open_grid(source)
    found = Recognition(grid, header or find_columns(grid))
    named = candidates(found.header)
    signals = [each for each in named if each.quantity != "time"]
    sample = _settle_time(found, [each for each in named if each.quantity == "time"], signals)
    speed_kph = _settle_speed(found, signals, sample)
    chosen = {}
    for quantity in [name for name in QUANTITIES if name != "speed"]:
        options = [each for each in signals if each.quantity == quantity]
        usable = [each for each in options if not _why_unusable(each, sample)]
        if usable:
            chosen[quantity] = _fullest(usable, sample)[0]
            found.signals[quantity] = chosen[quantity].source()
            if chosen[quantity].unit.lower().startswith("gal"):
                found.notes.append(
                    f"The column {shown(chosen[quantity].column.name)} was read in US gallons."
                )
        elif quantity in SPEED_DENSITY or (quantity == "air_flow" and "fuel" in found.signals):
            continue
        elif faulty := [each for each in options if _has_cells(sample, each.column.name)]:
            found.notes.append(
                f"The column {shown(faulty[0].column.name)} {_why_unusable(faulty[0], sample)}"
            )
    _settle_energy(found, chosen, sample, speed_kph)
    return found


def _sample(found: Recognition, keys: dict[str, Any], signals: list[Candidate]) -> tuple[Table, Readings]:
    words = {each.column.name: QUANTITIES.get(each.quantity, QUANTITIES["speed"]).words for each in signals}
    return found.sample(
        keys, {name: dict.fromkeys(known, 1.0) for name, known in words.items()}, lenient=True
    )


def _table_sections(clock: Candidate) -> Iterator[dict[str, Any]]:
    """The [table] sections to try for this clock."""
    for unit in [clock.unit] if clock.has_unit else ["s", "ms", "us", "ns"]:
        yield {"time": clock.column.title, **({"time_unit": unit} if unit != "s" else {})}
    yield {"time": clock.column.title, "date_order": "dmy"}


def _settle_time(found: Recognition, clocks: list[Candidate], signals: list[Candidate]) -> Readings:
    """Take the best clock that is complete, runs one way and leaves no doubt. Returns the sample by it."""
    errors: list[UserError] = []
    fallbacks: list[tuple[bool, dict[str, Any], str, Readings]] = []
    for clock in {each.column.title: each for each in clocks}.values():
        for keys in _table_sections(clock):
            try:
                table, sample = _sample(found, keys, signals)
            except UserError as error:
                errors.append(error)
                continue
            steps_s = np.diff(sample.time_us) / 1e6
            fewer, more = sorted([np.count_nonzero(steps_s > 0), np.count_nonzero(steps_s < 0)])
            if clock.rank > OWN_NAME and more <= 4 * fewer:
                break
            step_s = np.median(np.abs(steps_s[steps_s != 0])) if more else 0
            is_date = table.dated and sample.time_us[0] < LAST_DATE_S * 1e6 and step_s < LONGEST_STEP_S
            name, unit, doubt = shown(clock.column.title), keys.get("time_unit", "s"), ""
            if "date_order" in keys:
                doubt = (
                    f'the dates under {name} may have the day first, date_order = "dmy", or the month, "mdy"'
                )
            elif not (clock.has_unit or table.has_clock_times or is_date):
                if step_s > SLOWEST_ROW_S and unit != "ns":
                    continue
                doubt = f'the column {name} states no unit, and may need time_unit = "{unit}"'
                if _is_clock_without_colons(sample):
                    doubt += " (a time of day such as 140509 needs its colons instead)"
            if not doubt and table.problems.get("rows_without_time", 0) <= len(sample) / 20:
                found.table = keys
                return sample
            fallbacks.append((bool(doubt), keys, doubt, sample))
            break
    if errors and not fallbacks:
        raise errors[0]
    if not fallbacks:
        doubt = 'no column is known to be a running clock. Name one as time = "...", or give rate_hz = 1'
        sample = (
            _sample(found, {"rate_hz": 1}, signals)[1] if signals else Readings(np.zeros(0, np.int64), {})
        )
        fallbacks.append((True, {"rate_hz": 1}, doubt, sample))
    _, found.table, doubt, sample = min(fallbacks, key=lambda each: each[0])
    found.doubts |= {"time": doubt} if doubt else {}
    return sample


def _is_clock_without_colons(sample: Readings) -> bool:
    """Read as a number, a clock without colons leaps by 41 at each minute."""
    return bool((np.diff(sample.time_us // 1_000_000) == 41).any())


def _settle_speed(found: Recognition, signals: list[Candidate], sample: Readings) -> Series:
    """Returns the speed in km/h, as far as it is known."""
    speeds = [each for each in signals if each.quantity == "speed"]
    if not speeds:
        titles = ", ".join(shown(column.name) for column in found.columns[:12])
        found.doubts["speed"] = (
            f"no column is known to be the speed; line {found.header.line} has {titles}. "
            "If it is a CAN log, save it as candump, ASC, BLF, TRC or MF4. "
            'Otherwise name one as speed = { signal = "...", unit = "km/h" }'
        )
        return np.full(len(sample), np.nan)
    stated = [each for each in speeds if each.has_unit and _has_readings(sample, each.column.name)]
    best, *others = _fullest(stated or speeds, sample)
    name = shown(best.column.name)
    if not best.has_unit:
        odometers = [each for each in signals if each.quantity == "odometer" and each.has_unit]
        shown_by = ((unit, each) for each in odometers if (unit := _unit_by_odometer(best, each, sample)))
        unit, odometer = next(shown_by, ("km/h", None))
        if odometer:
            found.notes.append(
                f"The column {name} was read as {unit}, which fits {shown(odometer.column.name)}."
            )
        else:
            found.doubts["speed"] = (
                f"the column {name} states no unit that is known. Add it to the header, or give it as "
                f'{_speed_line(best, unit)}, or "mph" or "m/s"'
            )
        best = replace(best, unit=unit)
    elif rivals := [each for each in others if _disagree(best, each, sample)]:
        both = f"{name} and {shown(rivals[0].column.name)} give different speeds"
        if 2 * sum(each.rank == best.rank for each in rivals) > len(others):
            found.doubts["speed"] = f"the columns {both}. Choose one, as in {_speed_line(best, best.unit)}"
        else:
            found.notes.append(f"The columns {both}. The first was used.")
    if stated and stated[0].column != best.column:
        sparse = shown(stated[0].column.name)
        found.notes.append(f"The column {sparse} lacks much of the drive, so the speed is from {name}.")
    covered = _stretches(best, sample)
    for other in stated:
        if len(more := np.setdiff1d(_stretches(other, sample), covered)) > max(len(covered) / 20, 1):
            if other.column.title == best.column.title and other.unit != best.unit:
                found.doubts["speed"] = f"{shown(other.column.title)} changes its unit. Export it in one unit"
            lost = f"{shown(other.column.name)} shows about {len(more) * STRETCH_S} s of driving"
            found.notes.append(f"The column {lost} for which {name}, which was used, has no speed.")
    found.signals["speed"] = best.source()
    return _scaled(best, sample) / 100


def _speed_line(speed: Candidate, unit: str) -> str:
    name = json.dumps(speed.column.name, ensure_ascii=not speed.column.name.isprintable())
    return f'speed = {{ signal = {name}, unit = "{unit}" }}'


def _values(sample: Readings, name: str) -> Series:
    return np.where(np.abs(sample.values[name]) < 1e30, sample.values[name], np.nan)


def _scaled(candidate: Candidate, sample: Readings) -> Series:
    quantity = quantity_of(candidate.quantity, candidate.keys.get("kind", "rate"), None, 1)
    return _values(sample, candidate.column.name) * (quantity.factor(candidate.unit) or 1)


def _has_readings(sample: Readings, name: str) -> bool:
    """Apps write zeros for what the vehicle does not give."""
    return bool(np.nan_to_num(_values(sample, name)).any())


def _has_cells(sample: Readings, name: str) -> bool:
    return _has_readings(sample, name) or bool(are_unreadable(sample.values[name]).any())


def _stretches(candidate: Candidate, sample: Readings) -> NDArray[np.int64]:
    """The stretches of time in which a column has a reading other than 0."""
    return np.unique(
        sample.time_us[np.abs(_values(sample, candidate.column.name)) > 0] // (STRETCH_S * 10**6)
    )


def _fullest(options: list[Candidate], sample: Readings) -> list[Candidate]:
    """Those that cover nearly as much of the time as any, in the same order."""
    covered = [len(_stretches(each, sample)) for each in options]
    return [each for each, count in zip(options, covered, strict=True) if count >= 0.85 * max(covered)]


def _disagree(one: Candidate, other: Candidate, sample: Readings) -> bool:
    means = [np.nanmean(np.abs(_scaled(each, sample))) for each in (one, other)]
    return bool(min(means) < 0.85 * max(means))


def _unit_by_odometer(speed: Candidate, odometer: Candidate, sample: Readings) -> str | None:
    """The one unit in which the speed adds up to the distance, if the odometer has moved enough to tell."""
    speeds, readings = (_values(sample, each.column.name) for each in (speed, odometer))
    rows = np.flatnonzero(np.isfinite(speeds) & (readings > 0))
    steps_s, steps = np.diff(sample.time_us[rows]) / 1e6, np.diff(readings[rows])
    driving = (steps_s >= 0) & (steps_s < LONGEST_STEP_S) & (steps >= 0)
    distance_km = steps[driving].sum() * known()["distance_units_km"][odometer.unit]
    counted = (np.abs(speeds[rows[1:]]) * steps_s)[driving].sum() / 3600
    sizes = {unit: QUANTITIES["speed"].units[unit] / 100 for unit in SPEED_UNITS}
    fitting = (unit for unit, size in sizes.items() if abs(counted * size - distance_km) < 0.18 * distance_km)
    return next(fitting, None) if np.count_nonzero(steps[driving]) >= 5 else None


def _why_unusable(candidate: Candidate, sample: Readings) -> str | None:
    """Why a column cannot be used, to follow its name."""
    values = sample.values[candidate.column.name]
    if not candidate.has_unit:
        unit = f"its unit {shown(candidate.unit)} is not known" if candidate.unit else "it states no unit"
        if candidate.quantity == "fuel" and quantity_of("fuel", "rate", "petrol", 1).factor(candidate.unit):
            return 'was not used, as it is a mass. Give fuel_type = "petrol" or "diesel" in a profile.'
        return f"was not used, as {unit} for {candidate.quantity}. docs/vehicles.md lists the units."
    junk = np.count_nonzero(are_unreadable(values))
    if junk > np.count_nonzero(np.isfinite(values)) / 100:
        return f"was not used, as it holds text that is not known for {candidate.quantity}."
    if "kind" in candidate.keys:
        steps = np.diff(values[np.isfinite(values)])
        if np.count_nonzero(steps < 0) > max(FEW_RESETS, np.count_nonzero(steps) / 5):
            return 'was not used, as it often falls. If it is no counter, give kind = "amount" in a profile.'
        signals = {"speed": "speed", candidate.quantity: candidate.source()}
        counter = profile_from("", {"table": {}, "signals": signals}).bindings[1]
        try:
            Columns([counter]).convert(
                Readings(sample.time_us, {counter.name: _values(sample, counter.signal)})
            )
        except UserError:
            return "was not used, as it moves in steps too large to believe."
    return None


def _settle_energy(
    found: Recognition, chosen: dict[str, Candidate], sample: Readings, speed_kph: Series
) -> None:
    """A vehicle is electric if its battery has readings and no engine has. Discharge is made positive."""
    signals = found.signals
    live = {
        name: _scaled(each, sample)
        for name, each in chosen.items()
        if _has_readings(sample, each.column.name)
    }
    if "fuel" not in live and "air_flow" in live:
        signals.pop("fuel", None)
    if live.keys() & {"fuel", "air_flow"} or not live.keys() >= {*SPEED_DENSITY, "engine_speed"}:
        for name in SPEED_DENSITY:
            signals.pop(name, None)
    battery = {name: signals.pop(name) for name in ELECTRIC_ONLY if name in signals}
    pair = ["battery_current", "battery_voltage"]
    peak = {name: np.nanmax(np.abs(live[name])) if name in live else 0 for name in ELECTRIC_ONLY}
    peak_v, peak_a = peak["battery_voltage"] / 10, peak["battery_current"] / 10
    is_small = peak_v < TRACTION_V and max(peak["power"], peak_v * peak_a) < TRACTION_W
    if is_small and live.keys().isdisjoint(["power", "battery_current"]):
        return
    if not (named := [shown(each["signal"]) for name, each in battery.items() if name in live]):
        return
    used = ["power"] if "power" in live else pair if live.keys() >= set(pair) else []
    timed = np.flatnonzero(np.isfinite(speed_kph))
    speeds = np.interp(np.arange(len(sample)), timed, speed_kph[timed]) if len(timed) else speed_kph
    if not used or is_small or live.keys() & BURNING_ONLY or _is_engine(live.get("engine_speed"), speeds):
        cause = "it is too weak to drive a vehicle" if is_small else "the vehicle also has an engine"
        cause = cause if used else "power needs both a voltage and a current"
        found.notes.append(f"The battery's {' and '.join(named)} went unused, as {cause}.")
        return
    for name in BURNING_ONLY:
        signals.pop(name, None)
    signals |= {name: battery[name] for name in used}
    drawn = np.nansum(live[used[0]][(speeds > 5) & (np.diff(speeds, prepend=0) >= 0)])
    if drawn < 0 and chosen[used[0]].rank != OWN_NAME:
        signals[used[0]]["sign"] = -1
        name = shown(chosen[used[0]].column.name)
        found.notes.append(f"The column {name} is mostly negative while driving: that was read as discharge.")


def _is_engine(rpm: Series | None, speed_kph: Series) -> bool:
    """An electric motor turns in a fixed ratio to the wheels, and an engine does not."""
    if rpm is None or not (moving := (speed_kph > 20) & np.isfinite(rpm)).any():
        return False
    lowest, highest = np.percentile(rpm[moving] / speed_kph[moving], [10, 90])
    return bool(highest > 1.3 * lowest)
