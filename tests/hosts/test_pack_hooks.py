"""A pack's own hooks and MCP server, on every real host."""

import json
from pathlib import Path

import pytest

from methodpack.doctor.live.replies import Reply
from tests.hosts.rig import HOSTS, Shell, approve_codex_hooks, ask
from tests.machine import Machine, write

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
        "tools/list": {"tools": [{"name": "vise", "description": "Grips", "inputSchema": {"type": "object"}}]},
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
    assert set(first) == set(EVENTS), answer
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
