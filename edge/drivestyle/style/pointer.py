"""The pointer: which style is active, and the chances of switching style (alpha) and gear (beta).

A row of the paper's Dirichlet counts is kept as its sum and its normalised chances.
"""

from ..arithmetic.fixed import TINY, ZERO, Real, Reals, div, exp_minus, mul
from ..arithmetic.port import Ints, hot, inline
from .components import count_in
from .layout import (
    COST_BITS,
    GEAR_SLOT,
    GEAR_SLOT_BEFORE,
    HOPELESS_COST,
    LEAST_CHANCE,
    NEGLIGIBLE,
    POOLED_SLOT,
    SLOTS,
    STYLES,
)
from .symbols import alpha_row, beta_row, chance, cost, gear_column, joint, p, w, w_before

HEADROOM = 64  # a product of three probabilities needs the bits above 1 too


@inline
def gears_are_known(style: Ints) -> bool:
    """Without both q and l, beta is left out."""
    return style[GEAR_SLOT] != POOLED_SLOT and style[GEAR_SLOT_BEFORE] != POOLED_SLOT


@hot
def weigh_styles(style: Ints, mixture: Reals, least_cost: Real) -> int:
    """w[i] = sum_j W[j, i] ~ p[i] N_i(y) beta_i[q, l], as p[i] is the sum over j already. Gives argmax w."""
    total = ZERO
    for i in range(style[STYLES]):
        weight = ZERO
        excess = mixture[cost(i)] - least_cost  # so N_i(y) ~ exp(-excess)
        if excess < mixture[HOPELESS_COST]:
            weight = HEADROOM * mixture[p(i)]
            if gears_are_known(style):
                beta = mixture[
                    chance(beta_row(style, i, style[GEAR_SLOT_BEFORE]), gear_column(style[GEAR_SLOT]))
                ]
                weight = mul(weight, beta + mixture[LEAST_CHANCE])
            if excess > ZERO:
                weight = mul(weight, exp_minus(excess * (1 << COST_BITS)))
            else:
                weight += TINY  # so that the total is never 0
        total += weight
        mixture[w_before(i)] = mixture[w(i)]
        mixture[w(i)] = weight
    likeliest = 0
    most = ZERO
    for i in range(style[STYLES]):
        weight = mixture[w(i)]
        if weight > ZERO:
            mixture[w(i)] = div(weight, total)
            if weight > most:
                most = weight
                likeliest = i
    return likeliest


@hot
def _count_transition(mixture: Reals, row: int, columns: int, taken: int, weight: Real) -> None:
    """counts[taken] += weight, and the row normalised again."""
    gain = count_in(mixture, row, weight)
    # What the others lose goes to the one taken, so that rounding cannot change the row's sum.
    gathered = ZERO
    for column in range(columns):
        lost = mul(gain, mixture[chance(row, column)])
        mixture[chance(row, column)] -= lost
        gathered += lost
    mixture[chance(row, taken)] += gathered


@hot
def learn_alpha(style: Ints, mixture: Reals) -> None:
    """style counts_k[j, i] += W[j, i], where W[j, i] = w[i] w_before[j] alpha_k[j, i] / p[i]."""
    negligible = mixture[NEGLIGIBLE]
    for j in range(style[STYLES]):
        if mixture[w_before(j)] > negligible:
            row = alpha_row(style, j)
            for i in range(style[STYLES]):  # all of W[j, :] first, since counting changes alpha
                weight = mixture[w(i)]
                if weight > negligible:
                    alpha = mixture[chance(row, i)] + mixture[LEAST_CHANCE]
                    weight = mul(weight, div(mul(mixture[w_before(j)], alpha), mixture[p(i)]))
                mixture[joint(i)] = weight
            for i in range(style[STYLES]):
                if mixture[joint(i)] > negligible:
                    _count_transition(mixture, row, style[STYLES], i, mixture[joint(i)])


@hot
def learn_beta(style: Ints, mixture: Reals, i: int, weight: Real) -> None:
    """gear counts_i[q, l] += w[i]."""
    if gears_are_known(style):
        row = beta_row(style, i, style[GEAR_SLOT_BEFORE])
        _count_transition(mixture, row, gear_column(style[SLOTS]), gear_column(style[GEAR_SLOT]), weight)


@hot
def predict_styles(style: Ints, mixture: Reals) -> None:
    """p[i] = sum_j w[j] alpha_k[j, i]: the forecast's weights, and the next sample's prior."""
    for i in range(style[STYLES]):
        mixture[p(i)] = mixture[LEAST_CHANCE] + TINY
    for j in range(style[STYLES]):
        weight = mixture[w(j)]
        if weight > mixture[NEGLIGIBLE]:
            row = alpha_row(style, j)
            for i in range(style[STYLES]):
                mixture[p(i)] += mul(weight, mixture[chance(row, i)])
