"""The paper preset against a transcription of the paper, and against a mixture whose parameters are known."""

import numpy as np
import pytest

from drivestyle.sensing.sampled import SAMPLE_END, SAMPLE_FUEL
from drivestyle.style import layout
from drivestyle_tools.linker.host import plain_function
from drivestyle_tools.model.style_run import step_through
from drivestyle_tools.training.style import train_style
from tests.edge.style_drives import drive, trained
from tests.edge.style_paper import Paper, by_row

GEARS = 2
# Fuel, speed and pedal of each style. They overlap, and lie across the paper's fuel bands.
CENTRES = np.array([[1500, 2500, 1500], [2400, 5500, 3000], [3300, 8500, 2200]])
SECOND_GEAR = np.array([-150, 600, 200])
SPREADS = np.array([300, 700, 400])
CORRELATION = np.array([[1, 0.3, 0.5], [0.3, 1, 0], [0.5, 0, 1]])
ALPHA = by_row(np.array([np.eye(3) * stay + np.roll(np.eye(3), 1, axis=1) + 1 for stay in (4, 10, 20)]))
BETA = np.array([[[0.9, 0.1], [0.3, 0.7]], [[0.7, 0.3], [0.2, 0.8]], [[0.6, 0.4], [0.1, 0.9]]])  # i, q, l


def drawn(seconds, seed):
    random = np.random.default_rng(seed)
    noises = random.multivariate_normal(np.zeros(3), CORRELATION, seconds) * SPREADS
    samples, styles = np.zeros((seconds, 6), np.int32), np.empty(seconds, int)
    style = band = gear = 0
    for second, (first, other) in enumerate(random.random((seconds, 2))):
        styles[second] = style = np.searchsorted(ALPHA[band, style].cumsum(), first)
        gear = int(other > BETA[style, gear, 0])
        samples[second, :4] = [
            *(CENTRES[style] + gear * SECOND_GEAR + noises[second]).clip(0).round(),
            gear + 1,
        ]
        band = np.digitize(samples[second, 0], [1800, 2880])
    return samples, styles


@pytest.fixture(scope="module")
def model():
    return train_style([drawn(200, 0)[0]], paper=True, styles=3)[0]


@pytest.mark.parametrize("data", ["a known mixture", "a drive, whose idling needs the floor"])
def test_follows_the_transcription_for_1500_steps(model, data):
    samples, floor = drawn(1500, 1)[0], 0
    if "drive" in data:
        model, samples, floor = trained(paper=True), drive(1500, 1), 0.15
    paper, (style_fields, mixture) = Paper(model, floor), model.buffers(model.gears, fixed=False)
    step, _ = plain_function("drivestyle.style.step", "style_step", False)
    state = np.zeros(SAMPLE_END, np.int32)
    weights = mixture[layout.W :][: style_fields[layout.STYLES]]
    doubtful = 0
    for sample in samples:
        state[SAMPLE_FUEL:] = sample
        step(state.data, style_fields.data, mixture.data)
        next_y, next_gear = paper.step(sample[:3].astype(float), sample[3] + 1)
        assert np.abs(weights - paper.w).max() < 1e-6
        assert style_fields[layout.STYLE] == paper.w.argmax()
        assert (
            np.abs(style_fields[layout.NEXT_FUEL : layout.NEXT_GEAR] - next_y).max() <= 0.5 + 1e-6
        )  # rounded
        assert style_fields[layout.NEXT_GEAR] == next_gear - 1
        doubtful += paper.w.max() < 0.99
    assert doubtful > 20

    compiled = model.buffers(model.gears, fixed=False)
    step_through(samples, *compiled)
    for learnt in (mixture, compiled[1]):
        ours = Paper(model.with_learnt(learnt, model.gears, fixed=False))
        for statistic in ("V", "kappa", "style_counts", "gear_counts"):
            np.testing.assert_allclose(
                getattr(ours, statistic), getattr(paper, statistic), rtol=1e-6, atol=1e-6
            )


@pytest.mark.parametrize("fixed", [False, True])
def test_recovers_a_known_mixture(model, fixed):
    samples, styles = drawn(30_000, 2)
    style_fields, mixture = model.buffers(GEARS, fixed)
    outputs = step_through(samples, style_fields, mixture)
    assert np.mean(outputs[:, layout.STYLE] == styles) > 0.99

    found = Paper(model.with_learnt(mixture, GEARS, fixed))
    for gear in range(GEARS):
        assert np.abs((found.theta(gear + 2) - CENTRES - gear * SECOND_GEAR) / SPREADS).max() < 0.07
        assert np.abs(found.r(gear + 2) / np.outer(SPREADS, SPREADS) - CORRELATION).max() < 0.12
    assert np.abs(by_row(found.gear_counts)[2:, :, 2:].swapaxes(0, 1) - BETA).max() < 0.03
    visited = found.style_counts[:3].sum(axis=-1) > 500
    assert visited.sum() >= 5
    assert np.abs(by_row(found.style_counts[:3]) - ALPHA)[visited].max() < 0.04
