"""team web."""

import threading
from typing import Annotated

import typer

from methodpack.cli import session, team_hub
from methodpack.cli.output import say, verbatim
from methodpack.errors import Refusal
from methodpack.runtime import gate
from methodpack.team import MINUTE, PACK, identity, joins
from methodpack.team.joins import Join
from methodpack.team.opening import opened

app = typer.Typer()


@app.command(epilog="Example: methodpack team web --open")
def web(
    local: Annotated[
        bool, typer.Option("--local", help="Serve this machine's page even if the project has a hub.")
    ] = False,
    port: Annotated[
        int,
        typer.Option("--port", metavar="N", min=0, max=65535, help="Serve on this port. Implies --local."),
    ] = 0,
    is_opening: Annotated[bool, typer.Option("--open", help="Open the link in your browser.")] = False,
) -> None:
    """Print a one-time link to the team's page: the hub's, or else one that this command serves."""
    places = session.here()
    project = identity.desk_at(places).project
    team_hub.warn_if_lapsed(places)

    def announce(link: str, advice: str) -> None:
        verbatim(link)
        say(advice, err=True)
        if not gate.read_cards(places, PACK):
            say("No agent takes part until you run `methodpack install team`.", "yellow", err=True)
        if is_opening:  # A browser in the terminal would keep the page from being served until it ends.
            threading.Thread(target=_open, args=[link]).start()

    if not (local or port) and (join := joins.of_project(places, project)):
        announce(*_ask_hub(join))
        return
    with opened(places.state):  # A fault of the store is better told here than in the browser.
        from methodpack.page import loopback  # With the server's libraries, which other commands do without.
    loopback.serve(
        places, port, lambda link: announce(link, "The link signs one browser in. Ctrl-C ends the page.")
    )


def _open(link: str) -> None:
    import webbrowser

    if not webbrowser.open(link):
        say("No browser could be started. Open the link by hand.", "yellow", err=True)


def _ask_hub(join: Join) -> tuple[str, str]:
    from methodpack.team.link import client, wire

    try:
        link = client.call(join, "POST", "/v1/page-links", None, wire.PageLink)
    except Refusal as error:
        hint = f"{error.hint} `methodpack team web --local` shows what this machine knows."
        raise Refusal(error.cause, hint) from None
    return (
        join.url + link.path,
        f"The link signs one browser in as you, within {link.seconds // MINUTE} minutes.",
    )
