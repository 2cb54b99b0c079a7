"""The style half of a model: the mixture's statistics, and the buffers that the core runs them in."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from drivestyle.arithmetic.fixed import ONE
from drivestyle.sensing.sampled import UNKNOWN
from drivestyle.style import layout
from drivestyle.style.forecast import MOST_FUEL

from .style_json import MOST_COUNT, read_fields

Floats = NDArray[np.float64]

STAYING_CHANCE = 0.9  # in a gear that training never saw
UNSEEN_COUNT = 10.0
NO_CAP = 2048.0  # above any cost
LEARNT = ("components", "switches", "shifts", "regressions")


@dataclass(frozen=True)
class Tuning:
    """How the mixture learns on line, by default as in the paper. `drivestyle.style.layout` explains each."""

    count_cap: float = MOST_COUNT
    negligible: float = 0
    least_chance: float = 0
    gear_margin: float = 0
    forecast_rate: float = 0
    covariance_adaptation: float = 1
    hopeless_cost: float = 64
    cost_caps: tuple[float, ...] = (NO_CAP,) * layout.Y_SIZE
    density_powers: tuple[float, ...] = (1,) * layout.Y_SIZE
    mean_adaptations: tuple[float, ...] = (1,) * layout.Y_SIZE


PAPER = Tuning()
# Names rest on speed and acceleration. Fuel and pedal say much the same, and differ most between vehicles.
DEFAULT = Tuning(
    count_cap=4000,
    negligible=1 / 64,
    least_chance=1 / 256,
    gear_margin=0.7,
    forecast_rate=1 / 32,
    covariance_adaptation=0.25,
    hopeless_cost=12,
    cost_caps=(NO_CAP, NO_CAP, 2, 2),
    density_powers=(1, 2, 0.5, 0.5),
    mean_adaptations=(0.25, 0.25, 0.75, 0.75),
)


@dataclass(frozen=True, eq=False)
class StyleModel:
    """Reals are in standard units. Counts are in samples, and come first in their rows."""

    names: tuple[str, ...]
    economies: tuple[int, ...]  # per 10,000; the higher, the less fuel burnt or braked away
    paper: bool
    electric: bool
    scales: tuple[int, ...]  # one standard unit of each value, in the units of a sample
    fuel_bands: tuple[int, ...]  # where the second and the third start
    centres: Floats  # style, signal: the pooled means as trained
    spreads: Floats  # style, pair of signals: the pooled covariances as trained
    components: Floats  # gear slot, style, (count, means, covariances)
    switches: Floats  # fuel band, earlier style, (count, chance of each style)
    shifts: Floats  # earlier gear from reverse up, style, (count, chance of each gear)
    regressions: Floats  # style, forecast change, regressor

    @property
    def economy_ranks(self) -> tuple[int, ...]:
        best_first = np.argsort(np.negative(self.economies), kind="stable")
        return tuple((np.argsort(best_first) + 1).tolist())

    @property
    def gears(self) -> int:
        return len(self.components) - layout.NEUTRAL_SLOT - 1

    def to_json(self) -> dict[str, Any]:
        return {name: np.asarray(value).tolist() for name, value in vars(self).items()}

    @classmethod
    def from_json(cls, fields: Any) -> "StyleModel":
        return cls(**read_fields(fields))

    def for_gears(self, gears: int) -> "StyleModel":
        """A gear that is new to the model starts as all gears pooled."""
        if gears == self.gears:
            return self
        slots = gears + layout.NEUTRAL_SLOT + 1
        kept = min(slots, len(self.components))
        components = np.repeat(self.components[:1], slots, axis=0)
        components[..., layout.KAPPA] = UNSEEN_COUNT
        components[:kept] = self.components[:kept]
        shifts = np.full((slots - 1, len(self.names), slots), UNSEEN_COUNT)
        chances = shifts[..., layout.CHANCES :]
        chances[:] = usual_shifts(gears)[:, None]
        chances[: kept - 1] *= 1 - STAYING_CHANCE
        shifts[: kept - 1, :, :kept] = self.shifts[: kept - 1, :, :kept]
        # Shifts to gears that the vehicle lacks become stays.
        own = np.arange(slots - 1)
        chances[own, :, own] += np.maximum(1 - chances.sum(axis=-1), 0)
        chances /= chances.sum(axis=-1, keepdims=True)
        return replace(self, components=components, shifts=shifts)

    def learnt_size(self, gears: int) -> int:
        """How many numbers at the end of `mixture` change by learning."""
        model = self.for_gears(gears)
        return sum(getattr(model, part).size for part in LEARNT)

    def buffers(self, gears: int, fixed: bool) -> tuple[NDArray[np.int32], NDArray[Any]]:
        """`style` and `mixture`, ready for a first sample, for a vehicle whose top gear is `gears`."""
        model = self.for_gears(gears)
        parts = [_with_counts_times(2.0**-layout.COUNT_BITS, part, getattr(model, part)) for part in LEARNT]
        style = np.zeros(layout.STYLE_SIZE, np.int32)
        style[: layout.STYLE_OUTPUTS] = UNKNOWN
        style[layout.STYLES] = len(self.names)
        style[layout.SLOTS] = len(model.components)
        style[layout.STATIC] = self.paper
        style[layout.LOWEST_FUEL] = -MOST_FUEL if self.electric else 0
        style[[layout.MIDDLE_BAND_FUEL, layout.HIGH_BAND_FUEL]] = self.fuel_bands
        work_area = np.concatenate(self._work_area(), axis=None)
        starts = [layout.COMPONENTS_AT, layout.ALPHA_AT, layout.BETA_AT, layout.REGRESSIONS_AT]
        style[starts] = np.cumsum([part.size for part in (work_area, *parts[:-1])])
        style[layout.SCALES :][: layout.Y_EXTENDED_SIZE] = self.scales
        style[layout.RANKS :][: len(self.names)] = self.economy_ranks
        mixture = np.concatenate([work_area, *parts], axis=None)
        return style, np.rint(mixture * ONE).astype(np.int32) if fixed else mixture

    def _work_area(self) -> tuple[Floats, Floats]:
        tuning = PAPER if self.paper else DEFAULT
        shared = np.zeros(layout.RECORDS)
        shared[layout.COUNT_CAP] = tuning.count_cap / (1 << layout.COUNT_BITS)
        shared[layout.NEGLIGIBLE] = tuning.negligible
        shared[layout.LEAST_CHANCE] = tuning.least_chance
        shared[layout.GEAR_MARGIN] = tuning.gear_margin
        shared[layout.FORECAST_RATE] = tuning.forecast_rate
        shared[layout.COVARIANCE_ADAPTATION] = tuning.covariance_adaptation
        shared[layout.HOPELESS_COST] = tuning.hopeless_cost / (1 << layout.COST_BITS)
        shared[layout.COST_CAPS :][: layout.Y_SIZE] = np.divide(tuning.cost_caps, 1 << layout.COST_BITS)
        shared[layout.DENSITY_POWERS :][: layout.Y_SIZE] = np.divide(
            tuning.density_powers, 1 << layout.COST_BITS
        )
        shared[layout.MEAN_ADAPTATIONS :][: layout.Y_SIZE] = tuning.mean_adaptations
        records = np.zeros((len(self.names), layout.RECORD_LENGTH))
        records[:, layout.ANCHOR_MEAN : layout.ANCHOR_COVARIANCE] = self.centres
        records[:, layout.ANCHOR_COVARIANCE :] = self.spreads
        return shared, records

    def with_learnt(self, mixture: NDArray[Any], gears: int, fixed: bool) -> "StyleModel":
        """This model with what a run has learnt. ValueError if `mixture` cannot have come from one."""
        model = self.for_gears(gears)
        if len(mixture) < (size := self.learnt_size(gears)):
            raise ValueError(f"the learnt styles hold {len(mixture)} numbers, and this model needs {size}")
        rest = np.asarray(mixture[-size:], np.float64) / (ONE if fixed else 1)
        learnt = {}
        for part in LEARNT:
            old = getattr(model, part)
            new, rest = rest[: old.size].reshape(old.shape), rest[old.size :]
            learnt[part] = _with_counts_times(2.0**layout.COUNT_BITS, part, new).tolist()
        return self.from_json(model.to_json() | learnt)


def usual_shifts(gears: int) -> Floats:
    """The chance of each gear after each other, before any evidence: mostly the same, else a near one."""
    order = np.arange(gears + layout.NEUTRAL_SLOT)
    nearness = 0.5 ** np.abs(order[:, None] - order) - np.eye(len(order))
    moves: Floats = nearness / nearness.sum(axis=1, keepdims=True)
    return STAYING_CHANCE * np.eye(len(order)) + (1 - STAYING_CHANCE) * moves


def _with_counts_times(factor: float, part: str, values: Floats) -> Floats:
    values = values.copy()
    if part != "regressions":
        values[..., layout.KAPPA] *= factor
    return values
