"""Turning another machine's JSON into a fact that no rule can trip over. The hub and its readers both do."""

from collections.abc import Collection, Mapping, Sequence
from functools import cache
from typing import Annotated, Any, TypedDict, get_type_hints

import msgspec
from msgspec import Meta

from methodpack.team.facts import SharedHandoff, TeamFact
from methodpack.team.hub_facts import CARRIED_KINDS
from methodpack.team.link.wire import Count, Moment, Name, PublicKey, Word

MAX_ITEMS = 100
# Readers open these below their own worktree, and give them to git one to a line.
InnerPath = Annotated[
    str, Meta(pattern=r"\A(?!/)(?!(?:.*[/\\])?\.\.(?:[/\\]|\Z))[^\x00\n]+\Z", max_length=4096)
]
Sentences = Annotated[str, Meta(max_length=4000)]


class ChangedSymbol(TypedDict):
    symbol: Sentences
    kind: Word
    before: Sentences
    after: Sentences


# By field name, else by type, what is narrower on the wire than in the fact's own class.
_NARROWER: dict[object, object] = {
    "id": Annotated[str, Meta(pattern=r"\A[0-9A-Za-z_-]{1,100}\Z")],
    **dict.fromkeys(("worktree", "conversation", "to_conversation", "of", "set"), Word),
    **dict.fromkeys(("commit", "base"), Annotated[str, Meta(pattern=r"\A[0-9a-f]{0,64}\Z")]),
    **dict.fromkeys(("project", "person", "repository", "to"), Name),
    "path": InnerPath,
    "key": PublicKey,
    "dependents": Annotated[list[InnerPath], Meta(max_length=MAX_ITEMS)],
    "globs": Annotated[list[Annotated[str, Meta(max_length=400)]], Meta(max_length=MAX_ITEMS)],
    "symbols": Annotated[list[ChangedSymbol], Meta(max_length=MAX_ITEMS)],
    "recent": Annotated[list[tuple[InnerPath, Moment]], Meta(max_length=MAX_ITEMS)],
    "steps": Annotated[list[tuple[Sentences, bool]], Meta(max_length=MAX_ITEMS)],
    str: Sentences,
    float: Moment,
    int: Count,
}


class UnfitFact(ValueError):
    pass


def fact_from(kinds: Mapping[str, type[TeamFact]], name: str, fields: object) -> TeamFact:
    """Return the fact, without any field that this version does not know."""
    if (kind := kinds.get(name)) is None:
        raise UnfitFact(f"no fact of the kind '{name}' is accepted")
    try:
        return kind(**msgspec.structs.asdict(msgspec.convert(fields, _shape(name))))
    except msgspec.ValidationError as error:
        raise UnfitFact(str(error)) from None


def require_signed(handoff: SharedHandoff, keys: Collection[str]) -> None:
    """Check that a handoff is a record in its shared form, signed with one of its author's keys."""
    from methodpack.handoff import envelope  # With cryptography, which most exchanges do without.
    from methodpack.handoff.record import Account, Record

    if handoff.key not in keys:
        raise UnfitFact("its key is not the registered one, which `methodpack team rotate` renews")
    if not envelope.is_signed(handoff.record, handoff.key, handoff.signature):
        raise UnfitFact("it was altered after it was signed")
    try:
        record = msgspec.convert(handoff.record, Record)
    except msgspec.ValidationError as error:
        raise UnfitFact(str(error)) from None
    if record.patch or record.account != Account() or record.work.request or record.work.reply:
        raise UnfitFact("it quotes its conversation or holds a patch")


@cache
def _shape(kind_name: str) -> type[msgspec.Struct]:
    kind = CARRIED_KINDS[kind_name]
    hints = get_type_hints(kind)
    fields: Sequence[Any] = [
        (
            name,
            _NARROWER.get(name) or _NARROWER.get(hints[name], hints[name]),
            getattr(kind, name, msgspec.NODEFAULT),
        )
        for name in kind.field_names()
    ]
    return msgspec.defstruct(kind_name, fields, kw_only=True)
