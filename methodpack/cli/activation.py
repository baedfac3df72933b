"""activation-mode, standalone, attach, detach and gate-check."""

from enum import StrEnum
from typing import Annotated, NoReturn

import typer

from methodpack.cli import changes, session
from methodpack.cli.gate_check import check
from methodpack.cli.options import DryRun, Json, Mode, ModeScope, PackOption, Yes, scope_name
from methodpack.cli.output import as_json, printable, say, short, table
from methodpack.operations import attach as attachment
from methodpack.operations import queries
from methodpack.operations.mode import switch_mode
from methodpack.runtime import activation, news
from methodpack.storage import Plan

app = typer.Typer()

Where = Annotated[
    ModeScope,
    typer.Option(
        "--scope",
        metavar="SCOPE",
        case_sensitive=False,
        help="user, project, local, or both of the first two.",
    ),
]
Paths = Annotated[
    list[str] | None,
    typer.Option("--path", metavar="FILE", help="Also switch the block in this file. Repeatable."),
]
Strict = Annotated[bool, typer.Option("--strict", help="Also hide the skills from the model.")]
Required = Annotated[
    bool | None,
    typer.Option(
        "--required/--not-required", help="Keep a project's rules in force in a personal explicit mode."
    ),
]


class Standalone(StrEnum):
    on = "on"
    off = "off"
    status = "status"


@app.command("activation-mode", epilog="Example: methodpack activation-mode explicit --pack aegis")
def activation_mode(
    mode: Annotated[
        Mode | None, typer.Argument(case_sensitive=False, help="Leave out to see each tier.")
    ] = None,
    pack: PackOption = None,
    scope: Where = ModeScope.user,
    path: Paths = None,
    strict: Strict = False,
    dry_run: DryRun = False,
    yes: Yes = False,
    json: Json = False,
    required: Required = None,
) -> None:
    """Show or set whether packs start by themselves (auto) or only when named (explicit)."""
    if strict and mode is not Mode.explicit:
        raise typer.BadParameter("goes only with explicit", param_hint="--strict")
    if required is not None and scope is not ModeScope.project:
        raise typer.BadParameter("goes only with --scope project", param_hint="--required / --not-required")
    if mode is None:
        if path or required is not None:
            raise typer.BadParameter(
                "give the mode as well", param_hint="--path" if path else "--required / --not-required"
            )
        _show_tiers(pack, json, with_copies=False)
        return
    scopes = ["user", "project"] if scope is ModeScope.both else [scope_name(scope)]
    plan, done = session.write(
        lambda plan: switch_mode(plan, scopes, pack, mode.value, strict, path or (), required), dry_run
    )
    if json:
        _switch_as_json(plan, pack, mode)
    headline = (
        f"{pack or 'Every pack'} is {mode}{' and strict' if strict else ''} at {' and '.join(scopes)} scope."
    )
    next_step = (
        changes.next_step(host for each in done for host in each.hosts) or "Next: start a new conversation."
    )
    session.conclude(plan, headline, next_step, [pack] if pack else None)


def _switch_as_json(plan: Plan, pack: str | None, mode: Mode) -> NoReturn:
    conflicts = [each.path for each in plan.deviations if each.kind == "conflict"]
    troubles = [f"{name}: {error}" for (_, name), error in plan.troubles.items() if pack in (None, name)]
    changed, ok = [step.path for step in changes.visible(plan)], not (conflicts or troubles)
    notes = [*plan.notes, *troubles]
    as_json({"ok": ok, "mode": mode, "changed": changed, "conflicts": conflicts, "notes": notes})
    raise typer.Exit(not ok)


