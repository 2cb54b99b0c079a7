"""Fills in the templates of assets/, for the trip report and the fleet page alike."""

import base64
import gzip
from pathlib import Path
from typing import Any

import jinja2

from ..locations import PACKAGE
from ..output import wording
from ..output.files import replacing

ASSETS = Path(__file__).with_name("assets")
FILTERS = (
    wording.amount,
    wording.clock,
    wording.count_of,
    wording.date,
    wording.number,
    wording.percent,
    wording.span,
)


def write_page(path: Path, template: str, **values: Any) -> None:
    """Every value is escaped, so users' names stay text."""
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader([ASSETS, PACKAGE / "display" / "static"]),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters.update({each.__name__: each for each in (*FILTERS, packed)})
    page = templates.get_template(template).render(values, causes=wording.CAUSES)
    with replacing(path) as stream:
        stream.write(page.encode(errors="replace"))  # a file name need not be valid Unicode


def packed(data: bytes) -> str:
    return base64.b64encode(gzip.compress(data, compresslevel=1, mtime=0)).decode()
