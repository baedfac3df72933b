"""Switching a mode, a setting, a skill or a profile: each edits the intent and then reconciles."""

from collections.abc import Sequence
from contextlib import suppress
from difflib import get_close_matches

from msgspec.structs import replace as amend

from methodpack.errors import Refusal, unknown
from methodpack.formats import blocks
from methodpack.hosts.catalog import find_profile, recorded_name
from methodpack.packs.names import valid_pack_name
from methodpack.reconcile import intent, modes
from methodpack.reconcile.engine import open_scope, reconcile
from methodpack.reconcile.installs import Install
from methodpack.reconcile.instructions import read_block
from methodpack.reconcile.intent import Choice
from methodpack.reconcile.members import Member
from methodpack.reconcile.merge import additions
from methodpack.reconcile.operations import installed, rechoose, skill_name
from methodpack.reconcile.overview import covered, current_installs, installs_in
from methodpack.reconcile.plan import Plan, Policy
from methodpack.reconcile.takeover import old_markers
from methodpack.runtime import activation
from methodpack.runtime.places import SCOPES, git_root


def switch_mode(
    plan: Plan, scopes: Sequence[str], pack: str | None, mode: str, strict: bool, paths: Sequence[str]
) -> list[Install]:
    names = covered(plan, None)
    if pack is not None and pack not in names:
        if get_close_matches(pack.lower(), names):
            raise unknown("pack", pack, names)
        plan.note(f"{pack} is not installed; the mode is kept for when it is.")
    done = [install for scope in scopes for install in set_mode(plan, scope, pack, mode, strict)]
    for path in paths:
        restate_file(plan, plan.places.expand(path), pack, mode)
    for name in covered(plan, pack):
        _note_overrides(plan, name, scopes, mode)
        elsewhere = [
            each for each in SCOPES if each not in scopes and name in intent.read_choices(plan, each)
        ]
        if strict and elsewhere:
            plan.note(f"The skills of {name} at {elsewhere[0]} scope are not hidden without --strict there.")
    return done


def _note_overrides(plan: Plan, name: str, scopes: Sequence[str], mode: str) -> None:
    tables = [table for scope in ("local", "project", "user") for table in modes.tables(plan, scope, name)]
    tiers = activation.mode_tiers(name, plan.places.env, activation.read_marker(plan.places), tables)
    if (decision := activation.decide(tiers)).value != mode:
        plan.note(f"Here {name} is still {decision.reason}, which ranks higher.")
    for scope in sorted(set(SCOPES) - set(scopes)):
        differs = (
            name in intent.read_choices(plan, scope) and modes.stored(plan, scope, name, {}).mode != mode
        )
        if differs and (gateless := ", ".join(_gateless(plan, scope, name))):
            plan.note(f"Having no gate, {gateless} still go by the files of {name} at {scope} scope.")


def _gateless(plan: Plan, scope: str, name: str) -> list[str]:
    with suppress(Refusal):  # A source that is out of reach at another scope must not stop the switch.
        installs = [each for each in installs_in(plan, scope) if each.name == name and each.skills]
        return sorted({host.name for each in installs for host in each.hosts if not each.has_gate(host)})
    return []


def set_mode(plan: Plan, scope: str, pack: str | None, mode: str, strict: bool = False) -> list[Install]:
    """Gives the installs that follow."""
    found = open_scope(plan, scope)
    modes.set_mode(plan, scope, pack and valid_pack_name(pack), mode, strict)
    names = [name for name in found if pack in (None, name)]
    done = reconcile(plan, scope, found, Policy(restate=names))
    return [install for install in done if install.name in names]


def set_setting(plan: Plan, scope: str, pack: str, key: str, value: str) -> None:
    found = open_scope(plan, scope)
    modes.set_setting(plan, scope, pack, key, value)
    reconcile(plan, scope, found, Policy())


