"""Finding profiles, the bundled ones and the user's own, and the hosts on this machine."""

import os
import re
import shutil
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path
from typing import Any

import rtoml

from methodpack import bundled
from methodpack.errors import unknown
from methodpack.formats import schema
from methodpack.hosts.host import home_of
from methodpack.hosts.profile import Profile
from methodpack.runtime.files import decode, parse_toml, read_bytes, read_config
from methodpack.runtime.places import Places


class Catalog(Mapping[str, Profile]):
    """Every profile by name. Bundled ones load when first asked for, since most commands need few."""

    def __init__(self, ours: Collection[str], loaded: dict[str, Profile]) -> None:
        self._ours, self._loaded = ours, loaded
        self._names = sorted({*ours, *loaded})
        self._replaced = set(loaded)

    def __getitem__(self, name: str) -> Profile:
        if name not in self._loaded:
            self._loaded[name] = _bundled(_path(name), self._ours)
        return self._loaded[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __contains__(self, name: object) -> bool:
        return name in self._ours or name in self._loaded

    def mentioning(self, words: str) -> list[Profile]:
        """Return at least the profiles in whose text a regular expression is found, and parse no others."""
        pattern = re.compile(f"{words}|^extends", re.MULTILINE)
        return [self[name] for name in self if name in self._loaded or pattern.search(_text(_path(name)))]

    def with_fallbacks(self) -> list[Profile]:
        """Return at least the profiles in which one instruction file hides another."""
        return self.mentioning(r"unless(_filled)? *=")

    def as_first_released(self, profile: Profile) -> Profile:
        """Return the profile for a pin of the first release, whose committed files must stay as they are."""
        path = bundled.PROFILES / "first-release" / f"{profile.name}.toml"
        return _bundled(path, self._ours) if profile.name not in self._replaced and path.exists() else profile

    def __len__(self) -> int:
        return len(self._names)


def load_catalog(places: Places) -> Catalog:
    """Return every profile. A user's file replaces the bundled one of the same name."""
    ours = {each.removesuffix(".toml") for each in os.listdir(bundled.PROFILES) if each.endswith(".toml")}
    theirs = sorted(Path(places.config, "profiles").glob("*.toml"))
    return Catalog(ours, {path.stem: _users(path, ours) for path in theirs})


def _path(name: str) -> Path:
    return bundled.PROFILES / f"{name}.toml"


def _text(path: Path) -> str:
    return read_bytes(str(path)).decode()


def _bundled(path: Path, bases: Collection[str]) -> Profile:
    # Ten times as fast as the parser for users' files, whose messages ours do not need.
    return _profile(rtoml.loads(text := _text(path)), text, path, bases)


def _users(path: Path, bases: Collection[str]) -> Profile:
    from methodpack.hosts.validation import validated  # Few users have a profile of their own.

    text = decode(read_config(path) or b"", path)
    return validated(_profile(parse_toml(text, path), text, path, bases), text, path)


def _profile(data: dict[str, Any], text: str, path: Path, bases: Collection[str]) -> Profile:
    """Return a file's profile. `extends` takes the top-level keys that it lacks from a bundled one."""
    while "extends" in data:
        if (base := str(data.pop("extends"))) not in bases:
            raise unknown("profile", base, sorted(bases)).at(path)
        data = rtoml.loads(_text(_path(base))) | data
    return schema.convert({"host": path.stem, **data, "name": path.stem}, Profile, text, path)


def find_profile(catalog: Catalog, word: str, mode: str = "auto") -> Profile:
    """The profile that a host's name, an alias or a profile's name stands for in this mode."""
    name = word.strip().lower()
    others = () if name in catalog else catalog.mentioning(re.escape(name))
    name = next((each.name for each in others if each.default and name in (each.host, *each.aliases)), name)
    if name not in catalog:
        raise unknown("host", word, sorted({*catalog, *(each.host for each in catalog.values())}))
    if not (named := catalog[name]).mode:
        return named
    tied = (each for each in catalog.mentioning("^mode") if (each.host, each.mode) == (named.host, mode))
    return catalog[next(tied, named).name]


def recorded_name(profile: Profile) -> str:
    """How a profile is written in a list of hosts."""
    return profile.host if profile.default or profile.mode else profile.name


def detect(catalog: Catalog, places: Places) -> list[str]:
    """Return the hosts that have a config folder, or whose program is on PATH."""

    def present(profile: Profile) -> bool:
        is_sign = os.path.isdir if profile.home.skills_suffice else _is_in_use
        if profile.home.default != "~" and is_sign(home_of(profile, places)):
            return True
        return bool(profile.program and shutil.which(profile.program, path=places.env.get("PATH", "")))

    return sorted({each.host for each in catalog.values() if each.default and present(each)})


def _is_in_use(folder: str) -> bool:
    """Tell whether a config folder is a host's. Installers make one with only skills for hosts not there."""
    try:
        names = set(os.listdir(folder)) - {".DS_Store"}
    except OSError:
        return os.path.isdir(folder)
    if names == {"agent"}:  # Some hosts keep their skills in agent/skills.
        return _is_in_use(f"{folder}/agent")
    return names != {"skills"}
