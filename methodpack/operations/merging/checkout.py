"""What git knows of a merge: the files in conflict, and each side's version of them."""

import os
from contextlib import suppress
from functools import cached_property
from typing import Generic, NamedTuple, TypeVar

from methodpack.errors import Refusal
from methodpack.formats import conflicts, markdown
from methodpack.formats.conflicts import Hunk
from methodpack.runtime.git import run_git
from methodpack.storage import Disk

T = TypeVar("T")


class Sides(NamedTuple, Generic[T]):
    """In git's order and words. In a rebase, `ours` is the branch that is being rebased onto."""

    ours: T
    base: T
    theirs: T


class Conflict(NamedTuple):
    """A file with conflict markers."""

    data: bytes
    hunks: list[Hunk]
    marked: Sides[bytes]  # The file with one side of each hunk, so with all that has been merged already.
    exact: Sides[bytes]  # As each side had it, or else the same as `marked`.


class Checkout:
    def __init__(self, disk: Disk, root: str) -> None:
        self.disk, self.root = disk, root

    def git(self, *arguments: str) -> bytes | None:
        done = run_git(arguments, self.root, self.disk.places.env)
        return done.stdout if done and done.returncode == 0 else None

    @cached_property
    def unmerged(self) -> set[str]:
        """The paths that have yet to be marked as resolved with `git add`."""
        rows = (self.git("ls-files", "--unmerged", "-z") or b"").split(b"\0")
        return {self._path(row.partition(b"\t")[2]) for row in rows if row}

    def may_hold_ours(self, path: str) -> bool:
        """Tell whether a file with markers can have something of ours, which a README cannot."""
        is_below = os.path.dirname(path) != self.root
        return is_below or path.endswith(".json") or b"methodpack" in (self.disk.read(path) or b"")

    def conflict(self, path: str) -> Conflict | None:
        data = (self.disk.read(path) or b"") if os.path.isfile(path) else b""
        hunks = conflicts.hunks(data)
        if hunks and path.endswith(".md") and path not in self.unmerged:  # A text may show an example.
            in_code = {line.number for line in markdown.scan(data.decode(errors="replace")) if line.is_code}
            hunks = [each for each in hunks if each.line not in in_code]
        if not hunks:
            return None
        ours, shown, theirs = (conflicts.side(data, hunks, index) for index in range(3))
        base = shown if all(each.texts[1] is not None for each in hunks) else b""
        known = self._staged(path) or self._committed(path)
        marked = Sides(ours, known.base if known else base, theirs)
        is_untouched = known and conflicts.has_only_lines_of(data, list(known))
        return Conflict(data, hunks, marked, known if known and is_untouched else marked)

    def commits(self, path: str) -> Sides[str] | None:
        """Return the commits of the merge that is under way, or else of the one that last changed a path."""
        if head := self.commit("MERGE_HEAD"):
            return self._merge_of("HEAD", head)
        # Git can leave REBASE_HEAD behind when a rebase is over.
        if head := self.commit("CHERRY_PICK_HEAD") or (self.commit("REBASE_HEAD") if self.unmerged else ""):
            return Sides("HEAD", f"{head}^", head)
        log = b"" if self.unmerged else self.git("log", "-1", "--format=%P", "--", self._literal(path))
        parents = (log or b"").decode().split()
        return self._merge_of(*parents) if len(parents) == 2 else None

    def show(self, revision: str, path: str) -> bytes:
        """Return a file as a commit or a stage of the index has it, with this checkout's line endings."""
        name = os.path.relpath(path, self.root).replace(os.sep, "/")
        data = self.git("cat-file", "blob", f"{revision}:{name}") or b""
        with suppress(Refusal):
            if b"\r\n" in (self.disk.read(path) or b"") and b"\r\n" not in data:
                return data.replace(b"\n", b"\r\n")
        return data

    def _staged(self, path: str) -> Sides[bytes] | None:
        return Sides(*(self.show(f":{stage}", path) for stage in "213")) if path in self.unmerged else None

    def _committed(self, path: str) -> Sides[bytes] | None:
        commits = self.commits(path)
        return Sides(*(self.show(each, path) for each in commits)) if commits else None

    def commit(self, name: str) -> str:
        return (
            (self.git("rev-parse", "--quiet", "--verify", "--end-of-options", name) or b"").decode().strip()
        )

    def _merge_of(self, ours: str, theirs: str) -> Sides[str] | None:
        base = (self.git("merge-base", ours, theirs) or b"").decode().strip()
        return Sides(ours, base, theirs) if base else None

    def _literal(self, path: str) -> str:
        return f":(literal){os.path.relpath(path, self.root)}"

    def _path(self, name: bytes) -> str:
        return f"{self.root}/{os.fsdecode(name)}"
