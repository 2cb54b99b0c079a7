"""Users' DBC files, read so that a fault costs only the message or signal that holds it."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

from drivestyle.sensing.frames import EXTENDED

from ..errors import UserError
from ..output.wording import did_you_mean
from .dbc_statements import EXTENDED_FLAG, LETTER, Definition, Statement, definitions

if TYPE_CHECKING:
    from cantools.database.can import Message

MAX_DBC_BYTES = 32 << 20
MAX_DBC_LINES = 500_000
# For one message. Real ones reach about 400 signals.
MAX_MESSAGE_STATEMENTS = 8192
MAX_MESSAGE_BYTES = 2 << 20
# cantools builds a decoder for each value of a multiplexer.
MAX_MESSAGE_VALUES = 1 << 16
MAX_SIGNAL_VALUES = 4096
GUARD = "x"  # starts every name that cantools is given
# Bytes that are not UTF-8 are Windows-1252, in which Vector's tools save.
ANSI = {0xDC00 + byte: bytes([byte]).decode("cp1252", "replace") for byte in range(0x80, 0x100)}

HEAD = re.compile(rf"\s*:\s*(\d{{1,4}})(?:\s+{LETTER}+)?\s*(?://.*)?")
LAYOUT = re.compile(r'\s*+(?:m?\d*M?)\s*+(:\s*\d{1,5}\s*\|\s*\d{1,5}\s*@\s*[01]\s*[-+][^"]*)(".*")[^"]*')
IMPORT = re.compile(r'^CM_ "IMPORT ([\w.-]{1,100}\.dbc)"', re.MULTILINE | re.IGNORECASE)
SPAN = re.compile(r"(?<!\d)(\d++)\s*+-\s*+(\d++)")


@dataclass(frozen=True)
class _Parsed:
    message: Message | None
    faults: dict[str | None, Statement]  # by signal name; under None if the whole message is lost


class DbcFile:
    def __init__(self, path: Path, found: list[Definition], imports: list[Path]) -> None:
        self.path = path
        self.imports = imports  # the other parts that it names, in opendbc's manner
        self._definitions = found
        self._parsed: dict[int, _Parsed] = {}

    def names(self) -> list[str]:
        """Every message's name. Nothing is parsed for this."""
        return [definition.name for definition in self._definitions]

    def lengths(self) -> dict[int, int]:
        """Every message's length, by its identifier as the core spells it. Nothing is parsed for this."""
        heads = ((_identifier(each), HEAD.fullmatch(each.head.rest)) for each in self._definitions)
        return {can_id: int(head[1]) for can_id, head in heads if head and can_id is not None}

    def messages(self, can_ids: Collection[int] | None = None) -> list[Message]:
        """The messages that can be read, without the signals that cannot: all, or those with `can_ids`."""
        wanted = (each for each in self._definitions if can_ids is None or _identifier(each) in can_ids)
        within_limits = (each for each in wanted if not _excess(each))
        return [message for each in within_limits if (message := self._parse(each).message)]

    def message(self, name: str, using: Collection[str] | None = None) -> Message:
        """The message of that name. Given `using`, faults in its other signals are passed over."""
        definition = self._definition(name)
        if excess := _excess(definition):
            raise UserError(
                f"{self.path}, line {definition.head.line}: the message {name} passes the limit of {excess}. "
                "Keep only the signals that you need."
            )
        parsed = self._parse(definition)
        for signal, fault in parsed.faults.items():
            if using is None or signal is None or signal in using:
                part = f"signal {name}.{signal}" if signal else f"message {name}"
                raise UserError(
                    f"{self.path}, line {fault.line}: the {part} cannot be read, because this "
                    f"{fault.kind} line is malformed, repeats a name or lacks its multiplexer. "
                    "Correct the line."
                )
        assert parsed.message is not None
        return parsed.message

    def _definition(self, name: str) -> Definition:
        found = [each for each in self._definitions if name in (each.name, each.head.name)]
        if not found:
            remedy = did_you_mean(name, self.names()) or "Check the name and the file."
            raise UserError(f"{self.path} has no message {name}. {remedy}")
        if len({(each.frame_id, *(s.name + s.rest for s in each.signals)) for each in found}) > 1:
            lines = " and ".join(str(each.head.line) for each in found[:5])
            raise UserError(f"{self.path}, lines {lines}: each defines a message {name}. Rename all but one.")
        return found[0]

    def _parse(self, definition: Definition) -> _Parsed:
        if definition.head.line not in self._parsed:
            self._parsed[definition.head.line] = _salvage(definition)
        return self._parsed[definition.head.line]


