"""The skill folders that hosts load and methodpack did not write: finding, reading and removing them."""

import glob
import os
from collections.abc import Iterable, Iterator

from methodpack.errors import Refusal
from methodpack.hosts.catalog import Catalog
from methodpack.hosts.host import host_at
from methodpack.packs.ignored import is_env_file
from methodpack.packs.model import Content
from methodpack.packs.tree import is_junk
from methodpack.runtime.places import SCOPES, ancestors, slashed
from methodpack.storage import Disk, Draft, receipt

Files = dict[str, Content]
_IRREPLACEABLE = (".git", ".hg", ".svn", "node_modules", ".venv")  # No pack can hold these.


def loose_skills(disk: Disk, catalog: Catalog, scope: str) -> dict[str, tuple[str, ...]]:
    """Return the folders and links in every host's skill roots that are not ours, by their names."""
    roots = (root for each in catalog.values() for root in host_at(each, disk.places, scope).all_roots(""))
    ours = {
        folder
        for each in SCOPES
        for path in receipt.read(disk, each).files
        for folder in ancestors(disk.real(path))
    }
    found: dict[str, tuple[str, ...]] = {}
    for root in sorted({disk.real(root) for root in roots if os.path.isdir(root)}):
        is_readable = os.access(root, os.R_OK | os.X_OK) and (scope == "user" or disk.is_projects(root))
        for name in sorted(os.listdir(root)) if is_readable else ():
            path = f"{root}/{name}"
            if os.path.isdir(path) and not name.startswith(".") and disk.real(path) not in ours:
                found[name] = (*found.get(name, ()), path)
    return found


def is_linked_from_elsewhere(disk: Disk, scope: str, copies: Iterable[str]) -> bool:
    """Tell whether an agent that methodpack has no profile for has a link to one of these folders."""
    top = glob.escape(disk.places.home if scope == "user" else disk.places.project)
    return any(
        disk.unfollowed(slashed(link)) not in copies and disk.real(slashed(link)) == path
        for path in copies
        for depth in (".*", ".config/*")
        for link in glob.glob(f"{top}/{depth}/skills/{glob.escape(os.path.basename(path))}")
    )


def read_folder(disk: Disk, folder: str) -> Files:
    """Return a skill's files, and refuse one with something that removing it would lose."""
    files, real = Files(), disk.real(folder)
    for path in _below(real):
        inner = path.removeprefix(f"{real}/")
        if os.path.basename(path) in _IRREPLACEABLE or os.path.islink(path):
            what = f"{inner} is a link" if os.path.islink(path) else f"it has a {inner} folder"
            hint = "Move the skill to a folder that no host reads, and run `methodpack install` on that."
            raise Refusal(f"{what}, which a copy would lose", hint, path=folder)
        if not (os.path.isdir(path) or any(map(is_junk, inner.split("/")))) and (entry := disk.entry(path)):
            files[inner] = Content(entry.data, bool(entry.mode & 0o100))
    return files


def refuse_secret(path: str) -> None:
    if is_env_file(path):
        hint = "Move it out of the skill, so that it is not copied with your choices."
        raise Refusal("may hold secrets", hint, path=path)


def remove(draft: Draft, path: str) -> None:
    """Remove a file, a link, or a folder with its files, before anything takes its place."""
    is_link = os.path.islink(path)
    inside = [] if is_link else list(_below(path))
    for folder in {os.path.dirname(each) for each in (path, *inside)}:
        if not os.access(folder, os.W_OK):
            raise Refusal("the folder is read-only", "Make it writable and run again.", path=folder)
    if is_link:
        draft.unlink(path)
        return
    for each in (each for each in (path, *inside) if not os.path.isdir(each)):
        draft.delete_first(each, up_to=path)


def _below(folder: str) -> Iterator[str]:
    def stop(error: OSError) -> None:
        raise error

    for top, folders, files in os.walk(folder, onerror=stop) if os.path.isdir(folder) else ():
        yield from (slashed(os.path.join(top, name)) for name in sorted((*folders, *files)))
