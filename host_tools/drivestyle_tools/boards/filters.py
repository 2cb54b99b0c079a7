"""Acceptance filters: fit the identifiers that a profile needs into the few that a controller has.

A filter is an identifier, with `EXTENDED` set if it has 29 bits, and a mask of the bits that must match.
"""

from collections.abc import Iterable
from itertools import combinations

from drivestyle.sensing.frames import EXTENDED

Filter = tuple[int, int]


def identifier_bits(can_id: int) -> int:
    return EXTENDED - 1 if can_id & EXTENDED else 0x7FF


def accepted_share(rule: Filter) -> float:
    """The share of all identifiers of its length that a filter lets in."""
    can_id, mask = rule
    return 0.5 ** (mask & identifier_bits(can_id)).bit_count()


def merged(filters: Iterable[Filter], limit: int) -> list[Filter]:
    """Filters that accept all that `filters` do and little else: at most `limit`, or one of each length."""
    rules = {_trimmed(can_id, mask) for can_id, mask in filters}
    while pairs := [(a, b) for a, b in combinations(sorted(rules), 2) if not (a[0] ^ b[0]) & EXTENDED]:
        first, second = min(pairs, key=_widening)
        if len(rules) <= limit and _widening((first, second)) > 0:
            break
        rules = rules - {first, second} | {_covering(first, second)}
    return sorted(rules)


def _trimmed(can_id: int, mask: int) -> Filter:
    mask &= identifier_bits(can_id)
    return can_id & (mask | EXTENDED), mask


def _covering(first: Filter, second: Filter) -> Filter:
    return _trimmed(first[0], first[1] & second[1] & ~(first[0] ^ second[0]))


def _widening(pair: tuple[Filter, Filter]) -> float:
    return accepted_share(_covering(*pair)) - accepted_share(pair[0]) - accepted_share(pair[1])
