"""budget."""

import re
from enum import StrEnum
from typing import Annotated

import typer

from methodpack.brake import budgets, changes, limit, meter
from methodpack.brake.budgets import Budget, BudgetStanding
from methodpack.brake.ledger import Share
from methodpack.cli import brake_targets as targets
from methodpack.cli import session
from methodpack.cli.audit import parse_since
from methodpack.cli.brake_targets import Aim, Project, TaskOption, Worktrees
from methodpack.cli.options import DryRun, Json, Yes
from methodpack.cli.output import as_json, count, printable, say, short, table
from methodpack.runtime import audit
from methodpack.runtime.places import Places
from methodpack.storage import Plan

app = typer.Typer()
budget_app = typer.Typer(
    help="Limit the tokens that agents use, and how many work at once.",
    epilog="Example: methodpack budget set 20M",
    no_args_is_help=True,
)
app.add_typer(budget_app, name="budget")

UNITS = {"": 1, "k": 10**3, "m": 10**6, "b": 10**9}


class Grouping(StrEnum):
    CONVERSATION = "conversation"
    DAY = "day"
    HOST = "host"
    PROJECT = "project"


def parse_tokens(text: str) -> int:
    match = re.fullmatch(r"(\d{1,15}|\d{1,3}(?:[,_]\d{3}){1,4})(\.\d+)?([kmb]?)", text.strip().lower())
    if match and (match[3] or not match[2]):  # In much of the world, 2.000 is two thousand.
        number = float(re.sub("[,_]", "", match[1]) + (match[2] or ""))
        if tokens := round(number * UNITS[match[3]]):
            return tokens
    raise typer.BadParameter(f"'{text}' is no number of tokens; write it as 500000, 500k or 1.5M")


def fields(standing: BudgetStanding) -> dict[str, object]:
    budget = standing.budget
    return {
        "project": budget.project,
        "tokens": budget.tokens,
        "per": "day" if budget.daily else "total",
        "stop": budget.stop,
        "count_from": budget.count_from,
        "used": standing.used,
        "percent": standing.percent,
        "stopping": standing.stops,
        "worktrees": budget.worktrees,
        "task": budget.task,
    }


@budget_app.command("set", epilog="Example: methodpack budget set 5M --project . --total --stop")
def set_(
    tokens: Annotated[
        str, typer.Argument(metavar="TOKENS", help="Such as 500k or 20M, cached ones included.")
    ],
    project: Project = None,
    daily: Annotated[bool, typer.Option("--daily/--total", help="For each UTC day, or in total.")] = True,
    stop: Annotated[bool, typer.Option("--stop", help="Stop agents at 100%, as a brake does.")] = False,
    from_now: Annotated[bool, typer.Option("--from-now", help="Leave out what is already used.")] = False,
    dry_run: DryRun = False,
    yes: Yes = False,
    worktrees: Worktrees = False,
    task: TaskOption = None,
) -> None:
    """Set the budget of all projects together, of one, or of a task. It warns at 80% and 100%."""
    places = session.here()
    folder, _, task = targets.aim_of(places, project, worktrees, task)
    start = audit.now() if from_now else ""
    budget = Budget(folder, parse_tokens(tokens), daily, stop, start, "", worktrees, task)
    what = f"a budget of {budget.description}, which {'warns, then stops' if stop else 'only warns'}"
    plan, _ = targets.write(lambda plan: changes.set_budget(plan, budget), dry_run)
    if not worktrees:
        plan.note(*targets.left_out(folder))
    _say_set(plan, what, folder)
    for each in [] if dry_run else meter.survey(places, catch_up=True):
        if each.budget.key == budget.key:
            say(f"Used so far: {each.used:,} ({each.percent}%).", "yellow" if each.mark else None)
    targets.report_reach(places, folder, stops=stop)


