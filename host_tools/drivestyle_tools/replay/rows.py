"""From the core's integers to the named columns that users see."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from drivestyle.behaviour import layout as scoring
from drivestyle.coaching.layout import ECONOMY, HINT
from drivestyle.coaching.names import HINTS
from drivestyle.sensing import sampled
from drivestyle.sensing.sampled import CLEAR, UNKNOWN, WHOLE_SHARE
from drivestyle.style import layout as style_layout

from ..model.file import Model
from .drive_kernel import ROW_ACCELERATION, ROW_BEHAVIOUR, ROW_BRAKE, ROW_COACH, ROW_ENGINE_SPEED, ROW_STYLE

Rows = dict[str, NDArray[Any]]
"""Columns by name. An unknown number is NaN, and unknown text is empty."""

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


def _names(names: Sequence[str], indices: NDArray[np.int32]) -> NDArray[np.str_]:
    return np.array([*names, ""]).take(np.maximum(indices, -1))


def named_rows(
    raw: NDArray[np.int32], time_s: NDArray[np.float64], source: str, trip: int, model: Model
) -> Rows:
    fields = np.ascontiguousarray(raw.T)
    numbers = np.where(fields == UNKNOWN, np.nan, fields)
    style, behaviour = numbers[ROW_STYLE:], numbers[ROW_BEHAVIOUR:]
    sensed, lead = numbers[ROW_ACCELERATION], numbers[sampled.SCENE_LEAD]
    rows: Rows = {
        "source": np.broadcast_to(source, len(raw)),
        "trip": np.full(len(raw), trip),
        "time_s": time_s,
        "speed_kph": numbers[sampled.SAMPLE_SPEED] / 100,
        "fuel_lph": numbers[sampled.SAMPLE_FUEL] / 1000,
        "pedal_pct": numbers[sampled.SAMPLE_PEDAL] / 100,
        "gear": numbers[sampled.SAMPLE_GEAR],
        "engine_rpm": numbers[ROW_ENGINE_SPEED],
        "accel_mps2": np.where(np.isnan(sensed), behaviour[scoring.ACCELERATION], sensed) / 1000,
        "cruise_active": numbers[sampled.SAMPLE_CRUISE],
        "brake_pressed": numbers[ROW_BRAKE],
        "turn_signal": _names(TURN_NAMES, fields[sampled.SCENE_TURN]),
        "lane_offset_m": numbers[sampled.SCENE_LANE_OFFSET] / 1000,
        "lane_width_m": numbers[sampled.SCENE_LANE_WIDTH] / 1000,
        "lead_distance_m": np.where(lead == CLEAR, np.inf, lead / 1000),
        "style": style[style_layout.STYLE],
        "style_name": _names(model.style.names, fields[ROW_STYLE + style_layout.STYLE]),
        "style_probability": style[style_layout.STYLE_PROBABILITY] / WHOLE_SHARE,
        "economy_rank": style[style_layout.ECONOMY_RANK],
        "economy": numbers[ROW_COACH + ECONOMY] / WHOLE_SHARE,
        "next_fuel_lph": style[style_layout.NEXT_FUEL] / 1000,
        "next_speed_kph": style[style_layout.NEXT_SPEED] / 100,
        "next_pedal_pct": style[style_layout.NEXT_PEDAL] / 100,
        "next_gear": style[style_layout.NEXT_GEAR],
        "behaviour": _names(model.behaviour.labels, fields[ROW_BEHAVIOUR + scoring.VERDICT]),
    }
    for index, label in enumerate(model.behaviour.labels):
        rows[f"share_{label}"] = behaviour[scoring.SHARES + index] / WHOLE_SHARE
    rows["hint"] = _names([hint or "" for hint in HINTS], fields[ROW_COACH + HINT])
    rows["behaviour_score"] = behaviour[scoring.SCORE]
    rows["lateral_accel_mps2"] = numbers[sampled.SCENE_LATERAL_ACCELERATION] / 1000
    if model.vehicle_class == "electric":
        rows["power_kw"], rows["next_power_kw"] = rows["fuel_lph"], rows["next_fuel_lph"]
        rows["fuel_lph"] = rows["next_fuel_lph"] = np.full(len(raw), np.nan)
    return rows


def joined(parts: Sequence[Rows]) -> Rows:
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def plain(name: str, value: Any) -> Any:
    """A cell as JSON can hold it: None where unknown, and "inf" for a clear road."""
    if value == "" or value != value:
        return None
    return "inf" if value == np.inf else int(value) if name in WHOLE_NUMBERS else value


def each_row(rows: Rows) -> Iterator[dict[str, Any]]:
    for cells in zip(*(column.tolist() for column in rows.values()), strict=True):
        yield {name: plain(name, cell) for name, cell in zip(rows, cells, strict=True)}
