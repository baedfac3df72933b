"""Changing what was chosen for an installed pack: its hosts and profiles."""

from collections.abc import Callable, Sequence

from msgspec.structs import replace

from methodpack.errors import Refusal, unknown
from methodpack.hosts.catalog import find_profile, recorded_name
from methodpack.intent import modes
from methodpack.intent.choices import Choice, read_choices, write_choice
from methodpack.intent.members import Member
from methodpack.operations.dependencies import tidy
from methodpack.operations.mode import set_mode
from methodpack.operations.queries import installed
from methodpack.reconcile.engine import adopt, reconcile
from methodpack.reconcile.resolving import require_any, resolve
from methodpack.storage import Plan, Policy
from methodpack.wanted import Install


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
