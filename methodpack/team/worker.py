"""The detached process that does the slow work. It ends by itself, and holds its lock as standard input."""

import os
import sys
import time

from methodpack.runtime.places import Places, locate
from methodpack.team import errands, failures, rounds
from methodpack.team.local_facts import Errand
from methodpack.team.opening import opened
from methodpack.team.store import store_file

LINGER = 5  # Seconds without an errand, so that a burst of tool calls starts one worker.
LIFETIME = 300
PAUSE = 0.1


def work(places: Places) -> None:
    started = last_errand = time.monotonic()
    with opened(places.state) as store:
        store.trim()
        inode = os.stat(path := store_file(places.state)).st_ino
        while time.monotonic() < min(last_errand + LINGER, started + LIFETIME):
            if not os.path.exists(path) or os.stat(path).st_ino != inode:  # It was deleted or set aside.
                return
            if store.all(Errand, "", limit=1):
                rounds.run(store, places)
                last_errand = time.monotonic()
            time.sleep(PAUSE)
        # A hook may have left an errand just now, and have found the lock taken.
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        errands.start_worker(store, places)
        store.flush()  # On a busy disk, closing would otherwise hold a hook up for longer than it may wait.


def main() -> None:
    places = locate(os.environ, os.getcwd())._replace(data=sys.argv[1])
    with failures.recorded(places.state, "the worker"):
        work(places)


if __name__ == "__main__":
    main()
