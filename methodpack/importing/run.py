"""What `import` does: find everything, and move as much of it as can move, in one plan."""

import shlex
from collections.abc import Callable, Collection, Sequence
from itertools import chain
from typing import NamedTuple

from methodpack.errors import Refusal, unknown
from methodpack.hosts.catalog import find_profile
from methodpack.importing.discovery import discover
from methodpack.importing.found import Found, NeedsFlags
from methodpack.importing.moving import NotAllowed, move
from methodpack.importing.ready import Ready, make_ready
from methodpack.importing.sourcing import Sources
from methodpack.intent import host_plugins
from methodpack.operations.overlays import conflicts
from methodpack.reconcile.engine import adopt
from methodpack.storage import Plan
from methodpack.wanted import Install

Group = list[Ready]  # Moves whole or not at all.


class Imported(NamedTuple):
    moved: list[Ready]
    packs: dict[Found, Install]  # For all but marketplaces.
    left: dict[Found, Refusal]


def bring_in(
    plan: Plan, scope: str, hosts: Sequence[str] = (), only: Collection[str] = (), skip: Collection[str] = ()
) -> Imported:
    for word in hosts:
        find_profile(plan.catalog, word)
    adopt(plan, scope)
    sources, left, groups = Sources(plan, scope), dict[Found, Refusal](), []
    for tied in _named(_tied(discover(plan.draft, plan.catalog, scope)), only, skip):
        try:
            groups.append([make_ready(plan.draft, scope, sources, each) for each in tied])
        except Refusal as error:
            left |= dict.fromkeys(tied, error)

    def rehearse(attempt: Sequence[Group]) -> None:
        trial = plan.aside()
        trial.draft.fetched = plan.draft.fetched
        adopt(trial, scope)
        move(trial, scope, hosts, sources, [*chain(*attempt)])
        trial.draft.steps()  # A read-only file is refused only here.

    moved = [*chain(*_fitting(rehearse, [], groups, left))]
    packs = move(plan, scope, hosts, sources, moved)
    for each in dict.fromkeys(packs.values()):
        plan.deviations += conflicts(plan.draft, each)
        # The settings of another scope can name the plugin too.
        plan.note(*host_plugins.warnings(plan.draft, each.hosts, each.pack, each.member.choice.plugin, scope))
    return Imported(moved, packs, _with_commands(plan, scope, hosts, left))


def _with_commands(
    plan: Plan, scope: str, hosts: Sequence[str], left: dict[Found, Refusal]
) -> dict[Found, Refusal]:
    """Return the refusals with their commands filled in. Each repeats what the user has agreed to."""
    given = [word for each in hosts for word in ("--host", each)]
    given += (word for each in plan.options.sources for word in ("--allow-source", each))
    given += ["--allow-hooks"] * plan.options.allow_hooks + ["--no-hooks"] * plan.options.no_hooks

    def advised(error: NeedsFlags) -> Refusal:
        names = dict.fromkeys(found.name for found, other in left.items() if other.cause == error.cause)
        command = shlex.join(["methodpack", "import", *names, "--scope", scope, *given, *error.flags])
        return Refusal(error.cause, error.hint.format(command=command))

    return {found: advised(each) if isinstance(each, NeedsFlags) else each for found, each in left.items()}


def _tied(found: Sequence[Found]) -> list[list[Found]]:
    """Return the things in groups, each with all that it is tied to.

    Plugins come last, since a loose copy of one of their skills is in their way until it has moved.
    """
    groups: list[list[Found]] = []
    for thing in sorted(found, key=lambda each: each.kind == "plugin"):
        joined = [group for group in groups if any(each.ties & thing.ties for each in group)]
        groups = [*(group for group in groups if group not in joined), [*chain(*joined), thing]]
    return groups


def _named(groups: list[list[Found]], only: Collection[str], skip: Collection[str]) -> list[list[Found]]:
    known = sorted({each.name for each in chain(*groups)})
    if word := next((each for each in (*only, *skip) if each not in known), None):
        raise unknown("plugin, skill or marketplace", word, known)
    wanted = (group for group in groups if not only or any(each.name in only for each in group))
    return [group for group in wanted if all(each.name not in skip for each in group)]


def _fitting(
    rehearse: Callable[[Sequence[Group]], None],
    taken: list[Group],
    rest: list[Group],
    left: dict[Found, Refusal],
) -> list[Group]:
    """Return `taken` with those of the rest that can move too, and put the others in `left`.

    A refusal seldom says whose fault it is, so that is found by halving.
    """
    try:
        if rest:
            rehearse([*taken, *rest])
    except Refusal as error:
        owners = error.owners if isinstance(error, NotAllowed) else ()
        faulty = [group for group in rest if len(rest) == 1 or any(each.found in owners for each in group)]
        if faulty:
            left |= {each.found: error for each in chain(*faulty)}
            return _fitting(rehearse, taken, [group for group in rest if group not in faulty], left)
        half = len(rest) // 2
        return _fitting(rehearse, _fitting(rehearse, taken, rest[:half], left), rest[half:], left)
    return [*taken, *rest]
