"""Finding what a host's own plugin manager has installed, from the host's settings."""

import os
import re
import shlex
from collections.abc import Iterable, Iterator
from contextlib import suppress

from msgspec import Struct

from methodpack.errors import Refusal
from methodpack.formats import jsonc
from methodpack.hosts.catalog import Catalog, find_profile
from methodpack.hosts.host import Host, host_at
from methodpack.hosts.profile import Profile
from methodpack.intent.predecessors import PREDECESSORS
from methodpack.packs.model import Pack
from methodpack.runtime.files import parse_toml
from methodpack.storage import Disk


class Listing(Struct, frozen=True):
    """Where a host lists its plugins."""

    host: str
    paths: tuple[str, ...]  # Of several that name a plugin, the last decides.
    key: str
    removal: str  # Advice, in which {name} is the plugin and {path} the file.
    # Its record of installed plugins, if one that is installed and switched off still hides our own.
    installed: str = ""


class HostPlugin(Struct, frozen=True):
    host: str
    name: str
    path: str
    scope: str  # That of the file.
    removal: str
    is_on: bool


IMPORTED_HOST = "claude-code"  # The one whose plugins `import` takes over.
_OURS = "local-path"  # The source of the plugins that methodpack lists for Kimi Code.
_EDIT = "Remove {name} from {path}."
LISTINGS = (
    Listing(
        "claude-code",
        ("{home}/settings.json", ".claude/settings.json", ".claude/settings.local.json"),
        "enabledPlugins",
        "Uninstall {name} under /plugin, or remove it from {path}.",
        installed="{home}/plugins/installed_plugins.json",
    ),
    Listing("codebuddy", ("{home}/settings.json",), "enabledPlugins", "Set {name} to false in {path}."),
    Listing("codex", ("{home}/config.toml",), "plugins", "Set `enabled = false` for {name} in {path}."),
    Listing(
        "opencode",
        ("{home}/opencode.json", "{home}/opencode.jsonc", "opencode.json", "opencode.jsonc"),
        "plugin",
        _EDIT,
    ),
    Listing("kimi-code", ("{home}/plugins/installed.json",), "plugins", "Remove {name} under /plugins."),
    Listing("pi", ("{home}/settings.json", ".pi/settings.json"), "packages", _EDIT),
)
_BY_HOST = {each.host: each for each in LISTINGS}


def of_predecessor(disk: Disk, catalog: Catalog, pack: str) -> list[HostPlugin]:
    """Return the predecessor's pack wherever a host's own plugin manager has it switched on."""
    pattern = PREDECESSORS[pack].plugin
    found = _matching(disk, (find_profile(catalog, host) for host in _BY_HOST), pattern) if pattern else ()
    return [each for each in found if each.is_on]


def switched_on(disk: Disk, profile: Profile, scope: str) -> list[HostPlugin]:
    """Return the plugins that a host's settings of one scope switch on, whatever the other scopes say."""
    return [each for each in _listed(disk, profile) if each.is_on and each.scope == scope]


def twins(disk: Disk, hosts: Iterable[Host], pack: Pack, plugin: str) -> list[HostPlugin]:
    """Return the plugins of these hosts' own that double a pack or hide it. `plugin` is its listed name."""
    name = "|".join(map(re.escape, filter(None, (pack.name, plugin, *pack.known_as[:1]))))
    # As NAME@MARKETPLACE, or as the end of a source. Claude Code calls our own folder NAME@skills-dir.
    pattern = rf"(?i)\A({name})(@(?!skills-dir\Z)|\Z)|[/:]({name})(\.git)?([@#][^/]*)?\Z"
    found = _matching(disk, (host.profile for host in hosts), pattern)
    return [each for each in found if each.is_on or (pack.plugin and each.name.startswith(f"{pack.name}@"))]


def effect(twin: HostPlugin, pack: Pack) -> str:
    """Return what a twin does to the model's view of the pack."""
    if not twin.is_on:
        return f"{twin.host} has its own plugin {twin.name}, which hides {pack.name} though it is disabled"
    parts = "the skills and the bootstrap" if pack.entry else "its parts"
    result = f"{parts} can arrive twice, or in that version"
    return f"{twin.host} also loads {pack.name} as its own plugin {twin.name}, so {result}"


def remedy(twin: HostPlugin, scope: str) -> str:
    """Return how to be rid of a twin of a pack that is installed at this scope."""
    if (twin.host, twin.scope, twin.is_on) != (IMPORTED_HOST, scope, True) or "@" not in twin.name:
        return twin.removal
    command = f"methodpack import {shlex.quote(twin.name.partition('@')[0])}"
    command += f" --scope {scope}" * (scope != "user")
    return f"Run `{command}`, which takes it out of {twin.path} and keeps your edits."


def warnings(disk: Disk, hosts: Iterable[Host], pack: Pack, plugin: str, scope: str) -> list[str]:
    """Return a warning, with its remedy, for each twin of a pack."""
    return [
        f"Warning: {effect(each, pack)}. {remedy(each, scope)}" for each in twins(disk, hosts, pack, plugin)
    ]


def _matching(disk: Disk, profiles: Iterable[Profile], pattern: str) -> Iterator[HostPlugin]:
    """Yield the plugins that a host acts on here, each as the file that decides has it."""
    for profile in {each.host: each for each in profiles if each.host in _BY_HOST}.values():
        found = {each.name: each for each in _listed(disk, profile) if re.search(pattern, each.name)}
        record = _BY_HOST[profile.host].installed if found else ""
        installed = record and _read(disk, host_at(profile, disk.places, "user").path(record), "plugins")
        hiding = [name for name, copies in installed.items() if copies] if isinstance(installed, dict) else []
        yield from (each for each in found.values() if each.is_on or each.name in hiding)


def _listed(disk: Disk, profile: Profile) -> Iterator[HostPlugin]:
    host, listing = host_at(profile, disk.places, "user"), _BY_HOST[profile.host]
    own = {host.path(each) for each in listing.paths if each.startswith("{home}")}
    for path in dict.fromkeys(map(host.path, listing.paths)):
        scope = "user" if path in own else "local" if path.endswith(".local.json") else "project"
        for name, is_on in _states(_read(disk, path, listing.key)):
            yield HostPlugin(
                host.name, name, path, scope, listing.removal.format(name=name, path=path), is_on
            )


def _read(disk: Disk, path: str, key: str) -> object:
    with suppress(Refusal, OSError):  # The host loads no plugin from a broken file, and it is not ours.
        if os.path.isfile(path) and key in (text := disk.text(path) or ""):
            document = parse_toml(text, path) if path.endswith(".toml") else jsonc.parse(text)
            return document.get(key) if isinstance(document, dict) else None
    return None


def _states(listed: object) -> Iterable[tuple[str, bool]]:
    """Return each plugin's name and whether it is on, from a table of switches or a list of sources."""
    if isinstance(listed, dict):
        return [
            (name, bool(value.get("enabled", True) if isinstance(value, dict) else value))
            for name, value in listed.items()
        ]
    items = listed if isinstance(listed, list) else []
    records = (each if isinstance(each, dict) else {"source": each} for each in items)
    return [
        (str(each.get("id") or each.get("source")), bool(each.get("enabled", True)))
        for each in records
        if each.get("source") != _OURS
    ]
