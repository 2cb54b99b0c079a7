"""Writes the report. The answers are plain HTML; only the plots need the script."""

import base64
import gzip
from collections.abc import Mapping, Sequence
from importlib.metadata import distribution
from pathlib import Path
from typing import Any, Protocol

import jinja2

from ..display.tones import tones
from ..locations import PACKAGE
from ..output.files import replacing
from ..output.wording import amount, clock, date, number, percent, span
from .figures import Rows, describe

ASSETS = Path(__file__).with_name("assets")
MEANINGS = {
    "short_frames": "frames with fewer bytes than their DBC states, left out",
    "remote_frames": "requests for a frame, which hold no data",
    "error_frames": "faults that a controller reported on the bus",
    "not_available": "readings that their sender marked as not available",
    "out_of_range": "readings outside what is possible, left out",
    "speed_spikes": "jumps in speed that no vehicle can make, left out",
    "stale_signals": "times a signal stopped coming, and was unknown until it came back",
    "stuck_signals": "times a signal stood still while the vehicle did not",
    "clock_steps": "times the log's clock ran backwards",
}


class Trip(Protocol):
    @property
    def summary(self) -> Mapping[str, Any]: ...
    @property
    def rows(self) -> Rows: ...


def write_report(path: Path, trips: Sequence[Trip]) -> None:
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader([ASSETS, PACKAGE / "display" / "static"]),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters.update({f.__name__: f for f in (amount, clock, date, number, percent, span, packed)})
    columns = (name for trip in trips for name in trip.rows if name.startswith("share_"))
    numbered = tones(dict.fromkeys(name.removeprefix("share_") for name in columns))
    plotly = distribution("plotly").locate_file("plotly/package_data/plotly.min.js")
    page = templates.get_template("page.html").generate(
        trips=[describe(trip.summary, trip.rows, numbered) for trip in trips],
        meanings=MEANINGS,
        plotly=Path(str(plotly)).read_bytes(),
    )
    with replacing(path) as stream:
        # A file name need not be valid Unicode.
        stream.writelines(part.encode(errors="replace") for part in page)


def packed(data: bytes) -> str:
    return base64.b64encode(gzip.compress(data, compresslevel=1, mtime=0)).decode()
