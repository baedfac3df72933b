"""The manifests that hosts define: plugins, extensions and marketplaces."""

import json
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from methodpack.errors import Refusal, unknown
from methodpack.formats.wording import some
from methodpack.packs.model import MARKETPLACES, Requirement, SeveralPlugins
from methodpack.packs.names import MAX_PACK_NAME, kebab
from methodpack.packs.reading import Reading
from methodpack.packs.tree import contained, join
from methodpack.runtime.shapes import as_list

# Most widely used first: the first one that sets a field decides it.
PLUGIN_MANIFESTS = (
    ".claude-plugin/plugin.json",
    ".codex-plugin/plugin.json",
    ".cursor-plugin/plugin.json",
    ".kimi-plugin/plugin.json",
    ".codebuddy-plugin/plugin.json",
    ".github/plugin/plugin.json",
    "kimi.plugin.json",
    "gemini-extension.json",
    "qwen-extension.json",
)
APM_MANIFEST = "apm.yml"
_NAMES_SHOWN = 20
_OUTSIDE = ".."  # The root of an entry whose path leaves the repository.
UNLISTED = "left out skills that the manifest does not list"
_HOST_FILES = ("hooks/hooks.json", "commands", ".claude/commands", "agents", ".mcp.json", ".lsp.json")
_HOST_KEYS = ("hooks", "commands", "agents", "mcpServers", "lspServers")


class Plugin(Struct, frozen=True):
    """A plugin's own manifest, or its entry in a marketplace."""

    path: str
    name: str
    version: str
    description: str
    entry: str
    skills: tuple[str, ...]
    host_keys: tuple[str, ...]
    root: str | None  # None where a marketplace points at another repository.
    remote: str = ""
    requires: tuple[Requirement, ...] = ()
    fields: dict[str, Any] = {}  # As they are written.
    former_names: tuple[str, ...] = ()

    @property
    def in_marketplace(self) -> bool:
        return self.path in MARKETPLACES

    @property
    def is_apm_plugin(self) -> bool:
        """Whether it stands for an apm package that has more than skills."""
        return self.path.rpartition("/")[2] == APM_MANIFEST and "commands" in self.fields


def offered(reading: Reading) -> list[Plugin]:
    """Return the plugins that the source's marketplace lists."""
    if not (path := _marketplace_file(reading)):
        return []
    market = read_json(reading, path)
    entries = market.get("plugins")
    base = _text(market.get("metadata"), "pluginRoot")
    renames = market["renames"].items() if isinstance(market.get("renames"), dict) else ()
    return [
        replace(
            _listed(reading, entry, path, base),
            former_names=tuple(old for old, new in renames if new == entry["name"]),
        )
        for entry in (entries if isinstance(entries, list) else [])
        if _text(entry, "name")
    ]


def marketplace_name(reading: Reading) -> str:
    path = _marketplace_file(reading)
    return _text(read_json(reading, path), "name") if path else ""


def _marketplace_file(reading: Reading) -> str:
    return next(filter(reading.is_file, MARKETPLACES), "")


def kept_elsewhere(reading: Reading, wanted: str) -> Plugin | None:
    """Return the marketplace's entry for the plugin, if that points at another repository."""
    listed = offered(reading) if wanted or not reading.is_file("pack.toml") else []
    chosen = _pick(listed, wanted) if listed else None
    if chosen and chosen.root is None and not _lists_itself(reading, chosen, listed, _manifests(reading, "")):
        return chosen
    return None


def choose(reading: Reading, wanted: str) -> tuple[str, list[Plugin]]:
    """Return the folder of the pack, and the manifests that describe it, the most telling first."""
    listed = offered(reading) if wanted or not reading.is_file("pack.toml") else []
    if not listed:
        own = _manifests(reading, "")
        if wanted and wanted not in (plugin.name for plugin in own):
            raise Refusal(f"this source offers no plugin '{wanted}'", "Leave out --plugin.")
        return "", own
    chosen = _pick(listed, wanted)
    root = chosen.root or ""
    own = _manifests(reading, root)
    if chosen.root is None and not _lists_itself(reading, chosen, listed, own):
        cause = f"the plugin {chosen.name!r} is kept elsewhere"
        raise Refusal(cause, f"Install it from its own source: {chosen.remote!r}.", path=chosen.path)
    return root, [chosen, *own] if len(listed) > 1 else [*own, chosen]


def _lists_itself(reading: Reading, chosen: Plugin, listed: list[Plugin], own: list[Plugin]) -> bool:
    """Tell whether the entry gives the address of the very repository that holds it, as many do."""
    has_skills = reading.tree.kind("skills") == "folder" or reading.tree.kind("SKILL.md") == "file"
    return chosen.name in (plugin.name for plugin in own) or (len(listed) == 1 and has_skills)


