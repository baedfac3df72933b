"""Finding profiles, the bundled ones and the user's own, and the hosts on this machine."""

import os
import re
import shutil
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

from methodpack import bundled
from methodpack.errors import unknown
from methodpack.formats import schema
from methodpack.hosts.host import home_of
from methodpack.hosts.profile import Profile
from methodpack.hosts.validation import validated
from methodpack.runtime.files import decode, parse_toml, read_config
from methodpack.runtime.places import Places

# A bundled profile opens with its names, [home], [user] and [project]. This finds the first other table.
END_OF_OUTLINE = re.compile(r"(?m)^\[(?!home\]|user\]|project\])")


class Catalog(Mapping[str, Profile]):
    """Every profile by name. Bundled ones load when first asked for, since most commands need few."""

    def __init__(self, ours: Mapping[str, Path], loaded: dict[str, Profile]) -> None:
        self._ours, self._loaded = ours, loaded
        self._names = sorted({*ours, *loaded})
        self._replaced = set(loaded)
        self._outlines: dict[str, Profile] = {}

    def __getitem__(self, name: str) -> Profile:
        if name not in self._loaded:
            self._loaded[name] = _load(self._ours[name], self._ours)[0]
        return self._loaded[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __contains__(self, name: object) -> bool:
        return name in self._ours or name in self._loaded

    def outlines(self, mentioning: str = "") -> list[Profile]:
        """Return the profiles with only their names, folders and instruction files, which parse quickly.

        With a regular expression, bundled ones in whose text it is not found may be left out.
        """
        pattern = re.compile(f"{mentioning}|^extends", re.MULTILINE)
        for name, path in self._ours.items():
            if name not in self._loaded and name not in self._outlines and pattern.search(_outline(path)):
                self._outlines[name] = _load(path, self._ours, _outline)[0]
        known = self._outlines | self._loaded
        return [known[name] for name in self._names if name in known]

    def with_fallbacks(self) -> list[Profile]:
        """Return at least the outlines in which one instruction file hides another."""
        return self.outlines(r"unless(_filled)? *=")

    def as_first_released(self, profile: Profile) -> Profile:
        """Return the profile for a pin of the first release, whose committed files must stay as they are."""
        path = bundled.PROFILES / "first-release" / f"{profile.name}.toml"
        return _load(path, self._ours)[0] if profile.name not in self._replaced and path.exists() else profile

    def __len__(self) -> int:
        return len(self._names)


def load_catalog(places: Places) -> Catalog:
    """Return every profile. A user's file replaces the bundled one of the same name."""
    files = (name.rpartition(".") for name in os.listdir(bundled.PROFILES))
    ours = {name: bundled.PROFILES / f"{name}.toml" for name, _, suffix in files if suffix == "toml"}
    theirs = sorted(Path(places.config, "profiles").glob("*.toml"))
    return Catalog(ours, {path.stem: validated(*_load(path, ours), path) for path in theirs})


def _text(path: Path) -> str:
    return decode(read_config(path) or b"", path)


def _outline(path: Path) -> str:
    return END_OF_OUTLINE.split(path.read_bytes().decode(), maxsplit=1)[0]


def _load(path: Path, bases: Mapping[str, Path], read: Callable[[Path], str] = _text) -> tuple[Profile, str]:
    """Return a profile and its text. `extends` takes the top-level keys that it lacks from a bundled one."""
    data = parse_toml(text := read(path), path)
    while "extends" in data:
        if (base := str(data.pop("extends"))) not in bases:
            raise unknown("profile", base, list(bases)).at(path)
        data = parse_toml(read(bases[base]), bases[base]) | data
    return schema.convert({"host": path.stem, **data, "name": path.stem}, Profile, text, path), text


def find_profile(catalog: Catalog, word: str, mode: str = "auto") -> Profile:
    """The profile that a host's name, an alias or a profile's name stands for in this mode."""
    name = word.strip().lower()
    others = () if name in catalog else catalog.outlines(re.escape(name))
    name = next((each.name for each in others if each.default and name in (each.host, *each.aliases)), name)
    if name not in catalog:
        raise unknown("host", word, sorted({*catalog, *(each.host for each in catalog.outlines())}))
    if not (named := catalog[name]).mode:
        return named
    tied = (each for each in catalog.outlines("^mode") if (each.host, each.mode) == (named.host, mode))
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

    return sorted({each.host for each in catalog.outlines() if each.default and present(each)})


def _is_in_use(folder: str) -> bool:
    """Tell whether a config folder is a host's. Installers make one with only skills for hosts not there."""
    try:
        names = set(os.listdir(folder)) - {".DS_Store"}
    except OSError:
        return os.path.isdir(folder)
    if names == {"agent"}:  # Some hosts keep their skills in agent/skills.
        return _is_in_use(f"{folder}/agent")
    return names != {"skills"}
