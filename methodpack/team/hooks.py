"""What hosts call. Hooks read and write the store, and leave git and parsing to the worker."""

import os
import re
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import wraps

from methodpack.runtime import claude_events, gate
from methodpack.runtime.pack_code import Event, Reply
from methodpack.runtime.places import Places, git_root, slashed
from methodpack.team import (
    HOUR,
    MINUTE,
    activity,
    briefing,
    calls,
    errands,
    failures,
    guard,
    identity,
    joins,
    lapses,
    roster,
    shortcuts,
    wording,
)
from methodpack.team.board import Board
from methodpack.team.contact import HubContact
from methodpack.team.desk import Desk
from methodpack.team.facts import Presence
from methodpack.team.local_facts import Seat
from methodpack.team.opening import PATIENCE, DamagedFacts, opened
from methodpack.team.rules import digest
from methodpack.team.store import FactStore, store_file

LONG_TURN = MINUTE
WORKER_WAIT = 1.5  # Seconds, and only when an impact may be out of date.
HUB_AT_START, HUB_AT_PROMPT = 3, 1.5  # Seconds at most, in a project that has joined a hub.
_ONLY_LOOK = ("Read", "Grep", "Glob", "WebFetch", "WebSearch", "TodoWrite", "ToolSearch", "Skill")

Handler = Callable[[Event, Places, FactStore], Reply]


def _hook(handler: Handler) -> Callable[[Event, Places], Reply]:
    """Give a handler the store, and leave any failure where the doctor will find it."""

    @wraps(handler)
    def hook(event: Event, places: Places) -> Reply:
        patience = 1 if event["event"] in ("before-tool", "status") else PATIENCE
        try:
            with (
                failures.recorded(places.state, f"the {event['event']} hook"),
                opened(places.state, patience) as store,
            ):
                return handler(event, places, store)
        except DamagedFacts as damage:
            return {"notice": f"methodpack: {damage}. {damage.hint}"}

    return hook


@contextmanager
def _attending(event: Event, places: Places, store: FactStore, hub_wait: float = 0) -> Iterator[Board]:
    """Record the sign of life. Afterwards, start the worker if there is something for it to do."""
    desk, now, session = identity.desk_at(places), time.time(), str(event["session"])
    wiring = shortcuts.wiring_of(event, places)
    with store:
        each = roster.attend(store, desk, event["host"], session, str(event["transcript"]), now)
        roster.sweep(store, places, desk.project, now)
        desk = roster.seated(desk, store.get(Presence, each.id) or each)
        if not _remote_brake(event, places, store, desk):
            shortcuts.leave(store, places, wiring, session, desk, now)
    if hub_wait and errands.refresh(store, places, desk.project, hub_wait):
        now = time.time()
    yield Board(store, desk, now)
    errands.start_worker(store, places)


@_hook
def on_start(event: Event, places: Places, store: FactStore) -> Reply:
    source, last_seen = event["payload"].get("source"), _last_seen(event, places, store)
    store.trim()
    with _attending(event, places, store, HUB_AT_PROMPT if source == "compact" else HUB_AT_START) as board:
        _look_around(board, places, is_digest=True)
        # After /clear Gemini drops the text, so the first prompt takes it.
        if not event["injects"] or source == "clear":
            _set_briefed(board, False)
            return {}
        _set_briefed(board, True)
        if source == "compact":
            return {"context": briefing.opening(board, digest.BRIEF)}
        return {"context": _digest(board, places, last_seen if source == "resume" else 0)}


@_hook
def on_prompt(event: Event, places: Places, store: FactStore) -> Reply:
    if not (payloads := claude_events.payloads(shortcuts.wiring_of(event, places).dialect, event)):
        return {}
    before = _previous(event, places, store)
    with _attending(event, places, store, HUB_AT_PROMPT) as board:
        activity.prompted(board, payloads[0]["prompt"])
        _look_around(board, places, is_digest=not (before and before.prompts and not before.ended))
        if not _set_briefed(board, True):
            return {"context": _digest(board, places, 0)}
        if before and before.ended and before.prompts:  # Most hosts send no start event on resuming.
            return {"context": _digest(board, places, before.time)}
        return {"context": briefing.inbox(board)}


