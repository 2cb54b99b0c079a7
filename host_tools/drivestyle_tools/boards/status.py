"""Reading status frames."""

from functools import cache

import cantools
from cantools.database import Database, Message

from drivestyle_firmware.status import CHECKSUM_BYTE, status_checksum

from ..locations import DBC

DEFAULT_ID = 0x6E0


@cache
def status_messages() -> list[Message]:
    """In the order of their identifiers, which are consecutive."""
    database = cantools.database.load_file(DBC / "drivestyle_status.dbc")
    assert isinstance(database, Database)
    return sorted(database.messages, key=lambda message: message.frame_id)


class StatusReader:
    """Keeps in `status` the latest value of each signal; None is unknown."""

    def __init__(self, first_id: int = DEFAULT_ID) -> None:
        self.messages = dict(enumerate(status_messages(), first_id))
        self.counters: dict[int, float] = {}
        self.status: dict[str, float | None] = {}

    def feed(self, can_id: int, data: bytes | bytearray) -> bool:
        """Take a frame if it is a whole status frame and not a stuck sender's repeat."""
        message = self.messages.get(can_id)
        if not message or len(data) != message.length or status_checksum(list(data)) != data[CHECKSUM_BYTE]:
            return False
        raw = message.decode_simple(bytes(data), decode_choices=False, scaling=False)
        if self.counters.get(can_id) == raw["counter"]:
            return False
        for signal in message.signals:
            value = raw[signal.name]
            assert isinstance(value, int)
            if signal.name == "counter":
                self.counters[can_id] = value
            elif signal.choices:
                known = signal.choices.get(value) != "unknown"
                self.status[signal.name] = round(value * signal.scale + signal.offset, 3) if known else None
        return True
