"""The findings of `drivestyle inspect`, for a terminal."""

import math

from ..logs.reader import Log
from ..output.terminal import print_table, say
from ..output.wording import clock, counted
from .offers import Column, Input, Offers
from .signals import protocol_of
from .survey import GAP_S, Bus, Survey, is_diagnostic

STANDARDS = {"j1939": "J1939", "obd2": "OBD-II replies"}


def _bus_row(bus: Bus) -> list[str]:
    gaps = f"{bus.gaps:,}, the longest {bus.longest_gap_s:,.1f} s" if bus.gaps else "none"
    traits = ["CAN FD"] * bus.fd + [STANDARDS[name] for name in filter(None, [protocol_of(bus)])]
    traits += [f"{bus.error_frames:,} error frames"] * bool(bus.error_frames)
    counts = [f"{bus.frames:,}", f"{bus.rate_hz:,.0f}", f"{len(bus.counts):,}"]
    return [bus.name, clock(bus.duration_s), *counts, gaps, ", ".join(traits)]


def print_buses(log: Log, survey: Survey, *, has_dbc: bool) -> None:
    """With a DBC file or a profile at hand, a bus of few frames is no sign of a gateway."""
    say(f"{log.path.name}: a CAN log ({log.format}).", *log.notes, "")
    titles = ["Channel", "Time", "Frames", "Frames/s", "Identifiers", f"Gaps over {GAP_S:g} s", "Carries"]
    print_table(titles, map(_bus_row, survey.buses))
    for bus in survey.buses:
        if not bus.counts:
            say(f"{bus.name} has no data frames. Check the bit rate, the wiring and the termination.")
        elif bus.only_diagnostics and (not has_dbc or any(map(is_diagnostic, bus.counts))):
            remedy = (
                "It answers only what is asked: for more signals or faster ones,"
                if protocol_of(bus) == "obd2"
                else "Listening gives nothing here: have the logger poll OBD-II, or"
            )
            say(
                f"{bus.name} looks like a quiet OBD port behind a gateway: it lacks the usual traffic. "
                f"{remedy} connect to a bus behind the gateway."
            )


def _range(column: Column, unit: str) -> str:
    if column.words:
        return ", ".join(sorted(column.words))
    if column.lowest > column.highest:
        return "always clear"
    decimals = 0 if unit in ("", "km/h", "%", "rpm") else 1
    ends = dict.fromkeys(f"{end + 0:z,.{decimals}f}" for end in (column.lowest, column.highest))
    return f"{' to '.join(ends)} {unit}".strip()


def _rate(rate_hz: float | None) -> str:
    if rate_hz is None:
        return ""
    if rate_hz == math.inf:
        return "10 Hz or more"
    return f"every {1 / rate_hz:.1f} s" if rate_hz < 0.9 else f"{rate_hz:.{int(rate_hz < 9.5)}f} Hz"


def _input_row(offers: Offers, wanted: Input) -> list[str]:
    column = offers.columns[wanted.column]
    if not offers.has(wanted.column):
        return [wanted.title, "missing", "", "", f"so: {wanted.without}"]
    signals, rate_hz = offers.origin(wanted)
    known = f"{column.known_s / offers.seconds:.0%}"
    return [wanted.title, _range(column, wanted.unit), _rate(rate_hz), known, signals]


def _abilities(offers: Offers) -> dict[str, str | None]:
    """Each thing that the product can tell, with what this log gave; None where it cannot."""
    trips = offers.trips
    title, key, unit = ("energy", "energy_kwh", "kWh") if offers.vehicle.electric else ("fuel", "fuel_l", "L")
    used = [trip[key] for trip in trips if trip[key] is not None]
    verdicts = sorted({trip["behaviour"] for trip in trips} - {None})
    return {
        "distance": f" ({sum(trip['distance_km'] for trip in trips):,.3f} km)",
        title: f" ({sum(used):,.3f} {unit})" if used else None,
        "style": "" if offers.has("style") else None,
        "the forecast": "" if offers.has("next_speed_kph") else None,
        "behaviour": "" if verdicts or any(trip["scored_share"] for trip in trips) else None,
        "following distance": "" if offers.has("lead_distance_m") else None,
        "traffic in the next lanes": "" if offers.radar_ticks else None,
    }


def print_offers(offers: Offers) -> None:
    say("", f"Read as {offers.vehicle.name}. Ranges are of one value a second.", "")
    rows = [_input_row(offers, each) for each in offers.inputs]
    for other, known_s in offers.others():
        signals, rate_hz = offers.origin(other)
        rows.append([other.title, "", _rate(rate_hz), f"{min(known_s / offers.seconds, 1):.0%}", signals])
    print_table(["Input", "Range", "Rate", "Known", "From"], rows)
    abilities = _abilities(offers)
    say("", "Can tell: " + ", ".join(name + got for name, got in abilities.items() if got is not None) + ".")
    if lacking := [name for name, got in abilities.items() if got is None]:
        say(f"Cannot tell from this log: {', '.join(lacking)}.")
    problems: dict[str, int] = {}
    for trip in offers.trips:
        for name, count in trip["problems"].items():
            problems[name] = problems.get(name, 0) + count
    if listed := counted(problems):
        say(f"Problems: {', '.join(listed)}.")
    for paragraph in offers.disagreements:
        say(paragraph)
    if len(offers.trips) > 1:
        say(f"Pauses divide it into {len(offers.trips)} trips. These notes are on the longest.")
    for note in max(offers.trips, key=lambda trip: trip["duration_s"])["notes"]:
        say(note)
