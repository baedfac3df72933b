"""Giving a conversation its news, each message and impact once."""

from collections.abc import Sequence

from methodpack.team import DAY, guard, lookup
from methodpack.team.board import Board
from methodpack.team.facts import Presence, TeamMessage
from methodpack.team.rules import collisions, digest, messages
from methodpack.team.rules.digest import NewsItem
from methodpack.team.rules.routing import Impact

# The digest picks from the latest of each kind, so that its time does not grow with the store.
LATEST, LATEST_TASKS = 40, 200


def opening(board: Board, limit: int, last_seen: float = 0) -> str:
    """Return the digest. With `last_seen` the conversation is resumed, and is given only what is new."""
    store, desk, now = board
    with store:
        since = last_seen or _start_of_previous(board)
        impacts = [each for each in board.impacts(only_untold=bool(last_seen)) if each.priority != "low"]
        handoffs = board.handoffs(now - 7 * DAY, LATEST)
        handoffs = [each for each in handoffs if each.conversation != desk.conversation]
        open_tasks = (each for each in board.tasks(LATEST_TASKS) if each.stage == "open")
        own = [each for each in handoffs if each.worktree == desk.worktree and not last_seen][:1]
        offered = digest.items(
            now,
            others=board.others(),
            claims=[each for each in board.claims() if not collisions.is_own(each, desk)],
            impacts=impacts,
            messages=board.due(),
            handoffs=[each for each in handoffs if each.time > since],
            decisions=board.decisions(last_seen or now - 30 * DAY, LATEST),
            tasks=[each for each in open_tasks if messages.is_for(each.task, desk)],
            own_next=[text for each in own for text in digest.work_of(each).get("next", ())],
        )
        return _give(board, offered, limit)


def inbox(board: Board, only_urgent: bool = False, with_impacts: bool = True) -> str:
    """Return the new messages and the impacts of high priority."""

    def offered() -> list[NewsItem]:
        return digest.items(board.now, impacts=board.untold(high), messages=board.due(only_urgent))

    high = _pressing(board) if with_impacts else []
    if not offered():  # The usual case, which need not keep writers waiting.
        return ""
    with board.store:
        return _give(board, offered(), digest.BRIEF)


def needs_worker(board: Board, is_digest: bool) -> bool:
    """Tell whether an impact is about to be told, which what was done in git by hand may have ended."""
    if not is_digest:
        return bool(_pressing(board))
    impacts = board.impacts(only_untold=True)
    if any(each.priority != "low" for each in impacts):
        return True
    changes = [change for each in impacts for change in each.changes]
    return len(lookup.sightings(board.store, board.desk, changes)) < len(changes)  # It may find a dependent.


def _pressing(board: Board) -> list[Impact]:
    return [each for each in board.impacts(only_untold=True) if each.priority == "high"]


def _give(board: Board, offered: Sequence[NewsItem], limit: int) -> str:
    text, given = digest.fit(offered, limit)
    for source in (each.source for each in given):
        if isinstance(source, TeamMessage):
            board.confirm(source.id, "delivered")
        elif isinstance(source, Impact):
            guard.mention(board.store, board.desk, source.told_as(), board.now + guard.ONCE, board.now)
    return text


def _start_of_previous(board: Board) -> float:
    """Return when the worktree's previous conversation started, since it was told of no later handoff."""
    store, desk, now = board
    earlier = store.all(Presence, desk.project, since=now - 7 * DAY, limit=200)
    here = (each for each in earlier if each.worktree == desk.worktree and each.id != desk.conversation)
    return max((each.started for each in here if each.prompts), default=0)
