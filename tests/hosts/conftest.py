import subprocess
from pathlib import Path

import pytest

from tests.hosts import namespace


def pytest_configure() -> None:
    if not namespace.is_isolated():
        raise pytest.UsageError(namespace.REFUSAL)


@pytest.fixture
def home(tmp_path: Path) -> Path:
    """An empty home whose path breaks careless quoting and encoding."""
    folder = tmp_path / "it's høme"
    folder.mkdir()
    return folder


@pytest.fixture
def project(tmp_path: Path, home: Path) -> Path:
    """An empty git repository outside the home, since some hosts read every folder above their own."""
    folder = tmp_path / "project"
    subprocess.run(["git", "init", "--quiet", folder], env={"HOME": str(home)}, check=True)
    return folder
