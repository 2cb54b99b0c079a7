"""One step of the recursive mixture, once a second. docs/style.md has the equations."""

from ..arithmetic.fixed import ONE, ZERO, Reals, div, to_integer
from ..arithmetic.port import Ints, hot
from ..sensing.sampled import (
    SAMPLE_CRUISE,
    SAMPLE_FUEL,
    SAMPLE_PEDAL,
    SAMPLE_SLOW,
    SAMPLE_SPEED,
    UNKNOWN,
    WHOLE_SHARE,
)
from .components import cost_components, learn_component
from .forecast import forecast_next, learn_forecast, withhold_forecast
from .inputs import fuel_band, take_inputs
from .layout import (
    ECONOMY_RANK,
    FACTORED_FOR,
    FUEL_BAND,
    GEAR_SLOT,
    LAGGING_SPEED,
    NEGLIGIBLE,
    NEXT_PEDAL,
    POOLED_SLOT,
    RANKS,
    STYLE,
    STYLE_OUTPUTS,
    STYLE_PROBABILITY,
    STYLES,
)
from .pointer import learn_alpha, learn_beta, predict_styles, weigh_styles
from .symbols import p, w


def restart_style(style: Ints, mixture: Reals) -> None:
    """Forget the last sample, and keep what was learnt. Every style is then equally likely."""
    withhold_forecast(style)
    for output in range(STYLE_OUTPUTS):
        style[output] = UNKNOWN
    style[GEAR_SLOT] = POOLED_SLOT
    style[LAGGING_SPEED] = style[FACTORED_FOR] = UNKNOWN
    for i in range(style[STYLES]):
        mixture[w(i)] = ZERO
        mixture[p(i)] = div(ONE, style[STYLES] * ONE)


def _report_style(style: Ints, mixture: Reals, likeliest: int) -> None:
    style[STYLE] = likeliest
    style[ECONOMY_RANK] = style[RANKS + likeliest]
    style[STYLE_PROBABILITY] = to_integer(mixture[w(likeliest)], WHOLE_SHARE)


@hot
def _learn_mixture(style: Ints, mixture: Reals) -> None:
    learn_alpha(style, mixture)
    for i in range(style[STYLES]):
        weight = mixture[w(i)]
        if weight > mixture[NEGLIGIBLE]:
            learn_component(style, mixture, i, weight)
            learn_beta(style, mixture, i, weight)


def style_step(state: Ints, style: Ints, mixture: Reals) -> None:
    """Weigh the styles on the sample in `state`, learn from it, and forecast the next one."""
    if state[SAMPLE_SPEED] == UNKNOWN or style[STYLE] == UNKNOWN:
        restart_style(style, mixture)
        if state[SAMPLE_SPEED] == UNKNOWN:
            return
    slow = state[SAMPLE_SLOW] == 1  # such a sample gets a style, but teaches nothing and foretells nothing
    if slow:
        withhold_forecast(style)
    take_inputs(state, style, mixture)
    least_cost = cost_components(style, mixture)
    likeliest = weigh_styles(style, mixture, least_cost)
    _report_style(style, mixture, likeliest)
    if not slow:
        _learn_mixture(style, mixture)
        learn_forecast(style, mixture)
    style[FUEL_BAND] = fuel_band(style, state[SAMPLE_FUEL])
    predict_styles(style, mixture)
    if not slow:
        forecast_next(style, mixture)
        if state[SAMPLE_CRUISE] == 1:
            style[NEXT_PEDAL] = state[SAMPLE_PEDAL]
