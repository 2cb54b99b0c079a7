"""Initialise the style mixture from prior samples."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator

from drivestyle import sampled
from drivestyle import style_layout as layout
from drivestyle.floating import LEAST_VARIANCE, LIMIT

from ..errors import UserError
from ..model.style import Floats, StyleModel, usual_shifts
from ..model.style_json import FEWEST_STYLES, MOST_COUNT
from ..model.style_run import Samples, run_style
from . import style_statistics as statistics
from .style_names import Centre, economies, name_styles
from .style_samples import (
    CHANGES,
    SIGNAL_NAMES,
    Members,
    Observations,
    field,
    observe,
    offered_signals,
    standard_units,
)

FEWEST_SAMPLES = 200
PAPER_STYLES = 7
PAPER_BANDS = (1800, 2880)  # 500 and 800 µl/s
PAPER_PRIOR_COUNT = 0.1
FIRST_COUNT = 300  # the most samples that training counts for, so that a vehicle soon outweighs it
POOLED_SHARE = 0.5  # of each gear's component: gears differ between vehicles, and many have little data
PRIOR_COUNT = 10
LEASH = (0.5, 0.25, 1.0, 1.0)  # in the style's standard deviations; names rest on the first two signals
OTHER_VEHICLE_VARIANCE = 0.25  # added to a borrowed signal's


@dataclass(frozen=True)
class _Prior:
    """The samples, with their known styles."""

    seen: Observations
    scales: list[int]
    values: Floats  # in standard units
    signals: list[int]  # those that the logs offer
    members: Members  # -1 for a second that lacks one of them

    @property
    def styles(self) -> int:
        return int(self.members.max()) + 1


def train_style(
    samples: Sequence[Samples],
    *,
    paper: bool = False,
    styles: int | None = PAPER_STYLES,
    seed: int = 0,
    electric: bool = False,
    like: StyleModel | None = None,
) -> tuple[StyleModel, list[str]]:
    """The model, and notes for the user. `styles=None` takes the suggested number.

    `like` supplies the signals that the samples lack.
    """
    if styles is not None and not FEWEST_STYLES <= styles <= layout.MAX_STYLES:
        raise UserError(f"{styles} styles are asked for. Choose {FEWEST_STYLES} to {layout.MAX_STYLES}.")
    trips = [trip for trip in samples if len(trip)]
    seconds = sum(np.count_nonzero(field(trip, sampled.SAMPLE_SPEED) != sampled.UNKNOWN) for trip in trips)
    if seconds < FEWEST_SAMPLES:
        raise UserError(
            f"The logs hold {seconds} s with a known speed, and the styles need {FEWEST_SAMPLES} s."
            " Give more or longer logs."
        )
    random = np.random.default_rng(seed)
    prior, notes = _cluster_samples(observe(trips), paper, styles, like, random)
    model = _first_model(prior, paper, electric, like, random)
    if not paper:
        model = replace(model, regressions=_regressions(model, trips, prior))
    return StyleModel.from_json(model.to_json()), notes


def _cluster_samples(
    seen: Observations, paper: bool, styles: int | None, like: StyleModel | None, random: Generator
) -> tuple[_Prior, list[str]]:
    from .style_clusters import cluster, suggest_styles

    signals, complete = offered_signals(seen.values, FEWEST_SAMPLES // 2)
    scales = standard_units(seen.values)
    notes = []
    for signal in sorted(set(range(layout.SIGNALS)) - set(signals)):
        source = "the bundled model supplies it" if like else "all styles take it to be the same"
        notes.append(f"The logs offer too little of the {SIGNAL_NAMES[signal]} signal, so {source}.")
        for value in {signal, CHANGES.get(signal, signal)} if like else ():
            scales[value] = like.scales[value]
    values = np.clip(seen.values / scales, -LIMIT, LIMIT)
    points = values[complete][:, [s for s in signals if not (paper and s == layout.ACCELERATION)]]
    suggested = suggest_styles(points, random)
    found = cluster(points, styles or suggested, random)
    if found.max() + 1 < (styles or suggested):
        raise UserError(
            f"The logs vary too little to tell {styles or suggested} styles apart."
            " Give logs of mixed driving, or ask for fewer styles."
        )
    notes.append(f"The samples separate best into {suggested} styles; the model has {found.max() + 1}.")
    by_speed = np.argsort(np.bincount(found, points[:, layout.SPEED]) / np.bincount(found))
    members = np.full(len(values), -1)
    members[complete] = np.argsort(by_speed)[found]
    return _Prior(seen, scales, values, signals, members), notes


def _components(prior: _Prior, style: int, paper: bool, like: StyleModel | None) -> Floats:
    """One style's component in each gear slot."""
    own = prior.members == style
    points, slots = prior.values[own][:, prior.signals], prior.seen.slots[own]
    mean, covariance = np.zeros(layout.SIGNALS), np.eye(layout.SIGNALS)
    if like and len(prior.signals) < layout.SIGNALS:
        to_its_units = np.divide(prior.scales, like.scales)[prior.signals]
        mean, variances = statistics.borrow(like, prior.signals, points.mean(axis=0) * to_its_units)
        covariance = np.diag(variances + OTHER_VEHICLE_VARIANCE)
    pooled = statistics.moments(points)
    components = []
    for slot in range(layout.NEUTRAL_SLOT + prior.seen.gears + 1):
        sums = pooled if slot == layout.POOLED_SLOT else statistics.moments(points[slots == slot])
        if paper:
            sums = sums + PAPER_PRIOR_COUNT * np.eye(len(sums))
            count = min(sums[0, 0], MOST_COUNT)
        else:
            count = min(sums[0, 0] + PRIOR_COUNT, FIRST_COUNT)
            sums = (1 - POOLED_SHARE) * sums + (POOLED_SHARE * sums[0, 0] + PRIOR_COUNT) * pooled / len(
                points
            )
        mean[prior.signals], covariance[np.ix_(prior.signals, prior.signals)] = statistics.normal_of(sums)
        components.append(statistics.component_of(count, mean, covariance))
    return np.array(components)


