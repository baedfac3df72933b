"""doctor."""

import signal
from collections.abc import Sequence
from functools import partial
from typing import Annotated

import typer

from methodpack.cli import changes, findings, session
from methodpack.cli.options import DryRun, Hosts, Json, Yes
from methodpack.cli.output import as_json, printable, progress, refusal, say, short
from methodpack.doctor.check import Check, healthy
from methodpack.doctor.examine import examine
from methodpack.doctor.live.proof import Proof
from methodpack.doctor.live.prove import prove
from methodpack.errors import Refusal
from methodpack.hosts.catalog import find_profile, load_catalog
from methodpack.hub import starts
from methodpack.operations.sync import mend
from methodpack.runtime import gate
from methodpack.runtime.places import SCOPES, Places
from methodpack.storage import Options, transaction

app = typer.Typer()


@app.command(epilog="Example: methodpack doctor --live --host codex")
def doctor(
    fix: Annotated[
        bool, typer.Option("--fix", help="Mend what can be mended without touching your edits.")
    ] = False,
    host: Hosts = None,
    live: Annotated[
        bool, typer.Option("--live", help="Also start each host against a fake model, and judge its request.")
    ] = False,
    deadline: Annotated[
        float, typer.Option("--deadline", metavar="SECONDS", min=1, help="How long --live waits for a host.")
    ] = 90,
    verbose: Annotated[bool, typer.Option("--verbose", help="Also list the checks that pass.")] = False,
    dry_run: DryRun = False,
    yes: Yes = False,
    json: Json = False,
) -> None:
    """Check the config, the installed files and the hooks. Writes nothing without --fix."""
    places = session.here()
    if fix:
        _fix(places, host or (), dry_run, quiet=json)
    checks = [*examine(places, host or ()), *_team_checks(places, fix and not dry_run)]
    if fix and not dry_run:
        starts.mend(places)
    checks += starts.checks(places)
    proofs = _probe(places, host or (), checks, deadline) if live else []
    every = [*checks, *(check for proof in proofs for check in proof.checks)]
    if json:
        as_json({"ok": healthy(every), "checks": [each.as_json() for each in every]})
    elif live:
        findings.print_proofs(checks, proofs, places.home)
    else:
        findings.print_checks(checks, places.home, verbose)
    raise typer.Exit(not healthy(every))


def _team_checks(places: Places, mends: bool) -> list[Check]:
    if not gate.read_cards(places, "team"):
        return []
    from methodpack.team import health  # Only those who have the pack pay for it.

    if mends:
        health.mend(places)
    return list(health.checks(places))


def _fix(places: Places, words: Sequence[str], dry_run: bool, quiet: bool) -> None:
    hosts = {find_profile(load_catalog(places), word).host for word in words}
    if not dry_run and (aside := transaction.set_aside_damage(places, Options(progress=progress))):
        say(
            f"The journal was damaged. It is now {short(aside, places.home)}, and a new one starts.",
            err=quiet,
        )
    for scope in SCOPES:
        try:
            plan, _ = session.write(partial(mend, scope=scope, hosts=hosts), dry_run, fetch=True)
        except Refusal as error:  # The checks report it too, and the other scopes can still be mended.
            if not quiet:
                refusal(error)
            continue
        if plan.steps and not quiet:
            what = ":" if changes.visible(plan) else ": methodpack's own files."
            say(f"{'Would mend' if dry_run else 'Mended'} at {scope} scope{what}")
            (changes.plan_diff if dry_run else changes.summary)(plan)
            for note in plan.notes:
                say(printable(short(note, places.home), keep="\n"), "yellow")


def _probe(places: Places, hosts: Sequence[str], checks: Sequence[Check], deadline: float) -> list[Proof]:
    # Being told to end must clear the stand-ins away, as Ctrl-C does.
    previous = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        return prove(places, hosts, checks, deadline, partial(say, err=True))
    finally:
        signal.signal(signal.SIGTERM, previous)
