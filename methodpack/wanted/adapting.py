"""Fitting a pack's text to one place: its paths lead to its files, and its names to its subagents."""

import re
from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property

from methodpack.packs.model import SKILLS_ONLY, Component, Content
from methodpack.packs.names import MAX_SUBAGENT_NAME, kebab
from methodpack.packs.paths import Pointer, map_of, may_point
from methodpack.runtime.places import Places, inside
from methodpack.storage import digest
from methodpack.wanted import launcher
from methodpack.wanted.install import Install


def shared_folder(install: Install) -> str:
    """Return the plugin's folder for the hosts that load no plugins."""
    places = install.hosts[0].places
    above = places.data if install.scope == "user" else f"{places.project}/.methodpack"
    return f"{above}/plugins/{install.name}"


def flat_name(pack: str, component: Component) -> str:
    """Return a name for a host that knows no `pack:` prefix. Many plugins share names such as `reviewer`."""
    name = kebab(component.name, MAX_SUBAGENT_NAME)
    if name and len(full := name if name.startswith(f"{pack}-") else f"{pack}-{name}") <= MAX_SUBAGENT_NAME:
        return full
    mark = digest(f"{pack}:{component.name}".encode())[:6]
    return f"{(name or pack)[: MAX_SUBAGENT_NAME - 7].rstrip('-')}-{mark}"


class Adapter:
    """Adapts files for the hosts that read one skill root. Without a root, it is for the shared folder."""

    def __init__(self, install: Install, root: str, native: bool) -> None:
        """With `native`, a host that fills in the plugin's variables and knows its names reads the files."""
        self._install, self._root, self._native = install, root, native
        self._places: Places = install.hosts[0].places
        self._map = map_of(install.pack)
        self._plugin = (native and install.plugin_folders.get(root)) or shared_folder(install)
        self._only_native = native and all(each.profile.loads_plugins for each in install.roots.get(root, ()))

    def component(self, component: Component) -> Component:
        owner = component.name if component.kind == "skill" else ""
        files = self.files(component.files, owner)
        return component if files is component.files else replace(component, files=files)

    def files(self, files: Mapping[str, Content], skill: str = "") -> Mapping[str, Content]:
        may_change = self._subagents or any(may_point(each.data) for each in files.values())
        if self._install.pack.loader <= SKILLS_ONLY or not may_change:
            return files
        return {path: Content(self._data(path, data, skill), mode) for path, (data, mode) in files.items()}

    def _data(self, path: str, data: bytes, skill: str) -> bytes:
        is_prose = path.lower().endswith(".md")

        def folder(pointer: Pointer) -> str:
            # In a script a variable is the script's own affair, and the host fills it in for a plugin.
            is_filled = self._only_native and (pointer.skill or self._root in self._install.plugin_folders)
            if pointer.is_variable and (is_filled or not is_prose):
                return pointer.written
            return self._spelt(self._folder_of(pointer.skill), pointer.home)

        data = self._map.redirect(data, skill, folder)
        if is_prose and not self._native and self._subagents:
            return self._mention.sub(lambda found: (found[1] or b"") + self._subagents[found[2]], data)
        return data

    def _folder_of(self, skill: str) -> str:
        for each in self._install.skills if skill and self._root else ():
            if each.name == skill:
                return self._install.folder_in(self._root, each)
        return f"{self._plugin}/{self._map.skills[skill]}" if skill else self._plugin

    def _spelt(self, folder: str, home: str) -> str:
        """Return the folder as the text should have it, starting as the author's own path did."""
        places = self._places
        if home and self._install.scope == "user" and inside(folder, places.home):
            return home + folder.removeprefix(places.home)
        return launcher.portable_path(places, self._install.scope, folder)

    @cached_property
    def _subagents(self) -> dict[bytes, bytes]:
        install = self._install
        taken = {each.name for each in install.pack.all_components if each.kind in ("skill", "command")}
        return {
            each.name.encode(): flat_name(install.name, each).encode()
            for each in install.of_kind("subagent")
            if each.name not in taken
        }

    @cached_property
    def _mention(self) -> re.Pattern[bytes]:
        names = b"|".join(map(re.escape, self._subagents))
        packs = "|".join(self._install.pack.known_as).encode()
        return re.compile(rb"(?:(?<![\w/-])(?:%s)::?|(subagent_type\W{1,4}))(%s)(?![\w:-])" % (packs, names))