def report_host_parts(reading: Reading, root: str, plugins: list[Plugin]) -> None:
    paths = [join(root, name) for name in _HOST_FILES]
    parts = [path for path in paths if reading.tree.kind(path) != "missing" and not _taken(reading, path)]
    if not reading.takes_all:
        parts += (f"'{key}' in {plugin.path}" for plugin in plugins for key in plugin.host_keys)
    for part in parts:
        cause = "left out what is not the plugin's" if reading.takes_all else "left out all but the skills"
        reading.report("note", part, cause, "Name a folder in pack.toml to have it installed.")


def _taken(reading: Reading, path: str) -> bool:
    return path in reading.sources or any(source.startswith(f"{path}/") for source in reading.sources)


def _pick(listed: list[Plugin], wanted: str) -> Plugin:
    by_name = {plugin.name: plugin for plugin in listed}
    if (chosen := by_name.get(wanted or listed[0].name)) and (wanted or len(listed) == 1):
        if chosen.root == _OUTSIDE:  # Refused only now, so that the marketplace's other plugins can be had.
            cause = f"the source of the plugin {chosen.name!r} leaves the pack"
            raise Refusal(cause, "Give a path inside the repository.", path=chosen.path)
        return chosen
    if renamed := next((each.name for each in listed if wanted in each.former_names), None):
        cause = f"the plugin {wanted!r} is now called {renamed!r}"
        raise Refusal(cause, "Install it under that name.", path=listed[0].path)
    if wanted:
        raise unknown("plugin", wanted, list(by_name)).at(listed[0].path)
    cause = f"this marketplace has {len(by_name)} plugins: {some(by_name, _NAMES_SHOWN)}"
    raise SeveralPlugins(cause, listed[0].path, {each.name: each.description for each in listed})


def _manifests(reading: Reading, root: str) -> list[Plugin]:
    paths = [path for name in PLUGIN_MANIFESTS if reading.is_file(path := join(root, name))]
    reading.take(paths)
    plugins = []
    for path in paths:
        with reading.carrying_on():
            plugins.append(described_by(read_json(reading, path), path, root))
    return plugins


def _listed(reading: Reading, entry: dict[str, Any], path: str, base: str) -> Plugin:
    source = entry.get("source", ".")
    remote = _text(source, "repo") or _text(source, "url") or _text(source, "package")
    folder = source if isinstance(source, str) else _text(source, "path")
    if remote and contained("", remote) != "":
        return described_by(entry, path, None, f"{remote}//{folder}" if folder else remote)
    roots = [contained(base, folder), contained("", folder)]
    if roots[0] is None or contained("", base) is None:
        return described_by(entry, path, _OUTSIDE)
    present = (root for root in roots if root is not None and reading.tree.kind(root) != "missing")
    return described_by(entry, path, next(present, roots[0]))


def described_by(data: dict[str, Any], path: str, root: str | None, remote: str = "") -> Plugin:
    skills, needs = data.get("skills"), data.get("dependencies")
    return Plugin(
        path=path,
        name=_text(data, "name"),
        version=_text(data, "version"),
        description=_text(data, "description"),
        entry=_text(data.get("sessionStart"), "skill"),
        skills=tuple(item for item in as_list(skills) if isinstance(item, str)),
        host_keys=tuple(key for key in _HOST_KEYS if data.get(key)),
        root=root,
        remote=remote,
        requires=tuple(filter(None, map(_requirement, needs if isinstance(needs, list) else ()))),
        fields=data,
    )


def _requirement(written: object) -> Requirement | None:
    """Return a dependency that is written as NAME, as NAME@MARKETPLACE or as a table."""
    table = {"name": written} if isinstance(written, str) else written
    plugin, _, marketplace = _text(table, "name").partition("@")
    name, marketplace = kebab(plugin, MAX_PACK_NAME), marketplace or _text(table, "marketplace")
    other_name = plugin if plugin != name else ""
    return Requirement(name, _text(table, "version"), "", marketplace, other_name) if name else None


def read_json(reading: Reading, path: str) -> dict[str, Any]:
    try:
        data = json.loads(reading.text(path))
    except json.JSONDecodeError as error:
        raise Refusal(f"invalid JSON: {error.msg}", "Mend that line.", path=path, line=error.lineno) from None
    except (RecursionError, ValueError):
        raise Refusal("JSON nested too deeply or with too long a number", "Mend it.", path=path) from None
    if not isinstance(data, dict):
        raise Refusal(
            "a manifest must be a JSON object", "Put its fields between { and }.", path=path, line=1
        )
    return data


def _text(table: object, key: str) -> str:
    value = table.get(key) if isinstance(table, dict) else None
    # JSON can spell half a surrogate pair, which no file could hold.
    return value.encode(errors="replace").decode() if isinstance(value, str) else ""
