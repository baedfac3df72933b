"""From what the user typed to a tree of files."""

import os
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path
from urllib.parse import unquote

from msgspec import Struct
from msgspec.structs import replace

from methodpack import bundled
from methodpack.errors import Refusal, unknown
from methodpack.packs.tree import Tree
from methodpack.sources.address import SourceAddress, parse_remote, split_selectors, without_credentials


class Fetched(Struct, frozen=True):
    tree: Tree
    source: str  # The form to record: a bundled name, an absolute path, or an address without credentials.
    name: str  # The pack's name where it declares none.
    commit: str = ""
    version: str = ""  # The tag that a ref or range resolved to.
    notes: tuple[str, ...] = ()
    offline: bool = False  # The remote could not be reached, so this is the copy that was fetched last.
    plugin_commit: str = ""  # Of the repository that a marketplace's entry led to, which `tree` then shows.


def fetch(
    source: str,
    *,
    base: Path,
    cache: Path,
    env: Mapping[str, str],
    commit: str = "",
    keep: bool = True,
    progress: Callable[[str], None] = lambda message: None,
    network: bool = True,
    plugin: str = "",
) -> Fetched:
    """Return the files of a source.

    `commit` pins a git source. Without `keep`, the cache is read but not written. Without `network`, a git
    source comes from the cache or not at all. `plugin` tells whose tags a version range means.
    """
    if not source.strip() or not source.isprintable():
        raise Refusal("the source is empty or has control characters", "Name a pack, folder, archive or URL.")
    if source in bundled_names():
        return Fetched(_folder_tree(str(bundled.PACKS / source)), source, source)
    address, through_git = _locate(source, base, env)
    if address is None:
        raise _not_found(source, base, env)
    if not through_git:
        return _from_disk(address, env)
    from methodpack.sources.repository import fetch_repository  # Only git sources pay for importing this.

    found = fetch_repository(
        replace(address, plugin=plugin),
        commit,
        cache=cache,
        env=env,
        keep=keep,
        progress=progress,
        network=network,
    )
    return Fetched(
        found.tree, address.source, found.name, found.commit, found.version, found.notes, found.offline
    )


def local_path(source: str, base: Path, env: Mapping[str, str]) -> str | None:
    """Return the real path that `fetch` would read, whether or not it exists.

    The result is None for a bundled pack and for a remote URL. A malformed source is refused.
    """
    if source in bundled_names():
        return None
    address, through_git = _locate(source, base, env)
    if address is None:
        return os.path.realpath(_absolute(re.split("(?<!/)@|#|//", source)[0], base, env))
    if address.location.startswith("file://"):
        return _repository_at(_path_of_file_url(address.location))
    if through_git:
        return _repository_at(address.location) if os.path.isabs(address.location) else None
    return os.path.realpath(
        os.path.join(address.location, address.sub if os.path.isdir(address.location) else "")
    )


def is_repository(source: str, base: Path, env: Mapping[str, str]) -> bool:
    """Return whether `fetch` would read the source through git. A malformed source is refused."""
    return source not in bundled_names() and _locate(source, base, env)[1]


def as_first_released(source: str) -> Fetched | None:
    """Return a bundled pack as the first release had it, if it has changed since."""
    folder = bundled.PACKS / "first-release" / source
    return (
        Fetched(_folder_tree(str(folder)), source, source)
        if source in bundled_names() and folder.is_dir()
        else None
    )


@cache
def bundled_names() -> list[str]:
    return sorted(manifest.parent.name for manifest in bundled.PACKS.glob("*/pack.toml"))


def _locate(source: str, base: Path, env: Mapping[str, str]) -> tuple[SourceAddress | None, bool]:
    """Return the source's address, if it has one, and whether it is read through git."""
    if address := _local(source, base, env):
        return address, bool(address.ref) or _is_bare_repository(address.location)
    address = parse_remote(source)
    return address, address is not None


