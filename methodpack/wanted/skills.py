"""The wanted skill folders and their files."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from msgspec import Struct

from methodpack.errors import naming
from methodpack.formats.address import Address
from methodpack.hosts.host import Host
from methodpack.packs.model import Component, Content, Skill
from methodpack.runtime.files import decode
from methodpack.wanted import commands
from methodpack.wanted.adapting import Adapter
from methodpack.wanted.install import Install
from methodpack.wanted.model import SkillFolder, WantedFile
from methodpack.wanted.pack_code import inert


class Copy(Struct, frozen=True):
    """One skill in one root."""

    skill: Skill
    folder: str
    readers: Sequence[Host]
    files: Mapping[str, Content]


def copies(install: Install) -> Iterator[Copy]:
    """Yield each copy of each skill, and of each command that a host takes as a skill."""
    for root, readers in install.roots.items():
        adapter = Adapter(install, root, native=any(each.profile.loads_plugins for each in readers))
        for skill in install.skills:
            ready = as_installed(install, skill, root, readers)
            yield Copy(skill, install.folder_in(root, skill), readers, adapter.component(ready).files)
    for host in install.hosts:
        adapter = Adapter(install, install.root(host), native=False)
        for skill in commands.as_skills(install, host):
            # Only in the host's own root, since another host that read it might not keep it from the model.
            folder = f"{host.usable_roots(install.name)[0]}/{skill.folder}"
            yield Copy(skill, folder, [host], adapter.component(_hidden(skill, [host])).files)


def as_installed(install: Install, component: Component, root: str, readers: Sequence[Host]) -> Component:
    """Return a skill, or a plugin's other component, as these hosts should find it in a root."""
    if component.key in install.withheld:
        component = inert(component)
    if root in install.plugin_folders:
        component = component.in_plugin()
        is_renamed = component.kind == "skill" and component.name in install.member.choice.renamed
        if is_renamed and not all(each.profile.loads_plugins for each in readers):
            component = _with_field(component, "name", component.folder)
    elif component.code and install.converts_inserts(root):
        component = component.with_text(commands.without_inserts(component.text))
    if install.is_hidden(component) and component.kind in ("skill", "command"):
        unswitched = [
            each for each in readers if component.explicit_only or not install.is_switched_off(each)
        ]
        component = _hidden(component, unswitched)
    return component


def skill_folder(install: Install, copy: Copy) -> SkillFolder:
    """Return a copy's folder with its rivals. Inside a plugin, a skill has none on the plugin's own host."""
    name, rivals = copy.skill.folder, dict[str, str]()
    for host in (each for each in copy.readers if not install.is_native(each)):
        paths = [f"{root}/{name}/SKILL.md" for root in host.all_roots(install.name)]
        paths += (host.path(each.replace("{skill}", name)) for each in host.layout.namesakes)
        rivals |= dict.fromkeys(paths, host.name)
    return SkillFolder(install.name, copy.skill.name, copy.folder, rivals)


def skill_files(install: Install, copy: Copy) -> Iterator[WantedFile]:
    for name, content in copy.files.items():
        yield WantedFile(install.name, f"{copy.folder}/{name}", *content, in_skill=True)


def _with_field(component: Component, key: str, value: str | bool) -> Component:
    from methodpack.formats import frontmatter  # Slow to load, and most runs change no front matter.

    with naming(f"the {component.kind} {component.name}"):
        return component.with_text(frontmatter.put(component.text, key, value))


def _hidden(component: Component, readers: Sequence[Host]) -> Component:
    for strict in filter(None, (host.profile.strict for host in readers)):
        for key, value in strict.front_matter.items():
            component = _with_field(component, key, value)
        if strict.file:
            from methodpack.formats import yaml

            old = decode(component.files[strict.file].data) if strict.file in component.files else ""
            with naming(f"the skill {component.name}"):
                new = Content(yaml.put(old, Address(strict.keys), False).encode())
            component = replace(component, files={**component.files, strict.file: new})
    return component
