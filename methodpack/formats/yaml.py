"""YAML: a row of a list or a key of a mapping, edited at the positions that PyYAML reports."""

import re
from functools import cached_property
from typing import Any

from yaml import CollectionNode, MappingNode, Node, ScalarNode

from methodpack.errors import Refusal
from methodpack.formats import brackets, editing
from methodpack.formats.address import Address, Route
from methodpack.formats.brackets import Brackets, MemberSpan
from methodpack.formats.lines import (
    Splice,
    as_lines,
    ends_line,
    indent_at,
    line_start,
    next_line,
    number_at,
    past,
    splice,
    splice_lines,
    split_bom,
    starts_line,
)
from methodpack.formats.patterns import regex
from methodpack.formats.yaml_nodes import (
    DataLoader,
    TextLoader,
    children,
    end_of,
    last_value,
    load,
    scalar,
    start_of,
)

_DASH = regex(r"^ *(?=-(?:\s|\Z))", re.M)
_GAP = regex(r"(?:\s|#[^\r\n]*)*")
_COMMENT = regex(r"(?<!\S)#[^\r\n]*")
_FIRST_INDENT = regex(r"^[^\s#-].*:[ \t]*\r?\n( +)[^\s#]", re.M)


def parse(text: str) -> Any:
    """Plain data, or None for a text that holds no value."""
    return load(DataLoader, split_bom(text)[1])[1]


def put(text: str, address: Address, value: Any) -> str:
    return editing.put(_YamlDocument, text, address, value)


def drop(text: str, address: Address, before: Any = None) -> str:
    return editing.drop(_YamlDocument, text, address, before)


def _is_nested(value: Any) -> bool:
    return isinstance(value, dict | list) and bool(value)


def _flow(key: str | None, value: Any) -> str:
    label = "" if key is None else f"{scalar(key)}: "
    if isinstance(value, dict):
        return f"{label}{{{', '.join(_flow(*pair) for pair in value.items())}}}"
    if isinstance(value, list):
        return f"{label}[{', '.join(_flow(None, item) for item in value)}]"
    return label + scalar(value)


def _block(key: str | None, value: Any, step: str) -> list[str]:
    """The lines of a key with its value or, without `key`, of a row."""
    if not _is_nested(value):
        return [f"- {_flow(None, value)}" if key is None else _flow(key, value)]
    pairs = value.items() if isinstance(value, dict) else [(None, item) for item in value]
    lines = [line for name, item in pairs for line in _block(name, item, step)]
    if key is None:
        return [f"- {lines[0]}", *(f"  {line}" for line in lines[1:])]
    return [f"{scalar(key)}:", *(step + line for line in lines)]


def _is_flow(node: Node) -> bool:
    return isinstance(node, CollectionNode) and bool(node.flow_style)


def _steps(node: Node) -> list[str | int]:
    if isinstance(node, MappingNode):
        return [key.value if isinstance(key, ScalarNode) else -1 for key, _ in node.value]
    return list(range(len(node.value)))


