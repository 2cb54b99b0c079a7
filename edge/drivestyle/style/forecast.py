"""The next second's speed, fuel rate, pedal and gear."""

from ..arithmetic.fixed import ONE, ZERO, Real, Reals, div, mul, saturate, shrink, to_integer
from ..arithmetic.port import Ints, hot
from ..sensing.sampled import UNKNOWN
from .layout import (
    ACCELERATION,
    CENTRE,
    CHANCES,
    COMPONENT_SIZE,
    FORECAST_RATE,
    FORECASTS,
    FUEL,
    FUEL_CHANGE,
    FUEL_ROW,
    GEAR_MARGIN,
    LOWEST_FUEL,
    MEAN,
    NEUTRAL_SLOT,
    NEXT_FUEL,
    NEXT_GEAR,
    NEXT_PEDAL,
    NEXT_SPEED,
    PEDAL,
    PEDAL_CHANGE,
    PEDAL_ROW,
    POOLED_SLOT,
    PRESENT,
    PRIOR,
    READINGS,
    RECORD_SIZE,
    RECORDS,
    REGRESSION_SIZE,
    REGRESSION_USED,
    REGRESSIONS_AT,
    REGRESSOR_VALUES,
    REGRESSORS,
    REVERSE_SLOT,
    SAMPLE_VALUES,
    SCALES,
    SIGNALS,
    SLOT,
    SLOTS,
    SPEED,
    SPEED_ROW,
    STATIC,
    STEP_SIZE,
    STYLE,
    STYLES,
    VALUES,
    WORK_AT,
)
from .pointer import shifts_from

MOST_SPEED = 40000
MOST_FUEL = 2000000
MOST_PEDAL = 10000
POWER_BITS = 2  # seven squares of up to 64 need the room


@hot
def _dot(mixture: Reals, first: int, first_step: int, second: int, second_step: int, size: int) -> Real:
    total = ZERO
    for _ in range(size):
        total += mul(mixture[first], mixture[second])
        total = saturate(total)
        first += first_step
        second += second_step
    return total


@hot
def _expected(styling: Ints, mixture: Reals, first: int, step: int) -> Real:
    """The mean of a field that each style has, by the styles' probabilities in the coming second."""
    return _dot(mixture, styling[WORK_AT] + RECORDS + PRIOR, RECORD_SIZE, first, step, styling[STYLES])


@hot
def _correct(styling: Ints, mixture: Reals, row: int, change: int) -> None:
    """Normalised least mean squares: move one row of the last regression towards the change that came."""
    if (styling[PRESENT] >> change) & 1:
        work = styling[WORK_AT]
        forecast = mixture[work + FORECASTS + row]
        step = mul(mixture[work + SAMPLE_VALUES + change] - forecast, mixture[work + STEP_SIZE])
        first = styling[REGRESSION_USED] + row * REGRESSORS
        for term in range(REGRESSORS):
            moved = mixture[first + term] + mul(step, mixture[work + REGRESSOR_VALUES + term])
            mixture[first + term] = saturate(moved)


def learn_forecast(styling: Ints, mixture: Reals) -> None:
    if styling[REGRESSION_USED] != UNKNOWN:
        _correct(styling, mixture, SPEED_ROW, ACCELERATION)
        _correct(styling, mixture, FUEL_ROW, FUEL_CHANGE)
        _correct(styling, mixture, PEDAL_ROW, PEDAL_CHANGE)


@hot
def _choose_regression(styling: Ints, mixture: Reals) -> None:
    """Take the active style's. Its regressors count from the style's centre, so an absent one is typical."""
    work = styling[WORK_AT]
    present = styling[PRESENT]
    styling[REGRESSION_USED] = styling[REGRESSIONS_AT] + styling[STYLE] * REGRESSION_SIZE
    centre = work + RECORDS + styling[STYLE] * RECORD_SIZE + CENTRE
    power = ONE
    for term in range(VALUES):
        value = mixture[work + SAMPLE_VALUES + term]
        if term < SIGNALS and (present >> term) & 1:
            value = saturate(value - mixture[centre + term])
        mixture[work + REGRESSOR_VALUES + term] = value
        power += shrink(mul(value, value), POWER_BITS)
    mixture[work + REGRESSOR_VALUES + VALUES] = ONE
    mixture[work + STEP_SIZE] = div(mixture[work + FORECAST_RATE], power)


@hot
def _next_reading(
    styling: Ints, mixture: Reals, row: int, signal: int, change: int, low: int, high: int
) -> int:
    reading = styling[READINGS + signal]
    if reading == UNKNOWN:
        return UNKNOWN
    if styling[STATIC]:
        first = styling[SLOT] * styling[STYLES] * COMPONENT_SIZE + MEAN + signal
        reading = to_integer(_expected(styling, mixture, first, COMPONENT_SIZE), styling[SCALES + signal])
    else:
        work = styling[WORK_AT]
        first = styling[REGRESSION_USED] + row * REGRESSORS
        forecast = _dot(mixture, first, 1, work + REGRESSOR_VALUES, 1, REGRESSORS)
        mixture[work + FORECASTS + row] = forecast
        reading += to_integer(forecast, styling[SCALES + change])
    return low if reading < low else high if reading > high else reading


def _next_gear(styling: Ints, mixture: Reals) -> int:
    slot = styling[SLOT]
    if slot == POOLED_SLOT:
        return UNKNOWN
    slots = styling[SLOTS]
    column = shifts_from(styling, slot) + CHANCES - REVERSE_SLOT
    best = _expected(styling, mixture, column + slot, slots) + mixture[styling[WORK_AT] + GEAR_MARGIN]
    if 2 * best < ONE + mixture[styling[WORK_AT] + GEAR_MARGIN]:  # else too little is left for any other
        for other in range(REVERSE_SLOT, slots):
            chance = _expected(styling, mixture, column + other, slots)
            if chance > best:
                best = chance
                slot = other
    return slot - NEUTRAL_SLOT


def forecast_next(styling: Ints, mixture: Reals) -> None:
    if not styling[STATIC]:
        _choose_regression(styling, mixture)
    styling[NEXT_SPEED] = _next_reading(styling, mixture, SPEED_ROW, SPEED, ACCELERATION, 0, MOST_SPEED)
    lowest = styling[LOWEST_FUEL]
    styling[NEXT_FUEL] = _next_reading(styling, mixture, FUEL_ROW, FUEL, FUEL_CHANGE, lowest, MOST_FUEL)
    styling[NEXT_PEDAL] = _next_reading(styling, mixture, PEDAL_ROW, PEDAL, PEDAL_CHANGE, 0, MOST_PEDAL)
    styling[NEXT_GEAR] = _next_gear(styling, mixture)
