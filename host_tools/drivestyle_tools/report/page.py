"""Writes the trip report. The answers are plain HTML; only the plots need the script."""

from collections.abc import Mapping, Sequence
from importlib.metadata import distribution
from pathlib import Path
from typing import Any, Protocol

from ..display.tones import tones
from .figures import Rows, describe
from .overview import overview
from .problems import MEANINGS
from .templates import write_page


class Trip(Protocol):
    @property
    def summary(self) -> Mapping[str, Any]: ...
    @property
    def rows(self) -> Rows: ...


def write_report(path: Path, trips: Sequence[Trip], failures: Sequence[str] = ()) -> None:
    """`failures` says, for each log that could not be read, which it was and why."""
    columns = (name for trip in trips for name in trip.rows if name.startswith("share_"))
    order = trips[0].summary["behaviour_model"]["order"] or ()
    numbered = tones(dict.fromkeys(name.removeprefix("share_") for name in columns), order)
    plotly = distribution("plotly").locate_file("plotly/package_data/plotly.min.js")
    write_page(
        path,
        "report.html",
        trips=[describe(trip.summary, trip.rows, numbered) for trip in trips],
        overview=overview([trip.summary for trip in trips]),
        failures=failures,
        meanings=MEANINGS,
        plotly=Path(str(plotly)).read_bytes(),
    )