def load_dbc(path: Path) -> DbcFile:
    with path.open(encoding="utf-8-sig", errors="surrogateescape") as stream:
        text = stream.read(MAX_DBC_BYTES + 1).translate(ANSI)
    if len(text) > MAX_DBC_BYTES or text.count("\n") > MAX_DBC_LINES:
        raise UserError(
            f"{path} is larger than {MAX_DBC_BYTES >> 20} MB or {MAX_DBC_LINES:,} lines, "
            "the limit for a DBC file. Export only the messages that you need."
        )
    found, imports = definitions(text), [path.parent / name for name in IMPORT.findall(text)]
    if not found and not imports:
        raise UserError(f"{path} defines no message (no BO_ line). Give a DBC file, saved as UTF-8 or ANSI.")
    return DbcFile(path, found, imports)


def _identifier(definition: Definition) -> int | None:
    frame_id = definition.frame_id
    return frame_id - EXTENDED_FLAG | EXTENDED if frame_id and frame_id & EXTENDED_FLAG else frame_id


def _excess(definition: Definition) -> str | None:
    """The limit that this message passes, if any."""
    if len(definition.signals) + sum(map(len, definition.details.values())) > MAX_MESSAGE_STATEMENTS:
        return f"{MAX_MESSAGE_STATEMENTS:,} lines"
    statements = list(chain(definition.signals, *definition.details.values()))
    if sum(len(each.rest) for each in statements) > MAX_MESSAGE_BYTES:
        return f"{MAX_MESSAGE_BYTES >> 20} MB"
    values = (_multiplexer_values(each) for each in statements if each.kind == "SG_MUL_VAL_")
    if sum(count for count in values if count <= MAX_SIGNAL_VALUES) > MAX_MESSAGE_VALUES:
        return f"{MAX_MESSAGE_VALUES:,} multiplexer values"
    return None


def _multiplexer_values(statement: Statement) -> float:
    return sum(abs(float(high) - float(low)) + 1 for low, high in SPAN.findall(statement.rest))


def _salvage(definition: Definition) -> _Parsed:
    """Read the message whole or, failing that, without the signals that are at fault."""
    signals = definition.signals
    counts = Counter(signal.name for signal in signals)
    faults = {signal.name: signal for signal in signals if counts[signal.name] > 1}
    if not faults and (message := _read(definition, signals)):
        return _Parsed(message, {})
    if not _read(definition, []):
        return _Parsed(None, {None: definition.head})
    faults |= {signal.name: fault for signal in signals if (fault := _fault(definition, signal))}
    sound = [signal for signal in signals if signal.name not in faults]
    lost = [faults[signal.name] for signal in signals if signal.name in faults and "M" in _mark(signal)]
    message = None if lost else _read(definition, sound)
    if not message:
        # Without their multiplexer, signals would seem to be in every frame.
        faults |= {signal.name: lost[0] if lost else signal for signal in sound if _mark(signal)}
        message = _read(definition, [signal for signal in sound if not _mark(signal)])
    if not message:
        return _Parsed(None, {None: definition.head})
    return _Parsed(message, {_long_name(definition, name): fault for name, fault in faults.items()})


