"""The topic-word table, and its packing into the bytes that the core reads."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from drivestyle.behaviour import layout

from .behaviour_words import FIRST_ROWS, Integers, features_of

Table = NDArray[np.float64]

MAX_LEXICON_BYTES = 16 << 10


@dataclass(frozen=True, eq=False)
class WordTable:
    """log P(word | label): a listed word has its own, and any other the sum of its features' factors."""

    factors: Table  # speed bands x FACTOR_ROWS x labels; 0 in the row of an unknown feature
    listed_words: Integers  # ascending
    listed: Table  # listed words x labels
    sharpness: float  # the power to which a likelihood is raised for scoring

    def log_likelihoods(self, words: Integers) -> Table:
        """Words x labels."""
        speed, *others = features_of(words)
        table: Table = np.zeros((len(words), self.factors.shape[2]))
        for first, values in zip(FIRST_ROWS, others, strict=True):
            table += self.factors[speed, first + values]
        is_listed = np.isin(words, self.listed_words)
        table[is_listed] = self.listed[np.searchsorted(self.listed_words, words[is_listed])]
        return table

    def relative_log_likelihoods(self, words: Integers) -> Table:
        """What inference goes by: 0 for the label that suits a word best, and less for the others."""
        return _relative(self.log_likelihoods(words)) * self.sharpness


def _relative(log_likelihoods: Table) -> Table:
    return np.asarray(log_likelihoods - log_likelihoods.max(axis=-1, keepdims=True))


def on_byte_scale(log_likelihoods: Table) -> Table:
    return np.asarray(np.rint(np.exp(log_likelihoods) * layout.BEST_PHI))


def pack_lexicon(
    table: WordTable, codebook: Integers, behaviour: NDArray[np.int32], start: int
) -> NDArray[np.uint8]:
    """What inference needs of the lexicon, to lie at `start`. Sizes and places are noted in `behaviour`."""
    factors, listed = (
        on_byte_scale(_relative(logs) * table.sharpness) for logs in (table.factors, table.listed)
    )
    word_bytes = table.listed_words[:, None] >> 8 * np.arange(layout.WORD_BYTES) & 255
    # No single feature may rule a label out.
    parts = (codebook, factors.clip(1), np.hstack([word_bytes, listed]))
    behaviour[layout.CODE_COUNT], behaviour[layout.LABEL_COUNT] = codebook.shape
    behaviour[layout.LISTED_COUNT] = len(table.listed_words)
    behaviour[layout.CODEBOOK_AT] = start
    behaviour[layout.FACTORS_AT] = start + codebook.size
    behaviour[layout.LISTED_AT] = start + codebook.size + factors.size
    return np.concatenate([part.ravel() for part in parts]).astype(np.uint8)
