"""The YAML between `---` lines at the top of a SKILL.md."""

import re
from typing import Any

import yaml

from methodpack.errors import Refusal
from methodpack.formats.lines import indent_at, newline, split_bom
from methodpack.formats.yaml_nodes import TextLoader, end_of, load, scalar, start_of

_OPENING = re.compile(r"\ufeff?---[ \t]*\r?\n")
_CLOSING = re.compile(r"^---[ \t]*(?:\r?\n|\Z)", re.M)
# Takes in the deeper lines too, so that the text of a block scalar is never read as a field.
_FIELD = re.compile(
    r"^(?P<indent> *)(?P<key>[\w-]+):[ \t]+(?P<value>[^\s#][^\r\n]*(?:(?:\r?\n)+(?P=indent)[ \t][^\r\n]*)*)",
    re.M,
)
_NOT_PLAIN = "\"'|>[{&*!"


def parse(text: str) -> tuple[dict[str, Any], str]:
    """The fields, with every scalar as a string, and the body."""
    opening = _OPENING.match(text)
    if opening is None:
        return {}, text
    closing = _closing(text, opening)
    _, fields = _read(text[opening.end() : closing.start()])
    return fields, text[closing.end() :]


def mend(text: str) -> tuple[str, list[str]]:
    """Fix what makes hosts drop a skill in silence, and say what was done. Other faults are left."""
    bom, text = split_bom(text)
    done = ["removed a byte order mark"] if bom else []
    opening = _OPENING.match(text)
    closing = _CLOSING.search(text, opening.end()) if opening else None
    if opening is None or closing is None:
        return text, done
    head = text[opening.end() : closing.start()]
    if not any(map(_has_bare_colon, _FIELD.finditer(head))) or _is_valid(head):
        return text, done

    def quote(field: re.Match[str]) -> str:
        if not _has_bare_colon(field) or _is_valid(field[0]):
            return field[0]
        done.append(f"quoted the value of '{field['key']}', which contains ': '")
        folded = " ".join(line.strip() for line in field["value"].split("\n") if line.strip())
        return f"{field['indent']}{field['key']}: {scalar(folded)}"

    return text[: opening.end()] + _FIELD.sub(quote, head) + text[closing.start() :], done


def put(text: str, key: str, value: str | bool) -> str:
    """Set a top-level field. A new one goes first, clear of any multi-line value."""
    ending = newline(text)
    entry = f"{scalar(key)}: {scalar(value)}"
    opening = _OPENING.match(text)
    if opening is None:
        bom, body = split_bom(text)
        return bom + ending.join(["---", entry, "---", body])
    closing = _closing(text, opening)
    head = text[opening.end() : closing.start()]
    nodes, fields = _read(head)
    if key in nodes:
        key_node, value_node = nodes[key]
        head = head[: start_of(key_node)] + entry + head[end_of(value_node, head) :]
    else:
        indents = (indent_at(head, start_of(key_node)) for key_node, _ in nodes.values())
        head = next(indents, "") + entry + ending + head
    expected = fields | {key: value if isinstance(value, str) else scalar(value)}
    if not _is_valid(head) or _read(head)[1] != expected:
        raise Refusal(f"cannot set '{key}' in this front matter", "Write one 'key: value' per line.", line=2)
    return text[: opening.end()] + head + text[closing.start() :]


def _closing(text: str, opening: re.Match[str]) -> re.Match[str]:
    closing = _CLOSING.search(text, opening.end())
    if closing is None:
        raise Refusal("the front matter is never closed", "End it with a line that holds only ---.", line=1)
    return closing


def _read(head: str) -> tuple[dict[str, tuple[yaml.Node, yaml.Node]], dict[str, Any]]:
    root, fields = load(TextLoader, head, first_line=2)
    if root is None:
        return {}, {}
    if not isinstance(root, yaml.MappingNode):
        raise Refusal("the front matter is not a set of fields", "Write one 'key: value' per line.", line=2)
    nodes: dict[str, tuple[yaml.Node, yaml.Node]] = {}
    for key, value in root.value:
        if key.value in nodes:
            raise Refusal(f"'{key.value}' is set twice", "Remove one.", line=key.start_mark.line + 2)
        nodes[key.value] = key, value
    return nodes, fields


def _is_valid(head: str) -> bool:
    try:
        _read(head)
    except Refusal:
        return False
    return True


def _has_bare_colon(field: re.Match[str]) -> bool:
    return field["value"][0] not in _NOT_PLAIN and re.search(r":(\s|\Z)", field["value"]) is not None
