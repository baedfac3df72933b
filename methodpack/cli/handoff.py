"""handoff: sealing one, and seeing those that there are."""

import shutil
from itertools import islice
from typing import Annotated, Any

import msgspec
import typer

from methodpack.cli import changes, handoff_sharing, session
from methodpack.cli.handoff_targets import Id, IdOrFile, next_step, verified_by, write
from methodpack.cli.options import DryRun, Json, Yes
from methodpack.cli.output import as_json, say, table
from methodpack.errors import Refusal
from methodpack.handoff import (
    dialogue,
    discovery,
    full_record,
    operations,
    overview,
    rendering,
    sealing,
    shelf,
    topic,
)
from methodpack.handoff.envelope import Verified
from methodpack.handoff.journal import Journal
from methodpack.handoff.operations import Wish
from methodpack.handoff.overview import HandoffStanding
from methodpack.handoff.record import Work, timestamp
from methodpack.handoff.rendering import one_line
from methodpack.handoff.sealing import Sealed
from methodpack.hosts.catalog import find_profile, load_catalog
from methodpack.runtime import audit
from methodpack.runtime.places import Places
from methodpack.runtime.replacing import replace_process
from methodpack.storage import Plan

app = typer.Typer()
handoff_app = typer.Typer(help="Carry work to another host, or to a teammate.", no_args_is_help=True)
app.add_typer(handoff_app, name="handoff")
handoff_app.add_typer(handoff_sharing.app)

MAX_LISTED = 20

Goal = Annotated[str, typer.Option("--goal", metavar="TEXT", help="What the work is for.")]
Next = Annotated[list[str] | None, typer.Option("--next", metavar="TEXT", help="A next step. Repeatable.")]
FromConversation = Annotated[
    str, typer.Option("--conversation", metavar="ID", help="Seal this one, in place of the latest.")
]
FromHandoff = Annotated[
    str, typer.Option("--handoff", metavar="ID", help="Pass on this handoff, from any worktree.")
]


@handoff_app.command(epilog='Example: methodpack handoff create --next "Run the migration"')
def create(
    goal: Goal = "",
    steps: Next = None,
    dry_run: DryRun = False,
    yes: Yes = False,
    conversation: FromConversation = "",
    handoff: FromHandoff = "",
) -> None:
    """Seal a handoff from this workspace's latest conversation."""
    wish = _wish(goal, steps, conversation, handoff)
    plan, sealed = write(lambda plan: operations.prepare(plan, wish), dry_run, yes)
    _announce(plan, sealed)
    changes.remarks(plan)
    say("Dry run: nothing was written." if dry_run else next_step(plan.places))


@handoff_app.command(epilog="Example: methodpack handoff to codex -- --model gpt-6")
def to(
    host: Annotated[str, typer.Argument(help="The host to carry on in.")],
    arguments: Annotated[list[str] | None, typer.Argument(help="For the host's program, after --.")] = None,
    goal: Goal = "",
    steps: Next = None,
    dry_run: DryRun = False,
    yes: Yes = False,
    conversation: FromConversation = "",
    handoff: FromHandoff = "",
) -> None:
    """Seal a handoff, put your packs on another host, and start it."""
    places, wish = session.here(), _wish(goal, steps, conversation, handoff)
    profile = find_profile(load_catalog(places), host)
    program = profile.program and shutil.which(profile.program, path=places.env.get("PATH", ""))
    if program is None:
        hint = f"Install {profile.title}, or add its folder to PATH."
        raise Refusal(f"cannot find the program '{profile.program}'", hint)
    plan, sealed = write(lambda plan: operations.move(plan, profile, wish), dry_run, yes)
    _announce(plan, sealed)
    if not operations.can_inject(profile):
        plan.note(
            f"{profile.title} cannot be given a handoff: paste in what `methodpack handoff show` prints."
        )
    if dry_run or changes.visible(plan):
        session.conclude(plan, f"Your packs are now on {profile.title}.", packs=())
    else:
        changes.remarks(plan)
    if dry_run:
        return
    if not program:
        say(f"Next: open this folder in {profile.title}.")
        return
    say(f"Starting {profile.title}. If it asks about methodpack's hooks, the handoff needs them approved.")
    # Asking for the handoff outranks explicit mode, for this one run.
    replace_process([program, *(arguments or ())], {**places.env, "HANDOFF_ACTIVATION_MODE": "auto"})


