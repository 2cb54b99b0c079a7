"""Columns as one dictionary a row, worked out apart from the product's own way."""

import numpy as np

from drivestyle_tools.replay.rows import WHOLE_NUMBERS


def plain(name, value):
    """A cell as JSON can hold it: None where unknown, and "inf" for a clear road."""
    if value == "" or value != value:
        return None
    return "inf" if value == np.inf else int(value) if name in WHOLE_NUMBERS else value


def each_row(rows):
    for cells in zip(*(column.tolist() for column in rows.values()), strict=True):
        yield {name: plain(name, cell) for name, cell in zip(rows, cells, strict=True)}
