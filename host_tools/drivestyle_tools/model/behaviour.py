"""The behaviour half of a model."""

import hashlib
import json
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from drivestyle.behaviour import layout
from drivestyle.behaviour.verdicts import FEWEST_WORDS

from ..output.wording import is_legible
from ..vehicles.harsh_limits import CAR_LIMITS, HarshLimits
from .behaviour_score import Ranking
from .behaviour_words import FIRST_ROWS, VOCABULARY, Encoding, Integers, check_whole
from .checks import checked_numbers, checked_parts
from .lexicon import MAX_LEXICON_BYTES, Table, WordTable, pack_lexicon

MAX_NAME_CHARACTERS = 64
LEAST_LOG_LIKELIHOOD = -100
MOST_PRIOR_WORDS, MOST_MEMORY_WORDS = 600, 1800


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
    parts = checked_parts("encoding", data, Encoding)
    if not all(isinstance(edges, tuple) for edges in parts[:3]):
        raise ValueError("the edges of the encoding must be lists")
    return Encoding(*parts)


def _checked_table(data: Any, encoding: Encoding, labels: int) -> WordTable:
    factors, words, listed, sharpness = checked_parts("table", data, WordTable)
    shape = (encoding.value_counts[0], layout.FACTOR_ROWS, labels)
    factors = checked_numbers("factors", factors, shape, LEAST_LOG_LIKELIHOOD, 0, whole=False)
    if factors[:, FIRST_ROWS[1:]].any():
        raise ValueError("the factors of unknown features must be 0")
    words = checked_numbers("listed_words", words, (-1,), 0, VOCABULARY - 1, whole=True)
    if (np.diff(words) <= 0).any():
        raise ValueError("listed_words must ascend")
    listed = checked_numbers("listed", listed, (len(words), labels), LEAST_LOG_LIKELIHOOD, 0, whole=False)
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
    prior_words: int  # alpha: the Dirichlet prior of each label's share, as a number of words
    memory_words: int  # over this many, a word's part in the recent shares fades to 1/e
    table: WordTable
    codebook: Integers  # codes x labels likelihoods, as bytes; empty where the evidence alone decides
    ranking: Ranking | None = None  # for ordered labels

    def log_likelihoods(self, words: Integers) -> Table:
        """log P(word | label), words x labels. Unknown features are summed out."""
        return self.table.log_likelihoods(words)

    @cached_property
    def identity(self) -> str:
        """Equal for two models only if they judge alike, so that their trips' evidence can be added."""
        return hashlib.sha256(json.dumps(self.to_json()).encode()).hexdigest()[:12]

    def buffers(self, harsh: HarshLimits = CAR_LIMITS) -> tuple[NDArray[np.uint8], NDArray[np.int32]]:
        """`lexicon` and `behaviour`, ready for `restart_behaviour`."""
        settings = self.encoding.settings(ordered=self.ranking is not None)
        behaviour = np.pad(settings, (0, layout.DOCUMENTS * len(self.codebook)))
        behaviour[layout.PRIOR_WORDS] = self.prior_words
        behaviour[layout.MEMORY_WORDS] = self.memory_words
        for kind, limit in (
            (layout.HARSH_ACCELERATION, harsh.acceleration_mps2),
            (layout.HARSH_BRAKING, harsh.braking_mps2),
            (layout.HARSH_CORNERING, harsh.cornering_mps2),
            (layout.HARSH_FOLLOWING, harsh.close_following_s),
        ):
            behaviour[layout.HARSH_LIMITS + kind] = round(1000 * limit)
        lexicon = self.ranking.pack(self.labels, behaviour) if self.ranking else np.zeros(0, np.uint8)
        if len(self.codebook):
            lexicon = np.append(lexicon, pack_lexicon(self.table, self.codebook, behaviour, len(lexicon)))
        return lexicon, behaviour

    def to_json(self) -> dict[str, Any]:
        return {name: _plain(value) for name, value in asdict(self).items() if value is not None}

    @classmethod
    def from_json(cls, data: Any) -> "BehaviourModel":
        """Whatever this accepts, the core runs within its buffers and within 31 bits."""
        data = {"ranking": None} | data if isinstance(data, dict) else data
        labels, encoding, prior_words, memory_words, table, codebook, ranking = checked_parts(
            "behaviour", data, cls
        )
        labels, encoding = _checked_labels(labels), _checked_encoding(encoding)
        check_whole("prior_words", prior_words, 1, MOST_PRIOR_WORDS)
        check_whole("memory_words", memory_words, FEWEST_WORDS, MOST_MEMORY_WORDS)
        table = _checked_table(table, encoding, len(labels))
        codebook = checked_numbers("codebook", codebook, (-1, len(labels)), 0, layout.BEST_PHI, whole=True)
        fewest_codes = 1 if ranking is None else 0
        if (
            not fewest_codes <= len(codebook) <= layout.MAX_CODES
            or (codebook.max(axis=1) < layout.BEST_PHI).any()
        ):
            raise ValueError(f"codebook needs 1 to {layout.MAX_CODES} rows, each reaching {layout.BEST_PHI}")
        if ranking is not None:
            ranking = Ranking.from_json(ranking, labels, encoding)
        model = cls(labels, encoding, prior_words, memory_words, table, codebook, ranking)
        if len(model.buffers()[0]) > MAX_LEXICON_BYTES:
            raise ValueError(f"the table of words is larger than {MAX_LEXICON_BYTES >> 10} KiB")
        return model
