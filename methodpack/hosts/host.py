"""A profile applied to one machine and scope: its paths made absolute."""

from dataclasses import dataclass
from functools import cached_property

from methodpack.hosts.profile import HookEvent, Layout, Profile, Wiring
from methodpack.runtime.places import Places


def home_of(profile: Profile, places: Places) -> str:
    home = profile.home
    if folder := places.env.get(home.override, "").strip():
        return places.expand(folder)
    moved = places.env.get(home.variable, "").strip()
    return places.expand(f"{moved}/{home.suffix}" if moved else home.default)


@dataclass(frozen=True, repr=False)
class Host:
    """One config folder of a host's, at one scope."""

    profile: Profile
    places: Places
    scope: str
    home: str

    @property
    def name(self) -> str:
        return self.profile.host

    @property
    def layout(self) -> Layout:
        return self.profile.user if self.scope == "user" else self.profile.project

    @property
    def events(self) -> dict[str, HookEvent]:
        """Those that can be listened to from this scope. A status line is personal."""
        return {
            name: event
            for name, event in self.profile.hooks.events.items()
            if self.layout.hooks and (name != "status" or self.scope == "user")
        }

    @property
    def all_events(self) -> dict[str, HookEvent]:
        """Those, and the further ones that only a plugin's hooks can listen to."""
        return self.events | self.profile.plugin_hooks.events if self.events else {}

    @property
    def has_gate(self) -> bool:
        return self.profile.bootstrap == "gate" and "start" in self.events

    @property
    def takes_news(self) -> bool:
        """Tell whether hooks can bring a conversation in step with the mode, and keep it so."""
        can_tell = "start" in self.events and "prompt" in self.events and self.events["prompt"].injects
        return can_tell and (self.has_gate or bool(self.profile.difference))

    @property
    def takes_block(self) -> bool:
        return any(self.scope in file.write for file in self.layout.instructions)

    def wiring_for(self, kind: str) -> list[Wiring]:
        """Return the ways in which each thing of a kind, such as each command, is written at this scope."""
        return [each for each in self.profile.wiring if each.each == kind and each.patterns(self.scope)]

    def path(self, pattern: str, pack: str = "") -> str:
        pattern = pattern.replace("{pack}", pack)
        if pattern not in self._paths:
            whole = pattern if pattern.startswith(("~", "/")) else f"{self.places.project}/{pattern}"
            whole = self.home + pattern.removeprefix("{home}") if pattern.startswith("{home}") else whole
            self._paths[pattern] = self.places.expand(whole)
        return self._paths[pattern]

    @cached_property
    def _paths(self) -> dict[str, str]:
        """Those worked out so far. Each skill asks for the same ones."""
        return {}

    def usable_roots(self, pack: str) -> list[str]:
        return self._roots(self.layout.skills, pack)

    def all_roots(self, pack: str) -> list[str]:
        return self._roots((*self.layout.skills, *self.layout.other_skills), pack)

    def _roots(self, patterns: tuple[str, ...], pack: str) -> list[str]:
        switches = self.layout.unread_with.items()
        unread = {root for variable, roots in switches if self.places.env.get(variable) for root in roots}
        return [self.path(root, pack) for root in patterns if root not in unread]


def host_at(profile: Profile, places: Places, scope: str) -> Host:
    return Host(profile, places, scope, home_of(profile, places))
