"""team join, leave, rotate and outbox. Each imports the link itself, which other team commands do without."""

import shlex
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated

import typer

from methodpack.cli import session
from methodpack.cli.options import Json
from methodpack.cli.output import as_json, count, printable, say, verbatim
from methodpack.errors import Refusal
from methodpack.runtime import gate
from methodpack.runtime.places import Places
from methodpack.team import PACK, contact, identity, joins, lapses
from methodpack.team.joins import Join
from methodpack.team.opening import opened

app = typer.Typer()

ALONE = (
    "Nobody else has joined this project. If teammates have joined from another remote, such as a fork, all"
    ' of you need the same `project = "NAME"` in methodpack.toml, and must leave and join again.'
)


@app.command(epilog="Example: methodpack team join https://hub.example.com mpi_5f1c --share usage")
def join(
    url: Annotated[str, typer.Argument(metavar="URL", help="The hub's address.")] = "",
    code: Annotated[str, typer.Argument(metavar="CODE", help="From `methodpack hub invite`.")] = "",
    share: Annotated[
        list[str] | None,
        typer.Option("--share", metavar="WHAT", help="Also share `usage` or `audit`. `none` ends both."),
    ] = None,
    allow_http: Annotated[
        bool, typer.Option("--allow-http", help="Allow plain HTTP to another machine.")
    ] = False,
    json: Json = False,
) -> None:
    """Share this project with a hub. Without URL and CODE, add this repository or change --share."""
    from methodpack.team import rounds
    from methodpack.team.link import client, exchanging, joining, records

    places = session.here()
    url = url and client.address(url, allow_http)
    if url and not code:
        raise typer.BadParameter("give the invitation's code after the address", param_hint="CODE")
    with opened(places.state) as store:
        lapse = lapses.of(store, places, identity.desk_at(places))
        with rounds.alone(places):  # A round would go on writing under the former project and name.
            made = joining.join(store, places, url, code.strip(), share or ())
        with exchanging.around(store, places, made):
            records.gather(store, places, made)
        others, people = joining.left_out(store, places, made), joining.teammates(store, made)
        has_heard = contact.of(store, made.project, made.machine).heard
    if json:
        as_json(_shown(made))
    else:
        say(printable(f"{made.hub_project} is shared with {made.url}. You are {made.person} there."))
        if has_heard:
            say(printable(f"Teammates: {', '.join(people)}.") if people else ALONE)
        usage, audit = ("shared" if each in made.share else "not shared" for each in joins.SHARES)
        say(f"Token use is {usage}, and the audit is {audit}.")
    notes = [
        f"{root} names this project too. Run `methodpack team join` there to share it." for root in others
    ]
    if lapse and lapse.join.project != made.project:
        former = shlex.quote(lapse.join.hub_project)
        notes.append(f"This machine is still in {former}. `methodpack team leave {former}` ends that.")
    if not gate.read_cards(places, PACK):
        notes.append("No agent takes part until you run `methodpack install team`.")
    if not gate.read_cards(places, "brake"):
        notes.append("To count tokens and to brake shell commands too, run `methodpack install brake`.")
    for note in notes:
        say(note, "yellow", err=True)


@app.command(epilog="Example: methodpack team leave")
def leave(
    project: Annotated[
        str, typer.Argument(metavar="PROJECT", help="As `doctor` names it. Default: the one here.")
    ] = "",
    json: Json = False,
) -> None:
    """Stop sharing this project, end this machine's token, and forget what came from the hub."""
    from methodpack.team.link import joining

    places, problem = session.here(), None
    with opened(places.state) as store:
        if lapse := None if project else lapses.of(store, places, identity.desk_at(places)):
            store.remove(lapse.checkout)
            old = lapse.join
        else:
            old = joining.named_join(places, project) if project else joining.current(places)
        if not (stays := lapse and not lapses.is_stranded(store, places, old)):
            problem = joining.leave(store, places, old)
    if json:
        as_json({**_shown(old), "hub_told": not (problem or stays)})
    elif stays:
        say(f"This checkout has left {printable(old.hub_project)}. Others on this machine still share it.")
    else:
        say(f"{printable(old.hub_project)} is no longer shared with {old.url}.")
    if problem:
        command = f"methodpack hub revoke {old.person} --machine {old.machine}"
        say(f"The hub was not told ({problem}). Its operator can run `{command}`.", "yellow", err=True)


@app.command(epilog="Example: methodpack team rotate")
def rotate() -> None:
    """Replace this machine's token now, as happens by itself every 30 days."""
    from methodpack.team.link import exchanging, joining, tokens

    places = session.here()
    refuse_lapsed(places)
    with opened(places.state) as store:
        exchanging.HubExchange(store, places, tokens.rotate(places, joining.current(places))).run()
    say("This machine has a new token, and the old one has ended.")


@app.command(epilog="Example: methodpack team outbox --all")
def outbox(
    every: Annotated[bool, typer.Option("--all", help="Also what has been sent.")] = False, json: Json = False
) -> None:
    """Show exactly what would be sent to the hub, before joining too. It sends nothing."""
    from methodpack.team.link import client, joining, records
    from methodpack.team.link.outbox import parcel, waiting

    places = session.here()
    warn_if_lapsed(places)
    found = joins.of_project(places, identity.desk_at(places).project) or joining.proposed(places)
    with opened(places.state) as store:
        records.gather(store, places, found)
        standing = contact.of(store, found.project, found.machine)
        parcels = [parcel(found, each) for _, each in waiting(store, found, 0 if every else standing.sent)]
    if json:
        facts = [{"kind": each.kind, "fact": each.fact} for each in parcels]
        as_json({"hub": found.url, "facts": facts, "error": standing.error})
        return
    for each in parcels:
        verbatim(printable(client.encoded(each).decode()))
    where = f"for {found.url}" if found.url else "that a hub would get, if this project joined one"
    say(f"{count(len(parcels), 'fact')} {where}.", err=True)
    if standing.error:
        say(f"The last attempt failed: {standing.error}. {standing.fix}", "yellow", err=True)


@contextmanager
def syncing() -> Iterator[None]:
    """Put the chosen records in the outbox first. End with 1 if the hub was not reached, as has been said."""
    places = session.here()
    refuse_lapsed(places)
    if (found := joins.of_project(places, identity.desk_at(places).project)) is None:
        yield
        return
    from methodpack.team.link import records

    with opened(places.state) as store:
        records.gather(store, places, found)
        yield
        if contact.of(store, found.project, found.machine).error:
            raise typer.Exit(1)


def warn_if_lapsed(places: Places) -> None:
    if lapse := _lapse(places):
        say(printable(f"Warning: {lapse}. {lapse.hint}"), "yellow", err=True)


def refuse_lapsed(places: Places) -> None:
    if lapse := _lapse(places):
        raise lapse


def _lapse(places: Places) -> Refusal | None:
    if not joins.read(places):
        return None

    with opened(places.state) as store:
        found = lapses.of(store, places, identity.desk_at(places))
    return found and Refusal(str(found), lapses.FIX)


def _shown(each: Join) -> dict[str, object]:
    return {
        "hub": each.url,
        "project": each.hub_project,
        "person": each.person,
        "machine": each.machine,
        "repositories": sorted(set(each.repositories.values())),
        "share": list(each.share),
    }
