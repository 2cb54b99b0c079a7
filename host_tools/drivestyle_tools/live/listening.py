"""The main loop on adapters."""

import logging
import threading
from collections.abc import Sequence

from drivestyle.sensing.layout import LOST_FRAMES, SPEED
from drivestyle.sensing.record import ever_heard
from drivestyle_firmware.status import DOES_NOT_SAVE

from .hearing import Hearing
from .link import Link
from .packing import divided
from .playback import ROW_US
from .receiver import hear
from .recorder import Recorder
from .sender import Sender
from .unit import Unit

log = logging.getLogger(__name__)


def listen(
    unit: Unit, links: Sequence[Link], sender: Sender | None, recorder: Recorder | None, stop: threading.Event
) -> None:
    session, channels = unit.session, [link.wire.channel for link in links]
    wires = [link.wire for link in links[: len(session.vehicle.buses)]]
    hearing = Hearing(wires, "If the vehicle is on, check the wiring, bit rate and --vehicle.")
    for frames, until_us, dropped in hear(links, stop):
        session.buffers.state[LOST_FRAMES] += dropped
        if frames:
            if sender:
                sender.hear(frames)
            # The keeper looks at each second, also in a backlog.
            for _, part in divided(frames, (frames.time_us - frames.time_us[0]) // ROW_US):
                unit.take(session.frames(part, channels))
            unit.note_input()
        if until_us is not None:
            unit.take(session.advance(until_us - 1))
        if sender and not stop.is_set():
            sender.tick(unit.memory.storage if unit.memory else DOES_NOT_SAVE)
        if recorder:
            recorder.add(frames, until_us)
        time_is_up = hearing.take(frames)
        if (
            time_is_up
            and hearing.heard
            and not session.trips
            and not ever_heard(session.buffers.state, SPEED)
        ):
            log.warning("No speed yet, though frames arrive. Check --vehicle and the order of the channels.")
    unit.take(session.finish())
