"""Write python-can messages in every log format: by python-can where it can, else by the format's rules."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial

import can
from can.util import len2dlc

from . import mf4_writers


@dataclass(frozen=True)
class Format:
    write: Callable
    suffix: str
    channels: tuple = ("1", "2")  # what buses 0 and 1 come back as
    resolution_us: int = 1
    dated: bool = True
    classic_data_only: bool = False

    @property
    def is_text(self):
        return self.suffix not in (".blf", ".mf4")

    def save(self, folder, messages):
        path = folder / f"drive{self.suffix}"
        self.write(path, [message for message in messages if self.holds(message)])
        return path

    def holds(self, message):
        special = message.is_fd or message.is_remote_frame or message.is_error_frame
        return not (special and self.classic_data_only) and message.channel < len(self.channels)


def by_python_can(path, messages, **options):
    with can.Logger(path, **options) as writer:
        for message in messages:
            writer(message)


def by_lines(lines, path, messages):
    with path.open("w", newline="") as stream:
        stream.writelines(lines(messages))


def spaced(message, byte="02X"):
    return " ".join(format(value, byte) for value in message.data)


def date_of(message):
    return datetime.fromtimestamp(message.timestamp, UTC)


def steps_us(messages):
    """Each message, with the time since the first and since the one before."""
    first = last = None
    for message in messages:
        now = round(message.timestamp * 1e6)
        first, last = (now, now) if first is None else (first, last)
        yield message, now - first, now - last
        last = now


def candump_screen(messages, mode, extras=False):
    for message, since_first_us, since_last_us in steps_us(messages):
        time = {
            "a": f"{message.timestamp:017.6f}",
            "A": f"{date_of(message):%Y-%m-%d %H:%M:%S.%f}",
            "z": f"{since_first_us / 1e6:010.6f}",
            "d": f"{since_last_us / 1e6:010.6f}",
        }[mode]
        can_id = f"{message.arbitration_id:0{8 if message.is_extended_id else 3}X}"
        length = f"[{len(message.data):02}]" if message.is_fd else f" [{len(message.data)}]"
        body = "remote request" if message.is_remote_frame else spaced(message)
        if message.is_error_frame:
            can_id, length, body = "20000088", " [8]", "00 00 80 19 00 00 00 00   ERRORFRAME"
            body += "\n\tprotocol-violation{{error-on-tx}{acknowledge-slot}}\n\tbus-error" * extras
        elif extras and 0 < len(message.data) <= 8:
            body += "   '" + "".join(chr(byte) if 32 <= byte < 127 else "." for byte in message.data) + "'"
        yield f" ({time})  can{message.channel}{'  RX B -' * extras}  {can_id:>8}  {length}  {body}\n"


def asc_decimal_relative(messages):
    yield "date Die Mai 7 21:48:36.000 2019\r\nbase dec  timestamps relative\r\n"
    for message, _, since_last_us in steps_us(messages):
        can_id = f"{message.arbitration_id}{'x' * message.is_extended_id}"
        payload = f"{message.dlc} {spaced(message, 'd')}"
        yield f"{since_last_us / 1e6:11.6f} {message.channel + 1}  {can_id} Rx d {payload}\r\n"


def trc(messages, version):
    for number, (message, offset_us, _) in enumerate(steps_us(messages), 1):
        if number == 1 and version != "1.0":
            yield f";$FILEVERSION={version}\r\n;$STARTTIME={message.timestamp / 86400 + 25569:.11f}\r\n"
            yield ";$COLUMNS=N,O,T,B,I,d,R,L,D\r\n" * (version == "2.1")
        offset, bus, length = offset_us / 1000, message.channel + 1, len(message.data)
        can_id = f"{message.arbitration_id:0{8 if message.is_extended_id else 4}X}"
        kind = "FD" if message.is_fd else "RR" if message.is_remote_frame else "DT"
        if message.is_error_frame:
            kind, can_id = "ER", "-"
        fields = {
            "1.0": f") {offset:9.0f} {can_id:>9}  {length}",
            "1.1": f") {offset:11.1f}  Rx {can_id:>12}  {length}",
            "1.2": f") {offset:13.3f} {bus}  Rx {can_id:>11}  {length}",
            "1.3": f") {offset:13.3f} {bus}  Rx {can_id:>11} -  {length}",
            "2.0": f" {offset:13.3f} {kind} {can_id.strip('-'):>8} Rx {length}",
            "2.1": f" {offset:13.3f} {kind} {bus} {can_id:>9} Rx -  {len2dlc(length)}",
        }[version]
        yield f"{number:6}{fields}  {spaced(message)}\r\n"


def savvycan(messages, direction):
    yield f"Time Stamp,ID,Extended,{'Dir,' * direction}Bus,LEN,D1,D2,D3,D4,D5,D6,D7,D8\n"
    for message in messages:
        identifier = f"{message.arbitration_id:08X},{str(message.is_extended_id).lower()}"
        payload = f"{message.dlc},{message.data.ljust(8, bytes(1)).hex(',').upper()}"
        time_us = round(message.timestamp * 1e6)
        yield f"{time_us},{identifier},{'Rx,' * direction}{message.channel},{payload},\n"


def crtd(messages):
    yield "0.000 CXX OVMS CRTD\n"
    for message in messages:
        kind = f"{message.channel + 1}R{29 if message.is_extended_id else 11}"
        yield f"{message.timestamp:.6f} {kind} {message.arbitration_id:03X} {spaced(message, '02x')}\n"


def busmaster(messages, base):
    for number, message in enumerate(messages):
        date = date_of(message)
        if number == 0:
            yield f"***BUSMASTER Ver 3.2.2***\n***START DATE AND TIME {date:%d:%m:%Y %H:%M:%S}:0***\n"
            yield f"***{base}***\n***SYSTEM MODE***\n"
        can_id = format(message.arbitration_id, "#05x" if base == "HEX" else "04")
        kind = "sx"[message.is_extended_id] + "r" * message.is_remote_frame + "-fd" * message.is_fd
        yield (
            f"{date:%H:%M:%S}:{date.microsecond // 100:04} Rx {message.channel + 1} {can_id} "
            f"{'ERR' if message.is_error_frame else kind} {message.dlc} "
            f"{spaced(message, '02X' if base == 'HEX' else '03')} \n"
        )


def asc(path, messages):
    """python-can writes the date in the machine's time zone, so it is put right."""
    by_python_can(path, messages)
    local = datetime.fromtimestamp(messages[0].timestamp)
    spelling = "%a %b %d %H:%M:%S"
    path.write_text(path.read_text().replace(f"{local:{spelling}}", f"{date_of(messages[0]):{spelling}}"))


