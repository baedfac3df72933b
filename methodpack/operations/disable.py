"""Switching a pack off for good and on again, and hiding its parts in a narrower scope than its own."""

from collections.abc import Collection

from methodpack.intent import modes
from methodpack.intent.choices import read_choices
from methodpack.operations.enforcement import unswitched
from methodpack.operations.queries import current_installs, installed
from methodpack.reconcile.engine import adopt, reconcile
from methodpack.runtime import activation
from methodpack.runtime.activation import ENABLED
from methodpack.runtime.places import git_root
from methodpack.storage import Plan, Policy, receipt
from methodpack.wanted import Install

NARROWEST_FIRST = ("local", "project", "user")


def disable(plan: Plan, pack: str, scope: str | None) -> tuple[str, list[Install]]:
    """Switch the pack off, by default in the widest scope that has it. Return it and the installs."""
    having = installed(plan, pack)
    adopt_switches(plan)
    if scope is None and ENABLED in modes.tables(plan.draft, "local", pack)[0].values:
        _set(plan, "local", pack, None)
    scope = scope or max(having, key=NARROWEST_FIRST.index)
    _set(plan, scope, pack, False)
    if scope != "user" and "user" in having:
        plan.draft.write(plan.places.disabled_file(pack), b"")
    if not modes.narrowing(plan.draft, pack).disabled:
        plan.note(
            f"A narrower scope enables {pack} here. `methodpack disable {pack} --scope local` ends that."
        )
    return scope, _settle(plan, pack)


def enable(plan: Plan, pack: str, scope: str | None) -> list[Install]:
    """Switch the pack on in one scope, or else end every switch that keeps it off here."""
    installed(plan, pack)
    adopt_switches(plan)
    for each in [scope] if scope else reversed(NARROWEST_FIRST):
        if scope or _is_off(plan, pack, [each]):
            _set(plan, each, pack, None)
            if _is_off(plan, pack, NARROWEST_FIRST[NARROWEST_FIRST.index(each) :]):
                _set(plan, each, pack, True)
    if modes.narrowing(plan.draft, pack).disabled:
        plan.note(f"A narrower scope disables {pack} here. `methodpack enable {pack}` ends that.")
    else:
        plan.draft.delete(plan.places.disabled_file(pack))
    return _settle(plan, pack)


def hide(plan: Plan, install: Install, scope: str, keys: Collection[str], hidden: bool) -> None:
    """Hide some of a pack's parts in this project, or stop that."""
    plan.draft.require_project(scope)
    adopt_switches(plan)
    before = set(modes.hidden_by(modes.tables(plan.draft, scope, install.name)[0]))
    after = before | set(keys) if hidden else before - set(keys)
    modes.set_setting(plan.draft, scope, install.name, modes.HIDDEN, sorted(after) or None)
    here = modes.narrowing(plan.draft, install.name)
    if not hidden and any(each.key in keys and here.hides(each) for each in install.pack.all_components):
        plan.note(f"Some of that is still hidden here, by `{modes.HIDDEN}` in this project's config.")
    if hidden and install.entry and install.entry.key in keys:
        command = f"methodpack activation-mode explicit --pack {install.name} --scope {scope}"
        plan.note(f"{install.entry.name} is still sent as the bootstrap. `{command}` ends that.")
    _settle(plan, install.name)


def has_switches(plan: Plan, packs: Collection[str] | None = None) -> bool:
    """Tell whether the local scope has, or needs, switches for any pack or for one of these."""
    if plan.draft.home_is_project:
        return False
    last = receipt.read(plan.draft, "local")
    owners = {each.pack for each in last.parts} | {each.pack for each in last.files.values()}
    owners |= {name for _, name in modes.narrowed_packs(plan.draft)}
    return bool(owners if packs is None else owners & set(packs))


def adopt_switches(plan: Plan) -> None:
    """Call this before the intent changes, so that a moved checkout's switches are known as ours."""
    if has_switches(plan):
        adopt(plan, "local")


def forget(plan: Plan, scope: str, packs: Collection[str]) -> None:
    """Take away what switched packs that are gone, and name the other projects that still have switches."""
    for pack in (each for each in packs if ENABLED in modes.tables(plan.draft, scope, each)[0].values):
        modes.set_setting(plan.draft, scope, pack, ENABLED, None)
    refresh_switches(plan, packs)
    for other in receipt.others(plan.draft, scope) if scope == "user" else ():
        gone = set(packs) - other.packs.keys()
        paths = [each.path for each in other.parts if each.pack in gone]
        paths += (path for path, each in other.files.items() if each.pack in gone)
        if paths:
            plan.note(
                f"{git_root(paths[0]) or paths[0]} still has switches. `methodpack sync` there removes them."
            )


def refresh_switches(plan: Plan, packs: Collection[str]) -> None:
    if has_switches(plan, packs):
        adopt(plan, "local")
        reconcile(plan, "local", Policy())


def _is_off(plan: Plan, pack: str, scopes: Collection[str]) -> bool:
    return bool(
        activation.disabling([each for scope in scopes for each in modes.tables(plan.draft, scope, pack)])
    )


def _set(plan: Plan, scope: str, pack: str, value: bool | None) -> None:
    plan.draft.require_project(scope)
    adopt(plan, scope)
    modes.set_setting(plan.draft, scope, pack, ENABLED, value)
    if pack in read_choices(plan.draft, scope):
        reconcile(plan, scope, Policy(restate=[pack], restore=[pack] if value is not False else ()))


def _settle(plan: Plan, pack: str) -> list[Install]:
    refresh_switches(plan, [pack])
    installs = [each for each in current_installs(plan) if each.name == pack]
    for install, host in ((each, host) for each in installs for host in each.hosts):
        plan.note(*(f"{host.name}: {each}" for each in unswitched(plan.draft, install, host)))
    return installs
