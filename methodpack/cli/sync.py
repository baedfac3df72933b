"""sync."""

import os
import shlex
from collections.abc import Iterator, Sequence
from typing import Annotated

import typer

from methodpack.cli import changes, session
from methodpack.cli.options import (
    AllowHooks,
    AllowSource,
    DryRun,
    Json,
    NoHooks,
    OnlyScope,
    Yes,
    scope_filter,
)
from methodpack.cli.output import as_json, count, printable, say
from methodpack.operations.merging import Settlement, Take
from methodpack.operations.sync import sync_all
from methodpack.runtime.places import inside
from methodpack.storage import Plan
from methodpack.wanted.in_git import ignored

app = typer.Typer()
STAGE = "Next: stage the result with `git add`, and finish the merge or rebase."


@app.command(epilog="Example: methodpack sync --frozen")
def sync(
    frozen: Annotated[bool, typer.Option("--frozen", help="Fail rather than change the lock file.")] = False,
    check: Annotated[
        bool, typer.Option("--check", help="Write nothing; exit 1 if any file differs.")
    ] = False,
    scope: OnlyScope = None,
    allow_hooks: AllowHooks = False,
    no_hooks: NoHooks = False,
    allow_source: AllowSource = None,
    dry_run: DryRun = False,
    yes: Yes = False,
    json: Json = False,
    take: Annotated[
        Take | None,
        typer.Option(help="After a git merge: whose change counts where both sides changed one thing."),
    ] = None,
    renew_commands: Annotated[
        bool,
        typer.Option(
            "--renew-commands", help="Rewrite older hook and server commands in today's portable form."
        ),
    ] = False,
) -> None:
    """Make the files match the project's methodpack.toml and lock, or else your own packs."""
    if json and not check:
        raise typer.BadParameter("goes only with --check", param_hint="--json")

    only = scope_filter(scope)

    def operation(plan: Plan) -> tuple[list[str], Settlement]:
        plan.options = plan.options._replace(renew_commands=renew_commands)
        installs, merge = sync_all(plan, only, take)
        return [each.name for each in installs], merge

    sources = allow_source or ()
    if check:
        plan, (packs, merge) = session.look(
            operation, recover=False, frozen=frozen, fetch=True, sources=sources, checking=True
        )
        _report(plan, packs, merge, f"methodpack sync --scope {only}" if only else "methodpack sync", json)
        return
    plan, (packs, merge) = session.write(
        operation,
        dry_run,
        ask=not yes,
        allow_hooks=allow_hooks,
        no_hooks=no_hooks,
        frozen=frozen,
        fetch=True,
        sources=sources,
    )
    nothing = "Nothing was synced." if plan.troubles else "No pack is installed."
    headline = f"Synced {', '.join(packs)}." if packs else nothing
    if merge.settled:
        headline = f"Settled git's conflicts in {count(len(merge.settled), 'file')}. {headline}"
    next_step = STAGE if merge.settled else changes.RESTART
    session.conclude(
        plan, headline, "" if merge.left or not merge.can_sync else next_step, notes=_left(merge)
    )
    if merge.left:
        raise typer.Exit(1)


def _left(merge: Settlement) -> list[str]:
    lines = [f"{path}:{line}: this conflict is in text of yours." for path, line in merge.left.items()]
    return [*lines, "Resolve what is left, and run `methodpack sync` again."] if lines else []


def _report(plan: Plan, packs: Sequence[str], merge: Settlement, command: str, json: bool) -> None:
    written = {step.path for step in changes.visible(plan)}
    marked = sorted({*merge.settled, *merge.left})
    drift = sorted({*written, *marked, *(each.path for each in plan.deviations)})
    advice = [f"Git has left conflict markers in {count(len(marked), 'file')}."] * bool(marked)
    advice += [*_advice(plan, written, command), *_left(merge)]
    changes.troubles(plan)
    if json:
        as_json({"ok": not (drift or plan.troubles), "drift": drift, "advice": advice})
    elif drift:
        say("These differ from what the packs and the config give:")
        lines = [f"  {each}" for each in changes.grouped(drift)]
        say(printable("\n".join([*lines, *advice]), keep="\n"))
    elif packs or not plan.troubles:
        say(f"In sync: {', '.join(packs) or 'no pack is installed'}.")
    raise typer.Exit(bool(drift or plan.troubles))


def _advice(plan: Plan, written: set[str], command: str) -> Iterator[str]:
    """Yield the next step for each cause of drift, in the order in which to take them."""
    project = plan.places.project
    edits = sorted({each.path for each in plan.deviations if each.kind in ("edited", "merged", "conflict")})
    links = sorted({each.path for each in plan.deviations if each.kind == "linked"})
    absent = [step.path for step in changes.visible(plan) if step.before is None]
    for rule in dict.fromkeys(ignored(plan.places, absent).values()):
        if "info/exclude" not in rule:  # That one is the local scope's own doing.
            yield (
                f"Git ignores some of these ({rule}), so a clone never has them. "
                f"Remove that rule and commit them, or run `{command}` before the check."
            )
    if links:
        yield f"Remove your links, which methodpack leaves alone: {', '.join(links)}"
    if written or links or len(edits) < len({each.path for each in plan.deviations}):
        yield f"`{command}` mends {'all but the edits' if edits else 'them'}."
    if edits:
        yield "An edit always counts as a difference. `methodpack diff` shows each, and these give them up:"
        yield from (f"  methodpack resolve {shlex.quote(path)} --take-new" for path in edits)
    if committed := [os.path.relpath(path, project) for path in edits if inside(path, project)]:
        names = dict.fromkeys("".join(path.partition("/skills/")[:2]) for path in committed)
        yield f"If Prettier made the edits, also add these to .prettierignore: {' '.join(names)}"
