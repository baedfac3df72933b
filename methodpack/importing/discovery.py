"""Asking each tool's records what it has installed in a scope. What none of them claims is hand-made."""

from collections.abc import Callable, Iterator

from methodpack.errors import Refusal
from methodpack.hosts.catalog import Catalog
from methodpack.importing import apm, by_hand, claude_plugins, skills_cli
from methodpack.importing.folders import loose_skills
from methodpack.importing.found import Found, Tool
from methodpack.storage import Disk


def discover(disk: Disk, catalog: Catalog, scope: str) -> list[Found]:
    disk.require_project(scope)
    plugins = _from("claude-code", lambda: claude_plugins.find(disk, catalog, scope))
    if scope == "local":  # A skill's folder does not tell whether it is the project's or this checkout's.
        return plugins
    loose = loose_skills(disk, catalog, scope)
    recorded = _from("apm", lambda: apm.find(disk, scope, loose))
    loose = _unclaimed(loose, recorded)
    recorded += _from("npx-skills", lambda: skills_cli.find(disk, scope, loose))
    if any(each.kind == "file" for each in recorded):  # Then no one can tell which skills have a source.
        return [*plugins, *recorded]
    return [*plugins, *recorded, *by_hand.find(disk, _unclaimed(loose, recorded))]


def _from(tool: Tool, find: Callable[[], Iterator[Found]]) -> list[Found]:
    try:
        return list(find())
    except Refusal as error:
        return [Found("file", (error.path or tool).rpartition("/")[2], tool, problem=error)]


def _unclaimed(loose: dict[str, tuple[str, ...]], found: list[Found]) -> dict[str, tuple[str, ...]]:
    claimed = {path for each in found for path in each.copies}
    rest = {name: tuple(each for each in copies if each not in claimed) for name, copies in loose.items()}
    return {name: copies for name, copies in rest.items() if copies}
