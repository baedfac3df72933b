"""The files as they will be once the changes planned so far are made. `Disk` offers no way to write."""

import os
import stat
from collections.abc import Collection
from functools import cached_property

from methodpack.errors import Refusal
from methodpack.formats.memo import remembered
from methodpack.runtime.files import check_size, decode
from methodpack.runtime.places import Places, slashed
from methodpack.sources.fetch import Fetched
from methodpack.storage.steps import Entry, digest, mode_of, read_entry
from methodpack.storage.store import Store

_decoded = remembered(decode)


def files_in(root: str) -> list[str]:
    """Return the files below a folder as they are now, whatever is planned."""
    return [slashed(os.path.join(folder, name)) for folder, _, names in os.walk(root) for name in names]


class Disk:
    def __init__(self, places: Places, store: Store) -> None:
        self.places, self._store = places, store
        self._project = f"{places.project.rstrip('/')}/"
        self.blobs: dict[str, bytes] = {}  # Content that a receipt will refer to, by digest.
        self.recalled: dict[str, bytes] = {}  # That part of it which came from the store.
        self.lost: set[str] = set()  # Digests that the store should have had.
        self.fetched: dict[tuple[str, ...], Fetched] = {}  # The sources that this command has read.
        self._digests: dict[bytes, str] = {}
        self._reals: dict[str, str] = {}
        self._modes: dict[str, int] = {}
        self._found: dict[str, Entry | None] = {}
        self._planned: dict[str, Entry | None] = {}

    @cached_property
    def leftovers(self) -> dict[str, str]:
        """The digest, by real path, of each file that a killed command made and the user then edited."""
        changes = reversed(self._store.changes("abandoned"))
        return {path: after[0] for change in changes for path, _, after in change.steps if after}

    def real(self, path: str) -> str:
        """Return the path with every link followed, as `realpath` does, looking at each folder once."""
        if path not in self._reals:
            parent, _, name = path.rpartition("/")
            found = f"{self.real(parent)}/{name}" if parent else path
            if stat.S_ISLNK(self._mode(found)):
                found = slashed(os.path.realpath(found))
            self._reals[path] = found
        return self._reals[path]

    def unfollowed(self, path: str) -> str:
        """Return the real place of the path's last name, which may itself be a link."""
        parent, _, name = path.rpartition("/")
        return f"{self.real(parent)}/{name}"

    def entry(self, path: str) -> Entry | None:
        real = self.real(path)
        if real in self._planned:
            return self._planned[real]
        if real not in self._found:
            entry = read_entry(real, mode) if (mode := self._mode(real)) else None
            if entry is not None and not stat.S_ISREG(entry.mode):
                raise Refusal("not a regular file", "Move it out of the way.", path=path)
            self._found[real] = entry
        return self._found[real]

    def exists(self, path: str) -> bool:
        real = self.real(path)
        return self._planned[real] is not None if real in self._planned else bool(self._mode(real))

    def files_below(self, folder: str) -> list[str]:
        """Return the paths of the files in a folder and below it, from that folder. No dead link counts."""
        real = self.real(folder)
        found = {*files_in(real), *(path for path in self._planned if path.startswith(f"{real}/"))}
        return sorted(path[len(real) + 1 :] for path in found if self.exists(path))

    def read(self, path: str) -> bytes | None:
        entry = self.entry(path)
        return None if entry is None else entry.data

    def text(self, path: str) -> str | None:
        """Return the text of a config or instruction file, or None if there is no such file."""
        check_size(path)
        data = self.read(path)
        return None if data is None else _decoded(data, path)

    def confine(self, scope: str, path: str) -> None:
        """Refuse a project's path that a link leads out of the project, or into its .git folder."""
        if scope != "user" and not self.is_projects(real := self.real(path)):
            hint = "Replace the link, or use --scope user."
            links = (link for link, target in self._reals.items() if target == real != link)
            path = next(links, path) if path == real else path
            raise Refusal(f"leads to {real}, outside the project's files", hint, path=path)

    @property
    def home_is_project(self) -> bool:
        return self.places.project == self.real(self.places.home)

    def require_project(self, scope: str) -> None:
        if scope != "user" and self.home_is_project:
            raise Refusal("the home folder cannot be a project", "Change to a project, or use --scope user.")

    def is_projects(self, real: str) -> bool:
        """Tell whether a real path is among the project's files, which its .git folder is not."""
        inner = f"{real}/".removeprefix(self._project)
        return len(inner) <= len(real) and "/.git/" not in f"/{inner}".lower()

    def digest_of(self, data: bytes) -> str:
        return self._digests.get(data) or digest(data)

    def recall(self, digests: Collection[str]) -> dict[str, bytes]:
        """Return the stored content for those of these digests that can be had."""
        for name, data in self._store.blobs(each for each in digests if each not in self.blobs).items():
            self.blobs[name], self.recalled[name], self._digests[data] = data, data, name
        self.lost |= set(digests) - self.blobs.keys()
        return {each: self.blobs[each] for each in digests if each in self.blobs}

    def blob(self, digest: str) -> bytes | None:
        return self.recall([digest]).get(digest)

    def _mode(self, path: str) -> int:
        # Nothing is below what is missing, or below what the draft removes first.
        if path not in self._modes:
            parent = path.rpartition("/")[0]
            self._modes[path] = 0 if self._modes.get(parent) == 0 else mode_of(path)
        return self._modes[path]
