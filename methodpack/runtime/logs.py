"""Private, bounded logs of one JSON object a line, which several hooks may write at once."""

import json
import os
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, BinaryIO

if sys.platform == "win32":
    import msvcrt

    def _lock(file: BinaryIO) -> None:
        file.seek(2**31 - 2)  # Windows bars others from a locked range, so lock one that holds no data.
        msvcrt.locking(file.fileno(), msvcrt.LK_LOCK, 1)

else:
    import fcntl

    def _lock(file: BinaryIO) -> None:
        fcntl.flock(file, fcntl.LOCK_EX)


def make_private(folder: str) -> None:
    """Create a folder. `os.makedirs` would give its mode to the last level only."""
    if not os.path.isdir(folder):
        make_private(os.path.dirname(os.path.abspath(folder)))
        os.makedirs(folder, mode=0o700, exist_ok=True)


@contextmanager
def locked(path: str) -> Iterator[BinaryIO]:
    """A private file, created if need be, to read and write alone. The lock ends with its process."""
    make_private(os.path.dirname(os.path.abspath(path)))
    with open(path, "r+b", opener=lambda name, flags: os.open(name, flags | os.O_CREAT, 0o600)) as file:
        _lock(file)
        file.seek(0)
        yield file


def append(path: str, record: Mapping[str, Any], max_bytes: int) -> None:
    """Add a record. A log that would outgrow `max_bytes` first loses its older half."""
    line = json.dumps(record, separators=(",", ":")).encode() + b"\n"
    with locked(path) as file:
        size = file.seek(0, os.SEEK_END)
        if size:
            file.seek(size - 1)
            if file.read(1) != b"\n":  # A writer died in mid-line.
                size += file.write(b"\n")
        if size + len(line) > max_bytes:
            file.seek(max(0, size - max(0, max_bytes // 2 - len(line)) - 1))
            line = file.read().partition(b"\n")[2] + line
            file.seek(0)
        file.write(line)
        file.truncate()


def read(path: str) -> list[dict[str, Any]]:
    """The records, oldest first, without torn lines. A log that does not exist has none."""
    try:
        with open(path, "rb") as file:
            _lock(file)
            file.seek(0)
            lines = file.readlines()
    except FileNotFoundError:
        return []
    return [record for line in lines if (record := parse(line))]


def parse(line: bytes) -> dict[str, Any]:
    """Empty for a line that is not a whole JSON object."""
    try:
        record = json.loads(line)
    except (ValueError, RecursionError):
        return {}
    return record if isinstance(record, dict) else {}
