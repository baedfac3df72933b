"""Where a Go file defines a name, and where it uses it."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from methodpack.impact import syntax
from methodpack.impact.go.signatures import members, receiver
from methodpack.impact.names import IMPORTS, MODULE, STARS, Binding, Chain, Found, Use, extended
from methodpack.impact.syntax import enclosing, field, first, gathered, kind, parent, parts, span, text

if TYPE_CHECKING:
    from tree_sitter import Node

_ACCESSES = ("selector_expression", "qualified_type")
_PARAMETERS = ("parameter_declaration", "variadic_parameter_declaration")
_SCOPES = ("block", "if_statement", "for_statement", "expression_switch_statement", "type_switch_statement")
_TRANSPARENT = frozenset(
    {"pointer_type", "slice_type", "array_type", "map_type", "channel_type", "generic_type", "type_arguments"}
    | {"type_elem", "parameter_list", "parenthesized_expression", "unary_expression", "expression_list"}
)


def mentions(root: Node, code: bytes, name: str) -> Found:
    for declaration in parts(root, "import_declaration"):
        for spec in syntax.descendants(declaration, ("import_spec",)):
            path, at = text(field(spec, "path"))[1:-1], spec.start_byte
            local = text(field(spec, "name")) or _package_name(path)
            if name == IMPORTS:
                yield Use((MODULE + path,), at, "import")
            elif local == (
                "." if name == STARS else name
            ):  # Unlike a declaration, it is for this file alone.
                yield Binding(at, ((MODULE + path,),), alias=True, scope=span(root))
    if name not in (STARS, IMPORTS):
        for node in syntax.occurrences(root, code, name):
            if node.type.endswith("identifier") and node.parent and text(node) == name:
                yield from _of_name(node, node.parent, name)


def _package_name(path: str) -> str:
    """Return the name that goimports assumes. It writes any other name into the import."""
    last = re.sub(r"/v(?:[2-9]|\d\d+)$", "", path).rpartition("/")[2]
    return re.split(r"\W", last.removeprefix("go-"))[0]


def _of_name(node: Node, holder: Node, name: str) -> Found:
    at = node.start_byte
    if holder.type in ("import_spec", "package_clause"):
        return
    if holder.type in _ACCESSES and first(holder) != node:
        yield from (Use(chain, at) for chain in _chains(holder))
    elif node in holder.children_by_field_name("name"):
        yield _declared(holder, at)
    elif kind(holder.parent) in ("short_var_declaration", "range_clause") and first(holder.parent) == holder:
        scope = enclosing(node, _SCOPES)
        end = holder.parent.end_byte if holder.parent else at
        yield Binding(
            at, _chains(field(holder.parent, "right")), scope=(end, scope.end_byte if scope else end)
        )
    else:
        entry = holder.parent
        literal = parent(entry)
        if (
            kind(entry) == "keyed_element"
            and first(entry) == holder
            and kind(_type_of(literal)) != "map_type"
        ):
            yield from (Use(chain, at) for chain in extended(_chains(_type_of(literal)), name))
        else:
            yield Use((name,), at, passes=text(field(holder, "name")) if holder.type == "type_alias" else "")


def _type_of(literal: Node | None) -> Node | None:
    """Return the type of a composite literal, which an inner one takes from the one around it."""
    if kind(parent(literal)) == "composite_literal":
        return field(parent(literal), "type")
    outer = _type_of(around) if (around := enclosing(literal, ("literal_value",))) else None
    return field(outer, "element") or field(outer, "value")


def _declared(node: Node, at: int) -> Binding:
    declared = field(node, "type") or field(node, "result") or field(node, "value")
    if kind(declared) in ("struct_type", "interface_type"):
        embedded = [field(each, "type") or each for each in members(declared) if not field(each, "name")]
        definition = Binding(at, gathered(_chains, embedded))
    else:
        definition = Binding(at, _chains(declared), alias=node.type == "type_alias")
    if node.type == "method_declaration":
        return definition._replace(owner=receiver(node))
    if node.type in ("field_declaration", "method_elem"):
        return definition._replace(owner=text(field(enclosing(node, ("type_spec",)), "name")) or "<unnamed>")
    if node.type in _PARAMETERS:
        return definition._replace(scope=span(field(parent(node.parent), "body")) or (at, at))
    return definition._replace(scope=span(enclosing(node, _SCOPES)))


def _chains(node: Node | None) -> tuple[Chain, ...]:
    """Return where the value of an expression, or the members of a type, come from."""
    match kind(node):
        case "identifier" | "type_identifier" | "package_identifier":
            return ((text(node),),)
        case each if each in _ACCESSES:
            return extended(_chains(first(node)), text(parts(node)[-1]))
        case "call_expression" if text(first(node)) in ("new", "make", "append"):
            return _chains(first(field(node, "arguments")))
        case "call_expression" | "index_expression" | "slice_expression":
            return _chains(first(node))
        case each if each in _TRANSPARENT:
            return gathered(_chains, parts(node))
    return _chains(declared) if (declared := field(node, "type") or field(node, "result")) else ()
