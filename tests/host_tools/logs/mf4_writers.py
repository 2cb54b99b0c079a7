"""MF4 as asammdf writes it, and stand-ins for what CANedge loggers and their converter write."""

import struct
from datetime import UTC, datetime

import numpy as np

FRAME_TYPES = ("CAN_DataFrame", "CAN_RemoteFrame", "CAN_ErrorFrame")
PAYLOAD_RECORD = 9
# Name, kind of channel, data type, bit, byte, bits.
PACKED_FIELDS = (
    ("BusChannel", 0, 0, 1, 6, 2),
    ("ID", 0, 0, 3, 6, 29),
    ("IDE", 0, 0, 0, 6, 1),
    ("DataLength", 0, 0, 1, 10, 7),
    ("DataBytes", 1, 10, 0, 11, 32),
)
RECORD_BYTES = 15


def frame_type(message):
    return 2 if message.is_error_frame else int(message.is_remote_frame)


def bus_records(name, messages, width):
    fields = {
        "BusChannel": "u1",
        "ID": "<u4",
        "IDE": "u1",
        "DLC": "u1",
        "DataLength": "u1",
        "DataBytes": f"({width},)u1",
    }
    rows = [
        (
            m.channel + 1,
            m.arbitration_id,
            m.is_extended_id,
            min(m.dlc, 8),
            len(m.data),
            list(m.data.ljust(width, b"\0")),
        )
        for m in messages
    ]
    return np.array(rows, [(f"{name}.{field}", kind) for field, kind in fields.items()])


def bus_signal(name, records, times_s):
    from asammdf import Signal, Source

    source = Source("CAN", "CAN", "", Source.SOURCE_BUS, Source.BUS_TYPE_CAN)
    return Signal(records, np.array(times_s, float), name=name, source=source)


def by_asammdf(path, messages, compression=2, block_bytes=1 << 18):
    """A group for each type of frame and each bus, in lists of compressed blocks."""
    from asammdf import MDF

    start_s = int(messages[0].timestamp)
    with MDF(version="4.10") as mdf:
        mdf.configure(write_fragment_size=block_bytes)
        mdf.header.start_time = datetime.fromtimestamp(start_s, UTC)
        for key in sorted({(frame_type(message), message.channel) for message in messages}):
            group = [message for message in messages if (frame_type(message), message.channel) == key]
            name = FRAME_TYPES[key[0]]
            records = bus_records(name, group, 64 if any(message.is_fd for message in group) else 8)
            mdf.append(bus_signal(name, records, [message.timestamp - start_s for message in group]))
        mdf.save(path, overwrite=True, compression=compression)


class Blocks:
    """A file in the making, which begins with its identity and its header block."""

    def __init__(self, identity, unfinished, start_s):
        self.content = bytearray(
            struct.pack("<8s8s8s4xH30xH2x", identity, b"4.11    ", b"test", 411, unfinished)
        )
        self.last_group = self.add(b"HD", [0] * 6, struct.pack("<Q24x", start_s * 10**9))

    def add(self, kind, links=(), body=b""):
        self.content += bytes(-len(self.content) % 8)
        address = len(self.content)
        size = 24 + 8 * len(links) + len(body)
        self.content += struct.pack(f"<2s2s4xQQ{len(links)}Q", b"##", kind, size, len(links), *links) + body
        return address

    def link(self, block, index, target):
        struct.pack_into("<Q", self.content, block + 24 + 8 * index, target)

    def channel(self, name, kind, data_type, bit, byte, bits, following=0, parts=0, conversion=0):
        links = [following, parts, self.add(b"TX", body=name.encode() + b"\0"), 0, conversion, 0, 0, 0]
        return self.add(b"CN", links, struct.pack("<BBBBII60x", kind, kind == 2, data_type, bit, byte, bits))

    def frame_group(self, index, following=0):
        """Returns the channel group, and its channel of payloads."""
        name, parts, payloads = FRAME_TYPES[index], 0, 0
        for field, *place in reversed(PACKED_FIELDS if index == 0 else PACKED_FIELDS[:3]):
            parts = self.channel(f"{name}.{field}", *place, following=parts)
            payloads = payloads or parts
        frame = self.channel(name, 0, 10, 0, 6, 72, parts=parts)
        microseconds = self.add(b"CC", [0] * 4, struct.pack("<B5xH16x2d", 1, 2, 0.0, 1e-6))
        time = self.channel("Timestamp", 2, 0, 0, 0, 48, following=frame, conversion=microseconds)
        body = struct.pack("<QQHH4xII", index + 1, 0, 6, 46, RECORD_BYTES, 0)
        return self.add(b"CG", [following, time, 0, 0, 0, 0], body), payloads

    def data_group(self, first_channel_group, id_bytes):
        group = self.add(b"DG", [0, first_channel_group, 0, 0], struct.pack("<B7x", id_bytes))
        self.link(self.last_group, 0, group)
        self.last_group = group
        return group


def packed(messages, start_s):
    """Each message's type, record and payload."""
    offset = 0
    for message in messages:
        time = round((message.timestamp - start_s) * 1e6).to_bytes(6, "little")
        identifier = message.arbitration_id << 3 | (message.channel + 1) << 1 | message.is_extended_id
        payload = b"" if frame_type(message) else struct.pack("<I", len(message.data)) + message.data
        yield (
            frame_type(message),
            time + struct.pack("<IBI", identifier, len(message.data) << 1, offset),
            payload,
        )
        offset += len(payload)


def unfinalised(path, messages):
    """All records in the order of arrival, in a last block whose size was never filled in."""
    start_s = int(messages[0].timestamp)
    blocks = Blocks(b"UnFinMF ", 0x25, start_s)
    group = payload_group = blocks.add(b"CG", [0] * 6, struct.pack("<QQH14x", PAYLOAD_RECORD, 0, 1))
    for index in (2, 1, 0):
        group, payloads = blocks.frame_group(index, following=group)
    blocks.link(payloads, 5, payload_group)
    blocks.link(blocks.data_group(group, id_bytes=1), 2, blocks.add(b"DT"))
    for index, record, payload in packed(messages, start_s):
        blocks.content += bytes([index + 1]) + record + (payload and bytes([PAYLOAD_RECORD]) + payload)
    path.write_bytes(blocks.content)


def finalised(path, messages):
    """A group for each type of frame, and the payloads in a block of their own at the end."""
    start_s = int(messages[0].timestamp)
    blocks = Blocks(b"MDF     ", 0, start_s)
    groups = [blocks.frame_group(index) for index in range(3)]
    data_groups = [blocks.data_group(group, id_bytes=0) for group, _ in groups]
    records = list(packed(messages, start_s))
    for index, data_group in enumerate(data_groups):
        body = b"".join(record for kind, record, _ in records if kind == index)
        blocks.link(data_group, 2, blocks.add(b"DT", body=body))
    blocks.link(groups[0][1], 5, blocks.add(b"SD", body=b"".join(payload for *_, payload in records)))
    path.write_bytes(blocks.content)
