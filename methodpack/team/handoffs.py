"""A conversation's handoff: the `handoff` pack's record, with what the team knows, and its shared form."""

import os
import re
import time
from collections.abc import Iterator

import msgspec
from msgspec.structs import replace

from methodpack.handoff import envelope, keys, sealing, shelf, statements
from methodpack.handoff.journal import Journal, TrackedConversation
from methodpack.handoff.record import Account, Texts, Work
from methodpack.runtime import private
from methodpack.runtime.places import Places
from methodpack.runtime.redaction import excerpt
from methodpack.team import DAY, identity, roster, wording
from methodpack.team.board import Board
from methodpack.team.facts import InterfaceChange, Presence, SharedHandoff, TeamMessage, Touch
from methodpack.team.local_facts import Seat
from methodpack.team.rules import presence
from methodpack.team.store import FactStore

MAX_ITEMS, MAX_LENGTH = 6, 140  # Of what is read from an answer.
_TO_ALL = "To all: "  # Only these notes are in the shared form. The others reach their person as messages.
_BLOCKED = r"(?i)\b(?:blocked (?:on|by)|waiting (?:on|for)|(?:cannot|can't) (?:proceed|continue|finish))\b"
_LABEL = r"(?i)[#*\s-]*(?:blockers?|blocked)\**(?::[*\s]*(.*))?"
_NONE = r"(?i)(?:none|nothing|n/a)\W*"


def due(store: FactStore, places: Places, project: str, now: float) -> Iterator[Presence]:
    """Yield the conversations that have ended or gone quiet since their last handoff, and did some work."""
    for each in store.all(Presence, project, since=now - DAY, limit=200):
        seat = store.get(Seat, each.id)
        is_behind = seat and seat.handed < each.time and os.path.isdir(seat.root)
        if seat and is_behind and (each.prompts >= 3 or _touches(store, each.project, each)):
            idle = identity.desk_at(places, seat.root).settings.idle
            if presence.state(each, now) == "gone" or (not each.turn_since and now - each.time >= idle):
                yield each


def seal_unasked(store: FactStore, places: Places, each: Presence) -> None:
    if (seat := store.get(Seat, each.id)) is None:
        return
    try:
        board = Board(store, roster.seated(identity.desk_at(places, seat.root), each), time.time())
        # In the place of its last work, so that it hides no later conversation's handoff.
        as_of = each.time if _touches(store, each.project, each) else each.started
        seal(board, places, "end" if each.ended else "idle", Work(), as_of)
    finally:  # A failure is not met again at every round, but a worker that is killed leaves it to the next.
        with store:
            store.put((store.get(Seat, each.id) or seat).but(handed=each.time))


def seal(board: Board, places: Places, reason: str, given: Work, as_of: float = 0) -> SharedHandoff:
    store, desk, now = board
    each, seat = store.get(Presence, desk.conversation), store.get(Seat, desk.conversation)
    places = places._replace(cwd=desk.root, project=desk.root)
    talk = (
        TrackedConversation(each.host, seat.session, seat.transcript, each.started)
        if each and seat
        else TrackedConversation("", "")
    )
    objective = presence.objective(each)[0] if each else ""
    said = in_answer(seat.reply if seat else "")
    with private.locked(f"{shelf.folder(places)}/lock"):
        reading = sealing.read(Journal(places, talk).as_opened())
        given = _with_facts(board, given)
        if not any(turn.prompt for turn in reading.turns):  # The host keeps no transcript that can be read.
            given = _joined(given, said, objective)
        record = sealing.seal(
            reading, reason, replace(given, blockers=given.blockers or said.blockers), as_of
        ).record
    stated = record.stated if desk.settings.send_turns else _without(record.stated, said)
    work = _joined(stated, said if desk.settings.send_turns else Work(), objective)
    notes = tuple(each for each in work.notes if each.startswith(_TO_ALL))
    # A handoff that was taken up can have passed on the user's own words as its goal and constraints.
    goal = excerpt(work.goal.partition("\n")[0], MAX_LENGTH)
    work = replace(work, goal=goal, request="", reply="", constraints=(), notes=notes)
    shared = envelope.sign(
        replace(record, work=work, account=Account(), patch=None), keys.signing_key(places, False)
    )
    signed = msgspec.json.decode(shared.data)
    fields = {key: signed[key] for key in ("record", "key", "signature")}
    return store.put(SharedHandoff(id=desk.conversation or desk.worktree, **fields, **desk.signed(now)))


