"""Bus traffic for the rig."""

import gzip
import struct

from .rig import FRAME, event

MOTION, ENGINE = 0x100, 0x110  # in dbc/demo.dbc


def motion(speed_kph):
    return struct.pack("<Hh", round(speed_kph * 100), 0)


def steady(start_s, end_s, speed_kph=72):
    """The demo car at one speed, burning 3.6 L/h, ten times a second."""
    engine = struct.pack("<H", 360) + struct.pack(">Hb", 2000, 4)
    for tenth in range(round(start_s * 10), round(end_s * 10)):
        yield event(tenth / 10 + 0.02, FRAME, MOTION, motion(speed_kph))
        yield event(tenth / 10 + 0.03, FRAME, ENGINE, engine)


def launches_and_stops(start_s, end_s):
    """The demo car, every 25 s: up to 90 km/h at 3.1 m/s², on for a while, and down to a crawl at 4 m/s²."""
    for tenth in range(round(start_s * 10), round(end_s * 10)):
        phase_s = (tenth / 10 - start_s) % 25
        speed_kph = max(min(2 + 11 * phase_s, 90, 2 + 14.5 * (24 - phase_s)), 2)
        fuel_lph = 25 if phase_s < 8 else 6 if phase_s < 18 else 0.7
        engine = struct.pack("<H", round(100 * fuel_lph)) + struct.pack(">Hb", 2000, 4)
        yield event(tenth / 10 + 0.02, FRAME, MOTION, motion(speed_kph))
        yield event(tenth / 10 + 0.03, FRAME, ENGINE, engine)


def saturating(start_s, end_s, can_id, data, bitrate=500_000):
    """Frames back to back, without even stuff bits."""
    frame_s = (47 + 8 * len(data)) / bitrate
    return [
        event(start_s + n * frame_s, FRAME, can_id, data) for n in range(int((end_s - start_s) / frame_s))
    ]


def recorded(path, seconds):
    """A candump log. Its times come in bursts, so frames are spaced out as the wire would have."""
    free_s, first_s = {}, None
    with gzip.open(path, "rt") as lines:
        for line in lines:
            time, channel, frame = line.split()
            first_s = first_s or float(time[1:-1])
            at_s = free_s[channel] = max(float(time[1:-1]) - first_s, free_s.get(channel, -1) + 0.000222)
            if at_s > seconds:
                return
            can_id, data = frame.split("#")
            yield event(at_s, FRAME, int(can_id, 16), bytes.fromhex(data), bus=int(channel[-1]))
