"""How many data bytes each OBD-II PID has (SAE J1979), which tells where the next one in a reply begins."""

from collections.abc import Iterable

from drivestyle.sensing import decoder, obd

from .rules import Rule, byte_field

# PIDs 55 to 58, whose length depends on the engine, and rare ones are left out.
_PIDS_BY_LENGTH = {
    1: "04-0B 0D-0F 11-13 1C-1E 2C-30 33 45-4C 51 52 5A-5C 5F 61 62 7D 7E 84 8D 8E",
    2: "02 03 0C 10 14-1B 1F 21-23 31 32 3C-3F 42-44 4D 4E 53 54 59 5D 5E 63 65 9E A2",
    3: "67 6F",
    4: "00 01 20 24-2B 34-3B 40 41 4F 50 60 80 9D A0 A4 A6",
    5: "64 66 6A-6C 72-74 77",
    6: "71",
    7: "68 69 75 76 7A 7B",
    9: "6E 78 79 7C",
    10: "70",
    11: "6D",
    13: "7F",
}


def pids_of(rule: Rule) -> list[int]:
    """The PIDs that select this rule."""
    ranges = [(test.lowest, test.highest) for test in rule.tests if test.field == byte_field(obd.PID_BYTE)]
    return [pid for lowest, highest in ranges[:1] for pid in range(lowest, highest + 1)]


def packed_pid_lengths(rules: Iterable[Rule]) -> list[int]:
    """The lengths as the core reads them. A PID that the rules take to be longer counts as not listed."""
    lengths = [0] * obd.LISTED_PIDS
    for length, spans in _PIDS_BY_LENGTH.items():
        for span in spans.split():
            for pid in range(int(span[:2], 16), int(span[-2:], 16) + 1):
                lengths[pid] = length
    for rule in rules:
        for pid in pids_of(rule):
            if (
                pid < obd.LISTED_PIDS
                and rule.fields[decoder.RULE_LENGTH] > obd.FIRST_DATA_BYTE + lengths[pid]
            ):
                lengths[pid] = 0
    return [
        sum(
            length << place * obd.LENGTH_BITS
            for place, length in enumerate(lengths[at:][: obd.LENGTHS_PER_WORD])
        )
        for at in range(0, obd.LISTED_PIDS, obd.LENGTHS_PER_WORD)
    ]
