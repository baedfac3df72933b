"""outdated and upgrade."""

from typing import Annotated

import typer

from methodpack.cli import changes, installed, new_version, parts, session
from methodpack.cli.options import (
    AllowHooks,
    AnyPack,
    DryRun,
    Json,
    NoHooks,
    OnlyScope,
    Verbose,
    Yes,
    scope_filter,
)
from methodpack.cli.output import as_json, count, printable, say, table
from methodpack.operations.outdated import outdated as find_versions
from methodpack.operations.upgrade import Upgraded
from methodpack.operations.upgrade import upgrade as upgrade_packs
from methodpack.storage import Plan

app = typer.Typer()


@app.command(epilog="Example: methodpack outdated")
def outdated(pack: AnyPack = None, scope: OnlyScope = None, json: Json = False) -> None:
    """Show each pack's installed version, the one that `upgrade` would bring, and the latest."""
    _, found = session.look(lambda plan: list(find_versions(plan, pack, scope_filter(scope))), fetch=True)
    if json:
        as_json({"packs": [each._asdict() for each in found]})
    elif found:
        rows = (
            (each.name, each.scope, each.installed, each.wanted or "?", each.latest or "?") for each in found
        )
        table(("Pack", "Scope", "Installed", "Wanted", "Latest"), ([*map(printable, row)] for row in rows))
        for each in found:
            if each.problem:
                say(printable(f"{each.name}: {each.problem}"), "red", err=True)
            elif command := each.way_to_latest:
                say(
                    printable(f"The source of {each.name} holds it back; `{command}` takes the latest."),
                    "yellow",
                )
        if behind := sum(each.outdated for each in found):
            say(f"`methodpack upgrade` changes {count(behind, 'pack')}; --dry-run shows how.")
        elif not any(each.problem or each.way_to_latest for each in found):
            say("Every pack is up to date.")
    else:
        say("No pack is installed.")
    raise typer.Exit(any(each.problem for each in found))


@app.command(epilog="Example: methodpack upgrade superpowers --dry-run")
def upgrade(
    pack: AnyPack = None,
    scope: OnlyScope = None,
    whole: Annotated[
        bool,
        typer.Option("--whole", help="Bring in the rest of a plugin of which only skills are installed."),
    ] = False,
    allow_hooks: AllowHooks = False,
    no_hooks: NoHooks = False,
    verbose: Verbose = False,
    dry_run: DryRun = False,
    yes: Yes = False,
) -> None:
    """Read packs from their sources again, keeping your mode, choices and edits."""

    def preview(plan: Plan, done: list[Upgraded]) -> None:
        for each in done:
            plan.note(
                *(
                    f"{each.install.name}: {note}"
                    for note in each.install.pack.notes
                    if not new_version.is_same(each)
                )
            )
            if new_version.is_same(each) and each.old.loader != each.install.pack.loader:
                plan.note(f"{each.install.name} is now pinned in a way that an older methodpack cannot read.")
        if dry_run or plan.options.can_ask:
            new_version.show(plan, done)
        parts.show(each.install for each in done if each.added or whole)

    plan, done = session.write(
        lambda plan: upgrade_packs(plan, pack, scope_filter(scope), whole),
        dry_run,
        ask=not yes,
        allow_hooks=allow_hooks,
        no_hooks=no_hooks,
        fetch=True,
        preview=preview,
    )
    lines = ["Upgraded."] if plan.confirmed else [line for each in done for line in new_version.summary(each)]
    headline = "\n".join(lines) or ("Nothing was upgraded." if plan.troubles else "No pack is installed.")
    next_step = changes.next_step(host for each in done for host in each.install.hosts)
    notes = [note for each in done for note in installed.ways_to_more(each.install)]
    session.conclude(
        plan,
        headline,
        next_step,
        [pack] if pack else None,
        notes,
        not verbose,
        new_version.unread(plan, done),
    )
