"""Finding the skills of a pack, and the files that belong to each."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from methodpack.errors import Refusal
from methodpack.packs.definition import Definition
from methodpack.packs.manifest import Manifest
from methodpack.packs.plugins import PLUGIN_MANIFESTS, UNLISTED, Plugin
from methodpack.packs.reading import Reading
from methodpack.packs.tree import contained, join, relative, within

SKILL_FILE = "SKILL.md"
INSTRUCTION_FILES = frozenset(
    {"claude.md", "claude.local.md", "agents.md", "agents.override.md", "gemini.md", "qwen.md"}
)
TEST_FOLDERS = frozenset({"test", "tests", "__tests__", "testdata", "fixtures", "__fixtures__", "evals"})
_TEMPLATE_FOLDERS = frozenset({"template", "_template", "skill-template", "template-skill"})
_NOT_FOR_USERS = (
    TEST_FOLDERS
    | _TEMPLATE_FOLDERS
    | {"templates", "example", "examples", "samples", "docs", "references", "assets", "vendor"}
    | {"deprecated", "_deprecated", "archive", "_archive", "archived"}
)
FOR_CONTRIBUTORS = (
    TEST_FOLDERS
    | INSTRUCTION_FILES
    | {"contributing.md", "code_of_conduct.md", "security.md", "changelog.md", "pack.toml", *PLUGIN_MANIFESTS}
)
# With one of these, a host would load the installed skill as a plugin and run its hooks unasked.
_PLUGIN_FOLDERS = (".claude-plugin", ".codex-plugin", ".cursor-plugin", ".kimi-plugin", ".codebuddy-plugin")


class Place(NamedTuple):
    folder: str
    file: str


def is_skill_file(path: str) -> bool:
    return path.rpartition("/")[2].lower() == "skill.md"


def find_skills(
    reading: Reading, manifest: Manifest, plugins: list[Plugin], definition: Definition
) -> list[Place]:
    root = manifest.root
    everything = list(_search(reading, root))
    if manifest.keys.skills is not None:
        places, reason = _from_manifest(reading, manifest, everything), UNLISTED
    elif places := _from_plugins(reading, root, _deciding(reading, plugins, definition), everything):
        reason = UNLISTED
        if reading.takes_all and definition.is_plugin and not definition.replaces_default("skills"):
            places += (each for each in everything if each.folder.rpartition("/")[0] == join(root, "skills"))
    else:
        places = _by_convention(reading, root, everything)
        reason = "left out skills that are samples, copies or for contributors"
    for place in sorted(set(everything).difference(places)):
        hint = "To install one, name its folder as the source."
        reading.report("note", place.folder or place.file, reason, hint)
    for path in sorted(reading.ignored):
        if is_skill_file(path) and within(path, root):
            reading.note_if_ignored(path)
    return list(dict.fromkeys(places))


def skill_files(reading: Reading, place: Place, root: str, skill_folders: set[str]) -> list[str]:
    without = skill_folders | {join(place.folder, name) for name in _PLUGIN_FOLDERS}
    if place.folder == root:
        for path in reading.children(root):
            name = relative(path, root)
            if reading.is_ignored(path):
                continue
            if name.startswith(".") or name.lower() in FOR_CONTRIBUTORS:
                without.add(path)
                reading.report("note", path, "left out the repository's own files")
    return list(reading.files(place.folder, without))


def _search(reading: Reading, folder: str, is_root: bool = True) -> Iterator[Place]:
    """Yield every skill, without looking inside any but one at the root."""
    place = _place(reading, folder)
    if place:
        yield place
    if is_root or not place:
        for path in reading.children(folder):
            if reading.tree.kind(path) == "folder":
                yield from _search(reading, path, is_root=False)


def _place(reading: Reading, folder: str) -> Place | None:
    for name in reading.tree.names(folder):
        if name.lower() == "skill.md" and reading.tree.kind(file := join(folder, name)) != "folder":
            return Place(folder, file)
    return None


def _from_manifest(reading: Reading, manifest: Manifest, everything: list[Place]) -> list[Place]:
    places: list[Place] = []
    for written in manifest.keys.skills or ():
        with reading.carrying_on():
            found = _at(reading, manifest.locate("skills", written), everything)
            if not found:
                raise manifest.fault(
                    "skills", f"no SKILL.md at or below '{written}'", "Mend or remove that path."
                )
            places += found
    return places


def _deciding(reading: Reading, plugins: list[Plugin], definition: Definition) -> list[Plugin]:
    """Return the manifests whose lists of skills count."""
    if reading.takes_all and definition.is_plugin:
        return [each for each in (definition.own, definition.entry) if each]
    # Any later manifest is another host's, and would point at that host's copies.
    first = next((plugin for plugin in plugins if not plugin.in_marketplace), None)
    return [plugin for plugin in plugins if plugin.skills and (plugin.in_marketplace or plugin is first)][:1]


def _from_plugins(reading: Reading, root: str, plugins: list[Plugin], everything: list[Place]) -> list[Place]:
    places: list[Place] = []
    for plugin, written in ((each, path) for each in plugins for path in each.skills):
        path = contained(root, written)
        if path is None:
            raise Refusal(f"the path {written!r} leaves the pack", "Give a path inside it.", path=plugin.path)
        found = _at(reading, path, everything)
        if not found:
            cause = "left out skills that the manifest lists but the pack lacks"
            reading.report("flaw", path, cause, f"Mend 'skills' in {plugin.path}.")
        places += found
    return places


def _at(reading: Reading, path: str, everything: list[Place]) -> list[Place]:
    """Return the skill that a manifest's path names, else the skills below it."""
    folder = path.rpartition("/")[0] if is_skill_file(path) else path
    if place := _place(reading, folder):
        return [place]
    _refuse_stray_skills(reading, folder)
    return _collection(folder, everything)


def _collection(folder: str, everything: list[Place]) -> list[Place]:
    """Return the skills in a folder that is there to hold skills, directly or in category folders."""
    places = []
    for place in everything:
        *categories, name = relative(place.folder, folder).lower().split("/")
        # A skill may well be called "test" or "docs"; a category by that name is something else.
        if within(place.folder, folder) and name not in _TEMPLATE_FOLDERS and _for_users(categories):
            places.append(place)
    return _visible(places, folder) or places


def _by_convention(reading: Reading, root: str, everything: list[Place]) -> list[Place]:
    at_root = [place for place in everything if place.folder == root]
    _refuse_stray_skills(reading, join(root, "skills"))
    if collected := _collection(join(root, "skills"), everything):
        return at_root + collected
    if at_root:
        beside = [place for place in everything if _for_users(relative(place.folder, root).split("/"))]
        return _visible(beside, root)
    for path in reading.children(root):
        if reading.tree.kind(path) == "stray":
            reading.report("note", path, "left out links that lead outside the pack", "Remove the link.")
    return _collection(root, everything)


def _refuse_stray_skills(reading: Reading, folder: str) -> None:
    """Refuse a link that leaves the pack, where a skill's folder would be."""
    for path in reading.children(folder):
        name = relative(path, folder)
        if "." not in name and reading.tree.kind(path) == "stray":
            reading.is_file(path)


def _for_users(folders: Iterable[str]) -> bool:
    return _NOT_FOR_USERS.isdisjoint(folder.lower() for folder in folders)


def _visible(places: list[Place], folder: str) -> list[Place]:
    return [place for place in places if "/." not in "/" + relative(place.folder, folder)]
