import pytest

from tests.brake.agent import Agent


@pytest.fixture
def agent(machine):
    machine.git("init")
    machine.run("install", "brake", "--host", "claude-code")
    return Agent(machine)
