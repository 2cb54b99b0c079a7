"""The normal components: how well each explains a sample, and what each learns from it.

A mean, a covariance and a count are the paper's V and kappa in a form that neither grows nor cancels.
"""

from ..arithmetic.fixed import LEAST_VARIANCE, ONE, ZERO, Real, Reals, div, log, mul, saturate, shrink
from ..arithmetic.port import Ints, hot
from .layout import (
    BASE_COST,
    CENTRE,
    COMPONENT_SIZE,
    COST,
    COST_CAPS,
    COUNT,
    COUNT_BITS,
    COUNT_CAP,
    COVARIANCE,
    ERRORS,
    FACTOR,
    FACTORED_FOR,
    FREEDOMS,
    MEAN,
    NEGLIGIBLE,
    PIVOTS,
    PRESENT,
    RECORD_SIZE,
    RECORDS,
    SAMPLE_VALUES,
    SIGNALS,
    SLOT,
    SPREAD,
    SPREAD_FREEDOM,
    STALENESS,
    STYLES,
    TRUSTS,
    WORK_AT,
)

QUOTIENT_BITS = 7  # a quotient may reach 128, and a small share needs those bits too


@hot
def count_in(mixture: Reals, work: int, counted: int, weight: Real) -> Real:
    """Add `weight` to a count, and give its share of the sum. The cap keeps old evidence from ruling."""
    count = mixture[counted + COUNT] + shrink(weight, COUNT_BITS)
    cap = mixture[work + COUNT_CAP]
    mixture[counted + COUNT] = cap if count > cap else count
    return shrink(div(shrink(weight, COUNT_BITS - QUOTIENT_BITS), count), QUOTIENT_BITS)


@hot
def _factorise(mixture: Reals, work: int, record: int, component: int, present: int) -> None:
    """An absent signal gets a row and a column of zeros, which leaves the marginal of the others."""
    unscaled = work + ERRORS  # this row of L D
    log_determinant = ZERO
    row_at = 0
    for row in range(SIGNALS):
        column_at = 0
        for column in range(row + 1):
            entry = ZERO
            if (present >> row) & (present >> column) & 1:
                entry = mixture[component + COVARIANCE + row_at + column]
                for earlier in range(column):
                    slope = mixture[record + FACTOR + column_at + earlier]
                    entry -= mul(mixture[unscaled + earlier], slope)
                entry = saturate(entry)
                mixture[unscaled + column] = entry
                if column < row:
                    entry = mul(entry, mixture[work + PIVOTS + column])
                    entry = 2 * saturate(entry)
                    entry = saturate(entry)
                else:
                    # Idling and fuel cut-off give exactly constant values.
                    if entry < LEAST_VARIANCE:
                        entry = LEAST_VARIANCE
                    trust = mixture[work + TRUSTS + row]
                    log_determinant += mul(trust, log(entry))
                    mixture[work + PIVOTS + row] = div(ONE, 2 * entry)
                    entry = mul(trust, mixture[work + PIVOTS + row])
            mixture[record + FACTOR + row_at + column] = entry
            column_at += column + 1
        row_at += row + 1
    mixture[record + BASE_COST] = shrink(log_determinant, 1)
    mixture[record + STALENESS] = ZERO


@hot
def cost_components(styling: Ints, mixture: Reals) -> Real:
    """Set each style's cost for this sample and gear, and give the least."""
    work = styling[WORK_AT]
    present = styling[PRESENT] & ((1 << SIGNALS) - 1)
    wanted = styling[SLOT] << SIGNALS | present
    component = styling[SLOT] * styling[STYLES] * COMPONENT_SIZE
    record = work + RECORDS
    least = 128 * ONE
    for _ in range(styling[STYLES]):
        if wanted != styling[FACTORED_FOR] or mixture[record + STALENESS] > mixture[work + NEGLIGIBLE]:
            _factorise(mixture, work, record, component, present)
        cost = mixture[record + BASE_COST]
        entry = record + FACTOR
        for row in range(SIGNALS):
            error = mixture[work + SAMPLE_VALUES + row] - mixture[component + MEAN + row]
            for column in range(row):
                error -= mul(mixture[entry + column], mixture[work + ERRORS + column])
            error = saturate(error)
            mixture[work + ERRORS + row] = error
            part = mul(mul(error, error), mixture[entry + row])
            cap = mixture[work + COST_CAPS + row]
            cost += cap if part > cap else part
            entry += row + 1
        mixture[record + COST] = cost
        if cost < least:
            least = cost
        component += COMPONENT_SIZE
        record += RECORD_SIZE
    styling[FACTORED_FOR] = wanted
    return least


@hot
def learn_component(styling: Ints, mixture: Reals, style: int, weight: Real) -> None:
    """Move towards a blend of the sample and the anchor, which keeps a style true to its name."""
    work = styling[WORK_AT]
    present = styling[PRESENT]
    record = work + RECORDS + style * RECORD_SIZE
    component = (styling[SLOT] * styling[STYLES] + style) * COMPONENT_SIZE
    gain = count_in(mixture, work, component, weight)
    mixture[record + STALENESS] += gain
    sample_gain = mul(gain, mixture[work + SPREAD_FREEDOM])
    pair = 0
    for row in range(SIGNALS):
        error = ZERO
        if (present >> row) & 1:
            mean = mixture[component + MEAN + row]
            value = mixture[work + SAMPLE_VALUES + row]
            error = saturate(value - mean)
            centre = mixture[record + CENTRE + row]
            value = centre + mul(mixture[work + FREEDOMS + row], value - centre)
            mixture[component + MEAN + row] = saturate(mean + mul(gain, value - mean))
        mixture[work + ERRORS + row] = error
        error = mul(sample_gain, error)
        for column in range(row + 1):
            # Between a present and an absent signal the entry fades, which keeps the matrix definite.
            if ((present >> row) | (present >> column)) & 1:
                spread = mixture[component + COVARIANCE + pair] + mul(error, mixture[work + ERRORS + column])
                spread = mul(ONE - gain, spread) + mul(gain - sample_gain, mixture[record + SPREAD + pair])
                mixture[component + COVARIANCE + pair] = saturate(spread)
            pair += 1
