"""How a tool or a command gets its board, and the form of its answer."""

import os
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Any, NamedTuple

from methodpack.handoff.record import timestamp
from methodpack.runtime.pack_code import warn
from methodpack.runtime.places import Places
from methodpack.team import PACK, identity, joins, roster, shortcuts
from methodpack.team.board import Board
from methodpack.team.facts import TeamFact
from methodpack.team.local_facts import KnownWorktree
from methodpack.team.opening import opened
from methodpack.team.store import FactStore

_TIMES = ("time", "started", "until")
_INNER = (
    "version",
    "withdrawn",
    "mark",
    "base",
    "revision",
    "turn_since",
    "asked",
    "asked_at",
    "calls_since",
)


class TeamReport(NamedTuple):
    lines: Sequence[str]
    data: Mapping[str, object]


def shown(fact: TeamFact, **more: object) -> dict[str, Any]:
    """Return a fact for `--json`."""
    fields = {key: value for key, value in fact.as_json().items() if key not in _INNER}
    return {key: timestamp(int(value)) if key in _TIMES else value for key, value in fields.items()} | more


def of_host(places: Places) -> Places:
    """Return the places of the conversation that a server works for."""
    with opened(places.state) as store:
        root = roster.workplace(store, places.project, time.time())
    return places if root == places.project else places._replace(cwd=root, project=root)


@contextmanager
def consulted(places: Places, fresh: bool = False, discover: bool = False) -> Iterator[Board]:
    """Yield the caller's board. If `fresh`, git is asked first, and with `discover` new work is shared."""
    desk, now = identity.desk_at(places), time.time()
    with opened(places.state) as store, _linked(store, places, desk.project):
        roster.sweep(store, places, desk.project, now)
        named = {value for name, value in places.env.items() if name.endswith(("_SESSION_ID", "_THREAD_ID"))}
        if each := roster.caller(store, desk, named, now):
            desk = roster.seated(desk, each)
        known = store.get(KnownWorktree, desk.worktree)
        if known is None or known.project != desk.project:
            roster.start_watching(store, desk, now)
        is_new = not (known and known.repository == desk.repository) and os.path.exists(f"{desk.root}/.git")
        if fresh or is_new:
            from methodpack.team import rounds  # With the parsers, which a claim or a message does without.

            is_sharing = discover or (fresh and each and shortcuts.is_active(places, PACK))
            roster.request(store, desk.worktree, desk.root, now, desk.conversation if is_sharing else None)
            for problem in rounds.run(store, places, stale_after=0):
                warn(f"This may be out of date: {problem}. {problem.hint}")
        yield Board(store, desk, time.time())


def _linked(store: FactStore, places: Places, project: str) -> AbstractContextManager[None]:
    if (join := joins.of_project(places, project)) is None:
        return nullcontext()
    from methodpack.team.link import exchanging  # With an HTTP client.

    return exchanging.around(store, places, join)
