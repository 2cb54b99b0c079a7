"""The topic-word table, and its packing into the bytes that the core reads."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from drivestyle import scoring as layout

from .behaviour_words import FIRST_ROWS, Integers, features_of

Table = NDArray[np.float64]

MAX_LEXICON_BYTES = 16 << 10


@dataclass(frozen=True, eq=False)
class WordTable:
    """log P(word | label): a listed word has its own, and any other the sum of its features' factors."""

    factors: Table  # speed bands x FACTOR_ROWS x labels; 0 in the row of an unknown feature
    listed_words: Integers  # ascending
    listed: Table  # listed words x labels

    def log_likelihoods(self, words: Integers) -> Table:
        """Words x labels."""
        speed, *others = features_of(words)
        table: Table = np.zeros((len(words), self.factors.shape[2]))
        for first, values in zip(FIRST_ROWS, others, strict=True):
            table += self.factors[speed, first + values]
        is_listed = np.isin(words, self.listed_words)
        table[is_listed] = self.listed[np.searchsorted(self.listed_words, words[is_listed])]
        return table


def roots_of(log_likelihoods: Table) -> Table:
    """Likelihoods on the scale of the codebook."""
    roots: Table = np.exp((log_likelihoods - log_likelihoods.max(axis=-1, keepdims=True)) / 2)
    return roots * layout.FULL_ROOT


def _costs(log_likelihoods: Table) -> NDArray[np.uint8]:
    costs: Table = (log_likelihoods.max(axis=-1, keepdims=True) - log_likelihoods) * layout.COSTS_A_NAT
    return np.rint(costs).clip(0, layout.MAX_COST).astype(np.uint8)


def pack_lexicon(table: WordTable, codebook: Integers, scoring: NDArray[np.int32]) -> NDArray[np.uint8]:
    """The lexicon. Its sizes and places are noted in `scoring`."""
    roots = np.rint(roots_of(-np.arange(layout.MAX_COST + 1) / layout.COSTS_A_NAT))
    word_bytes = table.listed_words[:, None] >> 8 * np.arange(layout.WORD_BYTES) & 255
    parts = (roots, codebook, _costs(table.factors), np.hstack([word_bytes, _costs(table.listed)]))
    scoring[layout.CODE_COUNT], scoring[layout.LABEL_COUNT] = codebook.shape
    scoring[layout.LISTED_COUNT] = len(table.listed_words)
    scoring[layout.FACTORS_AT] = layout.CODEBOOK + codebook.size
    scoring[layout.LISTED_AT] = scoring[layout.FACTORS_AT] + table.factors.size
    return np.concatenate([part.ravel() for part in parts]).astype(np.uint8)
