"""Keeps text in the CSV files that we write from running as a formula in a spreadsheet."""

import re

# Text that starts with apostrophes gets one more, so that taking one off always restores it.
_FORMULA = re.compile(r"'*(?:[\t\r\n]|\s*[-=+@\uff0d\uff1d\uff0b\uff20])")


def as_text(text: str) -> str:
    """The cell for this text. Not for numbers: it would turn -1 into text."""
    return f"'{text}" if _FORMULA.match(text) else text


def from_text(cell: str) -> str:
    """Undo `as_text`."""
    return cell.removeprefix("'") if _FORMULA.match(cell) else cell
