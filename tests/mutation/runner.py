"""Run single tests under caps, in this process or in a fork of it."""

import os
import resource
import signal
import sys
from contextlib import redirect_stdout, suppress
from pathlib import Path

import pytest
from _pytest.runner import runtestprotocol
from hypothesis import Phase, settings

MEMORY_BYTES = 1 << 30  # beyond what the process holds
OPTIONS = ["--assert=plain", "--capture=no", "--disable-plugin-autoload", "-p", "no:cacheprovider"]
PASSED, FAILED, TIMED_OUT = "passed", "failed", "timed out"


class OutOfTime(BaseException):
    """Of a kind that Hypothesis lets through."""


def with_tests(arguments, work):
    """Collect tests, and give the result of `work` on them, by name. None if they cannot be imported."""
    results, output = [None], sys.stdout

    class Plugin:
        @pytest.hookimpl(tryfirst=True)
        def pytest_collection(self):
            settings.register_profile("no shrinking", settings(), phases=[Phase.explicit, Phase.generate])
            settings.load_profile("no shrinking")

        @pytest.hookimpl(tryfirst=True)
        def pytest_runtestloop(self, session):
            if not session.testsfailed:
                with redirect_stdout(output):
                    results.append(work({item.nodeid: item for item in session.items}))
            return True

    with redirect_stdout(sys.stderr):
        pytest.main(["-qqq", "--tb=no", *OPTIONS, *arguments], [Plugin()])
    return results[-1]


def outcome_of(item, cpu_s):
    interruptions = []

    def interrupt(_signal, frame):
        interruptions.append(frame)
        raise OutOfTime

    signal.signal(signal.SIGPROF, interrupt)
    signal.setitimer(signal.ITIMER_PROF, cpu_s)
    with suppress(OutOfTime):
        reports = runtestprotocol(item, log=False)
        signal.setitimer(signal.ITIMER_PROF, 0)
    return TIMED_OUT if interruptions else PASSED if all(report.passed for report in reports) else FAILED


def in_fork(work):
    """The text that `work` gives. A fork that breaks is an error, and never counts as a kill."""
    reading, writing = os.pipe()
    sys.stdout.flush()
    if child := os.fork():
        os.close(writing)
        with open(reading) as pipe:
            text = pipe.read()
        if os.waitpid(child, 0)[1]:
            raise ChildProcessError(text)
        return text
    status = 1
    try:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stderr.fileno())
        held_bytes = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
        resource.setrlimit(resource.RLIMIT_AS, (held_bytes + MEMORY_BYTES, -1))
        os.write(writing, work().encode())
        status = 0
    except BaseException as error:
        os.write(writing, repr(error).encode())
    finally:
        os._exit(status)
