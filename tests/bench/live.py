"""`drivestyle run` on stand-in buses, in real time; the cost of a call of the API; a long report."""

import gc
import gzip
import io
import logging
import os
import sys
import tempfile
import time
import tty
from collections import deque
from contextlib import ExitStack, contextmanager, redirect_stdout
from functools import partial
from pathlib import Path

import can
import cantools
import numpy as np
from playwright.sync_api import sync_playwright
from river.cluster import KMeans

from drivestyle_tools import api
from tests.host_tools.browser import launch
from tests.host_tools.live.running import MOTION, motion, run_here
from tests.host_tools.rows import each_row

from . import inputs
from .measure import DRIVESTYLE, cost_of, report

SECONDS = 5
SATURATED_HZ = 8000
CHANNELS = [f"can{bus}" for bus in range(len(inputs.DBC_FILES))]


class Said(io.StringIO):
    """What `run_here` needs of pytest's caplog."""

    text = property(io.StringIO.getvalue)

    def clear(self):
        self.truncate(self.seek(0))


SAID = Said()


def share_of_a_core(messages, send):
    """Of this process, less the thread that plays the vehicle."""
    others_s, started_s = time.process_time() - time.thread_time(), time.monotonic()
    for message in messages:
        if (early_s := started_s + message.timestamp - messages[0].timestamp - time.monotonic()) > 0:
            time.sleep(early_s)
        send(message)
    time.sleep(0.2)
    return (time.process_time() - time.thread_time() - others_s) / (time.monotonic() - started_s - 0.2)


@contextmanager
def virtual_buses():
    with ExitStack() as stack:
        buses = {name: stack.enter_context(can.Bus(name, "virtual")) for name in CHANNELS}
        yield "virtual", CHANNELS, lambda message: buses[message.channel].send(message)


@contextmanager
def serial_adapters():
    """Like an adapter, it drops what the line does not take at once."""
    ptys = {name: os.openpty() for name in CHANNELS}
    for far, near in ptys.values():
        tty.setraw(near)
        os.set_blocking(far, False)

    def send(message):
        line = b"t%03X%d%s\r" % (message.arbitration_id, message.dlc, message.data.hex().encode())
        try:
            os.write(ptys[message.channel][0], line)
        except BlockingIOError:
            return

    yield "slcan", [os.ttyname(near) for _, near in ptys.values()], send


def ours(buses, messages, vehicle, *more):
    with buses() as (interface, channels, send), open(os.devnull, "w") as null, redirect_stdout(null):
        used = channels[: len({message.channel for message in messages})]
        words = ["run", "--vehicle", vehicle, "--interface", interface, "--channel", *used, "--no-state"]
        return run_here([*words, *more], lambda _: share_of_a_core(messages, send), SAID)


def decoder_of(dbc):
    """Only decoding: it estimates nothing."""
    known = {message.frame_id: message for message in cantools.database.load_file(dbc).messages}

    def decode(frame):
        if message := known.get(frame.arbitration_id):
            message.decode(frame.data, decode_choices=False, allow_truncated=True)

    return decode


def peer(buses, messages):
    with buses() as (interface, channels, send), ExitStack() as stack:
        for channel, dbc in zip(channels, inputs.DBC_FILES, strict=True):
            bus = stack.enter_context(can.Bus(channel, interface))
            stack.callback(can.Notifier(bus, [decoder_of(dbc)], timeout=0.2).stop)
        return share_of_a_core(messages, send)


def traffic(messages):
    first = [message for message in messages if message.timestamp < messages[0].timestamp + SECONDS]
    for name, buses in (("virtual", virtual_buses), ("slcan on ptys", serial_adapters)):
        share, peers = ours(buses, first, inputs.VEHICLE), peer(buses, first)
        figures = f"{share:6.1%} of a core   python-can + cantools {peers:.1%}   {peers / share:.1f}x"
        report(f"run, {inputs.VEHICLE}, {name}", figures, "5%", share < 0.05)


