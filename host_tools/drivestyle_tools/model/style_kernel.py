"""The style step over a batch of samples, in the portable subset."""

from drivestyle.fixed import Reals
from drivestyle.port import Ints
from drivestyle.sampled import SAMPLE_END, SAMPLE_FUEL
from drivestyle.style import restart_style, style_step
from drivestyle.style_layout import STYLE_OUTPUTS

SAMPLE_FIELDS = SAMPLE_END - SAMPLE_FUEL


def style_trip(
    samples: Ints, seconds: int, state: Ints, styling: Ints, mixture: Reals, outputs: Ints
) -> None:
    restart_style(styling, mixture)
    for second in range(seconds):
        for field in range(SAMPLE_FIELDS):
            state[SAMPLE_FUEL + field] = samples[second * SAMPLE_FIELDS + field]
        style_step(state, styling, mixture)
        for output in range(STYLE_OUTPUTS):
            outputs[second * STYLE_OUTPUTS + output] = styling[output]
