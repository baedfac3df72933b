"""Members and their machines: inviting, joining, rotating, revoking."""

import re
import secrets
import shlex
import time
from typing import NamedTuple

from sqlalchemy import Connection, func, or_, select, text

from methodpack.errors import Refusal, unknown
from methodpack.hub import access, ledger
from methodpack.hub.access import ADMIN, MEMBER, Caller
from methodpack.hub.database import HubDatabase
from methodpack.hub.ledger import ProjectLedger
from methodpack.hub.schema import facts, invitations, machines, members, page_keys, projects
from methodpack.runtime import repositories
from methodpack.team import identity
from methodpack.team.hub_facts import ENDINGS, SENT_KINDS, Teammate
from methodpack.team.link.wire import Admission, Application, Done, HubRefusal, Rotation

_ADD_MEMBER = text("INSERT INTO members (name, role) VALUES (:name, :role) ON CONFLICT DO NOTHING")
_ADD_PROJECT = text("INSERT INTO projects (name, head) VALUES (:name, 0) ON CONFLICT DO NOTHING")
_REMOTE = r"(?:[\w+]+://|[^\s/@]+@|[\w-]+\.)[^\s/:]*[/:]\S+"  # As git or a browser shows it.


class JoinedMachine(NamedTuple):
    id: str
    project: str
    seen: float


class HubMember(NamedTuple):
    name: str
    role: str
    machines: list[JoinedMachine]
    invited_to: list[str]  # Each open invitation's project, which is empty if it admits to any.


def project_named(word: str) -> str:
    """Return a project as machines name it, also from a remote's address."""
    word = word.strip()
    return identity.project_name(repositories.address(word) if re.fullmatch(_REMOTE, word) else word)


def invite(database: HubDatabase, name: str, is_admin: bool, project: str, seconds: float) -> str:
    """Return a code for one machine. Inviting a member again adds a machine, and takes no role away."""
    if not name or identity.handle(name) != name:
        raise Refusal(f"'{name}' cannot be a name", "Give one word of letters and digits, not `all` or `me`.")
    code = access.new_secret("mpi")
    with database.writing() as connection:
        connection.execute(_ADD_MEMBER, {"name": name, "role": MEMBER})
        if is_admin:
            connection.execute(members.update().where(members.c.name == name).values(role=ADMIN))
        row = {"digest": access.digest(code), "person": name, "project": project}
        connection.execute(invitations.insert().values(**row, expires=time.time() + seconds))
    return code


def join(database: HubDatabase, application: Application) -> Admission:
    """Spend an invitation on a token for one machine in one project, and register its signing key."""
    token, machine, now = access.new_secret("mpt"), secrets.token_hex(6), time.time()
    with database.writing() as connection:
        valid = (invitations.c.digest == access.digest(application.code), invitations.c.expires > now)
        invited = connection.execute(invitations.delete().where(*valid).returning(invitations)).first()
        if invited is None:
            raise HubRefusal(403, "the invitation is wrong, used or expired", "Ask for a new one.")
        if invited.project not in ("", application.project):
            cause = (
                f"the invitation is for another project, {invited.project}, and this is {application.project}"
            )
            raise HubRefusal(403, cause, "Run this in a checkout of that one, or ask for another invitation.")
        _require_own_key(connection, application.project, invited.person, application.key)
        connection.execute(_ADD_PROJECT, {"name": application.project})
        connection.execute(
            machines.insert().values(
                id=machine,
                person=invited.person,
                project=application.project,
                key=application.key,
                token=access.digest(token),
                issued=now,
                seen=now,
                wrote=0,
                is_revoked=False,
            )
        )
        return _announce(database, connection, machine, token)


def rotate(database: HubDatabase, caller: Caller, rotation: Rotation) -> Admission:
    """Give this machine a new token, whose first use ends the old one, and register its signing key."""
    token = access.new_secret("mpt")
    with database.writing() as connection, ledger.within(database, connection, caller.project):
        _require_own_key(connection, caller.project, caller.person, rotation.key)
        # If the last successor was never used, its reply was lost, and the caller still has the one before.
        former = func.coalesce(machines.c.former_token, machines.c.token)
        change = {"token": access.digest(token), "former_token": former, "issued": time.time()}
        connection.execute(
            machines.update().where(machines.c.id == caller.machine).values(**change, key=rotation.key)
        )
        connection.execute(page_keys.delete().where(page_keys.c.machine == caller.machine))
        return _announce(database, connection, caller.machine, token)


