"""import."""

from collections.abc import Iterator
from typing import Annotated, Any

import typer

from methodpack.cli import changes, parts, session
from methodpack.cli.options import (
    AllowHooks,
    AllowSource,
    DryRun,
    Json,
    NoHooks,
    Scope,
    Verbose,
    Yes,
    scope_name,
)
from methodpack.cli.output import as_json, count, printable, say, short, table
from methodpack.formats.wording import some
from methodpack.importing.found import Found
from methodpack.importing.run import Imported, bring_in
from methodpack.sources.address import without_credentials
from methodpack.storage import Plan

app = typer.Typer()
NAMES_SHOWN = 4


@app.command("import", epilog="Example: methodpack import --host codex --dry-run")
def import_(
    names: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[NAME]...", help="Plugins, skills or marketplaces. Default: all that it finds."
        ),
    ] = None,
    host: Annotated[
        list[str] | None,
        typer.Option(
            "--host", metavar="HOST", help="Spread them to this host, not to all found. Repeatable."
        ),
    ] = None,
    scope: Annotated[
        Scope, typer.Option("--scope", metavar="SCOPE", case_sensitive=False, help="user, project or local.")
    ] = Scope.user,
    skip: Annotated[
        list[str] | None, typer.Option("--skip", metavar="NAME", help="Leave this one as it is. Repeatable.")
    ] = None,
    allow_hooks: AllowHooks = False,
    no_hooks: NoHooks = False,
    allow_source: AllowSource = None,
    dry_run: DryRun = False,
    verbose: Verbose = False,
    yes: Yes = False,
    json: Json = False,
) -> None:
    """Take over Claude Code's plugins, the skills of `npx skills` and apm, and hand-made skills."""
    where, home = scope_name(scope), session.here().home
    plan, done = session.write(
        lambda plan: bring_in(plan, where, host or (), names or (), skip or ()),
        dry_run,
        ask=not (yes or json),
        allow_hooks=allow_hooks,
        no_hooks=no_hooks,
        fetch=True,
        sources=allow_source or (),
        preview=lambda _, done: None if json else _show(done, home),
    )
    installs = list(dict.fromkeys(done.packs.values()))
    notes = [f"{each.name}: {note}" for each in installs for note in each.pack.notes]
    if json:
        _print_json(plan, done, notes)
    elif done.moved:
        headline = f"Imported {_amounts(done)}. `methodpack undo` puts everything back."
        next_step = changes.next_step(host for each in installs for host in each.hosts)
        session.conclude(plan, headline, next_step, [], notes, brief=not verbose)
    elif done.left and not dry_run:
        _show(done, home)
        say("Nothing was imported.")
    elif not done.left:
        other = "For a project's own, use --scope project." if where == "user" else ""
        say(f"There is nothing to import at {where} scope. {other}".strip())
    raise typer.Exit(bool(done.left))


def _amounts(done: Imported) -> str:
    kinds = [each.found.kind for each in done.moved]
    return ", ".join(count(kinds.count(kind), kind) for kind in dict.fromkeys(kinds))


def _show(done: Imported, home: str) -> None:
    if done.moved:
        rows = ([printable(short(cell, home)) for cell in row] for row in _rows(done))
        table(("Found", "Installed by", "Becomes", "Source", "Hosts", "Edits"), rows)
        parts.show(dict.fromkeys(done.packs.values()))
    reasons: dict[tuple[str, str], list[str]] = {}
    for found, error in done.left.items():
        reasons.setdefault((str(error), error.hint), []).append(found.name)
    for (cause, hint), names in reasons.items():
        say(
            printable(short(f"Not imported: {', '.join(names)}: {cause}\n  {hint}".strip(), home), keep="\n"),
            "red",
        )


def _rows(done: Imported) -> Iterator[tuple[str, ...]]:
    """Yield a row for each marketplace and plugin, and one for the skills that a tool has of one pack."""
    groups: dict[tuple[str, ...], list[dict[str, Any]]] = {}
    for each in _moved(done):
        groups.setdefault((each["kind"], each["from"], each["pack"] or each["name"]), []).append(each)
    for (kind, tool, name), group in groups.items():
        names, edits = [each["name"] for each in group], sum(len(each["edits"]) for each in group)
        listed = some(names, NAMES_SHOWN)
        becomes = "a marketplace" if kind == "marketplace" else name
        kept = f"{count(edits, 'file')} kept" * bool(edits)
        yield (
            f"{kind}{'s' * bool(names[1:])} {listed}",
            tool,
            becomes,
            group[0]["source"],
            ", ".join(group[0]["hosts"]),
            kept,
        )


def _moved(done: Imported) -> Iterator[dict[str, Any]]:
    for found, changed, _, _ in done.moved:
        install = done.packs.get(found)
        yield {
            **_identity(found),
            "pack": install.name if install else "",
            "source": install.member.choice.source if install else without_credentials(found.source),
            "hosts": sorted({each.name for each in install.hosts}) if install else [],
            "edits": sorted(changed.files),
            "retired": [*found.copies, *found.files, *found.records],
        }


def _identity(found: Found) -> dict[str, str]:
    return {"name": found.name, "kind": found.kind, "from": found.tool}


def _print_json(plan: Plan, done: Imported, notes: list[str]) -> None:
    as_json(
        {
            "ok": not done.left,
            "dry_run": plan.options.dry_run,
            "imported": list(_moved(done)),
            "left": [
                _identity(each) | {"reason": str(why), "fix": why.hint} for each, why in done.left.items()
            ],
            "conflicts": [each.path for each in plan.deviations if each.kind == "conflict"],
            "code": [
                {"pack": code.pack, "when": when, "command": command}
                for code in (*plan.requests, *plan.granted)
                for when, command in code.runs
            ],
            "notes": [*notes, *plan.notes],
        }
    )
