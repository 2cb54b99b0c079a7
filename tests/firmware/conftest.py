from itertools import count

import pytest

from .rig import Rig


@pytest.fixture
def flashed(tmp_path):
    folders = (tmp_path / f"board-{number}" for number in count())
    return lambda board, vehicle="demo", **options: Rig(next(folders), board, vehicle, **options)
