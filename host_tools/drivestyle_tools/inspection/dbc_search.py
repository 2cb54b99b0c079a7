"""Find the DBC files that fit a log, in a folder such as a checkout of opendbc."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from drivestyle.sensing.frames import CLASSIC_PAYLOAD, EXTENDED

from ..errors import UserError
from ..output.terminal import print_table, say
from ..output.wording import count_of
from ..vehicles.dbc_files import DbcFile, load_dbc
from ..vehicles.frames import identifiers_like
from .signals import carried_by, protocol_of
from .survey import Bus, Survey, is_diagnostic

MOST_FILES = 5000
MOST_SHOWN = 5  # for each channel
MOST_USED = 3
LEAST_SHOWN = 0.01
USUAL_IDENTIFIERS = 1000  # of the 2,048, makers use about this many, and so meet by chance
LEAST_FIT = 0.25  # other makes' files reach 0.2
MOSTLY_HEARD = 0.7  # of a file's messages
NEAR_THE_BEST = 0.7


@dataclass(frozen=True)
class Match:
    """How well a DBC file describes one channel."""

    files: list[DbcFile]  # the file, and those that it imports
    bus: Bus
    found: int  # of the channel's identifiers, how many it describes
    fit: float  # up to 1: their share, less what chance and wrong lengths explain

    @property
    def is_convincing(self) -> bool:
        """A small file explains little of a bus, but then nearly all of its own messages are there."""
        stated = sum(len(file.names()) for file in self.files)
        return self.fit >= LEAST_FIT or self.found >= max(MOSTLY_HEARD * stated, 4)


def with_imports(file: DbcFile, loaded: dict[Path, DbcFile]) -> list[DbcFile]:
    """opendbc keeps many vehicles in parts, each of which names the others that it needs."""
    files = [file]
    for each in files:
        for path in filter(Path.is_file, each.imports):
            if path not in (other.path for other in files):
                files.append(loaded.get(path) or load_dbc(path))
    return files


def _usual_lengths(survey: Survey, bus: Bus) -> dict[int, int]:
    streams = {can_id: stream for (name, can_id), stream in survey.streams.items() if name == bus.name}
    return {can_id: int(np.bincount(stream.length).argmax()) for can_id, stream in streams.items()}


def _match(files: list[DbcFile], bus: Bus, protocol: str | None, lengths: dict[int, int]) -> Match:
    stated = {can_id: length for file in files for can_id, length in file.lengths().items()}
    is_padded = {*lengths.values()} == {CLASSIC_PAYLOAD}  # some loggers and converters do that
    credit: dict[int, float] = {}
    for stated_id, length in stated.items():
        for can_id in carried_by(bus, identifiers_like(stated_id, protocol)):
            usual = lengths.get(can_id, length)
            credit[can_id] = 1 if usual == length else 0.9 if is_padded and usual > length else 0
    heard = [can_id for can_id in bus.counts if can_id in credit or not is_diagnostic(can_id)]
    short_ids = [sum(not can_id & EXTENDED for can_id in each) for each in (heard, stated)]
    by_chance = short_ids[0] * min(short_ids[1] / USUAL_IDENTIFIERS, 1)
    return Match(files, bus, len(credit), (sum(credit.values()) - by_chance) / max(len(heard), 1))


def _load_folder(folder: Path) -> dict[Path, DbcFile]:
    paths = []
    for path in folder.rglob("*.[dD][bB][cC]"):
        paths.append(path)
        if len(paths) > MOST_FILES:
            raise UserError(f"{folder} holds more than {MOST_FILES:,} DBC files. Give a folder inside it.")
    if not paths:
        raise UserError(f"{folder} holds no .dbc file, and nor does any folder inside it.")
    loaded, faults = {}, []
    for path in sorted(paths):
        try:
            loaded[path] = load_dbc(path)
        except (UserError, OSError) as error:
            faults.append(error)
    say(f"{folder} holds {count_of(len(paths), 'DBC file')}.")
    if faults:
        say(f"{len(faults):,} could not be read. The first: {faults[0]}")
    return loaded


def _ranked(folder: Path, survey: Survey) -> list[list[Match]]:
    """For each channel, the files that describe any of it, the best first."""
    loaded = _load_folder(folder)
    parts = {path for file in loaded.values() for path in file.imports}
    wholes = [with_imports(file, loaded) for path, file in loaded.items() if path not in parts]
    ranking = []
    for bus in survey.buses:
        protocol, lengths = protocol_of(bus), _usual_lengths(survey, bus)
        matches = (_match(files, bus, protocol, lengths) for files in wholes)
        ranking.append(
            sorted((each for each in matches if each.fit > LEAST_SHOWN), key=lambda each: -each.fit)
        )
    return ranking


def _fitting(folder: Path, survey: Survey) -> list[DbcFile]:
    """Prints the ranking. Files that fit a channel nearly as well as its best may add signals."""
    rows, used = [], []
    for matches in _ranked(folder, survey):
        for place, match in enumerate(matches[:MOST_SHOWN]):
            is_used = (
                place < MOST_USED and match.is_convincing and match.fit >= NEAR_THE_BEST * matches[0].fit
            )
            used += match.files * is_used
            name, found = match.files[0].path.relative_to(folder), f"{match.found} of {len(match.bus.counts)}"
            rows.append([match.bus.name, f"{match.fit:.0%}", found, "yes" * is_used, str(name)])
    if rows:
        say("")
        print_table(["Channel", "Fit", "Identifiers", "Tried", "DBC file"], rows)
        say("")
    if not used:
        raise UserError(
            f"No DBC file in {folder} fits this log better than another make's might. To try one even so, "
            "give it as --dbc FILE. Without --dbc, the log's identifiers are listed."
        )
    return used


def dbc_files(given: Sequence[Path], survey: Survey) -> list[DbcFile]:
    """The files to draft from: those that were given, and the best of each folder that was."""
    files = [
        file
        for path in given
        for file in (_fitting(path, survey) if path.is_dir() else with_imports(load_dbc(path), {}))
    ]
    return list({file.path: file for file in files}.values())
