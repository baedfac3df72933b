"""Which files a conversation changed, and which of those have changed again since."""

import hashlib
import os
import stat
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice

from methodpack.handoff import repository
from methodpack.handoff.payloads import MAX_ITEM
from methodpack.handoff.record import ChangedFile
from methodpack.handoff.reflog import OwnCommit
from methodpack.runtime.places import Places, ancestors, git_root, inside, slashed
from methodpack.runtime.redaction import excerpt

MAX_HASHED_BYTES = 8 * 2**20
MAX_SHAPED = 4
MAX_SEARCHED = 20_000  # Files looked at in a folder that git does not know.


def changed(places: Places, since: float, edited: Iterable[str], commits: Sequence[OwnCommit]) -> list[str]:
    """Return the files changed since a time, which also catches what a shell command wrote."""
    if git_root(places.project):
        found = repository.uncommitted(places) + repository.files_of(places, commits)
    else:
        found = list(islice(_walk(places.project), MAX_SEARCHED)) if since else []
    return [
        path
        for path in dict.fromkeys([*edited, *sorted(found)])
        if not inside(full := f"{places.project}/{path}", places.state) and _touched(full) >= since
    ]


def describe(places: Places, path: str) -> ChangedFile:
    name, full = excerpt(path, MAX_ITEM), f"{places.project}/{path}"
    try:
        found = os.lstat(full)
        if stat.S_ISLNK(found.st_mode):
            return ChangedFile(
                name, hashlib.sha256(os.fsencode(os.readlink(full))).hexdigest(), found.st_size
            )
        if not stat.S_ISREG(found.st_mode):
            return ChangedFile(name, "", 0)
        if found.st_size > MAX_HASHED_BYTES or not os.access(full, os.R_OK):
            return ChangedFile(name, "", found.st_size)
        with open(full, "rb") as file:
            return ChangedFile(name, hashlib.file_digest(file, "sha256").hexdigest(), found.st_size)
    except OSError:
        return ChangedFile(name, "", None)


def diff_shape(places: Places, since: float, paths: Sequence[str]) -> str:
    """Return the size of the change to these files, and where most of it is."""
    tracked, new = repository.line_counts(places, since), set(repository.untracked(places))
    counts = {path: tracked[path] for path in paths if path in tracked}
    counts |= {path: (_line_count(f"{places.project}/{path}"), 0) for path in paths if path in new}
    if not counts:
        return ""
    largest = sorted(counts, key=lambda path: -sum(counts[path]))[:MAX_SHAPED]
    parts = (f"{path} {'new ' * (path in new)}+{counts[path][0]} -{counts[path][1]}" for path in largest)
    added, removed = map(sum, zip(*counts.values(), strict=True))
    return excerpt(f"+{added} -{removed} lines in all; {', '.join(parts)}", MAX_ITEM)


def _line_count(path: str) -> int:
    with suppress(OSError):
        if stat.S_ISREG(os.lstat(path).st_mode):
            with open(path, "rb") as file:
                data = file.read(MAX_HASHED_BYTES)
            return 0 if b"\0" in data else data.count(b"\n")
    return 0


def in_project(places: Places, path: str) -> bool:
    """Return whether a record's path is safe to read. It may be a teammate's, or have been redacted."""
    if not path.isprintable() or "[redacted]" in path:
        return False
    folder = os.path.realpath(os.path.dirname(os.path.join(places.project, path)))
    return inside(slashed(folder), places.project)


def drifted(places: Places, files: Iterable[ChangedFile]) -> list[str]:
    return [
        each.path for each in files if in_project(places, each.path) and describe(places, each.path) != each
    ]


def _touched(path: str) -> float:
    """Return when a file last changed or, if it is deleted, when the nearest folder that is left did."""
    for each in ancestors(path):
        try:
            found = os.lstat(each)
        except OSError:
            continue
        return max(found.st_mtime, found.st_ctime)  # Moving a file changes only the second.
    return 0


def _walk(root: str) -> Iterator[str]:
    for folder, folders, names in os.walk(root):
        folders[:] = [
            each for each in folders if each[0] != "." and each not in ("node_modules", "__pycache__")
        ]
        yield from (slashed(os.path.relpath(f"{folder}/{name}", root)) for name in names)
