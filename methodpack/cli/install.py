"""install."""

from typing import Annotated

import typer

from methodpack.cli import changes, installed, parts, session
from methodpack.cli.options import (
    AllowHooks,
    DryRun,
    Hosts,
    Mode,
    NoHooks,
    Scope,
    Verbose,
    Yes,
    scope_name,
)
from methodpack.operations.install import Request, install_plugins
from methodpack.packs.model import SeveralPlugins
from methodpack.storage import Plan
from methodpack.wanted import Install

app = typer.Typer()


@app.command(epilog="Example: methodpack install obra/superpowers --host codex")
def install(
    source: Annotated[
        str | None,
        typer.Argument(
            help="A bundled pack, folder, archive, owner/repo, git URL or NAME@MARKETPLACE. Default: aegis."
        ),
    ] = None,
    host: Hosts = None,
    scope: Annotated[
        Scope, typer.Option("--scope", metavar="SCOPE", case_sensitive=False, help="user, project or local.")
    ] = Scope.user,
    mode: Annotated[
        Mode | None, typer.Option("--mode", metavar="MODE", case_sensitive=False, help="auto or explicit.")
    ] = None,
    name: Annotated[str, typer.Option("--name", metavar="NAME", help="Install under this name.")] = "",
    plugin: Annotated[
        list[str] | None,
        typer.Option("--plugin", metavar="NAME", help="A plugin of a marketplace. Repeatable."),
    ] = None,
    skill: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Only this skill. Repeatable.")
    ] = None,
    prefix: Annotated[
        str | None, typer.Option(metavar="TEXT", help="Put this before each skill's name.")
    ] = None,
    allow_hooks: AllowHooks = False,
    no_hooks: NoHooks = False,
    verbose: Verbose = False,
    dry_run: DryRun = False,
    yes: Yes = False,
) -> None:
    """Install a pack into the hosts named, or else those found on this machine."""
    plugins = plugin or [""]
    if len(set(plugins)) > 1 and (name or skill):
        raise typer.BadParameter("goes with one --plugin only", param_hint="--name / --skill")
    request = Request(
        source, scope_name(scope), host or (), mode and mode.value, name, "", skill or (), prefix
    )

    unread: set[str] | None = None

    def operation(plan: Plan) -> list[Install]:
        try:
            return install_plugins(plan, request, plugins)
        except SeveralPlugins as several:
            if not plan.options.can_ask or name or skill:
                raise
            from methodpack.cli.picker import pick  # Its library takes as long to load as all the rest.

            plugins[:] = pick(several.offered)
            return install_plugins(plan, request, plugins)

    def preview(plan: Plan, done: list[Install]) -> None:
        nonlocal unread
        plan.notes[:0] = installed.notes_on(plan, done)
        if plan.options.can_ask or dry_run:
            from methodpack.cli import install_preview

            unread = install_preview.show(plan, done)
        parts.show(done)

    plan, done = session.write(
        operation,
        dry_run,
        ask=not yes,
        allow_hooks=allow_hooks,
        no_hooks=no_hooks,
        fetch=True,
        preview=preview,
    )
    next_step = changes.next_step(each for one in done for each in one.hosts)
    headline, names = "\n".join(map(installed.headline, done)), [each.name for each in done]
    session.conclude(
        plan, headline, next_step, names, brief=unread is not None and not verbose, unread=unread or ()
    )