class _YamlDocument:
    def __init__(self, text: str) -> None:
        self.text = text
        self.data = parse(text)

    def line(self, route: Route) -> int:
        if not route:
            return 1
        holder, index = self._place(route)
        return number_at(self.text, self._members(holder)[index].start)

    def insert(self, parent: Route, key: str | None, value: Any) -> str:
        text, lines = self.text, _block(key, value, self._step)
        if self.data is None:
            return splice_lines(text, [Splice(len(text), len(text), as_lines(lines))])
        node = self._collection(parent)
        start, end = start_of(node), end_of(node, text)
        if not parent and text[start:end] == "[]" and starts_line(text, start) and ends_line(text, end):
            return splice(text, [Splice(start, end, f"\n{indent_at(text, start)}".join(lines))])
        if _is_flow(node):
            return brackets.append(text, self._brackets(node), lambda _: _flow(key, value))
        last = self._members(node)[-1]
        place = self._place_for_new(node, last)
        return splice_lines(text, [Splice(place, place, as_lines(lines, indent_at(text, last.start)))])

    def replace(self, route: Route, value: Any) -> str:
        return splice(self.text, self._replacement(route, value))

    def remove(self, doomed: list[Route]) -> str:
        cuts = []
        for parent, steps in editing.by_parent(doomed).items():
            node = self._collection(parent)
            members = self._members(node)
            indexes = {index for index, step in enumerate(_steps(node)) if step in steps}
            emptied = len(indexes) == len(members)
            if _is_flow(node):
                cuts += brackets.removals(self.text, self._brackets(node), indexes, self._comments)
            elif emptied and parent:
                cuts += self._replacement(parent, {} if isinstance(node, MappingNode) else [])
            else:
                # A host that expects a list dies on a file that holds nothing.
                if emptied and not isinstance(node, MappingNode):
                    place = line_start(self.text, members[0].start)
                    cuts.append(Splice(place, place, as_lines(["[]"], indent_at(self.text, place))))
                cuts += [self._cut(members[index]) for index in indexes]
        return splice_lines(self.text, cuts)

    @cached_property
    def _root(self) -> Node | None:
        # Reading data rewrites the nodes of a mapping that has a merge key, hence a second tree.
        return load(TextLoader, self.text)[0]

    @cached_property
    def _step(self) -> str:
        first = _FIRST_INDENT.search(self.text)
        return first[1] if first else "  "

    @cached_property
    def _outside_scalars(self) -> str:
        """The text with its scalars masked, so that any `#` after a blank starts a comment."""
        masks = []
        pending = [self._root] if self._root else []
        while pending:
            node = pending.pop()
            pending += children(node)
            if isinstance(node, ScalarNode):
                start, end = start_of(node), end_of(node, self.text)
                masks.append(Splice(start, end, "_" * (end - start)))
        return splice(self.text, masks)

    def _comments(self, start: int, end: int) -> list[str]:
        return _COMMENT.findall(self._outside_scalars, start, end)

    def _collection(self, route: Route) -> Node:
        node = self._value(route) if route else self._root
        if node is None or (node.value and not children(node)):
            raise _shared(node)
        return node

    def _value(self, route: Route) -> Node:
        holder, index = self._place(route)
        value: Node = holder.value[index][1] if isinstance(holder, MappingNode) else holder.value[index]
        return value

    def _place(self, route: Route) -> tuple[Node, int]:
        holder = self._collection(route[:-1])
        indexes = [index for index, step in enumerate(_steps(holder)) if step == route[-1]]
        if not indexes:
            raise _shared(holder)
        if len(indexes) > 1:
            line = holder.value[indexes[1]][0].start_mark.line + 1
            raise Refusal(f"the key '{route[-1]}' is set twice", "Merge the two into one.", line=line)
        return holder, indexes[0]

    def _members(self, node: Node) -> list[MemberSpan]:
        """Return where each member lies. A row of a block list starts at its dash."""
        members: list[MemberSpan] = []
        for item in node.value:
            first, value = item if isinstance(node, MappingNode) else (item, item)
            start, end = start_of(first), end_of(value, self.text)
            if first is value and not _is_flow(node):
                offset = members[-1].end if members else line_start(self.text, start_of(node))
                dash = _DASH.search(self.text, offset)
                start = dash.end() if dash else start
            following = past(_GAP, self.text, end)
            comma = following if self.text.startswith(",", following) else None
            members.append(MemberSpan(start, start_of(value), end, comma))
        return members

    def _brackets(self, node: Node) -> Brackets:
        opening = self.text.find("{" if isinstance(node, MappingNode) else "[", start_of(node))
        return Brackets(opening, end_of(node, self.text) - 1, self._members(node))

    def _place_for_new(self, node: Node, last: MemberSpan) -> int:
        """Below the last member, minding that a block scalar's final newlines are part of its value."""
        value = last_value(node)
        if isinstance(value, ScalarNode) and value.style in ("|", ">"):
            if value.value.endswith("\n\n"):
                return line_start(self.text, value.end_mark.index)
            if self.text.find("\n", last.end) < 0 and isinstance(node, MappingNode):
                return line_start(self.text, last.start)
        return next_line(self.text, last.end)

    def _replacement(self, route: Route, value: Any) -> list[Splice]:
        holder, index = self._place(route)
        start, value_start, end, _ = self._members(holder)[index]
        above, indent = line_start(self.text, start), indent_at(self.text, start)
        comments = Splice(above, above, as_lines(self._comments(start, end), indent))
        key = route[-1] if isinstance(route[-1], str) else None
        if _is_flow(holder):
            return [comments, Splice(start, end, _flow(key, value))]
        if value_start < end <= next_line(self.text, start) and not _is_nested(value):
            return [Splice(value_start, end, _flow(None, value))]
        return [comments, Splice(start, end, f"\n{indent}".join(_block(key, value, self._step)))]

    def _cut(self, member: MemberSpan) -> Splice:
        start, end = line_start(self.text, member.start), next_line(self.text, member.end)
        return Splice(start, end, as_lines(self._comments(start, end), indent_at(self.text, start)))


def _shared(node: Node | None) -> Refusal:
    cause = "this value comes from an alias or a merge, so an edit would change another place too"
    return Refusal(cause, "Write it out in full.", line=node.start_mark.line + 1 if node else 1)
