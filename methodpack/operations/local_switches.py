"""Keeping this checkout's switches in step with the packs, of any scope, that they turn off or on."""

import os
from collections.abc import Collection

from methodpack.intent import modes
from methodpack.reconcile.engine import adopt, reconcile
from methodpack.runtime.activation import ENABLED
from methodpack.runtime.places import git_root
from methodpack.storage import Plan, Policy, receipt


def has_switches(plan: Plan, packs: Collection[str] | None = None) -> bool:
    """Tell whether the local scope has, or needs, switches for any pack or for one of these."""
    if plan.draft.home_is_project:
        return False
    last = receipt.read(plan.draft, "local")
    owners = {each.pack for each in last.parts} | {each.pack for each in last.files.values()}
    owners |= {name for _, name in modes.narrowed_packs(plan.draft)}
    # On a host without switches, all that is left to remove is the block that hid the config from git.
    is_left_over = owners == {""} and not plan.draft.exists(plan.places.config_file("local"))
    return is_left_over or bool(owners if packs is None else owners & set(packs))


def adopt_switches(plan: Plan) -> None:
    """Make a moved checkout's switches known as ours, which works only before the intent changes."""
    if has_switches(plan):
        adopt(plan, "local")


def forget_switches(plan: Plan, scope: str, packs: Collection[str]) -> None:
    """Take away what switched packs that are gone, and name the other projects that still have switches."""
    for pack in (each for each in packs if ENABLED in modes.tables(plan.draft, scope, each)[0].values):
        modes.set_setting(plan.draft, scope, pack, ENABLED, None)
    refresh_switches(plan, packs)
    for other in receipt.others(plan.draft, scope) if scope == "user" else ():
        gone = set(packs) - other.packs.keys()
        paths = [each.path for each in other.parts if each.pack in gone]
        paths += (path for path, each in other.files.items() if each.pack in gone)
        if left := next(filter(os.path.exists, paths), None):
            plan.note(f"{git_root(left) or left} still has switches. `methodpack sync` there removes them.")


def refresh_switches(plan: Plan, packs: Collection[str]) -> None:
    if has_switches(plan, packs):
        adopt(plan, "local")
        reconcile(plan, "local", Policy())
