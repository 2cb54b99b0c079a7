"""The behaviour half of a model."""

from dataclasses import asdict, dataclass, fields
from typing import Any

import numpy as np
from numpy.typing import NDArray

from drivestyle.behaviour import layout
from drivestyle.behaviour.verdicts import FEWEST_WORDS

from ..output.wording import is_legible
from .behaviour_words import FIRST_ROWS, VOCABULARY, Encoding, Integers, check_whole
from .lexicon import MAX_LEXICON_BYTES, Table, WordTable, pack_lexicon

MAX_NAME_CHARACTERS = 64
LEAST_LOG_LIKELIHOOD = -100
MOST_PRIOR_WORDS, MOST_MEMORY_WORDS = 600, 1800


def _numbers(name: str, value: Any, shape: tuple[int, ...], least: int, most: int, whole: bool) -> Any:
    """`value` as an array. A -1 in `shape` is any length."""
    try:
        array = np.array(value)
        array = array if array.size else np.zeros((0, *shape[1:]), np.int64)
        fits = all(wanted in (-1, length) for wanted, length in zip(shape, array.shape, strict=True))
    except ValueError:
        fits = False
    if fits and array.dtype.kind in ("i" if whole else "if") and ((least <= array) & (array <= most)).all():
        return array if whole else array.astype(np.float64)
    size = " x ".join("n" if length < 0 else str(length) for length in shape)
    raise ValueError(f"{name} must be {size} {'whole ' * whole}numbers from {least} to {most}")


def _parts(name: str, data: Any, kind: Any) -> list[Any]:
    keys = [field.name for field in fields(kind)]
    if not isinstance(data, dict) or data.keys() != set(keys):
        raise ValueError(f"{name} must hold exactly {', '.join(keys)}")
    return [tuple(data[key]) if isinstance(data[key], list) else data[key] for key in keys]


def _checked_labels(labels: Any) -> tuple[str, ...]:
    if not isinstance(labels, tuple) or not 2 <= len(labels) <= layout.MAX_LABELS:
        raise ValueError(f"labels must be a list of 2 to {layout.MAX_LABELS} names")
    for name in labels:
        if not isinstance(name, str) or not 0 < len(name) <= MAX_NAME_CHARACTERS or not is_legible(name):
            raise ValueError(f"each label must be 1 to {MAX_NAME_CHARACTERS} printable characters")
    if len(set(labels)) < len(labels):
        raise ValueError("labels must differ from one another")
    return labels


def _checked_encoding(data: Any) -> Encoding:
    parts = _parts("encoding", data, Encoding)
    if not all(isinstance(edges, tuple) for edges in parts[:3]):
        raise ValueError("the edges of the encoding must be lists")
    return Encoding(*parts)


def _checked_table(data: Any, encoding: Encoding, labels: int) -> WordTable:
    factors, words, listed, sharpness = _parts("table", data, WordTable)
    shape = (encoding.value_counts[0], layout.FACTOR_ROWS, labels)
    factors = _numbers("factors", factors, shape, LEAST_LOG_LIKELIHOOD, 0, whole=False)
    if factors[:, FIRST_ROWS[1:]].any():
        raise ValueError("the factors of unknown features must be 0")
    words = _numbers("listed_words", words, (-1,), 0, VOCABULARY - 1, whole=True)
    if (np.diff(words) <= 0).any():
        raise ValueError("listed_words must ascend")
    listed = _numbers("listed", listed, (len(words), labels), LEAST_LOG_LIKELIHOOD, 0, whole=False)
    if not isinstance(sharpness, int | float) or not 0 < sharpness <= 1:
        raise ValueError("sharpness must be a number above 0, and at most 1")
    return WordTable(factors, words, listed, sharpness)


def _plain(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _plain(part) for name, part in value.items()}
    return (
        value.tolist()
        if isinstance(value, np.ndarray)
        else list(value)
        if isinstance(value, tuple)
        else value
    )


@dataclass(frozen=True, eq=False)
class BehaviourModel:
    labels: tuple[str, ...]
    encoding: Encoding
    prior_words: int  # the Dirichlet prior of each label's share, as a number of words
    memory_words: int  # over this many, a word's part in the recent shares fades to 1/e
    table: WordTable
    codebook: Integers  # codes x labels likelihoods, as bytes

    def log_likelihoods(self, words: Integers) -> Table:
        """log P(word | label), words x labels. Unknown features are summed out."""
        return self.table.log_likelihoods(words)

    def buffers(self) -> tuple[NDArray[np.uint8], NDArray[np.int32]]:
        """`lexicon` and `scoring`, ready for `restart_behaviour`."""
        scoring = np.pad(self.encoding.settings(), (0, 2 * len(self.codebook)))
        scoring[layout.PRIOR_WORDS] = self.prior_words
        scoring[layout.MEMORY_WORDS] = self.memory_words
        return pack_lexicon(self.table, self.codebook, scoring), scoring

    def to_json(self) -> dict[str, Any]:
        return {name: _plain(value) for name, value in asdict(self).items()}

    @classmethod
    def from_json(cls, data: Any) -> "BehaviourModel":
        """Whatever this accepts, the core runs within its buffers and within 31 bits."""
        labels, encoding, prior_words, memory_words, table, codebook = _parts("behaviour", data, cls)
        labels, encoding = _checked_labels(labels), _checked_encoding(encoding)
        check_whole("prior_words", prior_words, 1, MOST_PRIOR_WORDS)
        check_whole("memory_words", memory_words, FEWEST_WORDS, MOST_MEMORY_WORDS)
        table = _checked_table(table, encoding, len(labels))
        codebook = _numbers("codebook", codebook, (-1, len(labels)), 0, layout.BEST_PHI, whole=True)
        if not 1 <= len(codebook) <= layout.MAX_CODES or (codebook.max(axis=1) < layout.BEST_PHI).any():
            raise ValueError(f"codebook needs 1 to {layout.MAX_CODES} rows, each reaching {layout.BEST_PHI}")
        model = cls(labels, encoding, prior_words, memory_words, table, codebook)
        if len(model.buffers()[0]) > MAX_LEXICON_BYTES:
            raise ValueError(f"the table of words is larger than {MAX_LEXICON_BYTES >> 10} KiB")
        return model
