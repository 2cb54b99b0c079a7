"""A fleet as JSON, and its drivers as CSV."""

import csv
import io
import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from ..history.schema import FUEL_CAUSES, SCORE_CAUSES
from ..output.files import replacing
from ..output.spreadsheet import as_text

Entry = Mapping[str, Any]


def write_summary(path: Path, fleet: Entry) -> None:
    """One line for each driver, week or trip."""
    parts = []
    for name, part in fleet.items():
        lines = (
            "[\n" + ",\n".join(map(json.dumps, part)) + "\n]" if isinstance(part, list) else json.dumps(part)
        )
        parts.append(f"{json.dumps(name)}: {lines}")
    with replacing(path) as stream:
        stream.write(("{\n" + ",\n".join(parts) + "\n}\n").encode())


def write_drivers(path: Path, drivers: Sequence[Entry]) -> None:
    rows = [_flat(driver) for driver in drivers]
    text = io.StringIO()
    writer = csv.writer(text)  # with other line ends than CR LF, a CR within a name would not be quoted
    writer.writerow(rows[0])
    writer.writerows(
        [as_text(cell) if isinstance(cell, str) else cell for cell in row.values()] for row in rows
    )
    with replacing(path) as stream:
        stream.write(text.getvalue().encode())


def _flat(driver: Entry) -> dict[str, Any]:
    """Each part of a nested value gets a column."""
    low, high = driver["behaviour_score_range"] or (None, None)
    nested = {
        "behaviour_score_range": {"behaviour_score_low": low, "behaviour_score_high": high},
        "score_by_cause": {
            f"lost_to_{cause}": (driver["score_by_cause"] or {}).get(cause) for cause in SCORE_CAUSES
        },
        "harsh_events": {f"harsh_{kind}": count for kind, count in driver["harsh_events"].items()},
        "harsh_events_per_100km": {
            f"harsh_{kind}_per_100km": rate for kind, rate in driver["harsh_events_per_100km"].items()
        },
        "avoidable_by_cause": {
            f"avoidable_{cause}_share": (driver["avoidable_by_cause"] or {}).get(cause)
            for cause in FUEL_CAUSES
        },
        "advice": {"advice": driver["advice"][0]["text"] if driver["advice"] else None},
    }
    return {
        name: cell for key, value in driver.items() for name, cell in nested.get(key, {key: value}).items()
    }
