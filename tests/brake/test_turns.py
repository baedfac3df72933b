"""When a stop ends the turn."""

import json
import subprocess

from tests.brake.agent import Agent, claude, state
from tests.machine import write
from tests.released.samples import unpack
from tests.released.test_home import replies

HANDOFF = {"tool_name": "mcp__methodpack-handoff__handoff"}


def test_each_turn_has_one_denial_and_may_hand_over(machine, agent):
    machine.run("brake", "on")

    assert [agent.runs("ls"), agent.runs("", **HANDOFF), agent.runs("ls")] == ["denied", "runs", "ends"]
    assert Agent(machine, "another").runs("ls") == "denied"
    assert agent.prompt() == {}
    assert [agent.runs("ls"), agent.runs("ls")] == ["denied", "ends"]


def test_the_calls_of_one_answer_share_its_chance(machine, agent):
    machine.run("brake", "on")

    agent.writes(claude("first", 1))
    assert [agent.runs("ls") for _ in range(3)] == ["denied"] * 3
    agent.writes(claude("second", 1))
    assert agent.runs("ls") == "ends"


def test_handing_over_has_an_end_too(machine, agent):
    machine.run("brake", "on")

    assert [agent.runs("", **HANDOFF) for _ in range(3)] == ["runs", "runs", "ends"]


def test_a_spent_budget_ends_the_turn(machine, agent):
    machine.run("budget", "set", "100", "--stop")
    fates = []
    for name in "abc":
        agent.writes(claude(name, 60))
        fates.append(agent.runs("ls"))

    assert fates == ["runs", "denied", "ends"]


def test_attempts_that_cannot_be_counted_end_the_turn_at_once(machine, agent):
    machine.run("brake", "on")
    write(state(machine) / "brake/turns", "in the way")

    assert agent.runs("ls") == "ends"


def test_qwen_is_ended_at_the_prompt_that_follows_a_tool_and_never_at_the_users(machine):
    machine.run("install", "brake", "--host", "qwen")
    machine.run("brake", "on")

    def hook(event, **payload):
        command = ["sh", machine.home / ".local/share/methodpack/hook", event, "qwen", "user", "brake"]
        feed = json.dumps({"session_id": "one", **payload}).encode()
        return json.loads(subprocess.check_output(command, input=feed, env=machine.env) or "{}")

    for last, goes_on in (({"submitted_prompt": "why?"}, True), ({}, False)):
        hook("before-tool", tool_name="glob")
        assert hook("prompt", prompt="") == {}
        hook("before-tool", tool_name="glob")
        assert hook("prompt", **last).get("continue", True) == goes_on


def test_status_says_where_only_denial_is_possible(machine):
    machine.run(
        "install", "brake", *(f"--host={host}" for host in ("claude-code", "codex", "kimi-code", "qwen"))
    )

    # Codex is named although its hooks await approval.
    assert "Only denial is possible in codex, kimi-code:" in machine.run("brake", "status").out
    assert machine.run("brake", "status", "--json").json["ends_turn"] == ["claude-code", "qwen"]


def test_the_released_pack_ends_the_turn_after_the_command_that_status_names(tmp_path):
    home = unpack("home", tmp_path)

    def goes_on():
        return [replies(home, "claude-code", "PreToolUse")[0].get("continue", True) for _ in range(2)][-1]

    assert "Run `methodpack sync`" in home.run("brake", "status").out
    home.run("sync")
    assert goes_on()
    assert "after `methodpack upgrade brake --scope user`" in home.run("brake", "status").out
    home.run("upgrade", "brake", "--scope", "user")
    assert not goes_on()
    assert "earlier methodpack" not in home.run("brake", "status").out
