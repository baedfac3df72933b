"""hub. Each command imports the server's libraries itself, since `--help` loads this module too."""

import os
import re
import shlex
import sys
import time
from contextlib import AbstractContextManager, ExitStack
from itertools import chain
from typing import TYPE_CHECKING, Annotated

import typer

from methodpack.cli import session
from methodpack.cli.options import DryRun, Json, Yes
from methodpack.cli.output import as_json, count, printable, say, table, verbatim
from methodpack.errors import Refusal, naming
from methodpack.handoff.record import timestamp
from methodpack.hub import settings, starts
from methodpack.hub.settings import HubSettings
from methodpack.team.arguments import duration
from methodpack.team.identity import folded

if TYPE_CHECKING:
    from methodpack.hub.database import HubDatabase

app = typer.Typer()
hub_app = typer.Typer(
    help="Run the server that carries team awareness between machines.",
    epilog="Example: methodpack hub serve",
    no_args_is_help=True,
)
app.add_typer(hub_app, name="hub")

DATABASE = (
    f"An SQLite file or postgresql://... Default: ${settings.DATABASE_VARIABLE}, else a file of its own."
)
SAME_DATABASE = "If the hub runs with `--database` or as another user, run this in the same way."
MAX_LISTED = 10
Database = Annotated[str, typer.Option("--database", metavar="URL", help=DATABASE)]
Listen = Annotated[str, typer.Option("--listen", metavar="HOST:PORT", help="Port 0 takes a free one.")]
Workers = Annotated[int, typer.Option("--workers", metavar="N", min=1, max=64, help="How many processes.")]
Rate = Annotated[
    int, typer.Option("--rate", metavar="N", min=1, help="Requests a minute from one machine to one worker.")
]
Retention = Annotated[
    str, typer.Option("--retention", metavar="TIME", help="Keep no new fact longer than this, such as 30d.")
]
Name = Annotated[str, typer.Argument(metavar="NAME", help="The name by which teammates know the person.")]
Project = Annotated[str, typer.Option("--project", metavar="NAME", help="Only this project.")]
Person = Annotated[str, typer.Option("--person", metavar="NAME", help="Only what this person wrote.")]


def _opened(given: str, may_create: bool = False) -> "AbstractContextManager[HubDatabase]":
    from methodpack.hub import database

    if not may_create and (path := _missing(given)):  # Or a slip would back up an empty database.
        raise Refusal("no hub has made a database here", SAME_DATABASE, path=path)
    places = session.here()
    url, served = settings.database_url(places, given), starts.last_database(places)
    # After a move, a revocation in the file that was left behind would seem to work.
    if not (given or places.env.get(settings.DATABASE_VARIABLE)) and served not in ("", _shown(url)):
        note = f"This uses {_shown(url)}, but the hub last ran on {served}. For that, give `--database`."
        say(printable(note), "yellow", err=True)
    return database.opened(HubSettings(url))


def _shown(url: str) -> str:
    return settings.sqlite_file(url) or "PostgreSQL"  # Its URL can hold a password.


def _missing(given: str) -> str:
    """Return the path of the SQLite file that is meant, if it is not there."""
    path = settings.sqlite_file(settings.database_url(session.here(), given))
    return "" if os.path.exists(path) else path


def _address(listen: str) -> tuple[str, int]:
    match = re.fullmatch(r"(?:(?:\[([0-9a-fA-F:.]+)\]|([A-Za-z0-9.-]*)):)?([0-9]{1,5})", listen)
    if not match or int(match[3]) > 65535:
        raise typer.BadParameter(f"write it as {settings.USUAL_ADDRESS}", param_hint="--listen")
    return match[1] or match[2] or "127.0.0.1", int(match[3])


def _span(word: str) -> float:
    if not (seconds := duration(word)):
        raise Refusal(f"{word} is no time at all", "Give a longer one, such as 7d.")
    return seconds


