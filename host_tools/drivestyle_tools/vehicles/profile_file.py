"""Read a profile from TOML, naming each mistake with its place."""

import re
import tomllib
from functools import cache
from pathlib import Path
from typing import Any

from drivestyle.sensing.frames import MAX_PAYLOAD
from drivestyle.sensing.sampled import MAX_GEAR
from drivestyle.sensing.sources import MAX_SOURCES

from ..errors import UserError
from ..locations import DBC
from ..tables.layout import DATE_ORDERS, DECIMAL_MARKS, TRIP_COLUMNS, Layout
from .harsh_limits import harsh_limits
from .keys import Keys, suggestion
from .profile import Binding, Bus, Profile, Radar
from .quantities import DENSITY_G_PER_ML, METERS, QUANTITIES, RADAR_QUANTITIES, Quantity, quantity_of

MAX_PROFILE_BYTES = 1 << 18
MAX_BUSES = 4
VOLUMETRIC_EFFICIENCY = 0.8  # how well the cylinders fill, in ordinary driving
GEARS = {"car": 10, "heavy": MAX_GEAR, "electric": 2}
PROTOCOLS = ("j1939", "obd2")
TIME_UNITS_S = {"s": 1.0, "ms": 1e-3, "us": 1e-6, "ns": 1e-9, "min": 60.0}
ELECTRIC_ONLY, BURNING_ONLY = ("power", "battery_voltage", "battery_current"), ("fuel", "air_flow", "petrol")

_TOP_KEYS = (
    "base",
    "class",
    "gears",
    "fuel_type",
    "displacement_l",
    "volumetric_efficiency",
    "learn_gears",
    "manual_gearbox",
    "detect",
    "bus",
    "table",
    "signals",
    "radar",
    "harsh",
)
_BUS_KEYS = ("dbc", "channel", "protocol", "bitrate", "data_bitrate", "lengths")
_TABLE_KEYS = ("time", "time_unit", "rate_hz", "decimal", "date_order", "optional", *TRIP_COLUMNS)
_COLUMN_KEYS = ("signal", "unit", "sign", "factor", "not_available", "period_s")
_OWN_KEYS = {"fuel": ["kind", "wraps_at"], "power": ["kind", "wraps_at"], "pedal": ["rest"]}
_CHECKS = "#"  # the key under which a profile's unsettled doubts travel with it
_CHECK = re.compile(r"# *CHECK: *(.+(?:\n#   .+)*)")  # later lines of the comment are indented
_CAN_BE_EMPTY = ("lead_distance", "ahead", "range")


@cache
def built_in_names() -> tuple[str, ...]:
    return tuple(sorted(path.stem for path in DBC.glob("*.toml")))


def load_profile(name: str | Path) -> Profile:
    """`name` is a built-in name or the path of a profile."""
    return profile_from(str(name), _read(str(name), Path(), ()))


def parse_profile(text: str, name: str, folder: Path) -> Profile:
    """A profile from its text. `name` is for messages, and its paths start at `folder`."""
    return profile_from(name, _merged(text, name, folder, ()))


def _read(name: str, folder: Path, readers: tuple[Path, ...]) -> dict[str, Any]:
    """The keys of a profile file. `readers` are the profiles whose base it is."""
    path = DBC / f"{name}.toml" if name in built_in_names() else folder / name
    if not path.is_file():
        raise UserError(
            f"{path} is neither a profile file nor a built-in vehicle. {suggestion(name, built_in_names())}"
        )
    if path.suffix.lower() == ".dbc":
        raise UserError(f"{path} is no profile. `drivestyle inspect LOG --dbc FILE` drafts one from it.")
    if path.resolve() in readers:
        raise UserError(f"{path} is its own base. Remove that key.")
    if path.stat().st_size > MAX_PROFILE_BYTES:
        raise UserError(f"{path} is larger than {MAX_PROFILE_BYTES >> 10} KiB, the limit for a profile.")
    try:
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeError as error:
        raise UserError(f"{path} is not UTF-8 text. Save it as UTF-8.") from error
    return _merged(text, str(path), path.parent, (*readers, path.resolve()))


