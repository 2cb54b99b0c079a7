"""A bounded, coverage-guided search for a log that gives a traceback, a hang or a read out of bounds.

Not part of the test suite: `pip install atheris`, then `python -m tests.host_tools.logs.fuzz [SECONDS]`.
"""

import gzip
import sys
import tempfile
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["drivestyle_tools"]):
    from .samples import outcome, plain_kernel, traffic, uncompiled
    from .writers import FORMATS


def instrument_scanners(seeds):
    """They are linked at run time, and so escape the instrumentation of imports."""
    from drivestyle_tools.linker import host

    def instrumented(*arguments, link=host.plain_function):
        entry, signature = link(*arguments)
        for function in entry.__globals__.values():
            if hasattr(function, "__code__"):
                atheris.instrument_func(function)
        return entry, signature

    host.plain_function = instrumented
    plain_kernel.cache_clear()
    for seed in seeds:
        check(seed)


def check(path):
    with uncompiled():
        checked = outcome(path)
    assert outcome(path) == checked, "machine code and plain Python differ"


def main():
    seconds = sys.argv[1] if sys.argv[1:] else "300"
    folder = Path(tempfile.mkdtemp(prefix="fuzz-logs-"))
    corpus, trial = folder / "corpus", folder / "trial"
    corpus.mkdir()
    for name, kind in FORMATS.items():
        kind.save(folder, traffic(10)).rename(corpus / name)
    (corpus / "gzip").write_bytes(gzip.compress((corpus / "candump").read_bytes()))
    instrument_scanners(list(corpus.iterdir()))

    def try_content(content):
        trial.write_bytes(content)
        check(trial)

    options = [
        f"-max_total_time={seconds}",
        "-timeout=10",
        "-rss_limit_mb=1024",
        f"-artifact_prefix={folder}/",
    ]
    atheris.Setup([sys.argv[0], str(corpus), *options], try_content)
    atheris.Fuzz()


if __name__ == "__main__":
    main()
