import numpy as np

from drivestyle_tools.tables.layout import Layout
from drivestyle_tools.tables.reader import Table

LAYOUT = Layout(
    columns={"speed": ("speed_kph",), "rpm": ("rpm",), "turn": ("turn",)},
    optional=frozenset({"rpm", "turn"}),
    words={"turn": {"none": 0, "left": 1, "right": -1}},
)


def read(folder, content, layout=LAYOUT):
    """The table, and its rows as seconds followed by the quantities found."""
    path = folder / "table.csv"
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    table = Table(path, layout)
    batches = [np.column_stack([each.time_us / 1e6, *each.values.values()]) for each in table.batches()]
    return table, np.concatenate(batches)
