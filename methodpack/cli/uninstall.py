"""uninstall."""

from typing import Annotated

import typer

from methodpack.cli import changes, session
from methodpack.cli.options import (
    DryRun,
    Hosts,
    OnlyScope,
    PackOrAll,
    Yes,
    scope_filter,
)
from methodpack.operations.uninstall import uninstall as uninstall_pack
from methodpack.operations.uninstall import uninstall_all

app = typer.Typer()


@app.command(epilog="Example: methodpack uninstall superpowers --host codex")
def uninstall(
    pack: PackOrAll = None,
    every: Annotated[bool, typer.Option("--all", help="Remove every pack.")] = False,
    host: Hosts = None,
    scope: OnlyScope = None,
    purge: Annotated[bool, typer.Option("--purge", help="Also forget its mode and settings.")] = False,
    dry_run: DryRun = False,
    yes: Yes = False,
) -> None:
    """Remove a pack, from every host or from those named."""
    if every == bool(pack) or (every and host):
        raise typer.BadParameter("give a pack's name, or else --all without --host", param_hint="PACK")
    if pack is None:
        plan, gone = session.write(
            lambda plan: uninstall_all(plan, scope_filter(scope), purge), dry_run, ask=not yes
        )
        lines = (f"Removed {', '.join(names)} from {each} scope." for each, names in gone.items())
        session.conclude(plan, "\n".join(lines) or "No pack is installed.", changes.RESTART)
        return
    plan, where = session.write(
        lambda plan: uninstall_pack(plan, pack, scope_filter(scope), host or (), purge),
        dry_run,
        ask=not yes,
    )
    session.conclude(
        plan, f"Removed {pack} from {', '.join(host or [f'{where} scope'])}.", changes.RESTART, [pack]
    )
