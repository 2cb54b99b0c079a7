"""The kinds of file that commands write, and how to recognise each, from this release or an earlier one."""

import re
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

HEAD_BYTES = 64 << 10


@dataclass(frozen=True)
class Kind:
    """`recognises` says whether an existing file is of this kind. Without it, no file is replaced."""

    name: str  # completes "is not ... from drivestyle"
    recognises: Callable[[Path], bool] | None = None


def begins(pattern: bytes, *, gzipped: bool = False) -> Callable[[Path], bool]:
    """A test of whether a file starts with a match of the regular expression."""

    def test(path: Path) -> bool:
        with path.open("rb") as stream:
            head = stream.read(HEAD_BYTES)
        try:
            head = zlib.decompressobj(wbits=31).decompress(head, HEAD_BYTES) if gzipped else head
        except zlib.error:
            return False
        return bool(re.match(pattern, head))

    return test


def _is_rows(path: Path) -> bool:
    names = rb"source\b.*\bstyle_name\b.*\beconomy_rank\b"
    if not begins(b"PAR1")(path):
        return begins(rb'(\{")?' + names)(path)
    from pyarrow.parquet import read_schema

    try:
        return bool(re.match(names, ",".join(read_schema(path).names).encode()))
    except (OSError, ValueError):
        return False


_FIRST_TRIP = rb'\{\s*"trips":\s*\[\s*\{\s*"source":\s*"(?:[^"\\]|\\.)*",\s*'

ROWS = Kind("a file of rows", _is_rows)
SUMMARY = Kind("a summary of replayed trips", begins(_FIRST_TRIP + rb'"trip":(?s:.*)"scored_share"'))
BOARD_TRIPS = Kind("a board's trips", begins(_FIRST_TRIP + rb'"vehicle":|\{\s*"trips":\s*\[\]\s*\}\s*$'))
REPORT = Kind("a trip report", begins(rb"\s*<!doctype html>(?s:.*)<nav><b>drivestyle</b> Trip report"))
HISTORY = Kind("a history", begins(rb"SQLite format 3\0(?s:.{52})DSty"))  # it is added to, not replaced
FLEET_PAGE = Kind("a fleet page", begins(rb"\s*<!doctype html>(?s:.*)<nav><b>drivestyle</b> Fleet"))
FLEET_SUMMARY = Kind("a fleet's summary", begins(rb'\{\s*"total":\s*\{\s*"drivers":'))
FLEET_TABLE = Kind("a table of drivers", begins(rb"(\xef\xbb\xbf)?driver,rank,trips,"))
MODEL = Kind("a model", begins(rb'\{\s*"format":\s*"drivestyle model"'))
TRACE = Kind("a trace of training", begins(rb"sweep,log_probability\r?\n"))
EVALUATION = Kind("an evaluation", begins(rb'\{\s*"trips":\s*\d+,\s*"simulated_trips":'))
SIMULATED_LOG = Kind("a simulated drive", begins(rb"\(1717228800\.\d00[05]00\) can0 ", gzipped=True))
ESTIMATOR = Kind("an estimator's file", begins(rb"DSE\d"))
EXPORTED_SOURCE = Kind(
    "an exported module", begins(rb'"""The drivestyle core, as `drivestyle export` linked')
)
EXPORTED_MPY = Kind("an exported module", begins(rb"M\x06(?s:.*)drivestyle\.py\0(?s:.*)Estimator\0"))
# These are written in order to be edited, so an existing one may hold somebody's work.
LABELS = Kind("a labels file")
PROFILE = Kind("a profile")
