"""The brake and the budgets on real hosts."""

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
def test_a_call_does_not_run_under_the_brake_and_runs_after_release(host: str, machine: Machine) -> None:
    install(machine, host)
    write(machine.root / "stand-in/server.py", SERVER)
    manifest = write(machine.root / "stand-in/pack.toml", SERVER_PACK)
    machine.run("install", manifest.parent, "--host", host, "--allow-hooks")
    machine.run("brake", "on", "--project", ".", "--reason", "WRONG-BRANCH")
    script = [Shell("touch made"), *map(Reply, HANDOFF_CALLS.get(host, [ToolCall(STATUS)]))]
    flags = ["--allowedTools", STATUS] if host == "claude-code" else []

    answer = ask(host, machine.home, machine.project, script=script, flags=flags)

    assert not (machine.project / "made").exists()
    assert "WRONG-BRANCH" in answer.turns[1].text
    assert "TOOL-ANSWERED" in answer.turns[-1].text
    (denial,) = audited(machine, "denial")
    (conversation,) = machine.run("brake", "status", "--json").json["conversations"]
    assert (denial["host"], denial["session"]) == (host, conversation["session"])

    machine.run("brake", "off")
    answer = ask(host, machine.home, machine.project, script=[Shell("touch made")])

    assert (machine.project / "made").exists(), answer


@pytest.mark.parametrize("host", ["claude-code", "codex", "gemini"])
def test_a_budget_counts_the_real_transcript_and_stops(host: str, machine: Machine) -> None:
    install(machine, host)
    machine.run("budget", "set", "1500", "--stop")
    # The pause stands for the time that a model takes, in which the host writes out its transcript.
    calls = [Reply(shell_call(host, f"touch {name}; sleep 0.3"), USAGE) for name in ("one", "two", "three")]

    answer = ask(host, machine.home, machine.project, script=[Shell("true"), *calls])

    assert (machine.project / "one").exists() and not (machine.project / "three").exists()
    assert "budget of 1,500 tokens" in answer.turns[-1].text
    assert used(machine) == 3 * USAGE.total + 2 * Usage().total
    assert [each["mark"] for each in audited(machine, "budget") if "mark" in each] == ["100"]


@pytest.mark.parametrize("host", SUBAGENTS)
def test_a_resumed_conversation_and_its_subagent_count_once(host: str, machine: Machine) -> None:
    install(machine, host)
    machine.run("budget", "set", "1M")
    script = [Shell("true"), *(Reply(content, USAGE) for content in SUBAGENTS[host])]

    first = ask(host, machine.home, machine.project)
    second = ask(host, machine.home, machine.project, script=script, flags=RESUME[host])

    plain_turns = len(first.turns) + len(second.turns) - 2
    assert used(machine) == 2 * USAGE.total + plain_turns * Usage().total
