"""How well a method named the trips' labels."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from sklearn.metrics import confusion_matrix, f1_score

UNKNOWN = -1


@dataclass(frozen=True)
class Score:
    hit_share: float
    macro_f1: float
    weighted_f1: float
    confusion: list[list[int]]  # a row for each true label; a column for each verdict, and last "unknown"


def chance_level(labels: Sequence[Sequence[int]], label_count: int) -> float:
    """The accuracy of a blind guess. A trip with several labels is easier to hit."""
    return float(np.mean([len(own) for own in labels]) / label_count)


def score(labels: Sequence[Sequence[int]], verdicts: Sequence[int], label_count: int) -> Score:
    """Any of a trip's labels is right, as in the paper. A miss counts against its first label."""
    truth = [verdict if verdict in own else own[0] for own, verdict in zip(labels, verdicts, strict=True)]
    macro, weighted = (
        float(f1_score(truth, verdicts, labels=sorted(set(truth)), average=average, zero_division=0))
        for average in ("macro", "weighted")
    )
    confusion = confusion_matrix(truth, verdicts, labels=[*range(label_count), UNKNOWN])[:-1]
    return Score(float(np.mean(np.equal(truth, verdicts))), macro, weighted, confusion.tolist())
