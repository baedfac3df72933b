"""One machine's store as the page sees it, for whoever has the link that `team web` printed."""

import secrets
import threading
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import cast

from methodpack.page import PAGE
from methodpack.page.access import BrakeTarget, HeldBrake, Kind
from methodpack.page.local_brakes import LocalBrakes
from methodpack.runtime.places import Places
from methodpack.team import errands, identity, lookup
from methodpack.team.arguments import Addressee
from methodpack.team.board import Board
from methodpack.team.desk import Desk
from methodpack.team.facts import Presence, TeamFact, TeamMessage
from methodpack.team.hub_facts import SharedAudit, SharedUsage
from methodpack.team.link import records
from methodpack.team.local_facts import KnownWorktree
from methodpack.team.opening import opened
from methodpack.team.store import FactStore


class LocalVisitor:
    on_hub = False

    def __init__(self, board: Board, places: Places) -> None:
        self.person, self.project = board.desk.person, board.desk.project
        self._board, self._places, self._brakes = board, places, LocalBrakes(board, places)

    def projects(self) -> list[str]:
        store = self._board.store
        return sorted({self.project, *(each for each in store.projects() if _checkout(store, each))})

    def facts(self, kind: type[Kind], since: float, limit: int) -> list[Kind]:
        store = self._board.store
        found: Iterable[TeamFact]
        if kind is TeamMessage:
            words = (self.person, f"@{self.person}", identity.EVERYONE)
            found = (each for word in words for each in store.about(kind, self.project, word, limit))
        elif kind is Presence:  # So that one whose host has died is not shown at work.
            stored = store.all(Presence, self.project, since, limit)
            found = (
                *stored,
                *lookup.presences_of(store, (each for each in stored if not each.ended)).values(),
            )
        elif kind is SharedUsage or kind is SharedAudit:  # This machine's own are stored only to be shared.
            own = (records.usage if kind is SharedUsage else records.audit)(self._board, self._places)
            found = (*store.all(kind, self.project, since, limit), *map(self._credited, own[::-1]))
        else:
            return store.all(kind, self.project, since, limit)
        unique = {each.id: each for each in found if each.time >= since}
        return cast(list[Kind], sorted(unique.values(), key=lambda each: -each.time)[:limit])

    def send(self, to: Addressee, text: str, kind: str) -> None:
        store, desk, now = self._board
        signed = desk.but(worktree=PAGE, name=PAGE, root="", branch="").signed(now)
        store.put(TeamMessage(id=identity.new_id(), text=text, kind=kind, **to._asdict(), **signed))
        errands.start_worker(store, self._places)

    def brakes(self, presences: Mapping[str, Presence]) -> list[HeldBrake]:
        return list(self._brakes.held(presences))

    def may_brake(self, target: BrakeTarget) -> bool:
        return self._brakes.may_put_on(target)

    def brake(self, target: BrakeTarget) -> None:
        self._brakes.put_on(target)

    def release(self, brake: HeldBrake) -> None:
        self._brakes.release(brake.id)

    def _credited(self, record: SharedUsage | SharedAudit) -> TeamFact:
        """Return it under the name that its conversation goes by, which need not be the account's."""
        known = self._board.store.get(Presence, record.conversation)
        return record.but(person=known.person) if known else record


class LocalDoor:
    """One link and one session, which last as long as the command."""

    def __init__(self, places: Places) -> None:
        self.code = secrets.token_urlsafe(24)
        self._places, self._session, self._first = places, "", threading.Lock()

    def admit(self, code: str) -> str | None:
        if not (_matches(code, self.code) and self._first.acquire(blocking=False)):
            return None
        self._session = secrets.token_urlsafe(32)
        return self._session

    @contextmanager
    def visit(self, session: str, project: str) -> Iterator[LocalVisitor | None]:
        if not _matches(session, self._session):
            yield None
            return
        with opened(self._places.state) as store:
            yield LocalVisitor(Board(store, self._desk(store, project), time.time()), self._places)

    def dismiss(self, session: str) -> None:
        if _matches(session, self._session):
            self._session = ""

    def _desk(self, store: FactStore, project: str) -> Desk:
        here = identity.desk_at(self._places)
        if project == here.project or not (root := _checkout(store, project)):
            return here
        return identity.desk_at(self._places, root).but(project=project)


def _checkout(store: FactStore, project: str) -> str:
    """Return the folder in which the project was last seen, if it has been."""
    return "".join(each.root for each in store.all(KnownWorktree, project, limit=1) if project)


def _matches(given: str, secret: str) -> bool:
    return bool(secret) and secrets.compare_digest(given.encode(), secret.encode())
