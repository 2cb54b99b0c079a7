"""Initialise the style mixture from prior samples."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.random import Generator

from drivestyle.arithmetic.floating import LIMIT
from drivestyle.sensing import sampled
from drivestyle.style import layout

from ..errors import UserError
from ..model.style import StyleModel
from ..model.style_json import FEWEST_STYLES
from ..model.style_run import Samples, run_style
from .style_components import first_components
from .style_names import Centre, economies, name_styles
from .style_regressions import fit_regressions
from .style_samples import (
    CHANGES,
    SIGNAL_NAMES,
    Observations,
    Prior,
    field,
    observe,
    offered_signals,
    standard_units,
    stretch_walking,
)
from .style_transitions import first_transitions

FEWEST_SAMPLES = 200
PAPER_STYLES = 7
PAPER_BANDS = (1800, 2880)  # 500 and 800 µl/s
# For k-means. Fuel and pedal say much the same, and their scale differs most between vehicles.
EMPHASIS = (0.8, 2, 0.4, 0.4)
STANDING_SPEED = 300  # 3 km/h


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
        active = np.concatenate(run_style(model, trips, gears=model.gears))[:, layout.STYLE]
        model = replace(model, regressions=fit_regressions(prior.values, active, model.centres))
    return StyleModel.from_json(model.to_json()), notes


def _scales(seen: Observations, lacking: list[int], like: StyleModel | None) -> list[int]:
    scales = standard_units(seen.values)
    if like:
        for value in (*lacking, *(CHANGES[signal] for signal in lacking if signal in CHANGES)):
            scales[value] = like.scales[value]
    return scales


def _cluster_samples(
    seen: Observations, paper: bool, styles: int | None, like: StyleModel | None, random: Generator
) -> tuple[Prior, list[str]]:
    from .style_clusters import find_styles, suggest_styles

    signals, complete = offered_signals(seen.values, FEWEST_SAMPLES // 2)
    lacking = [signal for signal in range(layout.Y_SIZE) if signal not in signals]
    scales = _scales(seen, lacking, like)
    values = np.clip((seen.values if paper else stretch_walking(seen.values)) / scales, -LIMIT, LIMIT)
    complete &= (np.abs(values[:, signals]) < LIMIT).all(axis=1)  # a glitch would widen its style for good
    if paper:
        points = values[complete][:, [signal for signal in signals if signal != layout.Y_ACCELERATION]]
    else:
        points = (values[complete, : layout.Y_SIZE] * EMPHASIS)[:, signals]
    suggested = suggest_styles(points, random)
    styles = styles or suggested
    standing = (seen.values[complete, layout.Y_SPEED] < STANDING_SPEED) & (not paper)
    found = find_styles(points, standing, styles, random)
    if found.max() + 1 < styles:
        raise UserError(
            f"The logs vary too little to tell {styles} styles apart."
            " Give logs of mixed driving, or ask for fewer styles."
        )
    slowest_first = np.argsort(np.bincount(found, points[:, layout.Y_SPEED]) / np.bincount(found))
    members = np.full(len(values), -1)
    members[complete] = np.argsort(slowest_first)[found]
    remedy = "the bundled model stands in for it" if like else "it tells no styles apart"
    notes = [f"The logs offer too little of the {SIGNAL_NAMES[signal]}, so {remedy}." for signal in lacking]
    notes.append(f"The samples separate best into {suggested} styles. The model has {styles}.")
    return Prior(seen, scales, values, signals, members), notes


def _fuel_bands(prior: Prior, paper: bool, electric: bool, like: StyleModel | None) -> tuple[int, ...]:
    if paper and not electric:
        return PAPER_BANDS
    if layout.Y_FUEL not in prior.signals:
        return like.fuel_bands if like else PAPER_BANDS
    return tuple(map(round, np.nanquantile(prior.seen.values[:, layout.Y_FUEL], [1 / 3, 2 / 3])))


def _first_model(
    prior: Prior, paper: bool, electric: bool, like: StyleModel | None, random: Generator
) -> StyleModel:
    components = first_components(prior, paper, like)
    centres = components[layout.POOLED_SLOT, :, layout.MEAN : layout.COVARIANCE]
    # A calm log must not make a gentle acceleration sound hard.
    usual = max(prior.scales[layout.Y_ACCELERATION], like.scales[layout.Y_ACCELERATION] if like else 0)
    described = [
        Centre(centre[layout.Y_SPEED] / 100, centre[layout.Y_ACCELERATION] / usual, centre[layout.Y_FUEL])
        for centre in centres * prior.scales[: layout.Y_SIZE]
    ]
    fuel_bands = _fuel_bands(prior, paper, electric, like)
    switches, shifts = first_transitions(prior, fuel_bands, paper, random)
    return StyleModel(
        names=name_styles(described),
        economies=economies(described),
        paper=paper,
        electric=electric,
        scales=tuple(prior.scales),
        fuel_bands=fuel_bands,
        centres=centres,
        spreads=components[layout.POOLED_SLOT, :, layout.COVARIANCE :],
        components=components,
        switches=switches,
        shifts=shifts,
        regressions=np.zeros((prior.styles, layout.REGRESSION_ROWS, layout.REGRESSORS)),
    )
