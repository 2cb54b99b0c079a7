"""Where the files that ship with the package are."""

from pathlib import Path

PACKAGE = Path(__file__).parent
DATA = PACKAGE / "data"
# A wheel carries dbc/ inside this package; a checkout keeps it at the top.
DBC = PACKAGE / "dbc" if (PACKAGE / "dbc").is_dir() else PACKAGE.parents[1] / "dbc"
