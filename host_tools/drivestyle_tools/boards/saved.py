"""Fetch and reset what a board has saved. The firmware's own store works on copies of the slots."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from drivestyle.sensing.layout import LEARNT, LEARNT_RATIOS
from drivestyle_firmware.store import Store
from drivestyle_firmware.trips import KEPT_TRIPS, TOTALS_SIZE, TRIP_SIZE, TRIPS_MADE, place_of_trip

from ..errors import UserError
from ..model.file import Model
from ..replay.totals import trip_totals
from .connection import Connection
from .flashed import Flashed
from .image import blank_parts
from .state_format import refuse_newer_state

RATIOS = LEARNT_RATIOS - LEARNT


def trips_in(trips: NDArray[np.int32], model: Model) -> list[dict[str, Any]]:
    """Oldest first. A board has no calendar, so they have numbers and no dates."""
    made = int(trips[TRIPS_MADE])
    electric = model.vehicle_class == "electric"
    summaries = []
    for number in range(max(made - KEPT_TRIPS, 0) + 1, made + 1):
        words = trips[place_of_trip(number) :][:TRIP_SIZE].tolist()
        totals = trip_totals(words[:TOTALS_SIZE], words[TOTALS_SIZE:], model.behaviour.labels, electric)
        summaries.append({"trip": number, "started": None, **totals})
    return summaries


@contextmanager
def _copied_store(link: Connection, flashed: Flashed) -> Iterator[Store]:
    if not flashed.settings["slots"]:
        raise UserError(
            f"{link.port} has no safe place to save, so it holds no trips and has learnt nothing."
        )
    with tempfile.TemporaryDirectory() as folder:
        copies = [Path(folder, name) for name in "ab"]
        for copy, slot in zip(copies, flashed.settings["slots"], strict=True):
            copy.write_bytes(link.read(slot) or b"")
            refuse_newer_state(copy.read_bytes(), link.port)
        yield Store(list(map(str, copies)), flashed.settings["identity"])


def pull(link: Connection, flashed: Flashed) -> tuple[list[dict[str, Any]], Model]:
    """The saved trips, and the flashed model with all that it has learnt since."""
    settings, model = flashed.settings, flashed.model
    trips, state, mixture = parts = blank_parts(settings)
    with _copied_store(link, flashed) as store:
        if not store.load(parts):
            return [], model
    try:
        style = model.style.with_learnt(mixture, settings["gears"], settings["fixed"])
    except ValueError as error:
        raise UserError(
            f"{link.port} has learnt no usable model: {error}. Run `drivestyle board reset`."
        ) from error
    gear_seconds = tuple(state[RATIOS:].tolist()) if state[RATIOS:].any() else ()
    return trips_in(trips, model), replace(model, style=style, gear_seconds=gear_seconds)


def reset(link: Connection, flashed: Flashed, *, forget_trips: bool) -> None:
    """The styles start afresh. Gear ratios and the pedal's rest belong to the vehicle, and stay."""
    settings = flashed.settings
    trips, _, mixture = parts = blank_parts(settings)
    with _copied_store(link, flashed) as store:
        if not store.load(parts):
            return
        mixture[:] = flashed.model.style.buffers(settings["gears"], settings["fixed"])[1][-len(mixture) :]
        if forget_trips:
            trips[:] = 0
        for _ in store.paths:  # the older slot first, and both, so that nothing old can come back
            store.save(parts)
            link.write(settings["slots"][store.saves % 2], Path(store.paths[store.saves % 2]).read_bytes())
