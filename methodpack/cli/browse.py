"""search, info and list."""

import shutil
import sys
from typing import Annotated, Any

import typer

from methodpack.cli import parts, session
from methodpack.cli.options import Hosts, Json, OnlyScope, PackOrSource, scope_filter
from methodpack.cli.output import as_json, count, paragraph, printable, say, short, table
from methodpack.intent import marketplaces
from methodpack.operations import search as searching
from methodpack.operations.cost import standing_cost, tokens
from methodpack.operations.install import Request, preview
from methodpack.operations.queries import current_installs, installed
from methodpack.operations.reach import reach
from methodpack.operations.status import PackStatus, gather
from methodpack.packs.model import SeveralPlugins
from methodpack.reconcile.resolving import require_any
from methodpack.storage import Plan
from methodpack.wanted import Install
from methodpack.wanted.pack_code import code_of

app = typer.Typer()

LIST_COLUMNS = {
    "name": "Pack",
    "version": "Version",
    "scope": "Scope",
    "hosts": "Hosts",
    "mode": "Mode",
    "tokens": "~Tokens",
}


@app.command(epilog="Example: methodpack search code review")
def search(words: Annotated[list[str], typer.Argument(help="All must occur.")], json: Json = False) -> None:
    """Find plugins in the marketplaces that you have added, without contacting any."""
    plan, (hits, added) = session.look(
        lambda plan: (searching.search(plan, words), marketplaces.read(plan.draft))
    )
    for note in plan.notes:
        say(printable(note), "yellow", err=True)
    suggested = [] if added else list(searching.SUGGESTED)
    if json:
        as_json({"plugins": [each._asdict() for each in hits], "suggested": suggested})
    elif hits:
        _say_rows([(f"{each.name}@{each.marketplace}", each.description) for each in hits])
        say("Look closer with `methodpack info NAME@MARKETPLACE`, or `install` it.")
    elif added:
        say(printable(f"No plugin in {', '.join(added)} mentions that."))
    else:
        say("You have added no marketplace to search. These are widely used:")
        say("\n".join(f"  methodpack marketplace add {each}" for each in suggested))


@app.command(epilog="Example: methodpack info obra/superpowers")
def info(
    source: PackOrSource,
    plugin: Annotated[str, typer.Option("--plugin", metavar="NAME", help="A plugin of a marketplace.")] = "",
    host: Hosts = None,
    json: Json = False,
) -> None:
    """Show what a pack holds, what it costs on each host and what code it would run. Installs nothing."""

    def operation(plan: Plan) -> tuple[Install, dict[str, Any]]:
        scopes = [scope for scope, names in installed(plan).items() if source in names and not plugin]
        if scopes:
            found = [each for each in current_installs(plan) if each.name == source]
            require_any(plan, scopes[-1], [source])
        pack = found[-1] if scopes else preview(plan, Request(source, hosts=host or (), plugin=plugin))
        return pack, _facts(plan, pack, scopes)

    try:
        plan, (install, facts) = session.look(operation, fetch=True)
    except SeveralPlugins as several:
        if json:
            as_json(
                {"plugins": [{"name": name, "description": text} for name, text in several.offered.items()]}
            )
        else:
            _say_rows(list(several.offered.items()))
            say(f"This is a marketplace of {count(len(several.offered), 'plugin')}. Name one with --plugin.")
        return
    if json:
        as_json(facts)
    else:
        _say_facts(install, facts, plan.places.home)


def _facts(plan: Plan, install: Install, scopes: list[str]) -> dict[str, Any]:
    pack, components = install.member.pack, (*install.skills, *install.components)
    return {
        "name": install.name,
        "version": install.member.pin.label,
        "description": pack.description,
        "source": install.member.choice.source,
        "installed": scopes,
        "requires": [f"{each.name} {each.version}".strip() for each in pack.requires],
        "components": [
            {"kind": each.kind, "name": each.name, "description": each.description} for each in components
        ],
        "hosts": [
            {
                "host": host.name,
                "characters": standing_cost(plan, install, host),
                "parts": [each._asdict() for each in reach(install, host)],
            }
            for host in install.hosts
        ],
        "code": [
            {"when": when, "runs": what}
            for code in code_of(pack, pack.all_components)
            for when, what in code.runs
        ],
        "notes": list(pack.notes),
    }


def _say_facts(install: Install, facts: dict[str, Any], home: str) -> None:
    state = (
        f"installed at {' and '.join(facts['installed'])} scope" if facts["installed"] else "not installed"
    )
    say(
        printable(short(f"{facts['name']} {facts['version']}, from {facts['source']}; {state}", home)), "cyan"
    )
    for text in filter(None, [facts["description"], *(f"Requires {each}." for each in facts["requires"])]):
        paragraph(printable(text))
    for kind in dict.fromkeys(each["kind"] for each in facts["components"]):
        say(f"\n{kind.capitalize()}s", "cyan")
        own = (each for each in facts["components"] if each["kind"] == kind)
        _say_rows([(f"  {each['name']}", each["description"]) for each in own])
    say("\nTokens added to every conversation (an estimate)", "cyan")
    costs = (
        [each["host"], *(str(tokens(n)) for n in each["characters"].values())] for each in facts["hosts"]
    )
    table(("Host", "Auto", "Explicit", "Strict"), costs)
    say()
    parts.show([install])
    if facts["code"]:
        say("Code that your agents would run by themselves", "cyan")
    else:
        say("It has no code that runs by itself.", "cyan")
    for each in facts["code"]:
        say(printable(f"  {each['when'][:1].upper()}{each['when'][1:]}: {each['runs']}"))
    for note in facts["notes"]:
        say(printable(note), "yellow")


def _say_rows(rows: list[tuple[str, str]]) -> None:
    """Print names with their descriptions, which a terminal gets cut to one line each."""
    width = max(len(name) for name, _ in rows) + 2
    room = shutil.get_terminal_size().columns - 1 if sys.stdout.isatty() else None
    for name, text in rows:
        line = printable(name.ljust(min(width, 42)) + " " + " ".join(text.split())).rstrip()
        typer.echo(line if room is None or len(line) <= room else f"{line[: room - 3]}...")


@app.command("list", epilog="Example: methodpack list")
def list_packs(scope: OnlyScope = None, json: Json = False) -> None:
    """List the installed packs, one line each."""
    _, found = session.look(gather)
    packs = [_line(each) for each in found.packs if scope_filter(scope) in (None, each.scope)]
    if json:
        as_json({"packs": packs})
    elif packs:
        cells = ({**each, "hosts": ", ".join(each["hosts"])} for each in packs)
        table(
            list(LIST_COLUMNS.values()),
            ([printable(str(each[key])) for key in LIST_COLUMNS] for each in cells),
        )
        for each in (each for each in packs if each["problem"]):
            say(printable(f"{each['name']}: {each['problem']}"), "yellow", err=True)
    else:
        say("No pack is installed. Start with `methodpack install`, or `methodpack search WORD`.")


def _line(pack: PackStatus) -> dict[str, Any]:
    """Return a pack's row. Its cost is that in the present mode, on the host where it is highest."""
    mode = "strict" if pack.strict and pack.mode == "explicit" else pack.mode
    return {
        "name": pack.name,
        "version": pack.version,
        "scope": pack.scope,
        "source": pack.source,
        "hosts": list(dict.fromkeys(each.host for each in pack.hosts)),
        "mode": mode if pack.enabled else "disabled",
        "tokens": tokens(max((sum(each.items.values()) for each in pack.hosts), default=0)),
        "problem": pack.problem,
    }
