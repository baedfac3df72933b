"""Running a pack's own hooks and servers. docs/packs.md gives the protocol."""

import importlib
import io
import json
import os
import sys
from collections.abc import Mapping, Sequence
from typing import Any

from methodpack.errors import Refusal
from methodpack.runtime.deadline import warn as warn
from methodpack.runtime.places import Places
from methodpack.runtime.shapes import fits

MANIFEST = ".manifest.json"
DECLINED = ".declined"  # Stands in place of the manifest when the user has chosen to do without the code.
FORMAT = 1
PLUGIN_DEADLINE = 55  # Seconds for all of a plugin's hooks at one event. Hosts give the launcher a minute.
FIELDS = {
    "session": "session_id",
    "transcript": "transcript_path",
    "tool": "tool_name",
    "input": "tool_input",
}
REPLY_KEYS = ("context", "notice", "deny", "ask", "halt")
_MANIFEST = {
    "hooks": [{"event": str, "command": [str], "python": str, "timeout": int, "always": bool}],
    "servers": [{"name": str, "command": [str]}],
    "plugin_hooks?": [{"key": str, "event": str, "matcher": str, "options": dict}],
}
_REPLY_HINT = 'A reply is an object such as {"context": "text"}, or notice, deny, ask or halt.'

Event = dict[str, Any]
Reply = Mapping[str, str]  # Any of REPLY_KEYS.


def folder_of(places: Places, card: Mapping[str, Any]) -> str:
    return f"{places.data}/code/{os.path.basename(card['code'])}"


def folder_of_files(places: Places, card: Mapping[str, Any]) -> str:
    """Return the folder that the code runs in. A plugin has one for each version of its prose."""
    folder = folder_of(places, card)
    if "plugin" not in card:
        return folder
    # After a pull the card can name prose that only `sync` will bring. The code is the same in each.
    roots = [f"{folder}/{name}" for name in os.listdir(folder) if not name.startswith(".")]
    named = f"{folder}/{card['plugin']['root']}"
    return named if named in roots else max(roots, key=os.path.getmtime, default=folder)


def awaits_consent(places: Places, card: Mapping[str, Any]) -> bool:
    """Return whether the card names code that this machine's user has neither allowed nor declined."""
    folder = folder_of(places, card)
    return bool(card["code"]) and not any(os.path.exists(f"{folder}/{name}") for name in (MANIFEST, DECLINED))


def manifest(places: Places, card: Mapping[str, Any]) -> dict[str, Any]:
    """Return the card's hooks and servers: none unless the user has allowed them, in our format."""
    path = f"{folder_of(places, card)}/{MANIFEST}"
    nothing: dict[str, Any] = {"hooks": [], "servers": []}
    try:
        with open(path, "rb") as file:
            found = json.load(file)
    except FileNotFoundError:
        return nothing
    except (ValueError, RecursionError):
        found = None
    if fits(found, {"format": int}) and found["format"] != FORMAT:
        return nothing
    if not fits(found, _MANIFEST):
        raise Refusal("the file is damaged", "Run `methodpack doctor --fix`.", path=path)
    return dict(found)


def neutral_fields(payload: Mapping[str, Any], names: Mapping[str, str]) -> Event:
    return {key: payload.get(names.get(key, usual)) or "" for key, usual in FIELDS.items()}


def tool_python(places: Places) -> str:
    """Return the interpreter of methodpack's own environment, which has our libraries."""
    with open(f"{places.data}/interpreters", "rb") as file:
        return os.fsdecode(file.read().splitlines()[1])


def command_line(places: Places, folder: str, command: Sequence[str]) -> list[str]:
    return [tool_python(places) if word == "{python}" else word.replace("{pack}", folder) for word in command]


def hook_name(event: Event) -> str:
    return f"the {event['event']} hook of {event['pack']}"


def run_hook(places: Places, folder: str, hook: Mapping[str, Any], event: Event) -> Reply:
    """Run a hook and return the parts of its reply that are text. Any other part is reported."""
    reply = (_call if hook["python"] else _start)(places, folder, hook, event) or {}
    if not isinstance(reply, Mapping):
        raise Refusal(f"it returned a value of type {type(reply).__name__}", _REPLY_HINT)
    texts = {}
    for key in REPLY_KEYS:
        if isinstance(value := reply.get(key) or "", str):
            texts[key] = value
            continue
        warn(f"methodpack: {hook_name(event)} gave a '{key}' of type {type(value).__name__}. {_REPLY_HINT}")
        if key in ("deny", "ask", "halt"):  # The guard meant to stop the call, however it said so.
            texts[key] = f"Denied by {hook_name(event)}."
    return {key: text for key, text in texts.items() if text}


def _call(places: Places, folder: str, hook: Mapping[str, Any], event: Event) -> object:
    module, function = hook["python"].split(":")
    sys.path.append(folder)
    stdout, printed = sys.stdout, io.BytesIO()
    sys.stdout = capture = io.TextIOWrapper(printed, "utf-8", "replace", write_through=True)
    try:
        return getattr(importlib.import_module(module), function)(event, places)
    except SystemExit as stop:
        raise Refusal(f"it called sys.exit({stop.code!r})", "A Python hook returns its reply.") from None
    finally:
        sys.stdout = stdout
        if not capture.closed and (text := printed.getvalue().decode(errors="replace").strip()):
            warn(f"methodpack: {hook_name(event)} printed this, which is no reply: {text}")


def _start(places: Places, folder: str, hook: Mapping[str, Any], event: Event) -> object:
    import subprocess  # Costs a quarter of a hook's time, which hooks in Python need not pay.

    done = subprocess.run(
        command_line(places, folder, hook["command"]),
        input=json.dumps(event).encode(),
        stdout=subprocess.PIPE,
        cwd=places.cwd,
        timeout=hook["timeout"],
        check=True,
    )
    text = done.stdout.decode(errors="replace").strip()
    return json.loads(text) if text.startswith("{") else {"context": text}


def serve(places: Places, card: Mapping[str, Any], name: str) -> None:
    """Replace this process with the named server. It returns only if there is no such server."""
    from methodpack.runtime.replacing import replace_process  # Only servers need it.

    for server in manifest(places, card)["servers"]:
        if server["name"] == name:
            command = command_line(places, folder_of(places, card), server["command"])
            replace_process(command, places.env)
