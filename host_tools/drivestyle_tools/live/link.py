"""An adapter that may be unplugged and comes back by itself, and that can fall silent."""

import logging
import threading
import time
from contextlib import ExitStack, suppress

import can

from drivestyle.sensing.frames import EXTENDED

from ..errors import UserError
from .adapters import opened
from .slcan import Slcan
from .socketcan import is_bus_off
from .wire import Wire

log = logging.getLogger(__name__)
RETRY_S = 1.0
SEND_TIMEOUT_S = 0.02
STUCK_SENDS = 50  # in a row. The controller is then taken to be bus-off, which reopening ends.


class Link:
    """One thread drains it, and so closes and reopens the adapter. Another may send."""

    def __init__(self, wire: Wire) -> None:
        """The first opening must succeed: a mistyped channel is not an unplugged one."""
        self.wire = self._wanted = self._opened_as = wire
        self._held = ExitStack()
        self._bus: can.BusABC | None = self._held.enter_context(opened(wire))
        self._closed = threading.Event()
        self._reopening: threading.Thread | None = None
        self._failed_sends = 0
        self.losses = 0
        rates = " and ".join(str(rate) for rate in (wire.bitrate, wire.data_bitrate) if rate)
        log.info("Opened %s at %s bit/s, %s.", wire, rates, _mode(wire))

    @property
    def is_open(self) -> bool:
        return self._bus is not None

    def set_silent(self, silent: bool) -> None:
        """Make an active adapter only listen, or active again. One that cannot only listen stays closed."""
        self._wanted = self.wire.listening() if silent else self.wire

    def drain(self, longest_s: float) -> tuple[list[can.Message], bool]:
        """The frames that are waiting, and whether that was all of them."""
        messages: list[can.Message] = []
        if (bus := self._bus) is None:
            return messages, True
        deadline, emptied = time.monotonic() + longest_s, True
        try:
            while emptied and (message := bus.recv(0)) is not None:
                messages.append(message)
                emptied = time.monotonic() <= deadline
        except Exception as error:  # each driver has its own for a device that has gone
            self._lose(f"was lost ({error})")
            return messages, True
        if self._wanted != self._opened_as:
            self._start_again(wait_s=0)
        elif self._failed_sends >= STUCK_SENDS:
            self._lose("sends nothing")
        elif self._opened_as.sends and self.wire.interface == "socketcan" and any(map(is_bus_off, messages)):
            self._lose("went bus-off")
        return messages, emptied

    def send(self, can_id: int, data: bytes) -> None:
        """Send if the bus takes it now. A late status or request is worth nothing, so none is kept."""
        if not self.wire.active:
            raise RuntimeError(f"{self.wire} was opened passive")
        if (bus := self._bus) is None or not (self._wanted.active and self._opened_as.active):
            return
        message = can.Message(arbitration_id=can_id & ~EXTENDED, is_extended_id=can_id >= EXTENDED, data=data)
        try:
            bus.send(message, SEND_TIMEOUT_S)
            self._failed_sends = 0
        except Exception as error:
            if not self._failed_sends:
                log.warning("%s does not send (%s).", self.wire, error)
            self._failed_sends += 1

    def ask_for_errors(self) -> None:
        """A serial adapter tells its errors only when it is asked. They arrive as error frames."""
        if isinstance(bus := self._bus, Slcan):
            with suppress(can.CanError):  # draining notices a loss
                bus.ask_for_errors()

    def close(self) -> None:
        self._closed.set()
        if self._reopening:
            self._reopening.join()
        self._bus = None
        self._held.close()

    def _lose(self, what_happened: str) -> None:
        log.warning("%s %s. Waiting for it to come back.", self.wire, what_happened)
        self.losses += 1
        self._start_again(RETRY_S)

    def _start_again(self, wait_s: float) -> None:
        self._bus, self._failed_sends = None, 0
        self._reopening = threading.Thread(target=self._reopen, args=[wait_s], name="reopen", daemon=True)
        self._reopening.start()

    def _reopen(self, wait_s: float) -> None:
        self._held.close()
        said = ""
        while not self._closed.wait(wait_s):
            self._opened_as, wait_s = self._wanted, RETRY_S
            try:
                self._bus = self._held.enter_context(opened(self._opened_as))
            except (UserError, OSError) as error:
                if str(error) != said:
                    log.warning("%s stays closed. %s", self.wire, said := str(error))
            else:
                log.info("%s is back, %s.", self.wire, _mode(self._opened_as))
                return


def _mode(wire: Wire) -> str:
    return "ACTIVE" if wire.active else "listen-only"
