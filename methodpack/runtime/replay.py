"""Giving the same answer as last time, while all that it came from is unchanged.

Loading the rest of the runtime takes three times as long as starting Python. So a hook that ran none of a
pack's code leaves a note (`replay_notes.py`). Like bytecode, notes are a cache and may be deleted.
This module and all that it imports do without `typing`, `re` and `json`.
"""

from __future__ import annotations

import _imp
import marshal
import os

from methodpack.runtime import conversations, quick_json

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

MAX_BYTES = 2**18  # Of one file that an answer came from.
RUNTIME = os.path.dirname(__file__)


def note_path(cwd: str, event: str, host: str, scope: str, pack: str) -> str:
    return f"{RUNTIME}/__pycache__/replays/{os.stat(cwd).st_ino}/{event}.{host}.{scope}.{pack}"


def inputs(cwd: str, files: Sequence[str], variables: Sequence[str]) -> list[object]:
    """Return the present state of all that an answer can depend on, this code included."""
    code = RUNTIME, os.stat(RUNTIME).st_mtime_ns
    return [cwd, *code, *map(_fingerprint, files), *map(os.environ.get, variables)]


def _fingerprint(path: str) -> bytes | bool:
    """Return a hash of a file, which may hold a secret. For anything else, return whether it exists."""
    if not os.path.isfile(path):
        return os.path.exists(path)
    if (size := os.path.getsize(path)) > MAX_BYTES:
        raise OSError(f"{path} is too large to check at every call")
    with open(path, "rb", buffering=0) as file:
        return _imp.source_hash(0, file.read(size))  # What checks bytecode. `hashlib` is slow to load.


def answers(event: str, host: str, scope: str, pack: str, given: bytes) -> bool:
    """Answer from a note, and return whether there was one that holds."""
    try:
        output = _output(event, host, scope, pack, quick_json.parse(given.decode()))
    except Exception:  # noqa: BLE001 - the usual way meets any real fault too, and reports it.
        return False
    if output is not None:
        with open(1, "wb", closefd=False) as file:
            file.write(output)
    return output is not None


def _output(event: str, host: str, scope: str, pack: str, payload: dict[str, Any]) -> bytes | None:
    cwd = os.path.realpath(payload.get("cwd") or os.curdir)
    with open(note_path(cwd, event, host, scope, pack), "rb") as file:
        note = marshal.loads(file.read())
    if payload.get("source") == "resume" or note["inputs"] != inputs(cwd, note["files"], note["variables"]):
        return None
    if note["record"] and (session := payload.get(note["session"])):
        path = f"{note['told']}/{conversations.folder_name(str(session))}/{host}.{scope}.{pack}"
        conversations.store(path, b"%s %d}" % (note["record"], conversations.host_process()))
    return bytes(note["output"])
