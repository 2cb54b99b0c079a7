"""Imports run in one direction: host tools, then firmware, then the core, and never in a circle."""

import ast
from collections import defaultdict
from graphlib import CycleError, TopologicalSorter
from importlib.util import resolve_name
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
LAYERS = {"drivestyle": "edge", "drivestyle_firmware": "firmware", "drivestyle_tools": "host_tools"}
SOURCES = {
    ".".join(path.relative_to(ROOT / folder).with_suffix("").parts): path
    for package, folder in LAYERS.items()
    for path in (ROOT / folder / package).rglob("*.py")
}


def imports_of(module):
    """Every module that it names, at the top or inside a function."""
    for node in ast.walk(ast.parse(SOURCES[module].read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            origin = resolve_name("." * node.level + (node.module or ""), module.rpartition(".")[0])
            for alias in node.names:
                inner = f"{origin}.{alias.name}"
                yield inner if {inner, f"{inner}.__init__"} & SOURCES.keys() else origin


IMPORTS = [(module, imported) for module in SOURCES for imported in imports_of(module)]


def package_of(module):
    return module.partition(".")[0]


def test_no_layer_imports_one_above_it_or_the_tests():
    height = {package: index for index, package in enumerate([*LAYERS, "tests"])}
    assert not [(a, b) for a, b in IMPORTS if height.get(package_of(b), 0) > height[package_of(a)]]


def test_the_core_needs_only_mathematics_once_it_is_loaded():
    to_load_and_save = {"array", "binascii", "json", "numpy", "os", "struct", "sys", "ulab"}
    loaders = {"drivestyle." + name for name in ("estimator", "loading", "saving", "arithmetic.switch")}
    for_the_type_checker = {"collections", "typing"}
    for module, imported in IMPORTS:
        allowed = {
            "drivestyle",
            "math",
            *for_the_type_checker,
            *(to_load_and_save if module in loaders else ()),
        }
        assert package_of(module) != "drivestyle" or package_of(imported) in allowed, module


@pytest.mark.parametrize("depth", [2, None], ids=["folders", "modules"])
def test_there_is_no_circle(depth):
    needs = defaultdict(set)
    for pair in IMPORTS:
        importer, imported = (".".join(module.split(".")[:depth]) for module in pair)
        if importer != imported:
            needs[importer].add(imported)
    try:
        TopologicalSorter(needs).prepare()
    except CycleError as circle:
        pytest.fail(" imports ".join(reversed(circle.args[1])))
