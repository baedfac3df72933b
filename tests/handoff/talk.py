"""A conversation as a host has it: the installed hook commands, run with the host's payloads."""

import json
import random
import string
import subprocess
from itertools import count

from tests.machine import write

BEGIN = "BEGIN HANDOFF RECORD"
_NUMBERS = count(1)


class Talk:
    def __init__(self, machine, host="claude-code", session=None, env=None):
        self.machine = machine
        self.host = host
        self.session = session or f"session-{next(_NUMBERS)}"
        self.transcript = machine.root / f"{self.session}.jsonl"
        self.env = machine.env | (env or {})

    def launch(self, event, python=(), **details):
        """`python` replaces the launcher script with an interpreter and its flags."""
        data = self.machine.home / ".local/share/methodpack"
        program = [*python, data / "lib/main.py"] if python else ["/bin/sh", data / "hook"]
        facts = {"session_id": self.session, "transcript_path": str(self.transcript), **details}
        payload = write(self.machine.root / "payloads" / str(next(_NUMBERS)), json.dumps(facts))
        with payload.open() as stdin:
            return subprocess.Popen(
                [*program, event, self.host, "user", "handoff"],
                cwd=self.machine.project,
                env=self.env,
                stdin=stdin,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                text=True,
            )

    def send(self, event, **details):
        return reply_of(self.launch(event, **details))

    def start(self, source="startup"):
        """What the model is given."""
        return context_of(self.send("start", source=source))

    def say(self, prompt):
        return context_of(self.send("prompt", prompt=prompt))

    def use(self, tool, **arguments):
        return self.send("after-tool", tool_name=tool, tool_input=arguments)

    def edit(self, name, text="new\n"):
        return self.use("Write", file_path=str(write(self.machine.project / name, text)), content=text)

    def answer(self, text):
        return self.send("stop", last_assistant_message=text)

    def log(self, *lines):
        """Add to the transcript."""
        self.transcript.parent.mkdir(parents=True, exist_ok=True)
        with self.transcript.open("a") as file:
            file.writelines(json.dumps(line) + "\n" for line in lines)


def reply_of(process):
    out, err = process.communicate()
    assert (process.returncode, err) == (0, "")
    return json.loads(out or "{}")


def context_of(reply):
    nested = reply.get("hookSpecificOutput", reply)
    return nested.get("additionalContext") or nested.get("message", "")


def handoffs(machine):
    return machine.run("handoff", "list", "--json").json["handoffs"]


def record_of(machine):
    return machine.run("handoff", "show", "--json").json["record"]


def newest_file(machine):
    return max(machine.home.glob(".local/state/methodpack/handoff/*/*.json"), key=lambda path: path.name)


def noise(length, alphabet=string.ascii_letters + string.digits):
    """For fake secrets, which a scanner would stop at if they stood in the source."""
    return "".join(random.Random(length).choices(alphabet, k=length))


def files_holding(text, *folders):
    paths = (path for folder in folders for path in folder.rglob("*") if path.is_file())
    return [path for path in paths if text.encode() in path.read_bytes()]


def codex_event(kind, **fields):
    return {"type": "event_msg", "payload": {"type": kind, **fields}}