def _merged(text: str, name: str, folder: Path, readers: tuple[Path, ...]) -> dict[str, Any]:
    """The profile's keys over those of its base, with each DBC's path resolved."""
    try:
        top = Keys(name, "", tomllib.loads(text), _TOP_KEYS)
    except (ValueError, RecursionError) as error:
        raise UserError(f"{name} is not valid TOML: {error}. docs/vehicles.md shows the format.") from error
    top.values[_CHECKS] = [" ".join(check.replace("#", " ").split()) for check in _CHECK.findall(text)]
    buses = top.table("bus", None)
    for bus in (buses.table(bus_name, _BUS_KEYS) for bus_name in buses.values):
        if files := bus.several("dbc", str):
            bus.values["dbc"] = [str(folder / file) for file in files]
    if (base_name := top.get("base", str)) is None:
        return top.values
    base = _read(base_name, folder, readers)
    base.pop("detect", None)
    merged = base | top.values | {_CHECKS: base[_CHECKS] + top.values[_CHECKS]}
    merged["bus"] = base.get("bus", {}) | {
        bus: base.get("bus", {}).get(bus, {}) | keys for bus, keys in buses.values.items()
    }
    for section in ("table", "signals", "harsh"):
        if isinstance(base.get(section), dict):
            merged[section] = base[section] | top.table(section, None).values
    return merged


def profile_from(name: str, values: dict[str, Any]) -> Profile:
    """From the keys of a profile that has no base."""
    top = Keys(name, "", values, (*_TOP_KEYS, _CHECKS))
    listed = top.table("bus", None)
    buses = tuple(_bus(bus, listed.table(bus, _BUS_KEYS)) for bus in listed.values)
    if ("table" in values) == bool(buses) or len(buses) > MAX_BUSES:
        raise UserError(f"{name} needs either one [table] section, or 1 to {MAX_BUSES} [bus.NAME] sections.")
    signals = top.table("signals", QUANTITIES)
    bound = {key: value for key, value in signals.values.items() if value is not False}
    if not bound.get("speed"):
        raise signals.error("speed", "is missing. It is the one signal that every vehicle needs.")
    vehicle_class = top.choice("class", GEARS) or ("electric" if bound.keys() & ELECTRIC_ONLY else "car")
    for key in bound.keys() & (BURNING_ONLY if vehicle_class == "electric" else ELECTRIC_ONLY):
        raise signals.error(key, f'does not go with class = "{vehicle_class}". Remove one of the two.')
    if ("battery_voltage" in bound) != ("battery_current" in bound):
        raise signals.error("battery_voltage", "and battery_current only work together. Bind both.")
    gears = top.whole("gears", 1, MAX_GEAR) or GEARS[vehicle_class]
    fuel_type = top.choice("fuel_type", DENSITY_G_PER_ML)
    learn_gears = top.get("learn_gears", bool)
    sources = {key: _sources(signals, key, buses) for key in QUANTITIES if key in bound}
    pedal = next(iter(sources.get("pedal", [])), None)
    learns_rest = pedal and pedal.values.get("rest") == "learn"
    return Profile(
        name=name,
        vehicle_class=vehicle_class,
        gears=gears,
        fuel_type=fuel_type,
        displacement_l=top.number("displacement_l", 0.05, 10),
        volumetric_efficiency=top.number("volumetric_efficiency", 0.3, 1.2) or VOLUMETRIC_EFFICIENCY,
        manual_gearbox=bool(top.get("manual_gearbox", bool)),
        learn_gears=vehicle_class == "car" if learn_gears is None else learn_gears,
        pedal_rest_pct=None if learns_rest else (pedal and pedal.number("rest", 0, 50)) or 0,
        detect=top.several("detect", str) if "detect" in values else None,
        buses=buses,
        table=None if buses else _table(top.table("table", _TABLE_KEYS)),
        bindings=tuple(
            _binding(key, each, buses, fuel_type, gears) for key in sources for each in sources[key]
        ),
        radar=_radar(top, buses) if values.get("radar", False) is not False else None,
        harsh=harsh_limits(top, vehicle_class),
        checks=top.several(_CHECKS, str),
    )


def _bus(name: str, keys: Keys) -> Bus:
    protocol = keys.choice("protocol", PROTOCOLS)
    files = tuple(map(Path, keys.several("dbc", str)))
    if not files:
        raise keys.error("dbc", "is missing. Name the DBC file of this bus.")
    for file in files:
        if not file.is_file():
            raise keys.error("dbc", f"names {file}, which is no file. Paths start at the profile's folder.")
    channel = keys.values.get("channel")
    lengths = keys.table("lengths", None)
    return Bus(
        name,
        files,
        str(channel) if type(channel) is int else keys.get("channel", str),
        protocol,
        keys.whole("bitrate", 10_000, 1_000_000) or (250_000 if protocol == "j1939" else 500_000),
        keys.whole("data_bitrate", 10_000, 10_000_000),
        {message: lengths.whole(message, 1, MAX_PAYLOAD) or 0 for message in lengths.values},
    )


