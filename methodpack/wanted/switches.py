"""The hosts' own switches, which turn a pack or some of its parts off with no file of the pack's changed."""

from collections.abc import Iterator, Sequence

from msgspec import Struct
from msgspec.structs import replace

from methodpack.hosts.host import Host, host_at
from methodpack.hosts.profile import Switch
from methodpack.intent import modes
from methodpack.intent.choices import read_choices
from methodpack.packs.model import Component
from methodpack.runtime.placeholders import fill
from methodpack.runtime.places import ancestors, inside
from methodpack.storage import Disk, receipt
from methodpack.wanted.adapting import flat_name
from methodpack.wanted.install import Install
from methodpack.wanted.instruction_files import read_setting
from methodpack.wanted.model import Thing, WantedFile, WantedPart
from methodpack.wanted.ranked_rules import RankedRule, deciding
from methodpack.wanted.wiring import thing_of

STAND_IN = b"\ndescription: Switched off in this project"  # In the skill that takes another's place.
UNTRUSTED = "its switch works only once you have trusted this project"


class Switching(Struct, frozen=True):
    """Some parts of a pack that are to be turned off or on, and what does that if the host has a way."""

    parts: Sequence[Component]
    on: bool
    thing: Thing | None = None
    caveat: str = ""
    ranked_in: Sequence[str] = ()
    off: object = None  # The value that turns a part off.

    def overruled_by(self, disk: Disk) -> RankedRule | None:
        """Return the user's own rule that outranks the switch, and has the opposite effect."""
        if not (self.ranked_in and isinstance(self.thing, WantedPart)):
            return None
        rule = deciding(disk, self.ranked_in, self.thing.part.address.keys)
        return rule if rule and (rule.value == self.off) == self.on else None

    def is_set(self, disk: Disk) -> bool:
        if isinstance(self.thing, WantedFile):
            return bool(disk.entry(self.thing.path))
        wanted = self.thing and (self.thing.part.path, self.thing.part.address)
        return any((each.path, each.address) == wanted for each in receipt.read(disk, "local").parts)

    def works(self, disk: Disk) -> bool:
        return not self.caveat and self.is_set(disk) and not self.overruled_by(disk)


def of_own_scope(disk: Disk, install: Install, host: Host) -> Iterator[Thing]:
    if install.is_switched_off(host):
        parts = [(each, False) for each in listed(install, host) if each.kind != "subagent"]
        yield from (
            each.thing for each in _switch(disk, install, host, install.scope, parts, False) if each.thing
        )


def in_this_project(disk: Disk, install: Install, host: Host) -> Iterator[Switching]:
    """Yield what the local scope must switch, for the pack to be as all the scopes together want it."""
    here = modes.narrowing(disk, install.name)
    wishes = ((each, not (here.disabled or here.hides(each))) for each in listed(install, host))
    parts = [(each, on) for each, on in wishes if on == install.stored.disabled]
    whole = None if here.disabled == install.stored.disabled else not here.disabled
    return _switch(disk, install, host, "local", parts, whole)


def overruled_in_own_scope(disk: Disk, install: Install, host: Host) -> dict[str, RankedRule]:
    """Return the user's rule for each skill that a strict or disabled pack's own scope fails to hide."""
    if not (install.stored.strict and any(each.ranked_in for each in host.profile.switches)):
        return {}
    if install.stored.disabled and not modes.narrowing(disk, install.name).disabled:  # It is enabled here.
        return {}
    skills = [(each, False) for each in listed(install, host) if each.kind == "skill"]
    found = _switch(disk, install, host, "local", skills, None)  # Every scope's switch has the same keys.
    return {each.parts[0].key: rule for each in found if (rule := each.overruled_by(disk))}


def name_on(install: Install, host: Host, part: Component) -> str:
    """Return the name under which the host lists a skill, command or subagent."""
    if part.kind == "skill":
        return f"{install.name}:{part.path.rpartition('/')[2]}" if install.is_native(host) else part.folder
    is_flat = part.kind == "subagent" and not install.is_native(host)
    return flat_name(install.name, part) if is_flat else f"{install.name}:{part.name}"


def listed(install: Install, host: Host) -> list[Component]:
    """Return the parts that the host would offer to the model."""
    kinds = ["command"] * host.profile.loads_plugins
    kinds += ["subagent"] * bool(install.is_native(host) or host.wiring_for("subagent"))
    parts = (*install.skills, *(each for each in install.components if each.kind in kinds))
    return [each for each in parts if not each.explicit_only]


def _switch(
    disk: Disk,
    install: Install,
    host: Host,
    scope: str,
    parts: Sequence[tuple[Component, bool]],
    whole: bool | None,
) -> Iterator[Switching]:
    """Yield how these parts are switched. `whole` turns the pack itself on or off, which may be one step."""
    if whole is None and not parts:
        return
    elsewhere = any(install.name in read_choices(disk, each) for each in ("project", "local"))
    facts = {"plugin"} if install.is_native(host) else set() if elsewhere else {"free-name"}
    usable = [
        each
        for each in host.profile.switches
        if scope in each.path and facts.issuperset(each.when) and facts.isdisjoint(each.unless)
    ]
    unheeded = [each for each in usable if each.trust and not _is_trusted(disk, host, each)]

    def switching(kind: str, name: str, covered: Sequence[Component], on: bool) -> Switching:
        switch = next(
            (each for each in usable if each.each == kind and (each.on is not None or not on)), None
        )
        if kind == "skill" and "free-name" in facts and _has_namesake(disk, host, name):
            return Switching(covered, on, None, "the project has a skill of that name, which would go too")
        if switch is None:
            return Switching(covered, on)
        wiring = replace(switch, value=switch.on) if on else switch
        thing = _thing(install, host, scope, wiring, name)
        ranked_in = list(map(host.path, switch.ranked_in))
        caveat = UNTRUSTED if switch in unheeded else switch.caveat
        return Switching(covered, on, thing, caveat, ranked_in, switch.value)

    if whole is not None and (one := switching("pack", "", [each for each, _ in parts], whole)).thing:
        yield one
    else:
        yield from (switching(each.kind, name_on(install, host, each), [each], on) for each, on in parts)


def _is_trusted(disk: Disk, host: Host, switch: Switch) -> bool:
    """Tell whether the host heeds the switch here. The nearest folder that the user has decided on counts."""
    folders = [{"folder": each, "home": "{home}"} for each in ancestors(disk.places.project)]
    values = (read_setting(disk, host, each, folder)[1] for each in switch.trust for folder in folders)
    return next((each for each in values if each is not None), None) in switch.trusted


def _thing(install: Install, host: Host, scope: str, switch: Switch, name: str) -> Thing:
    values = {"pack": install.name, "name": name}
    path = host.path(fill(switch.patterns(scope)[-1], values | {"home": "{home}"}))
    return thing_of(install, path, switch, values)


def is_stand_in(disk: Disk, path: str) -> bool:
    return inside(path, disk.places.project) and STAND_IN in (disk.read(path) or b"")


def _has_namesake(disk: Disk, host: Host, name: str) -> bool:
    paths = (
        f"{root}/{name}/SKILL.md" for root in host_at(host.profile, disk.places, "project").all_roots("")
    )
    return any(disk.entry(each) and not is_stand_in(disk, each) for each in paths)
