"""The style, once a second: a recursive mixture with a data-dependent pointer. See docs/style.md."""

from ..arithmetic.fixed import ONE, ZERO, Reals, div, saturate, to_integer
from ..arithmetic.port import Ints, hot
from ..sensing.sampled import (
    SAMPLE_CRUISE,
    SAMPLE_FUEL,
    SAMPLE_GEAR,
    SAMPLE_PEDAL,
    SAMPLE_SLOW,
    SAMPLE_SPEED,
    UNKNOWN,
)
from .components import cost_components
from .forecast import forecast_next, learn_forecast
from .layout import (
    ACCELERATION,
    BAND,
    ECONOMIES,
    ECONOMY,
    ECONOMY_RANK,
    FACTORED_FOR,
    FUEL,
    FUEL_CHANGE,
    HIGH_BAND_FUEL,
    LAGGING_SPEED,
    MIDDLE_BAND_FUEL,
    NEUTRAL_SLOT,
    NEXT_FUEL,
    NEXT_PEDAL,
    PEDAL,
    PEDAL_CHANGE,
    POOLED_SLOT,
    PRESENT,
    PRIOR,
    RANKS,
    READINGS,
    RECORD_SIZE,
    RECORDS,
    REGRESSION_USED,
    REVERSE_SLOT,
    SAMPLE_VALUES,
    SCALES,
    SIGNALS,
    SLOT,
    SLOT_BEFORE,
    SLOTS,
    SPEED,
    STATIC,
    STYLE,
    STYLE_OUTPUTS,
    STYLE_PROBABILITY,
    STYLES,
    UNKNOWN_BAND,
    WALKING_SPEED,
    WALKING_STRETCH,
    WEIGHT,
    WHOLE_SHARE,
    WORK_AT,
)
from .pointer import learn_mixture, predict_styles, weigh_styles

LAG_S = 5


def _withhold_from(styling: Ints, first: int) -> None:
    for output in range(first, STYLE_OUTPUTS):
        styling[output] = UNKNOWN
    styling[REGRESSION_USED] = UNKNOWN
    for signal in range(SIGNALS):
        styling[READINGS + signal] = UNKNOWN


def restart_style(styling: Ints, mixture: Reals) -> None:
    """Forget the last sample, and keep what was learnt."""
    _withhold_from(styling, STYLE)
    styling[SLOT] = POOLED_SLOT
    styling[LAGGING_SPEED] = UNKNOWN
    styling[FACTORED_FOR] = UNKNOWN
    for style in range(styling[STYLES]):
        record = styling[WORK_AT] + RECORDS + style * RECORD_SIZE
        mixture[record + WEIGHT] = ZERO
        mixture[record + PRIOR] = div(ONE, styling[STYLES] * ONE)


@hot
def _standardise(styling: Ints, mixture: Reals, value: int, reading: int) -> None:
    standard = ZERO
    if reading != UNKNOWN:
        standard = saturate(div(reading, styling[SCALES + value]))
        styling[PRESENT] |= 1 << value
    mixture[styling[WORK_AT] + SAMPLE_VALUES + value] = standard


def _take_reading(styling: Ints, mixture: Reals, signal: int, change: int, reading: int) -> None:
    difference = UNKNOWN
    if reading != UNKNOWN and styling[READINGS + signal] != UNKNOWN and styling[STATIC] == 0:
        difference = reading - styling[READINGS + signal]
    styling[READINGS + signal] = reading
    _standardise(styling, mixture, signal, reading)
    _standardise(styling, mixture, change, difference)


def _refine_motion(styling: Ints, mixture: Reals, speed: int, slow: int) -> None:
    if speed < WALKING_SPEED:
        _standardise(styling, mixture, SPEED, WALKING_SPEED - WALKING_STRETCH * (WALKING_SPEED - speed))
    if slow == 1 and styling[LAGGING_SPEED] != UNKNOWN:
        # Such a speed moves in steps. One that trails it has the same slope on average, and has it smoothly.
        change = (speed - styling[LAGGING_SPEED]) // LAG_S
        styling[LAGGING_SPEED] += change
        _standardise(styling, mixture, ACCELERATION, change)
    else:
        styling[LAGGING_SPEED] = speed


def _take_sample(state: Ints, styling: Ints, mixture: Reals) -> None:
    styling[PRESENT] = 0
    _take_reading(styling, mixture, SPEED, ACCELERATION, state[SAMPLE_SPEED])
    if not styling[STATIC]:
        _refine_motion(styling, mixture, state[SAMPLE_SPEED], state[SAMPLE_SLOW])
    _take_reading(styling, mixture, FUEL, FUEL_CHANGE, state[SAMPLE_FUEL])
    # Under cruise control a resting pedal says nothing about the engine's load.
    pedal = UNKNOWN if state[SAMPLE_CRUISE] == 1 else state[SAMPLE_PEDAL]
    _take_reading(styling, mixture, PEDAL, PEDAL_CHANGE, pedal)
    styling[SLOT_BEFORE] = styling[SLOT]
    slot = state[SAMPLE_GEAR] + NEUTRAL_SLOT
    styling[SLOT] = slot if REVERSE_SLOT <= slot < styling[SLOTS] else POOLED_SLOT


def _fuel_band(styling: Ints, fuel: int) -> int:
    if fuel == UNKNOWN:
        return UNKNOWN_BAND
    return 0 if fuel < styling[MIDDLE_BAND_FUEL] else 1 if fuel < styling[HIGH_BAND_FUEL] else 2


@hot
def _report_style(styling: Ints, mixture: Reals, likeliest: int) -> None:
    styling[STYLE] = likeliest
    styling[ECONOMY_RANK] = styling[RANKS + likeliest]
    economy = 0
    for style in range(styling[STYLES]):
        share = to_integer(mixture[styling[WORK_AT] + RECORDS + style * RECORD_SIZE + WEIGHT], WHOLE_SHARE)
        economy += share * styling[ECONOMIES + style]
        if style == likeliest:
            styling[STYLE_PROBABILITY] = share
    economy //= WHOLE_SHARE
    styling[ECONOMY] = WHOLE_SHARE if economy > WHOLE_SHARE else economy  # the shares were rounded


def style_step(state: Ints, styling: Ints, mixture: Reals) -> None:
    if state[SAMPLE_SPEED] == UNKNOWN or styling[STYLE] == UNKNOWN:
        restart_style(styling, mixture)
        if state[SAMPLE_SPEED] == UNKNOWN:
            return
    slow = state[SAMPLE_SLOW] == 1
    if slow:
        _withhold_from(styling, NEXT_FUEL)
    _take_sample(state, styling, mixture)
    _report_style(styling, mixture, weigh_styles(styling, mixture, cost_components(styling, mixture)))
    if not slow:
        learn_mixture(styling, mixture)
        learn_forecast(styling, mixture)
    styling[BAND] = _fuel_band(styling, state[SAMPLE_FUEL])
    predict_styles(styling, mixture)
    if not slow:
        forecast_next(styling, mixture)
        if state[SAMPLE_CRUISE] == 1:
            styling[NEXT_PEDAL] = state[SAMPLE_PEDAL]
