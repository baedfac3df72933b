"""A pack's rules: instructions that a host sends once the model touches a matching file."""

from collections.abc import Sequence
from dataclasses import replace

from methodpack.formats.patterns import regex
from methodpack.packs import documents
from methodpack.packs.definition import Definition
from methodpack.packs.documents import Markdown
from methodpack.packs.manifest import Manifest
from methodpack.packs.model import Component
from methodpack.packs.reading import Reading

_GLOB_KEYS = ("paths", "globs", "applyTo")  # As Claude Code, Cursor and Copilot call them.
_GLOB = regex(r"(?:\{[^}]*\}|[^,])+")  # A comma inside braces belongs to the glob.


def read_rules(
    reading: Reading, manifest: Manifest, definition: Definition, usual: Sequence[str]
) -> list[Component]:
    found = []
    for each in documents.read(reading, manifest, definition, "rules", "rules", usual):
        if globs := _globs(each):
            rule = each.component("rule", each.inner.replace("/", ":"), "rules", each.field("description"))
            found.append((each, replace(rule, fields={"paths": globs})))
        else:
            hint = "Give it `paths:` in its front matter, or move its text into the pack's full template."
            reading.report("note", each.path, "left out rules that name no paths", hint)
    return documents.one_for_each_name(reading, found)


def _globs(document: Markdown) -> list[str]:
    written = next((document.fields[key] for key in _GLOB_KEYS if document.fields.get(key)), "")
    items = _GLOB.findall(written) if isinstance(written, str) else written
    return [each.strip() for each in items if isinstance(each, str) and each.strip()]
