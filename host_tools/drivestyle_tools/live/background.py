"""Writing that must never hold up the driver's display: a slow card, a full disk, a stalled pipe."""

import logging
import queue
import threading
from collections.abc import Callable

log = logging.getLogger(__name__)
BACKLOG_JOBS = 600
CLOSING_S = 3.0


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
