"""The changes that a command has planned. Nothing reaches the disk until a transaction takes the steps."""

import os
import stat
from collections.abc import Iterable, Sequence

from methodpack.errors import Refusal
from methodpack.runtime.places import Places
from methodpack.storage.disk import Disk
from methodpack.storage.steps import Entry, Step, digest, read_entry
from methodpack.storage.store import Store

LINK = stat.S_IFLNK | 0o777


class Draft(Disk):
    def __init__(self, places: Places, store: Store) -> None:
        super().__init__(places, store)
        self._reversed: list[Step] = []
        self._removed: dict[str, Entry] = {}
        self._linked: dict[str, Entry] = {}
        self._pruned: set[str] = set()
        self._private = tuple(f"{self.real(each)}/" for each in (places.config, places.data, places.state))
        self._umask = os.umask(0)
        os.umask(self._umask)

    def write(self, path: str, data: bytes, executable: bool | None = None) -> None:
        """Plan a file's content. One that exists keeps its permissions, but for a change of `executable`."""
        real = self.real(path)
        old = self.entry(path) or self._found.get(real)
        mode = old.mode if old else stat.S_IFREG | self._new_mode(real, 0o666)
        if executable is not None and executable != bool(mode & stat.S_IXUSR) and os.name == "posix":
            mode = mode | (mode & 0o444) >> 2 if executable else mode & ~0o111
        self._planned[real] = Entry(data, mode)

    def delete(self, path: str) -> None:
        self.entry(path)
        self._planned[self.real(path)] = None

    def clear(self, path: str, nothing: bytes) -> None:
        """Delete a file that has nothing left to say. If it is linked, as dotfiles are, it says `nothing`."""
        self.write(path, nothing) if os.path.islink(path) else self.delete(path)

    def move(self, old: str, new: str) -> None:
        self.entry(new)
        self._planned[self.real(new)] = self.entry(old)
        self.delete(old)

    def delete_first(self, real: str, up_to: str) -> None:
        """Remove a file, and the folders that this empties as far as `up_to`, before anything is written."""
        entry = self.entry(real)
        while entry is not None:
            self._remove_first(real, entry)
            folder = real.rpartition("/")[0]
            emptied = real != up_to and all(
                f"{folder}/{name}" in self._removed for name in os.listdir(folder)
            )
            real, entry = folder, read_entry(folder) if emptied else None

    def _remove_first(self, real: str, entry: Entry) -> None:
        self._removed[real] = entry
        self._found.pop(real, None)
        self._reals.clear()
        self._modes = dict.fromkeys(self._removed, 0)

    def unlink(self, path: str) -> str:
        """Remove a link itself, and return its target."""
        path = self.unfollowed(path)
        self._remove_first(path, Entry(os.fsencode(target := os.readlink(path)), LINK))
        return target

    def link(self, path: str, target: str) -> None:
        self._linked[self.unfollowed(path)] = Entry(os.fsencode(target), LINK)

    def prune(self, folders: Iterable[str]) -> None:
        """Remove those of these folders that end up empty."""
        self._pruned.update(map(self.real, folders))

    def reverse(self, steps: Sequence[Step]) -> None:
        """Plan the opposite of an earlier change."""
        self._reversed = [step.reversed() for step in reversed(steps)]

    def keep(self, data: bytes) -> str:
        """Have the store keep this content, and return its digest."""
        if data not in self._digests:
            self._digests[data] = digest(data)
            self.blobs[self._digests[data]] = data
        return self._digests[data]

    def new_folders(self) -> list[str]:
        missing: set[str] = set()
        for folder in {path.rpartition("/")[0] for path, entry in self._planned.items() if entry}:
            while folder and folder not in missing and not self._is_folder(folder):
                if self._mode(folder):
                    raise Refusal("a file is where a folder is needed", "Move it away.", path=folder)
                missing.add(folder)
                folder = folder.rpartition("/")[0]
        return sorted(missing)

    def steps(self) -> list[Step]:
        """Return the steps as planned, with deletions last so that no hook outlives the file it runs."""
        changes = [Step(path, self._found[path], entry) for path, entry in self._planned.items()]
        changes = sorted((one for one in changes if one.before != one.after), key=lambda one: not one.after)
        for step in changes:
            _check_writable(step)
        emptied = self._emptied({*self._removed, *(step.path for step in changes if step.after is None)})
        gone = {*emptied, *(step.path for step in changes if step.after is None)}
        return self._reversed or [
            *(Step(path, entry, None) for path, entry in self._removed.items()),
            *(
                Step(path, None, Entry(b"", stat.S_IFDIR | self._new_mode(path, 0o777)))
                for path in self.new_folders()
            ),
            *changes,
            *(Step(path, read_entry(path), None) for path in emptied),
            *(
                Step(path, None, to)
                for path, to in self._linked.items()
                if path in gone or not os.path.lexists(path)
            ),
        ]

    def _emptied(self, deleted: set[str]) -> list[str]:
        needed = {path.rpartition("/")[0] for path, entry in self._planned.items() if entry}
        needed |= {path.rpartition("/")[0] for path in (*self.new_folders(), *self._linked)}
        emptied = []
        for folder in sorted(self._pruned - needed, reverse=True):
            if self._is_folder(folder) and all(f"{folder}/{name}" in deleted for name in os.listdir(folder)):
                deleted.add(folder)
                emptied.append(folder)
        return emptied

    def _new_mode(self, real: str, widest: int) -> int:
        return widest & (0o700 if f"{real}/".startswith(self._private) else ~self._umask)

    def _is_folder(self, real: str) -> bool:
        return stat.S_ISDIR(self._mode(real))


def _check_writable(step: Step) -> None:
    if step.before is None:
        return
    # Renaming would get past both; the first is a wish of the user's, and the second would part the names.
    if not step.before.mode & 0o222:
        raise Refusal("the file is read-only", "Make it writable (chmod u+w) and run again.", path=step.path)
    if step.after and os.stat(step.path).st_nlink > 1:
        raise Refusal("the file has hard links", "Replace them with symbolic links.", path=step.path)
