"""disable and enable, for a pack and for its parts."""

from typing import Annotated

import typer

from methodpack.cli import changes, session
from methodpack.cli.options import (
    AllowHooks,
    DryRun,
    OnePack,
    OnlyScope,
    PackOption,
    Scope,
    Yes,
    scope_filter,
)
from methodpack.operations import disable as switching
from methodpack.operations.skills import switch_skills

app = typer.Typer()
skill_app = typer.Typer(help="Turn single skills, commands or subagents on or off.", no_args_is_help=True)
app.add_typer(skill_app, name="skill")

Names = Annotated[
    list[str],
    typer.Argument(metavar="NAME...", help="Skills, commands or subagents: NAME, PACK:NAME or a glob."),
]


@app.command(epilog="Example: methodpack disable superpowers --scope local")
def disable(pack: OnePack, scope: OnlyScope = None, dry_run: DryRun = False, yes: Yes = False) -> None:
    """Switch a pack off: no bootstrap, hooks or listed skills. By default, in the scope that has it."""
    plan, (where, done) = session.write(
        lambda plan: switching.disable(plan, pack, scope_filter(scope)), dry_run
    )
    next_step = changes.next_step(host for each in done for host in each.hosts)
    session.conclude(plan, f"Disabled {pack} at {where} scope.", next_step, [pack])


@app.command(epilog="Example: methodpack enable superpowers")
def enable(pack: OnePack, scope: OnlyScope = None, dry_run: DryRun = False, yes: Yes = False) -> None:
    """Switch a disabled pack on again, in the mode that it had."""
    plan, done = session.write(lambda plan: switching.enable(plan, pack, scope_filter(scope)), dry_run)
    next_step = changes.next_step(host for each in done for host in each.hosts)
    session.conclude(plan, f"Enabled {pack}." if plan.steps else f"{pack} is enabled.", next_step, [pack])


@skill_app.command("enable", epilog="Example: methodpack skill enable aegis:brainstorming")
def enable_skill(
    name: Names,
    pack: PackOption = None,
    scope: OnlyScope = None,
    allow_hooks: AllowHooks = False,
    dry_run: DryRun = False,
    yes: Yes = False,
) -> None:
    """Bring back what was disabled or not chosen."""
    _switch(name, True, pack, scope, dry_run, allow_hooks)


@skill_app.command(
    "disable", epilog="Example: methodpack skill disable 'superpowers:writing-*' --scope local"
)
def disable_skill(
    name: Names, pack: PackOption = None, scope: OnlyScope = None, dry_run: DryRun = False, yes: Yes = False
) -> None:
    """Leave these out, through upgrades too. With a narrower scope than the pack's, only hide them there."""
    _switch(name, False, pack, scope, dry_run)


def _switch(
    names: list[str],
    enabled: bool,
    pack: str | None,
    scope: Scope | None,
    dry_run: bool,
    allow_hooks: bool = False,
) -> None:
    plan, done = session.write(
        lambda plan: switch_skills(plan, names, enabled, pack, scope_filter(scope)),
        dry_run,
        allow_hooks=allow_hooks,
    )
    verb = "Enabled" if enabled else "Disabled"
    lines = dict.fromkeys(f"{verb} {', '.join(keys)} of {each.name}." for each, keys in done.items())
    next_step = changes.next_step(host for each in done for host in each.hosts)
    session.conclude(plan, "\n".join(lines), next_step, [each.name for each in done])
