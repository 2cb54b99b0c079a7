"""The labels file, which says how each trip was driven."""

import csv
import io
import unicodedata
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath

from drivestyle.behaviour.layout import MAX_LABELS

from ..errors import UserError
from ..logs.source import ByteReader
from ..model.behaviour import MAX_NAME_CHARACTERS
from ..output.files import replacing
from ..output.spreadsheet import as_text, from_text
from ..output.wording import is_legible
from ..tables.header import MAX_LINE_BYTES, shown, too_long
from ..tables.shape import find_header
from ..tables.text import Delimited

MAX_FILE_BYTES = 16 << 20
MAX_FILE_LINES = 200_000
LEVELS = ("careful", "moderate", "aggressive")  # the bundled models' labels, calmest first
NO_ORDER = "none"
RULE = "rule"
SIMULATED = "simulated"
_COLUMNS = {"trip": ("trip",), "labels": ("labels", "label"), "driver": ("driver",), "origin": ("origin",)}


@dataclass(frozen=True)
class TripLabels:
    labels: tuple[str, ...]
    driver: str | None = None
    rule_made: bool = False
    simulated: bool = False


def trip_name(log: Path | str) -> str:
    """The key of a log in the labels: its file name, with accents composed as most systems type them."""
    return unicodedata.normalize("NFC", PureWindowsPath(log).name)


def read_labels(path: Path) -> dict[str, TripLabels]:
    """Names that differ only in letter case are one name, spelled as it first appears."""
    trips: dict[str, TripLabels] = {}
    lines: dict[str, int] = {}
    spellings: dict[str, str] = {}
    drivers: dict[str, str] = {}
    for line, cells in _rows(path):
        place = f"{path}, line {line}"
        trip, driver = trip_name(cells["trip"]), cells.get("driver")
        names = [name for name in map(_label_name, cells["labels"].split("+")) if name]
        if not trip or not names:
            raise UserError(
                f"{place}: the row has no {'label' if trip else 'trip'}. Fill it in, or remove it."
            )
        for name in names:
            _check_name(place, name)
            spellings.setdefault(name.casefold(), name)
        if len(spellings) > MAX_LABELS:
            raise UserError(
                f"{place}: this makes more than {MAX_LABELS} label names ({', '.join(spellings.values())}). "
                "Correct any that are misspelt, or merge some."
            )
        origin = cells.get("origin", "").casefold()
        entry = TripLabels(
            tuple(dict.fromkeys(spellings[name.casefold()] for name in names)),
            drivers.setdefault(driver.casefold(), driver) if driver else None,
            rule_made=origin == RULE,
            simulated=origin == SIMULATED,
        )
        if trips.setdefault(trip, entry) != entry:
            raise UserError(
                f"{place}: {shown(trip)} is labelled differently in line {lines[trip]}. "
                "Keep one row, and join its labels with +."
            )
        lines.setdefault(trip, line)
    if not trips:
        raise UserError(f"{path} labels no trip. Add a row for each log below the header.")
    return trips


def write_labels(path: Path, trips: Mapping[str, TripLabels]) -> None:
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(_COLUMNS)
    for trip, entry in trips.items():
        origin = RULE if entry.rule_made else SIMULATED if entry.simulated else ""
        cells = (trip, "+".join(entry.labels), entry.driver or "", origin)
        writer.writerow(map(as_text, cells))
    with replacing(path) as stream:
        stream.write(text.getvalue().encode())


def _label_name(typed: str) -> str:
    """Full-width letters and a closing full stop would otherwise make a new label, unnoticed."""
    return unicodedata.normalize("NFKC", typed).strip().removesuffix(".")


def _check_name(place: str, name: str) -> None:
    if len(name) > MAX_NAME_CHARACTERS or not is_legible(name) or set(name) & set(",;"):
        raise UserError(
            f"{place}: {shown(name)} cannot be a label. Use at most {MAX_NAME_CHARACTERS} printable "
            "characters without commas or semicolons, and join several labels with +."
        )


def _rows(path: Path) -> Iterator[tuple[int, dict[str, str]]]:
    with ByteReader(path) as source:
        data = source.read(MAX_FILE_BYTES + 1)
    if source.cut:
        raise UserError(f"{path} is cut off. Copy it again.")
    if len(data) > MAX_FILE_BYTES or max(map(data.count, b"\r\n")) > MAX_FILE_LINES:
        raise UserError(
            f"{path} is larger than {MAX_FILE_BYTES >> 20} MB or {MAX_FILE_LINES:,} lines, "
            "the limit for labels. Split it."
        )
    remedy = "The header must name the columns trip and labels."
    grid = Delimited(path, data, whole=True)
    header = find_header(grid, _COLUMNS, ("driver", "origin"), remedy)
    positions = {name: at.position for name, names in _COLUMNS.items() if (at := header.column(path, names))}
    body = io.StringIO("".join(grid.start.split("\n", header.line)[header.line :]))
    reader = csv.reader(body, delimiter=header.split, skipinitialspace=True)
    line = header.line + 1
    try:
        for row in reader:
            cells = [unicodedata.normalize("NFC", from_text(cell.strip())).strip() for cell in row]
            named = {name: "".join(cells[at : at + 1]) for name, at in positions.items()}
            if sum(map(len, cells)) > MAX_LINE_BYTES:
                raise too_long(path, line)
            if any(named.values()) and not (len(cells) == 1 and cells[0].startswith("#")):
                _check_row(f"{path}, line {line}", named, surplus=any(cells[header.width :]))
                yield line, named
            line = header.line + reader.line_num + 1
    except csv.Error as error:
        raise too_long(path, line) from error


def _check_row(place: str, named: dict[str, str], surplus: bool) -> None:
    text = "".join(named.values())
    if "\ufffd" in text:
        raise UserError(f"{place}: the text is not UTF-8. Save the file as CSV in UTF-8.")
    if "\n" in text or "\r" in text:
        raise UserError(f"{place}: a cell runs over several lines. Look for an unclosed quotation mark.")
    if surplus:
        raise UserError(f"{place}: the row has more cells than the header. Join several labels with +.")
    if [named["trip"].casefold(), named["labels"].casefold()] == ["trip", "labels"]:
        raise UserError(f"{place}: the header is repeated. Remove this row.")


def order_of(names: Collection[str], typed: str | None) -> tuple[str, ...]:
    """The label names from the calmest on, as `--order` gives them; empty if they have no order.

    Without that option they have one only if all of them are the bundled models' own.
    """
    spellings = {name.casefold(): name for name in names}
    if typed is None:
        known = spellings.keys() <= set(LEVELS)
        return tuple(spellings[name] for name in LEVELS if known and name in spellings)
    order = [_label_name(name).casefold() for name in typed.split(",")]
    if order == [NO_ORDER]:
        return ()
    if sorted(order) != sorted(spellings):
        raise UserError(
            f"--order {shown(typed)} does not name each label once: {', '.join(sorted(names))}. "
            f"Give them from the calmest on, with commas between, or give {NO_ORDER}."
        )
    return tuple(spellings[name] for name in order)