def saturated(folder):
    frame = {"arbitration_id": MOTION, "is_extended_id": False, "data": motion(50) * 2, "channel": "can0"}
    messages = [can.Message(n / SATURATED_HZ, **frame) for n in range(SECONDS * SATURATED_HZ)]
    share = ours(serial_adapters, messages, "demo", "--bitrate", "1000000", "--record", folder / "heard")
    heard = sum(gzip.decompress(log.read_bytes()).count(b" 100#") for log in (folder / "heard").iterdir())
    figures = f"{len(messages) - heard} of {len(messages):,} lost, recording, in {share:.0%} of a core"
    report("run, 8,000 frames/s, slcan on a pty", figures, "0 lost", heard == len(messages))


def microseconds_each(make_work, count):
    """The least of three runs. `make_work` gives a function that does all `count` things."""
    took_s = []
    for _ in range(3):
        work, started_s = make_work(), time.process_time()
        work()
        took_s.append(time.process_time() - started_s)
    return min(took_s) / count * 1e6


def for_each(call, arguments):
    return lambda: deque(map(call, arguments), maxlen=0)


def message_calls(messages):
    decoders = dict(zip(CHANNELS, map(decoder_of, inputs.DBC_FILES), strict=True))
    peer_us = microseconds_each(
        lambda: for_each(lambda each: decoders[each.channel](each), messages), len(messages)
    )
    for name, make_work in (
        ("a message", lambda: for_each(api.FrameEstimator(inputs.VEHICLE).feed_message, messages)),
        ("many messages", lambda: partial(api.FrameEstimator(inputs.VEHICLE).feed_messages, messages)),
    ):
        ours_us = microseconds_each(make_work, len(messages))
        figures = f"{ours_us:6.2f} µs   cantools decoding {peer_us:.2f} µs   {peer_us / ours_us:.1f}x"
        report(f"API, {name}", figures, "2x", peer_us >= 2 * ours_us)


def sample_calls():
    names = ("speed_kph", "fuel_lph", "pedal_pct", "gear")
    rows = [{name: row[name] for name in names} for row in each_row(api.replay(inputs.DEMO)[0].rows)]
    points = [{name: row[name] or 0 for name in names[:3]} for row in rows] * 10
    river_us = microseconds_each(
        lambda: for_each(KMeans(n_clusters=7, seed=0).learn_predict_one, points), len(points)
    )
    for rate_hz, repeats in ((1, 20), (10, 2), (100, 1)):
        samples = [
            row | {"time_s": at / rate_hz} for at, row in enumerate(np.repeat(rows * repeats, rate_hz))
        ]

        def make_work(samples=samples):
            estimator = api.SampleEstimator()
            return lambda: ([estimator.feed(**sample) and None for sample in samples], estimator.finish())

        ours_us = microseconds_each(make_work, len(samples))
        figures = f"{ours_us:6.1f} µs   {ours_us / river_us:.1f} of river's steps of {river_us:.1f} µs"
        report(f"API, a sample, at {rate_hz} Hz", figures, "4 steps", ours_us <= 4 * river_us)


def long_report(folder):
    path = folder / "report.html"
    cost_of(DRIVESTYLE, "replay", inputs.table(600, 1), "--report", path)
    with sync_playwright() as playwright:
        page = launch(playwright).new_page()
        page.goto("data:text/html,started")  # the browser's own start is not the report's
        started_s = time.monotonic()
        page.goto(path.as_uri(), wait_until="commit")
        page.wait_for_selector("[data-plots=drawn]", timeout=120_000)
        drawn_s = time.monotonic() - started_s
        shown_s = page.evaluate("performance.getEntriesByName('first-contentful-paint')[0].startTime") / 1000
    size_mb = path.stat().st_size / 1e6
    figures = f"{size_mb:6.1f} MB   answers after {shown_s:.1f} s, all plots after {drawn_s:.1f} s"
    report("report, 10 hours", figures, "10 MB, 5 s", size_mb < 10 and drawn_s < 5)


def main():
    os.environ["CAN_CONFIG"] = '{"sleep_after_open": 0}'
    logging.basicConfig(stream=SAID)
    with can.LogReader(inputs.SOURCE) as reader:
        messages = list(reader)
    gc.freeze()  # else the collector's walks over these would be charged to whatever is measured
    with tempfile.TemporaryDirectory() as folder:
        traffic(messages)
        saturated(Path(folder))
        message_calls(messages)
        sample_calls()
        long_report(Path(folder))


if __name__ == "__main__":
    sys.exit(main())
