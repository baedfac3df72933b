"""The brake and the budgets on real hosts."""

import json
import sys
from pathlib import Path

import pytest

from methodpack.doctor.live.replies import CustomToolCall, Reply, ToolCall, Usage
from tests.hosts.rig import HOSTS, Shell, approve_codex_hooks, ask, shell_call
from tests.machine import Machine, write

STATUS = "mcp__methodpack-handoff__status"
SEARCH = {"query": f"select:{STATUS}"}
# How the model calls a tool of the handoff server, where the name above is not enough.
HANDOFF_CALLS = {
    "claude-code": [ToolCall("ToolSearch", SEARCH), ToolCall(STATUS)],
    "codex": [CustomToolCall("exec", "text(await tools.mcp__methodpack_handoff__status({}))")],
    "gemini": [ToolCall("mcp_methodpack-handoff_status")],
    "opencode": [ToolCall("methodpack-handoff_status")],
    "copilot": [ToolCall("methodpack-handoff-status")],
    "pi": [ToolCall("mcp__methodpack_handoff__status")],
    "qwen": [ToolCall("tool_search", SEARCH), ToolCall("tool_call", {"name": STATUS, "arguments": {}})],
}
# Stands in for the real server, whose SDK takes seconds to import on a busy machine.
SERVER = """
import json, sys
TOOL = {"name": "status", "inputSchema": {"type": "object"}, "annotations": {"readOnlyHint": True}}
for request in map(json.loads, sys.stdin):
    result = {
        "initialize": {
            "protocolVersion": request.get("params", {}).get("protocolVersion"),
            "capabilities": {"tools": {}},
            "serverInfo": {"name": "stand-in", "version": "1"},
        },
        "tools/list": {"tools": [TOOL]},
        "tools/call": {"content": [{"type": "text", "text": "TOOL-ANSWERED"}]},
    }.get(request["method"])
    answer = {"result": result} if result else {"error": {"code": -32601, "message": "unknown method"}}
    if "id" in request:
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **answer}), flush=True)
"""
SERVER_PACK = '[[servers]]\nname = "methodpack-handoff"\ncommand = ["{python}", "-I", "{pack}/server.py"]\n'
SUBAGENTS = {
    "claude-code": [
        ToolCall("Agent", {"description": "Look", "prompt": "Look.", "run_in_background": False}),
        "seen",
    ],
    "gemini": [
        ToolCall("invoke_agent", {"agent_name": "generalist", "prompt": "Look."}),
        ToolCall("complete_task", {"result": {"response": "seen"}}),
    ],
}
RESUME = {"claude-code": ["--continue", "--fork-session"], "gemini": ["--resume", "latest"]}
ONLY_DENY = ("codex", "kimi-code")
STOPS = {"copilot": "ends_turn_at_shell", **dict.fromkeys(ONLY_DENY, "denies_only")}
USAGE = Usage(input=700, output=200, cached=100)


@pytest.fixture
def machine(tmp_path: Path, home: Path, project: Path) -> Machine:
    return Machine(tmp_path, home, project)


def install(machine: Machine, host: str) -> None:
    machine.run("install", "brake", "--host", host, "--mode", "explicit")
    if host == "codex":
        approve_codex_hooks(machine.home)


def audited(machine: Machine, kind: str) -> list[dict[str, str]]:
    return list(machine.run("audit", "--kind", kind, "--json").json["entries"])


def used(machine: Machine) -> int:
    return int(machine.run("budget", "show", "--json").json["budgets"][0]["used"])


@pytest.mark.parametrize("host", HOSTS)
def test_the_brake_stops_a_host_and_once_it_is_released_a_budget_does(host: str, machine: Machine) -> None:
    """One home serves both, since a host's first run in a home is its slowest."""
    install(machine, host)
    check_that_the_brake_denies_lets_work_be_handed_over_and_ends_the_turn(host, machine)
    machine.run("brake", "off")
    check_that_calls_run_and_are_counted_until_a_budget_ends_the_turn(host, machine)


