"""Which ways of setting the mode reach a host, and why the others do not."""

from collections.abc import Iterator
from typing import NamedTuple

from methodpack.formats.wording import some
from methodpack.hosts.host import Host
from methodpack.intent import modes
from methodpack.intent.choices import sync_command
from methodpack.storage import Disk
from methodpack.wanted import Install, subfolders, switches
from methodpack.wanted.approval import how_to_approve, unapproved
from methodpack.wanted.cards import as_written
from methodpack.wanted.in_git import tracked_files
from methodpack.wanted.ranked_rules import RankedRule

BEYOND_FILES = "a variable, a config edited or deleted by hand, another scope's setting and `attach`"
IN_SUBFOLDERS = "the project's gate, guards and brake in a subfolder"
RUNNING = "`attach` and `detach` in a running conversation"


class Shortfall(NamedTuple):
    """Something that a user may expect to work on a host, and that is at most advice there."""

    what: str
    why: str
    fix: str = ""

    def __str__(self) -> str:
        return f"Not enforced: {self.what}, since {self.why}. {self.fix}".strip()


def shortfalls(disk: Disk, install: Install, host: Host) -> Iterator[Shortfall]:
    if install.has_rules and (gap := without_news(disk, install, host)):
        yield gap
    if gap := in_subfolders(disk, install, host):
        yield gap
    if is_plugin_unread(install, host):
        why = "it loads a project's plugin only in the project's root"
        yield Shortfall("listing the pack's parts in a subfolder", why, "Start it there.")
    yield from unhidden(disk, install, host)
    yield from unswitched(disk, install, host)


def is_plugin_unread(install: Install, host: Host) -> bool:
    return install.is_native(host) and install.scope != "user" and host.places.cwd != host.places.project


def unhidden(disk: Disk, install: Install, host: Host) -> Iterator[Shortfall]:
    """Yield what the pack's own scope fails to hide, or still hides, of a strict or disabled pack."""
    if not (written := as_written(disk, install)) or written.stored.strict != install.stored.strict:
        change = f"{'hiding' if install.stored.strict else 'listing'} the pack's parts"
        what = change if written else "the hosts, parts and costs that are shown here"
        yield Shortfall(what, "the config is newer than the files", f"Run `{sync_command(install.scope)}`.")
        return
    names: dict[str, list[str]] = {}
    for name, rule in switches.overruled_in_own_scope(disk, install, host).items():
        names.setdefault(_outranks(rule), []).append(name)
    for why, own in names.items():
        yield Shortfall(f"hiding {some(own)}", why, "Put that rule first, or remove it.")


def _outranks(rule: RankedRule) -> str:
    return f"your rule `{'.'.join(rule.keys)}` in {rule.path} outranks its switch"


def in_subfolders(disk: Disk, install: Install, host: Host) -> Shortfall | None:
    """Say so if the host skips the pack's hooks in a subfolder. Where that has no cure, say it only there."""
    places, what = disk.places, IN_SUBFOLDERS
    if any(subfolders.entries(install, host)):
        if subfolders.are_there(disk, install, host):
            return None
        if tracked_files(places, [host.path(host.layout.personal_hooks)]):
            why = f"git tracks {host.layout.personal_hooks}"
            return Shortfall(what, why, "Start it in the project's root.")
        return Shortfall(what, "this checkout has not been synced", "Run `methodpack sync`.")
    skips = host.layout.root_only and not host.layout.personal_hooks and install.own_events(host)
    if skips and places.cwd != places.project:
        return Shortfall(what, "it reads them only in the project's root", "Start it there.")
    return None


def unswitched(disk: Disk, install: Install, host: Host) -> Iterator[Shortfall]:
    """Yield what the host still has, or still lacks, of a pack that is switched in this project alone."""
    left: dict[tuple[bool, str], list[str]] = {}
    for each in switches.in_this_project(disk, install, host):
        why = each.caveat or ("" if each.thing else "it has no switch for that in a project")
        if each.thing and not each.is_set(disk):
            why = "its switch is not set, which `methodpack sync` does unless git tracks the file"
        elif rule := each.overruled_by(disk):
            why = _outranks(rule)
        if why and each.parts:
            left.setdefault((each.on, why), []).extend(part.name for part in each.parts)
    for (on, why), names in left.items():
        yield Shortfall(f"{'listing' if on else 'hiding'} {some(names)} here", why)
    in_block = install.has_bootstrap(host) and host.profile.bootstrap == "block"
    if in_block and install.stored.mode == "auto" and modes.narrowing(disk, install.name).disabled:
        why = "it stands in a file for all projects, and can only be set aside"
        yield Shortfall("leaving out the bootstrap here", why)


def without_news(disk: Disk, install: Install, host: Host) -> Shortfall | None:
    """Say so if no hook tells the host's conversations of a mode that its files do not show."""
    what = RUNNING if host.has_gate else BEYOND_FILES
    if install.has_news(host):
        if unapproved(disk, install, host).keys() & {"start", "news"}:
            return Shortfall(what, "our hooks await your approval", how_to_approve(disk, install, host))
        return None
    if host.takes_news:
        command = f"methodpack upgrade {install.name} --scope {install.scope}"
        return Shortfall(what, "the pack is pinned as the first release installed it", f"Run `{command}`.")
    elsewhere = host.profile.difference and install.scope != "user"
    return Shortfall(what, f"it has no hook that can say so{' in a project' * bool(elsewhere)}")


def follows_every_tier(disk: Disk, install: Install, host: Host) -> bool:
    return host.has_gate or not without_news(disk, install, host)
