"""Running the user's git, and reading a commit's files without a checkout."""

import io
import os
import re
import subprocess
from collections.abc import Generator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from methodpack.errors import Refusal
from methodpack.packs.tree import (
    MAX_LINK_BYTES,
    Quota,
    Tree,
    TreeEntry,
    contained,
    is_junk,
    over_limit,
    relative,
    within,
)
from methodpack.runtime.git import run_git
from methodpack.sources.address import without_credentials

_GIVE_UP_ON_A_STALL = {"GIT_HTTP_LOW_SPEED_LIMIT": "1", "GIT_HTTP_LOW_SPEED_TIME": "60"}
_SETTINGS = ("-c", "protocol.ext.allow=never", "-c", "gc.auto=0", "-c", "maintenance.auto=false")
_NO_GIT = ("git is needed for this source", "Install git, or use a folder or archive.")
_MAX_LISTING = 64 * 2**20  # Bytes of names, with those of folders and of files that are never installed.
# What git prints when the remote has answered, with what that means and what to do.
_ANSWERS = (
    (
        r"Authentication failed|could not read (Username|Password)|Permission denied( \(|, please)"
        r"|Too many authentication failures|returned error: 40[13]",
        "the remote refused the password or key, or wants one",
        "Check the address, then renew the password, token or ssh key that git uses for it.",
    ),
    (
        r"Host key verification failed|SSL certificate problem|certificate verification failed",
        "the remote could not prove who it is",
        "Run `git ls-remote` on the address, and settle the host's key or certificate there.",
    ),
    (
        r"repository .*not found|could not be found|not exported|returned error: (404|410|451)"
        r"|does not appear to be a git repository",
        "the remote says that the repository is gone, or hidden from you",
        "Check the address and your access to it. If the pack has moved, install it from its new address.",
    ),
    (
        r"remote error:|(?-i:^ERROR: )|returned error: 4(?!07|08|29)",
        "the remote refused the request",
        "Check the address and your access to it.",
    ),
)


class GitFailure(Refusal):
    """git ran and said no."""


class RemoteRefusal(GitFailure):
    """The remote was reached, and said no."""


@dataclass(frozen=True)
class Git:
    env: Mapping[str, str]

    def run(self, *arguments: str, repository: Path | None = None, feed: bytes = b"") -> bytes:
        where = [f"--git-dir={repository}"] if repository else []
        env = {**_GIVE_UP_ON_A_STALL, **self.env, "LANGUAGE": "en"}  # We go by git's words.
        # From the root, away from any repository whose configuration git would pick up.
        done = run_git([*_SETTINGS, *where, *arguments], os.sep, env, feed=feed)
        if done is None:
            raise Refusal(*_NO_GIT)
        if done.returncode:
            raise _failure(done.stderr, arguments)
        return done.stdout

    def init(self, repository: Path, name_length: int) -> None:
        """Make a bare repository for a remote whose commits have names of this length."""
        # The remote decides the format, whatever this git's default is. An old git ignores the variable.
        hashing = {"GIT_DEFAULT_HASH": "sha256" if name_length == 64 else "sha1"}
        Git({**self.env, **hashing}).run("init", "--quiet", "--bare", "--template=", str(repository))

    def rows(self, *arguments: str, repository: Path) -> Generator[str, None, None]:
        """Yield the NUL-ended rows of a local command as they come. Closing the generator stops git."""
        env = {name: value for name, value in self.env.items() if not name.startswith("GIT_")}
        command = ["git", "--literal-pathspecs", f"--git-dir={repository}", *arguments]
        try:
            git = subprocess.Popen(
                command, cwd=os.sep, env=env, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
            )
        except (FileNotFoundError, PermissionError):
            raise Refusal(*_NO_GIT) from None
        with git:
            assert git.stdout
            rest, size = b"", 0
            while chunk := git.stdout.read(2**20):
                if (size := size + len(chunk)) > _MAX_LISTING:
                    raise over_limit(f"{_MAX_LISTING >> 20} MB of file and folder names")
                *rows, rest = (rest + chunk).split(b"\0")
                yield from (row.decode(errors="surrogateescape") for row in rows)
        if git.returncode:
            raise _damaged(repository)


