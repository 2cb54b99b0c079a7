"""LLDA's symbols as places in the buffers, so that the paper's theta[d,j] reads `behaviour[theta_of(d, j)]`.

`j` numbers topics, which are the labels, `d` documents, and `c` codes, which stand for words.
"""

from ..arithmetic.port import Bytes, Ints, hot, inline
from .layout import (
    CODE_COUNT,
    CODE_COUNTS,
    CODEBOOK_AT,
    ENTRY_ZERO,
    FACTOR_ROWS,
    FACTORS_AT,
    JOINT,
    LABEL_COUNT,
    LISTED_AT,
    MAX_LABELS,
    MOMENTA,
    SPEED_BAND,
    THETA,
    TOPIC_COUNTS,
    WORD_BYTES,
    WORD_PHI,
    WORD_ROWS,
)


@inline
def theta_of(d: int, j: int) -> int:
    """The topic's share of the document."""
    return THETA + d * MAX_LABELS + j


@inline
def theta_momentum(d: int, j: int) -> int:
    """How far that share moved at the last step."""
    return MOMENTA + d * MAX_LABELS + j


@inline
def n_code(behaviour: Ints, d: int, c: int) -> int:
    """n[d,c]: how many of the document's words have the code."""
    return CODE_COUNTS + d * behaviour[CODE_COUNT] + c


@inline
def n_topic(j: int) -> int:
    """n[d,j] + alpha: how many of the document's words the topic is expected to have drawn, and its prior."""
    return TOPIC_COUNTS + j


@inline
def theta_phi(j: int) -> int:
    """theta[d,j] * phi[c,j], for the document and the code at hand."""
    return JOINT + j


@inline
def word_phi(j: int) -> int:
    """phi[word,j] of the latest word: its likelihood under the topic."""
    return WORD_PHI + j


@inline
def word_row(feature: int) -> int:
    """The row of factors that holds the latest word's value of the feature."""
    return WORD_ROWS + feature


@inline
def phi(behaviour: Ints, c: int) -> int:
    """In the lexicon: the start of phi[c,j] for each j, the likelihood of the code's words."""
    return behaviour[CODEBOOK_AT] + c * behaviour[LABEL_COUNT]


@inline
def factor(behaviour: Ints, feature: int) -> int:
    """In the lexicon: the start of P(value | speed, j) for each j, for a feature of the latest word."""
    return (
        behaviour[FACTORS_AT]
        + (behaviour[SPEED_BAND] * FACTOR_ROWS + behaviour[WORD_ROWS + feature]) * behaviour[LABEL_COUNT]
    )


@inline
def listed_entry(behaviour: Ints, index: int) -> int:
    """In the lexicon: the start of a listed word."""
    return behaviour[LISTED_AT] + index * (WORD_BYTES + behaviour[LABEL_COUNT])


@hot
def entry(lexicon: Bytes, at: int) -> int:
    """A number from the lexicon of ordered labels. Its low byte comes first."""
    return (lexicon[2 * at] | lexicon[2 * at + 1] << 8) - ENTRY_ZERO
