"""Mutation testing of edge/ against tests/edge/, in a temporary copy of the project.

    make mutate ARGS="--sample 400"

Kernels run as plain Python. Tests that are too slow for that, or that need MicroPython, are left out, and a
mutant that outlasts its budget of tests survives. Equivalent mutants count as survivors too.
mutmut skips decorated functions, such as all that are @hot; cosmic-ray starts a process for each mutant.
"""

import argparse
import compileall
import os
import random
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from scipy.stats import binomtest

from .mutants import mutants_of, sources_in
from .runner import with_tests
from .trial import SURVIVED, Trial

ROOT = Path(__file__).parents[2]
EDGE = ROOT / "edge" / "drivestyle"
PACKAGES = ("edge", "firmware", "host_tools")
COPY_PREFIX = "drivestyle-mutation-"
LEAST_KILLED = 0.9


def run_in_a_copy():
    with tempfile.TemporaryDirectory(prefix=COPY_PREFIX) as folder:
        copy = Path(folder, "project")
        for name in (*PACKAGES, "dbc", "tests"):
            shutil.copytree(ROOT / name, copy / name, ignore=shutil.ignore_patterns("__pycache__"))
        shutil.copy(ROOT / "pyproject.toml", copy)
        Path(folder, "shared").symlink_to(ROOT.parent / "shared")
        for name in ("host_tools", "tests"):  # never edge/, where stale bytecode would hide a mutant
            compileall.compile_dir(copy / name, quiet=1)
        environment = os.environ | {
            "PYTHONPATH": os.pathsep.join(str(copy / name) for name in PACKAGES),
            "NUMBA_DISABLE_JIT": "1",
            "OMP_NUM_THREADS": "1",
            "OPENBLAS_NUM_THREADS": "1",
        }
        command = [sys.executable, "-Bu", "-m", __package__, *sys.argv[1:]]
        return subprocess.run(command, cwd=copy, env=environment).returncode


def chosen_mutants(args):
    chosen = tuple(args.modules or [""])
    sources = {module: source for module, source in sources_in(EDGE).items() if module.startswith(chosen)}
    mutants = [mutant for module, source in sources.items() for mutant in mutants_of(module, source)]
    print(f"{len(mutants)} mutants in {len(sources)} modules")
    if args.survivors_of:
        verdicts = [line.split("\t") for line in args.survivors_of.read_text().splitlines()]
        killed = {fields[0] for fields in verdicts if fields[1:] and fields[1] != SURVIVED}
        mutants = [mutant for mutant in mutants if str(mutant) not in killed]
    if args.sample:
        mutants = random.Random(args.seed).sample(mutants, min(args.sample, len(mutants)))
    return sorted(mutants, key=lambda mutant: (not mutant.function, mutant.module, mutant.line))


def judge(args, items):
    mutants, trial = chosen_mutants(args), Trial(EDGE, items, args.budget)
    for name, outcome in trial.left_out.items():
        print(f"left out, as it {outcome} without a mutant: {name}")
    print(f"{len(trial.cost_s)} tests, {sum(trial.cost_s.values()):.0f} s in all")
    outcomes = Counter()
    for mutant in mutants:
        verdict = trial.verdict_on(mutant)
        outcomes[verdict.partition("\t")[0]] += 1
        print(mutant, verdict, sep="\t")
    killed = len(mutants) - outcomes[SURVIVED]
    print(f"killed {killed} of {len(mutants)}: {killed / len(mutants):.1%} {dict(outcomes)}")
    if args.sample:
        low, high = binomtest(killed, len(mutants)).proportion_ci(method="wilson")
        print(f"95 % interval of this sample: {low:.1%} to {high:.1%}")
    print(f"{sum(os.times()[:4]):.0f} s of CPU")
    return killed / len(mutants) >= LEAST_KILLED


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("modules", nargs="*", help="such as `style` or `sensing.radar`; all by default")
    parser.add_argument("--sample", type=int, help="try only so many mutants, drawn at random")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--budget", type=float, default=1.5, help="seconds of tests for each mutant")
    parser.add_argument(
        "--survivors-of", type=Path, help="absolute path of an earlier output; skips its kills"
    )
    args = parser.parse_args()
    if not ROOT.parent.name.startswith(COPY_PREFIX):
        return run_in_a_copy()
    return not with_tests(["tests/edge", "-k", "not micropython"], lambda items: judge(args, items))


sys.exit(main())