def restate_file(plan: Plan, path: str, pack: str | None, mode: str) -> None:
    """Slim or fill our blocks in a file that the user named, such as a copy in a parent folder."""
    installs = {install.name: install for install in current_installs(plan) if pack in (None, install.name)}
    carried = [install for name, install in installs.items() if read_block(plan, path, name) is not None]
    if not carried:
        raise Refusal(
            "has no block of an installed pack",
            "`methodpack standalone status` lists those that do.",
            path=path,
        )
    for install in carried:
        restate_block(plan, path, install, mode)
    if repository := git_root(plan.draft.real(path)):
        plan.note(
            f"Warning: {path} is inside the git repository {repository}; committing it affects your team."
        )


def restate_block(plan: Plan, path: str, install: Install, mode: str) -> None:
    name, settings = install.name, install.stored.settings
    bootstraps = (install.bootstrap(plan, host) for host in install.hosts)
    ours = [text for bootstrap in bootstraps for text in install.texts.variants(settings, bootstrap)]
    mine = read_block(plan, path, name)
    if (added := additions(mine, ours) if mine else "") is None:
        raise Refusal(
            f"its {name} block has text that methodpack did not write",
            "Move what you want to keep outside the markers, empty the block and run again.",
            path=path,
        )
    body = install.texts.block("full" if mode == "auto" else "slim", settings) + added
    text = blocks.put(plan.draft.text(path) or "", blocks.markers(name), body, old_markers(name))
    plan.draft.write(path, text.encode())


def switch_skill(plan: Plan, word: str, enabled: bool, pack: str | None, scope: str | None) -> list[Install]:
    if ":" in word:
        pack, _, word = word.partition(":")
    candidates = [
        install
        for install in current_installs(plan)
        if install.name in installed(plan, pack, scope).get(install.scope, ())
    ]
    owners = [
        each for each in candidates if any(word in (skill.name, skill.folder) for skill in each.pack.skills)
    ]
    if not owners:
        raise unknown("skill", word, [skill.folder for each in candidates for skill in each.pack.skills])
    if len({each.name for each in owners}) > 1:
        raise Refusal(
            f"several packs have a skill named {word}", f"Say which, as in {owners[0].name}:{word}."
        )

    def change(member: Member) -> Choice:
        choice, name = member.choice, skill_name(member.pack, word)
        if not enabled:
            return amend(choice, disabled=tuple(sorted({*choice.disabled, name})))
        skills = tuple(sorted({*choice.skills, name})) if choice.skills else ()
        return amend(choice, skills=skills, disabled=tuple(each for each in choice.disabled if each != name))

    for owner in owners:
        rechoose(plan, owner.scope, [owner.name], change)
    if edited := next((each for each in plan.deviations if each.kind == "released"), None):
        hint = "Copy them somewhere safe, run `methodpack resolve PATH --take-new`, and disable it again."
        raise Refusal("has your edits, which disabling would remove", hint, path=edited.path)
    return owners


def use_profile(plan: Plan, name: str, pack: str | None, scope: str | None) -> list[Install]:
    if name not in plan.catalog:
        raise unknown("profile", name, list(plan.catalog))
    profile = plan.catalog[name]

    def others(choice: Choice) -> Sequence[str]:
        return [word for word in choice.hosts if find_profile(plan.catalog, word).host != profile.host]

    def change(member: Member) -> Choice:
        return amend(member.choice, hosts=tuple(sorted([*others(member.choice), recorded_name(profile)])))

    moved: list[Install] = []
    for each, names in installed(plan, pack, scope).items():
        choices = intent.read_choices(plan, each)
        names = [name for name in names if len(others(choices[name])) < len(choices[name].hosts)]
        for name in names:
            if profile.mode and modes.stored(plan, each, name, {}).mode != profile.mode:
                set_mode(plan, each, name, profile.mode)
                plan.note(
                    f"{name} is now {profile.mode} on all its hosts, as {profile.name} is tied to that mode."
                )
        moved += [install for install in rechoose(plan, each, names, change) if install.name in names]
    for install in moved:
        hosts = [host for host in install.hosts if host.name == profile.host]
        if install.pack.hooks and not any(map(install.events, hosts)):
            plan.note(
                f"{profile.name} runs no hooks, so those of {install.name} do nothing on {profile.host} now."
            )
    if not moved:
        raise Refusal(
            f"no pack is installed for {profile.host}", f"Run `methodpack install --host {profile.name}`."
        )
    return moved
