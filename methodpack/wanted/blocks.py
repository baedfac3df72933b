"""The wanted blocks: which instruction files get one, and in which state."""

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from functools import cache

from msgspec.structs import replace

from methodpack.errors import Refusal, naming
from methodpack.formats import blocks
from methodpack.formats.address import Address
from methodpack.formats.parts import Part
from methodpack.hosts.host import Host
from methodpack.hosts.placement import Target, place_blocks
from methodpack.hosts.reading import View
from methodpack.intent import predecessors
from methodpack.runtime.files import BOM
from methodpack.storage import Disk, Receipt
from methodpack.wanted.block_text import state_of
from methodpack.wanted.install import Install
from methodpack.wanted.instruction_files import link_target, prose, view_of
from methodpack.wanted.model import WantedPart

CARRIED = "carried.over"  # No pack can have this name.


def read_block(disk: Disk, path: str, name: str) -> str | None:
    with naming(path):
        return blocks.read(prose(disk, path) or "", blocks.markers(name))


def block_state(disk: Disk, path: str, pack: str) -> str | None:
    """Return slim or full, or None where there is no block. One that lost its mode line counts as full."""
    body = read_block(disk, path, pack)
    return None if body is None else state_of(body, pack) or "full"


def place(
    disk: Disk,
    installs: Sequence[Install],
    last: Receipt,
    held: Collection[str],
    allowed: Callable[[str], bool],
) -> tuple[View, list[Target]]:
    """Choose the files for all of a scope's blocks at once, so that no pack hides another's block."""
    names = {*last.packs, *(install.name for install in installs)} - set(held)
    view = _without_blocks(disk, {*names, CARRIED}, last)
    hosts: list[Host] = []
    for install in installs:
        if install.has_rules and not install.stored.strict:
            hosts += [host for host in install.hosts if host not in hosts]
    paths = {host.path(file.path) for host in hosts for file in host.layout.instructions}
    carrying = {
        view.real(path)
        for path in paths
        if any(block_state(disk, path, name) or predecessors.old_state(disk, path, name) for name in names)
    }
    targets = place_blocks(hosts, view, carrying, lambda path: allowed(view.real(path)))
    return view, [replace(each, path=link_target(disk, each.path) or each.path) for each in targets]


def links_as_text(disk: Disk, targets: Sequence[Target], last: Receipt) -> Iterator[str]:
    """Yield a note for each link that git checked out as text, when its target first gets a block."""
    for target in (each for each in targets if all(each.path != part.path for part in last.parts)):
        for path in (host.path(file.path) for host in target.readers for file in host.layout.instructions):
            if link_target(disk, path) == target.path:
                yield (
                    f"{path} is a link that git has checked out as text. It is left alone, and the block "
                    f"goes in {target.path}. Turn on git's core.symlinks for hosts to follow it here."
                )


def _without_blocks(disk: Disk, names: Collection[str], last: Receipt) -> View:
    made = {disk.real(path) for path, shared in last.shared.items() if shared.original is None}
    view = view_of(disk)
    texts: dict[str, str | None] = {}

    def text(path: str) -> str | None:
        if path not in texts:
            whole = rest = view.text(path)
            with suppress(Refusal):  # Damaged markers are refused in the files that get a block.
                rest = rest and blocks.drop_all(rest, map(blocks.markers, names))
            only_ours = rest != whole and not (rest or "").removeprefix(BOM).strip()
            is_new = view.real(path) in made or view.real(path) not in last.shared
            texts[path] = None if only_ours and is_new else rest
        return texts[path]

    return View(cache(view.real), text)


def targets_of(install: Install, targets: Sequence[Target]) -> list[Target]:
    if install.stored.strict or not install.has_rules:
        return []
    return [target for target in targets if any(host in target.readers for host in install.hosts)]


def bootstrap_host(install: Install, target: Target) -> Host | None:
    """Return the host whose bootstrap stands in this file: one with no gate and the file to itself."""
    host, *others = target.readers
    if install.scope != "user" or others or host.profile.bootstrap != "block":
        return None
    return host


def pack_blocks(
    disk: Disk, install: Install, targets: Sequence[Target], restate: bool
) -> Iterator[WantedPart]:
    """Yield the pack's blocks. Each stays slim or full as it is, unless `restate` lets the mode decide."""
    name, settings = install.name, install.stored.settings
    by_mode = "full" if install.stored.mode == "auto" else "slim"
    for target in targets_of(install, targets):
        kept = block_state(disk, target.path, name) or predecessors.old_state(disk, target.path, name)
        state = kept if kept and not restate else by_mode
        host = bootstrap_host(install, target)
        bootstrap = install.bootstrap(disk, host) if host else ""
        text = install.texts.block(
            state, settings, bootstrap, install.needs_index(target.readers), install.is_lean(target.readers)
        )
        part = Part(name, target.path, "block", Address(tag=name), text)
        yield WantedPart(part, install.texts.variants(settings, bootstrap), target.file.preamble)