@_hook
def before_tool(event: Event, places: Places, store: FactStore) -> Reply:
    """Do as `express` does. It also serves a first call, and a file in another worktree."""
    wiring, now, session = shortcuts.wiring_of(event, places), time.time(), str(event["session"])
    desk = identity.desk_at(places)
    desk = desk.but(conversation=roster.conversation_id(desk, event["host"], session))
    if halt := _remote_brake(event, places, store, desk):
        return halt
    tool, paths = calls.files_of(wiring.dialect, str(event["tool"]), event["input"], places.cwd)
    manners = wiring.manners().during(event["payload"], places.env)
    for board, inner in _by_worktree(Board(store, desk, now), places, paths):
        if reply := guard.before(store, board.desk, inner, tool in calls.EDITS, manners, now):
            return reply
    if store.get(Presence, desk.conversation):
        shortcuts.leave(store, places, wiring, session, desk, now)
    return {}


@_hook
def after_tool(event: Event, places: Places, store: FactStore) -> Reply:
    dialect, arguments = shortcuts.wiring_of(event, places).dialect, calls.arguments_of(event["input"])
    tool, paths = calls.files_of(dialect, str(event["tool"]), event["input"], places.cwd)
    if tool == "Bash":
        paths = _named_in(str(arguments.get("command") or arguments.get("cmd") or ""), places.cwd)
    with _attending(event, places, store) as board:
        lines, edited_here = [], list[str]()
        for there, inner in _by_worktree(board, places, paths):
            edited = inner if tool in calls.EDITS else []
            lines += guard.after(store, there.desk, edited, inner if event["injects"] else (), board.now)
            for path in edited:
                activity.edited(there, path)
            if edited and there.desk.root != board.desk.root:
                roster.start_watching(store, there.desk, board.now)
                roster.request(
                    store, there.desk.worktree, there.desk.root, board.now, board.desk.conversation
                )
            edited_here += edited
        each = activity.called(board, arguments, edited_here)
        if tool not in _ONLY_LOOK:
            roster.request(store, board.desk.worktree, board.desk.root, board.now, each.id)
        if (halt := _remote_brake(event, places, store, board.desk)) or not event["injects"]:
            return halt
        is_long = board.now - each.turn_since >= LONG_TURN
        is_subagent = event["payload"].get("agent_id")  # It would use up what is meant for its parent.
        urgent = "" if is_subagent else briefing.inbox(board, only_urgent=True, with_impacts=is_long)
        return {"context": "\n\n".join(filter(None, [wording.framed(lines) if lines else "", urgent]))}


@_hook
def on_stop(event: Event, places: Places, store: FactStore) -> Reply:
    payload = claude_events.payloads(shortcuts.wiring_of(event, places).dialect, event)[0]
    with _attending(event, places, store) as board:
        activity.answered(board, str(payload.get("last_assistant_message") or ""))
        roster.request(store, board.desk.worktree, board.desk.root, board.now, board.desk.conversation)
    return {}


def on_end(event: Event, places: Places) -> Reply:
    """It runs in any mode, for a conversation that has gone dormant. One that always was leaves no trace."""
    return _end(event, places) if os.path.exists(store_file(places.state)) else {}


@_hook
def _end(event: Event, places: Places, store: FactStore) -> Reply:
    with store:
        if (each := _previous(event, places, store)) and (seat := store.get(Seat, each.id)):
            roster.end(store, each, "end")
            if not (is_sharing := shortcuts.is_active(places, event["pack"])):
                store.put(seat.but(handed=each.time))
            roster.request(store, each.worktree, seat.root, time.time(), each.id if is_sharing else None)
    errands.start_worker(store, places)
    return {}


@_hook
def on_status(event: Event, places: Places, store: FactStore) -> Reply:
    desk, each = identity.desk_at(places), _previous(event, places, store)
    board = Board(store, roster.seated(desk, each) if each else desk, time.time())
    roster.sweep(store, places, desk.project, board.now)
    impacts = sum(one.priority != "low" for one in board.impacts())
    return {"notice": digest.status_line(board.others(), impacts, len(board.unread()), board.now)}


