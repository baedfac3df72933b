"""Drawing up a conversation's handoff, and storing it."""

import secrets
import time
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from methodpack.errors import Refusal
from methodpack.handoff import (
    account,
    dialogue,
    envelope,
    files,
    full_record,
    keys,
    repository,
    settings,
    shelf,
    summary,
    topic,
    transcripts,
)
from methodpack.handoff.dialogue import Turn
from methodpack.handoff.envelope import Rejected, Verified
from methodpack.handoff.journal import NOTES, TURNS, Journal
from methodpack.handoff.payloads import MAX_ITEM
from methodpack.handoff.record import REASONS, Account, Record, Work
from methodpack.handoff.reflog import OwnCommit
from methodpack.runtime import audit, private
from methodpack.runtime.redaction import excerpt

MAX_FILES = 100


class Sealed(NamedTuple):
    """Signed, but not yet stored."""

    journal: Journal
    verified: Verified
    place: shelf.StoredHandoff
    covers: float  # The moment at which the journal was read.
    full_record: bytes = b""


class ReadConversation(NamedTuple):
    """A conversation as it stood at one moment."""

    journal: Journal
    time: float
    turns: Sequence[Turn]
    commits: Sequence[OwnCommit]


def read(journal: Journal) -> ReadConversation:
    now, (places, conversation) = time.time(), journal
    commits = repository.own_commits(places, conversation.started) if conversation.started else []
    return ReadConversation(journal, now, dialogue.read(journal), commits)


def draw_up(
    reading: ReadConversation, reason: str, given: Work, dry_run: bool = False, source: Record | None = None
) -> Sealed:
    """`source` is a handoff to build on, in place of the one that the conversation took up."""
    journal, now, turns, commits = reading
    places, conversation = journal
    own = _stored(journal, (entry["id"] for entry in journal.entries(TURNS, "sealed")))
    if not conversation.host:  # With no conversation to read again, all comes from the handoff before.
        own, source = None, source or own
    tasks = topic.task_turns(turns)
    source = source or _taken_up(journal, turns)
    earlier_goal = source.account.earlier_goal if source else ""
    if tasks[1:]:
        earlier_goal = source.work.goal if source and not tasks[2:] else turns[tasks[-2]].prompt
        source = None
    earlier = own or source
    stated = summary.stated(journal, turns, commits, _still_stated(journal, turns, own, source), given)
    task = -1 if source else tasks[-1]
    goal = source.work.goal if source else turns[task].prompt if turns else ""
    work = summary.filled_in(turns, goal, source.work if source else Work(), stated)
    if not (work.goal or conversation.host):
        raise Refusal("no conversation is known in this workspace", "State the goal of the work (--goal).")
    carried = [
        each.path for each in (earlier.files if earlier else ()) if files.in_project(places, each.path)
    ]
    paths = list(dict.fromkeys([*_changed(reading), *carried]))
    before = source.account if source else Account()
    whole = full_record.compose(
        turns, before.turns + 1, full_record.find(places, source)[1] if source else b""
    )
    chosen = replace(
        account.draw_up(turns, task, before),
        stated=stated,
        is_whole=transcripts.is_whole(conversation.transcript),
        diff=files.diff_shape(places, conversation.started, paths[:MAX_FILES]),
        full_record=full_record.digest(whole),
        earlier_goal=excerpt(earlier_goal, MAX_ITEM),
    )
    record = Record(
        id=secrets.token_hex(6),
        created=int(now),
        expires=int(now) + settings.lifetime(places),
        reason=reason,
        host=conversation.host,
        conversation=conversation.key,
        project=repository.identity(places),
        branch=excerpt(repository.branch(places), MAX_ITEM),
        commit=repository.commit(places),
        files=tuple(files.describe(places, path) for path in paths[:MAX_FILES]),
        more_files=len(paths[MAX_FILES:]),
        work=work,
        account=chosen,
    )
    verified = envelope.sign(record, keys.signing_key(places, dry_run))
    return Sealed(journal, verified, shelf.next_place(places, record.id), now, whole if chosen.turns else b"")


