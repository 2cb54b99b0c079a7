"""The forecast of the next second's speed, fuel rate, pedal and gear.

The paper's static model forecasts y = sum_i p[i] theta_i. By default the active style has a regression of the
next change of y on psi, which is the extended sample and a constant.
"""

from ..arithmetic.fixed import ONE, ZERO, Real, Reals, div, mul, saturate, shrink, to_integer
from ..arithmetic.port import Ints, hot, inline
from ..sensing.sampled import UNKNOWN
from .inputs import is_present
from .layout import (
    COMPONENT_SIZE,
    FORECAST_RATE,
    FORECASTS,
    FUEL_ROW,
    GEAR_MARGIN,
    GEAR_SLOT,
    LOWEST_FUEL,
    NEUTRAL_SLOT,
    NEXT_FUEL,
    NEXT_GEAR,
    NEXT_PEDAL,
    NEXT_SPEED,
    PEDAL_ROW,
    POOLED_SLOT,
    PRESENT,
    READINGS,
    REGRESSION_SIZE,
    REGRESSION_USED,
    REGRESSIONS_AT,
    REGRESSORS,
    REVERSE_SLOT,
    SCALES,
    SLOTS,
    SPEED_ROW,
    STATIC,
    STEP_SIZE,
    STYLE,
    STYLES,
    Y_ACCELERATION,
    Y_EXTENDED_SIZE,
    Y_FUEL,
    Y_FUEL_CHANGE,
    Y_PEDAL,
    Y_PEDAL_CHANGE,
    Y_SIZE,
    Y_SPEED,
)
from .symbols import (
    anchor_theta,
    beta_row,
    chance,
    coefficients,
    component_of,
    gear_column,
    p,
    psi,
    record_of,
    theta,
    y,
)

MOST_SPEED = 40000
MOST_FUEL = 2000000
MOST_PEDAL = 10000
NORM_BITS = 2  # seven squares of up to 64 need the room


@hot
def _dot(mixture: Reals, first: int, second: int, second_step: int, size: int) -> Real:
    """The dot product of two vectors that start at these places. The second's entries are a step apart."""
    total = ZERO
    for at in range(first, first + size):
        total += mul(mixture[at], mixture[second])
        total = saturate(total)
        second += second_step
    return total


@inline
def _expected(style: Ints, mixture: Reals, first: int, step: int) -> Real:
    """sum_i p[i] x_i, where style 0 has its x at `first`, and each next style a `step` further on."""
    return _dot(mixture, p(0), first, step, style[STYLES])


@hot
def _correct(style: Ints, mixture: Reals, row: int, change: int) -> None:
    """Normalised least mean squares: coefficients += rate (change - forecast) psi / |psi|^2."""
    if is_present(style[PRESENT], change):
        step = mul(mixture[y(change)] - mixture[FORECASTS + row], mixture[STEP_SIZE])
        first = coefficients(style[REGRESSION_USED], row)
        for term in range(REGRESSORS):
            moved = mixture[first + term] + mul(step, mixture[psi(term)])
            mixture[first + term] = saturate(moved)


def learn_forecast(style: Ints, mixture: Reals) -> None:
    """Move the regression that made the last forecast towards the changes that came."""
    if style[REGRESSION_USED] != UNKNOWN:
        _correct(style, mixture, SPEED_ROW, Y_ACCELERATION)
        _correct(style, mixture, FUEL_ROW, Y_FUEL_CHANGE)
        _correct(style, mixture, PEDAL_ROW, Y_PEDAL_CHANGE)


@hot
def _choose_regression(style: Ints, mixture: Reals) -> None:
    """Take the active style's. psi counts from the style's anchor, so an absent entry of y is typical."""
    style[REGRESSION_USED] = style[REGRESSIONS_AT] + style[STYLE] * REGRESSION_SIZE
    record = record_of(style[STYLE])
    norm = ONE
    for a in range(Y_EXTENDED_SIZE):
        value = mixture[y(a)]
        if a < Y_SIZE and is_present(style[PRESENT], a):
            value = saturate(value - mixture[anchor_theta(record, a)])
        mixture[psi(a)] = value
        norm += shrink(mul(value, value), NORM_BITS)
    mixture[psi(Y_EXTENDED_SIZE)] = ONE
    mixture[STEP_SIZE] = div(mixture[FORECAST_RATE], norm)


@hot
def _next_reading(style: Ints, mixture: Reals, row: int, a: int, change: int, low: int, high: int) -> int:
    """The forecast of entry a of y, in the units of a sample and between `low` and `high`."""
    reading = style[READINGS + a]
    if reading == UNKNOWN:
        return UNKNOWN
    if style[STATIC]:
        mean = _expected(style, mixture, theta(component_of(style, 0), a), COMPONENT_SIZE)
        reading = to_integer(mean, style[SCALES + a])
    else:
        forecast = _dot(mixture, coefficients(style[REGRESSION_USED], row), psi(0), 1, REGRESSORS)
        mixture[FORECASTS + row] = forecast
        reading += to_integer(forecast, style[SCALES + change])
    return low if reading < low else high if reading > high else reading


def _next_gear(style: Ints, mixture: Reals) -> int:
    """argmax_m sum_i p[i] beta_i[l, m]. Staying in gear l starts GEAR_MARGIN ahead."""
    likeliest = style[GEAR_SLOT]
    if likeliest == POOLED_SLOT:
        return UNKNOWN
    row = beta_row(style, 0, likeliest)
    best = _expected(style, mixture, chance(row, gear_column(likeliest)), style[SLOTS]) + mixture[GEAR_MARGIN]
    if 2 * best < ONE + mixture[GEAR_MARGIN]:  # else too little is left for any other gear
        for m in range(REVERSE_SLOT, style[SLOTS]):
            other = _expected(style, mixture, chance(row, gear_column(m)), style[SLOTS])
            if other > best:
                best = other
                likeliest = m
    return likeliest - NEUTRAL_SLOT


def forecast_next(style: Ints, mixture: Reals) -> None:
    if not style[STATIC]:
        _choose_regression(style, mixture)
    style[NEXT_SPEED] = _next_reading(style, mixture, SPEED_ROW, Y_SPEED, Y_ACCELERATION, 0, MOST_SPEED)
    lowest = style[LOWEST_FUEL]
    style[NEXT_FUEL] = _next_reading(style, mixture, FUEL_ROW, Y_FUEL, Y_FUEL_CHANGE, lowest, MOST_FUEL)
    style[NEXT_PEDAL] = _next_reading(style, mixture, PEDAL_ROW, Y_PEDAL, Y_PEDAL_CHANGE, 0, MOST_PEDAL)
    style[NEXT_GEAR] = _next_gear(style, mixture)


def withhold_forecast(style: Ints) -> None:
    """Give no forecast, and let the next sample start without a past."""
    style[NEXT_SPEED] = style[NEXT_FUEL] = style[NEXT_PEDAL] = style[NEXT_GEAR] = UNKNOWN
    style[REGRESSION_USED] = UNKNOWN
    for a in range(Y_SIZE):
        style[READINGS + a] = UNKNOWN
