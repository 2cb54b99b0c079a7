"""Which colour and shape a behaviour label gets, on the display and in the report alike."""

from collections.abc import Iterable
from itertools import count

# Green and a warning triangle pass a judgement, so only labels whose meaning we know get them.
JUDGED = ("careful", "moderate", "aggressive")


def tones(labels: Iterable[str]) -> dict[str, int]:
    """Number each label as static/palette.css does. No two labels share a number."""
    neutral = count(len(JUDGED))
    numbers: dict[str, int] = {}
    for label in labels:
        name = label.casefold()
        is_judged = name in JUDGED and JUDGED.index(name) not in numbers.values()
        numbers[label] = JUDGED.index(name) if is_judged else next(neutral)
    return numbers
