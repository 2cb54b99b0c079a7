"""Open a history, add trips to it, merge others into it, and remove a driver."""

import json
import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from ..errors import UserError
from ..output.wording import count_of, tidy_name
from . import schema
from .identity import LIVE, OPENING_ROWS, Identity

Row = dict[str, Any]
LOCK_WAIT_S = 60.0
NAMES = ("vehicle_id", "driver", "started")  # a later copy of a trip that lacks one does not erase it


def _agrees(column: str) -> str:
    return f"({column} = :{column} OR {column} IS NULL OR :{column} IS NULL)"


_IS_LIVE = f"LIKE '{LIVE}%'"
_SAME_DRIVING = (
    "fingerprint = :fingerprint",
    f"opening = :opening AND {_agrees('driver')}",
    # A log that has grown since it was too short to have a whole opening.
    f"started = :started AND source = :source AND trip = :trip AND {_agrees('driver')} "
    f"AND min(duration_s, :duration_s) < {OPENING_ROWS} AND duration_s != :duration_s",
    # A live trip that key-off has cut short, and its recording.
    f"started = :started AND vehicle_id IS :vehicle_id AND (opening {_IS_LIVE}) != (:opening {_IS_LIVE})",
)
_RENAMED = ":renews AND fingerprint = :fingerprint AND (started = :started OR opening = :opening)"
# A day alone agrees with any time of that day.
FIND = f"""
    SELECT id, duration_s, {", ".join(NAMES)} FROM trips
    WHERE ({" OR ".join(_SAME_DRIVING)}) AND ({_agrees("vehicle_id")} OR {_RENAMED})
        AND ({_agrees("started")} OR started = substr(:started, 1, 10) OR substr(started, 1, 10) = :started)
    ORDER BY started IS :started DESC, vehicle_id IS :vehicle_id DESC LIMIT 1
"""
STORE = (
    f"INSERT OR REPLACE INTO trips (id, {', '.join(schema.COLUMNS)}) "
    f"VALUES (:id, {', '.join(f':{name}' for name in schema.COLUMNS)})"
)


class Added(NamedTuple):
    new: int
    known: int
    renamed: int = 0  # of the known ones

    def sentence(self, path: Path) -> str:
        known = (
            f"; {self.known:,} more {'was' if self.known == 1 else 'were'} there already"
            if self.known
            else ""
        )
        renamed = f" {count_of(self.renamed, 'trip')} got another driver or vehicle." if self.renamed else ""
        return f"Added {count_of(self.new, 'trip')} to {path}{known}.{renamed}"


@contextmanager
def opened(path: Path, *, creates: bool = False) -> Iterator[sqlite3.Connection]:
    """Changes need `changing`. SQLite's errors leave the block as messages."""
    if not creates and not path.is_file():
        raise UserError(
            f"{path}: there is no such file. `drivestyle replay LOG --history FILE` makes a history."
        )
    try:
        with closing(sqlite3.connect(path.absolute(), LOCK_WAIT_S, isolation_level=None)) as history:
            history.execute("PRAGMA synchronous = EXTRA")  # a commit survives a power cut straight after it
            history.execute("PRAGMA secure_delete = ON")
            if creates:
                with changing(history):
                    if _is_empty(history):
                        for statement in schema.STATEMENTS:
                            history.execute(statement)
            _check_version(history, path)
            yield history
    except sqlite3.DatabaseError as error:
        if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_NOTADB:
            raise _no_history(path) from error
        raise UserError(f"{path} cannot be used: {error}. It is as it was before.") from error


@contextmanager
def changing(history: sqlite3.Connection) -> Iterator[None]:
    """All of the block's changes are kept, or none."""
    history.execute("BEGIN IMMEDIATE")
    with history:
        yield


def _is_empty(history: sqlite3.Connection) -> bool:
    return not history.execute("SELECT 1 FROM sqlite_master").fetchone()


def _no_history(path: Path) -> UserError:
    return UserError(f"{path} is not a history. `drivestyle replay LOG --history FILE` makes one.")


def _check_version(history: sqlite3.Connection, path: Path) -> None:
    if history.execute("PRAGMA application_id").fetchone()[0] != int.from_bytes(schema.APPLICATION_ID):
        raise _no_history(path)
    if (version := history.execute("PRAGMA user_version").fetchone()[0]) > schema.VERSION:
        raise UserError(
            f"{path} has history format {version}, and this drivestyle reads up to {schema.VERSION}. "
            "Upgrade it."
        )


def check_history(path: Path) -> None:
    """Refuse, before any work, an existing file that trips could not be added to."""
    if path.exists():
        with opened(path, creates=True):
            pass


