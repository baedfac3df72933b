"""What the `handoff` commands share: naming a handoff, writing, and the next step."""

import os
import shlex
import sys
from collections.abc import Callable
from typing import Annotated, TypeVar

import typer

from methodpack.cli import session
from methodpack.cli.output import printable, say
from methodpack.handoff import (
    envelope,
    shelf,
)
from methodpack.handoff.envelope import Verified
from methodpack.handoff.settings import PACK
from methodpack.runtime import activation, gate
from methodpack.runtime.places import Places
from methodpack.runtime.redaction import excerpt
from methodpack.storage import Plan

T = TypeVar("T")
Id = Annotated[str | None, typer.Argument(metavar="[ID]", help="Its start is enough. Default: the latest.")]
IdOrFile = Annotated[
    str | None, typer.Argument(metavar="[ID|FILE]", help="Default: this workspace's latest handoff.")
]


def write(operation: Callable[[Plan], T], dry_run: bool, yes: bool) -> tuple[Plan, T]:
    command = shlex.join(["methodpack", *(excerpt(word, 200) for word in sys.argv[1:])])
    return session.write(operation, dry_run, ask=not yes, command=command)


def verified_by(places: Places, word: str | None) -> tuple[Places, Verified]:
    """Return the handoff that an id or a file names, with the places of the worktree that has it."""
    try:
        if word and os.path.isfile(path := places.expand(word)):
            return places, envelope.verify(places, path)
        handoff = shelf.find(places, word)
        path = handoff.path
        verified = envelope.verify_stored(places, handoff)
    except envelope.Rejected as error:
        raise error.at(path) from None
    there = next(where for where, each in shelf.in_repository(places) if each == handoff)
    if there.project != places.project:
        advice = f"To take it up here, run `methodpack handoff create --handoff {handoff.id}`."
        say(printable(f"This handoff belongs to the worktree {there.project}. {advice}"), "yellow", err=True)
    return there, verified


def next_step(places: Places) -> str:
    if not gate.read_cards(places, PACK):
        return f"Next: `methodpack install {PACK}`, so that a host can be given it."
    if activation.resolve(places, PACK, {})[0].value != "auto":
        return f"Next: `methodpack attach --pack {PACK}`, since in explicit mode it is not delivered unasked."
    return "Next: start a conversation in this folder, in any host."
