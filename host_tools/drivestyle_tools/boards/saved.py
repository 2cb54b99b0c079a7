"""Fetch and reset what a board has saved, and carry it over to a new flash."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from drivestyle.saving import learnt_parts
from drivestyle.sensing.layout import LEARNT_RATIOS, RATIO_BINS

from ..errors import UserError
from ..model.file import Model
from ..model.fuel import FuelModel
from ..replay.buffers import Buffers, styles_checksum
from ..saved import format_1
from ..vehicles.vehicle import Vehicle
from .connection import Connection
from .flashed import Flashed
from .slots import holds_anything, read_format_1, read_saved, write_saved
from .trip_book import TripBook


@dataclass(frozen=True)
class Holdings:
    """All that a board has saved."""

    book: TripBook  # with the trips that the firmware holds added
    learnt: Buffers | format_1.State | None


def read_holdings(link: Connection, flashed: Flashed) -> Holdings:
    settings, book = flashed.settings, TripBook.read(link)
    if settings["state_format"] == 1:
        if state := read_format_1(link, flashed):
            trips = state.trips(flashed.model.behaviour.labels, flashed.model.vehicle_class == "electric")
            book.add({trip["trip"]: trip for trip in trips}, settings["vehicle"])
        return Holdings(book, state)
    if saved := read_saved(link, flashed):
        book.add(saved.trips, settings["vehicle"])
    return Holdings(book, saved.buffers if saved else None)


def _holdings_of_saving_board(link: Connection, flashed: Flashed) -> Holdings:
    if not flashed.settings["slots"]:
        raise UserError(
            f"{link.port} has no safe place to save, so it holds no trips and has learnt nothing."
        )
    held = read_holdings(link, flashed)
    if not held.learnt and holds_anything(link, flashed):
        raise UserError(
            f"{link.port} holds a saved state that is damaged, or that this drivestyle cannot read. Use the "
            "release that flashed it, or give it up with `drivestyle flash --discard-saved`."
        )
    return held


def pull(link: Connection, flashed: Flashed) -> tuple[TripBook, Model]:
    """The saved trips, and the flashed model with all that it has learnt since."""
    held = _holdings_of_saving_board(link, flashed)
    model, learnt = flashed.model, held.learnt
    try:
        if isinstance(learnt, format_1.State):
            model = _with_learnt(flashed, learnt.mixture, learnt.start["ratios"][0])
        elif learnt:
            model = _with_learnt(flashed, learnt.mixture, learnt.state[LEARNT_RATIOS:][:RATIO_BINS])
            model = replace(model, fuel=FuelModel.of(learnt.coach))
    except ValueError as error:
        raise UserError(
            f"{link.port} has learnt no usable model: {error}. Run `drivestyle board reset`."
        ) from error
    return held.book, model


def _with_learnt(flashed: Flashed, mixture: NDArray[Any], ratios: NDArray[np.int32]) -> Model:
    style = flashed.model.style.with_learnt(mixture, flashed.settings["gears"], flashed.settings["fixed"])
    return replace(flashed.model, style=style, gear_seconds=tuple(ratios.tolist()) if ratios.any() else ())


def note_pulled(link: Connection, last_trip: int) -> None:
    """Call once the trips are safe on the desktop."""
    book = TripBook.read(link)
    if book.pulled != last_trip:
        book.pulled = last_trip
        book.write(link)


def reset(link: Connection, flashed: Flashed, *, forget_trips: bool) -> None:
    """The styles start afresh. What was learnt of the vehicle, such as its gear ratios, stays."""
    settings, held = flashed.settings, _holdings_of_saving_board(link, flashed)
    book, learnt = held.book, held.learnt
    _, mixture = flashed.model.style.buffers(settings["gears"], settings["fixed"])
    if forget_trips:
        book.forget()
    book.write(link)
    if isinstance(learnt, format_1.State):
        learnt.mixture[:] = mixture[-len(learnt.mixture) :]
        if forget_trips:
            learnt.start["trips"] = 0
        for _ in settings["slots"]:  # the older slot first, and both, so that nothing old can come back
            link.write(settings["slots"][(learnt.number + 1) % 2], learnt.slot())
            learnt = replace(learnt, number=learnt.number + 1)
    elif learnt:
        write_saved(link, flashed, learnt._replace(mixture=mixture), book.made)


def carried_learning(held: Holdings, old: Flashed, new: Flashed, vehicle: Vehicle) -> Buffers | None:
    """The new flash's buffers with what the old one had learnt. None if it is of other styles or signals."""
    buffers, learnt = new.buffers(), held.learnt
    if isinstance(learnt, format_1.State):
        identity = format_1.identity_of(vehicle, old.model.file_checksum, fixed=new.settings["fixed"])
        if identity == learnt.identity and styles_checksum(old.model) == styles_checksum(new.model):
            learnt.teach(buffers, styles=True)
            return buffers
    elif learnt and old.settings["identity"] == new.settings["identity"]:
        for ours, theirs in zip(learnt_parts(buffers), learnt_parts(learnt), strict=True):
            np.copyto(np.asarray(ours), theirs)
        return buffers
    return None
