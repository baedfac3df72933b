"""Running a plugin's hooks on a host that does not load plugins, as Claude Code would run them."""

import json
import os
import shutil
import signal
import subprocess
import tempfile
import time
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

from methodpack.runtime import claude_events, gate, matching, plugin_bootstrap, plugin_process
from methodpack.runtime.claude_answers import reply_of
from methodpack.runtime.event_names import NAMES
from methodpack.runtime.pack_code import PLUGIN_DEADLINE, Event, Reply
from methodpack.runtime.places import Places
from methodpack.runtime.plugin_process import Entry
from methodpack.runtime.tool_calls import ToolUse

Payload = Mapping[str, Any]


def replies(places: Places, card: gate.Card, manifest: Entry, event: Event) -> list[Reply]:
    """Run the hooks that match, side by side, and return what they say."""
    host, deadline = event["host"], time.monotonic() + PLUGIN_DEADLINE
    name = NAMES.get(event["event"], event["event"])
    if all(each["event"] != name for each in manifest["plugin_hooks"]):
        return []
    due: dict[str, list[tuple[Entry, Payload]]] = {}
    for payload in claude_events.payloads(card["hosts"][host]["dialect"], event):
        # A command that several matchers lead to runs once.
        hooks = {each["key"]: each for each in manifest["plugin_hooks"] if _is_due(places, each, payload)}
        for key, hook in hooks.items():
            due.setdefault(key, []).append((hook, payload))
    if not due:
        return []
    env = plugin_process.environment(places, card, manifest, host)

    def run(hook: Entry, payload: Payload) -> Reply:
        which = f"The {name} hook of {card['pack']}"
        try:
            code, output, errors = _run(hook, payload, env, places.cwd, deadline)
        except subprocess.TimeoutExpired:
            return {"notice": f"{which} took too long, and is ignored."}
        except OSError as error:
            return {"notice": f"{which} cannot start: {error}."}
        if event["event"] == "start" and plugin_bootstrap.is_delivered(card, host):
            output = plugin_bootstrap.without_bootstrap(places, card, output)
        return reply_of(
            card["pack"], payload, code, *(each.decode(errors="replace") for each in (output, errors))
        )

    # One hook sees the files of a patch in turn, since it may keep state between calls.
    with ThreadPoolExecutor(len(due)) as pool:
        batches = pool.map(lambda calls: [run(*each) for each in calls], due.values())
        return [reply for batch in batches for reply in batch]


def _is_due(places: Places, hook: Entry, payload: Payload) -> bool:
    if hook["event"] != payload["hook_event_name"]:
        return False
    subject = claude_events.SUBJECTS.get(hook["event"])
    if subject and not matching.matches(hook["matcher"], str(payload.get(subject, ""))):
        return False
    if rule := hook["options"].get("if"):
        call = ToolUse(payload.get("tool_name", ""), payload.get("tool_input", {}))
        return subject == "tool_name" and matching.rule_covers(rule, call, places)
    return True


def _run(
    hook: Entry, payload: Payload, env: Mapping[str, str], cwd: str, deadline: float
) -> tuple[int, bytes, bytes]:
    """Return a hook's exit code, output and errors. One that runs in the background has none."""
    options = hook["options"]
    waits = not (options.get("async") or options.get("asyncRewake"))
    with ExitStack() as stack:
        # Files, since a pipe would keep us waiting for whatever the hook leaves running.
        feed, output, errors = (stack.enter_context(tempfile.TemporaryFile()) for _ in range(3))
        if waits and "last_assistant_message" in payload:
            payload = {**payload, "transcript_path": stack.enter_context(_transcript(payload))}
        feed.write(json.dumps(payload, separators=(",", ":")).encode() + b"\n")
        feed.seek(0)
        command = plugin_process.hook_command(hook, env)
        process = subprocess.Popen(
            command, stdin=feed, stdout=output, stderr=errors, cwd=cwd, env=env, start_new_session=True
        )
        if not waits:
            return 0, b"", b""
        try:
            code = process.wait(min(options.get("timeout") or PLUGIN_DEADLINE, deadline - time.monotonic()))
        except subprocess.TimeoutExpired:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL) if hasattr(os, "killpg") else process.kill()
            raise
        output.seek(0)
        errors.seek(0)
        return code, output.read(), errors.read()


@contextmanager
def _transcript(payload: Payload) -> Iterator[str]:
    """Yield a copy of the transcript that ends with the last answer in Claude Code's form.

    Stop hooks look for it there. Any that only search the text find the host's own lines too.
    """
    message = {"role": "assistant", "content": [{"type": "text", "text": payload["last_assistant_message"]}]}
    with tempfile.TemporaryDirectory() as folder:
        path = os.path.join(folder, "transcript.jsonl")
        if os.path.isfile(payload["transcript_path"]):
            shutil.copyfile(payload["transcript_path"], path)
        with open(path, "a", encoding="utf-8") as file:
            line = json.dumps({"type": "assistant", "message": message}, separators=(",", ":"))
            file.write("\n" * bool(file.tell()) + f"{line}\n")
        yield path