@hub_app.command(epilog="Example: methodpack hub serve --database postgresql:///methodpack --workers 4")
def serve(
    listen: Listen = settings.USUAL_ADDRESS,
    database: Database = "",
    workers: Workers = 1,
    rate: Rate = settings.USUAL_RATE,
    retention: Retention = "",
) -> None:
    """Serve until stopped. It needs no set-up."""
    places, address = session.here(), _address(listen)
    chosen = HubSettings(
        settings.database_url(places, database), rate, _span(retention) if retention else None
    )

    def on_ready(url: str) -> None:
        starts.record(places, starts.SERVING, f"on {url}", database=_shown(chosen.database))
        named = shlex.quote(settings.sqlite_file(chosen.database) or "URL")  # A URL can hold a password.
        option = f" --database {named}" if database else ""
        verbatim(f"The hub is at {url}. Invite someone with `methodpack hub invite NAME{option}`.")
        if not url.startswith(("http://127.", "http://[::1]")):
            say(
                "It speaks plain HTTP to the network. Put a proxy with TLS in front of it.",
                "yellow",
                err=True,
            )

    starts.record(places, starts.STARTING)
    from methodpack.hub import serving

    try:
        serving.serve(chosen, address, workers, on_ready)
    except (Refusal, OSError) as error:
        starts.record(places, starts.FAILED, str(error), getattr(error, "hint", ""))
        raise
    starts.record(places, starts.STOPPED)


@hub_app.command(epilog="Example: methodpack hub invite priya --project github.com/acme/shop")
def invite(
    name: Name,
    admin: Annotated[bool, typer.Option("--admin", help="They can brake anyone's agents.")] = False,
    project: Annotated[
        str,
        typer.Option("--project", metavar="NAME", help="Its name or remote. Default: any on the hub."),
    ] = "",
    ttl: Annotated[str, typer.Option("--ttl", metavar="TIME", help="How long the code is valid.")] = "7d",
    database: Database = "",
    json: Json = False,
) -> None:
    """Make a code with which one machine joins one project. Without --project, its holder chooses which."""
    from methodpack.hub import membership

    name, project, seconds = folded(name), membership.project_named(project), _span(ttl)
    new = _missing(database)
    with _opened(database, may_create=True) as opened:
        code = membership.invite(opened, name, admin, project, seconds)
        with opened.reading() as connection:
            known, everyone = membership.project_names(connection), membership.listing(connection)
    if new:
        say(f"No hub has used {new} yet. {SAME_DATABASE}", "yellow", err=True)
    expires = timestamp(int(time.time() + seconds))
    if json:
        as_json({"code": code, "name": name, "project": project, "expires": expires})
    else:
        where = f"a checkout of {printable(project)}" if project else "the project's folder"
        say(f"Until {expires}, {name} can run this once in {where}. URL is the hub's address.")
        verbatim(f"  methodpack team join URL {code}")
        notes = _admission(project, known)
        if any(each.name == name and each.machines for each in everyone):
            notes.append(f"{name} has joined before. This machine will speak as {name} too.")
        for note in notes:
            say(printable(note), "yellow", err=True)


def _admission(project: str, known: list[str]) -> list[str]:
    """Return what an operator may not expect of an invitation's project."""
    listed = ", ".join(known[:MAX_LISTED]) + " and others" * (len(known) > MAX_LISTED)
    has = [f"The hub has {count(len(known), 'project')}: {listed}."] * bool(known)
    if not project:
        chosen = "Whoever has this code can join and read any one project on the hub, or start a new one."
        return [f"{chosen} To decide which, invite with `--project`.", *has]
    return [f"Nobody has joined {project} yet.", *has] if known and project not in known else []


@hub_app.command(epilog="Example: methodpack hub members --json")
def members(database: Database = "", json: Json = False) -> None:
    """List the members, with their machines and open invitations."""
    from methodpack.hub import membership

    with _opened(database) as opened, opened.reading() as connection:
        found = membership.listing(connection)
    machines = {
        each.name: [one._asdict() | {"seen": timestamp(int(one.seen))} for one in each.machines]
        for each in found
    }
    if json:
        shown = (
            each._asdict() | {"machines": machines[each.name], "invitations": len(each.invited_to)}
            for each in found
        )
        as_json({"members": list(shown)})
    elif found:
        rows = (
            [each.name, each.role, *map(printable, cells)]
            for each in found
            for cells in [
                *(one.values() for one in machines[each.name]),
                *(("invited", one or "any", "") for one in each.invited_to),
            ]
            or [("none", "", "")]
        )
        table(["Name", "Role", "Machine", "Project", "Last seen"], rows)
    else:
        say("There are no members. Add one with `methodpack hub invite NAME`.")


