"""The steps of `drivestyle inspect`."""

import shlex
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from ..errors import UserError
from ..logs.reader import Log
from ..output import kinds
from ..output.files import check_outputs, replacing
from ..output.terminal import say
from ..replay.source import Source, fitting_table, fitting_vehicles, open_recording
from ..tables.formats import open_grid
from ..tables.header import shown
from ..vehicles.dbc_files import load_dbc
from ..vehicles.profile_file import built_in_names
from ..vehicles.recognition import find_columns, recognise
from ..vehicles.vehicle import Vehicle, load_vehicle
from .columns import column_traces
from .draft import draft, load_draft
from .offers import Offers
from .printing import print_buses, print_offers
from .profile_text import Outline
from .signals import signal_traces
from .survey import Survey, survey
from .traces import Trace

COLUMNS_SHOWN = 40


def _draft_for_log(outline: Outline, found: Survey, dbc_paths: Sequence[Path]) -> str:
    traces: dict[tuple[str, str], Trace] = {}
    for file in map(load_dbc, dbc_paths):
        outline.messages[file.path] = file.names()
        own = list(signal_traces(file, found))
        places = {trace.place for trace in own if trace.place}
        channels = " and ".join(sorted({place.channel for place in places})) or "any channel"
        say(f"{file.path.name}: {len(places)} of its {len(file.names())} messages are on {channels}.")
        for trace in own:  # of two files that name the same signal, a profile takes the first
            traces.setdefault((trace.place.channel if trace.place else "", trace.reference), trace)
    return draft(outline, list(traces.values()))


def _draft_for_table(outline: Outline) -> str:
    found = recognise(outline.log)
    outline.table = found.table
    outline.table_doubt = f"CHECK: {found.doubts['time']}." if "time" in found.doubts else ""
    faults: dict[str, str] = {}
    try:
        text = draft(outline, column_traces(found, faults))
    except UserError as error:
        raise UserError(next(iter(faults.values()), str(error))) from None  # speed is the first to be read
    for fault in faults.values():
        say(f"A column was passed over: {fault}")
    return text


def _survey(log: Log) -> Survey:
    found = survey(log.batches(), log.channels)
    if not found:
        raise UserError(
            f"{log.path} holds no frame. An OBD port behind a gateway is silent until it is polled; "
            "otherwise check the logger's bit rate and wiring."
        )
    print_buses(log, found)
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
    names = [column.name for column in find_columns(open_grid(path)).columns]
    more = f" and {len(names) - COLUMNS_SHOWN:,} more" * (len(names) > COLUMNS_SHOWN)
    say(
        f"{path.name}: no CAN log, so taken as a table.",
        f"Columns: {', '.join(map(shown, names[:COLUMNS_SHOWN]))}{more}.",
    )
    with suppress(UserError):
        vehicle = fitting_table(path)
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

    found = _survey(log) if log else None
    vehicles = given or (_built_in_for_log(log) if log else _built_in_for_table(path))
    outline = Outline(path, out.parent if out else Path(), found)
    text = None
    if found and dbc_paths:
        text = _draft_for_log(outline, found, dbc_paths)
    elif not found and (out or not vehicles):
        text = _draft_for_table(outline)
    if text and not given:
        vehicles, channels = [load_draft(text, outline.folder)], ()
    for vehicle in vehicles:
        print_offers(Offers(Source(path, vehicle), found, channels))
    if text:
        print(f"\n{text}")
    if text and out:
        with replacing(out) as stream:
            stream.write(text.encode())
        say(
            f"Wrote {out}. Check it, then: drivestyle replay {shlex.join([str(path), '--vehicle', str(out)])}"
        )
    elif text:
        say("To keep this draft, add --out FILE.toml.")
    elif not vehicles:
        say("To draft a profile, add --dbc FILE for each of the vehicle's DBC files.")
