"""From a tree of files to the pack that the engine installs."""

import dataclasses
from collections.abc import Iterable

from msgspec.structs import replace

from methodpack.errors import Refusal
from methodpack.packs import apm, plugins
from methodpack.packs.commands import read_commands
from methodpack.packs.definition import Definition, define
from methodpack.packs.layout import Place, find_skills
from methodpack.packs.manifest import Manifest, read_manifest
from methodpack.packs.model import LOADER, Component, Pack, Requirement
from methodpack.packs.names import MAX_PACK_NAME, kebab, valid_pack_name, valid_prefix
from methodpack.packs.plugin_code import pointed_at_root, read_plugin_code
from methodpack.packs.reading import Reading
from methodpack.packs.root import Root, read_root
from methodpack.packs.scoped_rules import read_rules
from methodpack.packs.screening import hidden_in_file, hidden_in_text, is_lfs_pointer
from methodpack.packs.skill_code import grants_shell, with_code
from methodpack.packs.skill_file import read_skill_files
from methodpack.packs.skills import assemble_skills, entry_name, installed_folders
from methodpack.packs.subagents import read_subagents
from methodpack.packs.support import named_paths, read_support, read_templates
from methodpack.packs.tree import Tree, contained


def load(
    tree: Tree,
    fallback_name: str,
    *,
    name: str = "",
    plugin: str = "",
    prefix: str = "",
    loader: int = LOADER,
) -> Pack:
    """Return the pack in a tree, as the given version of the loader reads it."""
    reading = Reading(tree, loader)
    name = name and valid_pack_name(name)
    prefix = valid_prefix(prefix)
    with reading.carrying_on():
        pack, _ = read_pack(reading, fallback_name, name=name, plugin=plugin, prefix=prefix)
    for level, path, line, cause, hint in reading.findings:
        if level == "fatal":
            raise Refusal(cause, hint, path=path or None, line=line)
    return pack


def read_pack(
    reading: Reading, fallback_name: str, *, name: str = "", plugin: str = "", prefix: str = ""
) -> tuple[Pack, Manifest]:
    """Return the pack and its manifest. They are sound only if the reading ends with no fatal finding."""
    root, described = plugins.choose(reading, plugin)
    described += apm.packages(reading, root, described)
    manifest = read_manifest(reading, root)
    keys = manifest.keys
    definition = define(reading, root, described) if reading.takes_all else Definition(root, None, None)
    listed = (contained(root, path) for plugin in described for path in plugin.skills)
    reading.admit([*named_paths(manifest), *filter(None, listed)])
    places = find_skills(reading, manifest, described, definition)
    declared = [keys.name, *(plugin.name for plugin in described)]
    if definition.own:  # Claude Code goes by the manifest's name, whatever the marketplace calls the plugin.
        declared.insert(1, definition.own.name)
    found = read_skill_files(reading, places, _first([*declared, fallback_name]))
    own_names = [*declared, *(skill.name for skill in found if skill.place.folder == root), fallback_name]
    names = [kebab(choice, MAX_PACK_NAME) for choice in (name, *own_names)]
    entry = entry_name(reading, manifest, described, found, names)
    installed = installed_folders(reading, manifest, found, entry, prefix)
    templates = read_templates(reading, manifest)
    support = read_support(reading, manifest)
    is_one_skill = not definition.is_plugin and any(each.folder == root for each in places)
    others = _other_components(reading, manifest, definition, places, is_one_skill)
    code = read_plugin_code(reading, manifest, definition, is_one_skill)
    components = with_code([*assemble_skills(reading, manifest, places, found, installed), *others])
    skills, others = components[: len(found)], components[len(found) :]
    for place in (each.place for each, ready in zip(found, skills, strict=True) if grants_shell(ready)):
        cause = "while these skills are in use, 'allowed-tools' lets the model run shell commands unasked"
        reading.report("note", place.file, cause, "Grant only the commands that the skill needs.")
    known_as = [each for each in dict.fromkeys(names[1:]) if each]
    rest = (
        read_root(reading, definition, known_as, components, code.commands())
        if reading.takes_all
        else Root({}, False, False)
    )
    version = _first([keys.version, *(plugin.version for plugin in described)])
    description = _first([keys.description, *(plugin.description for plugin in described)])
    _screen(reading, f"{version} {description}", described[0].path if described else manifest.path)
    _report_left_out(reading, root, described)
    requires = _requirements(reading, keys.requires, described)
    is_plugin = definition.is_plugin or others or rest.is_expected or code
    if not (components or keys.hooks or keys.servers or code or requires or (is_plugin and rest.files)):
        raise _nothing_to_install(reading, root)
    pack = Pack(
        name=_first(names) or "pack",
        version=version,
        description=description,
        skills=skills,
        entry=next((skill for skill in skills if skill.name == entry), None),
        templates=templates,
        settings=keys.settings,
        hooks=keys.hooks,
        servers=keys.servers,
        support=support,
        sources=dict(sorted(reading.sources.items())),
        notes=reading.notes(),
        loader=reading.loader,
        requires=requires,
        components=others,
        plugin={"name": _first(names) or "pack", **definition.passed_on()} if is_plugin else {},
        root=rest.files,
        known_as=tuple(known_as) if reading.takes_all else (),
        uses_root=rest.is_used,
        plugin_code=code,
    )
    return dataclasses.replace(pack, plugin_code=pointed_at_root(pack)), manifest


