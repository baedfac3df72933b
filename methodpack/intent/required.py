"""Finding and loading a pack that another one requires."""

import os
from pathlib import Path

from msgspec.structs import replace

from methodpack.errors import Refusal
from methodpack.formats.patterns import regex
from methodpack.intent import marketplaces, origins
from methodpack.intent.choices import Choice
from methodpack.intent.lockfile import Pin
from methodpack.intent.members import Member, from_source
from methodpack.intent.refs import git_address, spelled
from methodpack.intent.requirements import install_command
from methodpack.packs import plugins
from methodpack.packs.model import Requirement
from methodpack.packs.names import valid_pack_name
from methodpack.packs.ranges import allows
from methodpack.packs.reading import Reading
from methodpack.packs.tree import contained
from methodpack.runtime.places import Places, inside, slashed
from methodpack.sources.address import RANGE_SIGNS
from methodpack.sources.fetch import bundled_names, is_repository, local_path
from methodpack.sources.marketplace import is_off_this_machine
from methodpack.sources.versions import number_in
from methodpack.storage import Disk, Options

_NEARBY = regex(r"\.\.?(/\w[\w.-]*)+/?")


def fits(wanted: str, pin: Pin) -> bool:
    return allows(wanted, number_in(pin.version))


def locate(
    disk: Disk, options: Options, scope: str, wish: Requirement, user: tuple[str, Choice], before: Choice
) -> Choice | None:
    """Return the choice for what the pack `user` requires, or None for a plugin that no known list has."""
    places, (name, choice), plugin = disk.places, user, wish.plugin or wish.name
    if origins.agreed_origin(disk, options, scope, name, choice) is None:
        raise origins.not_agreed(disk, scope, choice.source)
    if wish.marketplace and wish.marketplace in marketplaces.read(disk):
        source = origins.portable(places, scope, marketplaces.source_of(disk, wish.marketplace))
        return replace(before, source=source, plugin=plugin)
    if wish.marketplace:  # What came from a marketplace that was removed since can still be upgraded.
        return replace(before, source=_unranged(places, scope, before.source)) if before.source else None
    # A plugin's source is its whole marketplace, where the plugin beside it goes by its name.
    if wish.source and not (choice.plugin and _NEARBY.fullmatch(wish.source)):
        return replace(before, source=_named(places, scope, wish.source, choice.source), plugin=wish.plugin)
    source = _unranged(places, scope, choice.source)
    tree = origins.fetch_source(disk, options, source, origins.base_of(places, scope)).tree
    is_listed = any(each.name == plugin for each in plugins.offered(Reading(tree)))
    return replace(before, source=source, plugin=plugin) if is_listed else None


def load(
    disk: Disk, options: Options, scope: str, name: str, choice: Choice, wanted: str, may_read: bool
) -> Member:
    """Return the pack as it is now or, if that does not fit the range, at its newest tag that does.

    `may_read` agrees to a source that is outside the project, on the user's behalf.
    """

    def read(choice: Choice) -> Member:
        agreed = options._replace(sources=[*options.sources, *[choice.source] * may_read])
        if origins.agreed_origin(disk, agreed, scope, name, choice) is None:
            command = install_command(scope, name, choice)
            cause = origins.not_agreed(disk, scope, choice.source).cause
            raise Refusal(cause, f"If you agree to its being read, run `{command}` in the project's folder.")
        member = from_source(disk, agreed, scope, valid_pack_name(name), choice)
        if member.offline:
            raise Refusal("it cannot be reached", "Check the network and run again.", path=choice.source)
        return member

    member = read(choice)
    if fits(wanted, member.pin):
        return member
    address = git_address(disk.places, scope, choice.source)
    if address is None or member.pin.plugin_commit:  # The marketplace decides the commit of such a plugin.
        raise Refusal(f"{choice.source} has {member.pin.version or 'no version number'}")
    ref = wanted if wanted.startswith(RANGE_SIGNS) else f"={wanted}"
    return read(replace(choice, source=spelled(replace(address, ref=ref))))


def _named(places: Places, scope: str, source: str, users: str) -> str:
    """Return a source that a pack names. Of this machine's files it may name only a folder beside it."""
    if source in bundled_names():
        return source
    if is_off_this_machine(source):
        return marketplaces.as_url(source)
    base = Path(origins.base_of(places, scope))
    if _NEARBY.fullmatch(source) and is_repository(users, base, places.env):
        address = git_address(places, scope, _unranged(places, scope, users))
        if address and (sub := contained(address.sub, source)) is not None:
            return spelled(replace(address, sub=sub))
    elif _NEARBY.fullmatch(source) and os.path.isdir(folder := local_path(users, base, places.env) or ""):
        beside = slashed(os.path.realpath(f"{folder}/{source}"))
        if inside(beside, slashed(os.path.dirname(folder))):
            return origins.portable(places, scope, beside)
    hint = "It can name a remote source, or as ../NAME a folder beside its own, in the same repository."
    raise Refusal(f"a pack from {users} cannot require the source {source!r}", hint)


def _unranged(places: Places, scope: str, source: str) -> str:
    """Return the source without its range, which is about one pack's versions. A branch or a tag stays."""
    address = git_address(places, scope, source)
    return spelled(replace(address, ref="")) if address and address.ref.startswith(RANGE_SIGNS) else source
