"""Watching over one controller: what it lost, and a restart after a fault or a silence."""

from drivestyle.sensing.layout import LOST_FRAMES as TRIP_LOST_FRAMES
from drivestyle.sensing.signals import MAX_PROBLEMS

from .ring import COUNTER_MASK, RING_HEAD, RING_LOST
from .status import BUS_0, BUS_FAILED, BUS_HEARD, BUS_QUIET, BUS_RESTARTS, LOST_FRAMES

TYPE_CHECKING = False
if TYPE_CHECKING:
    from drivestyle.arithmetic.port import Ints

    from .machine_can import MachineCan
    from .mcp2515 import Mcp2515

# A restart also drops a frame that nobody acknowledges, which would else repeat until the battery is flat.
RESTART_AFTER_QUIET_S = 10


class Watch:
    def __init__(self, number: int, driver: "MachineCan | Mcp2515", ring: "Ints") -> None:
        self.number, self.driver, self.ring = number, driver, ring
        self.head = self.lost = self.quiet_s = 0

    def look_over(self, status: "Ints", state: "Ints") -> None:
        """Call once a second. Lost frames are counted since the start, and for the trip."""
        head, lost = self.ring[RING_HEAD], self.ring[RING_LOST]
        newly_lost = (lost - self.lost) & COUNTER_MASK
        status[LOST_FRAMES] = min(status[LOST_FRAMES] + newly_lost, COUNTER_MASK)
        state[TRIP_LOST_FRAMES] = min(state[TRIP_LOST_FRAMES] + newly_lost, MAX_PROBLEMS)
        self.quiet_s = 0 if head != self.head else self.quiet_s % RESTART_AFTER_QUIET_S + 1
        self.head = head
        self.lost = lost
        health = BUS_QUIET if self.quiet_s else BUS_HEARD
        if self.driver.failed():
            health = BUS_FAILED
            status[BUS_RESTARTS] = min(status[BUS_RESTARTS] + 1, COUNTER_MASK)
        if health == BUS_FAILED or self.quiet_s == RESTART_AFTER_QUIET_S:
            self.driver.restart()
        status[BUS_0 + self.number] = health
