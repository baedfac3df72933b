"""Starting the worker and the sender. There is at most one of each, which takes all that comes meanwhile."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager

from methodpack.runtime import pack_code, private
from methodpack.runtime.places import Places
from methodpack.team import contact, failures, joins
from methodpack.team.hub_facts import SENT_KINDS
from methodpack.team.joins import Join
from methodpack.team.local_facts import Errand
from methodpack.team.store import FactStore

_MODULES = {"worker": "methodpack.team.worker", "sender": "methodpack.team.link.sender"}


def lock_file(state: str, role: str = "worker") -> str:
    return f"{state}/team/{role}.lock"


def start_worker(store: FactStore, places: Places) -> None:
    """Start it if an errand waits, and the sender if a fact does."""
    if store.all(Errand, "", limit=1):
        _start(places, "worker")
    start_sender(store, places)


def start_sender(store: FactStore, places: Places, at_any_rate: bool = False) -> None:
    def has_work(join: Join) -> bool:
        standing = contact.of(store, join.project, join.machine)
        is_waiting = store.outgoing(SENT_KINDS.values(), join.project, standing.sent, limit=1)
        return standing.may_try(time.time()) and bool(is_waiting or standing.is_asked(time.time()))

    # Without the pack there are only commands, which send for themselves.
    if (at_any_rate or any(map(has_work, joins.read(places)))) and os.path.exists(
        f"{places.data}/interpreters"
    ):
        _start(places, "sender")


def refresh(store: FactStore, places: Places, project: str, seconds: float) -> bool:
    """Wait a moment for the sender to fetch news. Return False if there is no hub, or it is down."""
    if (join := joins.of_project(places, project)) is None:
        return False
    now, deadline = time.time(), time.monotonic() + seconds
    if not contact.of(store, project, join.machine).may_try(now):
        return False
    contact.note(store, project, join.machine, now, asked=now)
    _start(places, "sender")
    while time.monotonic() < deadline and contact.of(store, project, join.machine).is_asked(time.time()):
        time.sleep(0.02)
    return True


def _start(places: Places, role: str) -> None:
    """The process inherits the lock, so no second one starts while it loads."""
    try:
        with (
            failures.recorded(places.state, f"starting the {role}"),
            _free_lock(lock_file(places.state, role)) as lock,
        ):
            if lock is not None:
                _detach(places, _MODULES[role], lock)
    except OSError as error:  # The hook still has its answer to give.
        pack_code.warn(f"methodpack: the team's {role} cannot start: {error}. Run `methodpack doctor`.")


def _detach(places: Places, module: str, lock: int) -> None:
    import subprocess  # Most hooks find it running, and need not pay for this.

    subprocess.Popen(
        [pack_code.tool_python(places), "-I", "-m", module, places.data],
        stdin=lock,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        cwd=places.state,
        env={**places.env, "METHODPACK_STATE_DIR": places.state},
        start_new_session=True,
    )


def is_running(state: str, role: str = "worker") -> bool:
    if not os.path.exists(lock_file(state, role)):
        return False
    with _free_lock(lock_file(state, role)) as lock:
        return lock is None


def wait_for(store: FactStore, worktree: str, seconds: float) -> None:
    deadline = time.monotonic() + seconds
    while store.get(Errand, worktree) and time.monotonic() < deadline:
        time.sleep(0.03)


@contextmanager
def _free_lock(path: str) -> Iterator[int | None]:
    """Yield the descriptor of a lock that nobody held, or else None."""
    with open(path, "ab", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        yield file.fileno() if private.try_lock(file) else None
