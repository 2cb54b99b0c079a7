"""Register values for an MCP2515 (data sheet DS20001801), worked out here to spare the board's heap."""

from collections.abc import Iterable
from itertools import combinations

from can import BitTiming

from drivestyle.sensing.frames import EXTENDED
from drivestyle_firmware.mcp2515_frames import SIEVE_KEYS, STANDARD_SHIFT, sieve_key, write_identifier

from ..errors import UserError
from .filters import Filter, merged

RXF0, RXF3, RXM0, CNF3 = 0x00, 0x10, 0x20, 0x28
BTLMODE = 0x80


def setup_writes(crystal_hz: int, bitrate: int, filters: Iterable[Filter]) -> list[list[int]]:
    """Runs of register values, each led by its first address."""
    groups = _shared_masks(merged(filters, 6))
    # The first buffer has two filters and the second four. Spare ones repeat, since none can be turned off.
    identifiers = [(group * 4)[n][0] for group, size in zip(groups, (2, 4), strict=True) for n in range(size)]
    return [
        [RXF0, *_registers(identifiers[:3])],
        [RXF3, *_registers(identifiers[3:])],
        [RXM0, *_registers(EXTENDED | _common_mask(group) for group in groups)],
        [CNF3, *_bit_timing(crystal_hz, bitrate)],
    ]


def sieve(filters: Iterable[Filter]) -> bytes:
    """A bit for each key, set if a frame that passes one of the filters can have that key."""
    keys = {(sieve_key(can_id), sieve_key(mask & ~EXTENDED | can_id & EXTENDED)) for can_id, mask in filters}
    wanted = (key for key in range(SIEVE_KEYS) if any(not (key ^ bits) & mask for bits, mask in keys))
    return sum(1 << key for key in wanted).to_bytes(SIEVE_KEYS // 8, "little")


def _bit_timing(crystal_hz: int, bitrate: int) -> list[int]:
    """CNF3, CNF2 and CNF1, for a sample point as near to 75 % as the chip allows."""
    timings = [
        timing
        for timing in BitTiming.iterate_from_sample_point(crystal_hz // 2, bitrate, 75.0)
        if timing.bitrate == bitrate and timing.tseg2 >= 2
    ]
    if not timings:
        raise UserError(
            f"An MCP2515 with a crystal of {crystal_hz / 1e6:g} MHz cannot run at {bitrate} bit/s. "
            "Use a module with a 16 MHz crystal, and say so with --crystal-mhz."
        )
    timing = min(timings, key=lambda timing: timing.brp)
    phase = timing.tseg1 // 2
    propagation = timing.tseg1 - phase
    jump = min(timing.tseg2 - 1, 4)
    return [timing.tseg2 - 1, BTLMODE | (phase - 1) << 3 | propagation - 1, (jump - 1) << 6 | timing.brp - 1]


def _shared_masks(rules: list[Filter]) -> tuple[list[Filter], list[Filter]]:
    """Split the filters between the two buffers, each of which has one mask, to let in the least."""
    splits = [
        (list(first), [rule for rule in rules if rule not in first] or list(first))
        for size in (1, 2)
        for first in combinations(rules, size)
        if len(rules) - size <= 4
    ]
    return min(splits, key=lambda split: sum(len(g) * 0.5 ** _common_mask(g).bit_count() for g in split))


def _common_mask(group: list[Filter]) -> int:
    # Against an 11-bit frame the low mask bits are compared with its data, so they must be clear.
    common = EXTENDED - 1
    for can_id, mask in group:
        common &= mask if can_id & EXTENDED else mask << STANDARD_SHIFT
    return common


def _registers(identifiers: Iterable[int]) -> list[int]:
    values: list[int] = []
    for can_id in identifiers:
        values += [0] * 4
        write_identifier(can_id, values, len(values) - 4)
    return values
