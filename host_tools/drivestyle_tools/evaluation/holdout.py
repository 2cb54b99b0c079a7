"""Which trips are tested together, so that no method is tested on a driver it has learnt from."""

from collections.abc import Sequence
from dataclasses import dataclass
from random import Random


@dataclass(frozen=True)
class Groups:
    kind: str  # "drivers" or "trips"
    members: list[int]  # the group of each trip

    @property
    def count(self) -> int:
        return len(set(self.members))


def _numbered(keys: Sequence[object]) -> list[int]:
    numbers = {key: number for number, key in enumerate(dict.fromkeys(keys))}
    return [numbers[key] for key in keys]


def group_trips(sources: Sequence[str], drivers: Sequence[str | None]) -> Groups:
    """By driver where every trip names one and there are several. The trips of one log never part."""
    if all(drivers) and len(set(drivers)) > 1:
        return Groups("drivers", _numbered(drivers))
    return Groups("trips", _numbered(sources))


def deal(groups: Groups, labels: Sequence[Sequence[str]], folds: int, seed: int) -> list[int]:
    """The fold of each trip. Groups with like labels are dealt in turn, so each fold gets some of each."""
    hands: dict[int, set[str]] = {}
    for group, own in zip(groups.members, labels, strict=True):
        hands.setdefault(group, set()).update(own)
    order = sorted(Random(seed).sample(list(hands), len(hands)), key=lambda group: sorted(hands[group]))
    fold_of = {group: turn % folds for turn, group in enumerate(order)}
    return [fold_of[group] for group in groups.members]
