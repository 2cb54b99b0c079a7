"""Read and write the slots and the archive of trips that a board's firmware keeps."""

import io
from dataclasses import dataclass
from typing import Any

import numpy as np

from drivestyle.saving import (
    STATE_OVERHEAD_BYTES,
    read_record,
    record_number,
    size_bytes,
    trip_parts,
    write_record,
)
from drivestyle_firmware.keeper import HOLDS_TRIP, SLOT_COUNTERS, TRIPS_MADE, slot_parts
from drivestyle_firmware.trips import KEPT_TRIPS, place_of_trip

from ..replay.buffers import Buffers, model_buffers
from ..replay.notes import lost_frame_notes
from ..replay.totals import trip_totals
from ..saved import format_1
from ..saved.versions import refuse_newer_state
from .connection import Connection
from .flashed import Flashed

Trips = dict[int, dict[str, Any]]  # summaries, by number. A board has no calendar.


@dataclass(frozen=True)
class Saved:
    trips: Trips
    buffers: Buffers  # of the flashed model, with what has been learnt since


def read_slots(link: Connection, flashed: Flashed) -> list[bytes]:
    slots = [link.read(path) or b"" for path in flashed.settings["slots"]]
    for slot in slots:
        refuse_newer_state(slot, link.port)
    return slots


def holds_anything(link: Connection, flashed: Flashed) -> bool:
    return any(slot.strip(b"\0") for slot in read_slots(link, flashed))


def read_format_1(link: Connection, flashed: Flashed) -> format_1.State | None:
    settings = flashed.settings
    return format_1.State.newest(read_slots(link, flashed), settings["identity"], _real_type(settings))


def read_saved(link: Connection, flashed: Flashed) -> Saved | None:
    """None if neither slot is whole."""
    identity, buffers = flashed.settings["identity"], _blank_buffers(flashed)
    parts = slot_parts(counters := np.zeros(SLOT_COUNTERS, np.int32), buffers)
    slots = map(io.BytesIO, read_slots(link, flashed))
    newest = max(slots, key=lambda slot: record_number(slot, identity, parts))
    if not record_number(newest, identity, parts):
        return None
    read_record(newest, parts)
    latest = int(counters[TRIPS_MADE])
    trips = {latest: _summary(latest, buffers, flashed)} if counters[HOLDS_TRIP] else {}
    for path in flashed.settings["archives"]:
        if missing := [
            number for number in range(max(latest - KEPT_TRIPS, 0) + 1, latest) if number not in trips
        ]:
            trips |= _archived(link.read(path) or b"", missing, flashed)
    return Saved(trips, buffers)


def _archived(content: bytes, numbers: list[int], flashed: Flashed) -> Trips:
    archive, buffers, trips = io.BytesIO(content), _blank_buffers(flashed), {}
    parts = trip_parts(buffers)
    for number in numbers:
        archive.seek(place_of_trip(number, parts))
        if record_number(archive, flashed.settings["identity"], parts) == number:
            read_record(archive, parts)
            trips[number] = _summary(number, buffers, flashed)
    return trips


def _summary(number: int, buffers: Buffers, flashed: Flashed) -> dict[str, Any]:
    notes = list(lost_frame_notes(buffers.state))
    return {"trip": number, "started": None, **trip_totals(buffers, flashed.model), "notes": notes}


def write_saved(link: Connection, flashed: Flashed, learnt: Buffers, trips_made: int) -> None:
    """Leave an empty archive, and both slots with this learning. The next trip follows `trips_made`."""
    settings = flashed.settings
    buffers, counters = _with_its_floats(learnt, settings), np.zeros(SLOT_COUNTERS, np.int32)
    counters[TRIPS_MADE] = trips_made
    parts = slot_parts(counters, buffers)
    for path in (*settings["slots"], *settings["archives"]):
        link.make_folder(path.rpartition("/")[0])
    for number, path in enumerate(settings["slots"], 2):  # a slot's place is its number's parity
        write_record(slot := io.BytesIO(), settings["identity"], number, parts)
        link.write(path, slot.getvalue())
    for path in settings["archives"]:
        link.write_zeros(path, archive_bytes(buffers))


def archive_bytes(buffers: Buffers) -> int:
    return KEPT_TRIPS * (size_bytes(trip_parts(buffers)) + STATE_OVERHEAD_BYTES)


def slot_bytes(flashed: Flashed) -> int:
    buffers = _with_its_floats(flashed.buffers(), flashed.settings)
    return size_bytes(slot_parts(np.zeros(SLOT_COUNTERS, np.int32), buffers)) + STATE_OVERHEAD_BYTES


def _real_type(settings: dict[str, Any]) -> str:
    return "<i4" if settings["fixed"] else f"<f{settings['float_bytes']}"


def _with_its_floats(buffers: Buffers, settings: dict[str, Any]) -> Buffers:
    return buffers._replace(mixture=buffers.mixture.astype(_real_type(settings)))


def _blank_buffers(flashed: Flashed) -> Buffers:
    """To read saved parts into. They are laid out as today, wherever the board's own code has those parts."""
    settings = flashed.settings
    return _with_its_floats(
        model_buffers(flashed.model, settings["gears"], fixed=settings["fixed"]), settings
    )
