import pytest
from hypothesis import settings

from tests.machine import Machine

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=100)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def _away_from_the_real_home(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path_factory.mktemp("unused-home")))


@pytest.fixture
def machine(tmp_path):
    return Machine(tmp_path)
