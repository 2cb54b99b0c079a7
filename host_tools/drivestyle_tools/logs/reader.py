"""Open a CAN log of any format, which its content tells."""

import codecs
from pathlib import Path

from ..errors import UserError
from .asc import Asc
from .blf import Blf
from .busmaster import BusMaster
from .candump import Candump
from .crtd import Crtd
from .csv_logs import PythonCan, SavvyCan
from .log import Log
from .mf4.log import Mf4
from .source import ByteReader
from .trc import Trc

__all__ = ["Log", "open_log"]

FORMATS: tuple[type[Log], ...] = (Mf4, Blf, BusMaster, Trc, SavvyCan, PythonCan, Crtd, Candump, Asc)
_HEAD_BYTES = 1 << 15
_TABLE_MAGIC = (b"PK\x03\x04", b"PAR1")
_WRAPPED = {
    b"Generic File": "is a compressed or encrypted CANedge log. Convert it to MF4 with mdf2finalized.",
    b"\xfd7zXZ": "is compressed with xz. Unpack it; gzip is read directly.",
    b"\x28\xb5\x2f\xfd": "is compressed with zstd. Unpack it; gzip is read directly.",
}


def open_log(path: Path | str) -> Log | None:
    """None means that the file is no CAN log."""
    path = Path(path)
    with ByteReader(path) as source:
        head = source.read(_HEAD_BYTES).removeprefix(codecs.BOM_UTF8).replace(b"\r", b"\n")
    for magic, reason in _WRAPPED.items():
        if head.startswith(magic):
            raise UserError(f"{path}: {reason}")
    if head.startswith(_TABLE_MAGIC):
        return None
    return next((kind(path, head) for kind in FORMATS if kind.recognises(head)), None)
