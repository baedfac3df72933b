"""Getting a scope's packs: from their sources, or at the pinned version from the stored snapshot."""

import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import chain
from pathlib import Path

from methodpack.errors import Refusal
from methodpack.packs.model import Pack
from methodpack.packs.sources import Fetched, bundled_names, fetch
from methodpack.packs.tree import Tree, content_hash, tree_of
from methodpack.reconcile import intent, receipt, snapshots
from methodpack.reconcile.intent import Choice, Pin
from methodpack.reconcile.plan import Plan
from methodpack.reconcile.receipt import Snapshot
from methodpack.runtime.places import slashed


@dataclass(frozen=True)
class Member:
    """A pack in a scope."""

    choice: Choice
    pin: Pin
    pack: Pack
    folder: str  # The name of its source.
    new_homes: Mapping[str, str] = field(default_factory=dict)  # Hosts' config folders to add, by host.

    @property
    def is_bundled(self) -> bool:
        return self.choice.source in bundled_names()


def fetch_source(plan: Plan, source: str, base: str, commit: str = "") -> Fetched:
    fetched = fetch(
        source,
        base=Path(base),
        cache=Path(plan.places.data, "cache"),
        env=plan.places.env,
        commit=commit,
        keep=not plan.options.dry_run,
        progress=plan.options.progress,
    )
    for note in fetched.notes:
        plan.note(note)
    return fetched


def portable(plan: Plan, scope: str, source: str) -> str:
    """A committed file holds no path of one machine."""
    if scope != "project" or not os.path.isabs(source):
        return source
    folder, mark, rest = source.partition("//")
    relative = slashed(os.path.relpath(folder, plan.places.project))
    return f"{'' if relative.startswith('..') else './'}{relative}{mark}{rest}"


def read_pack(tree: Tree, folder: str, name: str, plugin: str, prefix: str) -> Pack:
    from methodpack.packs.load import load  # With YAML, a sixth of the time of a run that has a snapshot.

    return load(tree, folder, name=name, plugin=plugin, prefix=prefix)


def member_of(fetched: Fetched, choice: Choice, pack: Pack) -> Member:
    pin = Pin(choice.source, content_hash(pack.sources), fetched.version or pack.version, fetched.commit)
    return Member(choice, pin, pack, fetched.name)


def from_source(plan: Plan, scope: str, name: str, choice: Choice, commit: str = "") -> Member:
    base = plan.places.home if scope == "user" else plan.places.project
    try:
        fetched = fetch_source(plan, choice.source, base, commit)
    except Refusal as error:
        raise error.at(intent.choices_file(plan.places, scope)) from None
    pack = read_pack(fetched.tree, fetched.name, name, choice.plugin, choice.prefix)
    return member_of(fetched, choice, pack)


def at_pin(plan: Plan, scope: str, name: str, choice: Choice, pin: Pin | None) -> Member:
    """The source is read only when this machine has no snapshot, so that nothing upgrades by accident."""
    if pin is None or pin.source != choice.source:
        intent.check_unfrozen(plan, scope)
        return from_source(plan, scope, name, choice)
    for snapshot in _snapshots(plan, scope, pin.hash):
        if pack := snapshots.restore(plan, snapshot):
            if snapshot.loaded_as != (name, choice.plugin, choice.prefix):
                pack = read_pack(tree_of(pack.sources), snapshot.folder, name, choice.plugin, choice.prefix)
            return Member(choice, pin, pack, snapshot.folder)
    member = from_source(plan, scope, name, choice, pin.commit)
    if member.pin.hash == pin.hash:
        return replace(member, pin=pin)
    if plan.options.frozen or pin.commit:
        raise Refusal(
            f"the content of {name} at {choice.source} is not what the lock file pins",
            f"If you trust the source as it is now, delete the entry for {name} and run `methodpack sync`.",
            path=intent.lock_file(plan.places, scope),
        )
    plan.note(f"{name}: the pinned version is not on this machine, so {choice.source} is taken as it is now.")
    return member


def _snapshots(plan: Plan, scope: str, content: str) -> Iterator[Snapshot]:
    # Another receipt may have it: this checkout may be a worktree, or have been moved.
    for each in chain([receipt.read(plan, scope)], receipt.read_all(plan)):
        yield from (record.snapshot for record in each.packs.values() if record.hash == content)
