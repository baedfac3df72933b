"""Upgrading: reading packs from their sources again."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import msgspec

from methodpack.errors import Refusal
from methodpack.intent import members
from methodpack.intent.choices import Choice, read_choices, write_choice
from methodpack.intent.lockfile import Pin, read_pins
from methodpack.intent.members import Member
from methodpack.operations import overlays
from methodpack.operations.dependencies import Unmet, pull_in, tidy
from methodpack.operations.local_switches import refresh_switches
from methodpack.operations.no_hooks import leave_code_out
from methodpack.operations.queries import installed
from methodpack.operations.side_by_side import side_by_side
from methodpack.packs.model import key_of
from methodpack.reconcile.engine import adopt, reconcile
from methodpack.storage import Disk, Plan, Policy, receipt
from methodpack.storage.receipt import PackRecord
from methodpack.wanted import Install


class Upgraded(NamedTuple):
    install: Install
    old: Pin
    added: list[str]
    changed: list[str]
    removed: list[str]


def upgrade(plan: Plan, pack: str | None, scope: str | None, whole: bool = False) -> list[Upgraded]:
    """Upgrade what can be reached. Any other pack is a trouble of the plan's, or if alone a refusal.

    With `whole`, a plugin of which only the skills are installed gets the rest, in the layout of a plugin.
    """
    upgraded, disk = [], plan.draft
    for each, names in installed(plan, pack, scope).items():
        pins = read_pins(disk, each)  # Before adopting, which pins a source that was changed by hand.
        stale = receipt.read(disk, each).packs
        adopt(plan, each)
        old, fresh = receipt.read(disk, each).packs, {}
        choices = read_choices(disk, each)
        pulled = [name for name in names if choices[name].pulled_in]
        for name in (one for one in names if one not in pulled):
            try:
                fresh[name] = _next_version(plan, each, name, choices[name], named=bool(pack), whole=whole)
            except Refusal as error:
                plan.troubles[each, name] = error
        fresh = side_by_side(plan, each, tidy(plan, each, _with_dependencies(plan, each, fresh, pulled)))
        overlays.carry_over(plan, each, fresh)
        done = reconcile(plan, each, Policy(asked={*names, *fresh}), leave_code_out(plan, each, fresh))
        refresh_switches(plan, fresh if each != "local" else ())
        now = receipt.read(disk, each).packs
        for install in (one for one in done if one.name in names or one.name in fresh.keys() & pins):
            name, pin = install.name, pins.get(install.name, install.member.pin)
            before = next(
                (one[name] for one in (old, stale) if name in one and one[name].hash == pin.hash), None
            )
            upgraded.append(_compare(install, pin, before or now[name], now[name]))
    failed = [error for (_, name), error in plan.troubles.items() if pack in (None, name)]
    if len(failed) == 1 and not upgraded:
        raise failed[0]
    return upgraded


def moved(plan: Plan, installs: Sequence[Install]) -> Iterator[Upgraded]:
    """Yield those of these packs that the plan takes from one version to another."""
    before = Disk(plan.places, plan.store)
    for install in installs:
        pin = read_pins(before, install.scope).get(install.name)
        if pin and pin.hash != install.member.pin.hash:
            old, new = (
                receipt.read(disk, install.scope).packs.get(install.name) for disk in (before, plan.draft)
            )
            if new:
                yield _compare(install, pin, old or new, new)


def _with_dependencies(
    plan: Plan, scope: str, fresh: dict[str, Member], renew: list[str]
) -> dict[str, Member]:
    """Return the new versions that fit together. Any other pack stays as it is, with a trouble."""
    while True:
        try:
            return pull_in(plan, plan.options, scope, fresh, about=renew, renew=renew)
        except Unmet as error:
            pins = read_pins(plan.draft, scope)
            moving = [name for name in error.packs if name in fresh and fresh[name].pin != pins.get(name)]
            if not (staying := moving or [name for name in error.packs if name in {*fresh, *renew}]):
                raise
            plan.troubles |= {(scope, name): error for name in staying}
            fresh = {name: member for name, member in fresh.items() if name not in staying}
            renew = [name for name in renew if name not in staying]


def newest(plan: Plan, scope: str, name: str, choice: Choice, whole: bool = False) -> Member:
    """Return the pack as its source has it now, and refuse to take the cache's word for that."""
    member = members.from_source(plan.draft, plan.options, scope, name, choice, whole=whole)
    if member.offline:
        cause = "; ".join(member.notes).removeprefix("offline: used the cached copy ")
        raise Refusal(f"cannot be reached {cause}", "Check the network and run again.", path=choice.source)
    return member


def _next_version(plan: Plan, scope: str, name: str, choice: Choice, named: bool, whole: bool) -> Member:
    member = newest(plan, scope, name, choice, whole)
    if named and choice.no_hooks and plan.options.allow_hooks:
        member = replace(member, choice=msgspec.structs.replace(choice, no_hooks=False))
        write_choice(plan.draft, scope, name, member.choice)
    return member


def _compare(install: Install, pin: Pin, old: PackRecord, new: PackRecord) -> Upgraded:
    before, after = (
        {key_of(one.kind, one.name): one.files for one in (*each.skills, *each.components)}
        for each in (old.snapshot, new.snapshot)
    )
    changed = [name for name in after if name in before and before[name] != after[name]]
    return Upgraded(install, pin, sorted(after.keys() - before), changed, sorted(before.keys() - after))
