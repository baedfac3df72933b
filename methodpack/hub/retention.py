"""Deleting facts: those that have expired, and those that the operator names."""

import time
from typing import NamedTuple

from sqlalchemy import ColumnElement, func, select, tuple_

from methodpack.errors import unknown
from methodpack.hub.database import HubDatabase
from methodpack.hub.schema import facts, invitations, members, page_keys, projects
from methodpack.team.hub_facts import RemoteBrake, Teammate

BATCH = 2000


class FactChoice(NamedTuple):
    """Facts that match all that is given."""

    project: str = ""
    person: str = ""
    before: float = 0

    def conditions(self, database: HubDatabase) -> list[ColumnElement[bool]]:
        found = [facts.c.time < self.before] if self.before else []
        for what, table, column, name in (
            ("project", projects, facts.c.project, self.project),
            ("member", members, facts.c.person, self.person),
        ):
            if name:
                with database.reading() as connection:
                    if name not in (known := list(connection.scalars(select(table.c.name)))):
                        raise unknown(what, name, known)
                found.append(column == name)
        return found


def sweep(database: HubDatabase) -> bool:
    """Delete a batch of what has expired, and return whether there may be more."""
    now = time.time()
    with database.writing() as connection:
        for table in (invitations, page_keys):
            connection.execute(table.delete().where(table.c.expires <= now))
    return _delete(database, [facts.c.expires <= now]) == BATCH


def purge(database: HubDatabase, choice: FactChoice, dry_run: bool) -> int:
    """Delete the chosen facts, or with no choice the expired ones, and return how many."""
    conditions = choice.conditions(database) or [facts.c.expires <= time.time()]
    # Machines go by these two, and would never learn that one had been deleted.
    conditions.append(facts.c.kind.not_in([Teammate.__name__, RemoteBrake.__name__]))
    if dry_run:
        with database.reading() as connection:
            return int(connection.execute(select(func.count()).where(*conditions)).scalar_one())
    total = 0
    while count := _delete(database, conditions):
        total += count
    database.erase_deleted()
    return total


def _delete(database: HubDatabase, conditions: list[ColumnElement[bool]]) -> int:
    """Delete in batches, and pass over rows that are being written, so that no writer waits for long."""
    batch = select(*facts.primary_key).where(*conditions).limit(BATCH).with_for_update(skip_locked=True)
    with database.writing() as connection:
        return connection.execute(facts.delete().where(tuple_(*facts.primary_key).in_(batch))).rowcount