def text(lines, suffix, *arguments, **traits):
    return Format(partial(by_lines, lambda messages: lines(messages, *arguments)), suffix, **traits)


SOCKETS = ("can0", "can1")
ONE_BUS = ("1",)
FROM_ZERO = ("0", "1")
FORMATS = {
    "candump": Format(by_python_can, ".log", SOCKETS),
    "candump-ta": text(candump_screen, ".txt", "a", channels=SOCKETS),
    "candump-tA-xae": text(candump_screen, ".txt", "A", True, channels=SOCKETS),
    "candump-tz": text(candump_screen, ".txt", "z", channels=SOCKETS, dated=False),
    "candump-td": text(candump_screen, ".txt", "d", channels=SOCKETS, dated=False),
    "asc": Format(asc, ".asc"),
    "asc-dec-relative": text(asc_decimal_relative, ".asc", classic_data_only=True),
    "trc-1.0": text(
        trc, ".trc", "1.0", channels=ONE_BUS, resolution_us=1000, dated=False, classic_data_only=True
    ),
    "trc-1.1": text(trc, ".trc", "1.1", channels=ONE_BUS, resolution_us=100, classic_data_only=True),
    "trc-1.2": text(trc, ".trc", "1.2", classic_data_only=True),
    "trc-1.3": text(trc, ".trc", "1.3", classic_data_only=True),
    "trc-2.0": text(trc, ".trc", "2.0", channels=ONE_BUS),
    "trc-2.1": text(trc, ".trc", "2.1"),
    "python-can-csv": Format(by_python_can, ".csv", ONE_BUS),
    "savvycan-old": text(savvycan, ".csv", False, channels=FROM_ZERO, classic_data_only=True),
    "savvycan": text(savvycan, ".csv", True, channels=FROM_ZERO, classic_data_only=True),
    "crtd": text(crtd, ".crtd", classic_data_only=True),
    "busmaster": text(busmaster, ".log", "HEX", resolution_us=100),
    "busmaster-dec": text(busmaster, ".log", "DEC", resolution_us=100),
    "blf": Format(by_python_can, ".blf"),
    "blf-stored": Format(partial(by_python_can, compression_level=0), ".blf"),
    "mf4-asammdf": Format(mf4_writers.by_asammdf, ".mf4"),
    "mf4-unfinalised": Format(mf4_writers.unfinalised, ".mf4"),
    "mf4-finalised": Format(mf4_writers.finalised, ".mf4"),
}
TEXT_FORMATS = [name for name, kind in FORMATS.items() if kind.is_text]
