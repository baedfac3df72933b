"""Changing what was chosen for an installed pack: its hosts, profiles and code."""

import dataclasses
from collections.abc import Callable, Mapping, Sequence

from msgspec.structs import replace

from methodpack.errors import Refusal, unknown
from methodpack.hosts.catalog import find_profile, recorded_name
from methodpack.intent import modes
from methodpack.intent.choices import Choice, read_choices, write_choice
from methodpack.intent.members import Member
from methodpack.operations.dependencies import tidy
from methodpack.operations.mode import set_mode
from methodpack.operations.queries import installed
from methodpack.reconcile.consent import pending
from methodpack.reconcile.engine import adopt, reconcile
from methodpack.reconcile.resolving import require_any, resolve
from methodpack.storage import Plan, Policy, Receipt, receipt
from methodpack.wanted import Install
from methodpack.wanted.install import work_out


def rechoose(
    plan: Plan,
    scope: str,
    packs: Sequence[str],
    change: Callable[[Member], Choice],
    policy: Policy | None = None,
) -> list[Install]:
    adopt(plan, scope)
    for install in resolve(plan, scope):
        if install.name in packs:
            write_choice(plan.draft, scope, install.name, change(install.member))
    tidy(plan, scope)
    done = reconcile(plan, scope, policy or Policy())
    require_any(plan, scope, packs)  # The new choice may be one that cannot work.
    return done


def leave_code_out(plan: Plan, scope: str, found: Mapping[str, Member]) -> dict[str, Member]:
    """Record that a member does without its code, if that is not allowed and the user need not be asked."""
    chosen, last, options = dict(found), receipt.read(plan.draft, scope), plan.options
    for name, member in found.items():
        is_unasked = not (options.can_ask or options.allow_hooks) and _is_optional(member, last)
        if not (options.no_hooks or is_unasked):
            continue
        if pending(plan.draft, work_out(plan.draft, plan.catalog, scope, member, last), last):
            chosen[name] = dataclasses.replace(member, choice=replace(member.choice, no_hooks=True))
            write_choice(plan.draft, scope, name, chosen[name].choice)
    return chosen


def _is_optional(member: Member, last: Receipt) -> bool:
    """Tell whether the code comes with a plugin that is new here. Its other parts are of use without it."""
    record = last.packs.get(member.pack.name)
    has_manifest = any(path.rpartition("/")[2] == "pack.toml" for path in member.pack.sources)
    is_new = record is None or not (record.snapshot.plugin or record.code or record.skill_code)
    return bool(member.pack.plugin) and is_new and not (has_manifest and member.pack.hooks)


def use_profile(plan: Plan, name: str, pack: str | None, scope: str | None) -> list[Install]:
    if name not in plan.catalog:
        raise unknown("profile", name, list(plan.catalog))
    profile = plan.catalog[name]

    def others(choice: Choice) -> Sequence[str]:
        return [word for word in choice.hosts if find_profile(plan.catalog, word).host != profile.host]

    def change(member: Member) -> Choice:
        return replace(member.choice, hosts=tuple(sorted([*others(member.choice), recorded_name(profile)])))

    moved: list[Install] = []
    for each, names in installed(plan, pack, scope).items():
        choices = read_choices(plan.draft, each)
        names = [name for name in names if len(others(choices[name])) < len(choices[name].hosts)]
        for one in names:
            if profile.mode and modes.stored(plan.draft, each, one, {}).mode != profile.mode:
                set_mode(plan, each, one, profile.mode)
                plan.note(f"{one} is now {profile.mode} on all its hosts, as {profile.name} requires.")
        done = rechoose(plan, each, names, change, Policy(restate=names if profile.mode else ()))
        moved += [install for install in done if install.name in names]
    for install in moved:
        hosts = [host for host in install.hosts if host.name == profile.host]
        if install.pack.hooks and not any(map(install.events, hosts)):
            plan.note(f"{profile.name} runs no hooks, so those of {install.name} do nothing there now.")
    if not moved:
        raise Refusal(f"no pack is installed for {profile.host}", f"Run `methodpack install --host {name}`.")
    return moved
