"""A word's code: the entry of the codebook that is nearest to the word's likelihood under each label."""

from ..arithmetic.port import Bytes, Ints, hot
from .layout import (
    CODE,
    CODE_COUNT,
    CODED_WORD,
    FACTOR_ROWS,
    FACTORS_A_WORD,
    FACTORS_AT,
    FULL,
    LABEL_COUNT,
    LISTED_AT,
    LISTED_COUNT,
    SPEED_BAND,
    TERMS,
    WORD,
    WORD_BYTES,
    WORD_ROWS,
)

FAR_OFF = 1 << 24
UNIT_PRODUCT = 1 << 21


def place_in_list(lexicon: Bytes, scoring: Ints) -> int:
    """Where the word's own likelihoods are, or 0 if it has none."""
    low = 0
    high = scoring[LISTED_COUNT]
    while low < high:
        middle = (low + high) >> 1
        at = scoring[LISTED_AT] + middle * (WORD_BYTES + scoring[LABEL_COUNT])
        word = lexicon[at] | lexicon[at + 1] << 8 | lexicon[at + 2] << 16
        if word == scoring[WORD]:
            return at + WORD_BYTES
        if word < scoring[WORD]:
            low = middle + 1
        else:
            high = middle
    return 0


def find_likelihoods(lexicon: Bytes, scoring: Ints) -> None:
    """Put the word's likelihood under each label into TERMS."""
    labels = scoring[LABEL_COUNT]
    listed = place_in_list(lexicon, scoring)
    factors = scoring[FACTORS_AT] + scoring[SPEED_BAND] * FACTOR_ROWS * labels
    greatest = 1
    for label in range(labels):
        product = UNIT_PRODUCT
        if listed:
            product = lexicon[listed + label]
        else:
            for feature in range(FACTORS_A_WORD):
                product = (
                    product * lexicon[factors + scoring[WORD_ROWS + feature] * labels + label] >> 8
                ) + 1
        scoring[TERMS + label] = product
        if product > greatest:
            greatest = product
    for label in range(labels):
        scoring[TERMS + label] = (scoring[TERMS + label] * FULL + (greatest >> 1)) // greatest


@hot
def nearest_code(lexicon: Bytes, scoring: Ints) -> int:
    labels = scoring[LABEL_COUNT]
    nearest = 0
    least = FAR_OFF
    for code in range(scoring[CODE_COUNT]):
        distance = 0
        for label in range(labels):
            difference = lexicon[code * labels + label] - scoring[TERMS + label]
            distance += difference * difference
        if distance < least:
            least = distance
            nearest = code
    return nearest


def code_of_word(lexicon: Bytes, scoring: Ints) -> int:
    if scoring[CODED_WORD] != scoring[WORD] + 1:
        scoring[CODED_WORD] = scoring[WORD] + 1
        find_likelihoods(lexicon, scoring)
        scoring[CODE] = nearest_code(lexicon, scoring)
    return scoring[CODE]
