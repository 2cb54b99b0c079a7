"""Train the behaviour half of a model on labelled trips."""

from collections.abc import Callable, Collection, Sequence

from drivestyle.behaviour.layout import MAX_LABELS, WORD_BYTES

from ..errors import UserError
from ..model.behaviour import BehaviourModel
from ..model.behaviour_runs import Scenes, words_of
from ..model.behaviour_words import DEFAULT_ENCODING, HEAVY_ENCODING, PAPER_ENCODING
from ..model.lexicon import WordTable
from .behaviour_table import doubt_calm_lorries, fit_codebook, fit_factors, list_words
from .gibbs import ALPHA_SUM, fit_topics

# In trips' worth of words. With a weak prior, topics drift from their labels to the kinds of road.
ALPHA_TRIPS = 1.5
PRIOR_WORDS = 10
MEMORY_WORDS = 250
# Below 1, driving that is a little unlike any label is not explained as a blend of two opposites.
SHARPNESS = 0.7
LISTED_BYTES = 7200


def train_behaviour(
    scenes: Sequence[Scenes],
    labels: Sequence[Collection[str]],
    *,
    paper: bool = False,
    heavy: bool = False,
    seed: int = 0,
    progress: Callable[[int, int], None] | None = None,
) -> tuple[BehaviourModel, list[tuple[int, float]]]:
    """`labels` holds each trip's names. The trace is the sweep, and log P(words, topics) for each word."""
    names = sorted({name for own in labels for name in own})
    if not 2 <= len(names) <= MAX_LABELS:
        raise UserError(
            f"Behaviour needs 2 to {MAX_LABELS} label names, and the labelled trips have {len(names)}"
            f" ({', '.join(names) or 'none'}). Give logs of each kind of driving, and label them."
        )
    encoding = PAPER_ENCODING if paper else HEAVY_ENCODING if heavy else DEFAULT_ENCODING
    trips = [words_of(encoding, trip) for trip in scenes]
    for name in names:
        if not any(len(words) and name in own for words, own in zip(trips, labels, strict=True)):
            raise UserError(
                f"No trip labelled {name!r} has anything to score: that takes driving without cruise"
                " control, with speed read at least every 2 s. Add such a trip, or drop the label."
            )
    numbered = [[names.index(name) for name in own] for own in labels]
    alpha = None if paper else ALPHA_TRIPS * sum(map(len, trips)) / len(trips)
    topics = fit_topics(trips, numbered, len(names), seed, progress=progress, alpha=alpha)
    words, counts = topics.words, topics.word_counts
    numbers = {name.casefold(): label for label, name in enumerate(names)}
    factors = fit_factors(encoding, words, counts, paper, numbers.get("aggressive"))
    if heavy and not paper and "careful" in numbers:
        doubt_calm_lorries(encoding, factors, numbers["careful"])
    listed = list_words(words, counts, LISTED_BYTES // (WORD_BYTES + len(names)) if paper else 0)
    table = WordTable(factors, *listed, 1.0 if paper else SHARPNESS)
    codebook = fit_codebook(table, words, counts.sum(axis=1), seed)
    prior_words = round(ALPHA_SUM / len(names)) if paper else PRIOR_WORDS
    return BehaviourModel(tuple(names), encoding, prior_words, MEMORY_WORDS, table, codebook), topics.trace
