"""The style step over a batch of samples, in the portable subset."""

from drivestyle.arithmetic.fixed import Reals
from drivestyle.arithmetic.port import Ints
from drivestyle.sensing.sampled import SAMPLE_END, SAMPLE_FUEL
from drivestyle.style.layout import STYLE_OUTPUTS
from drivestyle.style.step import restart_style, style_step

SAMPLE_FIELDS = SAMPLE_END - SAMPLE_FUEL


def style_trip(samples: Ints, seconds: int, state: Ints, style: Ints, mixture: Reals, outputs: Ints) -> None:
    restart_style(style, mixture)
    for second in range(seconds):
        for field in range(SAMPLE_FIELDS):
            state[SAMPLE_FUEL + field] = samples[second * SAMPLE_FIELDS + field]
        style_step(state, style, mixture)
        for output in range(STYLE_OUTPUTS):
            outputs[second * STYLE_OUTPUTS + output] = style[output]
