"""The hooks of an apm package, in Claude Code's form. apm takes Copilot's too, and paths from the file."""

import posixpath
import re
from collections.abc import Callable
from functools import partial
from typing import Any

from methodpack.packs.code_files import read_table
from methodpack.packs.paths import ROOT
from methodpack.packs.reading import Reading
from methodpack.packs.tree import contained, join, relative

_EVENTS = {"UserPromptSubmitted": "UserPromptSubmit", "AgentStop": "Stop"}
_KEYS = {"bash": "command", "timeoutSec": "timeout"}
_OTHER_HOST = r"(?!.*claude).*\b(?:antigravity|codex|copilot|cursor|gemini|kiro|vscode|windsurf)\b"


def hook_files(reading: Reading, root: str) -> list[str]:
    """Return the files of hooks. One that is named for another host mostly repeats a general one."""
    folders = (join(root, each) for each in (".apm/hooks", "hooks"))
    found: dict[str, str] = {}
    for folder in (each for each in folders if reading.tree.kind(each) == "folder"):
        for name in reading.tree.names(folder):
            if name.endswith(".json") and name != "package.json":
                found.setdefault(name.lower(), f"{folder}/{name}")
    general = [path for name, path in found.items() if not re.match(_OTHER_HOST, name)]
    for path in (each for each in found.values() if general and each not in general):
        reading.report("note", path, "left out hooks that are named for another host")
    return general or list(found.values())


def hooks_in(reading: Reading, root: str, path: str) -> dict[str, Any]:
    """Return a file's groups of hooks by event. What has neither form is passed on, to be reported."""
    reading.take([path] if reading.is_file(path) else [])
    table = read_table(reading, path) or {}
    anchored = partial(_anchored, reading, root, posixpath.dirname(path))
    found: dict[str, Any] = {}
    for name, groups in (table["hooks"] if isinstance(table.get("hooks"), dict) else table).items():
        if not isinstance(groups, list):
            continue
        if name[:1].islower():
            cause = "these hooks are written for Copilot, but get Claude Code's input on every host"
            reading.report("note", path, cause, "Check what their scripts read.")
        event = name[:1].upper() + name[1:]
        found.setdefault(_EVENTS.get(event, event), []).extend(_group(each, anchored) for each in groups)
    return found


def _group(group: Any, anchored: Callable[[str], str]) -> Any:
    def hook(written: Any) -> Any:
        if not isinstance(written, dict):
            return written
        keys = {_KEYS.get(key, key): written[key] for key in written if key not in ("matcher", "powershell")}
        return keys | {"command": anchored(keys["command"])} if isinstance(keys.get("command"), str) else keys

    if not isinstance(group, dict) or not isinstance(hooks := group.get("hooks", [group]), list):
        return group
    return {"matcher": group.get("matcher"), "hooks": list(map(hook, hooks))}


def _anchored(reading: Reading, root: str, folder: str, command: str) -> str:
    """Return the command with each file of the package named from the plugin's root."""

    def from_root(found: re.Match[str]) -> str:
        starts = (folder, root) if found["start"] == "." else (root,)
        paths = (contained(each, found["rest"]) for each in starts)
        path = next((each for each in paths if each and reading.tree.kind(each) == "file"), None)
        if path is None:
            return found[0]
        quote = "" if command[: found.start()].count('"') % 2 else '"'
        return f"{quote}{ROOT}/{relative(path, root)}{quote}"

    command = re.sub(r"\$\{(?:CURSOR_|KIRO_)?PLUGIN_ROOT\}", ROOT, command)
    return re.sub(rf"""(?<![^\s"=])(?P<start>\.|{re.escape(ROOT)})/(?P<rest>[\w./-]+)""", from_root, command)
