"""Checks that a host finds each skill, and finds it once."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from methodpack.doctor.check import Check
from methodpack.errors import Refusal
from methodpack.formats import frontmatter
from methodpack.hosts.host import Host, host_at
from methodpack.runtime.files import BOM, decode
from methodpack.storage import Disk
from methodpack.wanted import Install
from methodpack.wanted.switches import is_stand_in

MAX_DEPTH = 4


def loadable(disk: Disk, install: Install, host: Host) -> Iterator[Check]:
    for skill in install.skills:
        path = f"{install.skill_folder(host, skill)}/SKILL.md"
        name = "" if install.is_native(host) else skill.folder
        if (data := disk.read(path)) is not None and (problem := _problem(data, name)):
            fix = "Mend it, or run `methodpack resolve PATH --take-new`."
            detail = f"{path}: {problem}, for which hosts drop a skill in silence"
            yield Check("skills", "error", detail, fix)


def _problem(data: bytes, name: str) -> str:
    try:
        text = decode(data)
        fields, _ = frontmatter.parse(text)
    except Refusal as error:
        return str(error)
    if text.startswith(BOM):
        return "it starts with a byte order mark"
    if not fields.get("description"):
        return "it has no description"
    return "" if name in ("", fields.get("name")) else f"its name is not {name}"


def exposed_once(disk: Disk, install: Install, host: Host) -> Iterator[Check]:
    if not install.skills or install.is_native(host):  # There a skill's name starts with its plugin's.
        return
    other = host_at(host.profile, disk.places, "project" if host.scope == "user" else "user")
    copies: dict[str, dict[str, str]] = {skill.folder: {} for skill in install.skills}
    for root in (*host.all_roots(install.name), *other.all_roots(install.name)):
        found = _by_name(disk, root, host.profile.nested_skills)
        for name in copies:
            for path in (each for each in found.get(name, ()) if not is_stand_in(disk, each)):
                copies[name].setdefault(os.path.realpath(path), os.path.dirname(path))
    twice = {name: sorted(paths.values()) for name, paths in copies.items() if len(paths) > 1}
    if twice:
        name, folders = min(twice.items())
        more = f"; so are {len(twice) - 1} more" if len(twice) > 1 else ""
        detail = f"{name} is exposed twice, in {' and '.join(folders)}{more}"
        fix = _way_to_one(install, host, [os.path.dirname(each) for each in folders])
        yield Check("skills-once", "error" if host.profile.duplicates_break else "warning", detail, fix)
    elif all(copies.values()):
        yield Check(
            "skills-once", "ok", f"each of the {len(copies)} skills of {install.name} is exposed once"
        )


def _way_to_one(install: Install, host: Host, roots: Sequence[str]) -> str:
    if not install.roots.keys() >= set(roots):
        return "Keep one copy: remove the other, or uninstall at one scope."
    others = sorted(
        {each.name for root in roots if root != install.root(host) for each in install.roots[root]}
    )
    command = f"methodpack uninstall {install.name} --scope {install.scope} --host {' --host '.join(others)}"
    return (
        f"Delete neither, since other hosts need their own copy. To do without those hosts, run `{command}`."
    )


@lru_cache(maxsize=256)
def _by_name(disk: Disk, root: str, nested: bool) -> dict[str, list[str]]:
    """Return the files of a root's skills. All packs ask, and the answer holds for one look at the disk."""
    found: dict[str, list[str]] = {}
    for path in _skill_files(root, MAX_DEPTH if nested else 1):
        found.setdefault(_name(path), []).append(path)
    return found


def skills_under(host: Host, root: str) -> Iterator[tuple[str, str]]:
    """Return the name and file of each skill that the host finds in a root."""
    return (
        (_name(path), path) for path in _skill_files(root, MAX_DEPTH if host.profile.nested_skills else 1)
    )


def _skill_files(folder: str, depth: int) -> Iterator[str]:
    for name in sorted(os.listdir(folder)) if depth and os.path.isdir(folder) else ():
        if os.path.isfile(path := f"{folder}/{name}/SKILL.md"):
            yield path
        yield from _skill_files(f"{folder}/{name}", depth - 1)


def _name(path: str) -> str:
    """Return a skill's name. Most hosts go by the front matter, so a renamed backup is a second copy."""
    with suppress(Refusal, OSError):
        if name := frontmatter.parse(decode(Path(path).read_bytes()))[0].get("name"):
            return str(name)
    return Path(path).parent.name
