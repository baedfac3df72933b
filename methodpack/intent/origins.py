"""Reading a scope's sources, as far as the user has agreed to it."""

import os
import shlex
from collections.abc import Iterable
from pathlib import Path

from methodpack.errors import Refusal
from methodpack.formats.endings import lf
from methodpack.formats.patterns import regex
from methodpack.intent.choices import Choice, fingerprint
from methodpack.intent.lockfile import Pin
from methodpack.packs.model import MARKETPLACES
from methodpack.runtime.activation import MODES
from methodpack.runtime.git import run_git
from methodpack.runtime.places import Places, slashed
from methodpack.sources.fetch import Fetched, fetch, is_repository, local_path
from methodpack.storage import Disk, Options, digest, receipt
from methodpack.storage.receipt import PackRecord

_HAS_RANGE = regex("@[<>=!~^*]")  # Then each plugin goes by its own tags.


def fetch_source(
    disk: Disk, options: Options, source: str, base: str, commit: str = "", plugin: str = ""
) -> Fetched:
    """Return a source's files. One command fetches each source once, however many packs it gives."""
    key = (source, base, commit, plugin if _HAS_RANGE.search(source) else "")
    if key not in disk.fetched:
        disk.fetched[key] = fetch(
            source,
            base=Path(base),
            cache=Path(disk.places.data, "cache"),
            env=disk.places.env,
            commit=commit,
            keep=not options.dry_run,
            progress=options.progress,
            network=options.fetch,
            plugin=plugin,
        )
    return disk.fetched[key]


def fetch_pack(
    disk: Disk, options: Options, source: str, base: str, plugin: str, pin: Pin | None = None
) -> Fetched:
    """Return the files of one pack, following a marketplace's entry that leads to another repository."""
    fetched = fetch_source(disk, options, source, base, pin.commit if pin else "", plugin)
    if all(fetched.tree.kind(path) == "missing" for path in MARKETPLACES):
        return fetched
    from methodpack.sources.marketplace import followed  # Only a marketplace pays for importing this.

    def fetch_remote(address: str, commit: str) -> Fetched:
        return fetch_source(disk, options, address, disk.places.data, commit)

    return followed(fetched, plugin, pin.plugin_commit if pin else "", fetch_remote)


def portable(places: Places, scope: str, source: str) -> str:
    """Return the source as the scope records it. Dotfiles and committed files hold no path of one machine."""
    if scope == "user":
        homes = (places.home, slashed(os.path.realpath(places.home)))
        home = next((each for each in homes if f"{source}/".startswith(f"{each}/")), None)
        return f"~{source.removeprefix(home)}" if home else source
    if scope != "project" or not os.path.isabs(source):
        return source
    folder, mark, rest = source.partition("//")
    relative = slashed(os.path.relpath(folder, places.project))
    return f"{'' if relative.startswith('..') else './'}{relative}{mark}{rest}"


def base_of(places: Places, scope: str) -> str:
    """Return the folder from which a scope's relative sources count."""
    return places.home if scope == "user" else places.project


def source_files(disk: Disk, scope: str, source: str, names: Iterable[str]) -> set[str]:
    """Return the real paths of a pack's files, if its source is a folder on this machine."""
    folder = local_path(source, Path(base_of(disk.places, scope)), disk.places.env)
    return {f"{slashed(folder)}/{name}" for name in names} if folder else set()


def outside_path(disk: Disk, scope: str, source: str) -> str:
    """Return the real path of a project's source that can lead outside the project's files, or else nothing.

    Any git repository can, wherever it lies, since its files may say that its content is kept elsewhere.
    """
    base, env = Path(disk.places.project), disk.places.env
    path = slashed(local_path(source, base, env) or "") if scope != "user" else ""
    return path if path and (not disk.is_projects(path) or is_repository(source, base, env)) else ""


def agreed_origin(
    disk: Disk, options: Options, scope: str, name: str, choice: Choice, commit: str = ""
) -> str | None:
    """Return the `outside_path` of a source that may be read, or None if the user has not agreed to it.

    A cloned repository must not have files of this machine copied into its working tree.
    """
    places, source = disk.places, choice.source
    if not (path := outside_path(disk, scope, source)):
        return ""
    record = receipt.read(disk, scope).packs.get(name)
    agreed = (
        (record and (record.origin == path or _was_read_before(disk, scope, name, choice, record)))
        or any(word == source or disk.real(places.expand(word)) == path for word in options.sources)
        or (scope == "local" and _is_untracked(places))
    )
    if agreed or not is_repository(source, Path(places.project), places.env):
        return path if agreed else None
    # Whoever can name a commit knows that repository already, as with a remote one. Its working files stay
    # private, and one inside the project could be made to stand for another by the next pull.
    if commit or (record and record.origin == f"{path}#git"):
        return "" if disk.is_projects(path) else f"{path}#git"
    return None


def _was_read_before(disk: Disk, scope: str, name: str, choice: Choice, record: PackRecord) -> bool:
    """Tell whether the first release, which did not ask, installed from this very source here."""
    card = lf(disk.read(disk.places.card_file(scope, name)) or b"")
    # The repository can change where a link inside it leads, so such a source does not count.
    plainly_outside = choice.source.startswith(("../", "/", "~", "file://"))
    prints = (fingerprint(record.hash, mode, choice).encode() for mode in MODES)
    unchanged = digest(card) == record.card and any(each in card for each in prints)
    return record.origin is None and plainly_outside and unchanged


def _is_untracked(places: Places) -> bool:
    """Tell whether git lacks the local scope's config, so that it did not come with the repository."""
    done = run_git(["ls-files", "--", ":(icase)methodpack.local.toml"], places.project, places.env)
    came_as_link = os.path.islink(places.config_file("local"))
    return done is not None and not (done.returncode or done.stdout or came_as_link)


def not_agreed(disk: Disk, scope: str, source: str) -> Refusal:
    return Refusal(
        f"the source {source} can lead outside the project, at {outside_path(disk, scope, source)}",
        f"If you agree to its being read, run `methodpack sync --allow-source {shlex.quote(source)}` once.",
    )
