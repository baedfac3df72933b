"""The wanted blocks: which instruction files get one, and in which state."""

import os
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence

from methodpack.formats import blocks
from methodpack.formats.address import Address
from methodpack.hosts.catalog import detect
from methodpack.hosts.host import Host, host_at
from methodpack.hosts.placement import Target, hidden_files, place_blocks
from methodpack.hosts.profile import Profile
from methodpack.hosts.reading import View
from methodpack.reconcile import takeover
from methodpack.reconcile.installs import Install
from methodpack.reconcile.parts import Wanted, naming
from methodpack.reconcile.plan import Plan, Policy
from methodpack.reconcile.receipt import Part, Receipt
from methodpack.reconcile.rendering import Renderer
from methodpack.reconcile.texts import state_of
from methodpack.runtime.files import BOM
from methodpack.runtime.places import inside, slashed

CARRIED = "carried.over"  # No pack can have this name.


def read_block(plan: Plan, path: str, name: str) -> str | None:
    with naming(path):
        return blocks.read(plan.draft.text(path) or "", blocks.markers(name))


def block_state(plan: Plan, path: str, pack: str) -> str | None:
    """None where there is no block. One whose fixed line was edited away counts as full."""
    body = read_block(plan, path, pack)
    return None if body is None else state_of(body, pack) or "full"


def place(
    plan: Plan, installs: Sequence[Install], last: Receipt, allowed: Callable[[str], bool]
) -> tuple[View, list[Target]]:
    """All packs of a scope share one placement, so that none hides another's block."""
    names = {*last.packs, *(install.name for install in installs)}
    view = _without_blocks(plan, {*names, CARRIED}, last)
    hosts: list[Host] = []
    for install in installs:
        if install.skills and not install.stored.strict:
            hosts += [host for host in install.hosts if host not in hosts]
    paths = {host.path(file.path) for host in hosts for file in host.layout.instructions}
    carrying = {
        plan.draft.real(path)
        for path in paths
        if any(block_state(plan, path, name) or takeover.old_state(plan, path, name) for name in names)
    }
    return view, place_blocks(hosts, view, carrying, allowed)


def _without_blocks(plan: Plan, names: Collection[str], last: Receipt) -> View:
    made = {plan.draft.real(path) for path, shared in last.shared.items() if shared.original is None}
    texts: dict[str, str | None] = {}

    def text(path: str) -> str | None:
        if path not in texts:
            whole = rest = plan.draft.text(path)
            with naming(path):
                for name in names:
                    rest = rest and blocks.drop(rest, blocks.markers(name))
            only_ours = rest != whole and not (rest or "").removeprefix(BOM).strip()
            is_new = plan.draft.real(path) in made or plan.draft.real(path) not in last.shared
            texts[path] = None if only_ours and is_new else rest
        return texts[path]

    return View(plan.draft.real, text)


def targets_of(install: Install, targets: Sequence[Target]) -> list[Target]:
    if install.stored.strict or not install.skills:
        return []
    return [target for target in targets if any(host in target.readers for host in install.hosts)]


def bootstrap_host(install: Install, target: Target) -> Host | None:
    """The host whose bootstrap stands in this file: one without a gate that has the file to itself."""
    host, *others = target.readers
    if install.scope != "user" or others or host.profile.bootstrap != "block":
        return None
    return host


def pack_blocks(plan: Plan, install: Install, targets: Sequence[Target], policy: Policy) -> Iterator[Wanted]:
    name, settings = install.name, install.stored.settings
    for target in targets_of(install, targets):
        kept = block_state(plan, target.path, name) or takeover.old_state(plan, target.path, name)
        state = (
            kept
            if kept and name not in policy.restate
            else "full"
            if install.stored.mode == "auto"
            else "slim"
        )
        host = bootstrap_host(install, target)
        bootstrap = install.bootstrap(plan, host) if host else ""
        part = Part(
            name, target.path, "block", Address(tag=name), install.texts.block(state, settings, bootstrap)
        )
        yield Wanted(part, install.texts.variants(settings, bootstrap), target.file.preamble)


def carried_over(plan: Plan, scope: str, view: View, targets: Sequence[Target]) -> Iterator[Wanted]:
    """Where a file had to be made that hides the user's own, it carries their text along.

    Hosts in use here get a copy; for the sake of teammates' hosts, it otherwise points at the hidden file.
    """
    if scope == "user":
        return
    for target in targets:
        current, real = read_block(plan, target.path, CARRIED), view.real(target.path)
        if current is None and view.text(target.path) is not None:
            continue
        # Asking every profile is slow, so a file that was found harmless is checked against its readers only.
        settled = current is None and plan.draft.entry(target.path) is not None
        profiles = [host.profile for host in target.readers] if settled else plan.catalog.values()
        hidden = _hidden_by(plan, scope, profiles, view, real)
        if not hidden:
            continue
        in_use = {host.name for each in targets for host in each.readers}
        if current is None:
            in_use |= set(detect(plan.catalog, plan.places))
        copy = bool(in_use & hidden.keys()) or (current or "").count("\n") > 1
        files = {
            slashed(os.path.relpath(path, plan.places.project)): blocks.without_blocks(view.text(path) or "")
            for path in sorted(set().union(*hidden.values()))
        }
        body = (
            Renderer()
            .file("blocks/carried.md.j2", {"files": files, "copy": copy})
            .replace(BOM, "")
            .replace("\r\n", "\n")
        )
        if current is None:
            how = "a copy of" if copy else "a pointer to"
            plan.note(f"{target.path} hides {', '.join(files)} from {', '.join(hidden)}, so it has {how} it.")
        yield Wanted(
            Part("", target.path, "block", Address(tag=CARRIED), blocks.as_text(body).strip() + "\n")
        )


def _hidden_by(
    plan: Plan, scope: str, profiles: Iterable[Profile], view: View, real: str
) -> dict[str, set[str]]:
    """The project's files that each of these hosts stops reading because of the file `real`."""
    before = View(view.real, lambda path: None if view.real(path) == real else view.text(path))
    hidden = {}
    for profile in profiles:
        host = host_at(profile, plan.places, scope)
        hiders = (name for file in host.layout.instructions for name in (*file.unless, *file.unless_filled))
        if any(view.real(host.path(name)) == real for name in hiders):
            files = {path for path in hidden_files(host, before, [real]) if inside(path, plan.places.project)}
            if files:
                hidden[host.name] = files
    return hidden
