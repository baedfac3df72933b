"""Where a file had to be made that hides the user's own, it carries their text along.

Hosts in use here get a copy. For the sake of teammates' hosts, it otherwise points at the hidden file.
"""

import os
from collections.abc import Collection, Iterable, Iterator, Sequence

from methodpack.formats import blocks
from methodpack.formats.address import Address
from methodpack.formats.parts import Part
from methodpack.formats.patterns import regex
from methodpack.hosts.catalog import Catalog, detect
from methodpack.hosts.host import host_at
from methodpack.hosts.placement import Target, hidden_files
from methodpack.hosts.profile import Profile
from methodpack.hosts.reading import View
from methodpack.runtime.files import BOM
from methodpack.runtime.places import Places, inside, slashed
from methodpack.storage import Disk, Receipt
from methodpack.wanted.blocks import CARRIED, read_block
from methodpack.wanted.in_git import ignored
from methodpack.wanted.install import Install
from methodpack.wanted.instruction_files import configured, prose, view_of
from methodpack.wanted.model import Wanted, WantedPart
from methodpack.wanted.templates import Renderer

_COPY = regex(r"(?m)^Some agents read this file in place of (.+?), so here is a copy.*\n\n")
_POINTER = regex(r"Read (\S+) and follow it too\.")
_RULES_FILE = regex(r"(?i)(\.(md|mdc|markdown|txt)|rules)\Z")


def last_copies(disk: Disk, installs: Sequence[Install], last: Receipt) -> Iterator[tuple[str, str]]:
    """Yield each file whose carried copy is now the only one, with the text to leave in its place."""
    hosts = [host for install in installs if install.scope != "user" for host in install.hosts]
    paths = [part.path for part in last.parts if part.address.tag == CARRIED]
    paths += [host.path(file.path) for host in hosts for file in host.layout.instructions]
    for path in {disk.real(path): path for path in reversed(paths)}.values():
        _, *pieces = _COPY.split(body := read_block(disk, path, CARRIED) or "")
        if any(_is_gone(disk, *each, path) for each in zip(pieces[::2], pieces[1::2], strict=True)):
            copy, own = _COPY.sub("", body), blocks.without_blocks(prose(disk, path) or "")
            yield path, "" if _lines(copy) <= _lines(own) else copy


def _is_gone(disk: Disk, name: str, copy: str, carrier: str) -> bool:
    """Tell whether the copied file was deleted, emptied, or turned into a way to the file with the copy."""
    view, path = view_of(disk), f"{disk.places.project}/{name}"
    text = blocks.without_blocks(view.text(path) or "")
    if view.real(path) == view.real(carrier) or not _lines(text):
        return True
    return os.path.basename(carrier) in text and len(_lines(copy) - _lines(text)) * 2 >= len(_lines(copy))


def _lines(text: str) -> set[str]:
    return {line.strip() for line in text.replace(BOM, "").splitlines()} - {""}


def carried_over(disk: Disk, catalog: Catalog, scope: str, view: View, targets: Sequence[Target]) -> Wanted:
    wanted, notes, project = [], [], disk.places.project
    for target in targets if scope != "user" else ():
        current = read_block(disk, target.path, CARRIED)
        if current is None and view.text(target.path) is not None:
            continue
        # A file that was found harmless when it was made is checked against its readers only.
        settled = current is None and disk.entry(target.path) is not None
        profiles = [host.profile for host in target.readers]
        profiles += () if settled else (configured(disk, each) for each in catalog.with_fallbacks())
        hidden = _hidden_by(disk.places, scope, profiles, view, view.real(target.path))
        # What is carried stays so, since a teammate's settings may hide what this user's do not.
        copied = _COPY.findall(current or "")
        named = (f"{project}/{name}" for name in copied or _POINTER.findall(current or ""))
        paths = {view.real(path) for path in named if view.filled(path)}.union(*hidden.values())
        if not (paths := paths - {view.real(target.path)}):
            continue
        for path in paths:
            disk.confine(scope, path)
        in_use = {host.name for each in targets for host in each.readers}
        if current is None:
            in_use |= set(detect(catalog, disk.places))
        files = {
            slashed(os.path.relpath(path, project)): blocks.without_blocks(view.text(path) or "")
            for path in sorted(paths)
        }
        worth_copying = bool(in_use & hidden.keys() or copied) and all(map(_lines, files.values()))
        copy = worth_copying and _may_copy(disk.places, scope, paths)
        if current is None:
            what = f"{target.path} hides {', '.join(files)} from {', '.join(sorted(hidden))}"
            notes.append(f"{what}, so it has {'a copy of' if copy else 'a pointer to'} it.")
        body = Renderer().file("blocks/carried.md.j2", {"files": files, "copy": copy})
        body = blocks.as_text(body.replace(BOM, "").replace("\r\n", "\n")).strip()
        wanted.append(WantedPart(Part("", target.path, "block", Address(tag=CARRIED), f"{body}\n")))
    return Wanted(parts=wanted, notes=notes)


def _may_copy(places: Places, scope: str, paths: Collection[str]) -> bool:
    """Tell whether the files are fit to be committed. A link or a setting can name a file of secrets."""
    return all(map(_RULES_FILE.search, paths)) and (scope == "local" or not ignored(places, paths))


def _hidden_by(
    places: Places, scope: str, profiles: Iterable[Profile], view: View, real: str
) -> dict[str, set[str]]:
    """Return the project's files that each of these hosts stops reading because of the file `real`."""
    before = View(view.real, lambda path: None if view.real(path) == real else view.text(path))
    hidden: dict[str, set[str]] = {}
    for profile in profiles:
        host = host_at(profile, places, scope)
        hiders = (name for file in host.layout.instructions for name in (*file.unless, *file.unless_filled))
        if any(view.real(host.path(name)) == real for name in hiders):
            files = {path for path in hidden_files(host, before, [real]) if inside(path, places.project)}
            if files:
                hidden.setdefault(host.name, set()).update(files)
    return hidden