def _fuel_bands(prior: _Prior, paper: bool, electric: bool, like: StyleModel | None) -> tuple[int, ...]:
    if paper and not electric:
        return PAPER_BANDS
    if layout.FUEL not in prior.signals:
        return like.fuel_bands if like else PAPER_BANDS
    return tuple(map(round, np.nanquantile(prior.seen.values[:, layout.FUEL], [1 / 3, 2 / 3])))


def _transitions(
    prior: _Prior, bands: tuple[int, ...], paper: bool, random: Generator
) -> tuple[Floats, Floats]:
    members, slots, styles = prior.members, prior.seen.slots, prior.styles
    now = np.flatnonzero(prior.seen.follows & (members >= 0) & (np.roll(members, 1) >= 0))
    fuel = prior.seen.values[now - 1, layout.FUEL]
    band = np.where(np.isnan(fuel), layout.UNKNOWN_BAND, np.digitize(fuel, bands))
    switches = statistics.tally((layout.BANDS, styles, styles), band, members[now - 1], members[now])
    switches[layout.UNKNOWN_BAND] = switches.sum(axis=0)
    now = now[(slots[now] != layout.POOLED_SLOT) & (slots[now - 1] != layout.POOLED_SLOT)]
    usual = usual_shifts(prior.seen.gears)[:, None]
    earlier, later = slots[now - 1] - layout.REVERSE_SLOT, slots[now] - layout.REVERSE_SLOT
    shifts = statistics.tally((len(usual), styles, len(usual)), earlier, members[now], later)
    if paper:
        switches += random.uniform(0.1, 1, switches.shape)
        shifts += random.uniform(0.1, 1, shifts.shape)
    else:
        overall = switches[layout.UNKNOWN_BAND] + 1 / styles + styles * np.eye(styles)
        switches += PRIOR_COUNT * overall / overall.sum(axis=1, keepdims=True)
        shifts += PRIOR_COUNT * usual
    most_count = MOST_COUNT if paper else FIRST_COUNT
    return statistics.transition_rows(switches, most_count), statistics.transition_rows(shifts, most_count)


def _first_model(
    prior: _Prior, paper: bool, electric: bool, like: StyleModel | None, random: Generator
) -> StyleModel:
    components = np.stack([_components(prior, style, paper, like) for style in range(prior.styles)], axis=1)
    means = components[..., layout.MEAN : layout.COVARIANCE]
    centres = means[layout.POOLED_SLOT]
    variances = [statistics.covariance_of(pooled).diagonal() for pooled in components[layout.POOLED_SLOT]]
    leashes = np.maximum(
        LEASH * np.sqrt(np.maximum(variances, LEAST_VARIANCE)), np.abs(means - centres).max(axis=0)
    )
    described = [
        Centre(
            mean[layout.SPEED] * prior.scales[layout.SPEED] / 100,
            mean[layout.ACCELERATION],
            mean[layout.FUEL],
        )
        for mean in centres
    ]
    bands = _fuel_bands(prior, paper, electric, like)
    switches, shifts = _transitions(prior, bands, paper, random)
    return StyleModel(
        names=name_styles(described, electric),
        economies=economies(described),
        paper=paper,
        electric=electric,
        scales=tuple(prior.scales),
        fuel_bands=bands,
        centres=centres,
        leashes=np.full_like(centres, 2 * LIMIT) if paper else leashes,
        components=components,
        switches=switches,
        shifts=shifts,
        regressions=np.zeros((layout.SIGNAL_SETS, prior.styles, layout.ROWS, layout.REGRESSORS)),
    )


def _regressions(model: StyleModel, trips: list[Samples], prior: _Prior) -> Floats:
    """One set for each choice of fuel and pedal, on the styles that the estimator finds with just those."""
    sets = []
    for signal_set in range(layout.SIGNAL_SETS):
        values, reduced = prior.values.copy(), [trip.copy() for trip in trips]
        follows = prior.seen.follows.copy()
        for signal, offset in ((layout.FUEL, sampled.SAMPLE_FUEL), (layout.PEDAL, sampled.SAMPLE_PEDAL)):
            if not (signal_set << layout.FUEL >> signal) & 1:
                values[:, [signal, CHANGES[signal]]] = np.nan
                for trip in reduced:
                    field(trip, offset)[:] = sampled.UNKNOWN
            elif signal in prior.signals:
                follows[1:] &= np.isfinite(values[:-1, signal])
        styles = np.concatenate(run_style(model, reduced, gears=model.gears))[:, layout.STYLE]
        sets.append(statistics.fit_regressions(values, styles, follows, model.centres))
    return np.array(sets)
