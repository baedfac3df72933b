"""Switching a pack off for good and on again, and hiding its parts in a narrower scope than its own."""

from collections.abc import Collection

from methodpack.intent import modes
from methodpack.intent.choices import read_choices
from methodpack.intent.modes import NARROWEST_FIRST
from methodpack.operations.enforcement import unhidden, unswitched
from methodpack.operations.local_switches import adopt_switches, refresh_switches
from methodpack.operations.queries import current_installs, installed
from methodpack.reconcile.engine import adopt, reconcile
from methodpack.runtime import activation
from methodpack.runtime.activation import ENABLED
from methodpack.storage import Plan, Policy
from methodpack.wanted import Install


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
        command = f"methodpack disable {pack} --scope local"
        plan.note(f"A narrower scope enables {pack} here. `{command}` ends that.")
    return scope, _settle(plan, pack)


def enable(plan: Plan, pack: str, scope: str | None) -> list[Install]:
    """Switch the pack on in one scope, or else end every switch that keeps it off here."""
    installed(plan, pack)
    adopt_switches(plan)
    for each in [scope] if scope else reversed(NARROWEST_FIRST):
        if scope or _is_off(plan, pack, [each]):
            _set(plan, each, pack, None)
            if _is_off(plan, pack, modes.and_wider(each)):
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


def _is_off(plan: Plan, pack: str, scopes: Collection[str]) -> bool:
    tables = [each for scope in scopes for each in modes.tables(plan.draft, scope, pack)]
    return bool(activation.disabling(tables))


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
        gaps = (*unhidden(plan.draft, install, host), *unswitched(plan.draft, install, host))
        plan.note(*(f"{host.name}: {each}" for each in gaps))
    return installs
