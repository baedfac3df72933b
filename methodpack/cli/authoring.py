"""pack new and pack check."""

import os
import shlex
from typing import Annotated

import typer

from methodpack.cli import session
from methodpack.cli.options import DryRun, Json, Yes
from methodpack.cli.output import as_json, count, say
from methodpack.errors import Refusal
from methodpack.intent.origins import fetch_source
from methodpack.packs.check import check
from methodpack.packs.scaffold import scaffold
from methodpack.storage import Plan

app = typer.Typer()
pack_app = typer.Typer(help="Tools for the authors of packs.", no_args_is_help=True)
app.add_typer(pack_app, name="pack")


@pack_app.command(epilog="Example: methodpack pack new house-style")
def new(
    name: Annotated[str, typer.Argument(help="The folder to make, named as the pack.")],
    dry_run: DryRun = False,
    yes: Yes = False,
) -> None:
    """Start a pack that is ready to install."""

    def operation(plan: Plan) -> None:
        folder = plan.places.expand(name)
        if os.path.isdir(folder) and os.listdir(folder):
            raise Refusal("already has files in it", "Choose another name.", path=folder)
        for path, text in scaffold(os.path.basename(folder)).items():
            plan.draft.write(f"{folder}/{path}", text.encode())

    plan, _ = session.write(operation, dry_run)
    source = shlex.quote(name if "/" in name else f"./{name}")
    session.conclude(
        plan, f"Made the pack {name}.", f"Next: write its skills, then `methodpack pack check {source}`."
    )


@pack_app.command("check", epilog="Example: methodpack pack check ./house-style")
def check_pack(
    source: Annotated[str, typer.Argument(help="Any source that `install` takes.")] = ".", json: Json = False
) -> None:
    """List all of a pack's problems, with their lines."""
    _, fetched = session.look(
        lambda plan: fetch_source(plan.draft, plan.options, source, plan.places.cwd), fetch=True
    )
    problems = check(fetched.tree, fetched.name)
    errors = sum(each.severity == "error" for each in problems)
    if json:
        keys = ("severity", "path", "line", "cause", "hint")
        as_json(
            {"ok": not errors, "problems": [{key: getattr(each, key) for key in keys} for each in problems]}
        )
    else:
        for each in problems:
            where = Refusal(each.cause, path=each.path or None, line=each.line)
            say(
                f"{each.severity}: {where}. {each.hint}".strip(),
                "red" if each.severity == "error" else "yellow",
            )
        say(f"{count(errors, 'error')}, {count(len(problems) - errors, 'warning')}.")
    raise typer.Exit(bool(errors))
