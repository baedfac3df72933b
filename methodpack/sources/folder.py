"""A pack in a folder on this machine."""

import os
from collections.abc import Mapping, Sequence
from functools import cache

from methodpack.errors import Refusal
from methodpack.packs.ignored import ignored_files
from methodpack.packs.tree import Quota, Tree, TreeEntry, is_junk
from methodpack.runtime.files import read_bytes


def folder_tree(root: str, env: Mapping[str, str] | None = None) -> Tree:
    """Return the tree of a folder. `env` is for git; without one, no file counts as ignored."""
    root = os.path.realpath(root)

    def read(paths: Sequence[str]) -> list[bytes]:
        return [_read(f"{root}/{path}") for path in paths]

    try:
        entries, clones = _scan(root)
    except OSError as error:
        raise unreadable(error, error.filename or root) from None
    ignored = None if env is None else cache(lambda: ignored_files(root, entries, clones, env))
    return Tree(entries, read, ignored=ignored)


def unreadable(error: OSError, path: str) -> Refusal:
    return Refusal(f"cannot be read: {error.strerror}", "Check its permissions and run again.", path=path)


def _scan(root: str) -> tuple[dict[str, TreeEntry], list[str]]:
    """Return every file, and the folders inside the root that are repositories of their own."""
    clones = []
    entries: dict[str, TreeEntry] = {}
    quota = Quota(root)
    pending = [""]
    while pending:
        folder = pending.pop()
        with os.scandir(f"{root}/{folder}") as items:
            for item in items:
                if item.name == ".git" and folder:
                    clones.append(folder.removesuffix("/"))
                if is_junk(item.name):
                    continue
                if item.is_dir(follow_symlinks=False):
                    quota.add_folder()
                    pending.append(f"{folder}{item.name}/")
                else:
                    entry = entries[folder + item.name] = _entry(item, root)
                    quota.add(entry.size)
    return entries, clones


def _entry(item: os.DirEntry[str], root: str) -> TreeEntry:
    if item.is_file(follow_symlinks=False):
        status = item.stat(follow_symlinks=False)
        return TreeEntry("file", status.st_size, bool(status.st_mode & 0o100))
    if not item.is_symlink():
        return TreeEntry("device")
    target = os.readlink(item.path)
    # A link may name a file of the pack by its absolute path, or by way of the parent folder.
    real = os.path.realpath(item.path)
    if (real + os.sep).startswith(root + os.sep):
        target = os.path.relpath(real, os.path.dirname(item.path))
    return TreeEntry("link", target=target.replace(os.sep, "/"))


def _read(path: str) -> bytes:
    try:
        return read_bytes(path)
    except OSError as error:
        raise unreadable(error, path) from None
