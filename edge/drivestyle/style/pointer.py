"""The pointer: which style is active, given the costs and the odds of each switch of style and shift of gear.

A row of Dirichlet counts is kept as its sum and its probabilities.
"""

from ..arithmetic.fixed import TINY, ZERO, Real, Reals, div, exp_minus, mul
from ..arithmetic.port import Ints, hot
from .components import count_in, learn_component
from .layout import (
    BAND,
    CHANCES,
    COST,
    COST_BITS,
    HOPELESS_COST,
    LEAST_CHANCE,
    NEGLIGIBLE,
    POOLED_SLOT,
    PRIOR,
    RECORD_SIZE,
    RECORDS,
    REVERSE_SLOT,
    SHIFTS_AT,
    SLOT,
    SLOT_BEFORE,
    SLOTS,
    STYLES,
    SWITCHES_AT,
    WEIGHT,
    WEIGHT_BEFORE,
    WORK_AT,
)

HEADROOM = 64  # a product of three probabilities needs the bits above 1 too


@hot
def shifts_from(styling: Ints, slot: int) -> int:
    """The first style's row of shifts out of a gear. A row is as long as there are slots."""
    return styling[SHIFTS_AT] + (slot - REVERSE_SLOT) * styling[STYLES] * styling[SLOTS]


@hot
def weigh_styles(styling: Ints, mixture: Reals, least_cost: Real) -> int:
    """w[i] ~ p[i] N_i(y) beta_i[q, l]. Gives the likeliest style."""
    work = styling[WORK_AT]
    shift = shifts_from(styling, styling[SLOT_BEFORE]) + CHANCES + styling[SLOT] - REVERSE_SLOT
    total = ZERO
    record = work + RECORDS
    for _ in range(styling[STYLES]):
        weight = ZERO
        excess = mixture[record + COST] - least_cost
        if excess < mixture[work + HOPELESS_COST]:
            weight = HEADROOM * mixture[record + PRIOR]
            if styling[SLOT] != POOLED_SLOT and styling[SLOT_BEFORE] != POOLED_SLOT:
                weight = mul(weight, mixture[shift] + mixture[work + LEAST_CHANCE])
            if excess > ZERO:
                weight = mul(weight, exp_minus(excess * (1 << COST_BITS)))
            else:
                weight += TINY
        total += weight
        mixture[record + WEIGHT_BEFORE] = mixture[record + WEIGHT]
        mixture[record + WEIGHT] = weight
        record += RECORD_SIZE
        shift += styling[SLOTS]
    likeliest = 0
    most = ZERO
    for style in range(styling[STYLES]):
        record = work + RECORDS + style * RECORD_SIZE
        weight = mixture[record + WEIGHT]
        if weight > ZERO:
            mixture[record + WEIGHT] = div(weight, total)
            if weight > most:
                most = weight
                likeliest = style
    return likeliest


@hot
def _count_transition(mixture: Reals, work: int, row: int, size: int, taken: int, weight: Real) -> None:
    gain = count_in(mixture, work, row, weight)
    # What the others lose goes to the one taken, so that rounding cannot change the row's sum.
    gathered = ZERO
    for column in range(size):
        lost = mul(gain, mixture[row + CHANCES + column])
        mixture[row + CHANCES + column] -= lost
        gathered += lost
    mixture[row + CHANCES + taken] += gathered


@hot
def learn_mixture(styling: Ints, mixture: Reals) -> None:
    """Give each component and shift its weight w[i], and each switch its W[j, i]."""
    work = styling[WORK_AT]
    styles = styling[STYLES]
    negligible = mixture[work + NEGLIGIBLE]
    for earlier in range(styles):
        before = mixture[work + RECORDS + earlier * RECORD_SIZE + WEIGHT_BEFORE]
        if before > negligible:
            row = styling[SWITCHES_AT] + (styling[BAND] * styles + earlier) * (CHANCES + styles)
            # All of a row's W are found before any is counted. The costs are spent, and lend their place.
            for style in range(styles):
                record = work + RECORDS + style * RECORD_SIZE
                joint = mixture[record + WEIGHT]
                if joint > negligible:
                    chance = mixture[row + CHANCES + style] + mixture[work + LEAST_CHANCE]
                    joint = mul(joint, div(mul(before, chance), mixture[record + PRIOR]))
                mixture[record + COST] = joint
            for style in range(styles):
                joint = mixture[work + RECORDS + style * RECORD_SIZE + COST]
                if joint > negligible:
                    _count_transition(mixture, work, row, styles, style, joint)
    row = shifts_from(styling, styling[SLOT_BEFORE])
    for style in range(styles):
        weight = mixture[work + RECORDS + style * RECORD_SIZE + WEIGHT]
        if weight > negligible:
            learn_component(styling, mixture, style, weight)
            if styling[SLOT] != POOLED_SLOT and styling[SLOT_BEFORE] != POOLED_SLOT:
                gears = styling[SLOTS] - REVERSE_SLOT
                _count_transition(mixture, work, row, gears, styling[SLOT] - REVERSE_SLOT, weight)
        row += styling[SLOTS]


@hot
def predict_styles(styling: Ints, mixture: Reals) -> None:
    """p[i] = sum_j w[j] alpha_k[j, i]: the forecast's weights, and the next sample's prior."""
    work = styling[WORK_AT]
    styles = styling[STYLES]
    for style in range(styles):
        mixture[work + RECORDS + style * RECORD_SIZE + PRIOR] = mixture[work + LEAST_CHANCE] + TINY
    row = styling[SWITCHES_AT] + styling[BAND] * styles * (CHANCES + styles)
    for earlier in range(styles):
        weight = mixture[work + RECORDS + earlier * RECORD_SIZE + WEIGHT]
        if weight > mixture[work + NEGLIGIBLE]:
            prior = work + RECORDS + PRIOR
            for style in range(styles):
                mixture[prior] += mul(weight, mixture[row + CHANCES + style])
                prior += RECORD_SIZE
        row += CHANCES + styles
