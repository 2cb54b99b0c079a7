import sys
from textwrap import dedent

import pytest

from drivestyle_tools.linker import sources


@pytest.fixture
def package(tmp_path, monkeypatch):
    """Writes the modules of `sample`, which the linker takes for one of our packages."""
    folder = tmp_path / "sample"
    folder.mkdir()
    (folder / "__init__.py").touch()
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sources, "PACKAGES", (*sources.PACKAGES, "sample"))

    def write(**modules):
        for name, source in modules.items():
            (folder / f"{name}.py").write_text(dedent(source))
        sources.source_of.cache_clear()

    yield write
    for name in [name for name in sys.modules if name.partition(".")[0] == "sample"]:
        del sys.modules[name]
