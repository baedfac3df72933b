"""The instruction files as hosts find them. A file that we only read never stops a command."""

import posixpath
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from msgspec.structs import replace

from methodpack.errors import Refusal
from methodpack.formats import blocks, parts
from methodpack.formats.address import Address
from methodpack.formats.memo import remembered
from methodpack.formats.patterns import regex
from methodpack.hosts.host import Host, host_at
from methodpack.hosts.profile import HostSetting, Instructions, Profile
from methodpack.hosts.reading import View
from methodpack.runtime.files import check_size
from methodpack.runtime.placeholders import fill
from methodpack.runtime.places import inside
from methodpack.storage import Disk

# Without a line ending, as git writes a link where it cannot make one. We may once have added a block.
_LINK_AS_TEXT = regex(r"([\w./-]{1,200}\.md)(\Z|\n<!-- methodpack:)")


def prose(disk: Disk, path: str) -> str | None:
    """Return the file's text as a host reads it, whatever its encoding, or None if it cannot be read."""
    with suppress(Refusal, PermissionError):
        if disk.exists(path):  # Most of the files that a host looks for are not there.
            check_size(path)
            return _as_read(disk.read(path) or b"")
    return None


@remembered
def _as_read(data: bytes) -> str:
    return data.decode(errors="replace")


def link_target(disk: Disk, path: str) -> str | None:
    """Return what a project's file stands for, if it is a link that git has checked out as text."""
    text = prose(disk, path) if inside(path, disk.places.project) else None
    if text and (found := _LINK_AS_TEXT.match(text)) and blocks.without_blocks(text) == found[1]:
        target = posixpath.normpath(posixpath.join(posixpath.dirname(path), found[1]))
        return target if target != path else None
    return None


def view_of(disk: Disk) -> View:
    def real(path: str) -> str:
        return disk.real(link_target(disk, path) or path)

    return View(real, lambda path: prose(disk, real(path)))


def read_setting(disk: Disk, host: Host, setting: HostSetting, values: Mapping[str, str]) -> tuple[str, Any]:
    """Return the file that decides a setting of the host's, and its value, which is None if unset."""
    address = Address(tuple(fill(setting.keys, values)))
    for path in (host.path(fill(pattern, values)) for pattern in reversed(setting.paths)):
        # A file of another shape has no such setting. If it is one that we edit, other checks report it.
        with suppress(Refusal):
            if text := disk.text(path):
                for value in parts.read(text, parts.Part("", path, setting.format, address, None)):
                    return path, value
    return "", None


def configured(disk: Disk, profile: Profile) -> Profile:
    """Return the profile with the further instruction files that the user has told the host to read."""
    layout = profile.project
    if layout.fallback_names is None:
        return profile
    _, names = read_setting(disk, host_at(profile, disk.places, "project"), layout.fallback_names, {})
    files = list(layout.instructions)
    for name in names if isinstance(names, list) else ():
        if isinstance(name, str) and name.isprintable() and all(name != each.path for each in files):
            # No block goes there, since teammates' hosts may lack the setting.
            files.append(Instructions(name, unless=tuple(each.path for each in files), write=()))
    return replace(profile, project=replace(layout, instructions=tuple(files)))
