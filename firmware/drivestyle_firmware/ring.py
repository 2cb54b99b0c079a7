"""The fixed queue between one bus's interrupt and the main loop.

Only the interrupt moves the head and only the loop moves the tail, so neither has to lock.
"""

from drivestyle.arithmetic.port import Bytes, Ints, hot
from drivestyle.sensing.frames import CLASSIC_PAYLOAD

RING_SLOTS = 64  # a power of two
# Between two looks at the rings. At 500 kbit/s that is 43 frames, if all are empty and pass the filters.
PAUSE_MS = 4
RING_BYTES = RING_SLOTS * CLASSIC_PAYLOAD

RING_HEAD = 0  # frames put in; this and the next two wrap at COUNTER_MASK
RING_TAIL = 1  # frames taken out
RING_LOST = 2  # the most frames that can have found the ring or the controller full
RING_FRAME_US = 3  # how long the shortest frame that is used takes on the wire
RING_LOOKED_MS = 4  # when the loop last looked, so when interrupts were last known to be served
RING_IDS = 5
RING_ARRIVALS = RING_IDS + RING_SLOTS  # for each slot: the time, then a byte for the length
RING_SIZE = RING_ARRIVALS + RING_SLOTS

CLOCK_MASK = (1 << 20) - 1  # every port's ticks_ms wraps at a multiple of this
COUNTER_MASK = (1 << 20) - 1
LENGTH_BIAS = 2  # makes REMOTE_FRAME and ERROR_FRAME fit a byte


@hot
def push(ring: Ints, payloads: Bytes, can_id: int, length: int, data: Bytes, start: int, now_ms: int) -> None:
    if (ring[RING_HEAD] - ring[RING_TAIL]) & RING_SLOTS:
        ring[RING_LOST] = (ring[RING_LOST] + 1) & COUNTER_MASK
    else:
        slot = ring[RING_HEAD] & (RING_SLOTS - 1)
        if length > CLASSIC_PAYLOAD:  # length codes 9 to 15 also mean eight bytes
            length = CLASSIC_PAYLOAD
        ring[RING_IDS + slot] = can_id
        ring[RING_ARRIVALS + slot] = (now_ms & CLOCK_MASK) << 8 | (length + LENGTH_BIAS)
        slot *= CLASSIC_PAYLOAD
        for index in range(length):
            payloads[slot + index] = data[start + index]
        ring[RING_HEAD] = (ring[RING_HEAD] + 1) & COUNTER_MASK


def count_overflow(ring: Ints, unread_us: int) -> None:
    """A controller tells only that it lost frames. Count all that the wire can carry while it was unread."""
    ring[RING_LOST] = (ring[RING_LOST] + unread_us // ring[RING_FRAME_US] + 1) & COUNTER_MASK
