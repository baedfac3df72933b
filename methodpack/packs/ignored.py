"""The files in a local pack's folder that are no part of the pack, and may hold secrets."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from methodpack.errors import Refusal
from methodpack.formats.patterns import regex
from methodpack.packs.screening import folded
from methodpack.packs.tree import TreeEntry, join, relative, within

_ENV_FILE = regex(r"\.env(?:\..+)?(?<!\.example)(?<!\.sample)(?<!\.template)(?<!\.dist)", re.IGNORECASE)
_PATIENCE = 10  # Seconds.
# The folder may be a stranger's, with a .git/config that names a program to run or a remote to ask.
_RUN_NOTHING = ("-c", "core.fsmonitor=false", "-c", f"core.hooksPath={os.devnull}")
_ASK_NO_ONE = {"GIT_ALLOW_PROTOCOL": "none", "GIT_OPTIONAL_LOCKS": "0"}

# Each file that git does not ignore, by its folded path, and whether it is tracked.
Listing = dict[str, bool]


def is_env_file(path: str) -> bool:
    return _ENV_FILE.fullmatch(path.rpartition("/")[2]) is not None


def ignored_files(
    root: str, entries: Mapping[str, TreeEntry], clones: Sequence[str], env: Mapping[str, str]
) -> set[str]:
    """Return the files that git ignores, and the `.env` files that it does not track.

    `clones` are the folders inside the root that are repositories of their own.
    """
    paths = [path for path, entry in entries.items() if entry.kind != "device" and path != "pack.toml"]
    ignored = set()
    for clone in sorted(clones, key=len, reverse=True):
        inner = [relative(path, clone) for path in paths if within(path, clone)]
        ignored |= {join(clone, path) for path in _ignored_in(f"{root}/{clone}", inner, env)}
        paths = [path for path in paths if not within(path, clone)]
    return ignored | _ignored_in(root, paths, env)


def _ignored_in(folder: str, paths: list[str], env: Mapping[str, str]) -> set[str]:
    # Rules that ignore every skill say that the pack is not committed here, and nothing about its files.
    vital = [path for path in paths if path.rpartition("/")[2].lower() == "skill.md"] or paths
    for listing in _listings(folder, paths, env):
        if any(folded(path) in listing for path in vital):
            return {
                path
                for path in paths
                if not listing.get(key := folded(path), False) and (key not in listing or is_env_file(path))
            }
    return set(filter(is_env_file, paths))


def _listings(folder: str, paths: list[str], env: Mapping[str, str]) -> Iterator[Listing]:
    """Yield the view of the repository around the folder, then that of the folder's own .gitignore files."""
    if paths and any(os.path.lexists(each / ".git") for each in (Path(folder), *Path(folder).parents)):
        yield _list(_git(folder, env, "ls-files", "-tz", "--cached", "--others", "--exclude-standard"))
    if any(path.rpartition("/")[2] == ".gitignore" for path in paths):
        from tempfile import TemporaryDirectory  # Most packs never get here, and start-up time matters.

        with TemporaryDirectory(prefix="methodpack-") as empty:
            if _git(empty, env, "init", "--quiet", "--bare", "--template=", empty) is None:
                cause = "git is needed to tell which files of this folder are ignored"
                raise Refusal(cause, "Install git, or name a zip or tar file of the pack.", path=folder)
            where = (f"--git-dir={empty}", "--work-tree=.")
            rows = _git(
                folder, env, *where, "ls-files", "-tz", "--others", "--exclude-per-directory=.gitignore"
            )
        yield _list(rows)


def _list(output: bytes | None) -> Listing:
    return {folded(row[2:]): row[0] != "?" for row in os.fsdecode(output or b"").split("\0")[:-1]}


def _git(folder: str, env: Mapping[str, str], *arguments: str) -> bytes | None:
    """Return what git prints, or None if it is missing or fails."""
    from subprocess import TimeoutExpired  # A folder outside every repository does not pay for these.

    from methodpack.runtime.git import run_git

    try:
        done = run_git([*_RUN_NOTHING, *arguments], folder, {**env, **_ASK_NO_ONE}, timeout=_PATIENCE)
    except TimeoutExpired:
        cause = f"git took over {_PATIENCE} seconds to list this folder"
        raise Refusal(cause, "Name a zip or tar file of the pack instead.", path=folder) from None
    return done.stdout if done and not done.returncode else None
