"""The before-tool hook without the runtime, which alone would take more than its time.

A conversation's other hooks leave a shortcut: all that the runtime worked out for it, and the files and
variables which that came from. While those are unchanged, the same guard runs from the shortcut. In any other
case, and on any failure, the call takes the usual way, which also reports what is wrong.
"""

from __future__ import annotations

import os
import time
from collections.abc import Mapping, Sequence

from methodpack.runtime.quick_json import parse, spell
from methodpack.team import DAY, calls, guard
from methodpack.team.desk import Desk, storable
from methodpack.team.local_facts import LocalFact
from methodpack.team.settings import TeamSettings
from methodpack.team.store import VERSION, FactStore

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

PATIENCE = 0.9  # Seconds to wait for another writer.
TEXT = "METHODPACK-TEXT"  # Stands for the reply in a shortcut's answers.


class Shortcut(LocalFact):
    KEPT_FOR = DAY

    cwd: str
    files: Sequence[str]
    variables: Sequence[str]
    stamps: Sequence[str]
    desk: Mapping[str, Any]
    host: Mapping[str, bool]
    dialect: Mapping[str, Any]
    answers: Mapping[str, tuple[str, str, int]]  # For each kind of reply: output, errors and exit code.


def shortcut_id(host: str, scope: str, pack: str, session: object) -> str:
    return storable(f"{host} {scope} {pack} {session}")


def stamps(files: Sequence[str], variables: Sequence[str], env: Mapping[str, str]) -> list[str]:
    found = (os.stat(path) if os.path.exists(path) else None for path in files)
    changed = [f"{each.st_ino} {each.st_size} {each.st_mtime_ns}" if each else "" for each in found]
    return changed + [env.get(name, "") for name in variables]


def run(host: str, scope: str, pack: str, given: bytes) -> None:
    """Answer and exit, or return if the call has to take the usual way."""
    try:
        answer = _answer(host, scope, pack, parse(given.decode()), os.environ)
    except Exception:  # noqa: BLE001 - the usual way meets the same fault, and fails open.
        return
    if answer:
        output, errors, code = answer
        os.write(1, output.encode())
        os.write(2, errors.encode(errors="replace"))
        os._exit(code)


def _answer(
    host: str, scope: str, pack: str, payload: dict[str, Any], env: Mapping[str, str]
) -> tuple[str, str, int] | None:
    states = env.get("XDG_STATE_HOME") or f"{env['HOME']}/.local/state"
    store = FactStore(env.get("METHODPACK_STATE_DIR") or f"{states}/methodpack", PATIENCE)
    if store.version() != VERSION or "METHODPACK_GATE_ONLY" in env:
        return None
    way = store.get(Shortcut, shortcut_id(host, scope, pack, payload["session_id"]))
    cwd = os.path.realpath(payload.get("cwd") or os.curdir).replace(os.sep, "/")
    if way is None or way.cwd != cwd or way.stamps != stamps(way.files, way.variables, env):
        return None
    desk = Desk(**{**way.desk, "settings": TeamSettings(**way.desk["settings"])})
    tool, paths = calls.files_of(way.dialect, payload["tool_name"], payload["tool_input"], cwd)
    if not all(calls.is_in(desk.root, path) for path in paths):
        return None
    manners = guard.HostManners(**way.host).during(payload, env)
    inner = list(filter(None, map(desk.relative, paths)))
    for kind, text in guard.before(store, desk, inner, tool in calls.EDITS, manners, time.time()).items():
        output, errors, code = way.answers[kind]
        return output.replace(TEXT, spell(text)[1:-1]), errors.replace(TEXT, text), code
    return "", "", 0
