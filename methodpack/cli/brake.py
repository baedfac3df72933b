"""brake."""

from typing import Annotated

import typer

from methodpack.brake import brakes, changes, conversations, live, meter, reach, urgent
from methodpack.brake.brakes import Brake
from methodpack.brake.budgets import BudgetStanding
from methodpack.cli import brake_live, budget, session
from methodpack.cli import brake_targets as targets
from methodpack.cli.brake_targets import Aim, Project, TaskOption, Worktrees
from methodpack.cli.changes import remarks
from methodpack.cli.options import DryRun, Json, Yes
from methodpack.cli.output import as_json, printable, say, table
from methodpack.errors import Refusal
from methodpack.runtime.audit import now
from methodpack.runtime.places import Places
from methodpack.runtime.redaction import redact
from methodpack.runtime.repositories import checkouts
from methodpack.storage import Options, Plan

app = typer.Typer()
brake_app = typer.Typer(
    help="Stop agents at their next tool call.",
    epilog="Example: methodpack brake on",
    no_args_is_help=True,
)
app.add_typer(brake_app, name="brake")
brake_app.add_typer(brake_live.app, name="live")

Conversation = Annotated[
    str | None,
    typer.Option(
        "--conversation",
        "--session",
        metavar="ID",
        help="Only this one: its id, the id's start, or `latest`.",
    ),
]
SHOWN_CONVERSATIONS = 5


@brake_app.command(epilog='Example: methodpack brake on --project . --reason "wrong branch"')
def on(
    project: Project = None,
    conversation: Conversation = None,
    reason: Annotated[str, typer.Option("--reason", metavar="TEXT", help="What the agent is told.")] = "",
    dry_run: DryRun = False,
    yes: Yes = False,
    worktrees: Worktrees = False,
    only_live: Annotated[
        bool, typer.Option("--live", help="Deny only calls that mention a live system.")
    ] = False,
    task: TaskOption = None,
) -> None:
    """Deny every further tool call and end the turn: everywhere, or in a project, conversation or task."""
    places = session.here()
    folder, name, task = targets.aim_of(places, project, worktrees, task, conversation)
    if only_live and not live.read(places):
        hint = "List them with `methodpack brake live add NAME`, or leave out --live to stop all calls."
        raise Refusal("no system is listed as live, so nothing would be denied", hint)
    reason = redact(reason)
    try:
        plan, brake = targets.write(
            lambda plan: changes.put_on(plan, folder, name, reason, worktrees, only_live, task), dry_run
        )
        is_new = bool(plan.steps)
    except OSError as error:
        if dry_run:
            raise
        plan, is_new = urgent.planned(places, Options()), True
        brake = urgent.put_on_without_room(
            places, Brake(folder, name, reason, now(), worktrees, only_live, task)
        )
        plan.note(f"It is kept in the name of an empty file, outside the history, because of this: {error}")
    if not brake.worktrees:
        plan.note(*targets.left_out(brake.project))
    if name and all(each.session != name for each in conversations.recent(places)):
        plan.note(f"No recent conversation has the id {name}; `methodpack brake status` lists them.")
    what = f"on for {brake.target}"
    if is_new and not dry_run:
        say(printable(f"The brake is {what}."))
        remarks(plan)
        say("`methodpack brake off` releases it.")
        targets.record(plan, "brake", brake.description, project=brake.project, session=brake.session)
    else:
        targets.conclude(plan, f"The brake is {what}.", f"Would put the brake {what}.", "")
    if not targets.report_reach(places, folder) and not dry_run:
        raise typer.Exit(1)


@brake_app.command(epilog="Example: methodpack brake off")
def off(
    project: Project = None,
    conversation: Conversation = None,
    dry_run: DryRun = False,
    yes: Yes = False,
    worktrees: Worktrees = False,
    only_live: Annotated[bool, typer.Option("--live", help="Only brakes on live systems.")] = False,
    task: TaskOption = None,
) -> None:
    """Release every brake, or the one named. A spent budget stops nothing more in this period."""
    places = session.here()
    stopping = _stopping(places)
    braked = (
        brakes.read(places) if conversation or task else []
    )  # A plain `off` must get past a damaged file.
    existing = [Aim(session=each.session, task=each.task) for each in braked]
    existing += (Aim(task=each.budget.task) for each in stopping)
    folder, name, task = targets.aim_of(places, project, worktrees, task, conversation, existing)
    projects = checkouts(folder) if worktrees else [folder]
    lifted = [
        each
        for each in stopping
        if not (name or only_live)
        and (not folder or each.budget.project in projects)
        and task in ("", each.budget.task)
    ]

    def operation(plan: Plan) -> list[Brake]:
        changes.lift(plan, lifted)
        return changes.release(plan, folder, name, worktrees, only_live, task)

    plan, released = targets.write(operation, dry_run)
    done = [(f"the brake for {each.target}", each.project, each.session) for each in released]
    done += [
        (f"the stop of the budget of {each.budget.description}", each.budget.project, "") for each in lifted
    ]
    lines = "\n".join(f"{'Would release' if dry_run else 'Released'} {what}." for what, _, _ in done)
    if not dry_run:
        for what, where, who in done:
            targets.record(plan, "brake", f"released {what}", project=where, session=who)
        left = [each.description for each in brakes.read(places)]
        left += [each.description for each in stopping if each not in lifted]
        plan.notes += [f"Still stopped: {each}." for each in left]
    headline = lines or "No such brake is on."
    targets.conclude(plan, headline, headline, "Next: tell the agent to carry on.")


@brake_app.command(epilog="Example: methodpack brake status --json")
def status(json: Json = False) -> None:
    """Show the brakes that are on, the hosts that obey them, and the recent conversations."""
    places = session.here()
    found, stopping = brakes.read(places), _stopping(places)
    recent = conversations.recent(places)[:SHOWN_CONVERSATIONS]
    if json:
        hosts, gaps = reach.reach(places)
        as_json(
            {
                "on": bool(found or stopping),
                "brakes": [each._asdict() for each in found],
                "budgets": [budget.fields(each) for each in stopping],
                "hosts": hosts,
                **reach.stopping(places, hosts)._asdict(),
                "gaps": gaps,
                "conversations": [each._asdict() for each in recent],
            }
        )
        return
    lines = [f"Stopped since {each.since}: {each.description}." for each in found]
    lines += [f"Stopped: {each.description}." for each in stopping]
    say("\n".join(lines) or "The brake is off.")
    for note in (note for each in found if not each.worktrees for note in targets.left_out(each.project)):
        say(printable(note), "yellow")
    targets.report_reach(places, "")
    if recent:
        say()
        rows = ((each.session, each.host, each.time, each.project) for each in recent)
        table(("Conversation", "Host", "Last prompt", "Project"), rows)


def _stopping(places: Places) -> list[BudgetStanding]:
    """A fault in the budgets must not keep a brake from being seen or released."""
    try:
        return meter.stopping(places)
    except (Refusal, OSError) as error:
        say(f"Budgets are not enforced: {error}. {getattr(error, 'hint', '')}", "yellow", err=True)
        return []
