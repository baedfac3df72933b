"""A step replaces one thing on disk, atomically. Only a transaction calls `apply`."""

import errno
import hashlib
import os
import stat
from contextlib import suppress
from typing import NamedTuple

from methodpack.errors import Refusal
from methodpack.runtime.files import BINARY, read_bytes
from methodpack.runtime.places import slashed


class Entry(NamedTuple):
    """A file, a folder, or a link with its target as `data`."""

    data: bytes
    mode: int


class Step(NamedTuple):
    path: str  # No link is among its parents.
    before: Entry | None
    after: Entry | None

    @property
    def is_folder(self) -> bool:
        entry = self.before or self.after
        return entry is not None and stat.S_ISDIR(entry.mode)

    def reversed(self) -> "Step":
        return Step(self.path, self.after, self.before)


class Changed(Refusal):
    """Another program wrote a file between the plan and its step."""


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def mode_of(path: str) -> int:
    """Return the mode without following a link, or 0 where there is nothing."""
    try:
        return os.lstat(path).st_mode
    except (FileNotFoundError, NotADirectoryError):
        return 0


def read_entry(path: str, mode: int | None = None) -> Entry | None:
    """Return what is at the path. Passing a known `mode` spares a system call."""
    mode = mode_of(path) if mode is None else mode
    if stat.S_ISREG(mode):
        try:
            return Entry(read_bytes(path), mode)
        except FileNotFoundError:
            return None
    return Entry(os.fsencode(os.readlink(path)) if stat.S_ISLNK(mode) else b"", mode) if mode else None


def holds(path: str, entry: Entry | None) -> bool:
    found = read_entry(path)
    if found is None or entry is None:
        return found is entry
    return found.data == entry.data and stat.S_IFMT(found.mode) == stat.S_IFMT(entry.mode)


def behind_link(path: str) -> bool:
    """Tell whether a folder on a step's path has become a link, which the step never meant to follow."""
    folder = os.path.dirname(path)
    return slashed(os.path.realpath(folder)) != folder


def staging_path(path: str) -> str:
    """Return where a file is written before it is renamed. The name is fixed, so recovery finds it."""
    return f"{path.rpartition('/')[0]}/.methodpack-staged"


def apply(step: Step) -> None:
    path, before, after = step
    if step.is_folder:
        _apply_to_folder(path, after)
        return
    if after is not None:
        try:
            _stage(step, after)
        except FileExistsError:  # Left by a killed run whose journal is gone.
            os.unlink(staging_path(path))
            _stage(step, after)
    if not holds(path, before):
        raise Changed("another program changed it meanwhile", "Run the command again.", path=path)
    try:
        os.unlink(path) if after is None else os.replace(staging_path(path), path)
    except OSError as error:
        if error.errno != errno.EBUSY:
            raise
        if after is None:
            raise Refusal(
                "is a mount point, so it cannot be removed", "Unmount it first.", path=path
            ) from None
        overwrite(path, after.data)
        os.unlink(staging_path(path))


def overwrite(path: str, data: bytes) -> None:
    """Write in place, for a file that is mounted into a container and so cannot be replaced."""
    with open(path, "r+b") as file:
        file.write(data)
        file.truncate()
        os.fsync(file.fileno())


def is_torn(step: Step) -> bool:
    """Tell whether `overwrite` was cut short, leaving the start of the new text over the old."""
    if not (step.before and step.after and os.path.exists(staging_path(step.path))):
        return False
    found = read_entry(step.path)
    if found is None or found.data == step.before.data:
        return False
    done = len(os.path.commonprefix([found.data, step.after.data]))
    return found.data[done:] == step.before.data[done:]


def _apply_to_folder(path: str, after: Entry | None) -> None:
    if after is not None:
        with suppress(FileExistsError):
            os.mkdir(path, stat.S_IMODE(after.mode))
        return
    try:
        os.rmdir(path)
    except OSError as error:  # A folder that someone else has put something in is theirs now.
        if error.errno not in (errno.ENOTEMPTY, errno.EEXIST, errno.ENOENT, errno.ENOTDIR):
            raise


def _stage(step: Step, after: Entry) -> None:
    staged = staging_path(step.path)
    if stat.S_ISLNK(after.mode):
        os.symlink(os.fsdecode(after.data), staged)
        return
    # Exclusive, so that a link planted under this name is never followed.
    file, rest = os.open(staged, os.O_WRONLY | os.O_CREAT | os.O_EXCL | BINARY, 0o600), after.data
    try:
        while rest:
            rest = rest[os.write(file, rest) :]
        if step.before is not None:  # A power cut must not leave an empty file where a full one was.
            os.fsync(file)
    finally:
        os.close(file)
    if step.before is not None and hasattr(os, "chown"):
        owner = os.stat(step.path)
        with suppress(PermissionError):
            os.chown(staged, owner.st_uid, owner.st_gid)
    # A step that does not mean to change the permissions keeps any that were set since.
    unchanged = step.before is not None and step.before.mode == after.mode
    os.chmod(staged, stat.S_IMODE(mode_of(step.path) if unchanged else after.mode))
