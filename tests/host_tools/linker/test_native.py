from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from drivestyle_tools.linker import host, native

HELPER = "SCALE = 3\ndef scaled(value: int) -> int:\n    return value * SCALE"
MAIN = """
    from drivestyle.arithmetic.port import Bytes, Ints
    from .helper import scaled

    def total(data: Bytes, count: int, out: Ints) -> int:
        for index in range(count):
            out[index] = scaled(data[index] << 8) - data[0]
        return out[count - 1]
"""
DATA = np.array([255, 200], np.uint8)


@pytest.fixture
def cache(package, tmp_path, monkeypatch):
    package(helper=HELPER, main=MAIN)
    monkeypatch.setattr(native, "_expected", [])
    monkeypatch.setattr(native, "user_cache_path", lambda name: tmp_path / "cache" / name)
    return tmp_path / "cache"


@pytest.fixture
def compiled(monkeypatch):
    """The entries that numba has been asked for."""
    entries, machine_code = [], host.machine_code
    monkeypatch.setattr(host, "machine_code", lambda *job: entries.append(job[1]) or machine_code(*job))
    return entries


def load(entry="total", **options):
    """As a new process would."""
    return native.kernel.__wrapped__("sample.main", entry, **options)


def total():
    return load()(DATA, len(DATA), np.zeros(2, np.int32))


def test_code_is_compiled_once_and_again_after_any_source_changes(cache, compiled, package):
    assert total() == total() == 200 * 256 * 3 - 255
    assert len(compiled) == 1
    package(helper=HELPER.replace("3", "5"))
    assert total() == 200 * 256 * 5 - 255


def test_a_damaged_cache_is_mended(cache, compiled):
    expected = total()
    (path,) = cache.rglob("*.o")
    whole = path.read_bytes()
    damaged = [b"", whole[:-1], whole.replace(b"Ints", b"Longs", 1), b"\xff\n" + whole]
    for content in damaged:
        path.write_bytes(content)
        assert total() == total() == expected
    assert len(compiled) == 1 + len(damaged)


def test_a_cache_that_cannot_be_written_costs_only_time(cache):
    cache.write_text("a file stops even root from making the folder")
    assert total() == 200 * 256 * 3 - 255


def test_nothing_is_written_beside_the_sources_so_an_install_may_be_read_only(cache, tmp_path):
    before = set((tmp_path / "sample").rglob("*"))
    total()
    assert set((tmp_path / "sample").rglob("*")) == before


def test_without_numba_the_result_is_the_same(cache, compiled, monkeypatch):
    monkeypatch.setattr(native, "find_spec", lambda name: None)
    assert total() == 200 * 256 * 3 - 255
    assert not compiled


def test_the_two_arithmetics_never_share_code(cache, package):
    package(
        main="from drivestyle.arithmetic.fixed import ONE, Real, div\n"
        "def third() -> Real:\n    return div(ONE, 3 * ONE)"
    )
    assert [load("third", fixed=fixed)() for fixed in (True, False, True)] == [1398101, 1 / 3, 1398101]


@pytest.mark.parametrize("out", [np.zeros(2, np.int64), np.zeros(4, np.int32)[::2]], ids=["type", "stride"])
def test_an_array_that_the_code_would_misread_is_refused(cache, out):
    with pytest.raises(TypeError, match="contiguous int32"):
        load()(DATA, len(DATA), out)


def test_code_that_needs_numba_at_run_time_is_refused(cache, package):
    package(main="def f(value: int) -> int:\n    return value**-value")
    with pytest.raises(RuntimeError, match="can raise or allocate"):
        load("f")


def test_an_expected_kernel_is_compiled_beside_the_first_that_is_needed(cache, compiled):
    cache.write_text("and kept, even where there is no cache")
    native.expect("sample.helper", "scaled")
    total()
    assert sorted(compiled) == ["scaled", "total"]
    assert native.kernel.__wrapped__("sample.helper", "scaled")(5) == 15
    assert len(compiled) == 2


def test_threads_that_need_the_same_code_compile_it_once(cache, compiled):
    with ThreadPoolExecutor(4) as pool:
        results = [pool.submit(total) for _ in range(4)]
    assert {result.result() for result in results} == {200 * 256 * 3 - 255}
    assert len(compiled) == 1
