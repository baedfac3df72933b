"""Opening SQLite or PostgreSQL, and bringing its schema up to date. All that differs between them is here."""

import logging
import os
import sqlite3
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, closing, contextmanager
from typing import TypeVar

from sqlalchemy import URL, Connection, create_engine, event, inspect, make_url, text
from sqlalchemy.engine.interfaces import DBAPIConnection
from sqlalchemy.exc import ArgumentError, DBAPIError, SQLAlchemyError

from methodpack.errors import Refusal
from methodpack.hub import schema
from methodpack.hub.settings import HubSettings, sqlite_file
from methodpack.runtime import private
from methodpack.team.link.wire import HubRefusal

T = TypeVar("T")
CONNECTIONS = 8  # Of each worker.
THREADS = 4  # For the API. The other connections are for the page and the upkeep.
PATIENCE = 10  # Seconds to wait for a connection or a lock.
MIGRATION_LOCK = 0x6D6574686F64  # Any number that other programs on the database do not use.
_FORMS = "Give a file's path, or postgresql://USER@HOST/NAME."


class HubDatabase:
    def __init__(self, settings: HubSettings) -> None:
        self.settings, self.url = settings, _parsed(settings.database)
        self.is_sqlite = self.url.drivername == "sqlite"
        options = {"timeout": PATIENCE} if self.is_sqlite else {"connect_timeout": PATIENCE}
        try:
            # Transactions are begun by hand, so that a read costs one round trip and SQLite locks early.
            self.engine = create_engine(
                self.url,
                connect_args=options,
                isolation_level="AUTOCOMMIT",
                pool_size=CONNECTIONS,
                max_overflow=0,
                pool_timeout=PATIENCE,
                hide_parameters=True,
            )
        except ImportError:
            hint = "Install methodpack with its extra `postgres`, as in `pip install 'methodpack[postgres]'`."
            raise Refusal("PostgreSQL's driver is not installed", hint) from None
        if self.is_sqlite:
            event.listen(self.engine, "connect", _tune_sqlite)
        # More threads would only take the interpreter from one that holds a lock.
        self.threads = ThreadPoolExecutor(THREADS)

    @property
    def name(self) -> str:
        """Return what can be shown: no password, and no query, which can hold one."""
        shown = self.url.set(drivername="postgresql", query={}).render_as_string()
        return str(self.url.database) if self.is_sqlite else shown

    def reading(self) -> Connection:
        return self.engine.connect()

    def first(self, work: Callable[[Connection], T]) -> T:
        """Run a request's first queries, again if the database has restarted. That spares a ping."""
        try:
            with self.reading() as connection:
                return work(connection)
        except DBAPIError as error:
            if not error.connection_invalidated:
                raise
        with self.reading() as connection:
            return work(connection)

    def writing(self) -> AbstractContextManager[Connection]:
        return self._transaction("BEGIN IMMEDIATE" if self.is_sqlite else "BEGIN")

    def snapshot(self) -> AbstractContextManager[Connection]:
        """Return a connection whose queries all see one moment."""
        return self._transaction("BEGIN" if self.is_sqlite else "BEGIN ISOLATION LEVEL REPEATABLE READ")

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[Connection]:
        with self.engine.connect() as connection:  # Closing it rolls back what is not committed.
            connection.exec_driver_sql(begin)
            yield connection
            connection.exec_driver_sql("COMMIT")

    def limit_waits(self) -> None:
        """Keep a worker that hangs, or is cut off, from holding a project's lock for long."""
        if not self.is_sqlite:
            event.listen(self.engine, "connect", _tune_postgresql)

    def erase_deleted(self) -> None:
        """Leave no copy of deleted rows in SQLite's log. PostgreSQL overwrites them in its own time."""
        if self.is_sqlite:
            with self.reading() as connection:
                connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")

    def migrate(self) -> None:
        if self.is_sqlite:
            _create_sqlite(self.name)
        with self.reading() as connection:
            if _revision(connection) == schema.REVISION:
                return
        from alembic import command, config, script  # A third of a second, and seldom needed.

        with self.writing() as connection:
            if not self.is_sqlite:
                connection.execute(text("SELECT pg_advisory_xact_lock(:key)"), {"key": MIGRATION_LOCK})
            plan = config.Config(attributes={"connection": connection})
            plan.set_main_option("script_location", "methodpack.hub:migrations")
            known = [each.revision for each in script.ScriptDirectory.from_config(plan).walk_revisions()]
            if (found := _revision(connection)) and found not in known:
                cause = f"its schema ({found}) was written by a newer methodpack"
                raise Refusal(cause, "Upgrade methodpack.", path=self.name)
            command.upgrade(plan, "head")


@contextmanager
def opened(settings: HubSettings) -> Iterator[HubDatabase]:
    """Yield a database with the current schema. Its failures become refusals."""
    database = HubDatabase(settings)
    try:
        database.migrate()
        yield database
    except (SQLAlchemyError, sqlite3.Error) as error:
        hint = "Check that the database is running, is the hub's own, and has room."
        raise Refusal(cause_of(error), hint, path=database.name) from None
    finally:
        database.engine.dispose()


def cause_of(error: Exception) -> str:
    """Return the driver's first line. The later ones can quote a row."""
    return str(error.orig if isinstance(error, DBAPIError) else error).strip().partition("\n")[0]


def failure_of(error: Exception) -> HubRefusal:
    """Log the cause for the operator, and return what a member is told."""
    logging.getLogger("methodpack.hub").error("The database failed: %s", cause_of(error))
    return HubRefusal(503, "the hub cannot use its database", "Tell its operator if that lasts.")


def _parsed(address: str) -> URL:
    if file := sqlite_file(address):
        return URL.create("sqlite", database=file)
    try:
        url = make_url(address)
    except (ArgumentError, ValueError):
        raise Refusal("the database's URL cannot be read", _FORMS) from None
    if url.get_backend_name() not in ("postgres", "postgresql"):
        raise Refusal(f"the hub does not run on '{url.get_backend_name()}'", _FORMS)
    return url.set(drivername="postgresql+psycopg")


def _revision(connection: Connection) -> str:
    if not inspect(connection).has_table("alembic_version"):
        return ""
    return str(connection.scalar(text("SELECT version_num FROM alembic_version")) or "")


def _create_sqlite(path: str) -> None:
    """Make the file private, and set its journal's mode, for which SQLite does not wait its turn."""
    with private.locked(f"{path}.lock"):
        if not os.path.exists(path):  # To close a file would drop this process's locks on it.
            os.close(os.open(path, os.O_CREAT | os.O_RDONLY, 0o600))
        with closing(sqlite3.connect(path, timeout=PATIENCE)) as database:
            database.execute("PRAGMA journal_mode = WAL")


def _tune_sqlite(database: sqlite3.Connection, _: object) -> None:
    for pragma in ("foreign_keys = ON", "secure_delete = ON", "synchronous = FULL"):
        database.execute(f"PRAGMA {pragma}")


def _tune_postgresql(database: DBAPIConnection, _: object) -> None:
    for setting in ("lock_timeout", "idle_in_transaction_session_timeout"):
        database.cursor().execute(f"SET {setting} = '{PATIENCE}s'")
    database.commit()
