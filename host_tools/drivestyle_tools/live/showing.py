"""Serves the display while some work runs, until that ends or Ctrl-C or SIGTERM comes."""

import logging
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from ..display.server import serving
from ..display.status import Status

log = logging.getLogger(__name__)


def shown(status: Status, address: tuple[str, int], work: Callable[[threading.Event], None]) -> None:
    """The work has a thread and is asked to stop, since an exception in mid-step would lose the trip."""
    stop = threading.Event()
    with serving(status, *address) as url, ThreadPoolExecutor(1, "work") as pool:
        try:
            done = pool.submit(work, stop)
            with suppress(KeyboardInterrupt):
                log.info("The display is at %s", url)
                done.exception()
        finally:
            stop.set()
    done.result()
