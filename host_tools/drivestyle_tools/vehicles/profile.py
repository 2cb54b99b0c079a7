"""A vehicle profile: how our quantities are bound to DBC signals or to a table's columns."""

from dataclasses import dataclass, field
from pathlib import Path

from ..errors import UserError
from ..tables.layout import Layout
from .harsh_limits import HarshLimits
from .quantities import Quantity


@dataclass(frozen=True)
class Binding:
    """One source of one quantity."""

    place: str  # in the profile, for messages
    name: str
    quantity: Quantity
    signal: str  # MESSAGE.SIGNAL, or a column's header
    bus: str | None = None
    unit: str | None = None
    sign: int = 1
    factor: float = 1  # mends a DBC that leaves the scale open
    valid: str | None = None
    not_available: tuple[int, ...] = ()
    empty: tuple[int, ...] = ()
    values: dict[str, int | None] = field(default_factory=dict)
    wraps_at: int | None = None
    period_s: float | None = None

    def error(self, complaint: str) -> UserError:
        return UserError(f"{self.place}: {complaint}")

    def scale(self, stated_unit: str | None) -> float:
        """The factor from the signal's own numbers to the core's unit. `stated_unit` is the file's."""
        unit = self.unit or stated_unit or ""
        factor = self.quantity.factor(unit)
        if factor is None:
            found = f"has the unit {unit!r}, which is not known for {self.name}" if unit else "has no unit"
            remedy = f"Add unit = one of {', '.join(self.quantity.units)}."
            if self.name in ("fuel", "power"):
                remedy += ' An amount needs kind = "amount" or "counter", and a mass needs fuel_type.'
            raise self.error(f"{self.signal} {found}. {remedy}")
        return factor * self.sign * self.factor

    def zero(self, stated_unit: str | None) -> float:
        """What to add after `scale`, for a unit such as °F."""
        return self.quantity.zero(self.unit or stated_unit or "")


@dataclass(frozen=True)
class Bus:
    """A [bus.NAME] section. docs/vehicles.md has the keys."""

    name: str
    dbc: tuple[Path, ...]
    channel: str | None
    protocol: str | None
    bitrate: int
    data_bitrate: int | None
    lengths: dict[str, int]


@dataclass(frozen=True)
class Radar:
    """A [radar] section: the bindings of its objects' two coordinates."""

    distance: Binding
    side: Binding
    slot: str | None
    expire_s: float


@dataclass(frozen=True)
class Profile:
    name: str
    vehicle_class: str
    gears: int
    fuel_type: str | None
    displacement_l: float | None
    volumetric_efficiency: float
    learn_gears: bool
    pedal_rest_pct: float | None  # None: learn it
    detect: tuple[str, ...] | None  # the messages or quantities, beside speed, that mark its logs
    buses: tuple[Bus, ...]
    table: Layout | None  # how time and numbers are written; the columns come from `bindings`
    bindings: tuple[Binding, ...]  # for each quantity, the best source first
    radar: Radar | None
    harsh: HarshLimits
    manual_gearbox: bool = False
    checks: tuple[str, ...] = ()  # the comments that still begin with CHECK:
