"""The facts that a caller may see: those of its project, less other people's private ones."""

import time
from typing import TypeVar

import msgspec
from sqlalchemy import Connection, bindparam, or_, select

from methodpack.hub.access import Caller
from methodpack.hub.schema import facts
from methodpack.team.facts import TeamFact
from methodpack.team.link.wire import Delivered

Kind = TypeVar("Kind", bound=TeamFact)
MAX_FACTS, MAX_BYTES = 500, 2**20  # Of one reply.

_IN_PROJECT = facts.c.project == bindparam("project")
_VISIBLE = or_(
    facts.c.audience == "", facts.c.audience == bindparam("person"), facts.c.person == bindparam("person")
)
# Expiry is left out of the query, so that no planner takes its index for the cursor's.
_BETWEEN = (
    select(facts.c.number, facts.c.kind, facts.c.machine, facts.c.expires, facts.c.body)
    .where(_IN_PROJECT, facts.c.number > bindparam("cursor"), facts.c.number <= bindparam("head"), _VISIBLE)
    .order_by(facts.c.number)
    .limit(MAX_FACTS)
)


def between(connection: Connection, caller: Caller, cursor: int, head: int) -> tuple[list[Delivered], int]:
    """Return the facts after the cursor, in order, and the number that they reach: `head` if that is all."""
    values = {"project": caller.project, "person": caller.person, "cursor": cursor, "head": head}
    rows, now, room, found = connection.execute(_BETWEEN, values).all(), time.time(), MAX_BYTES, []
    for number, kind, machine, expires, body in rows:
        if expires > now:
            found.append(Delivered(kind, msgspec.Raw(body), machine == caller.machine))
            if (room := room - len(body)) < 0:
                return found, number
    return found, rows[-1].number if len(rows) == MAX_FACTS else head


def standing(
    connection: Connection, caller: Caller, kind: type[Kind], since: float = 0, limit: int = 1000
) -> list[Kind]:
    """Return the facts of a kind that are neither withdrawn nor expired, the latest first."""
    query = (
        select(facts.c.body)
        .where(_IN_PROJECT, facts.c.kind == kind.__name__, facts.c.time >= since, _VISIBLE)
        .where(~facts.c.is_withdrawn, facts.c.expires > time.time())
        .order_by(facts.c.time.desc())
        .limit(limit)
    )
    bodies = connection.scalars(query, {"project": caller.project, "person": caller.person})
    return [kind(**msgspec.json.decode(body)) for body in bodies]