def add_trips(
    path: Path, trips: Iterable[tuple[Mapping[str, Any], Identity]], *, keeps_drivers: bool = False
) -> Added:
    """Each trip is a summary and its identity. A known trip takes the new figures, unless they cover less.

    It takes the new names too, but with `keeps_drivers` not in place of the driver that it has.
    """
    models: dict[str, tuple[str, str, str]] = {}

    def rows() -> Iterator[Row]:
        for summary, identity in trips:
            row = _row(summary) | identity._asdict()
            if row["model"] and row["model"] not in models:
                scale = json.dumps(summary["behaviour_evidence"]["scale"])
                models[row["model"]] = row["model"], summary["behaviour_model"]["trained_on"], scale
            yield row

    with opened(path, creates=True) as history, changing(history):
        added = _store(history, rows(), renews=True, keeps_drivers=keeps_drivers)
        _store_models(history, models.values())
    return added


def merge(history: sqlite3.Connection, other: Path) -> Added:
    """Call within `changing`. Of a trip that both have, `history` keeps its copy unless that is shorter."""
    with opened(other) as source:
        rows = source.execute(f"SELECT {', '.join(schema.COLUMNS)} FROM trips ORDER BY id")
        added = _store(history, (dict(zip(schema.COLUMNS, row, strict=True)) for row in rows), renews=False)
        _store_models(history, source.execute("SELECT id, trained_on, scale FROM models"))
    return added


def remove_driver(path: Path, name: str) -> int:
    """Removes the trips that `fleet` lists under this name, and leaves no trace of them in the file."""
    with opened(path) as history:
        with changing(history):
            removed = history.execute(f"DELETE FROM trips WHERE {schema.DRIVER} = ?", [name]).rowcount
        if removed:
            history.execute("VACUUM")
    return removed


def driver_names(path: Path) -> list[str]:
    with opened(path) as history:
        return [name for (name,) in history.execute(f"SELECT DISTINCT {schema.DRIVER} FROM trips")]


def _store(
    history: sqlite3.Connection, rows: Iterable[Row], *, renews: bool, keeps_drivers: bool = False
) -> Added:
    new = known = renamed = 0
    for row in rows:
        found = history.execute(FIND, row | {"renews": renews}).fetchone()
        if not found:
            history.execute(STORE, row | {"id": None})
            new += 1
            continue
        known += 1
        number, duration_s, *names = found
        ours, theirs = dict(zip(NAMES, names, strict=True)), {name: row[name] for name in NAMES}
        first, second = (theirs, ours) if renews else (ours, theirs)
        update = {name: first[name] or second[name] for name in NAMES} | {"id": number}
        if keeps_drivers and ours["driver"]:
            update["driver"] = ours["driver"]
        renamed += any(ours[name] not in (None, update[name]) for name in ("driver", "vehicle_id"))
        gained_s = row["duration_s"] - duration_s
        if gained_s > 0 or (renews and gained_s > -1):
            history.execute(STORE, row | update)
        else:
            history.execute(
                f"UPDATE trips SET {', '.join(f'{n} = :{n}' for n in NAMES)} WHERE id = :id", update
            )
    return Added(new, known, renamed)


def _store_models(history: sqlite3.Connection, models: Iterable[tuple[str, str, str]]) -> None:
    history.executemany("INSERT OR IGNORE INTO models VALUES (?, ?, ?)", models)


def _row(summary: Mapping[str, Any]) -> Row:
    """What the summary does not have stays unknown, as in a trip that an earlier release kept."""
    row: Row = dict.fromkeys(schema.COLUMNS) | {name: summary.get(name) for name in schema.SUMMARY_COLUMNS}
    for name in ("source", "vehicle", "vehicle_id", "driver"):
        row[name] = tidy_name(row[name] or "") or None
    if (evidence := summary.get("behaviour_evidence")) and evidence["words"]:
        row |= {name: evidence[name] for name in ("model", "words", "blind_words")}
        row["evidence"] = sum(evidence["by_cause"].values())
    for prefix, parts, values in (
        ("lost_to", schema.SCORE_CAUSES, summary.get("score_by_cause")),
        ("harsh", schema.HARSH_KINDS, summary.get("harsh_events")),
        ("avoidable", schema.FUEL_CAUSES, summary.get("avoidable_by_cause")),
    ):
        row |= {f"{prefix}_{part}": values.get(part) for part in parts} if values else {}
    if events := summary.get("events"):
        row["reason"], row["reason_time_s"] = events[0]["text"], events[0]["time_s"]
    return row
