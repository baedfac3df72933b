"""team."""

from collections.abc import Callable
from typing import Annotated

import typer

from methodpack.cli import session, team_hub, team_web
from methodpack.cli.options import Json
from methodpack.cli.output import as_json, say
from methodpack.errors import Refusal
from methodpack.handoff.record import Work
from methodpack.runtime import gate
from methodpack.runtime.places import Places
from methodpack.team import PACK, actions, reports, shortcuts, wording
from methodpack.team.board import Board
from methodpack.team.consulting import TeamReport, consulted

app = typer.Typer()
team_app = typer.Typer(
    help="See what other agents on this project are doing, and tell them things.",
    epilog="Example: methodpack team status",
    no_args_is_help=True,
)
team_app.add_typer(team_hub.app)
team_app.add_typer(team_web.app)
app.add_typer(team_app, name="team")

Repeated = list[str] | None
Target = Annotated[str, typer.Argument(metavar="TARGET", help="An area, a path or a glob.")]
Muted = Annotated[str, typer.Argument(metavar="TARGET", help="An area, a path, a glob or @NAME.")]
Area = Annotated[str, typer.Option("--area", metavar="AREA", help="An area of the project.")]
Topic = Annotated[str, typer.Option("--topic", metavar="WORD", help="What it is about.")]
Since = Annotated[str, typer.Option("--since", metavar="TIME", help="An ISO time, or an age such as 7d.")]
Urgency = Annotated[
    str, typer.Option("--kind", metavar="KIND", help="fyi, or to arrive in mid-turn ask or blocker.")
]
Reference = Annotated[
    str, typer.Option("--ref", metavar="TEXT", help="A file, commit or task that it is about.")
]
Superseded = Annotated[str, typer.Option("--supersedes", metavar="ID", help="The decision it replaces.")]


def show(
    work: Callable[[Board, Places], TeamReport], json: bool, fresh: bool = False, discover: bool = False
) -> None:
    places = session.here()
    team_hub.warn_if_lapsed(places)
    with consulted(places, fresh, discover) as board:
        report = work(board, places)
    if json:
        as_json(report.data)
    elif board.desk.conversation:  # A model reads this.
        say(wording.framed(report.lines))
    else:
        for line in report.lines:
            text = "".join(filter(str.isprintable, " ".join(line.split())))
            say(
                "  " * line.startswith(" ") + text.removeprefix("## "),
                "cyan" if line.startswith("## ") else None,
            )
    if not gate.read_cards(places, PACK):
        say("No agent takes part until you run `methodpack install team`.", "yellow", err=True)


@team_app.command(epilog="Example: methodpack team status --json")
def status(
    everywhere: Annotated[bool, typer.Option("--all", help="Every project on this machine.")] = False,
    json: Json = False,
) -> None:
    """Show who is working on what, and the claims."""
    show(lambda board, _: reports.status(board, everywhere), json, fresh=True)


@team_app.command(epilog="Example: methodpack team who src/billing")
def who(target: Target, json: Json = False) -> None:
    """Show who has edited, claimed or owns something."""
    show(lambda board, places: reports.who(board, places, target), json, fresh=True)


@team_app.command(epilog="Example: methodpack team changes --kind contracts --since 7d")
def changes(
    area: Area = "",
    since: Since = "1d",
    kind: Annotated[
        str, typer.Option("--kind", metavar="KIND", help="contracts, commits, edits or all.")
    ] = "all",
    json: Json = False,
) -> None:
    """Show the interface changes, commits and edits of every worktree."""
    show(lambda board, places: reports.recent_changes(board, places, area, since, kind), json, fresh=True)


@team_app.command(epilog="Example: methodpack team impacts --ack 3f2a9c1b")
def impacts(
    ack: Annotated[str, typer.Option("--ack", metavar="ID", help="Hear no more of this change set.")] = "",
    every: Annotated[bool, typer.Option("--all", help="Also those that concern only others.")] = False,
    json: Json = False,
) -> None:
    """Show others' interface changes that affect this worktree."""
    show(lambda board, _: actions.impacts(board, not every, ack), json, fresh=True)


@team_app.command("impact-of", epilog="Example: methodpack team impact-of src/billing.ts")
def impact_of(
    path: Annotated[str, typer.Argument(metavar="PATH", help="Default: all uncommitted work.")] = "",
    commit: Annotated[
        str, typer.Option("--commit", metavar="COMMIT", help="Take this commit's changes.")
    ] = "",
    json: Json = False,
) -> None:
    """Show which files and people depend on a file, or on your changes to it."""
    from methodpack.team import reach  # With the parsers, which most commands do without.

    show(lambda board, places: reach.impact_of(board, places, path, commit), json)


@team_app.command(epilog="Example: methodpack team decisions --topic currency")
def decisions(topic: Topic = "", area: Area = "", since: Since = "", json: Json = False) -> None:
    """Show the decisions that still stand."""
    show(lambda board, _: reports.decisions(board, topic, area, since), json)


