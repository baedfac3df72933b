"""The prompts, agents and instructions of an apm package, as Claude Code's commands, subagents and rules."""

import posixpath
import re
from collections.abc import Mapping
from typing import Any

from methodpack.formats import frontmatter
from methodpack.packs.paths import ROOT
from methodpack.packs.reading import Reading
from methodpack.packs.tree import contained, relative, within
from methodpack.runtime.shapes import as_list

_INPUT = r"\$\{\{?\s*input\s*:\s*([\w-]+)[^}\n]*\}?\}"


def plain_name(name: str) -> str:
    return re.sub(r"\.(?:prompt|agent|instructions)$", "", name)


def converted(reading: Reading, root: str, path: str, kind: str, text: str) -> str:
    """Return a file's text as a plugin has it under `kind`: commands, agents or rules."""
    fields = frontmatter.parse(text)[0]
    text = _with_links_from_root(reading, root, posixpath.dirname(path), text)
    if kind == "commands":
        return _with_arguments(text, fields)
    if kind == "agents":
        return _with_listed_tools(text, fields.get("tools"))
    return text if fields.get("applyTo") else frontmatter.put(text, "applyTo", "**")


def _with_links_from_root(reading: Reading, root: str, folder: str, text: str) -> str:
    def from_root(found: re.Match[str]) -> str:
        path = contained(folder, found[0])
        is_shipped = path and within(path, root) and reading.tree.kind(path) == "file"
        return f"{ROOT}/{relative(path, root)}" if path and is_shipped else found[0]

    return re.sub(r"(?<=\]\()[\w.][\w./-]*(?=[#)])", from_root, text)


def _with_arguments(text: str, fields: Mapping[str, Any]) -> str:
    """Return a prompt with its named inputs as arguments, in the order in which it declares them."""
    items = as_list(fields.get("input") or [])
    written = (name for each in items for name in (each if isinstance(each, dict) else [each]))
    names = list(dict.fromkeys([*map(str, written), *re.findall(_INPUT, text)]))
    place = "$ARGUMENTS[{}]" if names[1:] else "$ARGUMENTS"
    text = re.sub(_INPUT, lambda found: place.format(names.index(found[1])), text)
    if names and not fields.get("argument-hint"):
        return frontmatter.put(text, "argument-hint", " ".join(f"<{name}>" for name in names))
    return text


def _with_listed_tools(text: str, tools: object) -> str:
    """Return an agent whose table of tools, each true or false, has become Claude Code's two lists."""
    if not isinstance(tools, dict):
        return text
    granted = [name for name, value in tools.items() if str(value).lower() == "true"]
    if withheld := [name for name in tools if name not in granted]:
        text = frontmatter.put(text, "disallowedTools", ", ".join(withheld))
    return frontmatter.put(text, "tools", ", ".join(granted) or "*")
