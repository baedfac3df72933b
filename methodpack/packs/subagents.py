"""A pack's subagents, and the tools that each may use."""

import re
from collections.abc import Sequence

from methodpack.packs import documents
from methodpack.packs.definition import Definition
from methodpack.packs.documents import Markdown
from methodpack.packs.manifest import Manifest
from methodpack.packs.model import Component
from methodpack.packs.reading import Reading


def read_subagents(
    reading: Reading, manifest: Manifest, definition: Definition, usual: Sequence[str]
) -> list[Component]:
    found = []
    for each in documents.read(reading, manifest, definition, "agents", "subagents", usual):
        # Outside a plugin, a folder of this name may hold any kind of notes.
        if definition.is_plugin or each.field("description"):
            found.append((each, _subagent(each)))
        else:
            cause = "left out files that are no subagents, having no description"
            reading.report("note", each.path, cause, "Give a subagent a description in its front matter.")
    return documents.one_for_each_name(reading, found)


def _subagent(document: Markdown) -> Component:
    *folders, stem = document.inner.split("/")
    name = ":".join([*folders, re.sub(r"[\\/]", "-", document.field("name")) or stem])
    return document.component("subagent", name, "agents", document.field("description") or name)
