"""The page on the hub. A session stands for the machine that asked for its link, and ends with its token."""

import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress

from sqlalchemy import select
from sqlalchemy.exc import SQLAlchemyError
from starlette.routing import BaseRoute, Mount, Route

from methodpack.hub import access, brakes, reading, writing
from methodpack.hub.access import Caller
from methodpack.hub.database import HubDatabase, failure_of
from methodpack.hub.limits import RateLimit
from methodpack.hub.schema import facts, page_keys
from methodpack.page import app
from methodpack.page.access import BrakeTarget, HeldBrake, Kind
from methodpack.team import MINUTE, identity
from methodpack.team.arguments import Addressee
from methodpack.team.facts import Presence
from methodpack.team.hub_facts import BrakeAnswer, RemoteBrake
from methodpack.team.link.wire import BrakeWish, HubRefusal, PageLink
from methodpack.team.rules import presence

LINK_LASTS = 10 * MINUTE


def routes(database: HubDatabase, limit: RateLimit) -> list[BaseRoute]:
    """Each project has a folder, only so that a browser keeps a cookie for each. The session decides."""
    return [Mount("/page/{folder}", app.build(HubDoor(database, limit))), Route("/", app.SIGNPOST)]


def page_link(database: HubDatabase, caller: Caller) -> PageLink:
    """Give a link that signs one browser in to the page, once, as this machine's person."""
    code = access.new_secret("mpl")
    key = {"digest": access.digest(code), "machine": caller.machine, "expires": time.time() + LINK_LASTS}
    with database.writing() as connection:
        connection.execute(page_keys.insert().values(is_link=True, **key))
    return PageLink(f"/page/{identity.digest(caller.project)[:8]}/enter?code={code}", LINK_LASTS)


class HubVisitor:
    on_hub = True

    def __init__(self, database: HubDatabase, caller: Caller) -> None:
        self.person, self.project = caller.person, caller.project
        self._database, self._caller = database, caller

    def projects(self) -> list[str]:
        return [self.project]

    def facts(self, kind: type[Kind], since: float, limit: int) -> list[Kind]:
        with self._database.reading() as connection:
            return reading.standing(connection, self._caller, kind, since, limit) if kind.SHARED else []

    def send(self, to: Addressee, text: str, kind: str) -> None:
        writing.post(self._database, self._caller, text=text, kind=kind, **to._asdict())

    def brakes(self, presences: Mapping[str, Presence]) -> list[HeldBrake]:
        with self._database.reading() as connection:
            if not (found := reading.standing(connection, self._caller, RemoteBrake)):
                return []
            answers = reading.standing(connection, self._caller, BrakeAnswer)
            query = select(facts.c.kind, facts.c.id, facts.c.machine).where(
                facts.c.project == self.project,
                facts.c.kind.in_((Presence.__name__, BrakeAnswer.__name__)),
            )
            machines = {(row.kind, row.id): row.machine for row in connection.execute(query)}

        def machine_of(fact: Presence | BrakeAnswer) -> str | None:
            return machines.get((type(fact).__name__, fact.id))

        answered = {(machine_of(each), each.of, each.of_version): each.problem for each in answers}
        live = [each for each in presences.values() if presence.is_live(each, time.time())]
        return [
            HeldBrake(
                id=brake.id,
                target=BrakeTarget(brake.person, brake.conversation),
                description=_description(brake, presences),
                obstacle=self._obstacle(brake),
                doubts={
                    each.id: _doubt(answered.get((machine_of(each), brake.id, brake.version)))
                    for each in live
                    if brake.covers(each.person, each.id)
                },
            )
            for brake in found
        ]

    def may_brake(self, target: BrakeTarget) -> bool:
        return self._caller.is_admin or target.whose == self.person

    def brake(self, target: BrakeTarget) -> None:
        brakes.put_on(self._database, self._caller, BrakeWish(*target))

    def release(self, brake: HeldBrake) -> None:
        if brake.target:
            brakes.lift(self._database, self._caller, BrakeWish(*brake.target))

    def _obstacle(self, brake: RemoteBrake) -> str:
        if self._caller.is_admin or (brake.person == self.person and not brake.by_admin):
            return ""
        return f"Only {'' if brake.by_admin else f'{brake.person} or '}an administrator can release it."


class HubDoor:
    def __init__(self, database: HubDatabase, limit: RateLimit) -> None:
        self._database, self._limit = database, limit

    def admit(self, code: str) -> str | None:
        """The link's row becomes the session's, so only one of two browsers can get it."""
        session, now = access.new_secret("mps"), time.time()
        is_meant = (page_keys.c.digest == access.digest(code), page_keys.c.is_link, page_keys.c.expires > now)
        change = {"digest": access.digest(session), "is_link": False, "expires": now + app.SESSION_LASTS}
        with _explained(), self._database.reading() as connection:
            changed = connection.execute(page_keys.update().where(*is_meant).values(change)).rowcount
        return session if changed else None

    @contextmanager
    def visit(self, session: str, project: str) -> Iterator[HubVisitor | None]:
        query = select(page_keys.c.machine).where(
            page_keys.c.digest == access.digest(session),
            ~page_keys.c.is_link,
            page_keys.c.expires > time.time(),
        )
        with _explained():
            visitor = None
            with self._database.reading() as connection, suppress(HubRefusal):  # The machine may be revoked.
                if machine := connection.scalar(query):
                    visitor = HubVisitor(self._database, access.caller_at(connection, machine))
            if visitor:
                self._limit.count(f"page {machine}")
            yield visitor

    def dismiss(self, session: str) -> None:
        with _explained(), self._database.writing() as connection:
            connection.execute(page_keys.delete().where(page_keys.c.digest == access.digest(session)))


def _description(brake: RemoteBrake, presences: Mapping[str, Presence]) -> str:
    if brake.conversation:
        known = presences.get(brake.conversation)
        what = known.name if known else f"a conversation of {brake.person}"
    else:
        what = "the whole project" if brake.person == identity.EVERYONE else f"all agents of {brake.person}"
    return f"{brake.by} braked {what}" + (f": {brake.reason}." if brake.reason else ".")


def _doubt(problem: str | None) -> str:
    if problem is None:
        return "Its machine has not confirmed that yet."
    return problem and f"It may not stop, since {problem}."


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except SQLAlchemyError as error:
        raise failure_of(error) from None
