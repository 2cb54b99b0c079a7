"""Each reader of users' files, and the samples that a search starts from."""

import gzip
import json
import shutil
from dataclasses import replace

from drivestyle_tools.locations import DATA, DBC
from drivestyle_tools.model import file as model_file
from drivestyle_tools.replay.table_source import open_part
from drivestyle_tools.tables.reader import Table
from drivestyle_tools.training.labels import read_labels
from drivestyle_tools.vehicles.dbc_files import load_dbc
from drivestyle_tools.vehicles.vehicle import load_vehicle
from tests.host_tools import test_dbc_files, test_labels
from tests.host_tools.logs.samples import outcome, traffic, uncompiled
from tests.host_tools.logs.writers import FORMATS
from tests.host_tools.tables import reading, test_properties


def log(path):
    with uncompiled():
        checked = outcome(path)
    assert outcome(path) == checked, "machine code and plain Python differ"


def log_samples(folder):
    samples = [kind.save(folder, traffic(10)).read_bytes() for kind in FORMATS.values()]
    return [*samples, gzip.compress(samples[0])]


def table(path):
    layout = replace(reading.LAYOUT, rate_hz=None if path.stat().st_size % 4 else 1.0)
    opened = Table(path, layout)
    return list(opened.batches()), opened.notes, open_part(path, None).vehicle


def dbc(path):
    opened = load_dbc(path)
    return opened.messages(), opened.message("PAGES")


def profile_samples(folder):
    for file in DBC.glob("*.dbc"):
        shutil.copy(file, folder)
    return [file.read_bytes() for file in DBC.glob("*.toml")]


def model(path):
    """With its checksum made good, since no search gets past one."""
    try:
        document = json.loads(path.read_bytes())
        document["sha256"] = model_file._checksum(document["model"])
    except (ValueError, LookupError, TypeError, RecursionError):
        return model_file.load_model(path)
    loaded = model_file.parse_model(json.dumps(document).encode(), path.name)
    return loaded.style.buffers(2, True), loaded.behaviour.buffers()


TARGETS = {
    "log": (log, log_samples),
    "table": (table, lambda _: test_properties.SAMPLES),
    "labels": (read_labels, lambda _: [test_labels.CLEAN.encode()]),
    "dbc": (dbc, lambda _: [test_dbc_files.CLEAN.encode()]),
    "profile": (load_vehicle, profile_samples),
    "model": (model, lambda _: [(DATA / "electric.model").read_bytes()]),
}