def leave(database: HubDatabase, caller: Caller) -> Done:
    """End this machine's token, with its conversations, claims and hold on any task."""
    with ledger.opened(database, caller.project) as project:
        _dismiss(project, caller.machine)
    return Done()


def revoke(database: HubDatabase, name: str, machine: str = "") -> list[str]:
    """Revoke one machine, or else all with the invitations and the role. Return the machines."""
    with database.writing() as connection:
        joined = [each for each in _member(connection, name).machines if machine in ("", each.id)]
        if machine and not joined:
            raise Refusal(f"{name} has no machine '{machine}'", "`methodpack hub members` gives their ids.")
        if not machine:
            connection.execute(invitations.delete().where(invitations.c.person == name))
            connection.execute(members.update().where(members.c.name == name).values(role=MEMBER))
            joined = _member(connection, name).machines  # With any that has spent an invitation meanwhile.
        for each in joined:
            with ledger.within(database, connection, each.project) as project:
                _dismiss(project, each.id)
    return [each.id for each in joined]


def set_role(database: HubDatabase, name: str, role: str) -> None:
    if role not in (ADMIN, MEMBER):
        raise unknown("role", role, [ADMIN, MEMBER])
    with database.writing() as connection:
        connection.execute(
            members.update().where(members.c.name == _member(connection, name).name).values(role=role)
        )


def listing(connection: Connection) -> list[HubMember]:
    joined: dict[str, list[JoinedMachine]] = {}
    for row in connection.execute(select(machines).where(~machines.c.is_revoked).order_by("project", "id")):
        joined.setdefault(row.person, []).append(JoinedMachine(row.id, row.project, row.seen))
    invited: dict[str, list[str]] = {}
    for row in connection.execute(select(invitations).where(invitations.c.expires > time.time())):
        invited.setdefault(row.person, []).append(row.project)
    rows = connection.execute(select(members).order_by("name"))
    return [HubMember(name, role, joined.get(name, []), sorted(invited.get(name, []))) for name, role in rows]


def project_names(connection: Connection) -> list[str]:
    return sorted(connection.scalars(select(projects.c.name)))


def _member(connection: Connection, name: str) -> HubMember:
    known = {each.name: each for each in listing(connection)}
    if name not in known:
        raise unknown("member", name, list(known))
    return known[name]


def _require_own_key(connection: Connection, project: str, person: str, key: str) -> None:
    """Refuse a key that is another person's in the project, as when a machine comes back under a new name.

    Their handoffs would pass for this person's, and the machine's facts would all be refused as theirs.
    """
    has_written = select(facts.c.id).where(
        facts.c.project == project, facts.c.person == machines.c.person, facts.c.kind.in_(SENT_KINDS)
    )
    owners = select(machines.c.person).where(
        machines.c.project == project,
        machines.c.key == key,
        machines.c.person != person,
        or_(~machines.c.is_revoked, has_written.exists()),
    )
    if owner := connection.scalar(owners.limit(1)):
        purge = f"methodpack hub purge --person {owner} --project {shlex.quote(project)}"
        commands = f"`methodpack hub revoke {owner}` and `{purge}`"
        hint = f"Ask for an invitation as {owner}, or have the operator run {commands}."
        raise HubRefusal(403, f"this machine's key is {owner}'s here, and cannot be {person}'s too", hint)


def _announce(database: HubDatabase, connection: Connection, machine: str, token: str) -> Admission:
    caller = access.caller_at(connection, machine)
    with ledger.within(database, connection, caller.project) as project:
        project.put(
            Teammate(
                id=machine, project=caller.project, person=caller.person, time=project.now, key=caller.key
            )
        )
    return Admission(token, machine, caller.person, ADMIN if caller.is_admin else MEMBER)


def _dismiss(project: ProjectLedger, machine: str) -> None:
    project.connection.execute(machines.update().where(machines.c.id == machine).values(is_revoked=True))
    if teammate := project.get(Teammate, machine):
        project.put(teammate.but(withdrawn=True))
    for kind, ending in ENDINGS.items():
        for fact in project.of_machine(kind, machine):
            if fact.but(**ending) != fact:
                project.put(fact.but(**ending))
