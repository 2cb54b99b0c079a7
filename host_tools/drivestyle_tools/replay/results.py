"""Replay logs into the rows file, the summary and the report."""

import json
import shutil
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from ..errors import UserError
from ..output.files import replacing
from ..output.terminal import progress_bar
from .jobs import Replayed, Settings, for_each, replay_file
from .row_files import RowFormat
from .rows import Rows


def replay_to_files(
    logs: Sequence[Path], settings: Settings, out: Path | None, summary: Path | None, report: Path | None
) -> tuple[list[Replayed], list[UserError]]:
    """The logs that could be read, and why the others could not. If none could, nothing is written."""
    row_format = RowFormat(out) if out else None
    name_counts = Counter(log.name for log in logs)
    columns: dict[int, tuple[str, ...]] = {}
    with TemporaryDirectory(prefix="drivestyle-") as folder:

        def work(index: int) -> Replayed:
            def on_rows(rows: Rows) -> None:
                assert row_format
                columns[index] = tuple(rows)
                try:
                    with Path(folder, str(index)).open("ab") as part:
                        part.write(row_format.body(rows))
                except OSError as error:
                    raise OSError(
                        error.errno,
                        f"{out} was not written: {error.strerror} in {Path(folder).parent}, where its rows "
                        "are gathered. Make room there, or set TMPDIR. Any earlier file is intact.",
                    ) from error

            log = logs[index]
            return replay_file(
                log,
                settings,
                name=log.name if name_counts[log.name] == 1 else str(log),
                on_rows=on_rows if row_format else None,
                progress=lambda done: progress(index, done),
            )

        with progress_bar("Replaying", len(logs)) as progress:
            results = for_each(work, logs)
        good = [index for index, result in enumerate(results) if isinstance(result, Replayed)]
        if out and row_format and good:
            with replacing(out) as stream:
                stream.write(row_format.header(columns[good[0]]))
                for index in good:
                    if columns[index] != columns[good[0]]:
                        results[index] = UserError(
                            f"{logs[index]} has other columns than {logs[good[0]]}, as only one of them is "
                            f"electric. Replay it into another file than {out}."
                        )
                        continue
                    with Path(folder, str(index)).open("rb") as part:
                        shutil.copyfileobj(part, stream)
    replayed = [result for result in results if isinstance(result, Replayed)]
    trips = [trip for each in replayed for trip in each.trips]
    errors = [result for result in results if isinstance(result, UserError)]
    if summary and trips:
        with replacing(summary) as stream:
            stream.write(json.dumps({"trips": [trip.summary for trip in trips]}, indent=2).encode() + b"\n")
    if report and trips:
        from ..report.page import write_report

        write_report(report, trips, list(map(str, errors)))
    return replayed, errors
