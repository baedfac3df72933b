"""Taking over from the installers that methodpack replaces: finding their blocks, links and settings."""

import json
import os
import re
import shlex
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from typing import NamedTuple

from msgspec import Struct

from methodpack.errors import naming
from methodpack.formats import blocks
from methodpack.hosts.host import Host, host_at
from methodpack.hosts.profile import Profile
from methodpack.intent import config
from methodpack.packs.model import Setting
from methodpack.runtime.files import BOM
from methodpack.runtime.places import SCOPES, inside
from methodpack.storage import Disk, digest, receipt


class Supplement(Struct, frozen=True):
    """What a predecessor's installer gives its pack, which methodpack must then give it."""

    settings: Mapping[str, Setting]
    lines: Mapping[str, str]  # Added to the template of the full and of the slim block.
    folder: str  # Its skills use these files without spelling out a path to them.
    forewords: Mapping[str, str]  # By skill.


class Predecessor(NamedTuple):
    title: str
    markers: blocks.Markers
    slim: str  # A pattern that only its slim block matches.
    traces: tuple[str, ...]  # What its installer leaves in the home folder.
    source: str = ""  # Where its pack is published.
    checkout: str = ""  # Where its guide says to clone that.
    switch: str = ""  # A JSON file whose `autoConnect` is its mode.
    # Where its markers can enclose the user's text: its own lines, by how they start or by their digests.
    openings: tuple[str, ...] = ()
    digests: tuple[str, ...] = ()
    plugin: str = ""  # A pattern for its name in a host's own list of plugins.
    supplement: Supplement | None = None


_TDD_LINE = "Aegis TDD mode: {{ settings.tdd_mode }}. A later `tdd_mode` overrides this."

PREDECESSORS = {
    "aegis": Predecessor(
        "Aegis",
        blocks.Markers("<!-- AEGIS-ROUTING-BEGIN -->", "<!-- AEGIS-ROUTING-END -->"),
        slim=r"(?i)\A\s*[^\n]*(explicit|only when|显式|仅[当在]|只[有在])[^\n]*\n(\s*\n|\s*\Z)",
        traces=(
            ".config/aegis/installations.json",
            ".config/aegis/agents-md-state.json",
            ".codex/aegis/skills",
        ),
        source="GanyuanRan/Aegis",
        checkout=".codex/aegis",
        openings=("Aegis TDD mode",),
        digests=("0193906c4616", "d0b54b9e3318", "1f432cc35f4e", "21d26326849b", "37fec07a89d5"),
        plugin=r"(?i)\Aaegis(@(?!skills-dir)|\Z)|ganyuan_?ran/aegis\b",
        supplement=Supplement(
            settings={"tdd_mode": Setting("off", ("off", "auto"))},
            lines={
                "full": f"\n{_TDD_LINE} With auto, choose the TDD route by the risk of each change. "
                "With off, work test-first only on request. Either way, verify before you call work done.\n"
                "`aegis-doctor helper-path` says where `<aegis-workspace-helper>` is.\n",
                "slim": f"{_TDD_LINE}\n",
            },
            folder="scripts",
            forewords={
                "update-aegis": "methodpack installed this copy of Aegis, and the updater below does not "
                "reach it. Run `methodpack upgrade aegis` instead. If `methodpack status` gives a git "
                "checkout as the source, run `git pull` there first."
            },
        ),
    ),
    "contextrelay": Predecessor(
        "ContextRelay",
        blocks.Markers("<!-- contextrelay:start -->", "<!-- contextrelay:end -->"),
        slim="ContextRelay is dormant in this workspace",
        traces=(".contextrelay",),
        switch=".contextrelay/activation.json",
    ),
}
_HOSTS_OWN = frozenset({"plugins", "node_modules", ".pi"})
LOOSE_FILES = ("CLAUDE.md", "AGENTS.md")  # In the home or the project.


def old_markers(pack: str) -> blocks.Markers | None:
    return PREDECESSORS[pack].markers if pack in PREDECESSORS else None


def split_block(pack: str, body: str) -> tuple[str, str]:
    """Return the predecessor's own lines of its block, and the user's. An unknown line is the user's."""
    known, theirs, own = PREDECESSORS[pack], "", ""
    for line in body.splitlines(keepends=True) if known.digests else ():
        if line.startswith(known.openings) or digest(line.strip().encode()).startswith(known.digests):
            theirs += line
        else:
            own += line
    return (theirs, own) if own.strip() else (body, "")


