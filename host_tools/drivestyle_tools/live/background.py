"""Writing that must never hold up the driver's display: a slow card, a full disk, a stalled pipe."""

import logging
import queue
import threading
from collections.abc import Callable
from functools import partial

log = logging.getLogger(__name__)
BACKLOG_JOBS = 600
CLOSING_S = 3.0
LOOK_AGAIN_S = 0.005


class Background:
    """Runs jobs in order on a thread. A job that fails or finds no room is dropped, with one warning."""

    def __init__(self, subject: str) -> None:
        self._subject = subject
        self._jobs: queue.SimpleQueue[Callable[[], object] | None] = queue.SimpleQueue()
        self._failing = self._overflowed = False
        self._thread = threading.Thread(target=self._work, name=subject, daemon=True)
        self._thread.start()

    def submit(self, job: Callable[[], object]) -> None:
        if self._jobs.qsize() < BACKLOG_JOBS:
            self._jobs.put(job)
        elif not self._overflowed:
            self._overflowed = True
            log.warning("%s cannot be written fast enough; some is left out.", self._subject)

    def close(self) -> None:
        self._jobs.put(None)
        self._thread.join(CLOSING_S)
        if self._thread.is_alive():
            log.warning("%s is stuck; its end is left out.", self._subject)

    def _work(self) -> None:
        while job := self._jobs.get():
            try:
                job()
                self._failing = False
            except OSError as error:
                if not self._failing:
                    log.warning("%s cannot be written: %s. Carrying on.", self._subject, error.strerror)
                self._failing = True


class Lossless:
    """Runs jobs in order on a thread, for a caller who can wait. Only `stop` ends a wait and drops jobs."""

    def __init__(self, subject: str, stop: threading.Event) -> None:
        self._background, self._stop = Background(subject), stop
        self._submitted = self._finished = 0
        self._error: OSError | None = None

    def submit(self, job: Callable[[], object]) -> None:
        """A job that fails sets `stop`, and `flush` raises its error."""
        self._wait(BACKLOG_JOBS // 2)
        self._submitted += 1
        self._background.submit(partial(self._run, job))

    def flush(self) -> None:
        self._wait(0)
        self._background.close()
        if self._error:
            raise self._error

    def _wait(self, most_waiting: int) -> None:
        while self._submitted - self._finished > most_waiting and not self._stop.wait(LOOK_AGAIN_S):
            pass

    def _run(self, job: Callable[[], object]) -> None:
        try:
            job()
        except OSError as error:
            self._error = error
            self._stop.set()
        self._finished += 1
