"""Finding profiles, the bundled ones and the user's own, and the hosts on this machine."""

import os
import re
import shutil
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from methodpack import bundled
from methodpack.errors import unknown
from methodpack.formats import schema
from methodpack.hosts.host import home_of
from methodpack.hosts.profile import Profile
from methodpack.hosts.validation import validated
from methodpack.runtime.files import decode, parse_toml, read_config
from methodpack.runtime.places import Places

FALLBACK_KEY = re.compile(rb"unless(_filled)? *=")


class Catalog(Mapping[str, Profile]):
    """Every profile by name. Bundled ones load when first asked for, since most commands need few."""

    def __init__(self, ours: Mapping[str, Path], loaded: dict[str, Profile]) -> None:
        self._ours, self._loaded = ours, loaded
        self._names = sorted({*ours, *loaded})

    def __getitem__(self, name: str) -> Profile:
        if name not in self._loaded:
            self._loaded[name] = _load(self._ours[name], self._ours)[0]
        return self._loaded[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def with_fallbacks(self) -> list[Profile]:
        """At least those in which one instruction file hides another, found without parsing the rest."""
        mentioned = {name for name, path in self._ours.items() if FALLBACK_KEY.search(path.read_bytes())}
        return [self[name] for name in sorted({*mentioned, *self._loaded})]

    def __len__(self) -> int:
        return len(self._names)


def load_catalog(places: Places) -> Catalog:
    """A user's file replaces the bundled one of the same name."""
    ours = {path.stem: path for path in bundled.PROFILES.glob("*.toml")}
    theirs = sorted(Path(places.config, "profiles").glob("*.toml"))
    return Catalog(ours, {path.stem: validated(*_load(path, ours), path) for path in theirs})


def _load(path: Path, bases: Mapping[str, Path]) -> tuple[Profile, str]:
    text = decode(read_config(path) or b"", path)
    data = _extend(parse_toml(text, path), path, bases)
    return schema.convert({"host": path.stem, **data, "name": path.stem}, Profile, text, path), text


def _extend(data: dict[str, Any], path: Path, bases: Mapping[str, Path]) -> dict[str, Any]:
    """`extends` takes every top-level key that this file does not set from a bundled profile."""
    if "extends" not in data:
        return data
    base = str(data.pop("extends"))
    if base not in bases:
        raise unknown("profile", base, list(bases)).at(path)
    return _extend(parse_toml(bases[base].read_text("utf-8")), bases[base], bases) | data


def find_profile(catalog: Catalog, word: str, mode: str = "auto") -> Profile:
    """The profile that a host's name, an alias or a profile's name stands for in this mode."""
    name = word.strip().lower()
    named = catalog.get(name) or next(
        (each for each in catalog.values() if each.default and name in (each.host, *each.aliases)), None
    )
    if named is None:
        raise unknown("host", word, sorted({*catalog, *(each.host for each in catalog.values())}))
    if not named.mode:
        return named
    return next((each for each in catalog.values() if (each.host, each.mode) == (named.host, mode)), named)


def recorded_name(profile: Profile) -> str:
    """How a profile is written in a list of hosts."""
    return profile.host if profile.default or profile.mode else profile.name


def detect(catalog: Catalog, places: Places) -> list[str]:
    """The hosts whose config folder exists or whose program is on PATH."""

    def present(profile: Profile) -> bool:
        if profile.home.default != "~" and os.path.isdir(home_of(profile, places)):
            return True
        return bool(profile.program and shutil.which(profile.program, path=places.env.get("PATH", "")))

    return sorted({each.host for each in catalog.values() if each.default and present(each)})
