"""The time between two ticks: hand the core what the rings hold, sleep a little, and look again."""

from drivestyle.arithmetic.port import Bytes, Ints, hot
from drivestyle.sensing.decoder import on_frame
from drivestyle.sensing.frames import CLASSIC_PAYLOAD
from drivestyle.sensing.layout import TICK_MS

from .ring import (
    CLOCK_MASK,
    COUNTER_MASK,
    LENGTH_BIAS,
    PAUSE_MS,
    RING_ARRIVALS,
    RING_BYTES,
    RING_HEAD,
    RING_IDS,
    RING_LOOKED_MS,
    RING_SIZE,
    RING_SLOTS,
    RING_TAIL,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


@hot
def drain(
    rings: Ints, payloads: Bytes, bus: int, table: Ints, state: Ints, tick_ms: int, overhear: "Any"
) -> None:
    """Frames that arrived after the next tick's time stay where they are."""
    ring = bus * RING_SIZE
    while rings[ring + RING_TAIL] != rings[ring + RING_HEAD]:
        slot = rings[ring + RING_TAIL] & (RING_SLOTS - 1)
        arrival = rings[ring + RING_ARRIVALS + slot]
        late_ms = ((arrival >> 8) - tick_ms) & CLOCK_MASK
        if late_ms > TICK_MS:
            if late_ms < CLOCK_MASK // 2:
                break
            late_ms = 0  # it came before the loop began
        can_id = rings[ring + RING_IDS + slot]
        length = (arrival & 0xFF) - LENGTH_BIAS
        start = bus * RING_BYTES + slot * CLASSIC_PAYLOAD
        on_frame(table, state, bus, can_id, length, payloads, start, late_ms)
        if overhear:
            overhear(bus, can_id, length, start)
        rings[ring + RING_TAIL] = (rings[ring + RING_TAIL] + 1) & COUNTER_MASK


@hot
def listen(
    rings: Ints,
    table: Ints,
    state: Ints,
    payloads: Bytes,
    buses: int,
    tick_ms: int,
    overhear: "Any",
    clock: "Any",
    sleep: "Any",
) -> None:
    """Returns when the tick after the one at `tick_ms` is due. The buses' rings lie end to end."""
    while True:
        now_ms = int(clock())
        wait_ms = TICK_MS - ((now_ms - tick_ms) & CLOCK_MASK)
        for bus in range(buses):
            rings[bus * RING_SIZE + RING_LOOKED_MS] = now_ms
            drain(rings, payloads, bus, table, state, tick_ms, overhear)
        if wait_ms <= 0:
            break
        sleep(wait_ms if wait_ms < PAUSE_MS else PAUSE_MS)
