"""What tools and commands can tell the team: claims, messages, decisions and handoffs."""

import os
from collections.abc import Sequence

from msgspec.structs import replace

from methodpack.errors import Refusal, unknown
from methodpack.handoff.record import Work
from methodpack.runtime.places import Places
from methodpack.team import DAY, arguments, contact, globs, identity, joins, reports, wording
from methodpack.team.board import Board
from methodpack.team.consulting import TeamReport, shown
from methodpack.team.facts import KINDS, FileClaim, Presence, QueuedTask, TeamDecision, TeamMessage
from methodpack.team.local_facts import Mute
from methodpack.team.rules import collisions, digest, messages, presence


def claim(
    board: Board, places: Places, word: str, note: str, ttl: str, hard: bool, for_worktree: bool
) -> TeamReport:
    store, desk, now = board
    target, seconds = arguments.target(desk, places, word), arguments.duration(ttl)
    if not 0 < seconds <= DAY:
        raise Refusal(f"a claim cannot last {ttl}", "Give at most 24h, and claim again when that is over.")
    holder = desk.but(conversation="", name="") if for_worktree else desk
    made = FileClaim(
        id=identity.digest(desk.project, holder.conversation or desk.worktree, target.name),
        target=target.name,
        globs=target.globs,
        until=now + seconds,
        hard=hard,
        note=arguments.text(note, "note", 300, required=False),
        **holder.signed(now),
    )
    with store:
        overlaps = [
            each
            for each in board.claims()
            if not collisions.is_own(each, desk) and globs.overlap(each.globs, made.globs)
        ]
        if hard:
            _require_no_hard_claim(board, overlaps)
        made = store.put(made)
    lines = [f"{wording.claim(made)}.", *(f"It overlaps: {wording.claim(each)}" for each in overlaps)]
    if not any(os.path.lexists(f"{desk.root}/{globs.stem(each)}") for each in made.globs):
        lines.append(f"Nothing is at {target.name} yet. If that is a slip, release the claim.")
    return TeamReport(lines, {"claim": shown(made), "overlaps": list(map(shown, overlaps))})


def _require_no_hard_claim(board: Board, overlaps: Sequence[FileClaim]) -> None:
    """Two hard claims on one file would deny it to both holders. Old news from a hub blocks nothing."""
    store, desk, now = board
    is_stale = contact.staleness(store, desk.project, now)
    for each in overlaps:
        if each.hard and each.repository == desk.repository and not (each.remote and is_stale):
            hint = "Ask its holder with `notify` to release it, or make a soft claim."
            raise Refusal(wording.one_line(wording.claim(each.but(note=""))), hint)


def release(board: Board, places: Places, word: str = "") -> TeamReport:
    """Release the caller's claims. A person in a plain shell can also name one of another worktree's."""
    store, desk, _ = board
    name = "" if word in ("", identity.EVERYONE) else arguments.target(desk, places, word).name
    with store:
        named = [each for each in board.claims() if name in ("", each.target)]
        released = [each for each in named if collisions.is_own(each, desk)]
        if name and not released and not desk.conversation:
            released = [each for each in named if each.person == desk.person]
        if name and not released:
            raise Refusal(f"you have no claim on {name}", "`methodpack team status` lists the claims.")
        for each in released:
            store.put(each.but(withdrawn=True))
    lines = [f"Released {each.target}." for each in released] or ["You have no claims here."]
    return TeamReport(lines, {"released": [each.target for each in released]})


def notify(board: Board, who: str, text: str, ref: str = "", kind: str = "fyi") -> TeamReport:
    store, desk, now = board
    if kind not in messages.KINDS:
        raise unknown("kind", kind, list(messages.KINDS))
    to = arguments.addressee(board, who)
    text, ref = arguments.text(text, "message"), arguments.text(ref, "reference", 140, required=False)
    with store:
        for each in board.inbox():  # To answer is to have read.
            is_answered = to.to == each.person and to.to_conversation in ("", each.conversation)
            if is_answered and any(one.conversation == desk.conversation for one in board.receipts(each)):
                board.confirm(each.id, "read")
        sent = store.put(
            TeamMessage(
                id=identity.new_id(), text=text, kind=kind, ref=ref, **to._asdict(), **desk.signed(now)
            )
        )
    lines = [f"Sent message {sent.id} to {to.label()}."]
    if to.to_conversation and not presence.is_live(store.get(Presence, to.to_conversation), now):
        lines.append("That conversation has ended. It gets the message if it is resumed within a week.")
    return TeamReport(lines, {"message": shown(sent, state="sent")})


def inbox(board: Board, ack: str = "") -> TeamReport:
    """Show the messages, which delivers them to a conversation, or mark the one named by `ack` as read."""
    if ack:
        return _acknowledge_messages(board, ack)
    with board.store:
        due = board.due() if board.desk.conversation else []
        for each in (one for one in board.inbox()[-reports.MAX_ROWS :] if one in due):
            board.confirm(each.id, "delivered")
    return reports.inbox(board)