def old_state(disk: Disk, path: str, pack: str) -> str | None:
    """Return the state of the predecessor's block in this file, or None if it has none."""
    if pack not in PREDECESSORS:
        return None
    with naming(path):
        body = blocks.read((disk.read(path) or b"").decode(errors="replace"), PREDECESSORS[pack].markers)
    return None if body is None else "slim" if re.search(PREDECESSORS[pack].slim, body) else "full"


def old_blocks(disk: Disk, profiles: Iterable[Profile], pack: str) -> list[str]:
    """Return the files, of these hosts or loose ones, that hold a block of the predecessor's."""
    places, opening = disk.places, PREDECESSORS[pack].markers.begin.encode()
    hosts = [host_at(profile, places, "user") for profile in profiles]
    paths = [host.path(file.path) for host in hosts for file in host.layout.instructions]
    paths += [f"{folder}/{name}" for folder in (places.home, places.project) for name in LOOSE_FILES]
    # By their bytes first, so that a broken file of some other host's stops nothing.
    files = [path for path in dict.fromkeys(paths) if os.path.isfile(path) and os.access(path, os.R_OK)]
    return [path for path in files if opening in (disk.read(path) or b"") and old_state(disk, path, pack)]


def old_traces(disk: Disk, pack: str) -> list[str]:
    paths = [f"{disk.places.home}/{name}" for name in PREDECESSORS[pack].traces]
    return [path for path in (*paths, *filter(None, [old_checkout(disk, pack)])) if os.path.exists(path)]


def old_checkout(disk: Disk, pack: str) -> str:
    """Return the folder of the predecessor's own copy of its pack, as its config or its guide names it."""
    if pack not in PREDECESSORS or not PREDECESSORS[pack].checkout:
        return ""
    home = disk.places.home
    named = config.read(disk, disk.places.own_configs[pack]).get("method_pack_root")
    registry = _json(disk, f"{home}/{PREDECESSORS[pack].traces[0]}", "installations")
    records = registry if isinstance(registry, list) else []
    registered = [each.get("methodPackRoot") for each in records if isinstance(each, dict)]
    candidates = (named, *registered, f"~/{PREDECESSORS[pack].checkout}")
    folders = (disk.places.expand(str(each)) for each in candidates if each)
    # The config may name our own copy: a plugin's folder, or the bundled pack, which has no skills/ folder.
    found = (each for each in folders if os.path.isdir(f"{each}/skills") and not _is_ours(disk, each))
    return next(found, "")


def _is_ours(disk: Disk, folder: str) -> bool:
    return any(folder in receipt.plugin_folders(receipt.read(disk, scope).packs) for scope in SCOPES)


def adoption(disk: Disk, pack: str) -> str:
    """Return the command that brings the predecessor's pack under methodpack."""
    checkout = old_checkout(disk, pack)
    # A host deletes its own copy when the plugin is removed there, which is the next step.
    lasts = _HOSTS_OWN.isdisjoint(checkout.removeprefix(disk.places.home).split("/"))
    source = (lasts and checkout) or PREDECESSORS[pack].source or "SOURCE"
    return f"methodpack install {shlex.quote(source)} --name {pack}"


def old_mode(disk: Disk, pack: str) -> str | None:
    if pack not in PREDECESSORS or not PREDECESSORS[pack].switch:
        return None
    connects = _json(disk, f"{disk.places.home}/{PREDECESSORS[pack].switch}", "autoConnect")
    return "explicit" if connects is False else None


def old_links(disk: Disk, pack: str, hosts: Iterable[Host]) -> Iterator[str]:
    """Yield the links in these hosts' skill roots that lead into the predecessor's checkout."""
    if not (checkout := old_checkout(disk, pack)):
        return
    for root in sorted({disk.real(root) for host in hosts for root in host.all_roots(pack)}):
        for name in sorted(os.listdir(root)) if os.path.isdir(root) else ():
            path = f"{root}/{name}"
            is_link = disk.real(path) != disk.unfollowed(path)
            if is_link and inside(disk.real(path), disk.real(checkout)):
                yield path


def _json(disk: Disk, path: str, key: str) -> object:
    with suppress(ValueError, AttributeError):  # The predecessors too take a broken file as unset.
        return json.loads((disk.text(path) or "").removeprefix(BOM)).get(key)
    return None
