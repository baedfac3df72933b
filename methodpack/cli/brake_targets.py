"""What the brake, budget and audit commands share: naming a project, and saying what holds where."""

import os
from collections.abc import Callable, Iterable, Sequence
from typing import Annotated, NamedTuple, TypeVar

import typer

from methodpack.brake import conversations, urgent
from methodpack.brake.reach import Stopping, reach, stopping
from methodpack.cli import changes, session
from methodpack.cli.output import say, short
from methodpack.errors import Refusal
from methodpack.runtime import audit
from methodpack.runtime.places import Places, inside, locate
from methodpack.runtime.repositories import checkouts, main_of
from methodpack.storage import Plan

Project = Annotated[
    str | None, typer.Option("--project", metavar="PATH", help="Only this project; `.` for the one here.")
]
Worktrees = Annotated[
    bool, typer.Option("--worktrees", help="With --project: all worktrees of its repository.")
]
TaskOption = Annotated[
    str | None, typer.Option("--task", metavar="ID", help="Only whoever holds this task of the queue.")
]
T = TypeVar("T")


class Aim(NamedTuple):
    """What a brake or a budget is for. With nothing set, that is everything."""

    project: str = ""
    session: str = ""
    task: str = ""


def aim_of(
    places: Places,
    project: str | None,
    worktrees: bool,
    task: str | None,
    conversation: str | None = None,
    existing: Sequence[Aim] | None = None,
) -> Aim:
    """Return what the flags name. A command that removes gives the `existing` aims, which may be gone."""
    flag, word = ("--conversation", conversation) if task is None else ("--task", task)
    if word is None:
        return Aim(project_of(places, project, existing is None, worktrees))
    if project is not None or worktrees or None not in (task, conversation) or not word.strip():
        raise typer.BadParameter("give one id, and no other project, conversation or task", param_hint=flag)
    if task is None:
        return Aim(
            session=conversations.find(places, word.strip(), [each.session for each in existing or ()])
        )
    return Aim(task=_task_of(places, word, (each.task for each in existing or ())))


def project_of(places: Places, path: str | None, must_exist: bool = True, worktrees: bool = False) -> str:
    """Empty for all projects. With `worktrees` it is the main checkout, which outlasts the others."""
    if path is None:
        if worktrees:
            raise typer.BadParameter("give --project too", param_hint="--worktrees")
        return ""
    folder = locate(places.env, places.expand(path))
    if os.path.isdir(folder.cwd):
        return main_of(folder.project) if worktrees else folder.project
    if must_exist:
        raise Refusal("no such folder", "Give the project's folder, or `.` from inside it.", path=path)
    return folder.cwd


def _task_of(places: Places, word: str, known: Iterable[str]) -> str:
    """Return a task's whole id. One among `known` is found even where its project or the queue is gone."""
    if len(matches := {each for each in known if each.startswith(word.strip())}) == 1:
        return matches.pop()
    from methodpack.team import consulting, task_queue  # A brake on anything else must not depend on these.

    with consulting.consulted(places) as board:
        return task_queue.find(board, word).task.id


def left_out(project: str) -> list[str]:
    """Return a note on the worktrees that a project's own folder does not hold, if there are any."""
    others = checkouts(project) if project else []
    others = [each for each in others if not inside(each, project) and os.path.exists(f"{each}/.git")]
    return [f"Other worktrees are left out: {', '.join(others)}. --worktrees covers them."] if others else []


def write(operation: Callable[[Plan], T], dry_run: bool) -> tuple[Plan, T]:
    return urgent.run(session.here(), session.command_line(), operation, dry_run)


def way_back(plan: Plan) -> str:
    return "`methodpack undo` brings it back." if urgent.is_in_history(plan) else ""


def record(plan: Plan, kind: str, detail: str, project: str = "", **fields: str) -> None:
    """Put what a command did into the audit. A dry run did nothing."""
    try:
        if not plan.options.dry_run:
            audit.record(plan.places, kind, detail, project=project, **fields)
    except OSError as error:
        say(f"The audit lacks this: {error}", "yellow", err=True)


def conclude(plan: Plan, done: str, would: str, next_step: str) -> None:
    """A dry run says what it would do, since a diff leaves out the state folder."""
    if plan.options.dry_run:
        say(would)
        changes.remarks(plan)
        say("Dry run: nothing was written.")
    else:
        session.conclude(plan, done, next_step)


def report_reach(places: Places, project: str, stops: bool = True) -> bool:
    """False when no host is known to obey. `stops` says that it matters whether a host can end a turn."""
    there = locate(places.env, project) if project else places
    hosts, gaps = reach(there)
    if hosts:
        say(f"Hosts that obey: {', '.join(hosts)}.")
    else:
        say("No host is known to obey, so agents may run on.", "red")
    if stops:
        _say_limits(stopping(there, hosts))
    for gap in gaps:
        say(short(gap, places.home), "yellow")
    return bool(hosts)


def _say_limits(hosts: Stopping) -> None:
    cost = "a model that keeps trying goes on using tokens until you interrupt it"
    if names := ", ".join(hosts.denies_only):
        say(f"Only denial is possible in {names}: no tool runs, but {cost}.", "yellow")
    if names := ", ".join(hosts.ends_turn_at_shell):
        say(
            f"In {names} the turn ends only at a shell command. Other tools are denied, and {cost}.", "yellow"
        )
