"""Counts of codes, recent and over the trip, and the labels' shares that best explain them.

Each call of `refine_weights` is one step of expectation-maximisation over all the counts. Taking each word
in only once, as it comes, would not converge to the same shares.
"""

from ..arithmetic.port import Bytes, Ints, hot
from .layout import (
    CODE_COUNT,
    CODE_COUNTS,
    LABEL_COUNT,
    MAX_LABELS,
    MEMORY_WORDS,
    MOMENTA,
    RECENT_TOTAL,
    TERMS,
    TOTALS,
    WEIGHTS,
    WHOLE_SHARE,
)

WEIGHT_BITS = 21  # the weights add up to about 1 << WEIGHT_BITS
SPARE_BITS = 7  # dropped from a weight before it is multiplied
LEAST_WEIGHT = 1 << SPARE_BITS  # a weight of 0 could never grow again
SCALED_COUNTS = 1 << 29  # counts are scaled up to about this sum


def even_weights(scoring: Ints, span: int) -> None:
    for label in range(scoring[LABEL_COUNT]):
        scoring[WEIGHTS + span * MAX_LABELS + label] = (1 << WEIGHT_BITS) // scoring[LABEL_COUNT]
        scoring[MOMENTA + span * MAX_LABELS + label] = 0


@hot
def fade_recent(scoring: Ints, words: int) -> None:
    """Age the recent counts by so many words. MEMORY_WORDS at once clears them."""
    total = 0
    for at in range(CODE_COUNTS, CODE_COUNTS + scoring[CODE_COUNT]):
        if scoring[at]:
            scoring[at] = scoring[at] * (scoring[MEMORY_WORDS] - words) // scoring[MEMORY_WORDS]
            total += scoring[at]
    scoring[RECENT_TOTAL] = total


@hot
def apportion(lexicon: Bytes, scoring: Ints, span: int, scale: int) -> None:
    """Add each code's count, times `scale`, to TOTALS, as the weights and its likelihoods divide it."""
    labels = scoring[LABEL_COUNT]
    counts = CODE_COUNTS + span * scoring[CODE_COUNT]
    weights = WEIGHTS + span * MAX_LABELS
    for code in range(scoring[CODE_COUNT]):
        count = scoring[counts + code]
        if count:
            mixed = 0
            for label in range(labels):
                term = ((scoring[weights + label] >> SPARE_BITS) * lexicon[code * labels + label] + 64) >> 7
                scoring[TERMS + label] = term
                mixed += term
            whole = count * scale // mixed
            fraction = ((count * scale - whole * mixed) << 10) // mixed
            for label in range(labels):
                term = scoring[TERMS + label]
                scoring[TOTALS + label] += whole * term + (fraction * term >> 10)


@hot
def move_weights(scoring: Ints, span: int) -> None:
    """Towards TOTALS, with momentum: labels that are alike would take thousands of plain steps."""
    unit = 0
    for label in range(scoring[LABEL_COUNT]):
        unit += scoring[TOTALS + label]
    unit = (unit >> WEIGHT_BITS) + 1
    for label in range(scoring[LABEL_COUNT]):
        at = span * MAX_LABELS + label
        target = scoring[TOTALS + label] // unit + 1
        weight = scoring[WEIGHTS + at]
        momentum = (scoring[MOMENTA + at] * 7 >> 3) + target - (weight >> SPARE_BITS << SPARE_BITS)
        weight += momentum
        if weight < target >> 1 or weight > 1 << WEIGHT_BITS:
            weight = target
            momentum = 0
        scoring[WEIGHTS + at] = weight if weight > LEAST_WEIGHT else LEAST_WEIGHT
        scoring[MOMENTA + at] = momentum


def refine_weights(lexicon: Bytes, scoring: Ints, span: int, total: int, prior: int) -> None:
    """`total` is the sum of the span's counts, and `prior` is added to each label's part of it."""
    scale = SCALED_COUNTS // (total + scoring[LABEL_COUNT] * prior)
    for label in range(scoring[LABEL_COUNT]):
        scoring[TOTALS + label] = prior * scale
    apportion(lexicon, scoring, span, scale)
    move_weights(scoring, span)


def publish_shares(scoring: Ints, span: int, shares: int) -> int:
    """Write the weights out as shares that add up exactly. Gives the label with the greatest."""
    weights = WEIGHTS + span * MAX_LABELS
    greatest = 0
    total = 0
    for label in range(scoring[LABEL_COUNT]):
        total += scoring[weights + label] >> SPARE_BITS
        if scoring[weights + label] > scoring[weights + greatest]:
            greatest = label
    rest = WHOLE_SHARE
    for label in range(scoring[LABEL_COUNT]):
        scoring[shares + label] = (scoring[weights + label] >> SPARE_BITS) * WHOLE_SHARE // total
        rest -= scoring[shares + label]
    scoring[shares + greatest] += rest
    return greatest
