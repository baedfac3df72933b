"""What git says of a worktree. A git that fails is an error, never a clean worktree."""

import os
import re
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from methodpack.errors import Refusal
from methodpack.handoff import reflog
from methodpack.handoff.reflog import OwnCommit
from methodpack.runtime.git import run_git
from methodpack.team import marks

SECONDS = 30
MAX_COMMITS, MAX_ANCESTORS, MAX_REWRITTEN, MAX_SUBJECT = 50, 5000, 200, 140
# Without the lock, so that the agent's own git commands never trip over ours.
_OPTIONS = ("--no-optional-locks", "--literal-pathspecs", "-c", "log.showSignature=false")
_FOUND = re.compile(rb"([0-9a-f]+) blob (\d+)")
_PLAIN_LOG = ("log", "-z", "--root", "--no-renames", "--no-color")  # Whatever the user's config says.


class FileVersion(NamedTuple):
    path: str
    blob: str
    time: int  # Of the commit.


class GitBlob(NamedTuple):
    id: str = ""
    data: bytes | None = None  # None for a file that is not there.


class GitHistory(NamedTuple):
    root: str
    env: Mapping[str, str]

    def head(self) -> str:
        """Return nothing before the first commit."""
        return self.resolve("HEAD")

    def first_commit(self) -> str:
        """Return nothing before there is one."""
        return self._text("rev-list", "--first-parent", "--max-parents=0", "HEAD", may_fail=True).strip()

    def resolve(self, word: str) -> str:
        return self._text(
            "rev-parse", "-q", "--verify", "--end-of-options", f"{word}^{{commit}}", may_fail=True
        ).strip()

    def dirty(self) -> list[str]:
        status = self._text("status", "--porcelain", "-z", "--no-renames", "-uall", "--ignore-submodules")
        return _usable([line[3:] for line in status.split("\0")])

    def own_commits(self, branch: str) -> list[OwnCommit]:
        """Return those written in this worktree, oldest first. `branch` is the one that it is on now."""
        log = self._text(*reflog.ARGUMENTS, may_fail=True)
        return list(reflog.own_commits(log, reflog.WRITTEN, branch))[:MAX_COMMITS][::-1]

    def files_of(self, commit: str) -> list[str]:
        """Return those that a commit changed. For a merge, that is against its first parent."""
        names = self._text(
            *_PLAIN_LOG, "-1", "-m", "--first-parent", "--format=", "--name-only", commit, "--"
        )
        return _usable(names.split("\0"))

    def files(self) -> list[str]:
        return _usable(self._text("ls-files", "-z", "--cached", "--others", "--exclude-standard").split("\0"))

    def versions(self, commit: str) -> Iterator[FileVersion]:
        """Yield each file as the latest commits left it, the last first."""
        options = (f"-n{MAX_REWRITTEN}", "--format=%ct", "--raw", "--no-abbrev")
        words, time = iter(self._text(*_PLAIN_LOG, *options, commit, "--").split("\0") if commit else ()), 0
        for word in filter(None, map(str.strip, words)):
            if word.startswith(":"):
                yield FileVersion(next(words), word.split()[3], time)
            else:
                time = int(word)

    def ancestors(self, commit: str, count: int = MAX_ANCESTORS) -> dict[str, str]:
        """Return the subjects of a commit and of those before it, by their ids."""
        log = commit and self._text("log", f"-n{count}", "--format=%H %s", commit, "--", may_fail=True)
        return dict(line.partition(" ")[::2] for line in log.split("\n") if line)

    def last_commit_of(self, path: str, start: str) -> str:
        return self._text("log", "-1", "--format=%H", start, "--", path).strip()

    def refs(self) -> str:
        return self._text("for-each-ref", "refs/heads", "refs/remotes")

    def refs_with(self, commit: str) -> list[str]:
        arguments = ("--format=%(refname)", "--contains", commit, "refs/heads", "refs/remotes")
        return self._text("for-each-ref", *arguments, may_fail=True).split()

    def default_branches(self) -> Sequence[str]:
        named = self._text("symbolic-ref", "-q", "refs/remotes/origin/HEAD", may_fail=True).strip()
        return [named.removeprefix("refs/remotes/origin/")] if named else ["main", "master"]

    def blobs(self, names: Sequence[str]) -> list[GitBlob]:
        """Return the files named as COMMIT:PATH or by their ids, cut as `marks.content` cuts them."""
        asked = [name if _is_usable(name) else "" for name in names]
        heads = [_FOUND.fullmatch(line) for line in self._batch("--batch-check", asked).split(b"\n")[:-1]]
        sizes = {head[1].decode(): int(head[2]) for head in heads if head}
        small = [name for name, size in sizes.items() if size <= marks.MAX_BYTES]
        output = self._batch("--batch", small)
        found, at = {name: GitBlob(name, name.encode()) for name in sizes}, 0  # A huge one stands as its id.
        for name in small:
            at = output.index(b"\n", at) + 1
            found[name] = GitBlob(name, output[at : at + sizes[name]])
            at += sizes[name] + 1
        return [found[head[1].decode()] if head else GitBlob() for head in heads]

    def _batch(self, option: str, names: Sequence[str]) -> bytes:
        return self._run("cat-file", option, feed="\n".join([*names, ""]).encode()) if names else b""

    def _text(self, *arguments: str, may_fail: bool = False) -> str:
        return self._run(*arguments, may_fail=may_fail).decode(errors="replace")

    def _run(self, *arguments: str, feed: bytes = b"", may_fail: bool = False) -> bytes:
        path = os.pathsep.join(filter(None, (self.env.get("PATH"), os.defpath)))  # A GUI launcher's is bare.
        try:
            done = run_git(
                [*_OPTIONS, *arguments], self.root, {**self.env, "PATH": path}, feed=feed, timeout=SECONDS
            )
        except subprocess.TimeoutExpired:
            raise Refusal(
                f"`git {arguments[0]}` took over {SECONDS} seconds", "Try it there.", path=self.root
            ) from None
        if done is None:
            raise Refusal("git is not installed", "Install git.")
        if done.returncode and not may_fail:
            cause = done.stderr.decode(errors="replace").strip().partition("\n")[0]
            raise Refusal(f"`git {arguments[0]}` failed: {cause}", "Try it there.", path=self.root)
        return b"" if done.returncode else done.stdout


def _usable(paths: Sequence[str]) -> list[str]:
    """Leave out nested repositories too."""
    return [each for each in paths if each and not each.endswith("/") and _is_usable(each)]


def _is_usable(name: str) -> bool:
    """Tell whether a name can be passed back to git, which takes one on each line."""
    return {"\n", "\r", "\0", "\ufffd"}.isdisjoint(name)
