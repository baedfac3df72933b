"""status."""

import msgspec
import typer

from methodpack.cli import session
from methodpack.cli.options import Json
from methodpack.cli.output import as_json, paragraph, printable, say, short, table
from methodpack.operations.cost import CHARACTERS_PER_TOKEN
from methodpack.operations.status import PackStatus, gather

app = typer.Typer()


@app.command(epilog="Example: methodpack status")
def status(json: Json = False) -> None:
    """Show each pack's mode and what enforces it, and what all packs cost on each host."""
    plan, found = session.look(gather)
    if json:
        as_json(msgspec.to_builtins(found))
        return
    for pack in found.packs:
        _say_pack(pack, plan.places.home)
    if found.attached:
        paragraph(f"This workspace is attached{f' as {found.label}' if found.label else ''}.")
    if found.totals:
        rows = ((each.host, f"{each.characters:,}", f"{each.estimated_tokens:,}") for each in found.totals)
        table(("Host", "Characters", "~Tokens"), rows)
        most = max(found.totals, key=lambda each: each.characters)
        items = ", ".join(f"{name} {size:,}" for name, size in most.costliest.items())
        paragraph(f"Added to every conversation here. A token is taken as {CHARACTERS_PER_TOKEN} characters.")
        paragraph(printable(f"The costliest on {most.host}: {items or 'nothing'}."))
    elif not found.packs:
        say("No pack is installed. Start with `methodpack install`.")


def _say_pack(pack: PackStatus, home: str) -> None:
    def line(text: str, colour: str | None = None) -> None:
        paragraph(printable(short(text, home)), colour)

    line(f"{pack.name} {pack.version}".strip() + f" ({pack.scope} scope, from {pack.source})", "cyan")
    line(f"Mode: {pack.reason}{'; strict' * pack.strict}")
    for title, names in (("Disabled", pack.disabled), ("Hidden in this project", pack.hidden)):
        if names:
            line(f"{title}: {', '.join(names)}")
    if remark := pack.problem or pack.code:
        line(remark, "yellow")
    verdicts: dict[str, list[str]] = {}
    warnings: dict[str, list[str]] = {}
    for each in pack.hosts:
        verdicts.setdefault(each.enforcement, []).append(each.profile)
        if each.cannot:
            line(f"{each.host} cannot: {', '.join(each.cannot)}", "yellow")
        for text in each.advice:
            warnings.setdefault(text, []).append(each.host)
    for verdict, hosts in sorted(verdicts.items(), key=lambda each: each[0] == "enforced"):
        but = ", except as follows" if verdict == "enforced" and warnings else ""
        line(f"The mode is {verdict} on {', '.join(hosts)}{but}.")
    for text, hosts in warnings.items():
        line(f"{', '.join(hosts)}: {text}", "yellow")
    say()
