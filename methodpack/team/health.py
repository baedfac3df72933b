"""The doctor's checks: the settings, the store, the hubs, the worker and the last failure."""

import os
import sqlite3
import subprocess
import time
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path

from methodpack.doctor.check import AUTOMATIC, Check, failed
from methodpack.errors import Refusal, too_new
from methodpack.runtime import pack_code
from methodpack.runtime.places import Places
from methodpack.runtime.repositories import main_of
from methodpack.team import DAY, MINUTE, errands, failures, joins, opening, settings_files, wording
from methodpack.team.contact import HubContact
from methodpack.team.local_facts import Errand
from methodpack.team.store import VERSION, FactStore, store_file

STUCK_AFTER = 2 * MINUTE
_SYNC = "Run `methodpack team sync`, which does its work and shows any error."


def checks(places: Places) -> Iterator[Check]:
    for problem in settings_files.read([places.project, main_of(places.project)]).problems:
        yield Check("team-settings", "warning", str(problem), problem.hint)
    yield from (of_store := list(_store(places.state)))
    if os.path.exists(joins.joins_file(places)) and all(each.severity != "error" for each in of_store):
        try:
            yield from _hubs(places)
        except Refusal as error:
            yield failed("team-hub", error)
    if os.path.exists(aside := opening.damaged_file(places.state)):
        yield Check("team-store", "warning", f"a damaged store was set aside as {aside}", "Delete that file.")
    yield _worker(places)
    last = failures.last(places.state)
    if last and time.time() - last["time"] < DAY:
        detail = f"{last['where']} failed at {wording.moment(last['time'])}: {last['cause']}"
        yield Check(
            "team-failure", "warning", detail, "Mend that. `methodpack doctor --fix` clears this note."
        )
    else:
        yield Check("team-failure", "ok", "no hook and no worker has failed in the last day")


def mend(places: Places) -> None:
    """Set a damaged store aside, and forget the failures."""
    if any(each.fix == AUTOMATIC for each in _store(places.state)):
        opening.set_aside(places.state, os.stat(store_file(places.state)).st_ino)
    if os.path.exists(joins.joins_file(places)):
        with suppress(Refusal), opening.opened(places.state) as store, store:
            for each in store.all(HubContact, ""):
                store.put(each.but(returned="", returned_at=0))
    with suppress(FileNotFoundError):
        os.unlink(failures.log_file(places.state))


def _store(state: str) -> Iterator[Check]:
    if not os.path.exists(path := store_file(state)):
        yield Check("team-store", "ok", "no conversation has been seen yet")
        return
    try:
        with closing((store := FactStore(state, opening.PATIENCE, _to_read(path))).database) as database:
            if store.version() > VERSION:
                yield failed("team-store", too_new(path))
                return
            if (verdict := database.execute("PRAGMA integrity_check(1)").fetchone()[0]) != "ok":
                raise sqlite3.DatabaseError(verdict)
            count, waiting = store.count(), store.all(Errand, "")
    except sqlite3.Error as error:
        fix = AUTOMATIC if opening.is_damage(error) else "Check the file's permissions."
        yield Check("team-store", "error", f"{path} cannot be used: {error}", fix)
        return
    yield Check("team-store", "ok", f"{path} holds {count:,} facts")
    oldest = min((each.time for each in waiting), default=time.time())
    if time.time() - oldest > STUCK_AFTER:
        yield Check("team-worker", "warning", f"work has waited for it since {wording.moment(oldest)}", _SYNC)


def _to_read(path: str) -> str:
    # Without a write-ahead log there is no writer, and SQLite need not leave one behind for this reader.
    return f"{Path(path).as_uri()}?{'mode=ro' if os.path.exists(f'{path}-wal') else 'immutable=1'}"


def _hubs(places: Places) -> Iterator[Check]:
    from methodpack.team.link import diagnosis  # With an HTTP client.

    yield from diagnosis.of_joins(places)
    if os.path.exists(path := store_file(places.state)):
        with closing((store := FactStore(places.state, opening.PATIENCE, _to_read(path))).database):
            yield from diagnosis.of_contacts(places, store)


def _worker(places: Places) -> Check:
    if errands.is_running(places.state):
        return Check("team-worker", "ok", "it is running")
    try:
        command = [pack_code.tool_python(places), "-I", "-B", "-c", "import methodpack.team.worker"]
        done = subprocess.run(command, capture_output=True, env=places.env, timeout=60)
        fault = done.returncode and done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
    except (OSError, IndexError, subprocess.TimeoutExpired) as error:
        fault = str(error)
    if fault:
        return Check("team-worker", "error", f"it cannot start: {fault}", AUTOMATIC)
    return Check("team-worker", "ok", "it can start, and has nothing to do")
