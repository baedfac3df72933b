"""The cache of one remote: a shallow bare repository for each commit, never changed once in place."""

import hashlib
import os
import shutil
import tempfile
import weakref
from collections import Counter
from contextlib import suppress
from pathlib import Path

from methodpack.errors import Refusal
from methodpack.runtime.private import locked
from methodpack.sources.address import without_credentials
from methodpack.sources.git import Commit, Git, GitFailure
from methodpack.sources.revisions import Revision, is_commit, parse_refs

MAX_COMMITS = 5  # Of one remote.
MAX_BYTES = 500 * 2**20  # Of all of them.


class Clones:
    def __init__(self, git: Git, cache: Path, url: str) -> None:
        self._git = git
        self._url = url
        key = without_credentials(url).removesuffix(".git").encode(errors="surrogateescape")
        self._folder = cache.absolute() / f"git-1-{hashlib.sha256(key).hexdigest()[:16]}"

    def refs(self) -> dict[str, str]:
        """Return the refs that were fetched before, as they stood then."""
        try:
            return parse_refs((self._folder / "refs").read_text(encoding="utf-8", errors="replace"))
        except (FileNotFoundError, NotADirectoryError):
            return {}

    def find(self, commit: str) -> Commit | None:
        found = [path for path in self._folder.glob(f"{commit}*") if is_commit(path.name)]
        return Commit(self._git, found[0], found[0].name) if len(found) == 1 else None

    def borrow(self, revision: Revision) -> Commit:
        """Return the commit without writing to the cache."""
        if cached := self.find(revision.commit):
            return cached
        aside = Path(tempfile.mkdtemp(prefix="methodpack-"))
        commit = Commit(self._git, aside, revision.commit)
        weakref.finalize(commit, shutil.rmtree, aside, ignore_errors=True)
        commit.name = self._download(revision, aside)
        return commit

    def keep(self, revision: Revision) -> Commit:
        commit = self.find(revision.commit)
        if commit and (not revision.ref or self.refs().get(revision.ref) == commit.name):
            return commit
        try:
            with locked(str(self._folder / "lock")):
                commit = self.find(revision.commit) or self._add(revision)
                if revision.ref:
                    self._remember(revision.ref, commit.name)
        except OSError as error:
            cause = f"cannot write to the cache: {error.strerror}"
            raise Refusal(
                cause, "Check the folder's permissions and free space.", path=self._folder
            ) from None
        return commit

    def _add(self, revision: Revision) -> Commit:
        for abandoned in self._folder.glob("partial-*"):
            shutil.rmtree(abandoned, ignore_errors=True)
        aside = Path(tempfile.mkdtemp(prefix="partial-", dir=self._folder))
        try:
            name = self._download(revision, aside)
            if not (self._folder / name).exists():
                aside.rename(self._folder / name)
        finally:
            shutil.rmtree(aside, ignore_errors=True)
        _prune(self._folder.parent, self._folder / name)
        return Commit(self._git, self._folder / name, name)

    def _remember(self, ref: str, commit: str) -> None:
        refs = self.refs() | {ref: commit}
        aside = self._folder / "refs.new"
        aside.write_text("".join(f"{refs[name]}\t{name}\n" for name in sorted(refs)), encoding="utf-8")
        os.replace(aside, self._folder / "refs")

    def _download(self, revision: Revision, repository: Path) -> str:
        """Fetch the commit into a new repository, and return its full name."""
        wanted = revision.commit
        length = revision.full_length or len(wanted)
        self._git.init(repository, length)
        if not (len(wanted) == length and self._fetch_alone(wanted, repository)):
            everything = ["+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*"]
            everything += [f"+{revision.ref}:refs/pack"] if revision.ref.startswith("refs/") else []
            self._git.run(
                "fetch", "--quiet", "--update-shallow", "--", self._url, *everything, repository=repository
            )
        try:
            name = self._git.run("rev-parse", "--verify", f"{wanted}^{{commit}}", repository=repository)
        except GitFailure:
            raise Refusal(
                f"the repository has no commit {wanted}", "Name a branch, tag or commit that it has."
            ) from None
        return name.decode().strip()

    def _fetch_alone(self, commit: str, repository: Path) -> bool:
        """Return whether the commit came. Some servers give out no shallow history, or no commit by name."""
        try:
            arguments = ("fetch", "--quiet", "--depth=1", "--no-tags", "--", self._url, f"{commit}:refs/pack")
            self._git.run(*arguments, repository=repository)
        except GitFailure:
            return False
        return True


def _prune(cache: Path, newest: Path) -> None:
    """Remove the commits that were fetched longest ago. An installed pack has its snapshot in the store."""
    sizes: dict[Path, tuple[float, int]] = {}
    for commit in (each for each in cache.glob("git-1-*/*") if is_commit(each.name)):
        with suppress(FileNotFoundError):  # Another command is removing it.
            sizes[commit] = commit.stat().st_mtime, sum(each.stat().st_size for each in commit.rglob("*"))
    total, kept = 0, Counter[Path]()
    for commit in sorted(sizes, key=lambda each: (each != newest, -sizes[each][0])):
        if commit == newest or (kept[commit.parent] < MAX_COMMITS and total + sizes[commit][1] <= MAX_BYTES):
            total += sizes[commit][1]
            kept[commit.parent] += 1
        else:
            with suppress(FileNotFoundError):  # Renamed first, so that no half of a commit is ever found.
                shutil.rmtree(commit.rename(commit.with_name(f"gone-{commit.name}")))
