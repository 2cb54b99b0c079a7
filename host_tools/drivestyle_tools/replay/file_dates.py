"""The date in a file's name, for a log that has none inside."""

import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_YEAR, _DAY = r"(?P<year>20\d\d)", r"(?P<day>[0-3]\d)"
_MONTH = rf"(?P<month>[01]\d|{'|'.join(MONTHS)})"
_TIME = (
    r"(?:[-_ T]{0,3}(?P<hour>[01]\d|2[0-3])(?P<mark>[-_.:]?)(?P<minute>[0-5]\d)"
    r"(?:(?P=mark)(?P<second>[0-5]\d))?)?"
)
_FORMS = [
    re.compile(rf"(?<!\d){date}{_TIME}(?!\d)", re.ASCII | re.IGNORECASE)
    for date in (
        rf"{_YEAR}(?P<gap>[-_. ]?){_MONTH}(?P=gap){_DAY}",
        rf"{_DAY}\.{_MONTH}\.{_YEAR}",
        # With other marks, the order must show in a month's name or a day beyond 12.
        rf"(?=[0-3]\d.[a-z]|1[3-9]|[23]){_DAY}[-_ ]{_MONTH}[-_ ]{_YEAR}",
        rf"(?=[a-z]|\d\d.(?:1[3-9]|[23])){_MONTH}[-_ ]{_DAY}[-_ ]{_YEAR}",
    )
]
HOUR, DAY = timedelta(hours=1), timedelta(days=1)
EARLIEST_CLOCK = timedelta(minutes=10)  # smaller first times count from the logger's start, not from midnight


class FileDate(NamedTuple):
    midnight: datetime
    time: timedelta | None  # of day

    def started(self, first_us: int, trip_us: int) -> str:
        """In ISO 8601, for a trip that starts at `trip_us` of a log whose times start at `first_us`."""
        first = timedelta(microseconds=first_us)
        later = timedelta(microseconds=max(trip_us - first_us, 0))
        is_clock = EARLIEST_CLOCK <= first < DAY if self.time is None else abs(first - self.time) < HOUR
        time = first if is_clock and first >= EARLIEST_CLOCK else self.time
        if time is None:
            return (self.midnight + later).date().isoformat()
        return (self.midnight + time + later).isoformat(timespec="seconds")


def date_in_name(name: str) -> FileDate | None:
    for form in _FORMS:
        for found in form.finditer(name):
            month = found["month"].lower()
            number = MONTHS.index(month) + 1 if month in MONTHS else int(month)
            with suppress(ValueError):
                midnight = datetime(int(found["year"]), number, int(found["day"]), tzinfo=UTC)
                hour, minute, second = (int(found[part] or 0) for part in ("hour", "minute", "second"))
                time = timedelta(hours=hour, minutes=minute, seconds=second)
                return FileDate(midnight, time if found["hour"] else None)
    return None
