"""Where the tokens went, and how many conversations work at once."""

import os
import shutil

import pytest

from methodpack.brake.hooks import SIGNS
from methodpack.runtime.places import locate
from tests.brake.agent import Agent, claude, state, used
from tests.brake.test_stored import STORED

ADVISOR = {"type": "advisor_message", "input_tokens": 40_000, "output_tokens": 2000}


def shares(machine, by, *flags):
    usage = machine.run("budget", "show", "--by", by, "--json", *flags).json["usage"]
    return [(each["name"], each["tokens"]) for each in usage]


@pytest.mark.parametrize(
    ("iterations", "total"),
    [
        ([{"type": "message", "input_tokens": 100}], 100),
        ([{"type": "message", "input_tokens": 60}, ADVISOR, {"type": "message", "input_tokens": 40}], 42_100),
        ([{"type": "message", "input_tokens": 100}, ADVISOR, {"type": "message", "input_tokens": 7}], 42_107),
        ([ADVISOR], 42_100),
        (None, 100),
        (["odd"], 100),
    ],
)
def test_iterations_count_once(machine, agent, iterations, total):
    machine.run("budget", "set", "1M")
    agent.writes(claude("a", 100, iterations=iterations))
    agent.prompt()

    assert used(machine) == total


def test_usage_is_grouped_with_no_budget_set(machine, agent):
    other = Agent(machine, "two", machine.home)
    agent.writes(claude("a", 1, "2026-01-01T10:00:00Z"), claude("b", 20, "2026-01-02T10:00:00Z"))
    agent.prompt()
    other.event(
        "Stop",
        {"METHODPACK_USAGE": "1"},
        usage=[{"id": "c", "time": "2026-01-01T11:00:00.000Z", "tokens": 300}],
    )

    assert shares(machine, "conversation") == [("two", 300), (agent.session, 21)]
    assert shares(machine, "day") == [("2026-01-02", 20), ("2026-01-01", 301)]
    assert shares(machine, "project") == [(str(machine.home), 300), (str(machine.project), 21)]
    assert shares(machine, "host", "--since", "2026-01-02") == [("claude-code", 20)]
    assert "In all: 321 tokens" in machine.run("budget", "show", "--by", "host").out
    machine.run("budget", "show", "--by", "colour", code=2)


def test_what_the_first_version_counted_is_kept_under_no_name(machine):
    shutil.copytree(STORED / "1", state(machine))

    assert shares(machine, "host") == [("", 850)]


def test_it_warns_once_when_too_many_conversations_work(machine, agent):
    second, third = Agent(machine, "two"), Agent(machine, "three")
    machine.run("budget", "conversations", "2")
    assert (agent.prompt(), second.prompt(), agent.event("Stop"), third.prompt()) == ({}, {}, {}, {})

    assert "3 conversations are working at once" in agent.prompt()["systemMessage"]
    assert second.call() == {}
    assert machine.run("budget", "show", "--json").json["conversations"] == {"limit": 2, "working": 3}

    for path in (state(machine) / "brake/working").iterdir():
        os.utime(path, (0, 0))
    assert (agent.call(), second.call()) == ({}, {})
    assert "the limit is 2" in third.call()["systemMessage"]


@pytest.mark.parametrize(
    ("on", "off"),
    [
        ("brake on", "brake off"),
        ("budget set 1M", "budget clear"),
        ("brake live add prod", "brake live remove prod"),
        ("budget conversations 2", "budget conversations 0"),
    ],
)
def test_a_file_exists_exactly_while_something_is_set(machine, agent, on, off):
    signs = [path(locate(machine.env, str(machine.project))) for path in SIGNS]

    machine.run(*on.split())
    agent.prompt()
    assert sum(map(os.path.exists, signs)) == 1
    machine.run(*off.split())
    assert not any(map(os.path.exists, signs))


def test_what_a_shim_reports_under_the_brake_is_counted(machine, agent):
    machine.run("brake", "on")

    assert agent.runs("ls", usage=[{"id": "a", "time": "", "tokens": 5}]) == "denied"
    assert shares(machine, "host") == [("claude-code", 5)]
