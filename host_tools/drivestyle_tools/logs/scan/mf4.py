"""The walk through MDF 4 records of mixed kinds, in which only each record tells where the next begins."""

from drivestyle.arithmetic.port import Bytes, Ints, Longs

from .binary import copy, unsigned

# Fields of `state`.
AT = 0
LOST = 1  # a record of no known kind was met
ID_BYTES = 2
KIND_COUNT = 3
KINDS = 4  # for each kind, its identifier and its size, which is negative if each record tells its own

SIZE_BYTES = 4
MAX_VARIABLE_BYTES = 1 << 24


def split(content: Bytes, size: int, state: Longs, starts: Longs, kinds: Ints) -> int:
    """Find the whole records, each from just after its identifier. Returns how many."""
    id_bytes = state[ID_BYTES]
    at = count = 0
    while at + id_bytes <= size:
        record_id = unsigned(content, at, min(id_bytes, 7))
        kind = 0
        while kind < state[KIND_COUNT] and state[KINDS + 2 * kind] != record_id:
            kind += 1
        if kind == state[KIND_COUNT]:
            state[LOST] = 1
            break
        start = at + id_bytes
        record_bytes = state[KINDS + 2 * kind + 1]
        if record_bytes < 0:
            if start + SIZE_BYTES > size:
                break
            record_bytes = SIZE_BYTES + unsigned(content, start, SIZE_BYTES)
        if record_bytes > MAX_VARIABLE_BYTES:
            state[LOST] = 1
            break
        if start + record_bytes > size:
            break
        starts[count] = start
        kinds[count] = kind
        count += 1
        at = start + record_bytes
    state[AT] = at
    return count


def join(content: Bytes, starts: Longs, count: int, joined: Bytes) -> int:
    """Put these records of variable size end to end. Returns the bytes that they fill."""
    end = 0
    for index in range(count):
        record_bytes = SIZE_BYTES + unsigned(content, starts[index], SIZE_BYTES)
        copy(content, starts[index], joined, end, record_bytes)
        end += record_bytes
    return end
