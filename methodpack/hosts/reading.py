"""Which instruction files a host reads, given what exists."""

import glob
import os
import re
from collections.abc import Callable, Collection
from functools import cache

from msgspec import Struct

from methodpack.formats.memo import remembered
from methodpack.hosts.host import Host
from methodpack.hosts.profile import Instructions
from methodpack.runtime.files import BOM
from methodpack.runtime.places import ancestors, slashed


class View(Struct, frozen=True):
    """The instruction files as they are, or would be without our blocks."""

    real: Callable[[str], str]
    text: Callable[[str], str | None]  # None when there is no such file.

    def filled(self, path: str) -> bool:
        return bool((text := self.text(path)) and _says_something(text))


@remembered
def _says_something(text: str) -> bool:
    return bool(re.sub(r"(?m)^\s*<!--.*-->\s*$", "", text.removeprefix(BOM)).strip())


def hidden_by(host: Host, file: Instructions, view: View, added: Collection[str] = ()) -> str | None:
    """The file that keeps the host from reading `file`, if those in `added` had text as well."""
    for name in (*file.unless, *file.unless_filled):
        for path in _locations(host, name):
            if view.real(path) in added or (
                view.text(path) is not None if name in file.unless else view.filled(path)
            ):
                return path
    return None


def files_read(host: Host, view: View, added: Collection[str] = ()) -> set[str]:
    """The real paths of the files with text that the host reads."""
    found = set()
    for file in host.layout.instructions:
        if not hidden_by(host, file, view, added):
            for path in _locations(host, file.path):
                found |= {path, *(_imports(host, path, view) if host.profile.imports else ())}
    return {view.real(path) for path in found if view.real(path) in added or view.filled(path)}


def files_involved(host: Host, view: View) -> set[str]:
    """Return the real paths of all files that can make a difference to what the host reads."""
    names = (
        name for file in host.layout.instructions for name in (file.path, *file.unless, *file.unless_filled)
    )
    paths = {path for name in names for path in _locations(host, name)}
    imported = (each for path in paths if host.profile.imports for each in _imports(host, path, view))
    return set(map(view.real, (*paths, *imported)))


def fallbacks_below(host: Host, view: View, added: Collection[str]) -> list[str]:
    """Files in subfolders that `added` would hide from a host started there."""
    if host.scope == "user" or not host.profile.reads_ancestors:
        return []
    return [
        slashed(path)
        for file in host.layout.instructions
        if file.unless_filled and hidden_by(host, file, view, added) and not hidden_by(host, file, view)
        for depth in ("*", "*/*")
        for path in glob.glob(f"{glob.escape(host.places.project)}/{depth}/{file.path}")
    ]


def _locations(host: Host, name: str) -> list[str]:
    if host.scope == "user" or not host.profile.reads_ancestors:
        return [host.path(name)]
    return _in_ancestors(host.places.project, host.places.home, name)


@cache
def _in_ancestors(project: str, home: str, name: str) -> list[str]:
    # In the home folder, `.claude/CLAUDE.md` and its like are the user-level files, which hide nothing.
    return [
        f"{folder.rstrip('/')}/{name}" for folder in ancestors(project) if "/" not in name or folder != home
    ]


@remembered
def imported_names(text: str) -> list[str]:
    return re.findall(r"(?:^|[\s\ufeff])@(\S+\.md)\b", text)


def named_in(host: Host, folder: str, name: str) -> str:
    """The file that a name stands for, when a file in `folder` gives it."""
    return host.places.expand(name if name.startswith(("~", "/")) else f"{folder}/{name}")


def _imports(host: Host, path: str, view: View) -> list[str]:
    text = view.text(path)
    return [named_in(host, os.path.dirname(path), name) for name in imported_names(text)] if text else []
