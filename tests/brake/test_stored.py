"""Files that version 1 of each format wrote, which every later methodpack must open."""

import shutil
import sqlite3
import tomllib
from contextlib import closing
from pathlib import Path

from tests.brake.agent import Agent, claude, state, used
from tests.machine import edit, read, write

STORED = Path(__file__).with_name("stored")


def test_the_first_formats_still_open(machine, agent):
    shutil.copytree(STORED / "1", state(machine), dirs_exist_ok=True)

    assert "wrong branch" in Agent(machine, "stored-session").denial()
    assert machine.run("brake", "status", "--json").json["conversations"][0]["session"] == "stored-session"
    assert machine.run("audit", "--json").json["entries"][-1]["kind"] == "budget"
    agent.writes(claude("stored-message", 850), claude("new", 1))
    assert agent.call() == {}  # The mark at 80% is among what was stored.
    assert used(machine) == 851


def test_worktrees_tasks_live_systems_the_limit_and_a_full_disks_brake_still_open(machine, agent):
    files = tomllib.loads(read(STORED / "1-extended.toml"))
    for name in files.keys() - {"usage.sql"}:
        write(state(machine) / name, files[name])
    with closing(sqlite3.connect(state(machine) / "brake/usage.sqlite")) as ledger:
        ledger.executescript(files["usage.sql"])

    brakes = machine.run("brake", "status", "--json").json["brakes"]
    assert [(each["live"], each["worktrees"], each["task"]) for each in brakes[:3]] == [
        (True, False, ""),
        (False, True, ""),
        (False, False, "0a1b2c3d"),
    ]
    assert "no room" in Agent(machine, "crowded-session").denial()
    assert machine.run("brake", "live", "list", "--json").json == {"systems": ["prod"]}
    shown = machine.run("budget", "show", "--by", "conversation", "--json").json
    assert (shown["budgets"][0]["used"], shown["conversations"]["limit"]) == (850, 3)
    assert shown["usage"][0]["name"] == "stored-session"


def test_a_newer_format_is_not_overwritten(machine):
    shutil.copytree(STORED / "1", state(machine))
    edit(state(machine) / "brake/brakes.json", '"format": 1', '"format": 2')

    assert "newer methodpack" in machine.run("brake", "on", code=1).err
