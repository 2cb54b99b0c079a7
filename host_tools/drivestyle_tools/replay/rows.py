"""From the core's integers to the named columns that users see."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from drivestyle.behaviour.layout import ACCELERATION, SCORE, SHARES, VERDICT
from drivestyle.coaching.layout import ECONOMY, HINT
from drivestyle.coaching.names import HINTS
from drivestyle.sensing import sampled
from drivestyle.sensing.sampled import CLEAR, UNKNOWN, WHOLE_SHARE
from drivestyle.style import layout as style_layout

from ..model.file import Model
from .drive_kernel import (
    ROW_ACCELERATION,
    ROW_BEHAVIOUR,
    ROW_BRAKE,
    ROW_COACH,
    ROW_ENGINE_SPEED,
    ROW_SIZE,
    ROW_STYLE,
)

Rows = dict[str, NDArray[Any]]
"""Columns by name. An unknown number is NaN, and unknown text is empty."""
Row = dict[str, Any]
"""One row as JSON can hold it: None is unknown, and "inf" is a clear road."""

TURN_NAMES = ("none", "left", "right")
WHOLE_NUMBERS = (
    "trip",
    "gear",
    "engine_rpm",
    "cruise_active",
    "brake_pressed",
    "style",
    "economy_rank",
    "next_gear",
    "behaviour_score",
)


class Column(NamedTuple):
    field: int | None  # of a recorded row; None for a column that this vehicle leaves empty
    per_unit: int = 1  # the core's units in one of the column's
    names: Sequence[str] = ()  # that the field's numbers stand for
    otherwise: int | None = None  # the field to take while the first is unknown


def _columns(model: Model) -> dict[str, Column]:
    labels, electric = model.behaviour.labels, model.vehicle_class == "electric"
    fuel, next_fuel = Column(sampled.SAMPLE_FUEL, 1000), Column(ROW_STYLE + style_layout.NEXT_FUEL, 1000)
    return {
        "speed_kph": Column(sampled.SAMPLE_SPEED, 100),
        "fuel_lph": Column(None) if electric else fuel,
        "pedal_pct": Column(sampled.SAMPLE_PEDAL, 100),
        "gear": Column(sampled.SAMPLE_GEAR),
        "engine_rpm": Column(ROW_ENGINE_SPEED),
        "accel_mps2": Column(ROW_ACCELERATION, 1000, otherwise=ROW_BEHAVIOUR + ACCELERATION),
        "cruise_active": Column(sampled.SAMPLE_CRUISE),
        "brake_pressed": Column(ROW_BRAKE),
        "turn_signal": Column(sampled.SCENE_TURN, names=TURN_NAMES),
        "lane_offset_m": Column(sampled.SCENE_LANE_OFFSET, 1000),
        "lane_width_m": Column(sampled.SCENE_LANE_WIDTH, 1000),
        "lead_distance_m": Column(sampled.SCENE_LEAD, 1000),
        "style": Column(ROW_STYLE + style_layout.STYLE),
        "style_name": Column(ROW_STYLE + style_layout.STYLE, names=model.style.names),
        "style_probability": Column(ROW_STYLE + style_layout.STYLE_PROBABILITY, WHOLE_SHARE),
        "economy_rank": Column(ROW_STYLE + style_layout.ECONOMY_RANK),
        "economy": Column(ROW_COACH + ECONOMY, WHOLE_SHARE),
        "next_fuel_lph": Column(None) if electric else next_fuel,
        "next_speed_kph": Column(ROW_STYLE + style_layout.NEXT_SPEED, 100),
        "next_pedal_pct": Column(ROW_STYLE + style_layout.NEXT_PEDAL, 100),
        "next_gear": Column(ROW_STYLE + style_layout.NEXT_GEAR),
        "behaviour": Column(ROW_BEHAVIOUR + VERDICT, names=labels),
        **{
            f"share_{label}": Column(ROW_BEHAVIOUR + SHARES + at, WHOLE_SHARE)
            for at, label in enumerate(labels)
        },
        "hint": Column(ROW_COACH + HINT, names=[hint or "" for hint in HINTS]),
        **({"power_kw": fuel, "next_power_kw": next_fuel} if electric else {}),
        "behaviour_score": Column(ROW_BEHAVIOUR + SCORE),
        "lateral_accel_mps2": Column(sampled.SCENE_LATERAL_ACCELERATION, 1000),
    }


class RowNames:
    """Turns the rows that the engine recorded into columns, or into a dictionary each."""

    def __init__(self, model: Model, source: str) -> None:
        self._source, self._columns = source, _columns(model)
        self._unknown: Row = {"source": source or None} | dict.fromkeys(("trip", "time_s", *self._columns))
        self._texts: list[tuple[str, int, list[str | None]]] = []
        self._wholes: list[tuple[str, int]] = []
        self._reals: list[tuple[str, int, int]] = []
        for name, (field, per_unit, names, otherwise) in self._columns.items():
            if field is None:
                continue
            if names:
                self._texts.append((name, field, [each or None for each in names]))
            elif name in WHOLE_NUMBERS:
                self._wholes.append((name, field))
            else:  # of two fields that are known, the later one wins
                self._reals += [(name, each, per_unit) for each in (otherwise, field) if each is not None]

    def columns(self, raw: NDArray[np.int32], time_s: NDArray[np.float64], trip: int) -> Rows:
        fields = np.ascontiguousarray(raw.T)
        numbers = np.where(fields == UNKNOWN, np.nan, fields)
        numbers[sampled.SCENE_LEAD, fields[sampled.SCENE_LEAD] == CLEAR] = np.inf
        rows: Rows = {
            "source": np.broadcast_to(self._source, len(raw)),
            "trip": np.full(len(raw), trip),
            "time_s": time_s,
        }
        for name, (field, per_unit, names, otherwise) in self._columns.items():
            if field is None:
                rows[name] = np.full(len(raw), np.nan)
            elif names:
                rows[name] = np.array([*names, ""]).take(np.maximum(fields[field], -1))
            elif otherwise is None:
                rows[name] = numbers[field] / per_unit
            else:
                rows[name] = np.where(np.isnan(numbers[field]), numbers[otherwise], numbers[field]) / per_unit
        return rows

    def dictionaries(self, fields: list[int], first_second: int, trip: int) -> list[Row]:
        """`fields` holds the rows end to end. For a few rows this is many times faster than `columns`."""
        rows: list[Row] = []
        for start in range(0, len(fields), ROW_SIZE):
            raw, row = fields[start : start + ROW_SIZE], self._unknown.copy()
            row["trip"], row["time_s"] = trip, float(first_second + len(rows))
            for name, field, per_unit in self._reals:
                if raw[field] != UNKNOWN:
                    row[name] = raw[field] / per_unit
            for name, field in self._wholes:
                if raw[field] != UNKNOWN:
                    row[name] = raw[field]
            for name, field, names in self._texts:
                if raw[field] != UNKNOWN:
                    row[name] = names[raw[field]]
            if raw[sampled.SCENE_LEAD] == CLEAR:
                row["lead_distance_m"] = "inf"
            rows.append(row)
        return rows


def joined(parts: Sequence[Rows]) -> Rows:
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
