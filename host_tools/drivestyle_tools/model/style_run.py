"""Run the style estimator alone, over samples that are already recorded."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from drivestyle.sensing.sampled import SAMPLE_END, SAMPLE_FUEL
from drivestyle.style.layout import STYLE_OUTPUTS

from ..linker.native import kernel
from .style import StyleModel

Samples = NDArray[np.int32]  # a trip: seconds x the SAMPLE_ fields


def step_through(trip: Samples, style: NDArray[np.int32], mixture: NDArray[Any]) -> NDArray[np.int32]:
    """The outputs of each second. `mixture` keeps what it learns."""
    samples = np.ascontiguousarray(trip).reshape(len(trip), SAMPLE_END - SAMPLE_FUEL)
    outputs = np.empty((len(trip), STYLE_OUTPUTS), np.int32)
    run = kernel(f"{__package__}.style_kernel", "style_trip", fixed=mixture.dtype == np.int32)
    run(samples, len(trip), np.zeros(SAMPLE_END, np.int32), style, mixture, outputs)
    return outputs


def run_style(
    model: StyleModel, trips: Iterable[Samples], *, gears: int, fixed: bool = False
) -> list[NDArray[np.int32]]:
    """Each trip's outputs, each starting from the model."""
    style, mixture = model.buffers(gears, fixed)
    return [step_through(trip, style, mixture.copy()) for trip in trips]