@handoff_app.command("list", epilog="Example: methodpack handoff list --json")
def list_(json: Json = False) -> None:
    """List the handoffs of this workspace and of its other worktrees, newest first."""
    places = session.here()
    rows = [
        _row(overview.standing(where, each)) | {"worktree": where.project}
        for where, each in shelf.in_repository(places)
    ]
    if json:
        as_json({"handoffs": rows})
    elif rows:
        elsewhere = any(row["worktree"] != places.project for row in rows)
        _table(rows, "id", "state", "created", "host", "reason", *["worktree"] * elsewhere, "goal")
    else:
        say("This workspace has no handoff. Seal one with `methodpack handoff create`.")


@handoff_app.command(epilog="Example: methodpack handoff conversations")
def conversations(json: Json = False) -> None:
    """List this workspace's latest conversations, for --conversation."""
    found = islice(discovery.conversations(session.here()), MAX_LISTED)
    rows = [_conversation_row(each, active) for each, active in found if each.conversation.host]
    if json:
        as_json({"conversations": rows})
    elif rows:
        _table(rows, "id", "host", "active", "turns", "goal")
    else:
        say("No conversation is known in this workspace.")


@handoff_app.command("give-back", epilog="Example: methodpack handoff give-back")
def give_back(handoff: Id = None, dry_run: DryRun = False, yes: Yes = False) -> None:
    """Return a handoff that a conversation did not need, so that the next one gets it."""
    plan, verified = write(lambda plan: operations.give_back(plan, handoff), dry_run, yes)
    _announce(plan, verified)
    if not dry_run:
        operations.note_declined(plan.places, verified.record.id)
    say("Dry run: nothing was written." if dry_run else next_step(plan.places))


@handoff_app.command(epilog="Example: methodpack handoff show")
def show(
    handoff: IdOrFile = None,
    json: Json = False,
    full: Annotated[bool, typer.Option("--full", help="Print the whole conversation instead.")] = False,
) -> None:
    """Print a handoff as a model would get it. This does not use it up."""
    places, verified = verified_by(session.here(), handoff)
    text = _full_text(places, verified) if full else rendering.render(places, verified)
    if json:
        as_json({"record": msgspec.to_builtins(verified.record), "key": verified.key, "text": text})
    else:
        say(text)


def _wish(goal: str, steps: list[str] | None, conversation: str, handoff: str) -> Wish:
    if conversation and handoff:
        raise typer.BadParameter("give only one of them", param_hint="--conversation / --handoff")
    return Wish(Work(goal=goal, next=tuple(steps or ())), conversation, handoff)


def _full_text(places: Places, verified: Verified) -> str:
    if not (data := full_record.find(places, verified.record)[1]):
        hint = "There is one only where a conversation was sealed. Leave out --full."
        raise Refusal("this handoff has no full record here, or it was altered", hint)
    return data.decode(errors="replace")


def _table(rows: list[dict[str, Any]], *columns: str) -> None:
    table([name.capitalize() for name in columns], ([str(row[name]) for name in columns] for row in rows))


def _conversation_row(journal: Journal, active: float) -> dict[str, Any]:
    turns = dialogue.read(journal)
    return {
        "id": one_line(journal.conversation.session, 200),
        "host": one_line(journal.conversation.host, 40),
        "active": timestamp(int(active)),
        "turns": len(turns),
        "goal": one_line(turns[topic.task_turns(turns)[-1]].prompt, 80) if turns else "",
    }


def _announce(plan: Plan, sealed: Sealed | Verified) -> None:
    """A handoff that is only verified was there before."""
    verified = sealed.verified if isinstance(sealed, Sealed) else sealed
    record = verified.record
    if plan.options.dry_run:
        say(rendering.render(plan.places, verified))
        return
    if not isinstance(sealed, Sealed):
        if plan.steps:
            audit.record(plan.places, "handoff", f"offered {record.id} again")
        say(f"Handoff {record.id} is waiting: {one_line(record.work.goal, 100)}")
        return
    sealing.note(sealed)
    origin = f" from {record.host}" if record.host else ""
    say(f"Sealed handoff {record.id}{origin}: {one_line(record.work.goal, 100)}")


def _row(standing: HandoffStanding) -> dict[str, Any]:
    """Of a handoff that is rejected, nothing is shown but the reason."""
    facts = dict.fromkeys(("created", "expires", "host", "reason", "goal", "signer"), "")
    if standing.verified:
        record = standing.verified.record
        facts = {
            "created": timestamp(record.created),
            "expires": timestamp(record.expires),
            "host": one_line(record.host, 40),
            "reason": one_line(record.reason, 40),
            "goal": one_line(record.work.goal, 80),
            "signer": standing.verified.signer,
        }
    return {"id": standing.id, "state": standing.state, "problem": standing.problem, **facts}
