"""Read a TOML table key by key, so that every mistake is named with its place."""

import math
from collections.abc import Collection
from typing import Any, TypeVar

from ..errors import UserError
from ..output.wording import did_you_mean

Kind = TypeVar("Kind")
_KINDS = {
    str: "text in quotes",
    bool: "true or false",
    int: "a whole number",
    dict: "a table",
    list: "a list",
}


def suggestion(name: str, names: Collection[str]) -> str:
    """A sentence that offers the nearest of these names, or else lists them."""
    return did_you_mean(name, names) or f"Choose from {', '.join(list(names)[:30])}."


class Keys:
    """One table of a TOML file. `place` is its dotted name, and a key outside `known` is refused."""

    def __init__(self, file: str, place: str, values: Any, known: Collection[str] | None) -> None:
        self.file, self.place = file, place
        if not isinstance(values, dict):
            raise UserError(f"{file}: {place} must be a table of keys, not {values!r}.")
        self.values: dict[str, Any] = values
        for key in values:
            if known is not None and key not in known:
                raise self.error(key, f"is not a known key. {suggestion(key, known)}")

    def name(self, key: str) -> str:
        return f"{self.place}.{key}" if self.place else key

    def error(self, key: str, complaint: str) -> UserError:
        return UserError(f"{self.file}: {self.name(key)} {complaint}")

    def get(self, key: str, kind: type[Kind]) -> Kind | None:
        """The value of this key, which must be of this type. None if it is absent."""
        value = self.values.get(key)
        if value is not None and type(value) is not kind:
            raise self.error(key, f"must be {_KINDS[kind]}, not {value!r}.")
        return value

    def several(self, key: str, kind: type[Kind]) -> tuple[Kind, ...]:
        """One value, or a list of them."""
        value = self.values.get(key, [])
        values = value if isinstance(value, list) else [value]
        if any(type(each) is not kind for each in values):
            raise self.error(key, f"must be {_KINDS[kind]}, or a list of such, not {value!r}.")
        return tuple(values)

    def number(self, key: str, lowest: float, highest: float) -> float | None:
        value = self.values.get(key)
        if value is None:
            return None
        if type(value) not in (int, float) or math.isnan(value) or not lowest <= value <= highest:
            raise self.error(key, f"must be a number from {lowest:g} to {highest:g}, not {value!r}.")
        return float(value)

    def whole(self, key: str, lowest: int, highest: int) -> int | None:
        self.number(key, lowest, highest)
        return self.get(key, int)

    def choice(self, key: str, choices: Collection[str]) -> str | None:
        """One of these choices, in any case."""
        value = self.get(key, str)
        if value is not None and value not in choices and value.casefold() not in choices:
            raise self.error(key, f"cannot be {value!r}. {suggestion(value, choices)}")
        return value if value in choices or value is None else value.casefold()

    def table(self, key: str, known: Collection[str] | None) -> "Keys":
        """The table under this key; an empty one if it is absent."""
        return Keys(self.file, self.name(key), self.values.get(key, {}), known)
