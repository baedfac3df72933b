"""The characters that a pack adds to every conversation."""

from dataclasses import replace

from methodpack.hosts.catalog import Catalog, find_profile
from methodpack.hosts.host import Host
from methodpack.operations.enforcement import is_plugin_unread
from methodpack.operations.queries import blocks_read
from methodpack.runtime.activation import MODES
from methodpack.runtime.gate import stand_down
from methodpack.runtime.placeholders import fill
from methodpack.storage import Disk, Plan
from methodpack.wanted import Install, switches
from methodpack.wanted.blocks import read_block
from methodpack.wanted.cards import as_written

CHARACTERS_PER_TOKEN = 4


def tokens(characters: int) -> int:
    return characters // CHARACTERS_PER_TOKEN


def standing_cost(plan: Plan, install: Install, host: Host) -> dict[str, int]:
    """Return the characters in each mode, once the files have been set to it."""
    lists = sum(_lists(install, host).values())
    texts = {
        mode: sum(_texts(plan.draft, plan.catalog, install, host, mode, mode).values()) for mode in MODES
    }
    return {**{mode: lists + texts[mode] for mode in MODES}, "strict": 0 if host.profile.strict else lists}


def present_cost(plan: Plan, install: Install, host: Host, mode: str) -> dict[str, int]:
    """Return the characters of each item as things stand, where `mode` may be at odds with the files."""
    disk, install = plan.draft, as_written(plan.draft, install) or install
    items = _texts(disk, plan.catalog, install, host, mode, install.stored.name)
    lists = {} if is_plugin_unread(install, host) else _lists(install, host)
    is_hidden = install.stored.strict and host.profile.strict
    keys = switches.overruled_in_own_scope(disk, install, host) if is_hidden else lists
    shown = {key: lists.get(key, 0) for key in keys}
    for each in switches.in_this_project(disk, install, host):
        for key in (part.key for part in each.parts if each.works(disk)):
            shown[key] = lists.get(key, 0) * each.on
    if host.profile.bootstrap == "wiring" and install.entry and shown.get(install.entry.key) == 0:
        # The host sends the entry skill by its name, so it sends what stands in for it.
        items["bootstrap"] = 0
    return {name: size for name, size in (items | shown).items() if size}


def _lists(install: Install, host: Host) -> dict[str, int]:
    """Return the size of each part's entry in the host's lists."""
    sizes = {}
    for part in switches.listed(install, host):
        values = {
            "name": switches.name_on(install, host, part),
            "description": part.description,
            "file": f"{install.skill_folder(host, part)}/SKILL.md",
        }
        entry = host.profile.listed.subagent if part.kind == "subagent" else host.profile.listed.skill
        sizes[part.key] = len(fill(entry, values)) + 1
    return sizes


def _texts(
    disk: Disk, catalog: Catalog, install: Install, host: Host, mode: str, in_files: str
) -> dict[str, int]:
    """Return the size of the block and the bootstrap in a mode, while the files are set to `in_files`."""
    if not install.has_rules:
        return {}
    settings, texts = install.stored.settings, install.texts
    follows = install.has_gate(host) or install.has_news(host)
    mode = mode if follows else in_files
    states = {"full"} if "auto" in (mode, in_files) else set()
    states |= {"slim"} if in_files == "explicit" else set()
    index = install.needs_index([host]) or _has_index(disk, install, host)
    block = sum(len(texts.block(each, settings, "", index, install.is_lean([host]))) for each in states)
    in_auto = replace(host, profile=find_profile(catalog, host.profile.name, "auto"))
    is_sent = install.has_bootstrap(in_auto) and "auto" in (mode, mode if host.has_gate else in_files)
    block = block if host.takes_block or install.has_gate(host) else 0
    if in_files == "auto" and mode != "auto":
        block += len(stand_down(install.name, settings))
    bootstrap = install.bootstrap(disk, host, install.pack.bootstrap) if is_sent else ""
    return {"block": block, "bootstrap": len(bootstrap)}


def _has_index(disk: Disk, install: Install, host: Host) -> bool:
    """Tell whether the host shares its block with one that needs the index."""
    bodies = (read_block(disk, path, install.name) for path in blocks_read(disk, host, install.name))
    return any(install.texts.index in (body or "") for body in bodies)
