"""Ask a real host something, in a throwaway home, and see what it sends to the model."""

import json
import os
import pwd
import re
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from methodpack.doctor.live.fake_api import FakeApi, Request
from methodpack.doctor.live.launch import launch
from methodpack.doctor.live.replies import CustomToolCall, Reply, ToolCall
from tests.hosts import namespace
from tests.hosts.install import BIN, CACHE

_PROBES = tomllib.loads(Path(__file__).with_name("probes.toml").read_text(encoding="utf-8"))
_SHELLS = tomllib.loads(Path(__file__).with_name("shells.toml").read_text(encoding="utf-8"))

HOSTS = tuple(_PROBES)
PATH = f"{BIN}:/usr/bin:/bin"


@dataclass(frozen=True)
class Shell:
    """A step of a script: the model runs this command with the host's own shell tool."""

    command: str


@dataclass(frozen=True, repr=False)
class Answer:
    exit_code: int
    stdout: str
    stderr: str
    requests: tuple[Request, ...]

    @property
    def turns(self) -> list[Request]:
        """The requests that offer tools: the first one, then one after each tool result."""
        return [request for request in self.requests if request.is_turn]

    @property
    def text(self) -> str:
        """Every string of the first turn. Fails without one, so that a dead host proves no absence."""
        assert self.turns, f"the host never asked the model: {self}"
        return self.turns[0].text

    def __repr__(self) -> str:
        paths = [request.path for request in self.requests]
        return f"exit {self.exit_code}, requests {paths}\nstdout: {self.stdout}\nstderr: {self.stderr}"


def ask(
    host: str,
    home: Path,
    cwd: Path,
    prompt: str = "hello",
    env: Mapping[str, str | None] | None = None,
    script: Sequence[Reply | Shell] = (),
    *,
    flags: Sequence[str] = (),
    afterwards: Reply | None = None,
    deadline: float = 120,
) -> Answer:
    """Run `host` once. `env` is laid over the probe's, None unsetting; `flags` end the command line.

    A `Shell` in the script also switches on whatever the host needs to run it unattended.
    """
    assert namespace.is_isolated(), namespace.REFUSAL
    assert home.resolve() != Path(pwd.getpwuid(os.getuid()).pw_dir).resolve(), "that is the real home"
    probe = _PROBES[host]
    shell = _SHELLS[host] if any(isinstance(step, Shell) for step in script) else {}
    replies = [Reply(shell_call(host, step.command)) if isinstance(step, Shell) else step for step in script]

    with FakeApi(replies, afterwards or Reply()) as api, TemporaryDirectory() as scratch:
        values = {"url": api.url, "prompt": prompt, "home": str(home), "scratch": scratch}
        for name, text in probe.get("files", {}).items():
            file = Path(_fill(name, values))
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(_fill(text, values), encoding="utf-8")
        environment = {
            "HOME": str(home),
            "PATH": PATH,
            "LANG": "C.UTF-8",
            "TMPDIR": scratch,
            # Copilot would unpack 235 MB of itself into every new home.
            "COPILOT_PKG_CACHE_HOME": str(CACHE / "copilot/unpacked"),
            **{name: _fill(value, values) for name, value in probe["env"].items()},
            **shell.get("env", {}),
            **(env or {}),
        }
        program, *arguments = (_fill(word, values) for word in probe["command"])
        outcome = launch(
            # By its full path, so that a test's own PATH cannot choose another copy of the host.
            [str(BIN / program), *arguments, *shell.get("flags", ()), *flags],
            cwd=cwd,
            env={name: value for name, value in environment.items() if value is not None},
            deadline=deadline,
        )
    assert outcome.exit_code is not None, f"{host} was still running after {deadline} s: {outcome}"
    return Answer(outcome.exit_code, outcome.stdout, outcome.stderr, api.requests)


def shell_call(host: str, command: str) -> ToolCall | CustomToolCall:
    """The bare tool call behind `Shell`, without the permission to run it."""
    shell = _SHELLS[host]
    values = {"command": command, "command_json": json.dumps(command)}
    if "input" in shell:
        return CustomToolCall(shell["tool"], _fill(shell["input"], values))
    return ToolCall(shell["tool"], {name: _fill(value, values) for name, value in shell["arguments"].items()})


def _fill(template: str, values: Mapping[str, str]) -> str:
    # Not str.format: the templates hold JSON, TOML and JavaScript, whose braces must stay.
    return re.sub(r"\{(\w+)\}", lambda match: values.get(match[1], match[0]), template)
