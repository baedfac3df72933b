"""The files that pack.toml brings besides skills: templates, and what hooks and servers need."""

from methodpack.formats.patterns import regex
from methodpack.packs.manifest import Manifest
from methodpack.packs.model import Content
from methodpack.packs.paths import ROOT
from methodpack.packs.reading import Reading
from methodpack.packs.screening import unsafe_names
from methodpack.packs.tree import contained, join, relative

_DEFAULT_FOLDERS = ("hooks", "servers")
_IN_A_SCRIPT = regex(r"\{pack\}/([^\s\"';|&:]+)")


def template_paths(manifest: Manifest) -> dict[str, str]:
    templates = manifest.keys.templates
    return {kind: path for kind, path in (("full", templates.full), ("slim", templates.slim)) if path}


def named_paths(manifest: Manifest) -> list[str]:
    """Return every path in the tree that pack.toml may mean, whether or not it is there."""
    keys = manifest.keys
    commands = [*(hook.command for hook in keys.hooks), *(server.texts for server in keys.servers)]
    lists = (keys.skills, keys.support, keys.commands, keys.subagents, keys.rules, keys.plugin_hooks)
    written = [*(path for paths in lists for path in paths or ()), *template_paths(manifest).values()]
    for word in (word for command in commands for word in command):
        written += [word.partition("{pack}/")[2], *_IN_A_SCRIPT.findall(word)]
    return [path for each in written if each and (path := contained(manifest.root, each))]


def read_templates(reading: Reading, manifest: Manifest) -> dict[str, str]:
    templates = {}
    for kind, written in template_paths(manifest).items():
        with reading.carrying_on():
            key = f"templates.{kind}"
            path = manifest.locate(key, written)
            if not reading.is_file(path):
                raise manifest.fault(key, f"there is no file '{written}'", "Add it, or mend that path.")
            templates[kind] = reading.text(path)
    return templates


def read_support(reading: Reading, manifest: Manifest) -> dict[str, Content]:
    keys = manifest.keys
    wanted = [("support", written) for written in keys.support or ()]
    if keys.support is None and (keys.hooks or keys.servers):
        present = (
            name for name in _DEFAULT_FOLDERS if reading.tree.kind(join(manifest.root, name)) != "missing"
        )
        wanted += (("support", name) for name in present)
    commands = [("hooks.command", hook.command) for hook in keys.hooks]
    commands += (("servers.command", tuple(server.texts)) for server in keys.servers)
    for key, command in commands:
        wanted += ((key, named) for word in command for named in _named_files(reading, manifest, key, word))
    paths: list[str] = []
    for key, written in wanted:
        with reading.carrying_on():
            paths += _files(reading, manifest, key, written)
    for refusal in unsafe_names(paths):
        reading.refuse(refusal)
    reading.take(paths)
    return {relative(path, manifest.root): reading.sources[path] for path in sorted(paths)}


def _named_files(reading: Reading, manifest: Manifest, key: str, word: str) -> list[str]:
    """Return the paths in a word: usually one, spaces and all, but several in a script for `sh -c`."""
    word = word.replace(ROOT, "{pack}") if reading.takes_all and key == "servers.command" else word
    _, marker, rest = word.partition("{pack}/")
    if marker and reading.tree.kind(join(manifest.root, rest)) != "missing":
        return [rest]
    return _IN_A_SCRIPT.findall(word)


def _files(reading: Reading, manifest: Manifest, key: str, written: str) -> list[str]:
    path = manifest.locate(key, written)
    kind = reading.tree.kind(path)
    if kind == "missing":
        raise manifest.fault(key, f"there is no file or folder '{written}'", "Add it, or mend that path.")
    if kind == "folder":
        return list(reading.files(path))
    return [path] if reading.is_file(path) else []
