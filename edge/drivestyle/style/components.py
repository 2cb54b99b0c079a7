"""The normal components N_i(y): how well each explains a sample, and what each learns from it.

The paper keeps sums of squares V and a count kappa, and derives the mean theta and the covariance r from
them. Here theta and r are updated directly. That is the same estimator, but neither grows nor cancels.
"""

from ..arithmetic.fixed import LEAST_VARIANCE, ONE, ZERO, Real, Reals, div, log, mul, saturate, shrink
from ..arithmetic.port import Ints, hot
from .inputs import is_present
from .layout import (
    BASE_COST,
    COST_CAPS,
    COUNT_BITS,
    COUNT_CAP,
    COVARIANCE_ADAPTATION,
    DENSITY_POWERS,
    DRIFT,
    FACTORED_FOR,
    GEAR_SLOT,
    MEAN_ADAPTATIONS,
    NEGLIGIBLE,
    PIVOTS,
    PRESENT,
    SCALED_ROW,
    STYLES,
    Y_SIZE,
)
from .symbols import (
    anchor_r,
    anchor_theta,
    component_of,
    cost,
    error,
    kappa,
    precision,
    r,
    record_of,
    slope,
    theta,
    y,
)

QUOTIENT_BITS = 7  # a quotient may reach 128, and a small gain needs those bits too


@hot
def count_in(mixture: Reals, counted: int, weight: Real) -> Real:
    """kappa += weight. Gives the gain, weight / kappa. A cap on kappa keeps old evidence from ruling."""
    count = mixture[kappa(counted)] + shrink(weight, COUNT_BITS)
    cap = mixture[COUNT_CAP]
    mixture[kappa(counted)] = cap if count > cap else count
    return shrink(div(shrink(weight, COUNT_BITS - QUOTIENT_BITS), count), QUOTIENT_BITS)


@hot
def _factorise(mixture: Reals, record: int, component: int, present: int) -> None:
    """r = L D L', into the style's record.

    An absent entry of y gets a row and a column of zeros, which leaves the marginal density of the others.
    """
    log_determinant = ZERO
    for a in range(Y_SIZE):
        for b in range(a + 1):
            entry = ZERO
            if is_present(present, a) & is_present(present, b):
                entry = mixture[r(component, a, b)]
                for earlier in range(b):
                    entry -= mul(mixture[SCALED_ROW + earlier], mixture[slope(record, b, earlier)])
                entry = saturate(entry)
                mixture[SCALED_ROW + b] = entry
                if b < a:  # L[a, b] = entry / D[b], in two steps that stay in range
                    entry = 2 * saturate(mul(entry, mixture[PIVOTS + b]))
                    entry = saturate(entry)
                else:  # D[a] = entry. It needs a floor: idling and fuel cut-off give exactly constant values.
                    if entry < LEAST_VARIANCE:
                        entry = LEAST_VARIANCE
                    power = mixture[DENSITY_POWERS + a]
                    log_determinant += mul(power, log(entry))
                    mixture[PIVOTS + a] = div(ONE, 2 * entry)
                    entry = mul(power, mixture[PIVOTS + a])
            mixture[slope(record, a, b) if b < a else precision(record, a)] = entry
    mixture[record + BASE_COST] = shrink(log_determinant, 1)
    mixture[record + DRIFT] = ZERO


@hot
def cost_components(style: Ints, mixture: Reals) -> Real:
    """cost[i] = -log N_i(y) = (log det r + (y - theta)' r^-1 (y - theta)) / 2. Gives the least."""
    present = style[PRESENT] & ((1 << Y_SIZE) - 1)
    gear_and_entries = style[GEAR_SLOT] << Y_SIZE | present
    least = 128 * ONE
    for i in range(style[STYLES]):
        component = component_of(style, i)
        record = record_of(i)
        if gear_and_entries != style[FACTORED_FOR] or mixture[record + DRIFT] > mixture[NEGLIGIBLE]:
            _factorise(mixture, record, component, present)
        total = mixture[record + BASE_COST]
        for a in range(Y_SIZE):  # error = L^-1 (y - theta), by forward substitution
            residual = mixture[y(a)] - mixture[theta(component, a)]
            for b in range(a):
                residual -= mul(mixture[slope(record, a, b)], mixture[error(b)])
            residual = saturate(residual)
            mixture[error(a)] = residual
            part = mul(mul(residual, residual), mixture[precision(record, a)])
            cap = mixture[COST_CAPS + a]
            total += cap if part > cap else part
        mixture[cost(i)] = total
        if total < least:
            least = total
    style[FACTORED_FOR] = gear_and_entries
    return least


@hot
def learn_component(style: Ints, mixture: Reals, i: int, weight: Real) -> None:
    """The paper's V_i += w[i] [y; 1][y; 1]' and kappa_i += w[i], which with gain = w[i] / kappa_i are

        theta += gain (y - theta)
        r      = (1 - gain) (r + gain (y - theta)(y - theta)')

    Adaptations below 1 blend the style's anchor into the sample, which keeps the style true to its name.
    """
    present = style[PRESENT]
    record = record_of(i)
    component = component_of(style, i)
    gain = count_in(mixture, component, weight)
    mixture[record + DRIFT] += gain
    sample_gain = mul(gain, mixture[COVARIANCE_ADAPTATION])
    for a in range(Y_SIZE):
        residual = ZERO
        if is_present(present, a):
            mean = mixture[theta(component, a)]
            residual = saturate(mixture[y(a)] - mean)
            anchor = mixture[anchor_theta(record, a)]
            blend = anchor + mul(mixture[MEAN_ADAPTATIONS + a], mixture[y(a)] - anchor)
            mixture[theta(component, a)] = saturate(mean + mul(gain, blend - mean))
        mixture[error(a)] = residual
        residual = mul(sample_gain, residual)
        for b in range(a + 1):
            # Between a present and an absent entry the covariance fades, which keeps the matrix definite.
            if is_present(present, a) | is_present(present, b):
                at = r(component, a, b)
                spread = mixture[at] + mul(residual, mixture[error(b)])
                spread = mul(ONE - gain, spread) + mul(gain - sample_gain, mixture[anchor_r(record, a, b)])
                mixture[at] = saturate(spread)
