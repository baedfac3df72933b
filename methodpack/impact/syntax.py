"""Parsing with tree-sitter, and finding one's way in its trees."""

from __future__ import annotations

import codecs
import re
from collections.abc import Callable, Container, Iterable, Iterator
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING

from methodpack.impact.names import Chain

if TYPE_CHECKING:
    from tree_sitter import Node, Parser

MAX_BYTES = 2**20  # A larger source file was generated.
MAX_CHAINS = 12  # For one expression.
_SCRIPT = rb"""(?s)<script\b(?:[^>"']|"[^"]*"|'[^']*'){0,500}>(.*?)(?:</script>|\Z)"""
_OPENERS = ("(", "[", "<")
_CLOSERS = (")", "]", ">", "}")


def source(path: str, data: bytes) -> bytes | None:
    """Return a file's code as the parser wants it, or None if it is huge or binary."""
    if len(data) > MAX_BYTES:
        return None
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        data = data.decode("utf-16", "replace").encode()
    if data.find(b"\0", 0, 8000) >= 0:
        return None
    if path.endswith((".vue", ".svelte")):
        return b"\n".join(re.findall(_SCRIPT, data))
    return data.removeprefix(codecs.BOM_UTF8)


def parse(grammar: str, code: bytes) -> Node:
    return _parser(grammar).parse(code).root_node


@cache
def _parser(grammar: str) -> Parser:
    from tree_sitter import Language, Parser  # Only those who parse pay for it, and only for their language.

    package, function = grammar.split(":")
    return Parser(Language(getattr(import_module(package), function)()))


def text(node: Node | None) -> str:
    return (node.text or b"").decode(errors="replace") if node else ""


def field(node: Node | None, name: str) -> Node | None:
    return node.child_by_field_name(name) if node else None


def kind(node: Node | None) -> str:
    return node.type if node else ""


def parent(node: Node | None) -> Node | None:
    return node.parent if node else None


def parts(node: Node | None, *kinds: str) -> list[Node]:
    """Return the named children, without comments, and only of these kinds if any are given."""
    children = node.named_children if node else []
    return [each for each in children if (each.type in kinds if kinds else not each.is_extra)]


def first(node: Node | None, *kinds: str) -> Node | None:
    return next(iter(parts(node, *kinds)), None)


def enclosing(node: Node | None, kinds: Container[str]) -> Node | None:
    while (node := parent(node)) and node.type not in kinds:
        pass
    return node


def span(node: Node | None) -> tuple[int, int] | None:
    return (node.start_byte, node.end_byte) if node else None


def descendants(node: Node | None, kinds: Container[str], barriers: Container[str] = ()) -> Iterator[Node]:
    """Yield the outermost nodes of these kinds, without looking inside a barrier."""
    waiting = parts(node)[::-1]
    while waiting:
        if (each := waiting.pop()).type in kinds:
            yield each
        elif each.type not in barriers:
            waiting += each.named_children[::-1]


def gathered(read: Callable[[Node], Iterable[Chain]], nodes: Iterable[Node | None]) -> tuple[Chain, ...]:
    return tuple(dict.fromkeys(chain for node in nodes if node for chain in read(node)))[:MAX_CHAINS]


def word_pattern(word: str) -> re.Pattern[bytes]:
    """Match a whole word. The word comes first, since only then is the search a fast one."""
    literal = re.escape(word.encode(errors="replace"))
    return re.compile(literal + rb"(?![\w$])(?<![\w$]" + literal + rb")")


def nodes_at(root: Node, code: bytes, pattern: re.Pattern[bytes]) -> Iterator[Node]:
    """Yield the token at the end of each match. This is far quicker than a walk through the tree."""
    for match in pattern.finditer(code):
        if node := root.descendant_for_byte_range(match.end() - 1, match.end()):
            yield node


def occurrences(root: Node, code: bytes, word: str) -> Iterator[Node]:
    """Yield the token that holds each occurrence of a whole word. It may be a string or a comment."""
    return nodes_at(root, code, word_pattern(word))


def flaws(root: Node) -> Iterator[Node]:
    """Yield the places that did not parse."""
    waiting = [root]
    while waiting:
        if (node := waiting.pop()).is_error or node.is_missing:
            yield node
        elif node.has_error:
            waiting += [each for each in node.children if each.has_error]
            if not any(each.has_error for each in node.children):  # The missing token is a hidden one.
                yield node


def spell(node: Node | None, rewrite: Callable[[Node], str | None]) -> str:
    """Return a node on one line, without comments or trailing commas. `rewrite` may replace any part."""
    if node is None or node.is_extra:
        return ""
    if (replacement := rewrite(node)) is not None:
        return replacement
    return joined(node.children, rewrite) if node.child_count else " ".join(text(node).split())


def joined(nodes: Iterable[Node], rewrite: Callable[[Node], str | None]) -> str:
    line, end = "", 0
    for node in nodes:
        if not (word := spell(node, rewrite)):
            continue
        if word in _CLOSERS:
            line = line.removesuffix(",")
        tight = not line or line.endswith(_OPENERS) or word in (")", "]", ">", ",")
        line += word if tight or node.start_byte == end else f" {word}"
        end = node.end_byte
    return line
