"""Giving a batch of facts its numbers and writing it.

There are three steps: to move the project's head, which locks its row; to note that the machine has written,
unless it has just been revoked; and to upsert the facts. PostgreSQL takes them as one statement, since round
trips are most of an exchange's cost, and since the lock is then never held while Python runs.
"""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import msgspec
from sqlalchemy import Connection, text

from methodpack.hub.schema import facts

_COLUMNS = facts.c.keys()
# By the clock, so that numbers stay above every reader's cursor after a backup is restored.
_ADVANCE = "UPDATE projects SET head = {greater}(head, :clock) + :count WHERE name = :project RETURNING head"
_MARK = "UPDATE machines SET wrote = {greater}(wrote, :clock) WHERE id = :machine AND NOT is_revoked"
_UPSERT = (
    f"INSERT INTO facts ({', '.join(_COLUMNS)}) {{rows}} ON CONFLICT (project, id, kind) DO UPDATE SET "
    + ", ".join(f"{each.name} = excluded.{each.name}" for each in facts.c if not each.primary_key)
    + " WHERE facts.person = excluded.person AND facts.version < excluded.version"
)
_STEPS = [
    text(each.format(greater="max", rows=f"VALUES (:{', :'.join(_COLUMNS)})"))
    for each in (_ADVANCE, _MARK, _UPSERT)
]
_NUMBERED = f"""
    SELECT {", ".join("head + number" if name == "number" else name for name in _COLUMNS)}
    FROM advanced, json_populate_recordset(NULL::facts, CAST(:rows AS json))
    WHERE :machine = '' OR EXISTS (SELECT FROM marked)"""
_AT_ONCE = text(
    f"""
    WITH advanced AS ({_ADVANCE}),
        marked AS ({_MARK} AND EXISTS (SELECT FROM advanced) RETURNING id),
        stored AS ({_UPSERT} RETURNING id)
    SELECT head, (SELECT count(*) FROM stored) FROM advanced
    """.format(greater="greatest", rows=_NUMBERED)
)


class Appended(NamedTuple):
    head: int  # The last fact's number. The others have those just below.
    stored: int  # The rest were no news, or another person's.


def append(
    connection: Connection, project: str, machine: str, clock: int, rows: Sequence[Mapping[str, Any]]
) -> Appended:
    """Write rows of which no two have one key. On SQLite this needs a transaction."""
    values = {"project": project, "machine": machine, "clock": clock, "count": len(rows)}

    def numbered(head: int) -> list[dict[str, Any]]:
        return [{**row, "number": number} for number, row in enumerate(rows, head - len(rows) + 1)]

    if connection.dialect.name == "postgresql":
        batch = msgspec.json.encode(numbered(0)).decode()
        return Appended._make(connection.execute(_AT_ONCE, {**values, "rows": batch}).one())
    advance, mark, upsert = _STEPS
    head = connection.execute(advance, values).scalar_one()
    is_allowed = not machine or connection.execute(mark, values).rowcount
    return Appended(head, connection.execute(upsert, numbered(head)).rowcount if is_allowed else 0)
