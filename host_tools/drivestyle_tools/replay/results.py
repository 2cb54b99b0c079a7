"""Replay logs into the rows file, the summary and the report."""

import json
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from ..errors import UserError
from ..output.files import replacing
from ..output.terminal import progress_bar
from .jobs import Replayed, Settings, for_each, replay_file
from .row_files import format_for
from .rows import Rows
from .session import Summary

MOST_TRIPS_INDENTED = 100


class Outputs(NamedTuple):
    rows: Path | None = None
    summary: Path | None = None
    report: Path | None = None


class RowParts:
    """Gathers each log's rows in a file of its own, since logs are replayed in any order."""

    def __init__(self, out: Path, folder: Path) -> None:
        self.format = format_for(out)
        self._out, self._folder = out, folder
        self._columns: dict[int, tuple[str, ...]] = {}

    def add(self, index: int, columns: tuple[str, ...], body: bytes) -> None:
        self._columns[index] = columns
        try:
            with (self._folder / str(index)).open("ab") as part:
                part.write(body)
        except OSError as error:
            raise OSError(
                error.errno,
                f"{self._out} was not written: {error.strerror} in {self._folder.parent}, where its rows "
                "are gathered. Make room there, or set TMPDIR. Any earlier file is intact.",
            ) from error

    def join(self, logs: Sequence[Path], good: Sequence[int]) -> dict[int, UserError]:
        """Write the rows of the logs with these indices. Gives those that do not fit beside the first."""
        columns = self._columns[good[0]]
        fitting = {index: self._folder / str(index) for index in good if self._columns[index] == columns}
        with replacing(self._out) as stream:
            self.format.write(stream, columns, fitting.values())
        return {
            index: UserError(
                f"{logs[index]} has other columns than {logs[good[0]]}, as only one of them is "
                f"electric. Replay it into another file than {self._out}."
            )
            for index in good
            if index not in fitting
        }


def replay_to_files(
    logs: Sequence[Path], settings: Settings, outputs: Outputs, scheduler: str | None = None
) -> tuple[list[Replayed], list[UserError]]:
    """The logs that could be read, and why the others could not. If none could, nothing is written."""
    name_counts = Counter(log.name for log in logs)
    names = [log.name if name_counts[log.name] == 1 else str(log) for log in logs]
    with TemporaryDirectory(prefix="drivestyle-") as folder:
        parts = RowParts(outputs.rows, Path(folder)) if outputs.rows else None
        with progress_bar("Replaying", len(logs)) as progress:
            if scheduler:
                results = _replay_on_cluster(scheduler, logs, names, settings, parts, progress)
            else:
                results = _replay_here(logs, names, settings, parts, progress)
        good = [index for index, result in enumerate(results) if isinstance(result, Replayed)]
        if parts and good:
            for index, error in parts.join(logs, good).items():
                results[index] = error
    replayed = [result for result in results if isinstance(result, Replayed)]
    errors = [result for result in results if isinstance(result, UserError)]
    trips = [trip for each in replayed for trip in each.trips]
    if outputs.summary and trips:
        with replacing(outputs.summary) as stream:
            stream.write(_as_json([trip.summary for trip in trips]).encode() + b"\n")
    if outputs.report and trips:
        from ..report.page import write_report

        write_report(outputs.report, trips, list(map(str, errors)))
    return replayed, errors


def _as_json(summaries: list[Summary]) -> str:
    """Many trips get one line each, since indenting takes four times as long."""
    if len(summaries) <= MOST_TRIPS_INDENTED:
        return json.dumps({"trips": summaries}, indent=2)
    return '{"trips": [\n' + ",\n".join(map(json.dumps, summaries)) + "\n]}"


def _replay_here(
    logs: Sequence[Path],
    names: Sequence[str],
    settings: Settings,
    parts: RowParts | None,
    progress: Callable[[int, float], None],
) -> list[Replayed | UserError]:
    def work(index: int) -> Replayed:
        def on_rows(rows: Rows) -> None:
            assert parts
            parts.add(index, tuple(rows), parts.format.body(rows))

        return replay_file(
            logs[index],
            settings,
            name=names[index],
            on_rows=on_rows if parts else None,
            progress=lambda done: progress(index, done),
        )

    return for_each(work, logs)


def _replay_on_cluster(
    scheduler: str,
    logs: Sequence[Path],
    names: Sequence[str],
    settings: Settings,
    parts: RowParts | None,
    progress: Callable[[int, float], None],
) -> list[Replayed | UserError]:
    from .cluster import replay_on_cluster

    results = []
    for index, (result, rows) in enumerate(
        replay_on_cluster(scheduler, logs, names, settings, parts.format if parts else None)
    ):
        results.append(result)
        for columns, body in rows:
            assert parts
            parts.add(index, columns, body)
        progress(index, 1)
    return results
