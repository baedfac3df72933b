"""Removing a pack, from a scope or from some of its hosts."""

from collections.abc import Sequence

from msgspec.structs import replace

from methodpack.errors import Refusal
from methodpack.hosts.catalog import Catalog, find_profile
from methodpack.intent import modes
from methodpack.intent.choices import Choice, read_choices, write_choice
from methodpack.operations.choose import rechoose
from methodpack.operations.dependencies import refuse_if_needed, tidy
from methodpack.operations.local_switches import adopt_switches, forget_switches, refresh_switches
from methodpack.operations.queries import installed
from methodpack.reconcile.engine import adopt, reconcile, strangers
from methodpack.storage import Plan, Policy


def uninstall(plan: Plan, pack: str, scope: str | None, hosts: Sequence[str], purge: bool) -> str:
    """Remove the pack, and return the scope that it was in."""
    scope, *others = installed(plan, pack, scope)
    if others:
        raise Refusal(
            f"{pack} is installed at {' and '.join([scope, *others])} scope", "Choose one with --scope."
        )
    choice = read_choices(plan.draft, scope)[pack]
    if choice.pulled_in or not hosts:
        refuse_if_needed(plan.draft, scope, pack)
    current = {find_profile(plan.catalog, word).host: word for word in choice.host_words} if hosts else {}
    for name in {find_profile(plan.catalog, word).host for word in hosts}:
        if current.pop(name, None) is None:
            hint = f"Its hosts are {', '.join(choice.host_words)}."
            raise Refusal(f"{pack} is not installed for {name}", hint)
    if current:
        rechoose(plan, scope, [pack], lambda member: replace(member.choice, hosts=tuple(current.values())))
        refresh_switches(plan, [pack])
        return scope
    _remove(plan, scope, [pack], purge)
    return scope


def uninstall_all(plan: Plan, scope: str | None, purge: bool) -> dict[str, list[str]]:
    """Remove every pack, and return their names by scope."""
    found = installed(plan, None, scope)
    for each, names in reversed(found.items()):
        _remove(plan, each, names, purge)
    return found


def _remove(plan: Plan, scope: str, packs: Sequence[str], purge: bool) -> None:
    adopt(plan, scope)
    adopt_switches(plan)
    for pack in packs:
        if plan.troubles.pop((scope, pack), None) and pack in strangers(plan.draft, scope):
            _assume_receipt(plan, scope, pack, read_choices(plan.draft, scope)[pack])
        write_choice(plan.draft, scope, pack, Choice())
        if purge:
            modes.forget(plan.draft, scope, pack)
    before = read_choices(plan.draft, scope)
    tidy(plan, scope)
    gone = [*packs, *before.keys() - read_choices(plan.draft, scope)]
    reconcile(plan, scope, Policy(purge=purge, uninstalled=gone))
    forget_switches(plan, scope, gone)


def _assume_receipt(plan: Plan, scope: str, pack: str, choice: Choice) -> None:
    from methodpack.reconcile.traces import assume_receipt  # Rarely needed.

    hosts = [word for word in choice.hosts if _is_host(plan.catalog, word, scope)]
    if unknown := assume_receipt(plan.draft, plan.catalog, scope, pack, Choice(choice.source, tuple(hosts))):
        why = f"Without the source of {pack}, these cannot be told from your own work, so they stay"
        plan.note(f"{why}: {', '.join(unknown)}")


def _is_host(catalog: Catalog, word: str, scope: str) -> bool:
    try:
        profile = find_profile(catalog, word)
    except Refusal:
        return False
    return bool((profile.user if scope == "user" else profile.project).skills)
