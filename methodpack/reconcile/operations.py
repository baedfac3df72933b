"""Upgrading, removing and syncing packs: each edits the intent and then reconciles."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

from msgspec.structs import replace as amend

from methodpack.errors import Refusal, unknown
from methodpack.hosts.catalog import find_profile
from methodpack.packs.model import Pack
from methodpack.reconcile import intent, launcher, members, modes, receipt
from methodpack.reconcile.engine import open_scope, reconcile
from methodpack.reconcile.folders import SIBLING
from methodpack.reconcile.installs import Install
from methodpack.reconcile.intent import Choice, Pin
from methodpack.reconcile.members import Member
from methodpack.reconcile.plan import Plan, Policy, Side
from methodpack.runtime.places import SCOPES, inside


class Upgraded(NamedTuple):
    install: Install
    old: Pin
    added: list[str]
    changed: list[str]
    removed: list[str]


def installed(plan: Plan, pack: str | None = None, scope: str | None = None) -> dict[str, list[str]]:
    """The names of the packs in each scope that has any; of `pack` alone, which must then be there."""
    found = {each: list(intent.read_choices(plan, each)) for each in ([scope] if scope else SCOPES)}
    if pack is not None:
        names = [name for names in found.values() for name in names]
        if pack not in names:
            hint = unknown("pack", pack, names).hint or "`methodpack status` lists what is."
            raise Refusal(f"the pack '{pack}' is not installed{f' at {scope} scope' if scope else ''}", hint)
        found = {each: [pack] for each, names in found.items() if pack in names}
    return {each: names for each, names in found.items() if names}


def skill_name(pack: Pack, word: str) -> str:
    """The pack's own name for a skill given as that, as its installed name or as `pack:name`."""
    word = word.removeprefix(f"{pack.name}:")
    for skill in pack.skills:
        if word in (skill.name, skill.folder):
            return skill.name
    raise unknown("skill", word, [skill.name for skill in pack.skills])


def upgrade(plan: Plan, pack: str | None, scope: str | None) -> list[Upgraded]:
    upgraded = []
    for each, names in installed(plan, pack, scope).items():
        old = open_scope(plan, each)
        new = {name: members.from_source(plan, each, name, old[name].choice) for name in names}
        for done in reconcile(plan, each, old | new, Policy()):
            if done.name in names:
                upgraded.append(_compare(old[done.name], done))
    return upgraded


def _compare(old: Member, new: Install) -> Upgraded:
    before, after = ({skill.name: skill.files for skill in pack.skills} for pack in (old.pack, new.pack))
    changed = [name for name in after if name in before and before[name] != after[name]]
    return Upgraded(new, old.pin, sorted(after.keys() - before), changed, sorted(before.keys() - after))


def uninstall(plan: Plan, pack: str, scope: str | None, hosts: Sequence[str], purge: bool) -> str:
    """Gives the scope that the pack was in."""
    scope, *others = installed(plan, pack, scope)
    if others:
        raise Refusal(
            f"{pack} is installed at {' and '.join([scope, *others])} scope", "Choose one with --scope."
        )
    choice = intent.read_choices(plan, scope)[pack]
    current = {find_profile(plan.catalog, word).host: word for word in choice.hosts} if hosts else {}
    for name in {find_profile(plan.catalog, word).host for word in hosts}:
        if current.pop(name, None) is None:
            raise Refusal(f"{pack} is not installed for {name}", f"Its hosts are {', '.join(choice.hosts)}.")
    if current:
        rechoose(plan, scope, [pack], lambda member: amend(member.choice, hosts=tuple(current.values())))
        return scope
    rest = open_scope(plan, scope, without=[pack])
    intent.write_choice(plan, scope, pack, Choice())
    if purge:
        modes.forget(plan, scope, pack)
    reconcile(plan, scope, rest, Policy())
    if purge and not any(each.packs for each in receipt.read_all(plan)):
        launcher.remove(plan)
    return scope


def rechoose(
    plan: Plan, scope: str, packs: Sequence[str], change: Callable[[Member], Choice]
) -> list[Install]:
    found = open_scope(plan, scope)
    for name in packs:
        found[name] = replace(found[name], choice=change(found[name]))
        intent.write_choice(plan, scope, name, found[name].choice)
    return reconcile(plan, scope, found, Policy())


def scopes_to_sync(plan: Plan) -> list[str]:
    """Those of the project that have or had packs; outside such a project, the user's."""
    project = [
        scope for scope in SIBLING if intent.read_choices(plan, scope) or receipt.read(plan, scope).packs
    ]
    return project or ["user"]


def sync(plan: Plan, scope: str, pack: str | None = None) -> list[Install]:
    found = open_scope(plan, scope)
    names = [name for name in found if pack in (None, name)]
    return reconcile(plan, scope, found, Policy(restore=names, restate=names))


def survey(plan: Plan, scope: str) -> list[Install]:
    """Reconcile without restoring, to learn what the user has changed."""
    found = open_scope(plan, scope)
    return reconcile(plan, scope, found, Policy(restate=found))


def resolve(plan: Plan, path: str, side: Side) -> None:
    """Settle the conflicts at or below `path`; where there is none, the edits."""
    trial, real = plan.aside(), plan.draft.real
    scopes = list(installed(plan))
    for scope in scopes:
        survey(trial, scope)
    here = [each for each in trial.deviations if inside(real(each.path), real(path))]
    here = [each for each in here if each.kind == "conflict"] or here
    if not here:
        raise Refusal("has no edit to settle", "`methodpack diff` lists the files that do.", path=path)
    for scope in scopes:
        policy = Policy(
            restate={each.pack for each in here},
            resolve={(real(each.path), each.pack): side for each in here},
        )
        if {real(each.path) for each in here} & receipt.read(trial, scope).paths(real):
            reconcile(plan, scope, open_scope(plan, scope), policy)
