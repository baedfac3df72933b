"""A pack's own hooks and MCP server, on every real host."""

import json
from pathlib import Path

import pytest

from methodpack.doctor.live.fake_api import FakeApi
from methodpack.doctor.live.launch import launch
from methodpack.doctor.live.replies import Reply
from tests.hosts.install import BIN
from tests.hosts.rig import HOSTS, Shell, approve_codex_hooks, ask, codex_hooks
from tests.machine import Machine, edit, write

EVENTS = ("start", "prompt", "before-tool", "after-tool", "stop", "end")
RECORDER = """
import json

def record(event, places):
    with open(f"{places.home}/{event['host']}.events", "a") as log:
        print(json.dumps(event), file=log)
    if event["event"] == "before-tool" and "forbidden" in json.dumps(event["input"]):
        return {"deny": "DENIED-BY-PACK"}
    return {"context": f"CONTEXT-OF-{event['event']}", "notice": "NOTICE-OF-PACK"}
"""
SERVER = """
import json, sys

for line in sys.stdin:
    request = json.loads(line)
    results = {
        "initialize": {
            "protocolVersion": request.get("params", {}).get("protocolVersion"),
            "capabilities": {"tools": {}},
            "serverInfo": {"name": "bench", "version": "1"},
        },
        "tools/list": {"tools": [{"name": "vise", "description": "Grip", "inputSchema": {"type": "object"}}]},
    }
    if request["method"] in results:
        reply = {"result": results[request["method"]]}
    else:
        reply = {"error": {"code": -32601, "message": "no such method"}}
    if "id" in request:
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **reply}), flush=True)
"""


def recorder(root: Path, events=EVENTS) -> Path:
    hooks = "".join(f'[[hooks]]\nevent = "{event}"\npython = "recorder:record"\n' for event in events)
    server = '[[servers]]\nname = "workbench"\ncommand = ["{python}", "{pack}/server.py"]\n'
    write(root / "recorder/pack.toml", f'name = "recorder"\nsupport = ["recorder.py"]\n{hooks}{server}')
    write(root / "recorder/recorder.py", RECORDER)
    write(root / "recorder/server.py", SERVER)
    return root / "recorder"


def events_of(machine: Machine, host: str) -> list[dict]:
    return [json.loads(line) for line in (machine.home / f"{host}.events").read_text().splitlines()]


@pytest.fixture(scope="module")
def hooked(tmp_path_factory) -> Machine:
    machine = Machine(tmp_path_factory.mktemp("hooked"))
    machine.git("init")
    machine.run("install", recorder(machine.root), "--allow-hooks", *(f"--host={host}" for host in HOSTS))
    approve_codex_hooks(machine.home)
    return machine


@pytest.mark.parametrize("host", HOSTS)
def test_every_event_reaches_the_pack_and_every_reply_the_model(hooked: Machine, host: str) -> None:
    script = [Shell(f"touch allowed-{host}"), Shell(f"touch forbidden-{host}"), Reply("LAST-WORDS")]

    answer = ask(host, hooked.home, hooked.project, "USER-PROMPT", script=script)

    events = events_of(hooked, host)
    first = {event["event"]: event for event in reversed(events)}
    last_request = answer.turns[2].text
    # Headless, these two exit without ending the conversation.
    assert set(first) == set(EVENTS) - ({"end"} if host in ("kimi-code", "qwen") else set()), answer
    assert [event["event"] for event in events].count("start") == 1
    assert {event["session"] for event in events} == {first["start"]["session"]} != {""}
    assert {event["cwd"] for event in events} == {str(hooked.project)}
    assert "USER-PROMPT" in str(first["prompt"]["payload"]["prompt"])
    assert first["after-tool"]["tool"]
    assert first["after-tool"]["input"]["command"] == f"touch allowed-{host}"
    assert (hooked.project / f"allowed-{host}").exists()
    assert not (hooked.project / f"forbidden-{host}").exists()
    assert "DENIED-BY-PACK" in last_request
    assert {name for name in EVENTS if f"CONTEXT-OF-{name}" in last_request} == {
        name for name, event in first.items() if event["injects"]
    }
    assert last_request.count("CONTEXT-OF-start") == first["start"]["injects"]
    assert "NOTICE-OF-PACK" not in last_request
    assert "workbench" in last_request


def test_codex_runs_hooks_once_approved_and_still_after_an_upgrade(tmp_path: Path) -> None:
    machine = Machine(tmp_path)
    machine.move_in()
    machine.run("install", source := recorder(tmp_path), "--allow-hooks", "--host=codex")
    assert [each["name"] for each in machine.findings()] == ["approval"]
    assert "CONTEXT-OF-start" not in ask("codex", machine.home, machine.project).text

    approve_codex_hooks(machine.home)
    edit(source / "recorder.py", "CONTEXT-OF", "NEWER-CONTEXT-OF")
    machine.run("upgrade", "--allow-hooks")
    machine.run("install", "brake", "--host=codex")
    machine.run("activation-mode", "auto")

    ours = [hook for hook in codex_hooks(machine.home) if hook["command"].endswith("recorder")]
    assert [hook["trustStatus"] for hook in ours] == ["trusted"] * len(EVENTS)
    assert ["brake" in each["detail"] for each in machine.findings()] == [True]
    assert "NEWER-CONTEXT-OF-start" in ask("codex", machine.home, machine.project).text


def test_copilot_runs_a_projects_hooks_once_though_it_reads_claude_codes_too(tmp_path: Path) -> None:
    machine = Machine(tmp_path)
    machine.git("init")
    hosts = ("--host=claude-code", "--host=copilot")
    machine.run("install", recorder(tmp_path), "--allow-hooks", "--scope=project", *hosts)

    text = ask("copilot", machine.home, machine.project, env={"COPILOT_ALLOW_ALL": "true"}).text

    assert text.count("CONTEXT-OF-start") == 1
    assert "workbench" in text
    assert not (machine.home / "claude-code.events").exists()


def test_a_rate_limit_reaches_the_limit_hook(tmp_path: Path) -> None:
    machine = Machine(tmp_path)
    machine.run("install", recorder(tmp_path, ["limit"]), "--allow-hooks", "--host=claude-code")
    # Claude Code kills this hook when it exits, so the conversation is held open until the hook has run.
    script = """
        { echo '{"type": "user", "message": {"role": "user", "content": "hello"}}'
          until [ -s "$HOME/claude-code.events" ]; do sleep 0.1; done
        } | "$0" -p --verbose --input-format=stream-json --output-format=stream-json
    """

    with FakeApi([], Reply("slow down", status=429)) as api:
        env = machine.env | {
            "ANTHROPIC_BASE_URL": api.url,
            "ANTHROPIC_API_KEY": "dummy",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "CLAUDE_CODE_MAX_RETRIES": "0",
        }
        launch(["sh", "-c", script, str(BIN / "claude")], cwd=machine.project, env=env, deadline=60)

    assert [event["event"] for event in events_of(machine, "claude-code")] == ["limit"]


@pytest.mark.parametrize("host", ["claude-code", "qwen"])
def test_the_doctor_explains_hooks_that_a_setting_has_turned_off(tmp_path: Path, host: str) -> None:
    machine = Machine(tmp_path)
    write(machine.home / f".{host.removesuffix('-code')}/settings.json", '{"disableAllHooks": true}')
    machine.run("install", recorder(tmp_path), "--allow-hooks", f"--host={host}")

    assert "CONTEXT-OF-start" not in ask(host, machine.home, machine.project).text
    assert ["disableAllHooks" in each["detail"] for each in machine.findings()] == [True]
