"""Switching a pack's mode or one of its settings."""

from collections.abc import Sequence
from difflib import get_close_matches

from methodpack.errors import Refusal, unknown
from methodpack.formats import blocks
from methodpack.intent import modes
from methodpack.intent.choices import read_choices
from methodpack.intent.predecessors import old_markers
from methodpack.operations.enforcement import follows_every_tier, unhidden
from methodpack.operations.queries import covered, current_installs
from methodpack.packs.names import valid_pack_name
from methodpack.reconcile.engine import adopt, reconcile
from methodpack.reconcile.merge import additions
from methodpack.reconcile.resolving import resolve
from methodpack.runtime import activation
from methodpack.runtime.places import SCOPES, git_root
from methodpack.storage import Draft, Plan, Policy
from methodpack.wanted import Install
from methodpack.wanted.blocks import read_block


def switch_mode(
    plan: Plan,
    scopes: Sequence[str],
    pack: str | None,
    mode: str,
    strict: bool,
    paths: Sequence[str],
    required: bool | None = None,
) -> list[Install]:
    names = covered(plan.draft, None)
    if pack is not None and pack not in names:
        if get_close_matches(pack.lower(), names):
            raise unknown("pack", pack, names)
        plan.note(f"{pack} is not installed; the mode is kept for when it is.")
    if required is not None:
        modes.set_required(plan.draft, pack, required)
    done = [install for scope in scopes for install in set_mode(plan, scope, pack, mode, strict)]
    for install, host in ((each, host) for each in done for host in each.hosts):
        plan.note(*(f"{host.name}: {each}" for each in unhidden(plan.draft, install, host)))
    for path in paths:
        restate_file(plan, plan.places.expand(path), pack, mode)
    for name in covered(plan.draft, pack):
        _note_overrides(plan, name, scopes, mode)
        elsewhere = [each for each in SCOPES if each not in scopes and name in read_choices(plan.draft, each)]
        if strict and elsewhere:
            plan.note(f"The skills of {name} at {elsewhere[0]} scope are not hidden without --strict there.")
    return done


def _note_overrides(plan: Plan, name: str, scopes: Sequence[str], mode: str) -> None:
    disk = plan.draft
    tables = [table for scope in modes.NARROWEST_FIRST for table in modes.tables(disk, scope, name)]
    tiers = activation.mode_tiers(name, plan.places.env, activation.read_marker(plan.places), tables)
    if (decision := activation.decide(tiers)).value != mode:
        plan.note(f"Here {name} is still {decision.reason}, which ranks higher.")
    for scope in sorted(set(SCOPES) - set(scopes)):
        differs = name in read_choices(disk, scope) and modes.stored(disk, scope, name, {}).mode != mode
        if differs and (gateless := ", ".join(_gateless(plan, scope, name))):
            plan.note(f"On {gateless}, no hook follows that, so {name} keeps the mode of its {scope} scope.")


def _gateless(plan: Plan, scope: str, name: str) -> list[str]:
    installs = [each for each in resolve(plan.aside(), scope) if each.name == name and each.skills]
    hosts = ((each, host) for each in installs for host in each.hosts)
    return sorted({host.name for each, host in hosts if not follows_every_tier(plan.draft, each, host)})


def set_mode(plan: Plan, scope: str, pack: str | None, mode: str, strict: bool = False) -> list[Install]:
    """Set the mode in one scope, and return the installs that follow it."""
    adopt(plan, scope)
    modes.set_mode(plan.draft, scope, pack and valid_pack_name(pack), mode, strict)
    names = [name for name in read_choices(plan.draft, scope) if pack in (None, name)]
    return [each for each in reconcile(plan, scope, Policy(restate=names)) if each.name in names]


def set_setting(plan: Plan, scope: str, pack: str, key: str, value: str) -> None:
    adopt(plan, scope)
    modes.set_setting(plan.draft, scope, pack, key, value)
    reconcile(plan, scope, Policy())


def restate_file(plan: Plan, path: str, pack: str | None, mode: str) -> None:
    """Slim or fill our blocks in a file that the user named, such as a copy in a parent folder."""
    installs = {install.name: install for install in current_installs(plan) if pack in (None, install.name)}
    carried = [each for name, each in installs.items() if read_block(plan.draft, path, name) is not None]
    if not carried:
        hint = "`methodpack standalone status` lists those that do."
        raise Refusal("has no block of an installed pack", hint, path=path)
    for install in carried:
        restate_block(plan.draft, path, install, mode)
    if repository := git_root(plan.draft.real(path)):
        plan.note(f"Warning: {path} is inside the git repository {repository}; a commit affects your team.")


def restate_block(draft: Draft, path: str, install: Install, mode: str) -> None:
    name, settings = install.name, install.stored.settings
    bootstraps = (install.bootstrap(draft, host) for host in install.hosts)
    ours = [text for bootstrap in bootstraps for text in install.texts.variants(settings, bootstrap)]
    mine = read_block(draft, path, name)
    if (added := additions(mine, ours) if mine else "") is None:
        hint = "Move what you want to keep outside the markers, empty the block and run again."
        raise Refusal(f"its {name} block has text that methodpack did not write", hint, path=path)
    body = install.texts.block("full" if mode == "auto" else "slim", settings) + added
    text = blocks.put(draft.text(path) or "", blocks.markers(name), body, old_markers(name))
    draft.write(path, text.encode())
