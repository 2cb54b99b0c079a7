"""An adapter that may be unplugged, and comes back by itself."""

import logging
import threading
import time
from contextlib import suppress

import can

from drivestyle.sensing.frames import EXTENDED

from ..errors import UserError
from .adapters import open_bus
from .wire import Wire

log = logging.getLogger(__name__)
RETRY_S = 1.0
SEND_TIMEOUT_S = 0.02


class Link:
    def __init__(self, wire: Wire) -> None:
        """The first opening must succeed: a mistyped channel is not an unplugged one."""
        self.wire = wire
        self._bus: can.BusABC | None = open_bus(wire)
        self._closed = threading.Event()
        self._reopening: threading.Thread | None = None
        self._sending_fails = False
        self.losses = 0
        rates = " and ".join(str(rate) for rate in (wire.bitrate, wire.data_bitrate) if rate)
        log.info("Opened %s at %s bit/s, %s.", wire, rates, "ACTIVE" if wire.active else "listen-only")

    @property
    def is_open(self) -> bool:
        return self._bus is not None

    def drain(self, longest_s: float) -> tuple[list[can.Message], bool]:
        """The frames that are waiting, and whether that was all of them."""
        messages: list[can.Message] = []
        if (bus := self._bus) is None:
            return messages, True
        deadline = time.monotonic() + longest_s
        try:
            while (message := bus.recv(0)) is not None:
                messages.append(message)
                if time.monotonic() > deadline:
                    return messages, False
        except Exception as error:  # each driver has its own for a device that has gone
            log.warning("%s was lost (%s). Waiting for it to come back.", self.wire, error)
            self.losses += 1
            self._shut()
            self._reopening = threading.Thread(target=self._reopen, name="reopen", daemon=True)
            self._reopening.start()
        return messages, True

    def send(self, can_id: int, data: bytes) -> None:
        """Send if the bus takes it now. A late status or request is worth nothing, so none is kept."""
        if not self.wire.active:
            raise RuntimeError(f"{self.wire} was opened passive")
        if (bus := self._bus) is None:
            return
        message = can.Message(arbitration_id=can_id & ~EXTENDED, is_extended_id=can_id >= EXTENDED, data=data)
        try:
            bus.send(message, SEND_TIMEOUT_S)
            self._sending_fails = False
        except Exception as error:
            if not self._sending_fails:
                log.warning("%s does not send (%s).", self.wire, error)
            self._sending_fails = True

    def close(self) -> None:
        self._closed.set()
        if self._reopening:
            self._reopening.join()
        self._shut()

    def _shut(self) -> None:
        bus, self._bus = self._bus, None
        if bus is not None:
            with suppress(Exception):  # a device that has gone cannot be told to close
                bus.shutdown()

    def _reopen(self) -> None:
        said = ""
        while not self._closed.wait(RETRY_S):
            try:
                self._bus = open_bus(self.wire)
            except UserError as error:
                if str(error) != said:
                    log.warning(said := str(error))
            else:
                log.info("%s is back.", self.wire)
                return
