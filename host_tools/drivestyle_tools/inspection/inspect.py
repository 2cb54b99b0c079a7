"""The steps of `drivestyle inspect`."""

import shlex
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import product
from pathlib import Path

from ..errors import UserError
from ..logs.reader import Log
from ..output import kinds
from ..output.files import check_outputs, replacing
from ..output.terminal import say
from ..replay.engine import expect_replay
from ..replay.source import Source, fitting_vehicles, open_recording
from ..tables.header import shown
from ..vehicles.profile_file import built_in_names
from ..vehicles.vehicle import Vehicle, load_vehicle
from .dbc_search import dbc_files
from .draft import draft, load_draft
from .identifiers import print_identifiers
from .offers import Offers
from .printing import print_buses, print_offers
from .profile_text import Outline, profile_text
from .signals import signal_traces
from .survey import Survey, survey
from .traces import Trace

COLUMNS_SHOWN = 40


def _draft_for_log(outline: Outline, found: Survey, dbc_paths: Sequence[Path]) -> None:
    traces: list[Trace] = []
    taken: set[tuple[str, str]] = set()  # of two files that name the same message, a profile takes the first
    for file in dbc_files(dbc_paths, found):
        outline.messages[file.path] = file.names()
        own = [(trace.place, trace) for trace in signal_traces(file, found) if trace.place]
        places = {place for place, _ in own}
        channels = sorted({place.channel for place in places})
        where = " and ".join(channels) or "any channel"
        say(f"{file.path.name}: {len(places)} of its {len(file.names())} messages are on {where}.")
        traces += [trace for place, trace in own if (place.channel, place.message) not in taken]
        taken.update(product(channels, file.names()))
    draft(outline, traces)


def _draft_for_table(outline: Outline) -> None:
    from ..vehicles.recognition import recognise  # a log need not wait for the libraries that read tables
    from .columns import column_traces

    found = recognise(outline.log)
    outline.table = found.table
    outline.table_doubt = f"CHECK: {found.doubts['time']}." if "time" in found.doubts else ""
    outline.known = {name: entry for name, entry in found.signals.items() if name not in found.doubts}
    faults: dict[str, str] = {}
    try:
        draft(outline, column_traces(found, outline.known, faults))
    except UserError as error:
        raise UserError(next(iter(faults.values()), str(error))) from None  # speed is the first to be read
    if "speed" in found.doubts and "speed" in found.signals and not outline.chosen["speed"].doubts:
        outline.chosen["speed"].doubts.append(found.doubts["speed"])
    for fault in faults.values():
        say(f"A column was passed over: {fault}")


def _present_draft(outline: Outline, out: Path | None, *, print_all: bool) -> None:
    """Replay the log with the draft, which checks it, and then print or write it."""
    unchecked = load_draft(profile_text(outline), outline.folder)
    offers = Offers(Source(outline.log, Vehicle(replace(unchecked.profile, checks=()))), outline.survey, ())
    outline.failures = offers.failures
    if print_all:
        print_offers(offers)
    if outline.failures:
        say("", "This draft fails its own check, and will give wrong results until it is corrected.")
    if not out:
        print(f"\n{profile_text(outline)}")
        say("To keep this draft, add --out FILE.toml.")
        return
    with replacing(out) as stream:
        stream.write(profile_text(outline).encode())
    command = shlex.join(["drivestyle", "replay", _as_argument(outline.log), "--vehicle", _as_argument(out)])
    say("", *outline.findings(), f"Wrote {out}. Check it, then: {command}")


def _as_argument(path: Path) -> str:
    """So that it is taken for neither an option nor a built-in vehicle."""
    return f"./{path}" if str(path).startswith("-") or str(path) in built_in_names() else str(path)


def _survey(log: Log, *, has_dbc: bool) -> Survey:
    found = survey(log.batches(), log.channels)
    if not found:
        raise UserError(
            f"{log.path} holds no frame. An OBD port behind a gateway is silent until it is polled; "
            "otherwise check the logger's bit rate and wiring."
        )
    print_buses(log, found, has_dbc=has_dbc)
    if not has_dbc:
        print_identifiers(found)
    return found


def _built_in_for_log(log: Log) -> list[Vehicle]:
    fitting = fitting_vehicles(log)
    if fitting:
        names = " and ".join(each.name for each in fitting)
        say(
            f"It fits the built-in {names}"
            + (", so choose with --vehicle." if fitting[1:] else ", which needs no profile.")
        )
    else:
        say("No built-in vehicle fits.")
    return fitting


def _built_in_for_table(path: Path) -> list[Vehicle]:
    from ..replay.table_source import open_part
    from ..tables.formats import open_grid
    from ..vehicles.recognition import find_columns

    names = [column.name for column in find_columns(open_grid(path)).columns]
    more = f" and {len(names) - COLUMNS_SHOWN:,} more" * (len(names) > COLUMNS_SHOWN)
    say(
        f"{path.name}: no CAN log, so taken as a table.",
        f"Columns: {', '.join(map(shown, names[:COLUMNS_SHOWN]))}{more}.",
    )
    with suppress(UserError):
        vehicle = open_part(path, None).vehicle
        fits = (
            f"fits the built-in {vehicle.name}"
            if vehicle.name in built_in_names()
            else f"is read as {vehicle.name}"
        )
        say(f"It {fits}, which needs no profile.")
        return [vehicle]
    return []


def inspect(
    path: Path, vehicle_name: str | None, channels: Sequence[str], dbc_paths: Sequence[Path], out: Path | None
) -> None:
    given = [load_vehicle(vehicle_name)] if vehicle_name else []
    check_outputs([(out, kinds.PROFILE)], [path, *dbc_paths])
    log = open_recording(path)
    if log and out and not dbc_paths:
        raise UserError(f"A profile for the CAN log {path} is drafted from DBC files. Add --dbc FILE.")
    if dbc_paths and not log:
        raise UserError(f"{path} is not a CAN log in a known format. If it is a table, leave out --dbc.")

    expect_replay()
    found = _survey(log, has_dbc=bool(given or dbc_paths)) if log else None
    vehicles = given or (_built_in_for_log(log) if log else _built_in_for_table(path))
    is_drafting = bool(dbc_paths if found else out or not vehicles)
    for vehicle in given if is_drafting else vehicles:
        offers = Offers(Source(path, vehicle), found, channels)
        print_offers(offers)
        for failure in offers.failures:
            say(f"Failed check: {failure}.")
    if is_drafting:
        outline = Outline(path, out.parent if out else Path(), found)
        if found:
            _draft_for_log(outline, found, dbc_paths)
        else:
            _draft_for_table(outline)
        _present_draft(outline, out, print_all=not given)
    elif not vehicles:
        say("To draft a profile, add --dbc with the vehicle's DBC files, or with a folder to search.")
