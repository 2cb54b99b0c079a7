"""The paper's symbols as places in the `mixture` buffer, so that its w[i] reads `mixture[w(i)]`.

`i` and `j` number styles, and `a` and `b` number the entries of the sample y. Gears are given as slots.
"""

from ..arithmetic.port import Ints, inline
from .layout import (
    ALPHA_AT,
    ANCHOR_COVARIANCE,
    ANCHOR_MEAN,
    BETA_AT,
    CHANCES,
    COMPONENT_SIZE,
    COMPONENTS_AT,
    COSTS,
    COVARIANCE,
    ERRORS,
    FUEL_BAND,
    GEAR_SLOT,
    JOINTS,
    KAPPA,
    MEAN,
    PRECISIONS,
    PSI,
    RECORD_LENGTH,
    RECORDS,
    REGRESSORS,
    REVERSE_SLOT,
    SLOPES,
    SLOTS,
    STYLES,
    W_BEFORE,
    P,
    W,
    Y,
)


@inline
def y(a: int) -> int:
    """The sample."""
    return Y + a


@inline
def error(a: int) -> int:
    """The sample less what a component expects."""
    return ERRORS + a


@inline
def psi(term: int) -> int:
    """The regressors of the forecast."""
    return PSI + term


@inline
def w(i: int) -> int:
    """The probability that style i is active."""
    return W + i


@inline
def w_before(j: int) -> int:
    """The same a second ago."""
    return W_BEFORE + j


@inline
def joint(i: int) -> int:
    """W[j, i], for the one earlier style j that is being worked on."""
    return JOINTS + i


@inline
def p(i: int) -> int:
    """The probability of style i in the coming second."""
    return P + i


@inline
def cost(i: int) -> int:
    """-log N_i(y), less a constant."""
    return COSTS + i


@inline
def component_of(style: Ints, i: int) -> int:
    """Where the statistics of N_i start, for the present gear l."""
    return style[COMPONENTS_AT] + (style[GEAR_SLOT] * style[STYLES] + i) * COMPONENT_SIZE


@inline
def kappa(counted: int) -> int:
    """The count of a component, or the sum of the Dirichlet counts of a row of alpha or beta."""
    return counted + KAPPA


@inline
def theta(component: int, a: int) -> int:
    """A component's mean."""
    return component + MEAN + a


@inline
def r(component: int, a: int, b: int) -> int:
    """A component's covariance, for b <= a."""
    return component + COVARIANCE + (a * (a + 1) >> 1) + b


@inline
def alpha_row(style: Ints, j: int) -> int:
    """Where alpha_k[j, :] starts, for the present fuel band k."""
    return style[ALPHA_AT] + (style[FUEL_BAND] * style[STYLES] + j) * (CHANCES + style[STYLES])


@inline
def beta_row(style: Ints, i: int, q: int) -> int:
    """Where beta_i[q, :] starts. With its count, a row is as long as there are slots."""
    return style[BETA_AT] + ((q - REVERSE_SLOT) * style[STYLES] + i) * style[SLOTS]


@inline
def chance(row: int, column: int) -> int:
    """An entry of a row of alpha or beta."""
    return row + CHANCES + column


@inline
def gear_column(slot: int) -> int:
    """The column of a gear in a row of beta, which has none for POOLED_SLOT."""
    return slot - REVERSE_SLOT


@inline
def coefficients(regression: int, row: int) -> int:
    """Where the coefficients of one forecast start: theta_i of the paper's dynamic model."""
    return regression + row * REGRESSORS


@inline
def record_of(i: int) -> int:
    """Where a style's factored covariance and its anchor start."""
    return RECORDS + i * RECORD_LENGTH


@inline
def slope(record: int, a: int, b: int) -> int:
    """L[a, b] for b < a, where the covariance is L D L'."""
    return record + SLOPES + (a * (a - 1) >> 1) + b


@inline
def precision(record: int, a: int) -> int:
    """What the square of entry a's error costs, once the entries before it are known."""
    return record + PRECISIONS + a


@inline
def anchor_theta(record: int, a: int) -> int:
    return record + ANCHOR_MEAN + a


@inline
def anchor_r(record: int, a: int, b: int) -> int:
    return record + ANCHOR_COVARIANCE + (a * (a + 1) >> 1) + b
