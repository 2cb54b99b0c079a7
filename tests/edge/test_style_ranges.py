"""No intermediate leaves 31 bits and no index its buffer, on the most extreme models that load.

docs/style.md argues the bounds. Here each operation is watched, and each step must leave a model that
loads again, so that the argument carries over to the next step.
"""

import numpy as np
import pytest

from drivestyle.sensing.sampled import MAX_GEAR, SAMPLE_END, SAMPLE_FUEL, UNKNOWN
from drivestyle.style import layout
from drivestyle_tools.linker.board import board_source
from drivestyle_tools.model.style import StyleModel
from drivestyle_tools.model.style_json import LEAST_COUNT, MOST_COUNT, ROW_SUM_TOLERANCE
from drivestyle_tools.model.style_run import step_through
from tests.edge.watch import watched_core
from tests.interpreters import on_both

FIELD_LIMITS = [(-2_000_000, 2_000_000), (0, 40_000), (0, 10_000), (-1, MAX_GEAR)]


@pytest.fixture(scope="module")
def watched():
    return watched_core("drivestyle.style.step")


def extreme(random, shape, low, high, edges):
    """Mostly the two ends, when `edges` is near 1; else anything between, down to the smallest sizes."""
    small = np.clip(random.choice([-1, 1], shape) * high * 1e-7 ** random.random(shape), low, high)
    between = np.where(random.random(shape) < 0.5, small, random.uniform(low, high, shape))
    return np.where(random.random(shape) < edges, random.choice([low, high], shape), between)


def extreme_case(seed, seconds):
    random = np.random.default_rng(seed)
    styles, gears = int(random.choice([2, 3, layout.MAX_STYLES])), int(random.choice([0, 2, MAX_GEAR]))
    edges, slots = random.choice([0.1, 0.6, 1]), gears + layout.NEUTRAL_SLOT + 1

    def numbers(low, high, *shape):
        return extreme(random, shape, low, high, edges)

    def counted(rows):
        return np.concatenate([numbers(LEAST_COUNT, MOST_COUNT, *rows.shape[:-1], 1), rows], axis=-1)

    def chances(*shape):
        rows = numbers(0, 1, *shape) ** 9 + 1e-12
        return counted(rows / rows.sum(axis=-1, keepdims=True) * (1 + 0.99 * ROW_SUM_TOLERANCE))

    fields = {
        "names": list("abcdefghijkl"[:styles]),
        "economies": numbers(0, 10_000, styles).astype(int),
        "paper": seed % 2 == 1,
        "electric": seed % 3 == 1,
        "scales": numbers(1, 2_000_000, layout.Y_EXTENDED_SIZE).astype(int),
        "fuel_bands": numbers(-2_000_000, 2_000_000, 2).astype(int),
        "centres": numbers(-8, 8, styles, layout.Y_SIZE),
        "spreads": numbers(-8, 8, styles, layout.Y_PAIRS),
        "components": counted(numbers(-8, 8, slots, styles, layout.COMPONENT_SIZE - 1)),
        "switches": chances(layout.BANDS, styles, styles),
        "shifts": chances(slots - 1, styles, slots - 1),
        "regressions": numbers(-8, 8, styles, layout.REGRESSION_ROWS, layout.REGRESSORS),
    }
    model = StyleModel.from_json({name: np.asarray(value).tolist() for name, value in fields.items()})
    samples = np.column_stack(
        [*(numbers(*limits, seconds) for limits in FIELD_LIMITS), random.random((seconds, 2)) < 0.1]
    )
    samples[random.random(samples.shape) < 0.05] = UNKNOWN
    return model, gears, samples.astype(np.int32)


def test_the_watch_sees_an_overflow(watched):
    with pytest.raises(AssertionError):
        watched["mul"](16 << 22, 16 << 22)


@pytest.mark.parametrize("seed", range(60))
def test_every_operation_stays_within_31_bits(watched, seed):
    model, gears, samples = extreme_case(seed, 30)
    style_fields, mixture = (buffer.tolist() for buffer in model.buffers(gears, fixed=True))
    compiled = step_through(samples, *model.buffers(gears, fixed=True))
    for sample, expected in zip(samples.tolist(), compiled.tolist(), strict=True):
        watched["style_step"]([0] * SAMPLE_FUEL + sample, style_fields, mixture)
        assert style_fields[: layout.STYLE_OUTPUTS] == expected
    model.with_learnt(np.array(mixture), gears, fixed=True)


@pytest.mark.parametrize("fixed", [False, True])
def test_long_runs_leave_a_model_that_loads_and_outputs_in_range(fixed):
    for seed in range(100, 200):
        model, gears, samples = extreme_case(seed, 3000)
        style_fields, mixture = model.buffers(gears, fixed)
        outputs = step_through(samples, style_fields, mixture)
        assert np.isfinite(mixture).all()
        model.with_learnt(mixture, gears, fixed)
        styles = len(model.names)
        limits = [(0, styles - 1), (10_000 // styles - 1, 10_000), (1, styles), *FIELD_LIMITS]
        for output, (low, high) in zip(outputs.T, limits, strict=True):
            assert np.all((output == UNKNOWN) | ((low <= output) & (output <= high)))


LOCKED_RUN = f"""
import json, micropython
from array import array
from core import style_step

def run(style_fields, mixture, samples, outputs):
    state = array("i", [0] * {SAMPLE_END})
    micropython.heap_lock()
    for second in range(len(samples) // 6):
        for field in range(6):
            state[{SAMPLE_FUEL} + field] = samples[6 * second + field]
        style_step(state, style_fields, mixture)
        for output in range({layout.STYLE_OUTPUTS}):
            outputs[{layout.STYLE_OUTPUTS} * second + output] = style_fields[output]
    micropython.heap_unlock()
    print([list(outputs), list(mixture)])

for line in open("cases"):
    run(*[array("i", buffer) for buffer in json.loads(line)])
"""


@on_both
def test_micropython_gives_the_same_bits_with_its_heap_locked(micropython, tmp_path):
    source = board_source("drivestyle.style.step", native_bits=micropython.native_bits, keep=["style_step"])
    (tmp_path / "core.py").write_text(source)
    cases, expected = [], []
    for seed in range(200, 212):
        model, gears, samples = extreme_case(seed, 100)
        style_fields, mixture = model.buffers(gears, fixed=True)
        blank = [0] * layout.STYLE_OUTPUTS * len(samples)
        cases.append(str([style_fields.tolist(), mixture.tolist(), samples.ravel().tolist(), blank]))
        expected.append(
            str([step_through(samples, style_fields, mixture).ravel().tolist(), mixture.tolist()])
        )
    (tmp_path / "cases").write_text("\n".join(cases))
    assert micropython.run(LOCKED_RUN, tmp_path, heap_bytes=16 << 20).splitlines() == expected
