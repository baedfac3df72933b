"""diff, resolve, undo and history."""

import time
from itertools import count
from typing import Annotated

import typer

from methodpack.cli import changes, session
from methodpack.cli.options import AnyPack, DryRun, Json, Yes
from methodpack.cli.output import as_json, say, short, table
from methodpack.operations import overlays
from methodpack.operations import resolve as edits
from methodpack.operations.queries import installed
from methodpack.operations.undo import undo as undo_changes
from methodpack.storage import Plan, Side

app = typer.Typer()


@app.command(epilog="Example: methodpack diff superpowers")
def diff(pack: AnyPack = None, json: Json = False) -> None:
    """Show how your copies differ from the packs' versions, conflicts included."""

    def operation(plan: Plan) -> None:
        for scope in installed(plan, pack):
            for install in edits.reconcile_for_edits(plan, scope):
                plan.deviations += overlays.conflicts(plan.draft, install)

    plan, _ = session.look(operation)
    found = [each for each in plan.deviations if pack in (None, each.pack)]
    changes.troubles(plan)
    if json:
        as_json({"files": [{"path": each.path, "pack": each.pack, "state": each.kind} for each in found]})
        return
    for each in found:
        say(
            f"{each.kind}: {short(each.path, plan.places.home)}",
            "red" if each.kind == "conflict" else "yellow",
        )
        if each.kind != "linked":
            changes.diff(each.new, each.mine, f"the version of {each.pack}", "yours")
    say(
        "Settle one with `methodpack resolve PATH --keep-mine` or `--take-new`."
        if found
        else "You have no edits."
    )


@app.command(epilog="Example: methodpack resolve ~/.claude/CLAUDE.md --take-new")
def resolve(
    path: Annotated[str, typer.Argument(help="A file, or a skill's folder.")],
    keep_mine: Annotated[
        bool, typer.Option("--keep-mine", help="Keep your version, as an edit of the new one.")
    ] = False,
    take_new: Annotated[
        bool, typer.Option("--take-new", help="Replace yours with the pack's version.")
    ] = False,
    dry_run: DryRun = False,
    yes: Yes = False,
) -> None:
    """Settle a conflict, or give up an edit."""
    if keep_mine == take_new:
        raise typer.BadParameter("give exactly one of them", param_hint="--keep-mine / --take-new")

    def operation(plan: Plan) -> None:
        place = plan.places.expand(path)
        side: Side = "mine" if keep_mine else "new"
        if not overlays.settle(plan, place, side):
            edits.resolve(plan, place, side)

    plan, _ = session.write(operation, dry_run, ask=take_new and not yes)
    headline = f"Kept your version of {path}." if keep_mine else f"Took the pack's version of {path}."
    session.conclude(plan, headline, "`methodpack undo` reverses this.", packs=())


@app.command(epilog="Example: methodpack undo 2 --dry-run")
def undo(
    number: Annotated[int, typer.Argument(min=1, help="How many of the latest changes. Default: 1.")] = 1,
    dry_run: DryRun = False,
    yes: Yes = False,
) -> None:
    """Reverse the latest changes, unless a file of theirs has been edited since."""
    plan, undone = session.write(lambda plan: undo_changes(plan, number), dry_run, ask=not yes)
    session.conclude(plan, "\n".join(f"Undid `{each.command}`." for each in undone), changes.RESTART)


@app.command(epilog="Example: methodpack history")
def history(json: Json = False) -> None:
    """List the last 50 changes, newest first."""
    _, found = session.look(lambda plan: plan.store.changes())
    rows = [
        {
            "id": each.id,
            "time": time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(each.time)),
            "state": each.state,
            "command": each.command,
        }
        for each in found
    ]
    if json:
        as_json({"changes": rows})
    elif rows:
        numbers = map(str, count(1))  # As `undo` counts them.
        lines = (
            [
                next(numbers) if row["state"] == "done" else "",
                *(str(row[key]) for key in ("time", "state", "command")),
            ]
            for row in rows
        )
        table(("Undo", "Time", "State", "Command"), lines)
    else:
        say("Nothing has been changed yet.")
