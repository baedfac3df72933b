"""Loading a scope's members: each pack at its pinned version, from the stored snapshot or its source."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain

from methodpack import __version__
from methodpack.errors import Refusal, naming
from methodpack.intent import origins
from methodpack.intent.choices import Choice, choices_file
from methodpack.intent.lockfile import Pin, lock_file, out_of_date, read_pins
from methodpack.packs.model import LOADER, SKILLS_ONLY, Pack
from methodpack.packs.tree import Tree, content_hash, tree_of
from methodpack.sources.fetch import Fetched, as_first_released, bundled_names
from methodpack.storage import Disk, Options, digest, receipt, snapshots


@dataclass(frozen=True, eq=False, repr=False)
class Member:
    """One pack of a scope, loaded at one version."""

    choice: Choice
    pin: Pin
    pack: Pack
    folder: str  # The name of its source.
    new_homes: Mapping[str, str] = field(default_factory=dict)  # Hosts' config folders to add, by host.
    notes: tuple[str, ...] = ()  # What the user should know about how it was got.
    offline: bool = False  # Its remote could not be reached, so it came from the cache.
    origin: str = ""  # The real path of its source, if that is outside the project and the user agreed to it.
    listing: str = ""  # A digest of its source's file names and sizes, and of how it was asked for.

    @property
    def is_bundled(self) -> bool:
        return self.choice.source in bundled_names()

    @property
    def has_more(self) -> bool:
        """Whether it is known to be a plugin of which only the skills are installed."""
        is_plugin = any(".claude-plugin/" in path for path in self.pack.sources)
        return self.pack.loader == SKILLS_ONLY or (self.pack.loader < SKILLS_ONLY and is_plugin)


def read_pack(tree: Tree, folder: str, name: str, plugin: str, prefix: str, loader: int = LOADER) -> Pack:
    # With YAML, a sixth of the time of a run that has a snapshot.
    from methodpack.intent.supplements import supplemented
    from methodpack.packs.load import load

    return supplemented(load(tree, folder, name=name, plugin=plugin, prefix=prefix, loader=loader), tree)


def read_unless_known(
    disk: Disk, scope: str, fetched: Fetched, name: str, plugin: str, prefix: str, old: Pin | None = None
) -> tuple[Pack, str]:
    """Return the pack and its `listing`. A source that is as it was when installed is not loaded again."""
    asked = (__version__, LOADER, _is_old(old), fetched.name, name, plugin, prefix, fetched.tree.listing())
    listing = digest(repr(asked).encode())[:32]
    for record in receipt.read(disk, scope).packs.values():
        pack = snapshots.restore(disk, record.snapshot) if record.listing == listing else None
        if pack and fetched.tree.read(list(pack.sources)) == pack.sources:
            return pack, listing
    return _read_anew(fetched, name, plugin, prefix, old), listing


def _read_anew(fetched: Fetched, name: str, plugin: str, prefix: str, old: Pin | None) -> Pack:
    """Return the pack under the newest rules that leave its files where the `old` pin has them."""
    read = partial(read_pack, fetched.tree, fetched.name, name, plugin, prefix)
    if not _is_old(old):
        return read()
    with suppress(Refusal):  # A fault in the rest of a plugin does not concern its skills.
        if not ((pack := read()).plugin or pack.requires):
            return pack
    return read(SKILLS_ONLY)


def _is_old(pin: Pin | None) -> bool:
    return pin is not None and pin.loader <= SKILLS_ONLY


def _version(tag: str, choice: Choice, pack: Pack) -> str:
    """Return the tag, if any. A marketplace's bare tag says nothing of the version of one of its plugins."""
    if tag and choice.plugin and pack.version:
        from methodpack.packs.ranges import parse_version  # Slow to load, and most sources have no tag.

        return pack.version if parse_version(tag) else tag
    return tag or pack.version


def member_of(fetched: Fetched, choice: Choice, pack: Pack) -> Member:
    version = _version(fetched.version, choice, pack)
    pin = Pin(
        choice.source,
        content_hash(pack.sources),
        version,
        fetched.commit,
        pack.loader,
        fetched.plugin_commit,
        pack.requires,
    )
    return Member(choice, pin, pack, fetched.name, notes=fetched.notes, offline=fetched.offline)


def from_source(
    disk: Disk,
    options: Options,
    scope: str,
    name: str,
    choice: Choice,
    pin: Pin | None = None,
    whole: bool = False,
) -> Member:
    """Read the pack at the pin's commit and under its loader's rules, or else as it is now.

    A plugin of which only the skills are installed stays that way, unless it is wanted `whole`.
    """
    places, commit = disk.places, pin.commit if pin else ""
    with naming(choices_file(places, scope)):
        origin = origins.agreed_origin(disk, options, scope, name, choice, commit)
        if origin is None:
            raise origins.not_agreed(disk, scope, choice.source)
        base = origins.base_of(places, scope)
        fetched = origins.fetch_pack(disk, options, choice.source, base, choice.plugin, pin)
    if pin:
        pack = read_pack(fetched.tree, fetched.name, name, choice.plugin, choice.prefix, pin.loader)
    else:
        old = None if whole else read_pins(disk, scope).get(name)
        pack = _read_anew(fetched, name, choice.plugin, choice.prefix, old)
    return replace(member_of(fetched, choice, pack), origin=origin)


def at_pin(disk: Disk, options: Options, scope: str, name: str, choice: Choice, pin: Pin | None) -> Member:
    """Return the pinned version. The source is read only when this machine has no snapshot of it."""
    if pin is None or pin.source != choice.source:
        if options.frozen:
            raise out_of_date(disk.places, scope)
        return from_source(disk, options, scope, name, choice)
    # Another receipt may have it: this checkout may be a worktree, or have been moved.
    receipts = chain([receipt.read(disk, scope)], receipt.others(disk, scope))
    records = (record for each in receipts for record in each.packs.values() if record.hash == pin.hash)
    way = (name, choice.plugin, choice.prefix, pin.loader)
    own = [each for each in [receipt.read(disk, scope).packs.get(name)] if each and each.hash == pin.hash]
    for snapshot in (record.snapshot for record in chain(own, records)):
        if pack := snapshots.restore(disk, snapshot):
            if (*snapshot.loaded_as, snapshot.loader) != way:
                pack = read_pack(tree_of(pack.sources), snapshot.folder, *way)
            origin = origins.agreed_origin(disk, options, scope, name, choice)
            return Member(choice, pin, pack, snapshot.folder, origin=origin or "")
    member = from_source(disk, options, scope, name, choice, pin)
    if member.pin.hash != pin.hash and (earlier := as_first_released(choice.source)):
        member = member_of(earlier, choice, read_pack(earlier.tree, earlier.name, *way))
    if member.pin.hash == pin.hash:
        return replace(member, pin=pin)
    if options.frozen or pin.commit or pin.plugin_commit:
        raise Refusal(
            f"the content of {name} at {choice.source} is not what the lock file pins",
            f"If you trust the source as it is now, delete the entry for {name} and run `methodpack sync`.",
            path=lock_file(disk.places, scope),
        )
    # Not under the pin's rules: a repository could otherwise choose the first, which take ignored files too.
    member = from_source(disk, options, scope, name, choice)
    note = f"{name}: the pinned version is not on this machine, so {choice.source} is taken as it is now."
    return replace(member, notes=(*member.notes, note))
