"""The manual names only what exists."""

import re
from pathlib import Path

import pytest

from drivestyle_tools.locations import DBC
from drivestyle_tools.vehicles.profile_file import parse_profile
from drivestyle_tools.vehicles.vehicle import Vehicle

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def anchors(page):
    titles = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for link in re.findall(r'(?:\]\(|src=")(?!https?:)([^)"]+)', page.read_text()):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link


def test_the_readme_links_every_page():
    assert not [page.name for page in PAGES[1:] if f"docs/{page.name}" not in PAGES[0].read_text()]


def test_each_promise_names_tests_that_exist():
    named = set(re.findall(r"`(test_\w+)`", (ROOT / "docs" / "verification.md").read_text()))
    sources = "".join(path.read_text() for path in ROOT.glob("tests/**/test_*.py"))
    assert len(named) > 30
    assert not named - set(re.findall(r"^def (test_\w+)", sources, re.MULTILINE))


def test_the_example_profiles_compile():
    examples = re.findall(r"```toml\n(.*?)```", (ROOT / "docs" / "vehicles.md").read_text(), re.DOTALL)
    assert len(examples) >= 2
    for example in examples:
        assert Vehicle(parse_profile(example, "example", DBC)).frames
