"""status and doctor."""

from collections.abc import Sequence
from functools import partial
from typing import Annotated

import typer

from methodpack.cli.options import DryRun, Json, Yes
from methodpack.cli.output import as_json, count, refusal, say, short, table
from methodpack.doctor.check import Check, healthy
from methodpack.errors import Refusal

app = typer.Typer()

MARKS = {"ok": ("ok  ", "green"), "warning": ("warn", "yellow"), "error": ("FAIL", "red")}


@app.command(epilog="Example: methodpack status")
def status(json: Json = False) -> None:
    """Show each pack on each host: its mode, what enforces that, and its standing cost."""
    import msgspec

    from methodpack.cli import session
    from methodpack.reconcile.status import CHARACTERS_PER_TOKEN, gather

    plan, found = session.look(gather)
    if json:
        as_json(msgspec.to_builtins(found))
        return
    for pack in found.packs:
        say(
            short(f"{pack.name} {pack.version} ({pack.scope} scope, from {pack.source})", plan.places.home),
            "cyan",
        )
        say(short(f"Mode: {pack.reason}{'; strict' * pack.strict}", plan.places.home))
        if pack.disabled:
            say(f"Disabled: {', '.join(pack.disabled)}")
        rows = (
            (
                each.profile,
                each.block,
                each.enforcement,
                *(f"{n} (~{each.estimated_tokens[mode]})" for mode, n in each.characters.items()),
            )
            for each in pack.hosts
        )
        table(("Profile", "Block", "Mode is", "Auto", "Explicit", "Strict"), rows)
        for each in pack.hosts:
            if each.cannot:
                say(f"{each.host} cannot: {', '.join(each.cannot)}", "yellow")
        say()
    if found.attached:
        say(f"This workspace is attached{f' as {found.label}' if found.label else ''}.")
    if found.packs:
        say(f"Standing cost: characters (~tokens, an estimate at {CHARACTERS_PER_TOKEN} characters each).")
    else:
        say("No pack is installed. Start with `methodpack install`.")


@app.command(epilog="Example: methodpack doctor --live --host codex")
def doctor(
    fix: Annotated[
        bool, typer.Option("--fix", help="Mend what can be mended without touching your edits.")
    ] = False,
    host: Annotated[
        list[str] | None, typer.Option("--host", metavar="HOST", help="Only this host. Repeatable.")
    ] = None,
    dry_run: DryRun = False,
    yes: Yes = False,
    json: Json = False,
) -> None:
    """Check the config, the installed files and the hooks. Writes nothing without --fix."""
    from methodpack.cli import changes, session
    from methodpack.doctor.examine import examine
    from methodpack.reconcile import operations
    from methodpack.runtime.places import SCOPES

    for scope in SCOPES if fix else ():
        try:
            plan, _ = session.write(partial(operations.sync, scope=scope), dry_run)
        except Refusal as error:  # The checks below report it too, and the other scopes can still be mended.
            if not json:
                refusal(error)
            continue
        if plan.steps and not json:
            say(f"{'Would mend' if dry_run else 'Mended'} at {scope} scope:")
            (changes.plan_diff if dry_run else changes.summary)(plan)
    places = session.here()
    checks = examine(places, host or ())
    if json:
        as_json({"ok": healthy(checks), "checks": [each.as_json() for each in checks]})
    else:
        _print_checks(checks, places.home)
    raise typer.Exit(not healthy(checks))


def _print_checks(checks: Sequence[Check], home: str) -> None:
    for group in dict.fromkeys(["", *(each.host for each in checks)]):
        say(group or "General", "cyan")
        for each in (each for each in checks if each.host == group):
            mark, colour = MARKS[each.severity]
            say(short(f"  {mark} {each.name}: {each.detail}", home), colour)
            if each.fix:
                say(short(f"       Fix: {each.fix}", home))
    errors, warnings = (sum(each.severity == kind for each in checks) for kind in ("error", "warning"))
    say(f"{'Not healthy' if errors else 'Healthy'}: {count(errors, 'error')}, {count(warnings, 'warning')}.")
