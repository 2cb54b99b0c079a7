"""Try mutants against the tests. This rewrites edge/, so `__main__` runs it in a copy of the project."""

import ast
import builtins
import gc
import sys
import time
from collections import Counter, defaultdict
from importlib import import_module
from itertools import accumulate
from types import CodeType

from drivestyle_tools.linker.native import kernel
from drivestyle_tools.linker.sources import source_of
from tests.edge.style_drives import trained

from .mutants import sources_in
from .reach import PROBE, lines_that_use, with_probes
from .runner import FAILED, PASSED, in_fork, outcome_of, with_tests

SLOWEST_TEST_S = 1
# A test has hung once it takes so many times as long as it did, plus the time to fill its caches.
HANG_FACTOR, WARM_SLACK_S, COLD_SLACK_S = 4, 1, 5
SURVIVED = "survived"
CONTROL = "arithmetic.port"  # a module that is rewritten without a change


def _replace_code(owner, body):
    for code in body.co_consts:
        member = getattr(owner, code.co_name, None) if isinstance(code, CodeType) else None
        if isinstance(member, type):
            _replace_code(member, code)
        elif hasattr(member, "__code__"):
            member.__code__ = code


def load_functions(module, source):
    """Into the imported module, whose functions the tests already hold, and into kernels linked later."""
    _replace_code(import_module(f"drivestyle.{module}"), compile(source, module, "exec"))
    source_of.cache_clear()
    kernel.cache_clear()


class Trial:
    def __init__(self, edge, items, budget_s):
        self.edge, self.items, self.budget_s = edge, items, budget_s
        self.sources = sources_in(edge)
        self.trees = {module: ast.parse(source) for module, source in self.sources.items()}
        self.probes, self.cost_s, self.left_out = {}, {}, {}
        self.tests_at, self.kills = defaultdict(set), defaultdict(Counter)
        trained()  # many tests share it, and the first alone would run out of time
        self._survey()
        gc.freeze()
        # The control: without a change, no test may fail in either kind of fork.
        for run in (self._run_warm, self._run_cold):
            if (
                verdict := in_fork(lambda run=run: run(CONTROL, self.sources[CONTROL], self.cost_s))
            ) != SURVIVED:
                raise RuntimeError(f"without any mutant: {verdict}")

    def _write(self, module, source):
        self.edge.joinpath(*module.split(".")).with_suffix(".py").write_text(source)

    def _survey(self):
        """Time each test and note what it reaches. This also fills the caches that the forks inherit."""
        reached = set()
        setattr(builtins, PROBE, reached.add)
        for module, source in self.sources.items():
            probed, probes = with_probes(module, source)
            self.probes |= probes
            self._write(module, probed)
            load_functions(module, probed)
        for name, item in self.items.items():
            reached.clear()
            started_s = time.process_time()
            if (outcome := outcome_of(item, SLOWEST_TEST_S)) == PASSED:
                self.cost_s[name] = time.process_time() - started_s
                for probe in reached or [None]:
                    self.tests_at[probe].add(name)
            else:
                self.left_out[name] = outcome
        for module, source in self.sources.items():
            self._write(module, source)
            load_functions(module, source)

    def _within_budget(self, names):
        spent_s = accumulate(map(self.cost_s.get, names))
        return [name for name, total_s in zip(names, spent_s, strict=True) if total_s <= self.budget_s]

    def _plan(self, mutant):
        """Tests that killed its neighbours come first, then the fastest; but many cases make a test slow."""
        lines = [(mutant.module, mutant.line)]
        if not mutant.function:
            lines = lines_that_use(self.trees, *lines[0])
        names = set().union(*(self.tests_at[self.probes[line]] for line in lines if line in self.probes))
        if not mutant.function:
            names = names | self.tests_at[None] if names else self.cost_s
        kills = self.kills[mutant.module, mutant.function]
        spent_s, rank = Counter(), {}
        for name in sorted(names, key=lambda name: (-kills[name], self.cost_s[name])):
            test = name.partition("[")[0]
            spent_s[test] += self.cost_s[name]
            rank[name] = spent_s[test] / (1 + 5 * kills[name])
        return self._within_budget(sorted(rank, key=rank.get))

    def _first_failure(self, items, plan, slack_s):
        for name in plan:
            if name in items:  # a constant may be part of a test's name
                outcome = outcome_of(items[name], slack_s + HANG_FACTOR * self.cost_s[name])
                if outcome != PASSED:
                    return f"{outcome}\t{name}"
        return SURVIVED

    def _run_warm(self, module, source, plan):
        load_functions(module, source)
        return self._first_failure(self.items, plan, WARM_SLACK_S)

    def _run_cold(self, _module, _source, plan):
        """A constant is copied wherever it is imported, so the whole project is imported again."""
        for name in [
            name for name in sys.modules if name.startswith(("drivestyle", "tests.edge", "tests.bench"))
        ]:
            del sys.modules[name]
        files = sorted({name.partition("::")[0] for name in plan})
        verdict = with_tests(files, lambda items: self._first_failure(items, plan, COLD_SLACK_S))
        return verdict or f"{FAILED}\ton import"

    def verdict_on(self, mutant):
        source, plan = mutant.applied_to(self.sources[mutant.module]), self._plan(mutant)
        run = self._run_warm if mutant.function else self._run_cold
        self._write(mutant.module, source)
        verdict = in_fork(lambda: run(mutant.module, source, plan))
        self._write(mutant.module, self.sources[mutant.module])
        self.kills[mutant.module, mutant.function][verdict.partition("\t")[2]] += 1
        return verdict
