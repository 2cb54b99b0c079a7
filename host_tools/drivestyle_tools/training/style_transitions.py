"""The first counts of switches between styles and of shifts between gears."""

import numpy as np
from numpy.random import Generator

from drivestyle.style import layout

from ..model.style import Floats, usual_shifts
from ..model.style_json import MOST_COUNT
from .style_components import FIRST_COUNT, GUESS_COUNT
from .style_samples import Members, Prior

PAPER_RANDOM_COUNTS = (0.1, 1)


def _tally(shape: tuple[int, ...], *indices: Members) -> Floats:
    flat = np.bincount(np.ravel_multi_index(indices, shape), minlength=np.prod(shape))
    return flat.reshape(shape).astype(np.float64)


def _rows(counts: Floats, most_count: float) -> Floats:
    totals = counts.sum(axis=-1, keepdims=True)
    return np.concatenate([np.minimum(totals, most_count), counts / totals], axis=-1)


def first_transitions(
    prior: Prior, fuel_bands: tuple[int, ...], paper: bool, random: Generator
) -> tuple[Floats, Floats]:
    members, slots, styles = prior.members, prior.seen.slots, prior.styles
    now = np.flatnonzero(prior.seen.follows & (members >= 0) & (np.roll(members, 1) >= 0))
    fuel = prior.seen.values[now - 1, layout.Y_FUEL]
    band = np.where(np.isnan(fuel), layout.UNKNOWN_BAND, np.digitize(fuel, fuel_bands))
    switches = _tally((layout.BANDS, styles, styles), band, members[now - 1], members[now])
    switches[layout.UNKNOWN_BAND] = switches.sum(axis=0)

    now = now[(slots[now] != layout.POOLED_SLOT) & (slots[now - 1] != layout.POOLED_SLOT)]
    usual = usual_shifts(prior.seen.gears)[:, None]
    earlier, later = slots[now - 1] - layout.REVERSE_SLOT, slots[now] - layout.REVERSE_SLOT
    shifts = _tally((len(usual), styles, len(usual)), earlier, members[now], later)

    if paper:
        switches += random.uniform(*PAPER_RANDOM_COUNTS, switches.shape)
        shifts += random.uniform(*PAPER_RANDOM_COUNTS, shifts.shape)
    else:
        any_band = switches[layout.UNKNOWN_BAND] + 1 / styles + styles * np.eye(styles)
        switches += GUESS_COUNT * any_band / any_band.sum(axis=1, keepdims=True)
        shifts += GUESS_COUNT * usual
    most_count = MOST_COUNT if paper else FIRST_COUNT
    return _rows(switches, most_count), _rows(shifts, most_count)
