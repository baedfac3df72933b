"""handoff verify, export, import and trust: passing a handoff to a teammate."""

import os
import re
import shlex
from typing import Annotated

import typer

from methodpack.cli import changes, session
from methodpack.cli.handoff_targets import Id, IdOrFile, next_step, verified_by, write
from methodpack.cli.options import DryRun, Json, Yes
from methodpack.cli.output import as_json, count, printable, say, table, verbatim
from methodpack.errors import Refusal
from methodpack.handoff import (
    envelope,
    keys,
    operations,
    patches,
    rendering,
    shelf,
)
from methodpack.handoff.record import Patch, timestamp
from methodpack.runtime import audit
from methodpack.storage import Plan

app = typer.Typer()


@app.command(epilog="Example: methodpack handoff verify handoff.json")
def verify(handoff: IdOrFile = None, json: Json = False) -> None:
    """Check a handoff's signature, key, project and expiry."""
    _, (record, key, signer, _) = verified_by(session.here(), handoff)
    expires = timestamp(record.expires)
    if json:
        as_json({"ok": True, "id": record.id, "key": key, "signer": signer, "expires": expires})
    else:
        say(f"Handoff {record.id} is intact, signed by {signer}, for this project, and good until {expires}.")


@app.command(epilog="Example: methodpack handoff export --output handoff.json")
def export(
    handoff: Id = None,
    output: Annotated[
        str, typer.Option("--output", "-o", metavar="FILE", help="Default: standard output.")
    ] = "",
    dry_run: DryRun = False,
    yes: Yes = False,
    patch: Annotated[bool, typer.Option("--patch", help="Carry the uncommitted work too.")] = False,
    allow_secrets: Annotated[
        bool, typer.Option("--allow-secrets", help="Carry it even if it seems to hold secrets.")
    ] = False,
) -> None:
    """Write out a signed handoff, for a teammate to import."""
    if allow_secrets and not patch:
        raise typer.BadParameter("goes only with --patch", param_hint="--allow-secrets")
    places = session.here()
    if output and os.path.isdir(places.expand(output)):
        example = shlex.quote(os.path.join(output, "handoff.json"))
        raise Refusal("this is a folder", f"Give a file's name, such as --output {example}", path=output)
    there, verified = verified_by(places, handoff)
    if patch:
        target = os.path.realpath(places.expand(output or "/dev/stdout"))
        verified = patches.attach(there, verified.record, allow_secrets, dry_run, target)
    if output:
        plan, _ = write(lambda plan: plan.draft.write(places.expand(output), verified.data), dry_run, yes)
        session.conclude(plan, f"Exported handoff {verified.record.id}.")
    else:
        verbatim(verified.data.decode().rstrip())
    say(f"Before importing it, a teammate runs: methodpack handoff trust {verified.key}", err=True)


@app.command("import", epilog="Example: methodpack handoff import handoff.json")
def import_(
    file: Annotated[str, typer.Argument(help="What `handoff export` wrote, or its id once it is imported.")],
    dry_run: DryRun = False,
    yes: Yes = False,
    apply: Annotated[
        bool, typer.Option("--apply", help="Apply the uncommitted work that it carries.")
    ] = False,
) -> None:
    """Take in a teammate's handoff, for the next conversation in this workspace."""
    places = session.here()
    known = [each.path for each in shelf.stored(places) if each.id == file]
    try:
        verified = envelope.verify(places, known[0] if known else places.expand(file))
    except envelope.Rejected as error:
        if not dry_run:
            audit.record(places, "handoff", f"refused an import: {error.cause}")
        raise error.at(file) from None
    identity, patch = verified.record.id, verified.record.patch
    if apply and not patch:
        raise Refusal("this handoff carries no patch", "Leave out --apply, or ask for `export --patch`.")
    if patch:
        _print_patch(patch)
    is_new = all(each.id != identity for each in shelf.stored(places))

    def take(plan: Plan) -> list[str]:
        operations.take_in(plan, verified)
        return patches.apply(plan, patch) if patch and apply else []

    plan, applied = write(take, dry_run, yes)
    title = f"{identity}, signed by {verified.signer}"
    if not plan.steps:
        say(f"Handoff {identity} is here already. Nothing to change.")
    elif dry_run:
        say(f"{rendering.render(places, verified)}\nDry run: nothing was written.")
        return
    elif is_new:
        audit.record(places, "handoff", f"imported {title}")
        say(f"Imported handoff {title}.")
    if applied:
        audit.record(places, "handoff", f"applied the patch of {title}")
        undone = "the patch and the import" if is_new else "the patch"
        say(
            f"Applied its patch to {count(len(applied), 'file')}. "
            f"`methodpack undo` takes back {undone}, as long as no one has edited those files."
        )
    elif apply:
        say("Its patch is applied already.")
    elif patch:
        say(f"To apply the patch above, run: methodpack handoff import {identity} --apply")
    if is_new:
        say(next_step(places))


@app.command(epilog="Example: methodpack handoff trust ed25519:3b6a...da29 --name NAME")
def trust(
    key: Annotated[str | None, typer.Argument(help="A teammate's public key.")] = None,
    name: Annotated[str, typer.Option("--name", metavar="NAME", help="Whose key it is.")] = "",
    remove: Annotated[bool, typer.Option("--remove", help="Stop trusting the key.")] = False,
    dry_run: DryRun = False,
    yes: Yes = False,
    json: Json = False,
) -> None:
    """Accept handoffs signed with a key. Without one, list your own key and those you trust."""
    if key is not None:
        if json:
            raise typer.BadParameter("goes only with the list, so leave out the key", param_hint="--json")
        plan, _ = write(lambda plan: operations.trust(plan, key, None if remove else name), dry_run, yes)
        session.conclude(plan, f"Handoffs signed with that key are {'no longer ' * remove}accepted.")
        return
    if remove or name:
        raise typer.BadParameter("give the key as well", param_hint="--name / --remove")
    signers = keys.signers(session.here())
    if json:
        as_json({"keys": [{"key": each, "name": owner} for each, owner in signers.items()]})
    elif signers:
        table(["Name", "Key"], ((owner, each) for each, owner in signers.items()))
    else:
        say("No key is trusted yet. Your own is made when you first seal a handoff.")


def _print_patch(patch: Patch) -> None:
    text = re.sub(
        r"(?ms)^GIT binary patch$.*?(?=^diff --git |\Z)", "Binary file\n", patch.diff.decode(errors="replace")
    )
    for line in text.removesuffix("\n").split("\n"):
        verbatim(printable(line.removesuffix("\r"), keep="\t"), changes.COLOURS.get(line[:1]))
