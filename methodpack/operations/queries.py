"""How things stand, for the commands that only report."""

from typing import NamedTuple

from methodpack.errors import Refusal, naming, unknown
from methodpack.formats import blocks
from methodpack.hosts.host import Host, host_at
from methodpack.hosts.reading import files_read
from methodpack.intent.choices import read_choices
from methodpack.packs.model import Component, Pack
from methodpack.packs.names import valid_pack_name
from methodpack.reconcile.resolving import resolve
from methodpack.runtime import activation
from methodpack.runtime.places import DEFAULT_PACK as DEFAULT_PACK
from methodpack.runtime.places import SCOPES, Places, ancestors
from methodpack.storage import Disk, Plan
from methodpack.wanted.blocks import block_state
from methodpack.wanted.install import Install
from methodpack.wanted.instruction_files import prose, view_of


class BlockCopy(NamedTuple):
    path: str
    pack: str
    state: str


def installed(plan: Plan, pack: str | None = None, scope: str | None = None) -> dict[str, list[str]]:
    """Return the names of the packs in each scope that has any. A named `pack` must be among them."""
    found = {each: list(read_choices(plan.draft, each)) for each in ([scope] if scope else SCOPES)}
    if pack is not None:
        names = [name for names in found.values() for name in names]
        if pack not in names:
            hint = unknown("pack", pack, names).hint or "`methodpack status` lists what is."
            raise Refusal(f"the pack '{pack}' is not installed{f' at {scope} scope' if scope else ''}", hint)
        found = {each: [pack] for each, names in found.items() if pack in names}
    return {each: names for each, names in found.items() if names}


def skill_name(pack: Pack, word: str) -> str:
    """Return the key of a skill or other component that was given by name, by folder or as `pack:name`."""
    word = word.removeprefix(f"{pack.name}:")
    if (found := find_component(pack, word)) is None:
        raise unknown("skill", word, [each.key for each in pack.all_components])
    return found.key


def find_component(pack: Pack, word: str) -> Component | None:
    """Return what a word names. A skill goes before a command or subagent of the same name."""
    return next((each for each in pack.all_components if word in (each.key, each.name, each.folder)), None)


def covered(disk: Disk, pack: str | None) -> list[str]:
    """Return the packs that a command about the mode speaks of."""
    if pack is not None:
        return [valid_pack_name(pack)]
    return sorted({name for scope in SCOPES for name in read_choices(disk, scope)}) or [DEFAULT_PACK]


def current_installs(plan: Plan) -> list[Install]:
    """Return the installs of every scope. Packs that cannot be had are left among the plan's troubles."""
    return [install for scope in SCOPES for install in resolve(plan, scope)]


def resolved(places: Places, install: Install) -> tuple[activation.Decision, dict[str, str]]:
    """Return the mode and settings here and now, which the environment or another scope may set."""
    settings = {
        key: {"values": each.values, "default": each.default} for key, each in install.pack.settings.items()
    }
    return activation.resolve(places, install.name, settings)


def blocks_read(disk: Disk, host: Host, pack: str) -> dict[str, str]:
    """Return the state of each of the pack's blocks that the host reads at its scope."""
    paths = sorted(files_read(host, view_of(disk)))
    return {path: state for path in paths if (state := block_state(disk, path, pack))}


def block_copies(plan: Plan) -> list[BlockCopy]:
    """Return our blocks in the hosts' user-level files, the working folder and the folders above it."""
    places = plan.places
    profiles = plan.catalog.mentioning("^instructions")
    hosts = [host_at(profile, places, "user") for profile in profiles]
    paths = [host.path(file.path) for host in hosts for file in host.layout.instructions]
    names = {file.path for profile in profiles for file in profile.project.instructions}
    paths += [
        f"{folder.rstrip('/')}/{name}"
        for folder in (*ancestors(places.cwd), places.home)
        for name in sorted(names)
    ]
    copies = []
    for path in {plan.draft.real(path): path for path in reversed(paths)}.values():
        with naming(path):
            packs = [name for name in blocks.names(prose(plan.draft, path) or "") if "." not in name]
        copies += [BlockCopy(path, pack, block_state(plan.draft, path, pack) or "") for pack in packs]
    return sorted(copies)
