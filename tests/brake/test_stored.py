"""Files that version 1 of each format wrote, which every later methodpack must open."""

import shutil
from pathlib import Path

from tests.brake.agent import Agent, claude, state, used
from tests.machine import edit

STORED = Path(__file__).with_name("stored")


def test_the_first_formats_still_open(machine, agent):
    shutil.copytree(STORED / "1", state(machine), dirs_exist_ok=True)

    assert "wrong branch" in Agent(machine, "stored-session").denial()
    assert machine.run("brake", "status", "--json").json["conversations"][0]["session"] == "stored-session"
    assert machine.run("audit", "--json").json["entries"][-1]["kind"] == "budget"
    agent.writes(claude("stored-message", 850), claude("new", 1))
    assert agent.call() == {}  # The mark at 80% is among what was stored.
    assert used(machine) == 851


def test_a_newer_format_is_not_overwritten(machine):
    shutil.copytree(STORED / "1", state(machine))
    edit(state(machine) / "brake/brakes.json", '"format": 1', '"format": 2')

    assert "newer methodpack" in machine.run("brake", "on", code=1).err