def _disguised(name: str) -> str:
    """The name as cantools can read it. It refuses other scripts, and names like 2017_1 and FILTER."""
    return GUARD + name.encode().hex()


def _revealed(name: str) -> str:
    return bytes.fromhex(name.removeprefix(GUARD)).decode()


def _mark(signal: Statement) -> str:
    """The multiplexing mark: M, m3, m3M or nothing. Some files write m for M."""
    mark = signal.rest.partition(":")[0].strip()
    return "M" if mark == "m" else mark


def _fault(definition: Definition, signal: Statement) -> Statement | None:
    """The first statement about this signal that cannot be read."""
    details = definition.details.get(signal.name, [])
    for suspect in (signal, *details):
        if not _load(definition, [signal] if suspect is signal else [signal, suspect]):
            return suspect
    return None


def _read(definition: Definition, signals: list[Statement]) -> Message | None:
    details = [detail for signal in signals for detail in definition.details.get(signal.name, [])]
    message = _load(definition, signals + details)
    if not message:
        return None
    parsed = {signal.name: signal for signal in message.signals}
    for statement in signals:
        signal = parsed[_disguised(statement.name)]
        if _mark(statement) not in ("", "M") and not (
            signal.multiplexer_ids and signal.multiplexer_signal in parsed
        ):
            return None
    message.name = definition.name
    cycle_ms = definition.attributes.get("GenMsgCycleTime", "")
    message.cycle_time = int(cycle_ms) or None if re.fullmatch(r"\d{1,9}", cycle_ms) else None
    for signal in message.signals:
        name = _revealed(signal.name)
        signal.name = _long_name(definition, name)
        signal.comment = _quoted(definition, name, "CM_")
        if signal.multiplexer_signal:
            signal.multiplexer_signal = _long_name(definition, _revealed(signal.multiplexer_signal))
    message.refresh()
    return message


def _long_name(definition: Definition, signal: str) -> str:
    return _quoted(definition, signal, "BA_") or signal


def _quoted(definition: Definition, signal: str, kind: str) -> str | None:
    texts = [each.rest for each in definition.details.get(signal, []) if each.kind == kind]
    return texts[-1].partition('"')[2].rpartition('"')[0].replace('\\"', '"') if texts else None


def _load(definition: Definition, statements: Iterable[Statement]) -> Message | None:
    import cantools.database

    head = HEAD.fullmatch(definition.head.rest)
    lines = [_respell(definition, statement) for statement in statements]
    if not head or definition.frame_id is None or None in lines:
        return None
    text = "\n".join([f"BO_ {definition.frame_id} {GUARD}: {int(head[1])} {GUARD}", *filter(None, lines), ""])
    database = cantools.database.can.Database(strict=False)
    try:
        database.add_dbc_string(text)
    except Exception:  # cantools lets ValueError, AssertionError, RecursionError and more escape
        return None
    return database.messages[0]


def _respell(definition: Definition, statement: Statement) -> str | None:
    """The statement as cantools spells it: empty if cantools need not see it, None if it is beyond help."""
    name, rest = _disguised(statement.name), statement.rest.rstrip("; \t")
    if statement.kind == "SG_":
        layout = LAYOUT.fullmatch(rest)
        if not layout or not statement.name:
            return None
        numbers = re.sub(r"(?<!\d)\.(?=\d)", "0.", layout[1])
        return f"SG_ {name} {_mark(statement)} {numbers} {layout[2]} {GUARD}"
    if statement.kind in ("CM_", "BA_"):
        return ""
    if statement.kind == "SG_MUL_VAL_":
        if _multiplexer_values(statement) > MAX_SIGNAL_VALUES:
            return None
        rest = re.sub(f"{LETTER}+", lambda multiplexer: _disguised(multiplexer[0]), rest, count=1)
    if statement.kind == "SIG_VALTYPE_":
        rest = f" : {rest.lstrip(': ')}"
    return f"{statement.kind} {definition.frame_id} {name}{rest};"