def impacts(board: Board, mine: bool, ack: str = "") -> TeamReport:
    return _acknowledge_impact(board, ack) if ack else reports.impacts(board, mine)


def iam(board: Board, places: Places, name: str = "") -> TeamReport:
    return _rename(board, places, name) if name else reports.whoami(board, places)


def _acknowledge_messages(board: Board, word: str) -> TeamReport:
    known = {each.id: each for each in board.inbox()}
    read = (
        board.unread()
        if word.strip().lower() == identity.EVERYONE
        else [arguments.by_id(known, word, "message", "team inbox")]
    )
    for each in read:
        board.confirm(each.id, "read")
    return TeamReport(
        [f"Marked as read: {', '.join(each.id for each in read) or 'nothing'}."],
        {"read": [each.id for each in read]},
    )


def _acknowledge_impact(board: Board, word: str) -> TeamReport:
    changes = board.changes()
    sets = {name: each.set for each in changes for name in (each.set, each.id)}
    name = arguments.by_id(sets, word, "change set", "team changes")
    board.confirm(name, "read")
    return TeamReport(
        [f"Change set {name} is acknowledged in this worktree, until it changes again."],
        {"acknowledged": name},
    )


def decide(board: Board, text: str, topic: str = "", area: str = "", supersedes: str = "") -> TeamReport:
    store, desk, now = board
    known = {each.id: each.id for each in board.decisions()}
    made = store.put(
        TeamDecision(
            id=identity.new_id(),
            text=arguments.text(text, "decision"),
            topic=arguments.text(topic, "topic", 80, required=False),
            area=arguments.text(area, "area", 80, required=False),
            supersedes=supersedes and arguments.by_id(known, supersedes, "decision", "team decisions"),
            **desk.signed(now),
        )
    )
    return TeamReport([digest.of_decision(made)], {"decision": shown(made)})


def hand_off(board: Board, places: Places, given: Work, notes: Sequence[tuple[str, str, str]]) -> TeamReport:
    """Seal a handoff now. Each note has whom it is for, a kind and a text, and is also sent as a message."""
    from methodpack.team import handoffs  # With cryptography, which most commands do without.

    # Nothing is sent until all is known to be sound, or a second try would send it again.
    stated = tuple(
        f"To {arguments.addressee(board, who).label()}: {arguments.text(text, 'message')}"
        for who, _, text in notes
    )
    shared = handoffs.seal(board, places, "agent", replace(given, notes=stated))
    for who, kind, text in notes:
        notify(board, who, text, kind=kind)
    return TeamReport(["Sealed.", *digest.of_handoff(shared, 10)], {"handoff": shown(shared)})


def _rename(board: Board, places: Places, word: str) -> TeamReport:
    """Set the user's name, and move to it what was stored under their former one."""
    store, desk, _ = board
    if not (name := identity.handle(word)):
        raise Refusal(f"'{word}' cannot be a name", "Use letters and digits, and neither `all` nor `me`.")
    former = identity.person(places, desk.root)[0]
    identity.save_person(places, name)
    if (now := identity.person(places, desk.root))[0] != name:
        return TeamReport(
            [f"Saved {name}, but {now[1]} outranks that here."], reports.whoami(board, places).data
        )
    with store:
        for project in set(store.projects()) - {each.project for each in joins.read(places)}:
            for _, fact in store.outgoing(KINDS.values(), project):
                is_to_me = isinstance(fact, TeamMessage | QueuedTask) and fact.to == former
                if changes := {
                    key: name for key, holds in (("person", fact.person == former), ("to", is_to_me)) if holds
                }:
                    store.put(fact.but(**changes))
    return reports.whoami(board, places)


def mute(board: Board, places: Places, word: str, is_on: bool) -> TeamReport:
    store, desk, now = board
    if word.startswith("@"):
        to = arguments.addressee(board, word) if is_on else arguments.Addressee(word[1:])
        target = arguments.FileTarget(f"@{to.label()}".lower(), ())
    else:
        target = arguments.target(desk, places, word)
    fact = Mute(
        id=f"{desk.project} {target.name}",
        project=desk.project,
        time=now,
        target=target.name,
        globs=target.globs,
    )
    if not is_on and store.get(Mute, fact.id) is None:
        if muted := [each.target for each in store.all(Mute, desk.project)]:
            raise unknown("mute", target.name, muted)
        raise Refusal(f"{target.name} is not muted", "Nothing is muted in this project.")
    store.put(fact) if is_on else store.remove(fact)
    line = (
        f"Muted {target.name} on this machine. A hard claim still denies."
        if is_on
        else f"Unmuted {target.name}."
    )
    return TeamReport([line], {"mutes": [each.target for each in store.all(Mute, desk.project)]})