def _failure(stderr: bytes, arguments: Sequence[str]) -> GitFailure:
    said = without_credentials(stderr.decode(errors="replace"))
    # A path that is missing here may be on a drive that is not mounted, which is as good as offline.
    over_ssh = any(re.match(r"ssh://|[\w.@-]{2,}:(?!//|refs/)", argument) for argument in arguments)
    heard = said if over_ssh else said.replace("does not appear to be a git repository", "")
    for words, cause, hint in _ANSWERS:
        if found := re.search(f"^.*(?:{words}).*", heard, re.IGNORECASE | re.MULTILINE):
            return RemoteRefusal(f"{cause} ({_reason(found[0])})", hint)
    return GitFailure(_reason(said), "Check the address, your access to it and the network.")


def _damaged(repository: Path) -> Refusal:
    return Refusal("this cached copy is damaged", "Delete it and run again.", path=repository)


def _reason(said: str) -> str:
    lines = said.splitlines()
    telling = (line for line in lines if line.strip() and not line.lower().startswith(("warning:", "hint:")))
    return next(telling, "git failed").removeprefix("fatal: ")


class Commit:
    """One commit in a bare repository."""

    def __init__(self, git: Git, repository: Path, name: str) -> None:
        self._git = git
        self.repository = repository
        self.name = name

    def tree(self, sub: str, origin: str) -> Tree:
        entries, objects = self._list(sub, origin)
        if sub and not entries:
            raise Refusal(f"there is no folder '{sub}' in this repository", "Mend the source.", path=origin)

        def read(paths: Sequence[str]) -> list[bytes]:
            return self._blobs([objects[path] for path in paths])

        links = [path for path, entry in entries.items() if entry.kind == "link"]
        for path, target in zip(links, read(links), strict=True):
            entries[path] = TreeEntry("link", target=target[:MAX_LINK_BYTES].decode(errors="replace"))
        return Tree(entries, read)

    def _list(self, sub: str, origin: str) -> tuple[dict[str, TreeEntry], dict[str, str]]:
        """Return the entry and the object of each file. A few small trees can list files without end."""
        entries, objects, quota = {}, {}, Quota(origin)
        # With -t, trees that hold nothing but trees count toward the listing's limit too.
        arguments = ("ls-tree", "-r", "-t", "-l", "-z", self.name, "--", *filter(None, [sub]))
        with closing(self._git.rows(*arguments, repository=self.repository)) as rows:
            for row in rows:
                fields, _, member = row.partition("\t")
                mode, kind, name, size = fields.split()
                path = relative(member, sub)
                if kind == "tree" or not (path and within(member, sub)) or any(map(is_junk, path.split("/"))):
                    continue
                if contained("", member) != member:
                    cause = f"the path {member!r} leads outside the repository"
                    raise Refusal(cause, "Do not trust it.", path=origin)
                entries[path], objects[path] = _entry(mode, size), name
                quota.add(entries[path].size)
        return entries, objects

    def _blobs(self, objects: list[str]) -> list[bytes]:
        if not objects:
            return []
        feed = "".join(f"{name}\n" for name in objects).encode()
        output = io.BytesIO(self._git.run("cat-file", "--batch", repository=self.repository, feed=feed))
        blobs = []
        for _ in objects:
            size = output.readline().split()[-1]
            if not size.isdigit():
                raise _damaged(self.repository)
            blobs.append(output.read(int(size)))
            output.readline()
        return blobs


def _entry(mode: str, size: str) -> TreeEntry:
    if mode == "160000":
        return TreeEntry("submodule")
    return TreeEntry(
        "link" if mode == "120000" else "file", int(size) if size.isdigit() else 0, mode == "100755"
    )
