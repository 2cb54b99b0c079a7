"""All that a computer ever transmits: OBD-II requests and status frames, each by the board's own code."""

import logging
import time
from collections.abc import Sequence

from drivestyle.sensing.layout import TICK_MS, TICKS_PER_SECOND
from drivestyle.sensing.sampled import SCENE_SPEED, UNKNOWN
from drivestyle_firmware import status as health
from drivestyle_firmware.poller import Poller

from ..boards.status_plan import StatusWriter, status_plan
from ..boards.wiring import Options, polled_bus
from ..logs.batches import Frames
from ..replay.session import Session
from .link import Link

log = logging.getLogger(__name__)
TICK_S = TICK_MS / 1000


class Sender:
    def __init__(self, session: Session, links: Sequence[Link], options: Options, acknowledge: bool) -> None:
        assert session.model
        self._buffers, self._links, self._status_bus = session.buffers, links, options.status_bus
        self._polled = polled_bus(session.vehicle) if options.poll_obd2 else -1
        self._poller = Poller(session.vehicle.pid_groups(self._polled)) if options.poll_obd2 else None
        self._stays_active = acknowledge or self._polled == options.status_bus
        self._silent = False
        self._writer = StatusWriter(status_plan(options.status_id, session.model, firmware_checksum=0))
        self._writer.status[health.LOST_FRAMES] = UNKNOWN  # drivers do not tell
        self._quiet_ticks = [TICKS_PER_SECOND] * len(links)
        self._due_s = 0.0

    def hear(self, frames: Frames) -> None:
        for bus in range(len(self._links)):
            if bus in frames.channel:
                self._quiet_ticks[bus] = 0
        if self._poller:
            own = frames.channel == self._polled
            columns = (frames.can_id[own], frames.length[own], frames.start[own])
            for can_id, length, start in zip(*(column.tolist() for column in columns), strict=True):
                self._poller.on_frame(can_id, length, frames.data.data, start)

    def tick(self, storage: int) -> None:
        """Call about every 100 ms. Calls that catch up after a stall send nothing."""
        if (now_s := time.monotonic()) < self._due_s:
            return
        self._due_s = max(self._due_s + TICK_S, now_s + TICK_S / 2)
        if self._poller:
            self._poll(self._poller, self._links[self._polled])
        if self._status_bus is not None:
            self._note_health(storage)
            state = self._buffers.state
            frame = self._writer.next_frame(self._buffers)
            if frame and state[SCENE_SPEED] != UNKNOWN:  # else the vehicle is going to sleep: let it
                self._links[self._status_bus].send(*frame)

    def _poll(self, poller: Poller, link: Link) -> None:
        if poller.tick():
            link.send(poller.request_id, bytes(poller.request))
        if poller.searching():
            link.ask_for_errors()
        silent = poller.met_errors or (poller.silent and not self._stays_active)
        if silent and not self._silent and poller.met_errors:
            log.warning(
                "%s met errors before any reply, so polling has stopped. Is the vehicle on, and is its bit"
                " rate really %d? OBD-II uses 500000 or 250000.",
                link.wire,
                link.wire.bitrate,
            )
        self._silent = silent
        link.set_silent(silent)

    def _note_health(self, storage: int) -> None:
        status = self._writer.status
        status[health.STORAGE] = storage
        status[health.BUS_RESTARTS] = sum(link.losses for link in self._links)
        for bus, (field, link) in enumerate(zip((health.BUS_0, health.BUS_1), self._links, strict=False)):
            heard = health.BUS_HEARD if self._quiet_ticks[bus] < TICKS_PER_SECOND else health.BUS_QUIET
            status[field] = heard if link.is_open else health.BUS_FAILED
            self._quiet_ticks[bus] += 1