def _other_components(
    reading: Reading, manifest: Manifest, definition: Definition, skills: list[Place], is_one_skill: bool
) -> tuple[Component, ...]:
    """Return the commands, subagents and rules."""
    if not reading.takes_all:
        return ()
    # The folders beside a lone SKILL.md are that skill's, and .claude is the repository's own set-up.
    above = [] if is_one_skill else [""] if skills or definition.is_plugin else ["", ".claude/"]
    readers = {"commands": read_commands, "agents": read_subagents, "rules": read_rules}
    return tuple(
        component
        for folder, read in readers.items()
        for component in read(reading, manifest, definition, [each + folder for each in above])
    )


def _requirements(
    reading: Reading, declared: Iterable[Requirement], described: list[plugins.Plugin]
) -> tuple[Requirement, ...]:
    """Return what the pack needs. pack.toml decides where a plugin's manifest names the same pack."""
    listed = [each for plugin in described for each in plugin.requires if reading.takes_all]
    found = {each.name: each for each in (*listed, *declared)}
    own = plugins.marketplace_name(reading) if any(each.marketplace for each in found.values()) else ""
    return tuple(
        replace(each, marketplace="") if each.marketplace == own else each for each in found.values()
    )


def _first(choices: Iterable[str]) -> str:
    return " ".join(next(filter(None, choices), "").split())


def _screen(reading: Reading, summary: str, manifest_path: str) -> None:
    hidden = list(hidden_in_text(summary, manifest_path))
    for path, content in reading.sources.items():
        hidden += hidden_in_file(content.data, path)
        if is_lfs_pointer(content.data):
            cause = "these files are in Git LFS, and this source has only pointers to them"
            reading.report(
                "flaw", path, cause, "Run `git lfs pull` in a clone, and name that folder as the source."
            )
    for refusal in hidden:
        reading.refuse(refusal)


def _report_left_out(reading: Reading, root: str, described: list[plugins.Plugin]) -> None:
    plugins.report_host_parts(reading, root, described)
    for path in reading.tree.submodules():
        reading.report("note", path, "left out git submodules", "Install each from its own repository.")


def _nothing_to_install(reading: Reading, root: str) -> Refusal:
    for level, path, line, cause, hint in reading.findings:
        if level == "flaw":
            return Refusal(f"no usable skills: {cause}", hint, path=path, line=line)
    others = "commands/, agents/, rules/, hooks/hooks.json and .mcp.json"
    cause = f"no skills found: looked for a SKILL.md in every folder, and for {others}"
    hint = " ".join(
        ["Name a folder that holds one of those.", *(f"Note: {note}." for note in reading.notes())]
    )
    return Refusal(cause, hint, path=root or None)