@budget_app.command(epilog="Example: methodpack budget show --by host --since 7d")
def show(
    json: Json = False,
    by: Annotated[Grouping | None, typer.Option("--by", help="Also show all usage, in such groups.")] = None,
    since: Annotated[
        str, typer.Option("--since", metavar="WHEN", help="With --by: such as 12h, 7d, or a UTC date.")
    ] = "",
) -> None:
    """Show each budget and how much of it is used, or where the tokens went."""
    if since and not by:
        raise typer.BadParameter("give --by too", param_hint="--since")
    places, start = session.here(), parse_since(since).isoformat()[:19] if since else ""
    shares = meter.shares(places, by, start) if by else []
    standings, allowed = meter.survey(places, catch_up=True), limit.read(places)
    if json:
        report: dict[str, object] = {"budgets": [fields(each) for each in standings]}
        if by:
            report |= {"by": by.value, "usage": [each._asdict() for each in shares]}
        if allowed:
            report["conversations"] = {"limit": allowed, "working": limit.working(places)}
        as_json(report)
        return
    if by:
        _say_shares(places, by, shares)
    if standings:
        table(("Budget", "Used", "At 100%"), map(_row, standings))
    elif not by:
        say("No budget is set. Set one with `methodpack budget set TOKENS`.")
    if allowed:
        say(f"Working now: {count(limit.working(places), 'conversation')}, with a limit of {allowed}.")


def _say_set(plan: Plan, what: str, project: str = "") -> None:
    targets.conclude(
        plan, f"Set {what}.", f"Would set {what}.", "`methodpack budget show` tells how it stands."
    )
    if plan.steps:
        targets.record(plan, "budget", f"set {what}", project)


def _say_shares(places: Places, by: Grouping, shares: list[Share]) -> None:
    rows = [
        (printable(short(name, places.home)) or "(unknown)", f"{tokens:,}", f"{requests:,}", last)
        for name, tokens, requests, last in shares
    ]
    if rows:
        table((by.capitalize(), "Tokens", "Requests", "Last"), rows)
    say(f"In all: {sum(each.tokens for each in shares):,} tokens.")


def _row(standing: BudgetStanding) -> tuple[str, str, str]:
    budget = standing.budget
    action = "stops" if budget.stop else "warns"
    if budget.stop and standing.percent >= 100:
        action = "stopping now" if standing.stops else "released"
    return budget.description, f"{standing.used:,} ({standing.percent}%)", action


@budget_app.command(epilog="Example: methodpack budget clear --project .")
def clear(
    project: Project = None,
    dry_run: DryRun = False,
    yes: Yes = False,
    worktrees: Worktrees = False,
    task: TaskOption = None,
) -> None:
    """Remove the budget of all projects together, of one, or of a task."""
    places = session.here()
    existing = [Aim(task=each.task) for each in budgets.read(places)] if task else []
    folder, _, name = targets.aim_of(places, project, worktrees, task, existing=existing)
    plan, cleared = targets.write(lambda plan: changes.clear_budget(plan, folder, name), dry_run)
    if cleared is None:
        session.conclude(plan, "No such budget is set; `methodpack budget show` lists them.")
        return
    what = f"the budget of {cleared.description}"
    targets.record(plan, "budget", f"cleared {what}", folder)
    targets.conclude(plan, f"Cleared {what}.", f"Would clear {what}.", targets.way_back(plan))


@budget_app.command(epilog="Example: methodpack budget conversations 3")
def conversations(
    number: Annotated[int, typer.Argument(metavar="N", min=0, help="How many; 0 removes the limit.")],
    dry_run: DryRun = False,
    yes: Yes = False,
) -> None:
    """Warn when more than this many conversations work at once."""
    places = session.here()
    plan, _ = targets.write(lambda plan: changes.set_limit(plan, number), dry_run)
    what = f"{f'a limit of {number}' if number else 'no limit'} on conversations that work at once"
    _say_set(plan, what)
    if number:
        targets.report_reach(places, "", stops=False)
