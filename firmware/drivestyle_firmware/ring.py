"""The fixed queue between one bus's interrupt and the main loop.

Only the interrupt moves the head and only the loop moves the tail, so neither has to lock.
"""

from drivestyle.port import Bytes, Ints, hot

RING_SLOTS = 128  # a power of two; one always stays empty
CLASSIC_PAYLOAD = 8

RING_HEAD = 0
RING_TAIL = 1
RING_LOST = 2  # frames that found the ring or the controller full
RING_IDS = 3
RING_ARRIVALS = RING_IDS + RING_SLOTS  # for each slot: the time, then a byte for the length
RING_SIZE = RING_ARRIVALS + RING_SLOTS

CLOCK_MASK = (1 << 20) - 1  # every port's ticks_ms wraps at a multiple of this
COUNTER_MASK = (1 << 20) - 1
LENGTH_BIAS = 2  # makes REMOTE_FRAME and ERROR_FRAME fit a byte


@hot
def push(ring: Ints, payloads: Bytes, can_id: int, length: int, data: Bytes, start: int, now_ms: int) -> int:
    head = ring[RING_HEAD]
    after = (head + 1) & (RING_SLOTS - 1)
    if after == ring[RING_TAIL]:
        return count_lost(ring)
    if length > CLASSIC_PAYLOAD:  # length codes 9 to 15 also mean eight bytes
        length = CLASSIC_PAYLOAD
    ring[RING_IDS + head] = can_id
    ring[RING_ARRIVALS + head] = (now_ms & CLOCK_MASK) << 8 | (length + LENGTH_BIAS)
    target = head * CLASSIC_PAYLOAD
    for index in range(length):
        payloads[target + index] = data[start + index]
    ring[RING_HEAD] = after
    return 0


@hot
def count_lost(ring: Ints) -> int:
    ring[RING_LOST] = (ring[RING_LOST] + 1) & COUNTER_MASK
    return 0
