import pytest

from .rig import Rig


@pytest.fixture
def flashed(tmp_path):
    return lambda board, vehicle="demo", **options: Rig(tmp_path / "board", board, vehicle, **options)
