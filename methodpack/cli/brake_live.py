"""brake live."""

from typing import Annotated

import typer

from methodpack.brake import brakes, changes, live
from methodpack.cli import session
from methodpack.cli.brake_targets import conclude, record, report_reach, way_back, write
from methodpack.cli.options import DryRun, Json, Yes
from methodpack.cli.output import as_json, printable, say

app = typer.Typer(
    help="List the systems that are live, so that calls which mention one are audited.",
    epilog="Example: methodpack brake live add db.example.com prod",
    no_args_is_help=True,
)

Names = Annotated[
    list[str], typer.Argument(metavar="NAME...", help="Host names, addresses or aliases. One may hold a *.")
]


@app.command(epilog="Example: methodpack brake live add db.example.com prod '*.prod.example.com'")
def add(names: Names, dry_run: DryRun = False, yes: Yes = False) -> None:
    """List systems as live. `brake on --live` denies the tool calls that mention one."""
    places, systems = session.here(), list(map(live.named, names))
    plan, listed = write(lambda plan: changes.list_live(plan, added=systems), dry_run)
    what = ", ".join(listed)
    next_step = "`methodpack audit --kind live` lists the calls that mention one."
    conclude(plan, f"Live systems: {what}.", f"The live systems would be: {what}.", next_step)
    if plan.steps:
        record(plan, "brake", f"listed as live: {', '.join(each.name for each in systems)}")
    report_reach(places, "", stops=False)


@app.command(epilog="Example: methodpack brake live remove prod")
def remove(names: Names, dry_run: DryRun = False, yes: Yes = False) -> None:
    """Take systems off the list."""
    places, systems = session.here(), list(map(live.named, names))
    plan, listed = write(lambda plan: changes.list_live(plan, removed=systems), dry_run)
    what = ", ".join(each.name for each in systems)
    if not listed and any(each.live for each in brakes.read(places)):
        plan.note("No name is left, so the brake on live systems denies nothing.")
    conclude(plan, f"No longer live: {what}.", f"Would remove {what}.", way_back(plan))
    record(plan, "brake", f"no longer listed as live: {what}")


@app.command("list", epilog="Example: methodpack brake live list --json")
def list_(json: Json = False) -> None:
    """Show the systems that are listed as live."""
    names = [each.name for each in live.read(session.here())]
    if json:
        as_json({"systems": names})
    else:
        say(
            "\n".join(map(printable, names))
            or "None is listed. Add one with `methodpack brake live add NAME`."
        )
