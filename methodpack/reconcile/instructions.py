"""The wanted blocks: which instruction files get one, and in which state."""

from collections.abc import Callable, Collection, Iterator, Sequence

from methodpack.formats import blocks
from methodpack.formats.address import Address
from methodpack.hosts.host import Host
from methodpack.hosts.placement import Target, place_blocks
from methodpack.hosts.reading import View
from methodpack.reconcile import takeover
from methodpack.reconcile.installs import Install
from methodpack.reconcile.parts import Wanted
from methodpack.reconcile.plan import Plan, Policy
from methodpack.reconcile.receipt import Part, Receipt
from methodpack.reconcile.shared import naming
from methodpack.reconcile.texts import state_of
from methodpack.runtime.files import BOM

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
    by_mode = "full" if install.stored.mode == "auto" else "slim"
    for target in targets_of(install, targets):
        kept = block_state(plan, target.path, name) or takeover.old_state(plan, target.path, name)
        state = kept if kept and name not in policy.restate else by_mode
        host = bootstrap_host(install, target)
        bootstrap = install.bootstrap(plan, host) if host else ""
        part = Part(
            name, target.path, "block", Address(tag=name), install.texts.block(state, settings, bootstrap)
        )
        yield Wanted(part, install.texts.variants(settings, bootstrap), target.file.preamble)