@team_app.command(epilog="Example: methodpack team handoffs --full")
def handoffs(
    by: Annotated[str, typer.Option("--by", metavar="WHO", help="A person, a conversation or `me`.")] = "",
    count: Annotated[int, typer.Option("--count", "-n", metavar="N", min=1, help="How many.")] = 3,
    repository: Annotated[str, typer.Option("--repo", metavar="NAME", help="Only this repository's.")] = "",
    full: Annotated[bool, typer.Option("--full", help="Leave nothing out.")] = False,
    json: Json = False,
) -> None:
    """Show the latest handoffs of every worktree."""
    show(lambda board, _: reports.handoffs(board, by, count, repository, full), json, fresh=True)


@team_app.command(
    epilog='Example: methodpack team handoff --next "Update the dashboard" --note "all:Pull first"'
)
def handoff(
    goal: Annotated[str, typer.Option("--goal", metavar="TEXT", help="What the work is for.")] = "",
    done: Annotated[Repeated, typer.Option("--done", metavar="TEXT", help="Repeatable.")] = None,
    next_: Annotated[Repeated, typer.Option("--next", metavar="TEXT", help="Repeatable.")] = None,
    blocker: Annotated[Repeated, typer.Option("--blocker", metavar="TEXT", help="Repeatable.")] = None,
    note: Annotated[Repeated, typer.Option("--note", metavar="WHO:TEXT", help="Repeatable.")] = None,
    json: Json = False,
) -> None:
    """Seal and share a signed handoff now. One is also sealed when a conversation ends."""
    given = Work(goal=goal, done=tuple(done or ()), next=tuple(next_ or ()), blockers=tuple(blocker or ()))
    if not all(":" in each for each in note or ()):
        raise typer.BadParameter("write it as WHO:TEXT", param_hint="--note")
    notes = [(who.strip(), "fyi", text.strip()) for who, text in (each.split(":", 1) for each in note or ())]
    show(lambda board, places: actions.hand_off(board, places, given, notes), json, fresh=True, discover=True)


@team_app.command(epilog='Example: methodpack team claim src/billing --hard --note "Migrating"')
def claim(
    target: Target,
    hard: Annotated[bool, typer.Option("--hard", help="Deny edits, rather than warn.")] = False,
    ttl: Annotated[str, typer.Option("--ttl", metavar="TIME", help="How long, 24h at most.")] = "4h",
    note: Annotated[str, typer.Option("--note", metavar="TEXT", help="What others are told.")] = "",
    json: Json = False,
) -> None:
    """Claim something for this worktree, so that agents in the others are warned off."""
    show(lambda board, places: actions.claim(board, places, target, note, ttl, hard, for_worktree=True), json)


@team_app.command(epilog="Example: methodpack team release src/billing")
def release(
    target: Annotated[str, typer.Argument(metavar="TARGET", help="Default: all of this worktree's.")] = "",
    json: Json = False,
) -> None:
    """Release a claim."""
    show(lambda board, places: actions.release(board, places, target), json)


@team_app.command(epilog='Example: methodpack team notify all "Keep the status field"')
def notify(
    who: Annotated[str, typer.Argument(metavar="WHO", help="A person, a conversation or `all`.")],
    message: Annotated[str, typer.Argument(metavar="MESSAGE", help="At most 1,000 characters.")],
    kind: Urgency = "fyi",
    ref: Reference = "",
    json: Json = False,
) -> None:
    """Send a message, which arrives with the next prompt."""
    show(lambda board, _: actions.notify(board, who, message, ref, kind), json)


@team_app.command(epilog="Example: methodpack team inbox --ack all")
def inbox(
    ack: Annotated[str, typer.Option("--ack", metavar="ID", help="Mark a message as read, or `all`.")] = "",
    json: Json = False,
) -> None:
    """Show your messages, and whether each is sent, delivered or read."""
    show(lambda board, _: actions.inbox(board, ack), json)


@team_app.command(epilog='Example: methodpack team decide "Amounts are whole cents"')
def decide(
    text: Annotated[str, typer.Argument(metavar="TEXT", help="What was decided.")],
    topic: Topic = "",
    area: Area = "",
    supersedes: Superseded = "",
    json: Json = False,
) -> None:
    """Record a decision, which new conversations are told."""
    show(lambda board, _: actions.decide(board, text, topic, area, supersedes), json)


@team_app.command(epilog="Example: methodpack team iam priya")
def iam(
    name: Annotated[str, typer.Argument(metavar="NAME", help="Default: only show it.")] = "",
    json: Json = False,
) -> None:
    """Show or set the name by which others know you."""
    show(lambda board, places: actions.iam(board, places, name), json)


@team_app.command(epilog="Example: methodpack team mute docs")
def mute(target: Muted, json: Json = False) -> None:
    """Hear nothing of some files or of someone, in this project on this machine."""
    show(lambda board, places: actions.mute(board, places, target, True), json)


@team_app.command(epilog="Example: methodpack team unmute docs")
def unmute(target: Muted, json: Json = False) -> None:
    """End a mute."""
    show(lambda board, places: actions.mute(board, places, target, False), json)


@team_app.command(epilog="Example: methodpack team sync")
def sync(json: Json = False) -> None:
    """Share this worktree's edits and commits now, those made by hand too, and exchange with any hub."""
    if not shortcuts.is_active(session.here(), PACK):
        raise Refusal("the team pack is dormant here, so nothing is shared", "Run `methodpack attach` first.")
    with team_hub.syncing():
        show(lambda board, _: reports.status(board), json, fresh=True, discover=True)
