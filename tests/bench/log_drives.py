"""Long logs for benchmarks: a real recording, repeated end to end."""

import gzip
import itertools
import math
import shutil
from copy import copy
from datetime import UTC, datetime

import can
import numpy as np

from tests.host_tools.logs.mf4_writers import bus_records, bus_signal
from tests.host_tools.logs.samples import START_S
from tests.host_tools.logs.writers import by_python_can


def recording(path):
    """Its messages, from `START_S` on, with the buses numbered from 0."""
    with can.LogReader(path) as reader:
        messages = list(reader)
    first_s = messages[0].timestamp
    for message in messages:
        message.timestamp = round(message.timestamp - first_s + START_S, 6)
        message.channel = int(message.channel[-1])
    return messages


def shifts_s(messages, minutes):
    lap_s = math.ceil(messages[-1].timestamp - START_S)
    return range(0, minutes * 60, lap_s)


def repeated(messages, minutes):
    for shift_s in shifts_s(messages, minutes):
        for message in map(copy, messages):
            message.timestamp += shift_s
            yield message


def write_candump(path, messages, minutes):
    """Ten hours are 60 million lines, so the text of each second is made once."""
    by_python_can(path, messages)
    lines = path.read_bytes().replace(b" R\n", b"\n").splitlines(keepends=True)
    seconds = [(start, b"".join(group)) for start, group in itertools.groupby(lines, lambda line: line[:12])]
    with path.open("wb") as stream:
        for shift_s in shifts_s(messages, minutes):
            for start, text in seconds:
                stream.write(text.replace(start, b"(%d." % (int(start[1:-1]) + shift_s)))


def write_mf4(path, messages, minutes):
    """As python-can's writer would, but a lap at a time."""
    from asammdf import MDF

    records = bus_records("CAN_DataFrame", messages, 8)
    times_s = np.array([message.timestamp - START_S for message in messages])
    with MDF(version="4.10") as mdf:
        mdf.header.start_time = datetime.fromtimestamp(START_S, UTC)
        mdf.append(bus_signal("CAN_DataFrame", records, times_s))
        for shift_s in shifts_s(messages, minutes)[1:]:
            mdf.extend(0, [(times_s + shift_s, None), (records, None)])
        mdf.save(path, overwrite=True, compression=2)


def long_log(folder, source, minutes, suffix):
    """The path of the log, which is written unless `folder` has it from an earlier run."""
    path = folder / f"{source.name.partition('.')[0]}-{minutes}min{suffix}"
    if not path.exists():
        partial = path.with_name(f"partial-{path.name}")
        if suffix == ".log.gz":
            with (
                long_log(folder, source, minutes, ".log").open("rb") as plain,
                gzip.open(partial, "wb", 6) as packed,
            ):
                shutil.copyfileobj(plain, packed)
        elif write := {".log": write_candump, ".mf4": write_mf4}.get(suffix):
            write(partial, recording(source), minutes)
        else:
            by_python_can(partial, repeated(recording(source), minutes))
        partial.rename(path)
    return path
