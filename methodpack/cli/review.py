"""review."""

import difflib
from collections.abc import Iterator
from typing import Annotated, Any

import typer

from methodpack.cli import changes, consent, session
from methodpack.cli.options import AllowSource, Json
from methodpack.cli.output import as_json, printable, say, verbatim
from methodpack.intent.lockfile import Pin
from methodpack.operations.review import PackChange
from methodpack.operations.review import review as compare
from methodpack.runtime.pack_code import MANIFEST
from methodpack.storage import digest
from methodpack.storage.allowed_code import Code

app = typer.Typer()


@app.command(epilog="Example: methodpack review origin/main")
def review(
    revision: Annotated[str, typer.Argument(help="The branch or commit to compare with.")] = "HEAD",
    exit_code: Annotated[
        bool, typer.Option("--exit-code", help="Exit 1 if any code is new or changed.")
    ] = False,
    allow_source: AllowSource = None,
    json: Json = False,
) -> None:
    """Show the hooks, servers and scripts that this branch changes in the project's packs."""
    plan, found = session.look(
        lambda plan: compare(plan, revision),
        recover=False,
        frozen=True,
        fetch=True,
        sources=allow_source or (),
    )
    is_new = any(new for each in found for _, new in each.code)
    changes.troubles(plan)
    if json:
        packs = list(map(_as_data, found))
        as_json({"ok": not plan.troubles, "new_code": is_new, "packs": packs, "notes": plan.notes})
    else:
        changes.say_notes(plan, plan.notes)
        for each in found:
            say(printable(_headline(each)), "cyan")
            for line in _diff(each):
                verbatim(printable(line, keep="\t"), changes.COLOURS.get(line[:1]))
        if not (found or plan.troubles):
            say(printable(f"No pack has changed since {revision}."))
    raise typer.Exit(bool(plan.troubles or (exit_code and is_new)))


def _headline(change: PackChange) -> str:
    old, new = (
        f"{pin.label} from {pin.source}" if pin else "not installed" for pin in (change.old, change.new)
    )
    return f"{change.name}: {old} -> {new}{'' if change.code else '; no code changes'}"


def _as_data(change: PackChange) -> dict[str, Any]:
    def pin(each: Pin | None) -> dict[str, str] | None:
        return {"source": each.source, "version": each.version, "commit": each.commit} if each else None

    return {"name": change.name, "old": pin(change.old), "new": pin(change.new), "diff": list(_diff(change))}


def _diff(change: PackChange) -> Iterator[str]:
    """Yield one unified diff of when the code runs, and of its files."""
    for pair in change.code:
        old, new = map(_texts, pair)
        place = next(each.skill for each in pair if each)
        names = sorted(name for name in {*old, *new} if old.get(name) != new.get(name))
        if names != [
            MANIFEST
        ]:  # It repeats the commands, so it is shown only if nothing else tells the change.
            names = [each for each in names if each != MANIFEST]
        for name in names:
            title = (
                f"{change.name}/{name}" if name else f"{change.name}: what runs{f' in {place}' * bool(place)}"
            )
            lines = list(difflib.unified_diff(_lines(old.get(name)), _lines(new.get(name)), lineterm=""))[2:]
            yield f"--- {title if name in old else '/dev/null'}"
            yield f"+++ {title if name in new else '/dev/null'}"
            yield from lines


def _texts(code: Code | None) -> dict[str, bytes]:
    if code is None:
        return {}
    runs = "".join(f"{when}: {what}\n" for when, what in code.runs)
    return {"": runs.encode(), **{name: each.data for name, each in code.files.items()}}


def _lines(data: bytes | None) -> list[str]:
    if data and b"\0" in data:
        return [f"(a binary file of {len(data)} bytes, SHA-256 {digest(data)})"]
    return consent.lines_of(data) if data else []
