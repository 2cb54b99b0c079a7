"""`drivestyle run`."""

from __future__ import annotations

import argparse
import threading
from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack, closing, nullcontext
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from ..errors import UserError
from .live_options import add_listen, add_speed, add_status_id, add_transmitting, bitrate, log_to_stderr
from .options import add_history, add_model, add_vehicle, whole_number

if TYPE_CHECKING:
    from ..live.logbook import Job, Logbook
    from ..model.file import Model
    from ..replay.session import Session
    from ..replay.source import Source
    from ..vehicles.vehicle import Vehicle

ADAPTER_OPTIONS = ("bitrate", "record", "acknowledge", "poll_obd2", "status_bus", "status_bitrate")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_mutually_exclusive_group(required=True).add_argument
    add("--interface", metavar="I", help="a python-can interface, such as socketcan, slcan or pcan")
    add("--log", type=Path, help="play a CAN log or a table in place of a bus")
    add = parser.add_argument
    add("--channel", action="extend", nargs="+", default=[], metavar="C", help="one for each bus in turn")
    add_vehicle(parser)
    add_model(parser)
    add("--bitrate", type=bitrate, metavar="BIT/S", help="of the vehicle's buses (default: the profile's)")
    add_speed(parser, "--log")
    add_listen(parser)
    add("--record", type=Path, metavar="FOLDER", help="keep all frames heard, as gzipped candump logs")
    limit = "its oldest logs are deleted beyond this (default: %(default)s)"
    add("--record-mb", type=whole_number(1), default=1000, metavar="MB", help=limit)
    add = parser.add_mutually_exclusive_group().add_argument
    state = "where learning is kept (default: your state folder; nowhere for --log and the virtual interface)"
    add("--state", type=Path, metavar="FOLDER", help=state)
    add("--no-state", action="store_true", help="start from the model, and save nothing")
    add_history(parser)
    add = add_transmitting(parser).add_argument
    add("--acknowledge", action="store_true", help="open the vehicle's buses active, but send no frame")
    add_status_id(parser)


def run(args: argparse.Namespace) -> None:
    from ..model.file import chosen_model
    from ..output.terminal import harmless
    from ..replay.source import Source
    from ..vehicles.vehicle import load_vehicle

    log = log_to_stderr()
    vehicle = load_vehicle(args.vehicle) if args.vehicle else None
    source = Source(args.log, vehicle) if args.log else None
    if not (vehicle := source.vehicle if source else vehicle):
        raise UserError("--interface needs --vehicle. `drivestyle inspect LOG` tells which one fits.")
    model = chosen_model(args.model, vehicle.profile.vehicle_class)
    if not args.model:
        log.info("Using the bundled model for the class %s.", model.vehicle_class)
    for note in vehicle.unsettled():
        log.warning("%s", harmless(note))
    if source:
        _play(args, source, model)
    else:
        _listen(args, vehicle, model)


def _play(args: argparse.Namespace, source: Source, model: Model) -> None:
    from ..display.server import serving
    from ..live.background import Lossless
    from ..live.playback import played
    from ..live.showing import stop_on_signals, work_until
    from ..live.unit import Unit, write_out

    for name in ADAPTER_OPTIONS:
        if getattr(args, name) is not None and getattr(args, name) is not False:
            raise UserError(f"--log reaches no bus. Leave out --{name.replace('_', '-')}.")
    session = source.session(model, channels=args.channel)
    with _own_state(args.state, session), stop_on_signals() as stop:
        output = Lossless("Standard output", stop)
        logbook = _logbook(args, lambda job: job(), live=False)
        unit = Unit(session, args.state, lambda rows: output.submit(partial(write_out, rows)), logbook)

        def work(stop: threading.Event) -> None:
            try:
                unit.take(played(source, session, args.speed, stop))
            finally:
                output.flush()

        with serving(unit.status, *args.listen) as url:
            work_until(stop, url, work)


def _listen(args: argparse.Namespace, vehicle: Vehicle, model: Model) -> None:
    from platformdirs import user_state_path

    from ..boards.status_plan import status_id
    from ..boards.wiring import Options
    from ..display.server import serving
    from ..live.background import Background
    from ..live.claims import own_recording
    from ..live.link import Link
    from ..live.listening import listen
    from ..live.plan import Adapters, wires_for
    from ..live.recorder import Recorder
    from ..live.sender import Sender
    from ..live.showing import stop_on_signals, work_until
    from ..live.unit import Unit, write_out
    from ..replay.session import Session

    options = Options(False, args.poll_obd2, status_id(args.status_id), args.status_bus, args.status_bitrate)
    adapters = Adapters(args.interface, args.channel, args.bitrate, args.acknowledge, bool(args.record))
    wires = wires_for(vehicle, adapters, options)
    session = Session(vehicle, model, source=args.channel[0], channels=args.channel[: len(vehicle.buses)])
    session.dated = True
    # What a virtual bus carries was not driven here, and must not change what the vehicle has taught.
    usual = None if args.no_state or args.interface == "virtual" else user_state_path("drivestyle")
    state, recorder, sender = args.state or usual, None, None
    with ExitStack() as stack:
        enter = stack.enter_context
        stop = enter(stop_on_signals())
        enter(_own_state(state, session))
        if args.record:
            enter(own_recording(args.record))
            recorder = enter(closing(Recorder(args.record, args.record_mb * 10**6)))
        output = enter(closing(Background("Standard output")))
        logbook = _logbook(args, enter(closing(Background("The history"))).submit, live=True)
        unit = Unit(session, state, lambda rows: output.submit(partial(write_out, rows)), logbook)
        url = enter(serving(unit.status, *args.listen))
        # The adapters come last, so that a run which cannot start leaves them as they are.
        links = [enter(closing(Link(wire))) for wire in wires]
        if args.poll_obd2 or args.status_bus is not None:
            sender = Sender(session, links, options, args.acknowledge)
        work_until(stop, url, partial(listen, unit, links, sender, recorder))


def _logbook(args: argparse.Namespace, submit: Callable[[Job], object], *, live: bool) -> Logbook | None:
    if not args.history:
        if args.driver or args.vehicle_id:
            raise UserError("--driver and --vehicle-id name the trips in a history. Add --history FILE.")
        return None
    from ..history.file import check_history
    from ..history.identity import Names
    from ..live.logbook import Logbook
    from ..output import kinds
    from ..output.files import check_outputs

    check_outputs([(args.history, kinds.HISTORY)], [args.log, args.model])
    check_history(args.history)
    return Logbook(args.history, Names(args.driver, args.vehicle_id), submit, live=live)


def _own_state(folder: Path | None, session: Session) -> AbstractContextManager[None]:
    from ..live.claims import own_state
    from ..replay.buffers import state_identity

    assert session.model
    if not folder:
        return nullcontext()
    return own_state(folder, state_identity(session.vehicle, session.model, fixed=session.fixed))
