"""The poller, joined to one of a board's buses. The controller is active only while it polls."""

from time import ticks_ms  # type: ignore[attr-defined]

from drivestyle.sensing.layout import TICK_MS

from .poller import Poller
from .ring import CLOCK_MASK

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class Polling:
    def __init__(self, settings: "dict[str, Any]", loop: "Any") -> None:
        self.poller, self.bus = Poller(settings["polled_pids"]), settings["polled_bus"]
        self.loop, self.driver = loop, loop.watches[self.bus].driver
        loop.overhear = self.overhear

    def overhear(self, bus: int, can_id: int, length: int, start: int) -> None:
        if bus == self.bus:
            self.poller.on_frame(can_id, length, self.loop.payloads, start)

    def tick(self) -> None:
        poller, driver = self.poller, self.driver
        if driver.active and poller.searching() and driver.has_errors():
            poller.on_error()
        # Ticks that are caught up after a save must not make a burst of requests.
        asks = (ticks_ms() - self.loop.tick_ms) & CLOCK_MASK < TICK_MS and poller.tick()
        active = not (poller.met_errors or (poller.silent and not driver.sends_status))
        if active != driver.active:
            driver.set_active(active)
        if asks:
            driver.send(poller.request_id, poller.request)
