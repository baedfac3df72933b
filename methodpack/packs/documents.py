"""Finding and reading the Markdown files that commands, subagents and rules are made of."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from methodpack.errors import Refusal
from methodpack.formats import frontmatter
from methodpack.formats.patterns import regex
from methodpack.formats.yaml_nodes import scalar
from methodpack.packs import apm_documents
from methodpack.packs.definition import Definition
from methodpack.packs.field_types import mend_types
from methodpack.packs.layout import is_skill_file
from methodpack.packs.manifest import Manifest
from methodpack.packs.model import Component, Content, Kind
from methodpack.packs.reading import Reading
from methodpack.packs.screening import hidden_in_text, unsafe_names
from methodpack.packs.tree import OverLimit, join, relative

_KEY = regex(r"^([a-z][\w-]*):(?=\s|\Z)", re.MULTILINE)
_EXAMPLE_WORDS = ("user", "assistant")  # Descriptions quote dialogues, whose lines look like fields.


class Markdown(NamedTuple):
    path: str  # In the tree.
    inner: str  # Below the folder that it was found in, without ".md".
    text: str  # Mended.
    fields: dict[str, Any]
    body: str

    def field(self, key: str) -> str:
        value = self.fields.get(key)
        return " ".join(value.split()) if isinstance(value, str) else ""

    def is_set(self, key: str) -> bool:
        return self.field(key).lower() in ("true", "yes")

    def component(self, kind: Kind, name: str, folder: str, description: str) -> Component:
        """Return the component, placed below the plugin's usual folder for its kind."""
        path, file = posixpath.split(f"{folder}/{self.inner}.md")
        return Component(
            name=name,
            folder=name,
            description=description,
            files={file: Content(self.text.encode())},
            explicit_only=self.is_set("disable-model-invocation"),
            kind=kind,
            path=path,
            fields=self.fields,
        )


def read(
    reading: Reading, manifest: Manifest, definition: Definition, key: str, own_key: str, usual: Sequence[str]
) -> list[Markdown]:
    """Return the files of one kind. `key` is a plugin manifest's word for it, and `own_key` pack.toml's."""

    def from_apm(each: Markdown) -> Markdown:
        text = apm_documents.converted(reading, definition.root, each.path, key, each.text)
        return parse(reading, each.path, apm_documents.plain_name(each.inner), text)

    found = _read_all(reading, _places(reading, manifest, definition, key, own_key, usual))
    return list(map(from_apm, found)) if definition.is_apm else found


def _places(
    reading: Reading, manifest: Manifest, definition: Definition, key: str, own_key: str, usual: Sequence[str]
) -> Iterator[str]:
    """Yield the files and folders to look in."""
    if (named := getattr(manifest.keys, own_key)) is not None:
        for written in named:
            with reading.carrying_on():
                if reading.tree.kind(path := manifest.locate(own_key, written)) == "missing":
                    hint = "Add it, or mend that path."
                    raise manifest.fault(own_key, f"there is no file or folder '{written}'", hint)
                yield path
        return
    if not definition.replaces_default(key):
        yield from (
            path for name in usual if reading.tree.kind(path := join(manifest.root, name)) == "folder"
        )
    for plugin, written in (each for each in definition.declared(key) if isinstance(each[1], str)):
        if reading.tree.kind(path := definition.locate(plugin, written)) == "missing":
            cause = "left out what the manifest lists but the pack lacks"
            reading.report("flaw", path, cause, f"Mend '{key}' in {plugin.path}.")
        else:
            yield path


def _read_all(reading: Reading, found: Iterator[str]) -> list[Markdown]:
    """Return the Markdown files at or below these paths, each once."""
    inner: dict[str, str] = {}
    for place in found:
        is_folder = reading.tree.kind(place) == "folder"
        for path in reading.files(place) if is_folder else filter(reading.is_file, [place]):
            name = relative(path, place) if is_folder else posixpath.basename(path)
            if name.lower().endswith(".md") and not is_skill_file(name):
                inner.setdefault(path, name[:-3])
    for refusal in unsafe_names(inner):
        reading.refuse(refusal)
    reading.take(list(inner))
    documents = []
    for path, name in inner.items():
        try:
            documents.append(parse(reading, path, name, reading.text(path)))
        except OverLimit:
            raise
        except Refusal as fault:
            reading.report("flaw", path, f"left out files ({fault.cause})", fault.hint, fault.line)
    return documents


def parse(reading: Reading, path: str, inner: str, text: str) -> Markdown:
    head = text[frontmatter.head_of(text)]
    frontmatter.check_size(head)
    reading.count_front_matter(len(head))
    try:
        text = mend_types(frontmatter.mend(text)[0])[0]
    except Refusal:
        text = _line_by_line(text)
        cause = "rewrote front matter that is not valid YAML"
        reading.report("note", path, cause, "Most hosts would drop the file; mend it in the pack.", 1)
    fields, body = frontmatter.parse(text)
    document = Markdown(path, inner, text, fields, body)
    for refusal in hidden_in_text(document.field("description"), path):  # Escapes can spell anything.
        reading.refuse(refusal)
    return document


def _line_by_line(text: str) -> str:
    """Return the text with each field as one quoted line, where a field runs until the next one starts."""
    span = frontmatter.head_of(text)
    head = text[span]
    starts = [each for each in _KEY.finditer(head) if each[1] not in _EXAMPLE_WORDS]
    ends = [*(each.start() for each in starts[1:]), len(head)]
    fields = {
        each[1]: " ".join(head[each.end() : end].split()) for each, end in zip(starts, ends, strict=False)
    }
    lines = (f"{key}: {scalar(value)}\n" for key, value in fields.items())
    return text[: span.start] + "".join(lines) + text[span.stop :]


def one_for_each_name(reading: Reading, found: Sequence[tuple[Markdown, Component]]) -> list[Component]:
    components: dict[str, Component] = {}
    places: set[tuple[str, str]] = set()
    for document, each in found:
        if each.name.lower() in components or (each.path, each.main) in places:
            cause = f"left out {each.kind}s whose name is taken"
            reading.report("flaw", document.path, cause, "Rename one of the two.")
        else:
            components[each.name.lower()] = each
            places.add((each.path, each.main))
    return sorted(components.values(), key=lambda each: each.name)
