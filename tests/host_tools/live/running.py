"""Ways to run a live command: as a process of its own, or in this one, which a virtual bus needs."""

import json
import signal
import struct
import subprocess
import sys
import threading
import time
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from drivestyle_tools.cli import main
from drivestyle_tools.live.packing import packed, record_frame

ANY_PORT = ("--listen", "0")
MOTION = 0x100  # in dbc/demo.dbc


def motion(speed_kph):
    return struct.pack("<Hh", round(speed_kph * 100), 0)


def eventually(look, timeout_s=60):
    deadline = time.monotonic() + timeout_s
    while not (found := look()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return found


def status_at(url):
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url + "status") as answer:
        return json.load(answer)


def rows_in(text):
    return [json.loads(line) for line in text.splitlines()]


def without_source(rows):
    return [row | {"source": None} for row in rows]


@contextmanager
def process(*words, stdout=subprocess.PIPE):
    """Gives the process once it serves the display, with `url` and what it has `said` up to then."""
    command = [sys.executable, "-m", "drivestyle_tools", *map(str, words), *ANY_PORT]
    with subprocess.Popen(command, stdout=stdout, stderr=subprocess.PIPE, text=True) as child:
        try:
            child.said = ""
            while "http://" not in child.said:
                child.said += (line := child.stderr.readline())
                assert line, child.said
            child.url = child.said.split()[-1]
            yield child
        finally:
            child.kill()


def run_here(words, vehicle_side, caplog):
    """Calls `vehicle_side(url)` while the command runs, then sends SIGTERM. Returns what that call did."""
    ended = threading.Event()

    def accompany():
        eventually(lambda: "http://" in caplog.text or ended.is_set())
        assert not ended.is_set()
        try:
            return vehicle_side(caplog.text[caplog.text.index("http://") :].split()[0])
        finally:
            if not ended.is_set():
                signal.pthread_kill(threading.main_thread().ident, signal.SIGTERM)

    caplog.clear()
    earlier = signal.signal(signal.SIGTERM, signal.default_int_handler)
    with ThreadPoolExecutor(1) as pool:
        side = pool.submit(accompany)
        try:
            assert main([*map(str, words), *ANY_PORT]) == 0
        finally:
            ended.set()
            signal.signal(signal.SIGTERM, earlier)
    return side.result()


def frames_of(frames):
    """A batch on channel 0 from (µs, identifier, data)."""
    return packed(
        [
            record_frame(us / 1e6, 0, can_id, False, False, False, len(data), data)
            for us, can_id, data in frames
        ]
    )
