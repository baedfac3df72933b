"""The hub's rows as JSON lines: a backup that both databases read, or a copy of one person's facts."""

from codecs import BOM_UTF8
from collections.abc import Iterable, Iterator
from itertools import groupby, islice
from typing import Any

import msgspec
from sqlalchemy import select

from methodpack.errors import Refusal, too_new
from methodpack.hub import schema
from methodpack.hub.database import HubDatabase
from methodpack.hub.retention import FactChoice

FORMAT = 1
BATCH = 1000
# In the order of their foreign keys. Browser sessions are not worth keeping.
_TABLES = {
    each.name: each
    for each in (schema.members, schema.projects, schema.invitations, schema.machines, schema.facts)
}
_AGAIN = "Make it again with `methodpack hub export`."


class ArchiveHead(msgspec.Struct):
    format: int
    is_whole: bool


class ArchiveRow(msgspec.Struct):
    table: str  # Empty in the last line, without which the file has been cut short.
    row: dict[str, Any] = {}


def lines(database: HubDatabase, choice: FactChoice) -> Iterator[bytes]:
    """Yield everything as of one moment, or with a choice only those facts."""
    conditions = choice.conditions(database)
    yield msgspec.json.encode(ArchiveHead(FORMAT, is_whole=not conditions))
    with database.snapshot() as connection:
        for table in [schema.facts] if conditions else _TABLES.values():
            rows = connection.execute(
                select(table).where(*conditions), execution_options={"yield_per": BATCH}
            )
            name, columns = str(table.name), list(map(str, table.c.keys()))  # They are subclasses of `str`.
            for row in rows:
                yield msgspec.json.encode(ArchiveRow(name, dict(zip(columns, row, strict=True))))
    yield msgspec.json.encode(ArchiveRow(""))


def load(database: HubDatabase, source: Iterable[bytes]) -> int:
    """Fill an empty database, all or nothing, and return the number of rows."""
    numbered, count = ((number, line) for number, line in enumerate(source, 1) if line.strip()), 0
    head = _decoded(*next(numbered, (1, b"")), ArchiveHead)
    if head.format > FORMAT:
        raise too_new(None)
    if not head.is_whole:
        raise Refusal("it holds only some facts", "Export again without `--project` and `--person`.")
    with database.writing() as connection:
        if connection.scalar(select(schema.members.c.name).limit(1)):
            raise Refusal("the database is not empty", "Import into a new one.", path=database.name)
        for name, group in groupby(
            (_decoded(*each, ArchiveRow) for each in numbered), lambda each: each.table
        ):
            if not name:
                return count
            if name not in _TABLES:
                raise Refusal(f"the hub has no table '{name}'", _AGAIN)
            while batch := [each.row for each in islice(group, BATCH)]:
                connection.execute(_TABLES[name].insert(), batch)
                count += len(batch)
        raise Refusal("the file has been cut short", _AGAIN)


def _decoded(number: int, line: bytes, kind: Any) -> Any:
    try:
        return msgspec.json.decode(line.removeprefix(BOM_UTF8), type=kind)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise Refusal(f"this is not a hub's export ({error})", _AGAIN, line=number) from None
