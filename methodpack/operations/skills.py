"""Turning single skills, commands, subagents and rules off and on."""

import shlex
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from methodpack.errors import Refusal, unknown
from methodpack.intent import modes
from methodpack.intent.choices import Choice
from methodpack.intent.members import Member
from methodpack.operations import overlays
from methodpack.operations.choose import rechoose
from methodpack.operations.disable import hide
from methodpack.operations.edits import RivalEdits
from methodpack.operations.local_switches import refresh_switches
from methodpack.operations.queries import current_installs, find_component, installed
from methodpack.reconcile.resolving import require_any
from methodpack.storage import Plan, Policy
from methodpack.wanted import Install

Chosen = dict[Install, list[str]]  # The keys of components.


def switch_skill(plan: Plan, word: str, enabled: bool, pack: str | None, scope: str | None) -> list[Install]:
    """Switch what one word stands for. This is the released name."""
    return list(switch_skills(plan, [word], enabled, pack, scope))


def switch_skills(
    plan: Plan, words: Sequence[str], enabled: bool, pack: str | None, scope: str | None
) -> Chosen:
    """Switch what the names and globs stand for. A scope that lacks the pack hides them from the hosts."""
    chosen: Chosen = {}
    installs = current_installs(plan)
    for word in words:
        for install, keys in _named(plan, installs, word, pack, scope).items():
            chosen[install] = list(dict.fromkeys([*chosen.get(install, ()), *keys]))
    for install, keys in chosen.items():
        if scope in (None, install.scope):
            (_enable if enabled else _disable)(plan, install, keys)
            refresh_switches(plan, [install.name])
        elif enabled and (absent := set(keys) & set(install.member.choice.disabled)):
            hint = f"Run `methodpack skill enable {install.name}:{min(absent)}` without --scope."
            raise Refusal(f"{min(absent)} is disabled at {install.scope} scope, so it is not installed", hint)
        narrower = [scope] if scope else list(_hiding(plan, install, keys)) if enabled else []
        for each in (each for each in narrower if each != install.scope):
            hide(plan, install, each, keys, not enabled)
    return chosen


def _named(plan: Plan, installs: Sequence[Install], word: str, pack: str | None, scope: str | None) -> Chosen:
    if ":" in word.partition("/")[0]:
        pack, _, word = word.partition(":")
    scopes = installed(plan, pack, "user" if scope == "user" else None)
    reach = modes.and_wider(scope or "local")
    candidates = [
        each for each in installs if each.name in scopes.get(each.scope, ()) and each.scope in reach
    ]
    found = {each: keys for each in candidates if (keys := _matches(each, word))}
    if not found:
        for each, names in scopes.items():
            require_any(plan, each, names)
        raise unknown("skill", word, [one.key for each in candidates for one in each.pack.all_components])
    if len({each.name for each in found}) > 1 and not _is_glob(word):
        raise Refusal(
            f"several packs have a skill named {word}", f"Name it as {next(iter(found)).name}:{word}."
        )
    return found


def _is_glob(word: str) -> bool:
    return any(each in word for each in "*?[")


def _matches(install: Install, word: str) -> list[str]:
    if not _is_glob(word):
        return [each.key for each in [find_component(install.pack, word)] if each]
    return [each.key for each in install.pack.all_components if each.is_named(word) and not each.internal]


def _hiding(plan: Plan, install: Install, keys: Sequence[str]) -> Iterator[str]:
    for scope in ("local", "project"):
        if set(keys) & set(modes.hidden_by(modes.tables(plan.draft, scope, install.name)[0])):
            yield scope


def _disable(plan: Plan, install: Install, keys: Sequence[str]) -> None:
    try:
        saved = overlays.save(plan, install.name, install.scope, (), keys)
    except RivalEdits as error:
        raise _in_the_way("has edits that no overlay can hold", str(error.path)) from None
    if saved:
        plan.note(f"Your edits are kept as an overlay, and come back with `skill enable`: {', '.join(saved)}")

    def change(member: Member) -> Choice:
        return replace(member.choice, disabled=tuple(sorted({*member.choice.disabled, *keys})))

    rechoose(plan, install.scope, [install.name], change)
    if edited := next((each for each in plan.deviations if each.kind == "released"), None):
        raise _in_the_way("has your edits, which disabling would remove", edited.path)


def _in_the_way(cause: str, path: str) -> Refusal:
    command = f"methodpack resolve {shlex.quote(path)} --take-new"
    return Refusal(cause, f"Copy them somewhere safe, run `{command}`, and disable it again.", path=path)


def _enable(plan: Plan, install: Install, keys: Sequence[str]) -> None:
    def change(member: Member) -> Choice:
        choice = member.choice
        offered = [each.key for each in member.pack.all_components if not each.internal]
        by_name = choice.skills or not set(keys) <= set(offered)
        skills = tuple(sorted({*(choice.skills or offered), *keys})) if by_name else ()
        return replace(
            choice, skills=skills, disabled=tuple(each for each in choice.disabled if each not in keys)
        )

    rechoose(plan, install.scope, [install.name], change, Policy(asked=[install.name]))