@hub_app.command(epilog="Example: methodpack hub role priya admin")
def role(
    name: Name,
    new: Annotated[str, typer.Argument(metavar="ROLE", help="admin or member.")],
    database: Database = "",
) -> None:
    """Change a member's role, at once."""
    from methodpack.hub import membership

    with _opened(database) as opened:
        membership.set_role(opened, folded(name), new)
    say(f"The role of {folded(name)} is now {new}.")


@hub_app.command(epilog="Example: methodpack hub revoke priya")
def revoke(
    name: Name,
    machine: Annotated[str, typer.Option("--machine", metavar="ID", help="Only this machine.")] = "",
    database: Database = "",
    json: Json = False,
) -> None:
    """End a person's tokens and invitations at once, and free what their agents hold."""
    from methodpack.hub import membership

    with _opened(database) as opened:
        revoked = membership.revoke(opened, folded(name), machine)
    if json:
        as_json({"revoked": revoked})
    else:
        codes = "" if machine else ", and any open invitation"
        say(f"Revoked {count(len(revoked), 'machine')} of {folded(name)}{codes}.")


@hub_app.command(epilog="Example: methodpack hub export hub.jsonl")
def export(
    file: Annotated[str, typer.Argument(metavar="FILE", help="A new file. Default: standard output.")] = "",
    project: Project = "",
    person: Person = "",
    database: Database = "",
) -> None:
    """Write the whole database as JSON lines, or only some facts. The hub can keep running."""
    from methodpack.hub import archive, retention

    with _opened(database) as opened, ExitStack() as stack:
        lines = archive.lines(opened, retention.FactChoice(project, folded(person)))
        head, output = next(lines), sys.stdout.buffer  # A wrong name is refused before a file is made.
        if file:
            output = stack.enter_context(open(file, "xb", opener=lambda path, how: os.open(path, how, 0o600)))
        output.writelines(line + b"\n" for line in chain([head], lines))


@hub_app.command(
    "import", epilog="Example: methodpack hub import hub.jsonl --database postgresql:///methodpack"
)
def import_(
    file: Annotated[str, typer.Argument(metavar="FILE", help="What `hub export` wrote.")],
    database: Database = "",
) -> None:
    """Fill an empty database from an export. Members keep their tokens."""
    from methodpack.hub import archive

    with open(file, "rb") as source, _opened(database, may_create=True) as opened, naming(file):
        say(f"Imported {count(archive.load(opened, source), 'row')} into {opened.name}.")


@hub_app.command(epilog="Example: methodpack hub purge --person priya --dry-run")
def purge(
    project: Project = "",
    person: Person = "",
    age: Annotated[str, typer.Option("--older-than", metavar="TIME", help="Such as 30d.")] = "",
    database: Database = "",
    dry_run: DryRun = False,
    yes: Yes = False,
    json: Json = False,
) -> None:
    """Delete facts for good: those that match all the options, or with none those that have expired."""
    from methodpack.hub import retention

    choice = retention.FactChoice(project, folded(person), time.time() - duration(age) if age else 0)
    with _opened(database) as opened:
        if any(choice) and sys.stdin.isatty() and not (yes or dry_run or json):
            typer.confirm(
                f"Delete {count(retention.purge(opened, choice, True), 'fact')} for good?", abort=True
            )
        deleted = retention.purge(opened, choice, dry_run)
    if json:
        as_json({"facts": deleted, "dry_run": dry_run})
    else:
        say(f"{'Would delete' if dry_run else 'Deleted'} {count(deleted, 'fact')}.")


@hub_app.command(epilog="Example: methodpack hub service --retention 90d")
def service(
    listen: Listen = settings.USUAL_ADDRESS,
    database: Database = "",
    workers: Workers = 1,
    rate: Rate = settings.USUAL_RATE,
    retention: Retention = "",
) -> None:
    """Print a systemd unit that runs `hub serve` with these options."""
    from methodpack.hub.service import unit

    _address(listen)
    options = ["--listen", listen, "--workers", str(workers), "--rate", str(rate)]
    if retention and _span(retention):
        options += ["--retention", retention]
    places = session.here()
    typer.echo(unit(places, settings.database_url(places, database), options), nl=False)
