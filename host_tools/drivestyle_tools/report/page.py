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
from ..outputs import replacing
from ..wording import clock, counted, date, number, percent, span
from .figures import Rows, describe, style_colours

ASSETS = Path(__file__).with_name("assets")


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
    templates.filters.update({f.__name__: f for f in (clock, counted, date, number, percent, span, packed)})
    colours = style_colours([trip.rows for trip in trips])
    labels = dict.fromkeys(label for trip in trips for label in trip.summary.get("behaviour_share") or ())
    numbered = tones(labels)
    plotly = distribution("plotly").locate_file("plotly/package_data/plotly.min.js")
    page = templates.get_template("page.html").generate(
        trips=[describe(trip.summary, trip.rows, colours, numbered) for trip in trips],
        plotly=Path(str(plotly)).read_bytes(),
    )
    with replacing(path) as stream:
        # A file name need not be valid Unicode.
        stream.writelines(part.encode(errors="replace") for part in page)


def packed(data: bytes) -> str:
    return base64.b64encode(gzip.compress(data, compresslevel=1, mtime=0)).decode()
