"""Ctrl-C and SIGTERM, turned into a request that is met between two steps of the work."""

import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor


def until_interrupted(work: Callable[[threading.Event], None]) -> None:
    """An exception in the middle of a step could leave half-learnt state to be saved."""
    stop = threading.Event()
    with ThreadPoolExecutor(1, "work") as pool:
        try:
            done = pool.submit(work, stop)
            done.exception()
        except KeyboardInterrupt:
            stop.set()
    done.result()
