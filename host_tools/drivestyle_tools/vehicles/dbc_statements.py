"""Sorts the statements of a DBC file by the message and signal that they describe.

cantools takes a file whole or not at all. Cut up like this, it can be given one message at a time.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

EXTENDED_FLAG = 1 << 31
# Of a name. Many scripts need marks and joiners that \w leaves out.
LETTER = r"[\w\u0300-\u167f\u1681-\u1fff\u200c\u200d]"

# A statement ends with its line, except that comments and value tables may run on to their semicolon.
STATEMENT = re.compile(
    rf"""^[ \t]*+(
        CM_[^"\\\n]*+"(?:\\"|[^"])*+"\s*+;
      | VAL_[ \t]++\d++[ \t]++{LETTER}++(?:\s*+[-+]?\d++\s*+"(?:\\"|[^"\n])*+")*+\s*+;
      | \S.*+)""",
    re.MULTILINE | re.VERBOSE,
)
MESSAGE = re.compile(rf"BO_\s+(?:(?P<id>\d{{1,10}})\b|\S+)\s*(?P<name>{LETTER}*)(?P<rest>.*)")
SIGNAL = re.compile(rf"SG_\s+(?P<name>{LETTER}*)(?P<rest>.*)")
DETAIL = re.compile(
    rf"""(?P<kind>VAL_|SIG_VALTYPE_|SG_MUL_VAL_|CM_\s+SG_|BA_\s+"SystemSignalLongSymbol"\s+SG_)
        \s+(?P<id>\d{{1,10}})\s+(?P<name>{LETTER}+)(?P<rest>.*)""",
    re.DOTALL | re.VERBOSE,
)
ATTRIBUTE = re.compile(r'BA_\s+"(\w+)"\s+BO_\s+(\d{1,10})\s+"?(\w+)')


@dataclass(frozen=True)
class Statement:
    line: int
    kind: str  # its first word
    name: str
    rest: str  # what follows the name


@dataclass
class Definition:
    """All that the file says about one message."""

    head: Statement
    frame_id: int | None
    attributes: dict[str, str]
    details: dict[str, list[Statement]]  # by signal name
    signals: list[Statement] = field(default_factory=list)

    @property
    def name(self) -> str:
        return self.attributes.get("SystemMessageLongSymbol", self.head.name)


def definitions(text: str) -> list[Definition]:
    found: list[Definition] = []
    attributes: dict[int | None, dict[str, str]] = defaultdict(dict)
    details: dict[int | None, dict[str, list[Statement]]] = defaultdict(dict)
    for line, statement in _statements(text):
        if match := SIGNAL.match(statement):
            if found:
                found[-1].signals.append(Statement(line, "SG_", match["name"], match["rest"]))
        elif match := MESSAGE.match(statement):
            frame_id = _frame_id(match["id"]) if match["id"] else None
            head = Statement(line, "BO_", match["name"], match["rest"])
            found.append(Definition(head, frame_id, attributes[frame_id], details[frame_id]))
        elif match := DETAIL.match(statement):
            detail = Statement(line, match["kind"].split()[0], match["name"], match["rest"])
            details[_frame_id(match["id"])].setdefault(detail.name, []).append(detail)
        elif match := ATTRIBUTE.match(statement):
            attributes[_frame_id(match[2])][match[1]] = match[3]
        elif found and re.match(r"[^/:]*+:\s*+\d++\s*+\w*+\s*+$", statement):
            # A message line with a damaged keyword: its signals must not join the message above.
            found.append(Definition(Statement(line, "BO_", "", ""), None, {}, {}))
    return [each for each in found if each.head.name not in ("", "VECTOR__INDEPENDENT_SIG_MSG")]


def _statements(text: str) -> Iterator[tuple[int, str]]:
    line, position = 1, 0
    for match in STATEMENT.finditer(text):
        line += text.count("\n", position, match.start())
        position = match.start()
        yield line, match[1].rstrip()


def _frame_id(digits: str) -> int:
    """Many files leave the extended flag off identifiers that cannot be anything else."""
    number = int(digits)
    return number if number <= 0x7FF else number & 0x1FFFFFFF | EXTENDED_FLAG
