"""Where a command meets the engine. Home, environment and working folder enter here."""

import os
import shlex
import sys
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from functools import cache
from typing import TypeVar

import typer

from methodpack.cli import changes, output
from methodpack.runtime.places import Places
from methodpack.runtime.places import here as here
from methodpack.runtime.redaction import redact
from methodpack.sources.address import without_credentials
from methodpack.storage import Options, Plan, transaction
from methodpack.storage.allowed_code import NeedsConsent

T = TypeVar("T")


def command_line() -> str:
    """Return the command for the history, without a password in a URL or a secret in free text."""
    words = (redact(word) if " " in word else without_credentials(word) for word in sys.argv[1:])
    return shlex.join([os.path.basename(sys.argv[0]), *words])


def look(
    operation: Callable[[Plan], T],
    *,
    recover: bool = True,
    frozen: bool = False,
    fetch: bool = False,
    sources: Collection[str] = (),
    checking: bool = False,
) -> tuple[Plan, T]:
    """Plan and leave it at that. Planning runs no code of a pack's, so it needs no consent."""
    options = Options(
        dry_run=True, recover=recover, frozen=frozen, progress=output.progress, fetch=fetch, sources=sources
    )
    return transaction.run(here(), "", operation, options._replace(checking=checking))


def write(
    operation: Callable[[Plan], T],
    dry_run: bool,
    *,
    ask: bool = False,
    allow_hooks: bool = False,
    no_hooks: bool | None = None,
    frozen: bool = False,
    fetch: bool = False,
    sources: Collection[str] = (),
    places: Places | None = None,
    command: str = "",
    preview: Callable[[Plan, T], None] = lambda plan, result: None,
) -> tuple[Plan, T]:
    """Plan and write. With `ask`, the user confirms first if there is a terminal to ask on.

    `no_hooks` is None for a command that lacks the flag. `command` is what the history calls this one.
    `preview` shows the operation's result before anything is written.
    """
    if allow_hooks and no_hooks:
        raise typer.BadParameter("give only one of them", param_hint="--allow-hooks / --no-hooks")
    places, ask = places or here(), ask and sys.stdin.isatty() and sys.stdout.isatty()
    options = Options(
        dry_run=dry_run,
        recover=not dry_run,
        allow_hooks=allow_hooks,
        frozen=frozen,
        progress=cache(output.progress),  # A command may plan several times, and says each thing once.
        no_hooks=bool(no_hooks),
        fetch=fetch,
        sources=sources,
        can_ask=ask,
    )
    results: list[T] = []

    def planned(plan: Plan) -> T:
        results.append(operation(plan))
        return results[-1]

    def confirm(plan: Plan) -> None:
        with suppress(BrokenPipeError):  # As under `| head`, which does not mean to stop the command.
            preview(plan, results[-1])
        if ask and changes.visible(plan):
            changes.summary(plan)
            changes.remarks(plan)
            plan.confirmed = typer.confirm("Make these changes?", default=True, abort=True)

    while True:
        try:
            done = transaction.run(places, command or command_line(), planned, options, confirm)
        except NeedsConsent as needed:
            if options.can_ask or not ask:
                from methodpack.cli import consent

                consent.show(places, needed.code, whole=False, err=not ask)
            if not options.can_ask:
                output.say(f"Nothing was changed. {_ways_on(no_hooks is not None, bool(sources))}", err=True)
                raise typer.Exit(1) from None
            if typer.confirm("Allow this code?"):
                # By name, which is a digest: code that changes before the next attempt is shown again.
                options = options._replace(allowed={*options.allowed, *(each.name for each in needed.code)})
            else:
                options = options._replace(can_ask=False)  # A new plugin can still come, without its code.
        else:
            if dry_run:
                preview(*done)
            return done


def _ways_on(has_no_hooks: bool, has_sources: bool) -> str:
    rest = " To install the rest without it, use --no-hooks." if has_no_hooks else ""
    if has_sources:  # A run that changes nothing does not remember the agreement to a source either.
        return f"To allow this code, run `{command_line()} --allow-hooks`.{rest}"
    return f"To allow this code, run the command again with --allow-hooks.{rest}"


def conclude(
    plan: Plan,
    headline: str,
    next_step: str = "",
    packs: Collection[str] | None = None,
    notes: Sequence[str] = (),
    brief: bool = False,
    unread: Collection[str] = (),
) -> None:
    """Say what changed and what to do next. A conflict or trouble in `packs` (default: any) is a failure.

    `brief` and `unread` are for `dry_run.show`.
    """
    if plan.options.dry_run:
        from methodpack.cli import dry_run

        dry_run.show(plan, packs, notes, brief, unread)
    else:
        output.say(output.printable(headline, keep="\n"))
        if not plan.confirmed:
            changes.summary(plan)
        if unseen := [each for each in plan.granted if each.name not in plan.options.allowed]:
            from methodpack.cli import consent

            consent.confirm_granted(unseen)
        if plan.confirmed:
            changes.say_notes(plan, notes)
        else:
            changes.remarks(plan, packs, notes)
        if plan.steps and next_step:
            output.say(next_step)
        elif not (plan.steps or plan.troubles):
            output.say("Nothing to change.")
    failed = {name for _, name in plan.troubles}
    failed |= {each.pack for each in plan.deviations if each.kind == "conflict"}
    if any(packs is None or name in packs for name in failed):
        raise typer.Exit(1)