def _remote_brake(event: Event, places: Places, store: FactStore, desk: Desk) -> Reply:
    """Stop for a brake from the hub as far as this pack's hooks can, where the brake pack's are missing."""
    standing = store.get(HubContact, desk.project)
    if not standing or standing.staleness(time.time()):
        return {}
    meant = {reason for _, session, reason in standing.brakes if session in ("", event["session"])}
    reasons = meant.difference(standing.released)
    if not reasons or gate.delivering_scope(gate.read_cards(places, "brake"), event["host"]):
        return {}
    return {"halt": f"Stopped by methodpack: the brake is on ({'; '.join(sorted(reasons))}). End your turn."}


def _previous(event: Event, places: Places, store: FactStore) -> Presence | None:
    """Return the conversation as it stood before this event."""
    name = roster.conversation_id(identity.desk_at(places), event["host"], str(event["session"]))
    return store.get(Presence, name)


def _last_seen(event: Event, places: Places, store: FactStore) -> float:
    return each.time if (each := _previous(event, places, store)) else 0


def _digest(board: Board, places: Places, last_seen: float) -> str:
    """Return it, with a last line if the hub's news is old. A hub's refusal is always told."""
    is_joined, line = joins.of_project(places, board.desk.project), ""
    standing = board.store.get(HubContact, board.desk.project) if is_joined else None
    lapse = lapses.of(board.store, places, board.desk)
    if cause := standing.error if standing and standing.is_shut_out() else str(lapse or ""):
        line = f'methodpack: nothing is shared with the team: "{cause}". `methodpack doctor` says more.'
    elif standing and (standing.error or standing.staleness(board.now)):
        heard = wording.moment(standing.heard) if standing.heard else "never"
        line = f"The team's hub last answered: {heard}. News from other machines may be out of date."
    is_recent = board.now - last_seen <= 12 * HOUR
    limit = (digest.DELTA if is_recent else digest.FULL) - len(line) - bool(line)
    text = briefing.opening(board, limit, last_seen * is_recent)
    return "\n".join(filter(None, [text, line])) if text or cause else ""


def _set_briefed(board: Board, briefed: bool) -> bool:
    """Return whether the conversation had its digest before."""
    with board.store:
        seat = board.store.get(Seat, board.desk.conversation)
        if seat and seat.briefed != briefed:
            board.store.put(seat.but(briefed=briefed))
    return bool(seat and seat.briefed)


def _look_around(board: Board, places: Places, is_digest: bool) -> None:
    """Have the worker catch up with what the user did in git, and give it a moment if that could matter."""
    store, desk, now = board
    roster.request(store, desk.worktree, desk.root, now, desk.conversation)
    if briefing.needs_worker(board, is_digest):
        errands.start_worker(store, places)
        errands.wait_for(store, desk.worktree, WORKER_WAIT)


def _by_worktree(board: Board, places: Places, paths: Sequence[str]) -> Iterator[tuple[Board, list[str]]]:
    """Yield the project's worktrees that hold these files, each with its own."""
    here, roots = board.desk, dict[str, list[str]]()
    for path in paths:
        root = here.root if calls.is_in(here.root, path) else git_root(os.path.dirname(path))
        roots.setdefault(root or "", []).append(path)
    for root in filter(None, roots):
        desk = here if root == here.root else identity.desk_at(places, root)
        if desk.project == here.project:
            desk = desk.but(conversation=here.conversation, name=here.name, person=here.person)
            yield board._replace(desk=desk), list(filter(None, map(desk.relative, roots[root])))


def _named_in(command: str, cwd: str) -> list[str]:
    """Return the files that a command names. Codex has no other way to read one."""
    words = re.findall(r"""'([^'\n\0]+)'|"([^"\n\0]+)"|([^\s'";|&<>()\0]+)""", command[:4000])[:50]
    paths = (os.path.join(cwd, "".join(each)) for each in words)
    return [slashed(os.path.realpath(path)) for path in paths if os.path.isfile(path)]
