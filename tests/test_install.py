"""The package as users get it: in an environment of its own, with only the dependencies that it declares."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    folder = tmp_path_factory.mktemp("home")
    run(sys.executable, "-m", "venv", folder / "venv")
    return folder


def wheel(folder):
    run(sys.executable, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", folder, ROOT)
    return next(folder.glob("*.whl"))


def git_url(_):
    if not ((ROOT / ".git").exists() and shutil.which("git")):
        pytest.skip("this is no git checkout: install git, and clone the project with it")
    return f"git+{ROOT.as_uri()}"


@pytest.mark.parametrize("source", [wheel, git_url])
def test_the_demo_runs_outside_the_checkout(source, home, tmp_path):
    programs = home / "venv/bin"
    run(programs / "pip", "uninstall", "--yes", "drivestyle")
    run(programs / "pip", "install", "--no-compile", source(tmp_path))
    environment = os.environ | {"XDG_CACHE_HOME": str(home / "cache"), "PYTHONPATH": ""}
    first, second = (run(programs / "drivestyle", "demo", cwd=tmp_path, env=environment) for _ in range(2))
    assert " km" in first.stdout and first.stdout == second.stdout
    assert "Compiling" not in second.stderr
    assert "</html>" in (tmp_path / "drivestyle-demo.html").read_text(encoding="utf-8")
