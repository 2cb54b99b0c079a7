"""What the mixture holds, as numpy or ulab arrays in everyday units. Unlike the rest, this allocates."""

from ..arithmetic.fixed import ONE, Reals
from ..arithmetic.port import TYPE_CHECKING, Ints
from .layout import SCALES, STATIC, STYLES, WALKING_SPEED, WALKING_STRETCH, Y_SIZE, Y_SPEED
from .symbols import component_of, r, theta, w

if TYPE_CHECKING:
    from typing import Any

# The units of a sample in 1 km/h, 1 m/s², 1 L/h or kW, and 1 %.
SAMPLE_UNITS = (100, 360, 1000, 100)


def weights_array(numpy: "Any", style: Ints, mixture: Reals) -> "Any":
    return numpy.array([mixture[w(i)] / ONE for i in range(style[STYLES])])


def _mean_and_scale(style: Ints, mixture: Reals, i: int, a: int) -> "tuple[float, float]":
    """Of one entry of a component. The stretch of speeds below walking pace is undone."""
    scale: float = style[SCALES + a]
    mean = mixture[theta(component_of(style, i), a)] / ONE * scale
    if a == Y_SPEED and mean < WALKING_SPEED and not style[STATIC]:
        mean = WALKING_SPEED - (WALKING_SPEED - mean) / WALKING_STRETCH
        scale /= WALKING_STRETCH
    return mean / SAMPLE_UNITS[a], scale / SAMPLE_UNITS[a]


def means_array(numpy: "Any", style: Ints, mixture: Reals) -> "Any":
    styles, entries = range(style[STYLES]), range(Y_SIZE)
    return numpy.array([[_mean_and_scale(style, mixture, i, a)[0] for a in entries] for i in styles])


def covariance_array(numpy: "Any", style: Ints, mixture: Reals, i: int) -> "Any":
    component, entries = component_of(style, i), range(Y_SIZE)
    scales = [_mean_and_scale(style, mixture, i, a)[1] for a in entries]
    return numpy.array(
        [
            [mixture[r(component, max(a, b), min(a, b))] / ONE * scales[a] * scales[b] for b in entries]
            for a in entries
        ]
    )
