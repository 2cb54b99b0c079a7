"""What the report shows of one trip, worked out from its summary and rows."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..output.wording import Supply, supply_of, whole_percents
from .colours import style_colour

Rows = Mapping[str, NDArray[Any]]

SIGNALS = {
    "speed_kph": ("Speed", "km/h"),
    "accel_mps2": ("Acceleration", "m/s²"),
    "headway_s": ("Headway", "s"),
    "lead_distance_m": ("Gap ahead", "m"),
    "fuel_lph": ("Fuel rate", "L/h"),
    "power_kw": ("Power", "kW"),
    "pedal_pct": ("Pedal", "%"),
    "gear": ("Gear", ""),
}
# The planes in which styles are shown, best first.
CLUSTERS = (
    ("speed_kph", "accel_mps2"),
    ("speed_kph", "fuel_lph"),
    ("speed_kph", "power_kw"),
    ("pedal_pct", "fuel_lph"),
    ("pedal_pct", "power_kw"),
    ("speed_kph", "pedal_pct"),
    ("pedal_pct", "accel_mps2"),
)
FEWEST_PLOTTED = 3  # known seconds of a signal
FOLLOWING_KPH = 20  # headway means little in a queue
STEPS_PER_UNIT = 100  # plotted values are rounded to hundredths, which compress well


def describe(summary: Mapping[str, Any], rows: Rows, tones: Mapping[str, int]) -> dict[str, Any]:
    """What trip.html needs. `tones` numbers the behaviour labels."""
    rows = {**rows, "headway_s": _headway_s(rows)}
    supply = supply_of(summary)
    shares = summary["behaviour_share"] or {}
    percents = whole_percents(shares)
    labels = [
        {"name": name, "tone": tones[name], "share": percents[name] / 100, "column": f"share_{name}"}
        for name in sorted(shares, key=tones.__getitem__)
    ]
    styles, style_index = _styles(rows, summary["economy_ranks"], supply.by_style)
    signals = [
        {"column": name, "name": title, "unit": unit, "forecast": _forecast_error(rows, name)}
        for name, (title, unit) in SIGNALS.items()
        if name in rows and np.isfinite(rows[name]).sum() >= FEWEST_PLOTTED
    ]
    columns = {
        "time_s": rows["time_s"],
        "style": style_index,
        **{name: rows[name] for name in SIGNALS if name in rows},
        **{f"next_{name}": rows[f"next_{name}"] for name in SIGNALS if f"next_{name}" in rows},
        **{label["column"]: rows[label["column"]] for label in labels},
    }
    return {
        "summary": summary,
        "supply": supply,
        "largest_share": max((max(s["share"], abs(s["used_share"])) for s in styles), default=1),
        "tone": tones.get(summary["behaviour"]),
        "score_causes": _score_causes(summary),
        "fuel_causes": _fuel_causes(summary, supply),
        "first_s": float(rows["time_s"][0]) if len(rows["time_s"]) else 0,
        "switches": _switches(style_index, len(styles)),
        "plots": {
            "labels": labels,
            "styles": styles,
            "signals": signals,
            "events": [event | {"tone": tones.get(event["label"])} for event in summary["events"]],
            "clusters": [pair for pair in CLUSTERS if set(pair) <= {each["column"] for each in signals}][:3],
            "columns": list(columns),
            "steps_per_unit": STEPS_PER_UNIT,
        },
        "values": np.round(np.stack(list(columns.values())) * STEPS_PER_UNIT).astype("<f4").tobytes(),
    }


def _score_causes(summary: Mapping[str, Any]) -> list[tuple[str, float, float]]:
    """Each cause that cost points, with them and the length of its bar, the gravest first."""
    lost = sorted((summary["score_by_cause"] or {}).items(), key=lambda pair: -pair[1])
    return [(cause, points, points / lost[0][1]) for cause, points in lost if points]


def _fuel_causes(summary: Mapping[str, Any], supply: Supply) -> list[dict[str, Any]]:
    shares, avoidable = summary["share_by_cause"] or {}, summary["avoidable_by_cause"] or {}
    percents = whole_percents(shares)
    longest = max((abs(share) for cause, share in shares.items() if cause != "needed"), default=0) or 1
    return [
        {
            "name": cause,
            "percent": percents[cause],
            "length": 0 if cause == "needed" else share / longest,  # it would dwarf the others
            "avoidable_part": avoidable.get(cause, 0) / share if share else 0,
            "used": supply.by_cause.get(cause),
        }
        for cause, share in shares.items()
    ]


def _headway_s(rows: Rows) -> NDArray[np.float64]:
    speed_kph = np.where(rows["speed_kph"] >= FOLLOWING_KPH, rows["speed_kph"], np.nan)
    return np.asarray(3.6 * rows["lead_distance_m"] / speed_kph)


def _styles(
    rows: Rows, ranks: Mapping[str, int], used: Mapping[str, float]
) -> tuple[list[dict[str, Any]], NDArray[np.float64]]:
    """The styles of this trip, the most economical first, and each row's place in that list."""
    styles: list[dict[str, Any]] = []
    index = np.full(len(rows["time_s"]), np.nan)
    styled_s = np.count_nonzero(rows["style_name"] != "")
    spent = sum(max(amount or 0, 0) for amount in used.values())  # a style that regenerates is negative
    for name in sorted(ranks, key=ranks.__getitem__):
        active = rows["style_name"] == name
        if active.any():
            index[active] = len(styles)
            styles.append(
                {
                    "name": name,
                    "colour": style_colour(name),
                    "share": np.count_nonzero(active) / styled_s,
                    "used": used.get(name),
                    "used_share": (used.get(name) or 0) / spent if spent else 0,
                }
            )
    of_time = whole_percents({style["name"]: style["share"] for style in styles})
    of_used = whole_percents({style["name"]: max(style["used_share"], 0) for style in styles})
    for style in styles:
        style["time_percent"], style["used_percent"] = of_time[style["name"]], of_used[style["name"]]
    return styles, index


def _switches(style_index: NDArray[np.float64], styles: int) -> list[list[int]]:
    """How often each style was followed by each other one."""
    pairs = style_index[:-1] * styles + style_index[1:]
    counts = np.bincount(pairs[np.isfinite(pairs)].astype(np.intp), minlength=styles**2)
    matrix = counts.reshape(styles, styles)
    np.fill_diagonal(matrix, 0)
    return [row.tolist() for row in matrix]


def _forecast_error(rows: Rows, name: str) -> dict[str, float] | None:
    """The forecast's error beside that of repeating the last value: RMSE, or for gears the share wrong."""
    if f"next_{name}" not in rows:
        return None
    measured = rows[name][1:]
    misses = np.stack([rows[f"next_{name}"][:-1] - measured, rows[name][:-1] - measured])
    misses = misses[:, np.isfinite(misses).all(axis=0)]
    if not misses.size:
        return None
    errors = (misses != 0).mean(axis=1) if name == "gear" else np.sqrt((misses**2).mean(axis=1))
    return {"error": float(errors[0]), "repeating": float(errors[1])}
