"""A word's code: the entry of the codebook that is nearest to the word's likelihood under each label."""

from .port import Bytes, Ints, hot
from .scoring import (
    CODE,
    CODE_COUNT,
    CODEBOOK,
    CODED_WORD,
    FACTOR_ROWS,
    FACTORS_A_WORD,
    FACTORS_AT,
    LABEL_COUNT,
    LISTED_AT,
    LISTED_COUNT,
    MAX_COST,
    SPEED_BAND,
    TERMS,
    WORD,
    WORD_BYTES,
    WORD_ROWS,
)

FAR_OFF = 1 << 24


def listed_costs(lexicon: Bytes, scoring: Ints) -> int:
    """Where the word's own costs are, or 0 if it has none."""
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


def find_roots(lexicon: Bytes, scoring: Ints) -> None:
    """Put the root of the word's likelihood under each label into TERMS."""
    labels = scoring[LABEL_COUNT]
    listed = listed_costs(lexicon, scoring)
    factors = scoring[FACTORS_AT] + scoring[SPEED_BAND] * FACTOR_ROWS * labels
    least = FAR_OFF
    for label in range(labels):
        cost = 0
        if listed:
            cost = lexicon[listed + label]
        else:
            for feature in range(FACTORS_A_WORD):
                cost += lexicon[factors + scoring[WORD_ROWS + feature] * labels + label]
        scoring[TERMS + label] = cost
        if cost < least:
            least = cost
    for label in range(labels):
        cost = scoring[TERMS + label] - least
        scoring[TERMS + label] = lexicon[cost if cost < MAX_COST else MAX_COST]


@hot
def nearest_code(lexicon: Bytes, scoring: Ints) -> int:
    labels = scoring[LABEL_COUNT]
    nearest = 0
    least = FAR_OFF
    for code in range(scoring[CODE_COUNT]):
        distance = 0
        for label in range(labels):
            difference = lexicon[CODEBOOK + code * labels + label] - scoring[TERMS + label]
            distance += difference * difference
        if distance < least:
            least = distance
            nearest = code
    return nearest


def code_of_word(lexicon: Bytes, scoring: Ints) -> int:
    if scoring[CODED_WORD] != scoring[WORD] + 1:
        scoring[CODED_WORD] = scoring[WORD] + 1
        find_roots(lexicon, scoring)
        scoring[CODE] = nearest_code(lexicon, scoring)
    return scoring[CODE]
