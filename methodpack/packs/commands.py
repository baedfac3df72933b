"""A pack's slash commands. The file commands/a/b.md is the command `pack:a:b`."""

import re
from collections.abc import Iterator, Sequence

from methodpack.formats import frontmatter
from methodpack.packs import documents
from methodpack.packs.definition import Definition
from methodpack.packs.documents import Markdown
from methodpack.packs.manifest import Manifest
from methodpack.packs.model import Component
from methodpack.packs.reading import Reading

_MAX_TITLE = 100
# The keys of a command that a manifest describes, and those of the front matter that they stand for.
_INLINE_KEYS = {
    "description": "description",
    "argumentHint": "argument-hint",
    "allowedTools": "allowed-tools",
    "model": "model",
}


def read_commands(
    reading: Reading, manifest: Manifest, definition: Definition, usual: Sequence[str]
) -> list[Component]:
    files = documents.read(reading, manifest, definition, "commands", "commands", usual)
    found = [*files, *_described(reading, definition)]
    if not definition.is_plugin:  # In a plugin, Claude Code takes even this for a command.
        found = [each for each in found if each.inner.lower() != "readme"]
    return documents.one_for_each_name(reading, [(each, _command(each)) for each in found])


def _command(document: Markdown) -> Component:
    title = next((line.strip("# \t") for line in document.body.splitlines() if line.strip("# \t")), "")
    description = document.field("description") or title[:_MAX_TITLE] or document.inner
    return document.component("command", document.inner.replace("/", ":"), "commands", description)


def _described(reading: Reading, definition: Definition) -> Iterator[Markdown]:
    """Yield the commands that a manifest gives by name, each with its `content` or its `source`."""
    for plugin, table in (each for each in definition.declared("commands") if isinstance(each[1], dict)):
        for name, keys in table.items():
            keys = keys if isinstance(keys, dict) and re.fullmatch(r"\w[\w-]*", name) else {}
            path = definition.locate(plugin, keys["source"]) if isinstance(keys.get("source"), str) else ""
            text = reading.text(path) if path and reading.is_file(path) else keys.get("content")
            if not isinstance(text, str):
                hint = f"Give {name!r} a plain name, and a `source` that exists or its `content`."
                reading.report("flaw", plugin.path, "left out commands that have no usable text", hint)
                continue
            text = documents.parse(reading, path or plugin.path, name, text).text
            for key in (each for each in _INLINE_KEYS if keys.get(each)):
                value = ", ".join(map(str, keys[key])) if isinstance(keys[key], list) else str(keys[key])
                text = frontmatter.put(text, _INLINE_KEYS[key], value)
            yield documents.parse(reading, path or plugin.path, name, text)
