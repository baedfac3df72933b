"""One agent sends a message with an MCP tool and another reads it with one, here and in MCP Agent Mail."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any
from urllib.request import ProxyHandler, Request, build_opener

from benchmarks.hub.server import free_port, served, wait_for
from benchmarks.workspace import Failure

RUNS = 40
HELLO = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "bench", "version": "0"}}
Ends = tuple[Callable[[str], object], Callable[[], object]]  # To send a text, and to read the inbox.


def table(scratch: Path, agent_mail: Path | None) -> Iterator[str]:
    yield f"| Medians of {RUNS}, both on SQLite | Send | Receive |\n|---|---|---|"
    with _ours(scratch / "ours") as ends:
        yield _row("methodpack: `notify` and `inbox`, in two homes", *ends)
    if agent_mail:
        with _theirs(scratch / "theirs", agent_mail) as ends:
            yield _row("MCP Agent Mail: `send_message` and `fetch_inbox`", *ends)


def _row(label: str, send: Callable[[str], object], receive: Callable[[], object]) -> str:
    sending, receiving = [], []
    for number in range(RUNS):
        start = time.perf_counter()
        send(text := f"Message {number} of the benchmark")
        middle = time.perf_counter()
        if text not in str(receive()):
            raise Failure(f"{label}: the message did not arrive")
        sending.append(middle - start)
        receiving.append(time.perf_counter() - middle)
    return f"| {label} | {median(sending) * 1000:.0f} ms | {median(receiving) * 1000:.0f} ms |"


def _call(tool: str, **arguments: object) -> dict[str, Any]:
    return {
        "jsonrpc": "2.0",
        "id": 1,
        "method": "tools/call",
        "params": {"name": tool, "arguments": arguments},
    }


@contextmanager
def _ours(folder: Path) -> Iterator[Ends]:
    def ask(server: subprocess.Popen[str], request: dict[str, Any]) -> str:
        assert server.stdin and server.stdout
        print(json.dumps(request), file=server.stdin, flush=True)
        return str(server.stdout.readline()) if "id" in request else ""

    folder.mkdir()
    with served(folder, f"sqlite:///{folder}/hub.sqlite", 1) as hub, ExitStack() as stack:
        servers = []
        for person in ("priya", "omar"):
            (home := folder / person).mkdir()
            (home / "methodpack.toml").write_text('project = "shop"\n')
            start = partial(
                subprocess.Popen, cwd=home, env={"HOME": str(home)}, stdout=subprocess.PIPE, text=True
            )
            start(
                [sys.executable, "-m", "methodpack", "team", "join", hub.url, hub.invite(person)]
            ).communicate()
            server = start([sys.executable, "-m", "methodpack.team.server"], stdin=subprocess.PIPE)
            servers.append(stack.enter_context(server))
            ask(server, {"jsonrpc": "2.0", "id": 0, "method": "initialize", "params": HELLO})
            ask(server, {"jsonrpc": "2.0", "method": "notifications/initialized"})
        yield (
            lambda text: ask(servers[0], _call("notify", dev="omar", message=text)),
            lambda: ask(servers[1], _call("inbox")),
        )


@contextmanager
def _theirs(folder: Path, python: Path) -> Iterator[Ends]:
    """Run it without its language model, and without the log of each call that it prints by default."""
    url = f"http://127.0.0.1:{(port := free_port())}"
    headers = {"Content-Type": "application/json", "Accept": "application/json, text/event-stream"}

    def ask(tool: str, **arguments: object) -> Any:
        request = Request(f"{url}/mcp/", json.dumps(_call(tool, **arguments)).encode(), headers)
        with build_opener(ProxyHandler({})).open(request, timeout=60) as reply:
            return json.load(reply)

    folder.mkdir()
    (folder / ".env").touch()
    env = {"HOME": str(folder), "PATH": os.defpath, "LITELLM_LOCAL_MODEL_COST_MAP": "True"}
    env |= dict.fromkeys(("LLM_ENABLED", "TOOLS_LOG_ENABLED", "LOG_RICH_ENABLED"), "false")
    command = [str(python), "-m", "mcp_agent_mail.http", "--port", str(port), "--log-level", "error"]
    with subprocess.Popen(command, cwd=folder, env=env, stdout=subprocess.DEVNULL) as server:
        try:
            wait_for(f"{url}/health/liveness", server)
            project = {"project_key": str(folder)}
            ask("ensure_project", human_key=str(folder))
            for name in ("BlueLake", "GreenCastle"):
                ask("register_agent", **project, program="bench", model="none", name=name)
            parties = {"sender_name": "BlueLake", "to": ["GreenCastle"]}
            yield (
                lambda text: ask("send_message", **project, **parties, subject="Note", body_md=text),
                lambda: ask("fetch_inbox", **project, agent_name="GreenCastle", include_bodies=True),
            )
        finally:
            server.terminate()