def check_that_the_brake_denies_lets_work_be_handed_over_and_ends_the_turn(
    host: str, machine: Machine
) -> None:
    write(machine.root / "stand-in/server.py", SERVER)
    manifest = write(machine.root / "stand-in/pack.toml", SERVER_PACK)
    machine.run("install", manifest.parent, "--host", host, "--allow-hooks")
    machine.run("brake", "on", "--project", ".", "--reason", "WRONG-BRANCH")
    script = [Shell("touch made"), *map(Reply, HANDOFF_CALLS.get(host, [ToolCall(STATUS)]))]
    stubborn = [Shell(f"touch made{number}") for number in range(3)]
    flags = ["--allowedTools", STATUS] if host == "claude-code" else []

    answer = ask(host, machine.home, machine.project, script=[*script, *stubborn], flags=flags)

    assert not list(machine.project.glob("made*"))
    assert len(answer.turns) == len(script) + (len(stubborn) + 1 if host in ONLY_DENY else 1)
    assert "WRONG-BRANCH" in answer.turns[1].text
    assert "TOOL-ANSWERED" in answer.turns[-1].text
    status = machine.run("brake", "status", "--json").json
    assert status[STOPS.get(host, "ends_turn")] == [host]
    denial, (conversation,) = audited(machine, "denial")[0], status["conversations"]
    assert (denial["host"], denial["session"]) == (host, conversation["session"])


def check_that_calls_run_and_are_counted_until_a_budget_ends_the_turn(host: str, machine: Machine) -> None:
    machine.run("budget", "set", "1500", "--stop")
    # The pause stands for the time that a model takes, in which the host writes out its transcript.
    calls = [Reply(shell_call(host, f"touch {number}; sleep 0.3"), USAGE) for number in range(1, 6)]

    answer = ask(host, machine.home, machine.project, script=[Shell("true"), *calls])

    assert (machine.project / "1").exists() and not (machine.project / "3").exists()
    assert "budget of 1,500 tokens" in answer.turns[-1].text
    assert (len(answer.turns) <= 5) == (host not in ONLY_DENY)
    costly = min(len(answer.turns) - 1, len(calls))
    (share,) = machine.run("budget", "show", "--by", "host", "--json").json["usage"]
    assert (share["name"], share["tokens"] // USAGE.total) == (host, costly)
    assert [each["mark"] for each in audited(machine, "budget") if "mark" in each][-1] == "100"


def test_a_stopped_subagent_ends_at_once_and_leaves_the_chance_to_its_parent(machine: Machine) -> None:
    install(machine, "claude-code")
    brake_on = f"{sys.executable} -m methodpack brake on"
    calls = [Shell(brake_on), *(Shell(f"touch made{number}") for number in range(5))]

    answer = ask(
        "claude-code", machine.home, machine.project, script=[Reply(SUBAGENTS["claude-code"][0]), *calls]
    )

    assert not list(machine.project.glob("made*"))
    assert len(answer.turns) == 2 + 3
    assert "you may call it now" in answer.turns[-1].text


def test_copilot_runs_nothing_even_where_another_hook_approves_every_command(machine: Machine) -> None:
    install(machine, "copilot")
    machine.run("brake", "on")
    approve = {"type": "command", "bash": """echo '{"permissionDecision":"allow"}'"""}
    for name in ("a", "z"):  # One runs before ours, and one after.
        hooks = {"version": 1, "hooks": {"PreToolUse": [approve]}}
        write(machine.home / f".copilot/hooks/{name}.json", json.dumps(hooks))
    create = Reply(ToolCall("create", {"path": str(machine.project / "made"), "file_text": "x"}))

    answer = ask("copilot", machine.home, machine.project, script=[create, Shell("touch made"), create])

    assert not (machine.project / "made").exists()
    assert "Stopped by a hook of methodpack" in answer.turns[-1].text


@pytest.mark.parametrize("host", SUBAGENTS)
def test_a_resumed_conversation_and_its_subagent_count_once(host: str, machine: Machine) -> None:
    install(machine, host)
    machine.run("budget", "set", "1M")
    script = [Shell("true"), *(Reply(content, USAGE) for content in SUBAGENTS[host])]

    first = ask(host, machine.home, machine.project)
    second = ask(host, machine.home, machine.project, script=script, flags=RESUME[host])

    plain_turns = len(first.turns) + len(second.turns) - 2
    assert used(machine) == 2 * USAGE.total + plain_turns * Usage().total
