"""What commands show in a terminal: progress, and trips in plain words."""

import re
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from rich.cells import cell_len
from rich.console import Console
from rich.progress_bar import ProgressBar
from rich.table import Table

from drivestyle.behaviour.verdicts import FEWEST_TRIP_WORDS
from drivestyle.sensing.layout import TICKS_PER_SECOND

from .wording import CAUSES, clock, counted, date, is_legible, supply_of, whole_percents

EVENTS_SHOWN = 5
BAR_WIDTH = 24
PIPE_WIDTH = 160

Summary = Mapping[str, Any]


def harmless(text: object) -> str:
    """Names come from users' files, and must not steer the terminal."""
    text = str(text)
    return text if text.isprintable() else "".join(each if is_legible(each) else "?" for each in text)


def console() -> Console:
    return Console(
        markup=False, emoji=False, highlight=False, width=None if sys.stdout.isatty() else PIPE_WIDTH
    )


def say(*lines: str) -> None:
    print(*map(harmless, lines), sep="\n")


def print_table(titles: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    table = Table(*titles, box=None, pad_edge=False)
    for column in table.columns:
        column.overflow = "fold"
    for row in rows:
        table.add_row(*map(harmless, row))
    console().print(table)


@contextmanager
def progress_bar(title: str, parts: int) -> Iterator[Callable[[int, float], None]]:
    """Gives a function that takes a part and how much of it is done. Nothing is drawn into a pipe."""
    if not sys.stderr.isatty():
        yield lambda part, done: None
        return
    from rich.progress import Progress

    shares = [0.0] * parts
    with Progress(console=Console(stderr=True), transient=True) as progress:
        task = progress.add_task(title, total=parts)

        def update(part: int, done: float) -> None:
            shares[part] = done
            progress.update(task, completed=sum(shares))

        yield update


def _used(trip: Summary) -> str:
    supply = supply_of(trip)
    if supply.used is None:
        return (
            "unknown"
            if supply.estimated is None
            else f"about {supply.estimated:.2f} {supply.unit} (estimated)"
        )
    average = "" if supply.per_100_km is None else f" ({supply.per_100_km:.1f} {supply.unit}/100 km)"
    return f"{supply.used:.3f} {supply.unit}{average}" + ", estimated" * bool(trip.get("fuel_is_estimate"))


def _avoidable(trip: Summary) -> str:
    if trip.get("avoidable_share") is None:
        return ""
    share = f"{trip['avoidable_share']:.0%}" + " or more" * bool(trip.get("avoidable_is_understated"))
    return share + " (estimated)" * bool(trip["avoidable_is_estimate"])


def _coaching(trip: Summary) -> Iterator[tuple[str, str]]:
    """Titled lines on where the fuel went, and the first piece of advice."""
    shares = trip.get("share_by_cause")
    if not shares or (shares["needed"] == 1 and not trip["distance_km"]):  # parked
        return
    causes = ", ".join(
        f"{CAUSES[cause].lower()} {percent}%" for cause, percent in whole_percents(shares).items() if percent
    )
    causes += " (estimated)" * trip["avoidable_is_estimate"]
    if trip.get("avoidable_is_understated"):
        causes += "; speed came too seldom to show all braking"
    yield "Spent on", causes
    yield "Avoidable", f"{_avoidable(trip)}, beside a good driver on a like trip"
    if trip["advice"]:
        yield "Advice", trip["advice"][0]["text"]


def _scored(trip: Summary) -> str:
    share = trip["scored_share"]
    if share is None:
        unseen = (trip.get("distance_missed_s") or 0) > trip["duration_s"] / 2
        return "speed was unknown" if unseen else "the vehicle did not move"
    need = "" if trip["behaviour"] else f", and a verdict needs {FEWEST_TRIP_WORDS // TICKS_PER_SECOND} s"
    return f"{share:.0%} of the moving time was scored{need}"


def _score(trip: Summary) -> str:
    low, high = trip["behaviour_score_range"]
    doubt = "; uncertain, as the trip is short or slow" + f": {low} to {high}" * (low < high)
    doubt *= trip["behaviour_uncertain"]
    lost = sorted(trip["score_by_cause"].items(), key=lambda pair: -pair[1])
    causes = ", ".join(
        f"{cause.replace('_', ' ').replace('other', 'too little seen')} {points}"
        for cause, points in lost
        if points
    )
    return f"{trip['behaviour_score']} of 100 (100 is calmest){doubt}" + (
        f"\nPoints lost: {causes}" if causes else ""
    )


def _harsh_events(trip: Summary) -> str:
    """Those of the kinds that the vehicle can tell."""
    counts = {kind: count for kind, count in (trip.get("harsh_events") or {}).items() if count is not None}
    parts = []
    for kind, count in counts.items():
        rate = trip["harsh_events_per_100km"][kind]
        parts.append(f"{kind.replace('_', ' ')} {count}" + (f" ({rate:.1f} per 100 km)" if rate else ""))
    return ", ".join(parts)


def _bars(shares: Mapping[str, float]) -> Table:
    grid = Table.grid(padding=(0, 1))
    grid.add_column(min_width=20)
    grid.add_column(justify="right", min_width=4)
    for name, percent in whole_percents(shares).items():
        grid.add_row(
            harmless(name),
            f"{percent}%",
            ProgressBar(1, shares[name], BAR_WIDTH, finished_style="bar.complete"),
        )
    return grid


def _problems(trip: Summary) -> str:
    return ", ".join(counted(trip["problems"]))


def print_trip(trip: Summary) -> None:
    grid = Table.grid(padding=(0, 2))
    grid.add_column(style="bold", no_wrap=True)
    grid.add_column()
    started = f", from {date(trip['started'])}" if trip["started"] else ""
    grid.add_row("Trip", harmless(trip["source"]) + started)
    idling = f", idling for {clock(trip['idle_s'])}" if trip["idle_s"] else ""
    grid.add_row("Distance", f"{trip['distance_km']:.3f} km in {clock(trip['duration_s'])}{idling}")
    grid.add_row(supply_of(trip).name, _used(trip))
    for title, line in _coaching(trip):
        grid.add_row(title, line)
    grid.add_row("Behaviour", f"{harmless(trip['behaviour'] or 'unknown')}; {_scored(trip)}")
    if trip["behaviour_share"]:
        order = (trip.get("behaviour_model") or {}).get("order") or trip["behaviour_share"]
        grid.add_row("", _bars({label: trip["behaviour_share"][label] for label in order}))
    if trip.get("behaviour_score") is not None:
        grid.add_row("Score", _score(trip))
    if harsh := _harsh_events(trip):
        grid.add_row("Harsh events", harsh)
    events = trip["events"]
    lines = [f"{clock(event['time_s']):>7}  {harmless(event['text'])}" for event in events[:EVENTS_SHOWN]]
    if len(events) > EVENTS_SHOWN:
        lines.append(f"and {len(events) - EVENTS_SHOWN} more in the summary and the report")
    if lines:
        grid.add_row("Reasons", "\n".join(lines))
    if trip["behaviour"] and trip.get("behaviour_model"):
        signals = ", ".join(trip["behaviour_signals"]).replace("_", " ")
        signals += " alone" * (signals == "speed")
        grid.add_row("Judged from", f"{signals}, by the behaviour model {trip['behaviour_model']['id']}")
    styles = trip["style_share"] or {}
    by_economy = {name: styles[name] for name in sorted(styles, key=trip["economy_ranks"].get)}
    grid.add_row("Styles", _bars(by_economy) if styles else "unknown")
    if problems := _problems(trip):
        grid.add_row("Problems", problems)
    if trip["notes"]:
        grid.add_row("Notes", "\n".join(map(harmless, trip["notes"])))
    console().print(grid)


def _line_of(trip: Summary) -> list[str]:
    styles, score, scored = trip["style_share"], trip["behaviour_score"], trip["scored_share"]
    cells = [
        trip["source"],
        trip["trip"],
        clock(trip["duration_s"]),
        f"{trip['distance_km']:.1f}",
        _used(trip),
        _avoidable(trip),
    ]
    cells += [trip["behaviour"] or "unknown", "" if score is None else score]
    cells += ["" if scored is None else f"{scored:.0%}", max(styles, key=styles.get) if styles else "unknown"]
    return [*map(harmless, cells), _problems(trip)]


def print_trips(trips: Sequence[Summary]) -> None:
    """One trip in full, or a line for each. Those are padded here: rich takes longer than a replay does."""
    if len(trips) == 1:
        print_trip(trips[0])
        return
    titles = [
        "Log",
        "Trip",
        "Time",
        "km",
        "Used",
        "Avoidable",
        "Behaviour",
        "Score",
        "Scored",
        "Main style",
        "Problems",
    ]
    lines = [titles, *map(_line_of, trips)]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    padded = (zip(line, widths, strict=True) for line in lines)
    print("\n".join("  ".join(c + " " * (w - cell_len(c)) for c, w in line).rstrip() for line in padded))
    print_notes(trips)


def print_notes(trips: Sequence[Summary], most: int | None = None) -> None:
    """Each note once, the commonest first. With `most`, notes that differ only in figures count as one."""
    notes: dict[str, list[tuple[Summary, str]]] = {}
    for trip in trips:
        for note in trip["notes"]:
            notes.setdefault(re.sub(r"\d[\d.,:]*", "", note) if most else note, []).append((trip, note))
    shown = sorted(notes.values(), key=len, reverse=True)[:most]
    for alike in shown:
        trip, note = alike[0]
        place = f"{trip['source']}, trip {trip['trip']}"
        if len(alike) > 1:
            place = f"{len(alike):,} trips" + (f", such as {place}" if most else "")
        print(harmless(f"{place}: {note}"))
    if len(notes) > len(shown):
        print(f"--summary gives {len(notes) - len(shown):,} more kinds of note.")
