"""A word's row of the LLDA table, phi[word,j] = P(word | topic j), and the code that stands for it.

There are too many words to count each in fixed memory. So words with nearly the same row share a code,
and the codebook holds one row for each code.
"""

from ..arithmetic.port import Bytes, Ints, hot
from .layout import (
    BEST_PHI,
    CODE,
    CODE_COUNT,
    CODED_WORD,
    FACTORS_A_WORD,
    LABEL_COUNT,
    LISTED_COUNT,
    WORD,
    WORD_BYTES,
)
from .symbols import factor, listed_entry, phi, word_phi

NOT_LISTED = -1
BEYOND_ANY_DISTANCE = 1 << 24
EMPTY_PRODUCT = 1 << 21


def place_in_list(lexicon: Bytes, behaviour: Ints) -> int:
    """Where in the lexicon the word's own row of phi is, or NOT_LISTED. A binary search."""
    low = 0
    high = behaviour[LISTED_COUNT]
    while low < high:
        middle = (low + high) >> 1
        at = listed_entry(behaviour, middle)
        word = lexicon[at] | lexicon[at + 1] << 8 | lexicon[at + 2] << 16
        if word == behaviour[WORD]:
            return at + WORD_BYTES
        if word < behaviour[WORD]:
            low = middle + 1
        else:
            high = middle
    return NOT_LISTED


def find_likelihoods(lexicon: Bytes, behaviour: Ints) -> None:
    """Set `word_phi`: a listed word's own row, or else the product of its features' factors.

    The factor of an absent feature is the same for every topic, which sums that feature out.
    """
    labels = behaviour[LABEL_COUNT]
    listed = place_in_list(lexicon, behaviour)
    for j in range(labels):
        behaviour[word_phi(j)] = EMPTY_PRODUCT if listed == NOT_LISTED else lexicon[listed + j]
    for feature in range(FACTORS_A_WORD if listed == NOT_LISTED else 0):
        factors = factor(behaviour, feature)
        for j in range(labels):
            behaviour[word_phi(j)] = (behaviour[word_phi(j)] * lexicon[factors + j] >> 8) + 1
    greatest = 1
    for j in range(labels):
        if behaviour[word_phi(j)] > greatest:
            greatest = behaviour[word_phi(j)]
    for j in range(labels):
        behaviour[word_phi(j)] = (behaviour[word_phi(j)] * BEST_PHI + (greatest >> 1)) // greatest


@hot
def nearest_code(lexicon: Bytes, behaviour: Ints) -> int:
    """The code whose row is nearest to `word_phi`, by least squares."""
    labels = behaviour[LABEL_COUNT]
    nearest = 0
    least = BEYOND_ANY_DISTANCE
    for c in range(behaviour[CODE_COUNT]):
        distance = 0
        row = phi(behaviour, c)
        for j in range(labels):
            difference = lexicon[row + j] - behaviour[word_phi(j)]
            distance += difference * difference
        if distance < least:
            least = distance
            nearest = c
    return nearest


def code_of_word(lexicon: Bytes, behaviour: Ints) -> int:
    """The code of the latest word. It is looked up only when the word changes."""
    if behaviour[CODED_WORD] != behaviour[WORD]:
        behaviour[CODED_WORD] = behaviour[WORD]
        find_likelihoods(lexicon, behaviour)
        behaviour[CODE] = nearest_code(lexicon, behaviour)
    return behaviour[CODE]
