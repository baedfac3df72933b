"""The instruction files and skills that a stand-in gets: Markdown only, so nothing that runs or is secret."""

import glob
import os
from collections.abc import Iterator
from pathlib import Path

from methodpack.doctor.live.mirror import Mirror
from methodpack.hosts.host import Host
from methodpack.hosts.reading import imported_names, named_in
from methodpack.runtime.places import ancestors, slashed

SKILL_DEPTH = 5
_TEXT_SUFFIXES = (".md", ".mdc", ".markdown", ".txt")


def locations(host: Host, pattern: str) -> list[str]:
    """Return a pattern's places. A relative one counts in the working folder and all above it."""
    if pattern.startswith(("{", "~", "/")):
        return [host.path(pattern)]
    return [f"{folder.rstrip('/')}/{pattern}" for folder in ancestors(host.places.cwd)]


def matches(host: Host, pattern: str) -> Iterator[str]:
    """Yield the paths that match. Only the pattern's own stars are wild, not those in a folder's name."""
    fixed, star, rest = pattern.partition("*")
    for start in locations(host, f"{fixed}x"):
        found = glob.glob(glob.escape(start[:-1]) + star + rest, recursive=True)
        yield from (slashed(os.path.normpath(path)) for path in sorted(found))


def is_text(path: str) -> bool:
    """Tell whether a path leads to text. A repository can hold a CLAUDE.md that links to a key."""
    return os.path.realpath(path).lower().endswith(_TEXT_SUFFIXES) and os.path.isfile(path)


def copy_text(mirror: Mirror, host: Host, path: str) -> None:
    """Copy an instruction file, with the files that it imports."""
    pending, seen = [path], set()
    while pending:
        path = pending.pop()
        if path not in seen and is_text(path) and os.access(path, os.R_OK):
            seen.add(path)
            mirror.copy(path)
            names = imported_names(Path(path).read_text("utf-8", "replace")) if host.profile.imports else ()
            # Some hosts look beside a link, and some beside its target.
            folders = {os.path.dirname(path), os.path.dirname(os.path.realpath(path))}
            pending += [named_in(host, folder, name) for folder in folders for name in names]


def copy_skills(mirror: Mirror, host: Host, folder: str, depth: int = SKILL_DEPTH) -> None:
    """Copy what decides a skill's entry in the list. Its scripts and references count only later."""
    if not (depth and os.path.isdir(folder) and os.access(folder, os.R_OK)):
        return
    for name in os.listdir(folder):
        path = f"{folder}/{name}"
        if os.path.isdir(path):
            if name not in (".git", "node_modules") and not _is_plugin(path):
                copy_skills(mirror, host, path, depth - 1)
        elif (name.lower() == "skill.md" or depth == SKILL_DEPTH) and is_text(path):
            mirror.copy(path)  # Some hosts take a loose file in the root for a skill.
    strict = host.profile.strict
    if strict and strict.file and os.path.realpath(f"{folder}/{strict.file}").endswith((".yaml", ".yml")):
        mirror.copy(f"{folder}/{strict.file}")


def _is_plugin(folder: str) -> bool:
    """Tell whether a folder is a plugin, whose skills get other names without its manifest."""
    return bool(glob.glob(f"{glob.escape(folder)}/.*-plugin"))
