"""A package in apm's own layout, described as the plugin that it would be in Claude Code."""

from collections.abc import Iterator, Sequence
from typing import Any

from methodpack.errors import naming
from methodpack.formats import yaml
from methodpack.packs.apm_hooks import hook_files, hooks_in
from methodpack.packs.plugins import APM_MANIFEST, Plugin, described_by
from methodpack.packs.reading import Reading
from methodpack.packs.tree import join, relative

_SERVER_KEYS = ("command", "args", "env", "url", "headers")


def packages(reading: Reading, root: str, described: Sequence[Plugin]) -> list[Plugin]:
    """Return the apm package at the root, if there is one and nothing else says what the pack is."""
    if "apm-layout" not in reading.rules or reading.tree.kind(join(root, ".apm")) != "folder":
        return []
    is_described = any(not each.in_marketplace for each in described)
    if is_described or any(
        reading.tree.kind(join(root, each)) == "file" for each in ("pack.toml", "SKILL.md")
    ):
        return []
    parts: dict[str, Any] = {
        "commands": _documents(reading, root, "prompts", ".prompt.md"),
        "agents": _documents(reading, root, "agents", ".md"),
        "rules": _documents(reading, root, "instructions", ".instructions.md"),
        "hooks": [hooks_in(reading, root, path) for path in hook_files(reading, root)],
    }
    skills = [each for each in (".apm/skills", "skills") if _has_skills(reading, join(root, each))]
    if not (any(parts.values()) or ".apm/skills" in skills):  # A project that only uses apm.
        return []
    path = join(root, APM_MANIFEST)
    with naming(path):
        manifest = _table(yaml.parse(reading.text(path)) if reading.is_file(path) else None)
    needs = _table(manifest.get("dependencies"))
    if needs.get("apm"):
        cause = "this needs other apm packages, each of which is a pack of its own"
        reading.report("note", path, cause, "Install those that it lists under `dependencies`.")
    parts["mcpServers"] = dict(_servers(reading, path, needs.get("mcp")))
    about = {key: str(manifest.get(key) or "") for key in ("name", "version", "description")}
    return [described_by(about | {"skills": skills} | (parts if any(parts.values()) else {}), path, root)]


def _documents(reading: Reading, root: str, folder: str, suffix: str) -> list[str]:
    """Return the files of one kind. apm also takes prompts and agents from the root itself."""
    inside = join(root, f".apm/{folder}")
    found = reading.files(inside) if reading.tree.kind(inside) == "folder" else ()
    beside = (name for name in reading.tree.names(root) if name.endswith(f".{folder[:-1]}.md"))
    return [*(relative(each, root) for each in found if each.endswith(suffix)), *beside]


def _has_skills(reading: Reading, folder: str) -> bool:
    names = reading.tree.names(folder) if reading.tree.kind(folder) == "folder" else ()
    return any(reading.tree.kind(f"{folder}/{name}/SKILL.md") == "file" for name in names)


def _servers(reading: Reading, path: str, listed: object) -> Iterator[tuple[str, dict[str, Any]]]:
    """Yield the MCP servers that the manifest defines. For the others it gives only a name in a registry."""
    for entry in listed if isinstance(listed, list) else ():
        table = _table(entry)
        if table.get("command") or table.get("url"):
            keys = {key: table[key] for key in _SERVER_KEYS if table.get(key)}
            yield str(table.get("name", "")), {"type": table.get("transport", "stdio"), **keys}
        else:
            cause = f"left out the MCP server {table.get('name', entry)!r}, which is named in a registry"
            reading.report("flaw", path, cause, "Give its `command` or `url`.")


def _table(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}