def note(sealed: Sealed) -> None:
    """Record a handoff in the journal and the audit, once it is stored."""
    (places, conversation), record = sealed.journal, sealed.verified.record
    sealed.journal.add(TURNS, "sealed", id=record.id, reason=record.reason, covers=sealed.covers)
    detail = f"sealed {record.id} {REASONS[record.reason]}"
    audit.record(places, "handoff", detail, host=conversation.host, session=conversation.session)
    shelf.trim(places)


def seal(reading: ReadConversation, reason: str, given: Work, as_of: float = 0) -> Verified:
    """Store a handoff for a hook or the server, in place of the conversation's earlier revisions.

    With `as_of` it takes its place among the others at that time, rather than last.
    """
    journal = reading.journal
    # Those of a command stay, since `undo` expects to find them.
    revisions = {entry["id"] for entry in journal.entries(TURNS, "sealed") if entry["reason"] != "command"}
    sealed = draw_up(reading, reason, given)
    if as_of:
        sealed = sealed._replace(place=shelf.place_at(journal.places, sealed.place.id, int(as_of * 10**9)))
    shelf.put(sealed.place, sealed.verified.data, sealed.full_record)
    note(sealed)
    for handoff in shelf.stored(journal.places):
        if handoff.id in revisions and not handoff.has_mark(shelf.DELIVERED):
            shelf.remove(handoff)
    return sealed.verified


def seal_if_due(journal: Journal, reason: str) -> Verified | None:
    # A status line and a hook can fire together.
    with private.locked(f"{shelf.folder(journal.places)}/lock"):
        if not journal.unsealed():
            return None
        reading = read(journal)
        if reason == "end" and not _changed(reading):
            return None
        if not is_idle(reading):
            return seal(reading, reason, Work())
        if reason == "limit":  # It could do nothing with its handoff, so the next one should have it.
            for handoff in shelf.stored(journal.places)[:1]:
                if handoff.id in journal.held():
                    journal.add(NOTES, "declined", id=handoff.id)
                    handoff.release(shelf.DELIVERED)
        return None


def is_idle(reading: ReadConversation) -> bool:
    """Return whether a conversation has done too little to take the place of another's handoff."""
    journal, turns = reading.journal, reading.turns
    newest = next(iter(shelf.stored(journal.places)), None)
    record = newest and _stored(journal, [newest.id])
    if not (newest and record) or record.conversation == journal.conversation.key:
        return False
    if journal.entries(NOTES, "decision"):
        return False
    if any(turn.worked for turn in turns) or topic.says_much([each for each in turns if each.replies]) > 1:
        return False
    is_at_stake = not newest.has_mark(shelf.DELIVERED) or newest.id in journal.ids("received")
    return is_at_stake or not topic.says_much(turns)


def _changed(reading: ReadConversation) -> list[str]:
    places, conversation = reading.journal
    known = (path for turn in reading.turns for path in turn.edited if files.in_project(places, path))
    return files.changed(places, conversation.started, known, reading.commits)


def _still_stated(journal: Journal, turns: Sequence[Turn], own: Record | None, source: Record | None) -> Work:
    """Return what was stated before. Next steps and blockers stand only until the work has moved on."""
    if own:
        # The release did not tell a stated goal from an inferred one.
        is_stated = own.account.stated or own.reason in ("command", "agent")
        before, moved_on = own.stated if is_stated else Work(), "prompt" in journal.unsealed()
    else:
        before, moved_on = source.stated if source else Work(), any(turn.worked for turn in turns)
    return replace(before, next=(), blockers=()) if moved_on else before


def _taken_up(journal: Journal, turns: Sequence[Turn]) -> Record | None:
    received = _stored(journal, journal.held())
    return received if received and topic.carries_on(turns, received) else None


def _stored(journal: Journal, ids: Iterable[str]) -> Record | None:
    """Return the newest of these handoffs that passes its checks."""
    wanted = set(ids)
    for _, handoff in shelf.in_repository(journal.places):
        if handoff.id in wanted:
            try:
                return envelope.verify_stored(journal.places, handoff).record
            except Rejected:  # Signing its words again would make a forgery genuine.
                continue
    return None
