"""Which colour and shape a behaviour label gets, on the display and in the report alike."""

from collections.abc import Iterable, Sequence
from itertools import count

# Green and a warning triangle pass a judgement, so a label gets them only by its name or its order.
JUDGED = ("careful", "moderate", "aggressive")


def tones(labels: Iterable[str], order: Sequence[str] = ()) -> dict[str, int]:
    """Number each label as static/palette.css does. No two share a number. `order` has the calmest first."""
    by_order = {order[0]: JUDGED[0], order[-1]: JUDGED[-1]} if order else {}
    if len(order) == len(JUDGED):
        by_order[order[1]] = JUDGED[1]
    neutral = count(len(JUDGED))
    numbers: dict[str, int] = {}
    for label in labels:
        name = label.casefold() if label.casefold() in JUDGED else by_order.get(label)
        judged = JUDGED.index(name) if name else None
        numbers[label] = next(neutral) if judged is None or judged in numbers.values() else judged
    return numbers
