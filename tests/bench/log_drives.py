"""Long logs for benchmarks: the first minute of a recording, repeated end to end."""

import itertools
from copy import copy
from datetime import UTC, datetime

import can
import numpy as np
import pandas

from tests.host_tools.logs.mf4_writers import bus_records, bus_signal
from tests.host_tools.logs.samples import START_S
from tests.host_tools.logs.writers import by_python_can

LAP_S = 60


def recording(path):
    """Its messages, from `START_S` on, with the buses numbered from 0."""
    with can.LogReader(path) as reader:
        messages = list(reader)
    first_s = messages[0].timestamp
    messages = [message for message in messages if message.timestamp < first_s + LAP_S]
    for message in messages:
        message.timestamp = round(message.timestamp - first_s + START_S, 6)
        message.channel = int(message.channel[-1])
    return messages


def shifts_s(minutes):
    return range(0, minutes * 60, LAP_S)


def repeated(messages, minutes):
    for shift_s in shifts_s(minutes):
        for message in map(copy, messages):
            message.timestamp += shift_s
            yield message


def write_candump(path, messages, minutes):
    """Ten hours are 60 million lines, so the text of each second is made once."""
    by_python_can(path, messages)
    lines = path.read_bytes().replace(b" R\n", b"\n").splitlines(keepends=True)
    seconds = [(start, b"".join(group)) for start, group in itertools.groupby(lines, lambda line: line[:12])]
    with path.open("wb") as stream:
        for shift_s in shifts_s(minutes):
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
        for shift_s in shifts_s(minutes)[1:]:
            mdf.extend(0, [(times_s + shift_s, None), (records, None)])
        mdf.save(path, overwrite=True, compression=2)


def write_log(path, source, minutes):
    if write := {".log": write_candump, ".mf4": write_mf4}.get(path.suffix):
        write(path, recording(source), minutes)
    else:
        by_python_can(path, repeated(recording(source), minutes))


def write_table(path, source, minutes, rate_hz=10):
    """A drive's rows, repeated end to end, with the numbers interpolated between them."""
    rows = pandas.read_csv(source)
    times_s = np.arange(minutes * 60 * rate_hz) / rate_hz
    places = times_s % (len(rows) - 1)
    table = pandas.DataFrame({"time_s": times_s})
    for name in ("speed_kph", "fuel_lph", "pedal_pct", "accel_mps2", "engine_rpm"):
        table[name] = np.interp(places, rows.index, rows[name]).round(2)
    for name in ("gear", "lead_distance_m"):
        table[name] = rows[name].to_numpy()[places.astype(int)]
    table.to_csv(path, index=False, float_format="%.10g")
