"""Who is speaking. A token alone decides that, and in which project."""

import hashlib
import secrets
import time
from typing import NamedTuple

from sqlalchemy import Connection, Row, bindparam, or_, select

from methodpack.hub.schema import machines, members, projects
from methodpack.team import DAY, MINUTE
from methodpack.team.link.wire import HubRefusal

ADMIN, MEMBER = "admin", "member"
GRACE = 14 * DAY  # For a rotated token whose successor has never been used.
REJOIN = "Ask the hub's operator for an invitation, and run `methodpack team join URL CODE`."

_CALLERS = select(machines, members.c.role, projects.c.head).select_from(
    machines.join(members).join(projects)
)
_BY_ID = _CALLERS.where(machines.c.id == bindparam("id"))
_BY_TOKEN = _CALLERS.where(
    or_(machines.c.token == bindparam("digest"), machines.c.former_token == bindparam("digest"))
)


class Caller(NamedTuple):
    machine: str
    person: str
    project: str
    is_admin: bool
    key: str
    issued: float  # When it got its token.
    wrote: int
    head: int  # The project's. Every fact up to it is committed.


def new_secret(prefix: str) -> str:
    return f"{prefix}_{secrets.token_hex(24)}"


def digest(secret: str) -> str:
    """Return what is stored. A random secret of this length needs neither salt nor a slow hash."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def caller_of(connection: Connection, token: str) -> Caller:
    if not token:
        raise HubRefusal(401, "the request has no token", REJOIN)
    given, now = digest(token), time.time()
    row = connection.execute(_BY_TOKEN, {"digest": given}).first()
    if row is None or (row.token != given and now - row.issued > GRACE):
        raise HubRefusal(401, "the hub does not know this token", REJOIN)
    caller, itself = _caller(row), machines.c.id == row.id
    if row.token == given and row.former_token:
        connection.execute(
            machines.update().where(itself, machines.c.token == given).values(former_token=None)
        )
    if now - row.seen > MINUTE:  # Most requests then write nothing.
        connection.execute(machines.update().where(itself).values(seen=now))
    return caller


def caller_at(connection: Connection, machine: str) -> Caller:
    if (row := connection.execute(_BY_ID, {"id": machine}).first()) is None:
        raise HubRefusal(401, "the hub does not know this machine", REJOIN)
    return _caller(row)


def _caller(row: Row[tuple[object, ...]]) -> Caller:
    if row.is_revoked:
        raise HubRefusal(401, "this machine's access to the hub has been revoked", REJOIN)
    return Caller(
        row.id, row.person, row.project, row.role == ADMIN, row.key, row.issued, row.wrote, row.head
    )
