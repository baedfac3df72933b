"""Folders that only the user can enter, and files that one process has to itself."""

import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import count
from typing import BinaryIO

PAUSE = 0.005  # Seconds between attempts at a lock,
PATIENCE = 200  # and the attempts after which a wait is long.

if sys.platform == "win32":
    import msvcrt

    def _try_lock(file: BinaryIO) -> None:
        file.seek(2**31 - 2)  # Windows bars others from a locked range, so lock one that holds no data.
        msvcrt.locking(file.fileno(), msvcrt.LK_NBLCK, 1)

else:
    import fcntl

    def _try_lock(file: BinaryIO) -> None:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)


def try_lock(file: BinaryIO) -> bool:
    try:
        _try_lock(file)
    except (BlockingIOError, PermissionError):
        return False
    return True


def lock(file: BinaryIO, on_long_wait: Callable[[], None] = lambda: None) -> None:
    """Lock a file until it is closed or its process ends. Hooks need this, so it is not a library's."""
    for attempt in count():
        if try_lock(file):
            break
        if attempt == PATIENCE:
            on_long_wait()
        time.sleep(PAUSE)
    file.seek(0)


def make_private(folder: str) -> None:
    """Create a folder. `os.makedirs` would give its mode to the last level only."""
    if not os.path.isdir(folder):
        make_private(os.path.dirname(os.path.abspath(folder)))
        os.makedirs(folder, mode=0o700, exist_ok=True)


@contextmanager
def locked(path: str, on_long_wait: Callable[[], None] = lambda: None) -> Iterator[BinaryIO]:
    """Yield a private file, created if need be, to read and write alone."""
    make_private(os.path.dirname(os.path.abspath(path)))
    with open(path, "r+b", opener=lambda name, flags: os.open(name, flags | os.O_CREAT, 0o600)) as file:
        lock(file, on_long_wait)
        yield file


def replace(path: str, data: bytes) -> None:
    """Put a private file in place, whole. Writers that can meet must hold a lock of their own."""
    with locked(f"{path}.new") as file:
        file.write(data)
        file.truncate()
        os.fsync(file.fileno())
    os.replace(f"{path}.new", path)
