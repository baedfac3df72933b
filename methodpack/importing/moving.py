"""Planning the move: the old copies go, their packs are chosen, and one reconcile installs them."""

import os
import shlex
from collections.abc import Collection, Iterator, Mapping, Sequence

from methodpack.importing import folders
from methodpack.importing.choosing import Chooser
from methodpack.importing.found import Found, NeedsFlags
from methodpack.importing.ready import Ready
from methodpack.importing.sourcing import Sources
from methodpack.intent import marketplaces, origins
from methodpack.intent.members import Member
from methodpack.operations.dependencies import pull_in, tidy
from methodpack.operations.marketplaces import add as add_marketplace
from methodpack.operations.no_hooks import leave_code_out
from methodpack.operations.side_by_side import side_by_side
from methodpack.reconcile.consent import pending
from methodpack.reconcile.engine import reconcile
from methodpack.reconcile.resolving import require_any
from methodpack.storage import Draft, Plan, Policy, receipt
from methodpack.wanted import Install
from methodpack.wanted.install import work_out


class NotAllowed(NeedsFlags):
    """There is code, and no one to ask about it. It runs today, so leaving it out would be a loss."""

    def __init__(self, owners: Collection[Found]) -> None:
        hint = (
            "To allow it, run `{command}`. Add --dry-run to read it first, or give --no-hooks to do without."
        )
        super().__init__("you have not allowed the code that comes with this", hint, "--allow-hooks")
        self.owners = owners  # Empty if the code is that of a pack that they pull in.


def move(
    plan: Plan, scope: str, hosts: Sequence[str], sources: Sources, things: Sequence[Ready]
) -> dict[Found, Install]:
    """Return the pack of each plugin and skill, or refuse if they cannot all come."""
    chooser = Chooser(plan, scope, hosts, sources)
    for found in (each.found for each in things if each.found.kind == "marketplace"):
        added = add_marketplace(plan, found.source, found.name)
        marketplaces.write(plan.draft, added.name, origins.portable(plan.places, scope, added.source))
    if own := [each for each in things if each.own]:
        chooser.add_own(own)
    # Plugins first, so that a loose copy of one of their skills joins them.
    for thing in sorted(things, key=lambda each: each.found.kind != "plugin"):
        if thing.sourced:
            chooser.add(thing, thing.sourced)
        _retire(plan.draft, scope, thing.found)
    if not chooser.members:
        return {}
    # Loose skills first, so that they keep their names where a plugin has the same.
    chosen = dict(sorted(chooser.members.items(), key=lambda each: bool(each[1].pack.plugin)))
    agreed = plan.options._replace(sources=[each.choice.source for each in chosen.values()])
    fresh = tidy(plan, scope, pull_in(plan, agreed, scope, chosen, about=chosen))
    fresh = side_by_side(plan, scope, fresh)
    if code := _unasked_code(plan, scope, fresh):
        raise NotAllowed(
            [
                each.found
                for each in things
                if code.get(chooser.packs.get(each.found, ""), set()) & {"", *each.changes.keys}
            ]
        )
    fresh = leave_code_out(plan, scope, fresh)
    done = {each.name: each for each in reconcile(plan, scope, Policy(restore=fresh, asked=fresh), fresh)}
    for name in fresh:
        require_any(plan, scope, [name])
    packs = {found: done[name] for found, name in chooser.packs.items()}
    plan.note(*_lost_in_subfolders(packs) if scope != "user" else ())
    return packs


def _lost_in_subfolders(packs: Mapping[Found, Install]) -> Iterator[str]:
    for found, install in packs.items():
        for host in filter(install.is_native, () if found.cache else install.hosts):
            yield (
                f"Warning: {found.name} becomes a plugin, which {host.profile.title} does not load in the "
                f"project's subfolders. An import with --skip {shlex.quote(found.name)} leaves it as it is."
            )


def _retire(draft: Draft, scope: str, found: Found) -> None:
    for path in (*found.copies, *filter(os.path.isfile, found.files)):
        folders.remove(draft, path)
    for path, forget in found.records.items():
        draft.confine(scope, path)
        forget(draft, path)


def _unasked_code(plan: Plan, scope: str, fresh: Mapping[str, Member]) -> dict[str, set[str]]:
    """Return, by pack, the components with code that no one can be asked about. "" is the pack's own."""
    options, last = plan.options, receipt.read(plan.draft, scope)
    if options.can_ask or options.allow_hooks or options.no_hooks:
        return {}
    found: dict[str, set[str]] = {}
    for name, member in fresh.items():
        for code in pending(plan.draft, work_out(plan.draft, plan.catalog, scope, member, last), last):
            if code.name not in options.allowed:
                found.setdefault(name, set()).add(code.skill)
    return found
