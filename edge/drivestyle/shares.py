"""Counts of codes, over the latest words and over the trip, and the labels' shares that best explain them.

Each call of `refine_weights` is one step of expectation-maximisation over all the counts. Taking each word
in only once, as it comes, would not converge to the same shares.
"""

from .port import Bytes, Ints, hot
from .scoring import (
    CODE_COUNT,
    CODE_COUNTS,
    CODEBOOK,
    LABEL_COUNT,
    MAX_LABELS,
    PRIOR_WORDS,
    TERMS,
    TOTALS,
    WEIGHTS,
    WHOLE_SHARE,
    WINDOW,
    WINDOW_CODES,
    WINDOW_HEAD,
    WINDOW_WORDS,
)

WEIGHT_BITS = 14  # the weights add up to about 1 << WEIGHT_BITS
SCALED_COUNTS = 1 << 29  # counts are scaled up to about this sum


def even_weights(scoring: Ints, span: int) -> None:
    for label in range(scoring[LABEL_COUNT]):
        scoring[WEIGHTS + span * MAX_LABELS + label] = (1 << WEIGHT_BITS) // scoring[LABEL_COUNT]


def add_to_window(scoring: Ints, code: int) -> None:
    head = scoring[WINDOW_HEAD]
    at = WINDOW_CODES + head // 3
    shift = head % 3 * 8
    oldest = scoring[at] >> shift & 255
    if scoring[WINDOW_WORDS] == WINDOW:
        scoring[CODE_COUNTS + oldest] -= 1
    else:
        scoring[WINDOW_WORDS] += 1
    scoring[at] ^= (oldest ^ code) << shift
    scoring[CODE_COUNTS + code] += 1
    scoring[WINDOW_HEAD] = (head + 1) % WINDOW


@hot
def apportion(lexicon: Bytes, scoring: Ints, span: int, scale: int) -> None:
    """Add each code's count, times `scale`, to TOTALS, as the weights and its likelihoods divide it."""
    labels = scoring[LABEL_COUNT]
    for code in range(scoring[CODE_COUNT]):
        count = scoring[CODE_COUNTS + span * scoring[CODE_COUNT] + code]
        if count:
            mixed = 0
            for label in range(labels):
                root = lexicon[CODEBOOK + code * labels + label]
                term = (scoring[WEIGHTS + span * MAX_LABELS + label] * root * root + 16384) >> 15
                scoring[TERMS + label] = term
                mixed += term
            count = (count * scale + (mixed >> 1)) // mixed
            for label in range(labels):
                scoring[TOTALS + label] += count * scoring[TERMS + label]


def refine_weights(lexicon: Bytes, scoring: Ints, span: int, words: int) -> None:
    labels = scoring[LABEL_COUNT]
    scale = SCALED_COUNTS // (words + labels * scoring[PRIOR_WORDS])
    for label in range(labels):
        scoring[TOTALS + label] = scoring[PRIOR_WORDS] * scale
    apportion(lexicon, scoring, span, scale)
    unit = 0
    for label in range(labels):
        unit += scoring[TOTALS + label]
    unit = (unit >> WEIGHT_BITS) + 1
    for label in range(labels):
        # A weight of 0 could never grow again.
        weight = (scoring[TOTALS + label] + (unit >> 1)) // unit
        scoring[WEIGHTS + span * MAX_LABELS + label] = weight if weight else 1


def publish_shares(scoring: Ints, span: int, shares: int) -> int:
    """Write the weights out as shares that add up exactly. Gives the label with the greatest."""
    weights = WEIGHTS + span * MAX_LABELS
    greatest = 0
    total = 0
    for label in range(scoring[LABEL_COUNT]):
        total += scoring[weights + label]
        if scoring[weights + label] > scoring[weights + greatest]:
            greatest = label
    rest = WHOLE_SHARE
    for label in range(scoring[LABEL_COUNT]):
        scoring[shares + label] = scoring[weights + label] * WHOLE_SHARE // total
        rest -= scoring[shares + label]
    scoring[shares + greatest] += rest
    return greatest