def _path_of_file_url(url: str) -> str:
    """Return the path as git finds it: git decodes first, then skips any host, bracketed or not."""
    rest = unquote(url.removeprefix("file://"), errors="surrogateescape")
    path = re.sub(r"^(?:(?:.*?@\[|\[)[^\]]*\])?[^/]*", "", rest, flags=re.DOTALL)
    if "\0" in path:
        raise Refusal("the URL has a NUL character", "Remove the %00.")
    return path.removeprefix("/") if os.name == "nt" else path or os.sep


def _repository_at(path: str) -> str:
    """Return where git ends up, given that it also tries PATH.git and follows a file that says "gitdir:"."""
    for candidate in (path, f"{path}.git"):
        if os.path.exists(f"{candidate}/.git") or _is_bare_repository(candidate):
            return os.path.realpath(candidate)
        if os.path.isfile(candidate):
            with suppress(OSError), open(candidate, "rb") as file:
                if pointer := re.match(rb"gitdir: ([^\0]*?)[\r\n]*(?:\0|\Z)", file.read(2**20)):
                    candidate = os.path.join(os.path.dirname(candidate), os.fsdecode(pointer[1]))
            return os.path.realpath(candidate)
    return os.path.realpath(path)


def _local(source: str, base: Path, env: Mapping[str, str]) -> SourceAddress | None:
    """Return the longest start of the source that exists, since a file's own name may hold @ or #."""
    if "://" in source:
        return None

    ends = [len(source), *(found.start() for found in reversed(list(re.finditer("[@#]|//", source))))]
    for end in filter(None, ends):
        path = _absolute(source[:end], base, env)
        # In "repo//sub@ref" the repository is "repo", though "repo//sub" exists too.
        if os.path.exists(path) and not ("//" in source[:end] and "@" in source[end:]):
            ref, sub = split_selectors(source[end:])
            return SourceAddress(path + source[end:], path, ref, sub)
    return None


def _absolute(path: str, base: Path, env: Mapping[str, str]) -> str:
    home = env.get("HOME") or env.get("USERPROFILE")
    if home and (path == "~" or path.startswith("~/")):
        path = home + path[1:]
    return os.path.normpath(os.path.join(base, path))


def _is_bare_repository(path: str) -> bool:
    return os.path.isfile(f"{path}/HEAD") and os.path.isdir(f"{path}/objects")


def _from_disk(address: SourceAddress, env: Mapping[str, str]) -> Fetched:
    if not os.path.isdir(address.location):
        from methodpack.sources.archive import archive_name, archive_tree  # Only archives pay for this.

        name = replace(address, location=archive_name(address.location)).name
        return Fetched(archive_tree(address.location, address.sub), address.source, name)
    folder = os.path.normpath(os.path.join(address.location, address.sub))
    if not Path(folder).resolve().is_relative_to(Path(address.location).resolve()):
        raise Refusal("this link leads outside the pack", "Name the folder itself.", path=folder)
    if not os.path.isdir(folder):
        raise Refusal(f"there is no folder '{address.sub}' here", "Mend the source.", path=address.location)
    return Fetched(_folder_tree(folder, env), folder, SourceAddress(folder, folder).name)


def _folder_tree(folder: str, env: Mapping[str, str] | None = None) -> Tree:
    from methodpack.sources.folder import folder_tree  # A run that has its snapshots reads no source.

    return folder_tree(folder, env)


def _not_found(source: str, base: Path, env: Mapping[str, str]) -> Refusal:
    kinds = "A source is a bundled pack, a folder, a zip or tar file, owner/repo or a git URL."
    if re.fullmatch(r"[\w-]+", source):
        near = unknown("pack", source, bundled_names()).hint
        return Refusal(f"'{source}' is neither a bundled pack nor a folder here", f"{near} {kinds}".strip())
    return Refusal("no such folder or file", kinds, path=_absolute(without_credentials(source), base, env))