def _table(keys: Keys) -> Layout:
    rate_hz = keys.number("rate_hz", 0.01, 10_000)
    if rate_hz and "time" in keys.values:
        raise keys.error("rate_hz", "is for tables without a time column. Remove it, or table.time.")
    return Layout(
        columns={},
        optional=frozenset(QUANTITIES.keys() - {"speed"} if keys.get("optional", bool) else ()),
        time=keys.several("time", str) or ("time_s",),
        time_unit_s=TIME_UNITS_S[keys.choice("time_unit", TIME_UNITS_S) or "s"],
        rate_hz=rate_hz,
        trip_columns={
            name: keys.several(name, str) or usual
            for name, usual in TRIP_COLUMNS.items()
            if keys.values.get(name) is not False
        },
        decimal=keys.choice("decimal", DECIMAL_MARKS),
        date_order=keys.choice("date_order", DATE_ORDERS),
    )


def _sources(section: Keys, name: str, buses: tuple[Bus, ...]) -> list[Keys]:
    """The keys of each source that is listed for this quantity, the best first."""
    given = section.values[name]
    sources = given if isinstance(given, list) else [given]
    if len(sources) > MAX_SOURCES:
        raise section.error(name, f"lists more than {MAX_SOURCES} sources. Keep the best.")
    known = [*_COLUMN_KEYS, *_OWN_KEYS.get(name, []), *(["bus", "valid"] if buses else [])]
    known += ["empty"] * (name in _CAN_BE_EMPTY)
    if not (QUANTITIES | RADAR_QUANTITIES)[name].units:
        known = [*(key for key in known if key not in ("unit", "sign", "factor")), "values"]
    spelled_out = [{"signal": each} if isinstance(each, str) else each for each in sources]
    return [Keys(section.file, section.name(name), each, known) for each in spelled_out]


def _binding(name: str, keys: Keys, buses: tuple[Bus, ...], fuel_type: str | None, gears: int) -> Binding:
    signal = keys.get("signal", str)
    if not signal:
        raise keys.error("signal", f"is missing. Name {'a MESSAGE.SIGNAL' if buses else 'a column'}.")
    if (sign := keys.values.get("sign", 1)) not in (1, -1):
        raise keys.error("sign", f"must be 1 or -1, not {sign!r}.")
    meter = keys.choice("kind", METERS) or "rate"
    if meter == "counter" and sign < 0:
        raise keys.error("sign", "cannot be -1 for a counter, which only rises.")
    quantity = quantity_of(name, meter, fuel_type, gears)
    return Binding(
        place=f"{keys.file}: {keys.place}",
        name=name,
        quantity=quantity,
        signal=signal,
        bus=keys.choice("bus", [bus.name for bus in buses]),
        unit=keys.get("unit", str),
        sign=int(sign),
        factor=keys.number("factor", 1e-6, 1e6) or 1,
        valid=keys.get("valid", str),
        not_available=keys.several("not_available", int),
        empty=keys.several("empty", int),
        values=_values(keys.table("values", None), quantity),
        wraps_at=keys.whole("wraps_at", 2, 1 << 32),
        period_s=keys.number("period_s", 0.001, 180),
    )


def _values(keys: Keys, quantity: Quantity) -> dict[str, int | None]:
    """A `values` table, by raw number in decimal or by name in lower case. None is "unknown"."""
    values = {}
    for key, given in keys.values.items():
        word = str(given).casefold()
        if word != "unknown" and (
            word not in quantity.words or (quantity.words[word] or 0) > quantity.highest
        ):
            words = [each for each, value in quantity.words.items() if (value or 0) <= quantity.highest]
            raise keys.error(key, f"cannot be {given!r}. {suggestion(word, ['unknown', *words])}")
        number = re.fullmatch(r"-?\d{1,10}|0[xX][\da-fA-F]{1,8}", key)
        name = str(int(key, 16 if "x" in key.lower() else 10)) if number else key.casefold()
        values[name] = quantity.words.get(word)
    return values


def _radar(top: Keys, buses: tuple[Bus, ...]) -> Radar:
    keys = top.table("radar", [*RADAR_QUANTITIES, "bus", "valid", "slot", "expire_s"])
    pair = [name for name in RADAR_QUANTITIES if name in keys.values]
    if pair not in (["ahead", "left"], ["range", "angle"]) or not buses:
        raise top.error("radar", "needs a bus, and either ahead and left, or range and angle.")
    shared = {key: keys.values[key] for key in ("bus", "valid") if key in keys.values}
    bindings = []
    for name in pair:
        sources = _sources(keys, name, buses)
        if len(sources) != 1:
            raise keys.error(
                name, "takes one signal. Write * for the part of its name that numbers the slots."
            )
        sources[0].values = shared | sources[0].values
        bindings.append(_binding(name, sources[0], buses, None, 0))
    return Radar(bindings[0], bindings[1], keys.get("slot", str), keys.number("expire_s", 0.1, 5) or 0.5)
