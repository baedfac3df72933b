"""Nothing of ours keeps a brake from going on, holding, or coming off."""

import resource
import sqlite3
import subprocess
import sys
from contextlib import closing, contextmanager

import pytest

from methodpack.runtime.private import locked
from tests.brake.agent import Agent, claude, state
from tests.machine import write


@contextmanager
def damaged(path):
    write(path, "scribble" * 600)
    yield


@contextmanager
def in_a_transaction(path):
    with closing(sqlite3.connect(path)) as database:
        database.execute("BEGIN EXCLUSIVE")
        yield


@contextmanager
def in_mid_write(path):
    with closing(sqlite3.connect(path.with_name("store.db"))) as database, database:
        database.execute("UPDATE changes SET state = 'pending' WHERE id = (SELECT max(id) FROM changes)")
    with locked(path):
        yield


@contextmanager
def a_folder(path):
    path.unlink(missing_ok=True)
    path.mkdir(parents=True)
    yield


def without_room(machine, *arguments, feed=""):
    """Run a program for which no file can take a single byte."""
    done = subprocess.run(
        arguments,
        input=feed,
        cwd=machine.project,
        env=machine.env,
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0)),
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def brake_without_room(machine, *arguments):
    return without_room(machine, sys.executable, "-m", "methodpack", "brake", *arguments)


@pytest.mark.parametrize(
    ("obstacle", "name"),
    [
        (damaged, "store.db"),
        (in_a_transaction, "store.db"),
        (locked, "lock"),
        (in_mid_write, "lock"),
        (locked, "audit.jsonl"),
        (a_folder, "audit.jsonl"),
        (locked, "brake/conversations.jsonl"),
        (a_folder, "brake/conversations.jsonl"),
    ],
)
def test_on_holding_and_off(machine, agent, obstacle, name):
    with obstacle(state(machine) / name):
        said = machine.run("brake", "on", "--reason", "wrong branch").out
        assert "wrong branch" in agent.denial()
        machine.run("brake", "off")
        assert agent.call() == {}

    assert ("left out of the history" in said) == (name in ("store.db", "lock"))
    if (obstacle, name) != (a_folder, "audit.jsonl"):
        kinds = [each["kind"] for each in machine.run("audit", "--json").json["entries"]]
        assert kinds == ["brake", "denial", "brake"]


@pytest.mark.parametrize("obstacle", [damaged, in_a_transaction])
def test_a_budgets_stop_holds_and_lifts_without_its_count(machine, agent, obstacle):
    machine.run("budget", "set", "100", "--stop")
    agent.writes(claude("a", 60))
    agent.prompt()

    with obstacle(state(machine) / "brake/usage.sqlite"):
        agent.writes(claude("b", 60))
        assert "120% of the budget" in agent.denial()
        assert "Released the stop" in machine.run("brake", "off").out
        assert not agent.denial()


def test_on_a_full_disk(machine, agent):
    (elsewhere := machine.root / "elsewhere").mkdir()
    hook = [machine.home / ".local/share/methodpack/hook", "before-tool", "claude-code", "user", "brake"]

    assert "empty file" in brake_without_room(machine, "on", "--project", ".")
    brake_without_room(machine, "on", "--conversation", "other", "--reason", "wrong branch")

    assert '"deny"' in without_room(machine, "sh", *hook, feed="{}")
    assert not Agent(machine, cwd=elsewhere).denial()
    assert "Still stopped" in brake_without_room(machine, "off", "--project", ".")
    assert not agent.denial() and "wrong branch" in Agent(machine, "other").denial()
    brake_without_room(machine, "off")
    assert not Agent(machine, "other").denial() and not list(state(machine).glob("brake.on*"))


def test_on_a_full_disk_a_path_too_long_for_a_name_stops_everything(machine, agent):
    (deep := machine.root / ("deep" * 50)).mkdir()

    assert "on for everything" in brake_without_room(machine, "on", "--project", deep)
    assert agent.denial()


def test_a_stop_that_the_stored_count_has_not_reached_can_be_lifted(machine, agent):
    machine.run("budget", "set", "100", "--stop")
    agent.prompt()
    agent.writes(claude("a", 150))

    assert "Released the stop" in machine.run("brake", "off").out


def test_hosts_that_could_not_be_checked_are_not_vouched_for(machine, agent):
    with damaged(state(machine) / "store.db"):
        out = " ".join(machine.run("brake", "on").out.split())

    assert "could not be checked" in out and "not yet approved will not stop" in out


def test_undo_is_not_promised_for_a_change_outside_the_history(machine, agent):
    write(state(machine) / "brake/brakes.json", "{")
    with damaged(state(machine) / "store.db"):
        out = " ".join(machine.run("brake", "on").out.split())

    assert "its entries are dropped" in out and "brings the file back" not in out


def test_it_holds_with_bytecode_that_a_full_disk_cut_short(machine, agent):
    machine.run("brake", "on")
    agent.prompt()
    cached = list((machine.home / ".local/share/methodpack/lib").rglob("*.pyc"))

    for path in cached:
        path.write_bytes(path.read_bytes()[:40])

    assert cached and agent.denial()