def _touches(store: FactStore, project: str, each: Presence) -> list[Touch]:
    return [one for one in store.about(Touch, project, f"@{each.worktree}") if one.conversation == each.id]


def _with_facts(board: Board, given: Work) -> Work:
    """Add the conversation's interface changes, decisions, finished tasks and messages to others."""
    store, desk, _ = board

    def is_own(fact: InterfaceChange | TeamMessage) -> bool:
        return (fact.conversation, fact.worktree) == (desk.conversation, desk.worktree)

    changes = filter(is_own, store.about(InterfaceChange, desk.project, f"@{desk.worktree}"))
    notes = [each for each in store.about(TeamMessage, desk.project, identity.EVERYONE) if is_own(each)]
    decided = (
        each.text
        for each in board.decisions()
        if desk.conversation and each.conversation == desk.conversation
    )
    finished = (
        each
        for each in board.tasks()
        if each.stage == "done" and each.outcome and each.outcome.conversation == desk.conversation
    )
    return replace(
        given,
        interfaces=(*given.interfaces, *(_interface(each) for each in changes)),
        decisions=(*reversed(list(decided)), *given.decisions),
        done=(*(each.task.title for each in finished if desk.conversation), *given.done),
        blockers=(*given.blockers, *(each.text for each in notes if each.kind == "blocker")),
        notes=(*(_TO_ALL + each.text for each in reversed(notes) if each.kind != "blocker"), *given.notes),
    )


def _interface(change: InterfaceChange) -> str:
    what = "; ".join(wording.symbols(change.symbols)) or "the whole file"
    return f"{change.path} ({wording.status(change)}): {what}"


def in_answer(reply: str) -> Work:
    """Return what the agent's last answer says is done, next and in the way."""

    def short(texts: Texts) -> Texts:
        return tuple(excerpt(each, MAX_LENGTH) for each in texts[:MAX_ITEMS])

    found = statements.in_message(reply, from_user=False)
    return Work(
        done=short(found.done),
        next=short(found.next),
        decisions=short(found.decisions),
        blockers=short(tuple(each for each in _blockers(reply) if not re.fullmatch(_NONE, each))),
    )


def _blockers(reply: str) -> Iterator[str]:
    """Yield what is labelled as a blocker, is listed under such a heading, or is worded as one."""
    is_listing = False
    for line in filter(None, map(str.strip, reply.splitlines())):
        label, bullet = re.fullmatch(_LABEL, line), re.fullmatch(r"(?:[-*+•]|\d+[.)])\s+(.+)", line)
        is_listing = not label[1] if label else is_listing and bool(bullet)
        if label:
            yield from filter(None, [label[1]])
        elif bullet and is_listing:
            yield bullet[1]
        else:
            sentences = re.split(r"(?<=[.!?])\s+", bullet[1] if bullet else line)
            yield from (each for each in sentences if re.search(_BLOCKED, each))


def _joined(stated: Work, said: Work, objective: str) -> Work:
    return replace(
        stated,
        goal=stated.goal or objective,
        done=tuple(dict.fromkeys((*stated.done, *said.done))),
        decisions=tuple(dict.fromkeys((*stated.decisions, *said.decisions))),
        next=stated.next or said.next,
    )


def _without(stated: Work, said: Work) -> Work:
    names = ("done", "next", "decisions", "blockers")
    return replace(
        stated,
        **{
            name: tuple(each for each in getattr(stated, name) if each not in getattr(said, name))
            for name in names
        },
    )
