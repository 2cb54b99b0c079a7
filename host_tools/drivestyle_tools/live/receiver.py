"""Hears one or two buses as one stream of batches, in time order."""

import logging
import queue
import threading
import time
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from operator import itemgetter
from typing import NamedTuple

import can
import numpy as np

from drivestyle.sensing.frames import MAX_PAYLOAD

from ..logs.batches import Frames
from .clocks import ArrivalClock, SenderClock
from .link import Link
from .packing import packed, record_frame

log = logging.getLogger(__name__)
BATCH_S = 0.1
BACKLOG_BATCHES = 300

Timed = tuple[float, int, can.Message]  # time, channel, frame


class Heard(NamedTuple):
    frames: Frames | None
    until_us: int | None  # no earlier frame will follow; None while there is no time to tell
    dropped: int = 0  # frames just before these, for which there was no room


def hear(links: Sequence[Link], stop: threading.Event) -> Iterator[Heard]:
    """A batch about ten times a second, with or without frames, until `stop` is set.

    A thread does the receiving, so that no frame is lost while the caller works.
    """
    batches: queue.SimpleQueue[Heard | BaseException | None] = queue.SimpleQueue()

    def receive() -> None:
        dropping, dropped = False, 0
        try:
            for heard in _batches(links, stop):
                if batches.qsize() < BACKLOG_BATCHES:
                    batches.put(heard._replace(dropped=dropped))
                    dropped = 0
                    continue
                dropped += len(heard.frames or ())
                if not dropping:
                    log.warning("This computer cannot keep up with the bus, and is dropping frames.")
                    dropping = True
            batches.put(None)
        except BaseException as error:
            batches.put(error)

    thread = threading.Thread(target=receive, name="receiver", daemon=True)
    thread.start()
    try:
        while (item := batches.get()) is not None:
            if isinstance(item, BaseException):
                raise item
            yield item
    finally:
        stop.set()
        thread.join()


def _batches(links: Sequence[Link], stop: threading.Event) -> Iterator[Heard]:
    clock = SenderClock() if links[0].wire.interface == "virtual" else ArrivalClock()
    waiting: list[Timed] = []
    due_s = time.monotonic()
    while True:
        stopping = stop.is_set()
        clock.begin_round()
        emptied = True
        for channel, link in enumerate(links):
            messages, was_all = link.drain(clock.LONGEST_DRAIN_S)
            emptied &= was_all
            if messages:
                times_s = clock.place(np.array([message.timestamp for message in messages], np.float64))
                waiting += zip(times_s.tolist(), [channel] * len(messages), messages, strict=True)
        if stopping or time.monotonic() >= due_s:
            due_s = max(due_s + BATCH_S, time.monotonic())
            waiting.sort(key=itemgetter(0))
            until_s = clock.complete_s()
            ready = len(waiting) if stopping else bisect_right(waiting, until_s or 0, key=itemgetter(0))
            until_us = None if until_s is None else round(until_s * 1e6)
            yield Heard(_frames(waiting[:ready]) if ready else None, until_us)
            del waiting[:ready]
        if stopping:
            return
        if emptied:
            time.sleep(clock.ROUND_S)


def _frames(timed: Sequence[Timed]) -> Frames:
    return packed(
        [
            record_frame(
                time_s,
                channel,
                message.arbitration_id,
                message.is_extended_id,
                message.is_remote_frame,
                message.is_error_frame,
                min(len(message.data), MAX_PAYLOAD),
                message.data,
            )
            for time_s, channel, message in timed
        ]
    )
