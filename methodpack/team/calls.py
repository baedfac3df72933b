"""The files that a tool call reads or edits.

`runtime.tool_calls` translates whole calls, with `re` and `json`. This finds only the paths, without either.
"""

from __future__ import annotations

import os

from methodpack.runtime.quick_json import parse
from methodpack.team.desk import storable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any

EDITS = ("Edit", "Write", "MultiEdit", "NotebookEdit")
MAX_FILES, MAX_PATH = 200, 4096
_PATH_KEYS = ("file_path", "filePath", "notebook_path", "path")
_PATCH_HEADERS = ("*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: ")


def arguments_of(given: object) -> dict[str, Any]:
    if isinstance(given, str):
        try:
            given = parse(given)
        except ValueError:
            return {"input": given}
    return given if isinstance(given, dict) else {}


def files_of(dialect: Mapping[str, Any], tool: str, given: object, cwd: str) -> tuple[str, list[str]]:
    """Return Claude Code's name for the tool, and the real path of each file."""
    arguments, tools = arguments_of(given), dialect["tools"]
    name = str(tools.get(f"{tool}:{arguments.get('command')}") or tools.get(tool) or tool)
    patch = arguments.get(dialect["patches"][tool], given) if tool in dialect["patches"] else None
    lines = map(str.strip, patch.split("\n") if isinstance(patch, str) else ())
    if named := [line.partition(": ")[2] for line in lines if line.startswith(_PATCH_HEADERS)]:
        name = "Edit"
    elif name == "Read" or name in EDITS:
        named = [arguments[key] for key in _PATH_KEYS if isinstance(arguments.get(key), str)][:1]
    full = (os.path.join(cwd, os.path.expanduser(each)) for each in named[:MAX_FILES] if _is_path(each))
    return name, list(dict.fromkeys(os.path.realpath(each).replace(os.sep, "/") for each in full))


def _is_path(text: str) -> bool:
    return "\0" not in text and len(text) <= MAX_PATH and storable(text) == text


def is_in(root: str, path: str) -> bool:
    """Tell whether a file is of this checkout, and not of another that lies inside it."""
    while (path := os.path.dirname(path)).startswith(f"{root}/"):
        if os.path.exists(f"{path}/.git"):
            return False
    return path == root
