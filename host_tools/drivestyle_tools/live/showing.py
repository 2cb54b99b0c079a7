"""Serves the display while some work runs, until that ends or a signal asks it to stop."""

import logging
import os
import signal
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress

from ..display.server import serving
from ..display.status import Status

log = logging.getLogger(__name__)
WAKING_S = 0.25
ENDING_S = 12.0  # less than the service's TimeoutStopSec

Work = Callable[[threading.Event], None]  # it returns soon after the event is set


def shown(status: Status, address: tuple[str, int], work: Work) -> None:
    with serving(status, *address) as url, stop_on_signals() as stop:
        work_until(stop, url, work)


def work_until(stop: threading.Event, url: str, work: Work) -> None:
    """The work has a thread and is asked to stop, since an exception in mid-step would lose the trip."""
    with ThreadPoolExecutor(1, "work") as pool:
        try:
            done = pool.submit(work, stop)
            with suppress(KeyboardInterrupt):
                log.info("The display is at %s", url)
                # Only this thread runs signal handlers, and a signal that reached another does not wake it.
                while not done.done():
                    wait([done], WAKING_S)
        finally:
            stop.set()
    done.result()


@contextmanager
def stop_on_signals() -> Iterator[threading.Event]:
    """An event that SIGTERM and SIGHUP set. They often come together, and neither may cut the end short.

    If the block has not ended ENDING_S later, as when standard error is a full pipe, the process exits.
    """
    stop, last_resort = threading.Event(), threading.Timer(ENDING_S, os._exit, [1])
    last_resort.daemon = True
    first = threading.Lock()

    def on_signal(*_: object) -> None:
        if first.acquire(blocking=False) and not stop.is_set():
            last_resort.start()
            stop.set()

    earlier = {
        number: signal.signal(number, on_signal)
        for number in signal.Signals
        if number.name in ("SIGTERM", "SIGHUP")
        and signal.getsignal(number) != signal.SIG_IGN  # as under nohup
        and threading.current_thread() is threading.main_thread()
    }
    try:
        yield stop
    finally:
        for number, handler in earlier.items():
            signal.signal(number, handler)
        last_resort.cancel()
