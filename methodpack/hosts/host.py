"""A profile applied to one machine and scope: its paths made absolute."""

from dataclasses import dataclass

from methodpack.hosts.profile import Layout, Profile
from methodpack.runtime.places import Places


def home_of(profile: Profile, places: Places) -> str:
    home = profile.home
    moved = places.env.get(home.variable, "").strip()
    return places.expand(f"{moved}/{home.suffix}" if moved else home.default)


@dataclass(frozen=True)
class Host:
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

    def path(self, pattern: str, pack: str = "") -> str:
        pattern = pattern.replace("{pack}", pack)
        if pattern.startswith("{home}"):
            return self.home + pattern.removeprefix("{home}")
        return self.places.expand(
            pattern if pattern.startswith(("~", "/")) else f"{self.places.project}/{pattern}"
        )

    def usable_roots(self, pack: str) -> list[str]:
        return [self.path(root, pack) for root in self.layout.skills]

    def all_roots(self, pack: str) -> list[str]:
        return [self.path(root, pack) for root in (*self.layout.skills, *self.layout.other_skills)]


def host_at(profile: Profile, places: Places, scope: str) -> Host:
    return Host(profile, places, scope, home_of(profile, places))