@app.command(epilog="Example: methodpack standalone on")
def standalone(
    state: Annotated[
        Standalone, typer.Argument(case_sensitive=False, help="on is explicit, and off is auto.")
    ],
    pack: PackOption = None,
    scope: Where = ModeScope.user,
    path: Paths = None,
    strict: Strict = False,
    dry_run: DryRun = False,
    yes: Yes = False,
    json: Json = False,
) -> None:
    """The same switch under its other name. `status` also lists the copies of each block."""
    if state is Standalone.status:
        if path or strict:
            raise typer.BadParameter("does not go with status", param_hint="--path / --strict")
        _show_tiers(pack, json, with_copies=True)
    else:
        mode = Mode.explicit if state is Standalone.on else Mode.auto
        activation_mode(mode, pack, scope, path, strict, dry_run, yes, json)


def _show_tiers(pack: str | None, json: bool, with_copies: bool) -> None:
    plan, packs = session.look(lambda plan: queries.covered(plan.draft, pack))
    home = plan.places.home
    chains = {name: activation.mode_chain(plan.places, name) for name in packs}
    copies = [each for each in queries.block_copies(plan) if pack in (None, each.pack)] if with_copies else []
    if json:
        report = [
            {
                "pack": name,
                "mode": activation.decide(tiers).value,
                "reason": activation.decide(tiers).reason,
                "tiers": [{**tier._asdict(), "won": tier is activation.winner(tiers)} for tier in tiers],
            }
            for name, tiers in chains.items()
        ]
        as_json({"packs": report} | ({"blocks": [each._asdict() for each in copies]} if with_copies else {}))
    else:
        for name, tiers in chains.items():
            _say_tiers(name, tiers, home)
        if copies:
            say()
            rows = ((short(each.path, home), each.pack, each.state) for each in copies)
            table(("Block in", "Pack", "State"), rows)
    if problem := next((tier.problem for tiers in chains.values() for tier in tiers if tier.problem), None):
        say(f"Error: {problem}", "red", err=True)
        raise typer.Exit(1)


def _say_tiers(pack: str, tiers: list[activation.Tier], home: str) -> None:
    say(short(f"{pack}: {activation.decide(tiers).reason}", home))
    tiers = [*tiers, activation.Tier("default", "auto")]
    won, rows = activation.winner(tiers), []
    for tier in tiers:
        value = "unreadable" if tier.problem else tier.value or "-"
        rows.append((short(tier.name, home), value, "<- wins" if tier is won else ""))
    table(("Tier", "Value", ""), rows)


@app.command(epilog="Example: methodpack attach review")
def attach(
    label: Annotated[str | None, typer.Argument(help="A name that `status` shows.")] = None,
    pack: PackOption = None,
    dry_run: DryRun = False,
    yes: Yes = False,
) -> None:
    """Make packs active in this workspace, and print their rules for the running conversation."""
    plan, text = session.write(lambda plan: attachment.attach(plan, pack, label), dry_run)
    _tell(
        plan, text, f"{'Would attach' if dry_run else 'Attached'} {plan.places.project}; `detach` ends that."
    )


@app.command(epilog="Example: methodpack detach")
def detach(pack: PackOption = None, dry_run: DryRun = False, yes: Yes = False) -> None:
    """End `attach`, and print the line that stands packs down in the running conversation."""
    plan, text = session.write(lambda plan: attachment.detach(plan, pack), dry_run)
    _tell(plan, text, f"{'Would detach' if dry_run else 'Detached'} {plan.places.project}.")


def _tell(plan: Plan, text: str, outcome: str) -> None:
    say(text)
    say(f"\n{outcome}", err=True)
    for note in plan.notes:
        say(printable(note, keep="\n"), "yellow", err=True)
    changes.troubles(plan)
    if not plan.options.dry_run:
        news.printed(plan.places, plan.printed)


@app.command("gate-check", epilog="Example: methodpack gate-check --why")
def gate_check(
    pack: PackOption = None,
    status: Annotated[bool, typer.Option("--status", help="Print active or dormant.")] = False,
    json: Json = False,
    why: Annotated[bool, typer.Option("--why", help="Print the reason too.")] = False,
) -> None:
    """Exit 0 if a pack is active here and 1 if all are dormant. Silent without a flag."""
    raise typer.Exit(check(pack, status, json, why))
